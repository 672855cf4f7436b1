/* SPDX-License-Identifier: MIT */
/*
 * The process's binding to ROCr. ROCr's hooks carry no argument of ours, so there is only one.
 *
 * Locks nest in this order: a rewriter's `submitting`, a context's `lifecycle`, `code_events`,
 * the binding's `lock`, and then any one of the rest.
 */
#pragma once

#include <kfdprof/hsa_tool.h>

#include "hsa_glue/rocr.h"
#include "hsa_glue/turn.h"

struct kh_agent {
	struct kfdprof_hsa_agent public; /* first */
	struct kfdprof_hsa *hsa;
	uint32_t target;
	struct kh_turns turns;

	pthread_mutex_t lock;
	/* Written under both this lock and the binding's. */
	struct kfdprof_hsa_context *contexts[KH_KINDS];
	void *code_by_address; /* a tsearch() tree of struct kh_code */

	hsa_queue_t *_Atomic cooperative_queue; /* see hooks.c */
	unsigned int cooperative_users;
	atomic_uint dispatch_tracers; /* contexts that may yet write trace registers */

	/* For KFDPROF_HSA_COUNT_WAVES; made on first use, under the binding's lock. */
	struct kfdprof_queue *memory;
	struct kfdprof_buffer count_waves_buffer;
	struct kfdprof_stream count_waves;
};

struct kfdprof_hsa {
	unsigned int users; /* under the lock in binding.c */
	atomic_uint attachments;
	bool inherited; /* we are a forked child, and must touch nothing here */
	atomic_bool keep_images;
	atomic_uint flags; /* all that any user has given */

	struct kfdprof *kfd; /* NULL without a topology */
	struct kh_agent *agents;
	size_t agent_count;

	pthread_mutex_t lock;
	TAILQ_HEAD(, kfdprof_hsa_rewriter) rewriters; /* by id */

	pthread_mutex_t completing; /* one of the application's signals */

	pthread_mutex_t code_events;
	TAILQ_HEAD(, kh_code) code;
	LIST_HEAD(, kfdprof_hsa_context) code_listeners;
};

/* Advances when contexts or code objects change, which empties every rewriter's caches. */
extern _Atomic uint64_t kh_epoch;

static inline struct kh_agent *kh_agent(const struct kfdprof_hsa_agent *agent)
{
	return (struct kh_agent *)agent;
}

static inline int kh_check_owner(const struct kfdprof_hsa *hsa, struct kfdprof_error *error)
{
	if (!hsa->inherited)
		return 0;
	return failure(error, -ECHILD, "ROCr was started by the process that forked this one");
}

/* Whether ROCr has been started, and if so whether with us as a tool. */
bool kh_started_without_us(void);

/* agents.c */
int kh_agents_list(struct kfdprof_hsa *hsa, struct kfdprof_error *error);
void kh_agents_free(struct kfdprof_hsa *hsa);

/* hooks.c */
int kh_hooks_install(struct kfdprof_hsa *hsa, void *api_table, struct kfdprof_error *error);
void kh_hooks_remove(void);
hsa_status_t kh_create_private_queue(hsa_agent_t agent, uint32_t size,
				     void (*on_error)(hsa_status_t, hsa_queue_t *, void *),
				     void *data, hsa_queue_t **queue);

/* load.c: remembers why attaching failed, for kfdprof_hsa_intercepting(). */
void kh_note_refusal(const struct kfdprof_error *why);
