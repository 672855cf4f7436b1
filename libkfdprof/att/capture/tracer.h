/* SPDX-License-Identifier: MIT */
#pragma once

#include "common/api.h"
#include "libkfdprof/att/capture/streams.h"

struct kp_program_entry;
struct kp_marker_entry;

struct kfdprof_tracer {
	struct kfdprof_gpu *gpu;
	struct kfdprof_queue *queue;
	const struct kp_trace_hw *hw;
	const struct kp_pm4_dialect *dialect;
	struct kfdprof_trace_opts opts;
	struct kfdprof_queue_mask queue_mask; /* what opts points to, if it does */
	pid_t owner;

	struct kfdprof_buffer control, data;
	/* Streams are appended to the last of these, and stay where they are. */
	struct kfdprof_buffer *commands;
	size_t command_count, command_capacity, commands_used;
	struct kp_program_entry *programs;
	struct kp_marker_entry *markers;
	size_t marker_count, marker_capacity;

	struct kfdprof_se_trace ses[KFDPROF_TRACE_MAX_SES];
	struct kfdprof_trace trace;

	/* While the whole device is traced. */
	struct kfdprof_claim *claim;
	const struct kfdprof_trace_program *running;
};
