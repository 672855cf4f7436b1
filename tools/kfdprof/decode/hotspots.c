// SPDX-License-Identifier: MIT
#include "tools/kfdprof/decode/hotspots.h"

#include <inttypes.h>

#include "tools/kfdprof/decode/listing.h"
#include "tools/shared/table.h"

struct totals {
	struct inputs inputs;
	struct listing listing;
	bool failed;
};

static void take(void *context, const struct decoded *decoded)
{
	struct totals *totals = context;

	if (report_problems(&totals->inputs, decoded, true))
		listing_add_costs(&totals->listing, decoded);
	else
		totals->failed |= decoded->error.code != 0;
}

static int compare_latency(const void *left, const void *right)
{
	const struct line *a = *(struct line *const *)left, *b = *(struct line *const *)right;

	return compare_values(b->cost.latency, a->cost.latency)
		       ?: compare_values(a->number, b->number);
}

static void add_row(struct table *table, struct listing *listing, const struct line *line,
		    uint64_t total)
{
	const struct kfdprof_symbol *symbol = kfdprof_code_symbol(line->pc.code, line->pc.address);
	auto_free char *function = or_exit(kfdprof_demangle(symbol ? symbol->name : "-"));
	auto_free char *text = line_text(listing, line);

	table_cell(table, "%.1f%%", 100.0 * (double)line->cost.latency / (double)MAX(total, 1));
	table_cell(table, "%" PRIu64, line->cost.latency);
	table_cell(table, "%" PRIu64, line->cost.stall);
	table_cell(table, "%" PRIu64, line->cost.hits);
	table_cell(table, "%" PRIx64, line->pc.address);
	table_cell(table, "%s", text);
	table_cell(table, "%s", function);
}

static void print_top(FILE *out, struct listing *listing, size_t rows)
{
	struct table table = { .layout = "rrrrrnn" };
	uint64_t total = 0;

	if (!listing->lines.count)
		return;
	list_for_each(line, &listing->lines)
		total += (*line)->cost.latency;
	list_sort(&listing->lines, compare_latency);
	table_headings(&table, "SHARE,LATENCY,STALL,HITS,OFFSET,INSTRUCTION,FUNCTION");
	for (size_t i = 0; i < MIN(rows, listing->lines.count); i++)
		add_row(&table, listing, listing->lines.items[i], total);
	table_print(&table, out);
}

int print_hotspots(FILE *out, char *const *paths, size_t count, size_t rows)
{
	struct totals totals = {};

	for (size_t i = 0; i < count; i++)
		totals.failed |= !inputs_add_traces(&totals.inputs, paths[i]);
	inputs_arrange(&totals.inputs, UNNUMBERED, UNNUMBERED);
	decode_all(&(struct decode_plan){
		.inputs = &totals.inputs, .take = take, .context = &totals });
	print_top(out, &totals.listing, rows);
	listing_free(&totals.listing);
	inputs_free(&totals.inputs);
	return totals.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
