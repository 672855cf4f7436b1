// SPDX-License-Identifier: MIT
#include "tools/kfdprof/counters/summary.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <search.h>

#include "tools/shared/counter_csv.h"
#include "tools/shared/csv.h"
#include "tools/shared/table.h"

#define SHOWN_KERNELS 10

struct counter_summary {
	char *name;
	uint64_t dispatches, ns;
	double sum, min, max;
};

struct kernel_summary {
	char *name;
	uint64_t ns; /* the most that one of its counters saw */
	struct counter_summary *counters;
	size_t count, capacity;
	size_t next; /* rows come round in order, so this is the likely next counter */
};

static void *checked(void *allocated)
{
	if (!allocated)
		errx(EXIT_FAILURE, "out of memory");
	return allocated;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct kernel_summary *)a)->name,
		      ((const struct kernel_summary *)b)->name);
}

static struct kernel_summary *find_kernel(struct summary *summary, char *name)
{
	struct kernel_summary **found =
		tfind(&(struct kernel_summary){ .name = name }, &summary->by_name, compare_names);
	struct kernel_summary *kernel;

	if (found)
		return *found;
	if (array_reserve(summary->kernels, summary->kernel_capacity, summary->kernel_count + 1))
		checked(NULL);
	kernel = summary->kernels[summary->kernel_count++] = checked(calloc(1, sizeof(*kernel)));
	kernel->name = checked(strdup(name));
	checked(tsearch(kernel, &summary->by_name, compare_names));
	return kernel;
}

static struct counter_summary *find_counter(struct kernel_summary *kernel, const char *name)
{
	for (size_t i = 0; i < kernel->count; i++) {
		struct counter_summary *counter = &kernel->counters[kernel->next++ % kernel->count];

		if (!strcmp(counter->name, name))
			return counter;
	}
	if (array_reserve(kernel->counters, kernel->capacity, kernel->count + 1))
		checked(NULL);
	kernel->counters[kernel->count] = (struct counter_summary){
		.name = checked(strdup(name)),
		.min = INFINITY,
		.max = -INFINITY,
	};
	return &kernel->counters[kernel->count++];
}

static void add_row(struct summary *summary, char *line)
{
	char *fields[COUNTER_CSV_COLUMNS];
	struct counter_summary *counter;
	struct kernel_summary *kernel;
	double value;

	for (size_t i = 0; i < COUNTER_CSV_COLUMNS; i++)
		if (!(fields[i] = csv_next_field(&line)))
			return;
	kernel = find_kernel(summary, fields[COUNTER_CSV_KERNEL]);
	counter = find_counter(kernel, fields[COUNTER_CSV_COUNTER]);
	value = strtod(fields[COUNTER_CSV_VALUE], NULL);
	counter->dispatches++;
	counter->sum += value;
	counter->min = MIN(counter->min, value);
	counter->max = MAX(counter->max, value);
	counter->ns += strtoull(fields[COUNTER_CSV_END], NULL, 10) -
		       strtoull(fields[COUNTER_CSV_START], NULL, 10);
	kernel->ns = MAX(kernel->ns, counter->ns);
	summary->rows++;
}

void summary_add_file(struct summary *summary, const char *path)
{
	auto_fclose FILE *stream = fopen(path, "re");
	char *line = NULL;
	size_t capacity = 0;
	ssize_t length;

	if (!stream) {
		warn("cannot read %s", path);
		return;
	}
	if (!summary->file_count++)
		summary->first_file = checked(strdup(path));
	for (size_t number = 0; (length = getline(&line, &capacity, stream)) > 0; number++)
		if (number && line[length - 1] == '\n')
			add_row(summary, line);
	free(line);
}

static int compare_longest_first(const void *left, const void *right)
{
	const struct kernel_summary *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->ns < b->ns) - (a->ns > b->ns) ?: compare_names(a, b);
}

static void add_value(struct table *table, double value)
{
	if (fabs(value) >= 1e15 || (value != 0 && fabs(value) < 0.01))
		table_cell(table, "%.3g", value);
	else
		table_cell(table, "%.*f", value == floor(value) || fabs(value) >= 1e5 ? 0 : 2,
			   value);
}

static void add_kernel(struct table *table, const struct kernel_summary *kernel)
{
	for (size_t i = 0; i < kernel->count; i++) {
		const struct counter_summary *counter = &kernel->counters[i];

		table_cell(table, "%s", i ? "" : kernel->name);
		table_cell(table, "%s", counter->name);
		table_cell(table, "%" PRIu64, counter->dispatches);
		add_value(table, counter->sum / (double)counter->dispatches);
		add_value(table, counter->min);
		add_value(table, counter->max);
	}
}

static void print(struct summary *summary)
{
	struct table table = { .layout = "nlrrrr" };

	qsort(summary->kernels, summary->kernel_count, sizeof(struct kernel_summary *),
	      compare_longest_first);
	table_headings(&table, "Kernel,Counter,Dispatches,Mean,Min,Max");
	for (size_t i = 0; i < MIN(summary->kernel_count, SHOWN_KERNELS); i++)
		add_kernel(&table, summary->kernels[i]);
	table_print(&table, stdout);
	if (summary->kernel_count > SHOWN_KERNELS)
		printf("(the %d longest-running of %zu kernels)\n", SHOWN_KERNELS,
		       summary->kernel_count);
	fflush(stdout);
	if (summary->file_count == 1)
		warnx("%" PRIu64 " rows are in %s", summary->rows, summary->first_file);
	else
		warnx("%" PRIu64 " rows are in %zu files, such as %s", summary->rows,
		      summary->file_count, summary->first_file);
	warnx("SQ counters cover the program's own waves; other blocks cover the whole GPU");
}

static void free_kernel(void *pointer)
{
	struct kernel_summary *kernel = pointer;

	for (size_t i = 0; i < kernel->count; i++)
		free(kernel->counters[i].name);
	free(kernel->counters);
	free(kernel->name);
	free(kernel);
}

void summary_finish(struct summary *summary)
{
	if (summary->rows)
		print(summary);
	tdestroy(summary->by_name, free_kernel);
	free(summary->kernels);
	free(summary->first_file);
}
