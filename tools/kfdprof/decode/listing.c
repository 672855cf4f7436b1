// SPDX-License-Identifier: MIT
#include "tools/kfdprof/decode/listing.h"

#include <search.h>

static int compare_pcs(const void *left, const void *right)
{
	const struct kfdprof_att_pc *a = left, *b = right;

	if (a->code_id != b->code_id)
		return compare_values(a->code_id, b->code_id);
	return compare_values((uintptr_t)a->code, (uintptr_t)b->code)
		       ?: compare_values(a->address, b->address);
}

static struct line *find_line(const struct listing *listing, const struct kfdprof_att_pc *pc)
{
	struct line **node = tfind(pc, &listing->tree, compare_pcs);

	return node ? *node : NULL;
}

static struct line *add_line(struct listing *listing, struct kfdprof_att_pc pc,
			     const struct kfdprof_symbol *heading)
{
	struct line *line = or_exit(malloc(sizeof(*line)));

	*line = (struct line){ .pc = pc, .heading = heading, .number = listing->lines.count };
	*list_add(&listing->lines) = line;
	if (!heading)
		or_exit(tsearch(line, &listing->tree, compare_pcs));
	return line;
}

static void add_function(struct listing *listing, struct kfdprof_att_pc pc)
{
	const struct kfdprof_symbol *symbol = kfdprof_code_symbol(pc.code, pc.address);
	struct kfdprof_insn insn;

	if (!symbol)
		return;
	pc.address = symbol->address;
	if (find_line(listing, &pc))
		return;
	add_line(listing, pc, symbol);
	for (; pc.address - symbol->address < symbol->size; pc.address += insn.size) {
		if (kfdprof_code_insn(pc.code, pc.address, &insn))
			break;
		if (!find_line(listing, &pc))
			add_line(listing, pc, NULL);
	}
}

struct line *listing_line(struct listing *listing, const struct kfdprof_att_pc *pc)
{
	struct line **cached = &listing->cache[pc->address / 4 % LISTING_CACHE];

	if (likely(*cached && !compare_pcs(*cached, pc)))
		return *cached;
	*cached = find_line(listing, pc);
	if (!*cached && listing->whole_functions) {
		add_function(listing, *pc);
		*cached = find_line(listing, pc);
	}
	if (!*cached)
		*cached = add_line(listing, *pc, NULL);
	return *cached;
}

static void add_cost(struct kfdprof_att_cost *sum, const struct kfdprof_att_cost *cost)
{
	sum->hits += cost->hits;
	sum->latency += cost->latency;
	sum->stall += cost->stall;
	sum->idle += cost->idle;
}

void listing_add_costs(struct listing *listing, const struct decoded *decoded)
{
	const struct kfdprof_att_site *site = NULL;

	while ((site = kfdprof_decoder_next_site(decoded->decoder, site)))
		add_cost(&listing_line(listing, &site->pc)->cost, &site->cost);
	for (size_t i = 0; i < KFDPROF_ATT_CATEGORIES; i++)
		add_cost(&listing->unstitched[i], &decoded->summary->unstitched[i]);
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = *(struct line *const *)left, *b = *(struct line *const *)right;

	return compare_pcs(a, b) ?: compare_values(a->number, b->number);
}

void listing_sort(struct listing *listing)
{
	list_sort(&listing->lines, compare_lines);
}

static void leave_alone(void *line unused_arg)
{
}

void listing_clear(struct listing *listing)
{
	tdestroy(listing->tree, leave_alone);
	listing->tree = NULL;
	list_for_each(line, &listing->lines)
		free(*line);
	listing->lines.count = 0;
	memset(listing->cache, 0, sizeof(listing->cache));
	memset(listing->unstitched, 0, sizeof(listing->unstitched));
}

void listing_free(struct listing *listing)
{
	listing_clear(listing);
	free(listing->lines.items);
	kfdprof_disasm_destroy(listing->disasm);
}

char *line_text(struct listing *listing, const struct line *line)
{
	uint32_t target = kfdprof_code_info(line->pc.code)->target;
	char text[KFDPROF_INSN_TEXT_SIZE];
	const uint8_t *bytes;
	size_t size = 0;

	if (line->heading)
		return format_or_exit("; %s", line->heading->name);
	if (!listing->disasm || listing->disasm_target != target) {
		kfdprof_disasm_destroy(listing->disasm);
		if (kfdprof_disasm_create(target, &listing->disasm, NULL))
			or_exit(NULL);
		listing->disasm_target = target;
	}
	bytes = kfdprof_code_bytes(line->pc.code, line->pc.address, &size);
	kfdprof_disasm_text(listing->disasm, bytes, size, text);
	return or_exit(strdup(text));
}

static bool find_source(const struct line *line, struct kfdprof_source_line *source)
{
	/* The decoder only lends back what inputs.c opened. */
	struct kfdprof_code *code = (struct kfdprof_code *)line->pc.code;

	return !line->heading && !kfdprof_code_line(code, line->pc.address, source);
}

char *line_source(const struct line *line)
{
	struct kfdprof_source_line source;
	char *name;

	if (find_source(line, &source))
		return format_or_exit("%s:%u", source.file, source.line);
	name = or_exit(line->heading ? kfdprof_demangle(line->heading->name) : strdup(""));
	if (line->heading && !strcmp(name, line->heading->name))
		name[0] = '\0';
	return name;
}

const char *line_file(const struct line *line)
{
	struct kfdprof_source_line source;

	return find_source(line, &source) ? source.file : NULL;
}
