/* SPDX-License-Identifier: MIT */
/* Compiles plans for one GPU, working out each block's shape once. */
#pragma once

#include <kfdprof/counter_plan.h>

#include "libkfdprof/counters/collect/units.h"

/* Start with only the first two set; finish with kp_shapes_clear(). */
struct kp_shapes {
	struct kfdprof_gpu *gpu;
	struct kfdprof_defs *defs;
	const struct kp_counter_hw *hw; /* set by the first plan */
	struct kfdprof_shape of_block[KP_MAX_BLOCKS];
};

int kp_shapes_plan(struct kp_shapes *shapes, const char *const *names, size_t count,
		   struct kfdprof_plan **out, struct kfdprof_error *error);

void kp_shapes_clear(struct kp_shapes *shapes);
