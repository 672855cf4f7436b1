/* SPDX-License-Identifier: MIT */
/* What the HSA and HIP programs share: their options, and the way that they spread work. */
#pragma once

#include <err.h>

#include "common/util.h"

#define APP_GROUP_SIZE 256
#define APP_MAX_KERNELS 16

struct app {
	unsigned long gpus; /* 0 for all */
	unsigned long threads, dispatches, workgroups;
	char *kernels[APP_MAX_KERNELS];
	unsigned int kernel_count;
	const char *code_folder;
	bool copies, times, forks, abandons;
};

/* The arguments of every kernel in tests/kernels. */
struct kernel_arguments {
	void *y, *x;
	float a;
	uint32_t n;
};

extern struct app app;

void app_parse(int argc, char **argv, const char *doc);

/* The code object for @target, to free(). */
char *app_read_code(const char *target, size_t *size);

/* Settles how many of the @found GPUs are used. */
void app_choose_gpus(unsigned long found);

/* Calls @work on app.threads threads for each GPU, and says what was done. */
void app_run(void (*work)(unsigned int gpu));

/* With --fork, makes a child that exits at once, and waits for it. */
void app_maybe_fork(void);

void *app_alloc(size_t size);

/* Bytes that differ with @seed and never repeat at a power of two. */
void app_scribble(unsigned char *bytes, size_t size, unsigned int seed);
void app_compare(const char *what, const void *got, const void *expected, size_t size);
