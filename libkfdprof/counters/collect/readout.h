/* SPDX-License-Identifier: MIT */
/* The inside of a readout, for the meter, which adds readings up before they are evaluated. */
#pragma once

#include <sys/types.h>

#include <kfdprof/counter_pass.h>

struct kfdprof_readout {
	struct kfdprof_queue *queue;
	pid_t owner;
	struct kfdprof_buffer commands, results;
	struct kfdprof_counter_streams streams;
	struct kfdprof_reading reading;
	uint64_t *raw;
	double *values;
};
