/* SPDX-License-Identifier: MIT */
/* From definitions to a program in which nothing is worked out twice. */
#pragma once

#include <kfdprof/counter_plan.h>

#include "libkfdprof/counters/defs/defs.h"
#include "libkfdprof/counters/expr/shape.h"

struct kfdprof_plan {
	struct kfdprof_plan_info info;
	struct kfdprof_plan_input *inputs;
	struct kfdprof_plan_output *outputs;
	struct kp_step *steps;
	size_t step_count, step_capacity, input_capacity;
	struct kp_pool pool;
};

/* A list of values, in the raw array or in the value array. */
struct kp_operand {
	const struct kp_shape *shape;
	uint32_t offset;
	bool raw;
};

/* Zero what is not set, and end with kp_compiler_finish(). */
struct kp_compiler {
	struct kfdprof_plan *plan;
	const struct kp_table *table;
	const struct kfdprof_plan_opts *opts;
	struct kp_shapes shapes;
	struct kfdprof_error *error;

	const struct kp_shape *scalar;
	void *known; /* a tree of what has been compiled */
	struct kp_pool scratch;
	bool blamed; /* the error has its position */
};

/* The result is in the value array. */
int kp_compile(struct kp_compiler *compiler, const struct kp_def *def, struct kp_operand *out);

void kp_compiler_finish(struct kp_compiler *compiler);
