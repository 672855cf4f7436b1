// SPDX-License-Identifier: MIT
#include "tools/kfdprof/monitor/ledger.h"

#include <err.h>
#include <inttypes.h>

#include "tools/shared/table.h"

#define COLUMNS "Sample,Timestamp_ns,Node,PCI,Counter_Name,Counter_Value,Window_ns,Scope,Caveats"

void ledger_open(struct ledger *ledger, const struct monitor_options *options)
{
	*ledger = (struct ledger){
		.options = options,
		.summary = monitor_allocate(options->names.count, sizeof(*ledger->summary)),
		.rows.fd = STDOUT_FILENO,
	};
}

static void print_summary(const struct ledger *ledger)
{
	struct table table = { .layout = "nrrrr" };

	table_headings(&table, "Counter,Readings,Least,Mean,Most");
	for (size_t i = 0; i < ledger->options->names.count; i++) {
		const struct summary_entry *entry = &ledger->summary[i];

		if (!entry->readings)
			continue;
		table_cell(&table, "%s", ledger->options->names.names[i]);
		table_cell(&table, "%" PRIu64, entry->readings);
		table_cell(&table, "%.12g", entry->least);
		table_cell(&table, "%.12g", entry->sum / (double)entry->readings);
		table_cell(&table, "%.12g", entry->most);
	}
	table_print(&table, stderr);
}

void ledger_close(struct ledger *ledger)
{
	if (ledger->samples)
		print_summary(ledger);
	free(ledger->summary);
	free(ledger->rows.buffer);
}

void ledger_expect_gpus(struct ledger *ledger, size_t count)
{
	for (size_t i = 0; i < ledger->gpu_count; i++)
		free(ledger->gpus[i].counters);
	free(ledger->gpus);
	ledger->gpus = count ? monitor_allocate(count, sizeof(*ledger->gpus)) : NULL;
	ledger->gpu_count = count;
}

void ledger_watch(struct ledger *ledger, size_t gpu, const struct kfdprof_gpu_info *info)
{
	ledger->gpus[gpu].info = info;
	ledger->gpus[gpu].counters =
		monitor_allocate(ledger->options->names.count, sizeof(struct counter_entry));
}

static void say(const struct gpu_entry *gpu, const char *message, const char *more)
{
	warnx("node %u (%s, %s): %s%s", gpu->info->node, gpu->info->pci, gpu->info->target_name,
	      message, more);
}

static void complain(struct gpu_entry *gpu, const char *message)
{
	if (strcmp(gpu->complaint, message) != 0)
		say(gpu, message, gpu->hopeless ? "; leaving it out" : "");
	snprintf(gpu->complaint, sizeof(gpu->complaint), "%s", message);
}

/* What holds for one GPU mostly holds for all, so each thing is said once. */
static void note_start(struct ledger *ledger, struct gpu_entry *gpu, const struct news *news)
{
	gpu->up = true;
	if (news->error.code && !ledger->lock_told)
		say(gpu, "no device lock: ", news->error.message);
	ledger->lock_told |= news->error.code != 0;
	if (news->stable_power && !ledger->power_told)
		say(gpu, "holding the stable power state", "");
	ledger->power_told |= news->stable_power;
}

static void note_refusal(struct ledger *ledger, const struct gpu_entry *gpu,
			 const struct news *news)
{
	uint32_t *told = &ledger->summary[news->name].refusal_told;

	if (*told != gpu->info->target)
		say(gpu, news->error.message, "; counting the rest");
	*told = gpu->info->target;
}

