/* SPDX-License-Identifier: MIT */
/* A process's queues: all from libhsakmt, or all from ROCr where no libhsakmt will do. */
#pragma once

#include <kfdprof/hsa.h>

/* Starts zeroed. */
struct queue_source {
	struct kfdprof_hsa *hsa;
	bool kmt_in_use;
	struct kfdprof_error kmt_error;
};

int queue_source_open(struct queue_source *source, struct kfdprof_gpu *gpu,
		      struct kfdprof_queue **queue, struct kfdprof_error *error);
void queue_source_close(struct queue_source *source, struct kfdprof_queue *queue);

/* After the last queue is closed. */
void queue_source_finish(struct queue_source *source);
