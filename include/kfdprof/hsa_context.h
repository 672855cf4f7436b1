/* SPDX-License-Identifier: MIT */
/*
 * A context watches the dispatches of a fixed set of agents. The plain kind made here only reports
 * them; the counting, sampling and tracing kinds are made by their own headers from the same
 * options, and are started, stopped and destroyed by the calls below.
 *
 * Contexts on disjoint agents run together. Two of one kind that share an agent conflict, as do
 * counting and sampling. Dispatches on other agents are untouched.
 */
#ifndef KFDPROF_HSA_CONTEXT_H
#define KFDPROF_HSA_CONTEXT_H

#include <kfdprof/hsa_dispatch.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kfdprof_hsa_context;

/** Which kernels run one at a time on each agent. A kind of context may raise this. */
enum kfdprof_hsa_serialization {
	KFDPROF_HSA_SERIALIZE_NONE,
	KFDPROF_HSA_SERIALIZE_WANTED, /* the dispatches that the context takes */
	KFDPROF_HSA_SERIALIZE_ALL,    /* every dispatch on its agents */
};

/**
 * Every callback may be NULL, and may run on several threads at once. None may wait for the
 * application's GPU work or destroy a context; those of code objects may not start or stop one
 * either.
 */
struct kfdprof_hsa_context_opts {
	size_t size;				       /* sizeof(*opts) */
	const struct kfdprof_hsa_agent *const *agents; /* copied */
	size_t agent_count;			       /* 0 for every agent */
	/* Take only kernels whose name or symbol contains a match: POSIX extended syntax. */
	const char *kernel_regex;
	enum kfdprof_hsa_serialization serialization;
	/* How long a kernel may hold up another before both run, marked OVERLAPPED; 0 picks 10 s.
	 */
	uint32_t serialization_timeout_ms;

	void *user;
	/* On the submitting thread, before the GPU can see the dispatch: whether to take it. */
	bool (*submitted)(void *user, const struct kfdprof_hsa_dispatch *dispatch);
	/* On a thread of the library, once for each dispatch taken, in order within a queue. */
	void (*completed)(void *user, const struct kfdprof_hsa_dispatch *dispatch);
	/* From the first start, which reports what is loaded already, until destruction. */
	void (*code_loaded)(void *user, const struct kfdprof_hsa_code_object *code);
	void (*code_unloading)(void *user, const struct kfdprof_hsa_code_object *code);
};

/**
 * kfdprof_hsa_context_create() - configure a plain context, stopped
 * @opts: NULL for defaults; not kept after the call
 * @out: release with kfdprof_hsa_context_destroy()
 *
 * Return: 0; -EINVAL for a bad agent or expression.
 */
int kfdprof_hsa_context_create(struct kfdprof_hsa *hsa, const struct kfdprof_hsa_context_opts *opts,
			       struct kfdprof_hsa_context **out, struct kfdprof_error *error);

/**
 * kfdprof_hsa_context_start() - take dispatches from now on. A second start changes nothing.
 *
 * Return: 0; -EBUSY if it conflicts with a running context; otherwise what its kind of context
 * returns, or the error of kfdprof_hsa_intercepting().
 */
int kfdprof_hsa_context_start(struct kfdprof_hsa_context *context, struct kfdprof_error *error);

/**
 * kfdprof_hsa_context_stop() - take no more dispatches. A second stop changes nothing.
 *
 * Does not wait. Dispatches in flight are still completed, and what the context holds on the GPU
 * is given back after the last of them.
 */
void kfdprof_hsa_context_stop(struct kfdprof_hsa_context *context);

/**
 * kfdprof_hsa_context_flush() - deliver the results of the dispatches taken so far
 * @timeout_ms: how long to wait for those that the GPU has not finished. 0 suits exit handlers:
 *	it delivers what has finished, and waits for no kernel.
 *
 * Return: 0; -ETIMEDOUT if some are still in flight; -EDEADLK from a dispatch callback.
 */
int kfdprof_hsa_context_flush(struct kfdprof_hsa_context *context, uint32_t timeout_ms,
			      struct kfdprof_error *error);

/**
 * kfdprof_hsa_context_destroy() - stop, deliver what has finished, and release. NULL is harmless.
 *
 * Waits for no kernel; flush first for that. Unfinished dispatches run on unreported: no callback
 * is made once this returns.
 */
void kfdprof_hsa_context_destroy(struct kfdprof_hsa_context *context);

/** kfdprof_hsa_serializers() - how many running contexts serialize kernels on @agent */
unsigned int kfdprof_hsa_serializers(const struct kfdprof_hsa_agent *agent);

#ifdef __cplusplus
}
#endif
#endif
