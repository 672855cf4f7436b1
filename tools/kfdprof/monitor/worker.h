/* SPDX-License-Identifier: MIT */
/* The process that counts on one card: its partitions share a lock, which has one owner. */
#pragma once

#include "tools/kfdprof/monitor/monitor.h"

struct worker_job {
	const struct monitor_options *options;
	struct kfdprof *handle;
	const size_t *gpus; /* indices into the handle */
	size_t gpu_count;
	int socket;
};

/* Returns, holding nothing, when the socket closes, a GPU stops answering, or none can start. */
void worker_run(const struct worker_job *job);
