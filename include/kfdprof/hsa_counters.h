/* SPDX-License-Identifier: MIT */
/*
 * Counting events for each dispatch. Kernels then run one at a time on each agent of the context.
 * The device lock is not taken, so SQ counters cover this process alone; other blocks count
 * whatever the GPU does meanwhile.
 *
 * A GPU is claimed at its first counted dispatch, so processes that see the same GPUs but use
 * different ones do not wait for each other. It is given back when the context has stopped.
 */
#ifndef KFDPROF_HSA_COUNTERS_H
#define KFDPROF_HSA_COUNTERS_H

#include <kfdprof/claim.h>
#include <kfdprof/counter_pass.h>
#include <kfdprof/hsa_context.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Give either @defs and @names, or @choose. The rules for a context's callbacks apply, and
 * claimed() and failed() may not start or stop the context.
 */
struct kfdprof_hsa_counters_opts {
	size_t size;		   /* sizeof(*opts) */
	struct kfdprof_defs *defs; /* borrowed; must outlive the context */
	const char *const *names;  /* which must fit in one pass */
	size_t name_count;

	uint32_t claim_flags; /* enum kfdprof_claim_flag; KFDPROF_CLAIM_COUNTERS is implied */
	uint32_t wait_ms;     /* for another collector to finish; 0 picks 10 s */
	bool claim_at_start;  /* so that kfdprof_hsa_context_start() fails if any GPU is refused */

	void *user;
	/*
	 * On the submitting thread: a pass made for dispatch->agent->gpu, or NULL to count nothing.
	 * Passes must last until the context is destroyed.
	 */
	const struct kfdprof_pass *(*choose)(void *user,
					     const struct kfdprof_hsa_dispatch *dispatch);
	/* Required. Before the application sees the dispatch complete; never for an abandoned one.
	 */
	void (*counted)(void *user, const struct kfdprof_hsa_dispatch *dispatch,
			const struct kfdprof_reading *reading);
	/* May be NULL. What the claim on a GPU got. */
	void (*claimed)(void *user, const struct kfdprof_hsa_agent *agent,
			const struct kfdprof_claim_info *claim);
	/* May be NULL. Why an agent's kernels run uncounted from now until the next start. */
	void (*failed)(void *user, const struct kfdprof_hsa_agent *agent,
		       const struct kfdprof_error *error);
};

/**
 * kfdprof_hsa_counters_create() - configure a counting context, stopped
 * @context_opts: NULL for every agent and kernel. Neither set of options is kept after the call.
 * @out: release with kfdprof_hsa_context_destroy()
 *
 * An agent that cannot count @names does not affect the others, and is reported if it is used.
 *
 * Return: 0; if no agent can, the error of kfdprof_passes_create(), or -E2BIG if they need more
 * than one pass; otherwise as kfdprof_hsa_context_create().
 */
int kfdprof_hsa_counters_create(struct kfdprof_hsa *hsa,
				const struct kfdprof_hsa_context_opts *context_opts,
				const struct kfdprof_hsa_counters_opts *opts,
				struct kfdprof_hsa_context **out, struct kfdprof_error *error);

#ifdef __cplusplus
}
#endif
#endif
