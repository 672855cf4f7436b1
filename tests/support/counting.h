/* SPDX-License-Identifier: MIT */
/* Short ways to count on the fake through the library. Any failure fails the test. */
#pragma once

#include <kfdprof/counter_pass.h>

#include "tests/support/raw_queue.h"

/* The built-in definitions, until the program exits. */
struct kfdprof_defs *built_in_defs(void);

/* @names are separated by commas. */
struct kfdprof_passes *passes_of(struct kfdprof_gpu *gpu, const char *names);

/* The summed value of the @index-th name of the reading's pass. */
double total_of(const struct kfdprof_reading *reading, size_t index);

/* Runs @workgroups groups of 256 work-items, and waits. */
void run_workgroups(struct raw_queue *queue, uint32_t workgroups);

/* Runs a stream that is already in GPU memory, and waits. */
void run_stream(struct raw_queue *queue, const struct kfdprof_stream *stream);

/* A program with its streams. */
struct built_program {
	struct kfdprof_program *program;
	const struct kfdprof_program_info *info;
	struct kfdprof_buffer commands, results;
	struct kfdprof_counter_streams streams;
};

/* Builds in @queue's memory; or, if that is NULL, on the heap for results at @results_address. */
struct built_program build_program(struct kfdprof_gpu *gpu, const struct kfdprof_event *events,
				   size_t count, struct raw_queue *queue, uint64_t results_address);
void free_program(struct built_program *built);

/* Start, a dispatch, finish. Returns the slots. */
const uint64_t *count_workgroups(const struct built_program *built, struct raw_queue *queue,
				 uint32_t workgroups);

/* A zeroed slot past the last. */
struct kfdprof_slot slot_of(const struct built_program *built, size_t index);
