/* SPDX-License-Identifier: MIT */
/* How counting, sampling and tracing are built on contexts. */
#pragma once

#include <kfdprof/cu_mask.h>
#include <kfdprof/hsa_context.h>

/* An agent runs at most one context of each kind. Packets nest in this order, outermost first. */
enum kh_kind {
	KH_KIND_PLAIN,
	KH_KIND_SAMPLING,
	KH_KIND_COUNTING,
	KH_KIND_TRACING,
	KH_KINDS,
};

#define KH_MAX_STREAMS 4

/* One service's part in one dispatch. Zeroed for begin(), and at one address until complete(). */
struct kh_job {
	const struct kfdprof_hsa_dispatch *dispatch;
	/* Set by begin(): what runs around the kernel. The commands must last until complete(). */
	struct kfdprof_stream before[KH_MAX_STREAMS];
	struct kfdprof_stream after[KH_MAX_STREAMS];
	unsigned int before_count;
	unsigned int after_count;
	void *data; /* the service's own */
	uint64_t value;
	/* For placed() and complete(), if the service has placed(). */
	uint32_t doorbell_id;	 /* (doorbell address >> 3) & 0x3ff */
	uint32_t queue_size;	 /* in packets */
	uint64_t hardware_index; /* the dispatch packet's write index in the hardware queue */
};

/*
 * Every operation may be NULL, and gets the @data given to kh_context_create().
 *
 *   acquire, start ... stop [start ... stop] ... release   repeated; then destroy
 *
 * These five never run at once. The others run on any thread, for several queues at once.
 */
struct kh_service {
	enum kh_kind kind;
	enum kfdprof_hsa_serialization serialization; /* the least that it needs */
	/* It works, if less well, when no dispatch can be intercepted. */
	bool interception_optional;

	/* release() comes once the context has stopped and its last job has completed. */
	int (*acquire)(void *data, struct kfdprof_error *error);
	void (*release)(void *data);
	int (*start)(void *data, struct kfdprof_error *error);
	void (*stop)(void *data);
	/* May come after kfdprof_hsa_context_destroy() has returned, if the GPU still had jobs. */
	void (*destroy)(void *data);
	/* The end of kfdprof_hsa_context_flush() and _destroy(): hand over what is buffered. */
	int (*flush)(void *data, struct kfdprof_error *error);

	/* On the submitting thread, for a dispatch that passed the user's filters: take it? */
	bool (*begin)(void *data, struct kh_job *job);
	/* Just before the hardware queue gets the packet. Never called on ROCr older than 6.2. */
	void (*placed)(void *data, struct kh_job *job);
	/*
	 * For a serialized job, when it has the agent to itself and before its streams run. From
	 * here to the end of complete() no other serialized job runs on the agent, unless both end
	 * up OVERLAPPED, so one result buffer per agent is enough.
	 */
	void (*admitted)(void *data, struct kh_job *job);
	/*
	 * After the kernel and the streams, and before the application's completion signal; mind
	 * the dispatch's flags. Not called once the context is destroyed, so a job must own nothing
	 * that destroy() does not free.
	 */
	void (*complete)(void *data, struct kh_job *job);

	/* As in the options, and for the context's agents only. The first call precedes start(). */
	void (*code_loaded)(void *data, const struct kfdprof_hsa_code_object *code);
	void (*code_unloading)(void *data, const struct kfdprof_hsa_code_object *code);
};

/* The user's callbacks in @opts still run. @data stays the caller's if this fails. */
int kh_context_create(struct kfdprof_hsa *hsa, const struct kfdprof_hsa_context_opts *opts,
		      const struct kh_service *service, void *data,
		      struct kfdprof_hsa_context **out, struct kfdprof_error *error);

/* The @data of a context, or NULL if it is not of @service. */
void *kh_context_data(const struct kfdprof_hsa_context *context, const struct kh_service *service);

bool kh_context_has_agent(const struct kfdprof_hsa_context *context,
			  const struct kfdprof_hsa_agent *agent);

/* What HSA_CU_MASK leaves to the queues of @agent. */
struct kfdprof_queue_mask kh_allowed_cus(const struct kfdprof_hsa_agent *agent);

/* The CU mask of the job's queue now, HSA_CU_MASK included. For begin() and admitted(). */
int kh_job_queue_mask(const struct kh_job *job, struct kfdprof_queue_mask *mask,
		      struct kfdprof_error *error);

/* An export of the loaded ROCr, or NULL. */
void *kh_rocr_symbol(const struct kfdprof_hsa *hsa, const char *name);

/* Reports that ROCr's @call returned the hsa_status_t @status, and returns an errno for it. */
int kh_rocr_failure(struct kfdprof_error *error, const char *call, int status);
