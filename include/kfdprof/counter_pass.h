/* SPDX-License-Identifier: MIT */
/*
 * From counter names on one GPU to streams and values. A pass is as many of the names as the
 * hardware can count at once; each name lies whole in one pass. Passes never change, so any number
 * of threads may use them. Nothing here takes a claim or submits anything.
 */
#ifndef KFDPROF_COUNTER_PASS_H
#define KFDPROF_COUNTER_PASS_H

#include <kfdprof/counter_plan.h>
#include <kfdprof/counter_program.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * kfdprof_plan_for_gpu() - kfdprof_plan_create() with the shapes and properties of @gpu
 *
 * The events need not fit in one pass. Return: as kfdprof_plan_create() and
 * kfdprof_program_create().
 */
int kfdprof_plan_for_gpu(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs,
			 const char *const *names, size_t count, struct kfdprof_plan **out,
			 struct kfdprof_error *error);

struct kfdprof_passes;

/** Owned by its kfdprof_passes; grows at the end. */
struct kfdprof_pass {
	struct kfdprof_gpu *gpu;
	size_t name_count;
	const size_t *name_indices;	       /* into the names that were asked for, ascending */
	const struct kfdprof_plan *plan;       /* has an output for each of them */
	const struct kfdprof_program *program; /* has an event for each input of the plan */
	/* The soonest that one of its counters can wrap; UINT64_MAX if all have 64 bits. */
	uint64_t wrap_ns;
};

/**
 * kfdprof_passes_create() - divide @names among the fewest passes
 * @gpu: borrowed, like @defs; both must outlive the passes
 * @out: release with kfdprof_passes_destroy(), after everything made from it
 *
 * The same request gives the same passes on every GPU of one target.
 *
 * Return: 0; -E2BIG if one name alone needs more counters than a block has; -EINVAL if @count is
 * 0; otherwise as kfdprof_plan_for_gpu().
 */
int kfdprof_passes_create(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs,
			  const char *const *names, size_t count, struct kfdprof_passes **out,
			  struct kfdprof_error *error);

/** kfdprof_passes_destroy() - NULL is harmless */
void kfdprof_passes_destroy(struct kfdprof_passes *passes);

size_t kfdprof_passes_count(const struct kfdprof_passes *passes);

/** kfdprof_passes_at() - a pass, or NULL past the last */
const struct kfdprof_pass *kfdprof_passes_at(const struct kfdprof_passes *passes, size_t index);

/** The outcome of one read. Owned by what returned it, until its next read; grows at the end. */
struct kfdprof_reading {
	const struct kfdprof_pass *pass;
	const uint64_t *raw;  /* indexed by the offsets of the plan's inputs */
	const double *values; /* indexed by the offsets of the plan's outputs */
	uint32_t caveats;     /* enum kfdprof_caveat */
	/* From a meter only. */
	bool whole_device;   /* wave counters saw every process's queues */
	uint64_t elapsed_ns; /* since the counters were at zero */
};

/** One pass's streams and results in GPU memory. One thread may use it at a time. */
struct kfdprof_readout;

/**
 * kfdprof_readout_create() - allocate and build. A pass may have any number of readouts.
 * @queue: only allocates and releases; must outlive the readout
 * @out: release with kfdprof_readout_destroy(), once the GPU has finished with its streams
 */
int kfdprof_readout_create(const struct kfdprof_pass *pass, struct kfdprof_queue *queue,
			   struct kfdprof_readout **out, struct kfdprof_error *error);

/** kfdprof_readout_destroy() - NULL is harmless */
void kfdprof_readout_destroy(struct kfdprof_readout *readout);

const struct kfdprof_counter_streams *
kfdprof_readout_streams(const struct kfdprof_readout *readout);

/**
 * kfdprof_readout_evaluate() - the values, once a read has run. Allocates nothing.
 *
 * It cannot know for how long the counters ran: compare that with the pass's wrap_ns.
 */
const struct kfdprof_reading *kfdprof_readout_evaluate(struct kfdprof_readout *readout);

#ifdef __cplusplus
}
#endif
#endif
