/* SPDX-License-Identifier: MIT */
/* Option values that several commands take. A bad one ends the program with a usage error. */
#pragma once

#include <argp.h>
#include <stdint.h>

#include <kfdprof/gpu.h>

/* Decimal or 0x hex. @option is its name, for the message. */
uint64_t option_number(struct argp_state *state, const char *option, const char *text, uint64_t min,
		       uint64_t max);

/* The same, with an optional K, M or G (also KB, KiB, ...), each a power of 1,024. */
uint64_t option_size(struct argp_state *state, const char *option, const char *text, uint64_t min,
		     uint64_t max);

struct gpu_selection {
	struct kfdprof *handle;
	struct kfdprof_gpu **gpus;
	size_t count; /* at least 1 */
};

/* The GPUs that --gpu names, or all for NULL. Says why and exits if there is none. */
struct gpu_selection gpus_select(const char *selector);

/* Whether no earlier GPU of the selection has the same target. */
bool gpus_first_of_kind(const struct gpu_selection *selection, size_t index);

void gpus_release(struct gpu_selection *selection);
