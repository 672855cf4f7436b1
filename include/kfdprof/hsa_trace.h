/* SPDX-License-Identifier: MIT */
/*
 * Thread traces of each dispatch, or of whole devices from start to stop. A traced kernel runs
 * alone among the traced ones on its agent; ask for KFDPROF_HSA_SERIALIZE_ALL to keep the others
 * out of its trace too. Traces carry markers with the ids of their code objects.
 *
 * For dispatches, a GPU is claimed at its first traced one, and given back when the context has
 * stopped. An automatic target is chosen for each dispatch, within its queue's CU mask; for a whole
 * device, within HSA_CU_MASK.
 */
#ifndef KFDPROF_HSA_TRACE_H
#define KFDPROF_HSA_TRACE_H

#include <kfdprof/hsa_context.h>
#include <kfdprof/tracer.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The rules for a context's callbacks apply, and these may not start or stop the context. */
struct kfdprof_hsa_trace_opts {
	size_t size;				/* sizeof(*opts) */
	const struct kfdprof_trace_opts *trace; /* NULL for defaults; its queue_mask is not used */
	uint32_t claim_flags;			/* enum kfdprof_claim_flag */
	uint32_t wait_ms;			/* for another collector to finish; 0 picks 10 s */
	/* One trace for each agent, from start to stop. Excludes choosing dispatches. */
	bool whole_device;

	void *user;
	/*
	 * Required. Before the application sees the dispatch complete, or from the stop of a
	 * whole-device context, where @dispatch is NULL. @trace lasts until the callback returns.
	 */
	void (*traced)(void *user, const struct kfdprof_hsa_agent *agent,
		       const struct kfdprof_hsa_dispatch *dispatch,
		       const struct kfdprof_trace *trace);
	/* May be NULL. What the claim for tracing dispatches on a GPU got. */
	void (*claimed)(void *user, const struct kfdprof_hsa_agent *agent,
			const struct kfdprof_claim_info *claim);
	/* May be NULL. Why an agent is not traced from now until the next start. */
	void (*failed)(void *user, const struct kfdprof_hsa_agent *agent,
		       const struct kfdprof_error *error);
};

/**
 * kfdprof_hsa_trace_create() - configure a tracing context, stopped
 * @context_opts: NULL for every agent and kernel. Neither set of options is kept after the call.
 * @out: release with kfdprof_hsa_context_destroy()
 *
 * An agent that cannot be traced does not affect the others. Starting a whole-device context fails
 * only if none can.
 *
 * Return: 0; -EINVAL, also for a whole-device context that has a kernel_regex or submitted();
 * otherwise as kfdprof_hsa_context_create().
 */
int kfdprof_hsa_trace_create(struct kfdprof_hsa *hsa,
			     const struct kfdprof_hsa_context_opts *context_opts,
			     const struct kfdprof_hsa_trace_opts *opts,
			     struct kfdprof_hsa_context **out, struct kfdprof_error *error);

#ifdef __cplusplus
}
#endif
#endif
