/* SPDX-License-Identifier: MIT */
/* Jobs that run on several threads, and whose results are used one at a time, in order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct turns;

struct turns_plan {
	size_t count;
	unsigned int threads; /* 0 for as many as there are CPUs */
	void *context;
	void (*run)(void *context, size_t job, struct turns *turns);
	/* On any thread, once the job has run and all earlier ones have been used. */
	void (*use)(void *context, size_t job);
};

void turns_run(const struct turns_plan *plan);

/* For run(): returns when all earlier jobs have been used. Nothing else is, until @job has run. */
void turns_await(struct turns *turns, size_t job);
