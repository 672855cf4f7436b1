/* SPDX-License-Identifier: MIT */
/* The end of a run: what was traced, what missed its target, and where the time went. */
#pragma once

#include <kfdprof/gpu.h>

#include "common/util.h"

struct trace_file {
	uint64_t dispatch;
	uint32_t pid, gpu_id, rocr_index, se, target;
	char *kernel, *path;
};

struct trace_summary {
	struct trace_file *files;
	size_t count, capacity;
};

/* A launch's report callback; @context is the summary. */
void trace_summary_hear(void *context, char **fields, size_t count);

/* Prints and frees. */
void trace_summary_finish(struct trace_summary *summary, struct kfdprof *handle);
