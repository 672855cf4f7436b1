// SPDX-License-Identifier: MIT
/* All line tables go into one sorted array, since clang writes no .debug_aranges to search. */
#include "common/util.h"
#include "libkfdprof/code/code.h"

struct kp_line {
	uint64_t address;
	struct kfdprof_source_line source; /* no file: a sequence ends here */
	size_t order;
};

static int add_line(struct kfdprof_code *code, Dwarf_Line *row)
{
	struct kp_line line = { .order = code->line_count };
	int number, column;
	bool ends;

	if (dwarf_lineaddr(row, &line.address) || dwarf_lineendsequence(row, &ends) ||
	    dwarf_lineno(row, &number) || dwarf_linecol(row, &column))
		return 0;
	if (!ends)
		line.source = (struct kfdprof_source_line){ dwarf_linesrc(row, NULL, NULL), number,
							    column };
	if (array_reserve(code->lines, code->line_capacity, code->line_count + 1))
		return -ENOMEM;
	code->lines[code->line_count++] = line;
	return 0;
}

/* The last row for an address holds, and one function may start where another ends. */
static int by_address(const void *a, const void *b)
{
	const struct kp_line *left = a, *right = b;
	int ends_first = !right->source.file - !left->source.file;

	if (left->address != right->address)
		return compare_u64(left->address, right->address);
	return ends_first ?: compare_u64(left->order, right->order);
}

static int read_lines(struct kfdprof_code *code)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Lines *rows;
	Dwarf_Die die;
	size_t count;

	if (!code->dwarf)
		code->dwarf = dwarf_begin_elf(code->elf, DWARF_C_READ, NULL);
	code->line_count = 0;
	while (dwarf_get_units(code->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
		if (dwarf_getsrclines(&die, &rows, &count))
			continue;
		for (size_t i = 0; i < count; i++)
			if (add_line(code, dwarf_onesrcline(rows, i)))
				return -ENOMEM;
	}
	if (code->lines)
		qsort(code->lines, code->line_count, sizeof(*code->lines), by_address);
	code->lines_read = true;
	return 0;
}

int kfdprof_code_line(struct kfdprof_code *code, uint64_t address, struct kfdprof_source_line *line)
{
	const struct kp_line *found;
	int err;

	pthread_mutex_lock(&code->lines_lock);
	err = code->lines_read ? 0 : read_lines(code);
	pthread_mutex_unlock(&code->lines_lock);
	if (err)
		return err;
	found = last_at_or_before(code->lines, code->line_count, address);
	/* Line 0 is the compiler's own code. */
	if (!found || !found->source.file || !found->source.line)
		return -ENOENT;
	*line = found->source;
	return 0;
}