static void note_sample(struct ledger *ledger, struct gpu_entry *gpu, const struct news *news)
{
	struct timespec now;

	if (*gpu->complaint)
		say(gpu, "counting again", "");
	*gpu->complaint = '\0';
	for_each_set_bit(bit, news->caveats & ~ledger->caveats_told)
		say(gpu, kfdprof_caveat_text(BIT(bit)), "");
	ledger->caveats_told |= news->caveats;

	clock_gettime(CLOCK_REALTIME, &now);
	gpu->time_ns = now.tv_sec * NS_PER_S + now.tv_nsec;
	gpu->caveats = news->caveats;
	gpu->whole_device = news->whole_device;
	gpu->sampled = gpu->fresh = true;
	for (size_t i = 0; i < ledger->options->names.count; i++) {
		struct counter_entry *counter = &gpu->counters[i];

		counter->last = news->measurements[i];
		if (gpu_entry_undisturbed(gpu)) {
			counter->total += counter->last.value;
			counter->total_ns += counter->last.window_ns;
		}
	}
}

void ledger_note(struct ledger *ledger, const struct news *news)
{
	struct gpu_entry *gpu = &ledger->gpus[news->gpu];

	if (news->kind == NEWS_STARTED) {
		note_start(ledger, gpu, news);
	} else if (news->kind == NEWS_SAMPLE) {
		note_sample(ledger, gpu, news);
	} else if (news->kind == NEWS_REFUSED) {
		note_refusal(ledger, gpu, news);
	} else {
		gpu->hopeless = news->kind == NEWS_HOPELESS;
		gpu->up = gpu->sampled = false;
		complain(gpu, news->error.message);
	}
}

void ledger_note_down(struct ledger *ledger, size_t index, const char *cause)
{
	struct gpu_entry *gpu = &ledger->gpus[index];

	gpu->up = gpu->sampled = false;
	if (cause && !gpu->hopeless)
		complain(gpu, cause);
}

size_t ledger_count_up(const struct ledger *ledger)
{
	size_t count = 0;

	for (size_t i = 0; i < ledger->gpu_count; i++)
		count += ledger->gpus[i].up;
	return count;
}

static void summarise(struct summary_entry *entry, double value)
{
	entry->least = entry->readings ? MIN(entry->least, value) : value;
	entry->most = entry->readings ? MAX(entry->most, value) : value;
	entry->sum += value;
	entry->readings++;
}

static void add_row(struct ledger *ledger, const struct gpu_entry *gpu, size_t counter)
{
	struct csv *csv = &ledger->rows;
	char caveats[512] = "";
	size_t length = 0;

	for_each_set_bit(bit, gpu->caveats)
		length += snprintf(caveats + length, sizeof(caveats) - length, "%s%s",
				   length ? " " : "", kfdprof_caveat_name(BIT(bit)));
	csv_number(csv, ledger->samples);
	csv_number(csv, gpu->time_ns);
	csv_number(csv, gpu->info->node);
	csv_text(csv, gpu->info->pci);
	csv_text(csv, ledger->options->names.names[counter]);
	csv_real(csv, gpu->counters[counter].last.value);
	csv_number(csv, gpu->counters[counter].last.window_ns);
	csv_text(csv, gpu->whole_device ? "device" : "partial");
	csv_text(csv, caveats);
	csv_end_row(csv);
}

static void print_gpu(struct ledger *ledger, const struct gpu_entry *gpu)
{
	for (size_t i = 0; i < ledger->options->names.count; i++) {
		if (!gpu->counters[i].last.window_ns)
			continue;
		if (gpu_entry_undisturbed(gpu))
			summarise(&ledger->summary[i], gpu->counters[i].last.value);
		if (!ledger->options->quiet)
			add_row(ledger, gpu, i);
	}
}

bool ledger_print_sample(struct ledger *ledger)
{
	bool any = false;

	for (size_t i = 0; i < ledger->gpu_count; i++)
		any |= ledger->gpus[i].fresh;
	if (!any)
		return false;
	if (!ledger->samples++ && !ledger->options->quiet)
		csv_header(&ledger->rows, COLUMNS);
	for (size_t i = 0; i < ledger->gpu_count; i++) {
		if (ledger->gpus[i].fresh)
			print_gpu(ledger, &ledger->gpus[i]);
		ledger->gpus[i].fresh = false;
	}
	csv_flush(&ledger->rows);
	return true;
}
