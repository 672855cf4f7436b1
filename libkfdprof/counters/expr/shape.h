/* SPDX-License-Identifier: MIT */
/* The places that a list of values stands for. Equal shapes of one plan are one object. */
#pragma once

#include <stdbool.h>

#include "libkfdprof/counters/expr/program.h"
#include "libkfdprof/counters/id.h"
#include "libkfdprof/counters/pool.h"

struct kp_shape {
	struct kfdprof_shape public;
	const uint64_t *places;
	const struct kp_shape *next;
};

struct kp_shapes {
	const struct kp_shape *first;
	struct kp_pool *pool;
	struct kfdprof_error *error;
};

/* Checks and copies a caller's shape. */
int kp_shape_import(struct kp_shapes *shapes, const struct kfdprof_shape *given,
		    const struct kp_shape **out);

/* How to get the values of a new shape from those of an old one. */
struct kp_regrouping {
	const struct kp_shape *shape;
	const struct kp_groups *groups;
	bool padded; /* the groups may hold zeros of absent units */
};

/* Drops @dims, grouping the values that then share a place. */
int kp_shape_reduce(struct kp_shapes *shapes, const struct kp_shape *from, uint32_t dims,
		    struct kp_regrouping *out);

/* Keeps the values that are at @place in @dims, and drops @dims. */
int kp_shape_select(struct kp_shapes *shapes, const struct kp_shape *from, uint32_t dims,
		    uint64_t place, struct kp_regrouping *out);

/* Whether two shapes have the same places in the same order. */
bool kp_shapes_agree(const struct kp_shape *a, const struct kp_shape *b);

/* Says how they differ. Returns -EINVAL. */
int kp_shapes_mismatch(const struct kp_shape *a, const struct kp_shape *b,
		       struct kfdprof_error *error);
