/* SPDX-License-Identifier: MIT */
/* The counting of one GPU, inside a worker. */
#pragma once

#include "tools/kfdprof/monitor/monitor.h"
#include "tools/queues/source.h"

struct station {
	const struct monitor_options *options;
	struct queue_source *source;
	struct kfdprof_gpu *gpu;
	struct news *news;		/* being put together; its kind is the station's state */
	size_t *name_of;		/* the monitor's index of each name that this GPU has */
	struct kfdprof_error *refusals; /* of each name; the code is 0 if there is none */
	struct kfdprof_passes *passes;
	struct kfdprof_queue *queue;
	struct kfdprof_meter *meter;
};

static inline bool station_counts(const struct station *station)
{
	return station->news->kind == NEWS_STARTED || station->news->kind == NEWS_SAMPLE;
}

/* Leaves news of how it went. May be called again after a failure. */
void station_start(struct station *station, bool wait);

/* These leave a failure in the news, and then return false. */
bool station_restart_clock(struct station *station);
bool station_catch_wraps(struct station *station);
bool station_end_pass(struct station *station, size_t pass);

void station_close(struct station *station);
