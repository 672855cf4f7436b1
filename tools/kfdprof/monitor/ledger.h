/* SPDX-License-Identifier: MIT */
/* What is known of each GPU and counter. Rows, the summary and the metrics all come from here. */
#pragma once

#include "tools/kfdprof/monitor/monitor.h"
#include "tools/shared/csv.h"

struct counter_entry {
	struct measurement last;
	double total; /* of the samples that nobody disturbed */
	uint64_t total_ns;
};

struct gpu_entry {
	const struct kfdprof_gpu_info *info; /* NULL if it is not watched */
	bool up;			     /* its counters run */
	bool sampled;			     /* since they started */
	bool fresh;			     /* its last sample is not printed yet */
	bool hopeless;
	bool whole_device;
	uint32_t caveats;
	uint64_t time_ns;			      /* of the last sample, since 1970 */
	char complaint[sizeof(struct kfdprof_error)]; /* the last one, so as not to repeat it */
	struct counter_entry *counters;
};

/* One counter over the whole run and all GPUs. */
struct summary_entry {
	uint64_t readings;
	uint32_t refusal_told; /* for this target */
	double sum, least, most;
};

struct ledger {
	const struct monitor_options *options;
	struct gpu_entry *gpus; /* as kfdprof_gpu_at() counts */
	size_t gpu_count;
	struct summary_entry *summary;
	uint64_t samples;
	uint32_t caveats_told;
	bool lock_told, power_told;
	struct csv rows;
};

void ledger_open(struct ledger *ledger, const struct monitor_options *options);

/* Prints the summary, if there was any sample. */
void ledger_close(struct ledger *ledger);

/* Forgets the GPUs and makes room for @count. */
void ledger_expect_gpus(struct ledger *ledger, size_t count);
void ledger_watch(struct ledger *ledger, size_t gpu, const struct kfdprof_gpu_info *info);

void ledger_note(struct ledger *ledger, const struct news *news);
void ledger_note_down(struct ledger *ledger, size_t index, const char *cause);

size_t ledger_count_up(const struct ledger *ledger);

/* Prints the fresh measurements as one sample. Returns false if there are none. */
bool ledger_print_sample(struct ledger *ledger);

static inline bool gpu_entry_undisturbed(const struct gpu_entry *gpu)
{
	return !(gpu->caveats & KFDPROF_CAVEAT_SELECTS_CHANGED);
}
