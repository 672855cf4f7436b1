/* SPDX-License-Identifier: MIT */
/* What a plan runs: steps over one array of doubles, each writing a part that no other writes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum kp_op {
	KP_OP_CONSTANT,
	/* @a is an offset into the raw readings. Reductions are in the order of kp_reduction. */
	KP_OP_LOAD,
	KP_OP_RAW_SUM,
	KP_OP_RAW_MIN,
	KP_OP_RAW_MAX,
	/* Result i comes from the @a values that group i of @groups lists. */
	KP_OP_SUM,
	KP_OP_MIN,
	KP_OP_MAX,
	KP_OP_AVERAGE,
	/* In the order of kp_term_kind. */
	KP_OP_ADD,
	KP_OP_SUBTRACT,
	KP_OP_MULTIPLY,
	KP_OP_DIVIDE,
};

struct kp_groups {
	const uint32_t *members; /* of one group after another */
	const uint32_t *ends;	 /* where in @members each group ends */
};

struct kp_step {
	enum kp_op op;
	uint32_t to, count;
	uint32_t a, a_count;
	uint32_t b, b_count;
	union {
		double constant;
		const struct kp_groups *groups;
	};
};

void kp_program_run(const struct kp_step *steps, size_t count, const uint64_t *raw, double *values);
