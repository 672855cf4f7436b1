/* SPDX-License-Identifier: MIT */
/*
 * kfdprof monitor. A process that has opened /dev/kfd blocks partition switches until it exits, and
 * its queues do not survive a GPU reset. So the process that the user started never opens a device:
 * it keeps time and prints, while a worker process for each card does the counting.
 */
#pragma once

#include <kfdprof/meter.h>

#include "common/util.h"
#include "tools/shared/counter_options.h"

struct monitor_options {
	const char *gpus; /* a selector, or NULL for all */
	const char *prometheus;
	uint64_t interval_ns;
	uint64_t count; /* 0 for no end */
	bool quiet;
	struct kfdprof_meter_opts meter;
	struct kfdprof_defs *defs;
	struct name_list names;
};

/* One counter over one stretch of time, summed over its instances. */
struct measurement {
	double value;
	uint64_t window_ns; /* 0 if the GPU lacks the counter */
	bool raw;
};

enum news_kind {
	NEWS_STARTED,
	NEWS_SAMPLE,
	NEWS_REFUSED,  /* it counts without one of the names */
	NEWS_FAILED,   /* trying again may help */
	NEWS_HOPELESS, /* it cannot, or would do harm */
	NEWS_DONE,     /* about no GPU: the worker waits for its next order */
};

/* What a worker says. Its orders are just the time at which a sample is to end. */
struct news {
	enum news_kind kind;
	size_t gpu;  /* as kfdprof_gpu_at() counts */
	size_t name; /* that was refused */
	uint32_t caveats;
	bool whole_device, stable_power;
	struct kfdprof_error error;	   /* of a failure; at the start, why there is no lock */
	struct measurement measurements[]; /* of a sample: one for each name */
};

static inline size_t news_size(size_t measurements)
{
	return sizeof(struct news) + measurements * sizeof(struct measurement);
}

/* Whole milliseconds until @deadline, as poll() takes them. */
static inline int ms_until(uint64_t deadline)
{
	uint64_t now = monotonic_ns();

	return deadline > now ? (int)MIN(DIV_ROUND_UP(deadline - now, NS_PER_MS), 60000) : 0;
}

/* calloc(), or exit. */
void *monitor_allocate(size_t count, size_t size);

/* Keeps the signals that steer the monitor until it is ready for them. Returns their descriptor. */
int monitor_catch_signals(void);

/* Runs the whole command, once its options are parsed. Returns the exit status. */
int monitor_run(const struct monitor_options *options, int signals);
