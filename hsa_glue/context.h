/* SPDX-License-Identifier: MIT */
#pragma once

#include <regex.h>

#include "hsa_glue/binding.h"

struct kfdprof_hsa_context {
	/* Fixed at creation. */
	struct kfdprof_hsa *hsa;
	struct kfdprof_hsa_context_opts opts; /* without the caller's agents and expression */
	const struct kh_service *service;
	void *data;
	bool has_regex;
	regex_t regex;

	pthread_mutex_t lifecycle;
	bool acquired;
	bool listens;
	bool ownerless;
	atomic_bool running;
	/* One while it runs, and one for each job. Reaches and leaves 0 only under `lifecycle`. */
	atomic_ulong holds;
	atomic_ulong missed; /* dispatches let through for lack of memory, and not yet reported */

	/* Read-locked around each callback about a dispatch. */
	pthread_rwlock_t callbacks;
	bool silenced;

	LIST_ENTRY(kfdprof_hsa_context) listening;
	bool has_agent[]; /* by index */
};

/* Holds the contexts that run on @agent, by kind. Returns whether there is any. */
bool kh_contexts_hold(struct kh_agent *agent, struct kfdprof_hsa_context *contexts[KH_KINDS]);
void kh_context_drop(struct kfdprof_hsa_context *context);

bool kh_context_matches(const struct kfdprof_hsa_context *context,
			const struct kfdprof_hsa_kernel *kernel);

/* What the service and the user are told. */
bool kh_context_begin(struct kfdprof_hsa_context *context, struct kh_job *job);
void kh_context_placed(struct kfdprof_hsa_context *context, struct kh_job *job);
void kh_context_admitted(struct kfdprof_hsa_context *context, struct kh_job *job);
void kh_context_complete(struct kfdprof_hsa_context *context, struct kh_job *job);
void kh_context_code_loaded(struct kfdprof_hsa_context *context,
			    const struct kfdprof_hsa_code_object *code);
void kh_context_code_unloading(struct kfdprof_hsa_context *context,
			       const struct kfdprof_hsa_code_object *code);

/* Waits for the callbacks under way, and prevents any more. */
void kh_context_silence(struct kfdprof_hsa_context *context);
