/* SPDX-License-Identifier: MIT */
/* Expressions, parsed to postfix order so that a long sum needs no deep recursion. */
#pragma once

#include <kfdprof/counter_defs.h>
#include <kfdprof/counter_id.h>

#include "libkfdprof/counters/pool.h"

/* How deep brackets may nest, and definitions may refer to definitions. */
#define KP_MAX_NESTING 64

enum kp_term_kind {
	/* operands */
	KP_TERM_NUMBER,
	KP_TERM_NAME,
	KP_TERM_ACCUMULATE,
	/* of one operand */
	KP_TERM_REDUCE,
	KP_TERM_SELECT,
	/* of two */
	KP_TERM_ADD,
	KP_TERM_SUBTRACT,
	KP_TERM_MULTIPLY,
	KP_TERM_DIVIDE,
};

enum kp_reduction {
	KP_REDUCE_SUM,
	KP_REDUCE_MIN,
	KP_REDUCE_MAX,
	KP_REDUCE_AVERAGE,
};

#define KP_ALL_DIMS ((1U << KFDPROF_DIM_COUNT) - 1)

struct kp_term {
	enum kp_term_kind kind;
	uint32_t column; /* within the expression, from 1 */
	uint32_t mode;	 /* enum kp_reduction or enum kfdprof_accumulate */
	uint32_t dims;	 /* that are reduced or selected */
	union {
		double number;
		const char *name;
		uint64_t place; /* the selected indices */
	};
};

struct kp_expression {
	const struct kp_term *terms;
	size_t count;
};

/* On failure, *@column says where. */
int kp_expression_parse(const char *text, struct kp_pool *pool, struct kp_expression *out,
			uint32_t *column, struct kfdprof_error *error);

/* The length of the counter name at the start of @text. */
size_t kp_name_length(const char *text);
