/* SPDX-License-Identifier: MIT */
/*
 * PC sampling in a process that runs ROCr 6.2 or later. Starting the context reserves the sampler
 * of each GPU; stopping it delivers the last samples and gives the samplers back. It may be started
 * again. Without interception it still samples, but every dispatch_id is 0.
 */
#ifndef KFDPROF_HSA_SAMPLE_H
#define KFDPROF_HSA_SAMPLE_H

#include <kfdprof/hsa_context.h>
#include <kfdprof/sample.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Valid during the callback; grows at the end. A sample's code_id and dispatch_id are the `id` of a
 * kfdprof_hsa_code_object and a kfdprof_hsa_dispatch. It comes after its dispatch was `submitted`,
 * and before its code object is reported as unloading.
 */
struct kfdprof_hsa_sample_batch {
	const struct kfdprof_hsa_agent *agent;
	const struct kfdprof_sample *samples;
	size_t count;
	uint64_t invalid; /* since the agent's last batch */
	uint64_t lost;
};

struct kfdprof_hsa_sample_opts {
	size_t size; /* sizeof(*opts) */
	/* In the method's unit. 0 shares the interval in use, or else picks a safe one. */
	uint64_t interval;
	size_t buffer_size; /* for each GPU, 0 suits it. ROCr 6 gets 496 KiB at most. */
	enum kfdprof_sample_method method; /* 0 picks host trap */
	bool force_firmware;		   /* sample even on firmware that is too old */
	/*
	 * Leave each GPU alone until its first dispatch, as a process should that sees more GPUs
	 * than it uses. A GPU that then cannot be sampled is reported to `failed`.
	 */
	bool on_first_dispatch;
	/*
	 * Both get the context's `user`, and may be NULL. They come on any thread, `samples` one at
	 * a time, and must not use the context, dispatch kernels, or load or unload code.
	 * At a stop, `failed` gets -ENODATA for a GPU that was long busy and gave no sample.
	 */
	void (*samples)(void *user, const struct kfdprof_hsa_sample_batch *batch);
	void (*failed)(void *user, const struct kfdprof_hsa_agent *agent,
		       const struct kfdprof_error *error);
	/*
	 * How long a GPU may take to hand over its buffer; 0 is 10 s. Sampling then stops, and
	 * `failed` gets -ETIMEDOUT. So does any start, until ROCr has come back.
	 */
	uint32_t flush_timeout_ms;
};

/**
 * kfdprof_hsa_sample_create() - configure a sampling context, stopped
 * @context_opts: NULL for defaults. The hardware samples every kernel, so it may have no
 *	`kernel_regex`, and its `submitted` should take every dispatch. If it names no agents,
 *	GPUs without the method are left out, provided that one has it.
 * @opts: NULL for defaults; not kept after the call
 * @out: release with kfdprof_hsa_context_destroy()
 *
 * kfdprof_hsa_context_start() also returns the errors of kfdprof_sampler_create(), and -ELIBBAD if
 * this ROCr would deliver nothing.
 *
 * Return: 0; -EINVAL; -ELIBBAD if ROCr has no PC sampling, or not this method.
 */
int kfdprof_hsa_sample_create(struct kfdprof_hsa *hsa,
			      const struct kfdprof_hsa_context_opts *context_opts,
			      const struct kfdprof_hsa_sample_opts *opts,
			      struct kfdprof_hsa_context **out, struct kfdprof_error *error);

struct kfdprof_hsa_sample_status {
	struct kfdprof_sample_totals totals; /* over every start */
	uint64_t interval;		     /* the latest in use; 0 if never sampled */
	uint32_t caveats;		     /* enum kfdprof_caveat */
	bool running;
};

/**
 * kfdprof_hsa_sample_status() - what has been sampled on one GPU. Not for use in a callback.
 *
 * Return: 0; -EINVAL unless @context is for sampling @agent.
 */
int kfdprof_hsa_sample_status(struct kfdprof_hsa_context *context,
			      const struct kfdprof_hsa_agent *agent,
			      struct kfdprof_hsa_sample_status *status,
			      struct kfdprof_error *error);

#ifdef __cplusplus
}
#endif
#endif
