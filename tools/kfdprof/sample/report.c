// SPDX-License-Identifier: MIT
#include "tools/kfdprof/sample/report.h"

#include <inttypes.h>

#include "tools/shared/table.h"

#define STALLS_SHOWN 2
#define FUNCTION_WIDTH 32

static double percent(uint64_t part, uint64_t whole)
{
	return 100.0 * (double)part / (double)whole;
}

static void add_share(struct table *table, const struct profile *profile, uint64_t samples)
{
	table_cell(table, "%.1f%%", percent(samples, profile->tally.samples));
	table_cell(table, "%" PRIu64, samples);
}

/* Removes the largest count from @stalls, and returns its reason; -1 if all are 0. */
static int take_main_stall(uint64_t stalls[KFDPROF_STALL_REASONS], uint64_t *count)
{
	int main_reason = 0;

	for (int reason = 1; reason < KFDPROF_STALL_REASONS; reason++)
		if (stalls[reason] > stalls[main_reason])
			main_reason = reason;
	*count = stalls[main_reason];
	stalls[main_reason] = 0;
	return *count ? main_reason : -1;
}

/* Every table ends in this column, which is empty for host trap. */
static void add_stalls(struct table *table, const struct profile *profile, struct tally tally)
{
	char text[STALLS_SHOWN * 40] = "", *end = text;
	uint64_t count;
	int reason;

	for (int i = 0; profile->stochastic && i < STALLS_SHOWN; i++)
		if ((reason = take_main_stall(tally.stalls, &count)) >= 0)
			end += sprintf(end, "%s%s %.0f%%", i ? ", " : "",
				       kfdprof_stall_reason_name(reason),
				       percent(count, tally.samples));
	table_cell(table, "%s", text);
}

static void add_headings(struct table *table, const struct profile *profile, const char *names)
{
	table_headings(table, "Share,Samples");
	table_headings(table, names);
	table_cell(table, "%s", profile->stochastic ? "Stalled by" : "");
}

static void finish_table(struct table *table, size_t shown, size_t count)
{
	putchar('\n');
	table_print(table, stdout);
	if (shown < count)
		printf("and %zu more\n", count - shown);
}

static int kernels_by_heat(const void *a, const void *b)
{
	const struct kernel *left = *(struct kernel *const *)a, *right = *(struct kernel *const *)b;

	return compare_values(right->tally.samples, left->tally.samples)
		       ?: strcmp(left->name, right->name);
}

static void print_missed_kernels(const struct profile *profile)
{
	size_t missed = 0;

	list_for_each(kernel, &profile->kernels)
		missed += (*kernel)->selected && *(*kernel)->name && !(*kernel)->tally.samples;
	if (missed)
		printf("and %zu that ran but got no sample: try a shorter --interval, or a longer run\n",
		       missed);
}

static void print_kernels(struct profile *profile, size_t rows)
{
	struct table table = { .layout = "rrnl" };
	size_t count = profile->kernels.count;

	list_sort(&profile->kernels, kernels_by_heat);
	while (!profile->kernels.items[count - 1]->tally.samples)
		count--;
	add_headings(&table, profile, "Kernel");
	for (size_t i = 0; i < MIN(count, rows); i++) {
		const struct kernel *kernel = profile->kernels.items[i];

		add_share(&table, profile, kernel->tally.samples);
		table_cell(&table, "%s", *kernel->name ? kernel->name : "(unknown)");
		add_stalls(&table, profile, kernel->tally);
	}
	finish_table(&table, rows, count);
	print_missed_kernels(profile);
}

static int sites_by_heat(const void *a, const void *b)
{
	const struct site *left = a, *right = b;

	return compare_values(right->tally.samples, left->tally.samples)
		       ?: compare_values(left->address, right->address);
}

/* The parameters of a C++ name are left out here: the table of kernels has them. */
static void add_location(struct table *table, const struct site *site)
{
	auto_free char *name = site->function ? kfdprof_demangle(site->function->name) : NULL;
	int length = name && *name ? 1 + strcspn(name + 1, "(") : 0;

	if (name)
		table_cell(table, "%.*s%s+0x%" PRIx64, MIN(length, FUNCTION_WIDTH), name,
			   length > FUNCTION_WIDTH ? "..." : "",
			   site->address - site->function->address);
	else
		table_cell(table, "0x%" PRIx64, site->address);
}

static void print_instructions(struct profile *profile, size_t rows)
{
	struct table table = { .layout = "rrlll" };

	list_sort(&profile->sites, sites_by_heat);
	add_headings(&table, profile, "Location,Instruction");
	for (size_t i = 0; i < MIN(profile->sites.count, rows); i++) {
		const struct site *site = &profile->sites.items[i];

		add_share(&table, profile, site->tally.samples);
		add_location(&table, site);
		table_cell(&table, "%s", site->text);
		add_stalls(&table, profile, site->tally);
	}
	finish_table(&table, rows, profile->sites.count);
}

static int sites_by_line(const void *a, const void *b)
{
	const struct site *left = a, *right = b;

	return strcmp(left->source.file ?: "", right->source.file ?: "")
		       ?: compare_values(left->source.line, right->source.line);
}

/* Fills @lines with a site for each source line, and one for all that have none. Counts them. */
static size_t merge_lines(struct profile *profile, struct site *lines)
{
	size_t count = 0;

	list_sort(&profile->sites, sites_by_line);
	list_for_each(site, &profile->sites) {
		if (count && sites_by_line(site, &lines[count - 1]) == 0)
			tally_merge(&lines[count - 1].tally, &site->tally);
		else
			lines[count++] = *site;
	}
	return count;
}

static void print_lines(struct profile *profile, size_t rows)
{
	auto_free struct site *lines = or_exit(calloc(profile->sites.count, sizeof(*lines)));
	size_t count = merge_lines(profile, lines);
	struct table table = { .layout = "rrll" };

	if (count == 1 && !lines->source.file) {
		puts("\nThese instructions have no source lines, which need kernels compiled with -g.");
		return;
	}
	qsort(lines, count, sizeof(*lines), sites_by_heat);
	add_headings(&table, profile, "Source line");
	for (size_t i = 0; i < MIN(count, rows); i++) {
		add_share(&table, profile, lines[i].tally.samples);
		if (lines[i].source.file)
			table_cell(&table, "%s:%" PRIu32, lines[i].source.file,
				   lines[i].source.line);
		else
			table_cell(&table, "(none)");
		add_stalls(&table, profile, lines[i].tally);
	}
	finish_table(&table, rows, count);
}

static void print_states(const struct profile *profile)
{
	struct table table = { .layout = "rrl" };
	struct tally tally = profile->tally;
	uint64_t count;
	int reason;

	table_headings(&table, "Share,Samples,Wave state");
	add_share(&table, profile, tally.issued);
	table_cell(&table, "issued");
	while ((reason = take_main_stall(tally.stalls, &count)) >= 0) {
		add_share(&table, profile, count);
		table_cell(&table, "stalled: %s", kfdprof_stall_reason_name(reason));
	}
	finish_table(&table, 0, 0);
}

void print_report(struct profile *profile, size_t rows)
{
	print_kernels(profile, rows);
	if (profile->sites.count) {
		print_instructions(profile, rows);
		print_lines(profile, rows);
	}
	if (profile->stochastic)
		print_states(profile);
}
