/* SPDX-License-Identifier: MIT */
/*
 * A plan turns raw readings into the values of named counters. It is compiled once, for one GPU's
 * shapes and properties, and never changes, so any number of threads may evaluate it at once.
 */
#ifndef KFDPROF_COUNTER_PLAN_H
#define KFDPROF_COUNTER_PLAN_H

#include <kfdprof/counter_defs.h>
#include <kfdprof/counter_id.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kfdprof_plan;

struct kfdprof_plan_opts {
	size_t size; /* sizeof(*opts) */
	uint32_t target;
	const char *const *names; /* as kfdprof_defs_find() takes them */
	size_t name_count;
	/*
	 * Gives the shape of an event's readings, or a negative errno that fails the plan. Called
	 * once for each input, in order; the coordinates are copied at once. If they are NULL, the
	 * values are instances 0 to count - 1.
	 */
	int (*shape)(void *context, const struct kfdprof_event *event, struct kfdprof_shape *shape,
		     struct kfdprof_error *error);
	/* Gives a topology property, as kfdprof_gpu_property() does. */
	int (*property)(void *context, const char *name, uint64_t *value);
	void *context;
};

/** An event that must be read. No two inputs of a plan are the same. Grows at the end. */
struct kfdprof_plan_input {
	struct kfdprof_event event;
	const char *name; /* of a counter that is this event */
	struct kfdprof_shape shape;
	size_t offset; /* of its readings in the raw array; inputs follow each other without gaps */
};

/** A counter that was asked for. Grows at the end. */
struct kfdprof_plan_output {
	const struct kfdprof_counter_def *def;
	struct kfdprof_shape shape;
	const uint64_t *instances; /* the instance id of each value */
	size_t offset;		   /* of its values in the value array */
};

/** Owned by the plan; grows at the end. */
struct kfdprof_plan_info {
	size_t input_count;
	size_t output_count; /* one for each name, in order */
	size_t raw_count;    /* elements of the raw array */
	size_t value_count;  /* elements of the value array, working space included */
	uint32_t caveats;    /* KFDPROF_CAVEAT_HARVESTING_UNKNOWN if padding can lower a value */
};

/**
 * kfdprof_plan_create() - compile the named counters
 * @defs: borrowed; must outlive the plan
 * @out: release with kfdprof_plan_destroy()
 *
 * Return: 0; what kfdprof_defs_find() or a callback returned; -EINVAL, with the position, for
 * operands of different shapes or a selection that does not exist; -E2BIG past a limit.
 */
int kfdprof_plan_create(struct kfdprof_defs *defs, const struct kfdprof_plan_opts *opts,
			struct kfdprof_plan **out, struct kfdprof_error *error);

/** kfdprof_plan_destroy() - NULL is harmless */
void kfdprof_plan_destroy(struct kfdprof_plan *plan);

const struct kfdprof_plan_info *kfdprof_plan_info(const struct kfdprof_plan *plan);

/** Each returns NULL past the last. What it returns lives as long as @plan. */
const struct kfdprof_plan_input *kfdprof_plan_input(const struct kfdprof_plan *plan, size_t index);
const struct kfdprof_plan_output *kfdprof_plan_output(const struct kfdprof_plan *plan,
						      size_t index);

/** kfdprof_plan_evaluate() - fill @values from @raw. Allocates nothing; x / 0 is 0. */
void kfdprof_plan_evaluate(const struct kfdprof_plan *plan, const uint64_t *raw, double *values);

/** kfdprof_plan_total() - the sum of an output's values, which is what rocprofv3 reports */
double kfdprof_plan_total(const struct kfdprof_plan_output *output, const double *values);

#ifdef __cplusplus
}
#endif
#endif
