/* SPDX-License-Identifier: MIT */
/*
 * One intercepted queue. A dispatch that a context takes, or that must be serialized, becomes:
 *
 *   check in, wait at the gate    if it is serialized
 *   the services' first streams
 *   the kernel                    completing a signal of ours, which gets the timestamps
 *   a marker                      if a service wants the hardware index
 *   the services' last streams
 *   check in                      if it is serialized, has streams, or the application has a signal
 *   wait at the gate              if the application has a signal
 *
 * Both are barrier packets. Checking in lowers `progress` by one, which wakes the queue's worker
 * thread. The gate opens when the worker sets `gate` to 0, and the barrier's own completion shuts
 * it again. The worker completes the application's signal, after the callbacks and with the
 * kernel's timestamps; the second gate keeps later packets from overtaking that.
 */
#pragma once

#include "hsa_glue/aql.h"
#include "hsa_glue/binding.h"
#include "hsa_glue/throttle.h"

#define KH_KERNEL_CACHE_BITS 8

/* A dispatch from its submission to its completion. Reused, signal and all. */
struct kh_flight {
	struct kfdprof_hsa_dispatch dispatch; /* first */
	STAILQ_ENTRY(kh_flight) link;
	struct kfdprof_hsa_rewriter *rewriter;
	uint64_t number;
	hsa_signal_t kernel_done;
	hsa_signal_t their_signal;
	/* The value of `progress` at each check-in; 0 if there is none. */
	hsa_signal_value_t arrived;
	hsa_signal_value_t finished;
	struct kh_turn turn;
	atomic_bool placed;
	struct kfdprof_hsa_context *contexts[KH_KINDS]; /* held; NULL where not taken */
	struct kh_job jobs[KH_KINDS];
};

STAILQ_HEAD(kh_flights, kh_flight);

struct kh_cached_kernel {
	uint64_t object;
	uint64_t epoch;
	const struct kfdprof_hsa_kernel *kernel;
	uint8_t matches; /* a bit for each kind of context whose expression it matches */
	bool ignored;	 /* neither matched nor serialized */
};

struct kfdprof_hsa_rewriter {
	/* The submitting thread's. */
	uint64_t idle_epoch; /* no context ran on the agent in this epoch */
	struct kh_throttle throttle;
	struct kh_cached_kernel kernels[1 << KH_KERNEL_CACHE_BITS];
	union kh_packet *output;
	size_t output_count;
	size_t output_capacity;
	struct kh_flight *next_flight;
	hsa_signal_value_t last_check_in;
	bool must_enable_counting;

	pthread_mutex_t submitting;
	bool retired; /* ROCr has shut down, and nothing below may be touched */

	struct kh_agent *agent;
	uint64_t id;
	uint32_t doorbell_id;
	bool hooked; /* made by our hooks, not by a caller */
	hsa_signal_t progress;
	hsa_signal_t gate;
	bool has_worker;
	pthread_t worker;
	atomic_bool closing;

	/* Under the binding's lock. */
	TAILQ_ENTRY(kfdprof_hsa_rewriter) link;
	unsigned int references;
	hsa_queue_t *queue; /* NULL once it is being destroyed */
	struct kfdprof_queue_mask cu_mask;
	struct kfdprof_queue_mask allowed_cus; /* by HSA_CU_MASK */

	pthread_mutex_t lock;
	pthread_cond_t work;
	pthread_cond_t landed;
	struct kh_flights in_flight;
	struct kh_flights spare;
	uint64_t flights;
	hsa_signal_value_t last_finish; /* the latest check-in of any flight in the list */
	bool worker_asleep;
};

/* rewriter.c */
int kh_rewriter_create(struct kh_agent *agent, hsa_queue_t *queue, bool hooked,
		       struct kfdprof_hsa_rewriter **out, struct kfdprof_error *error);
/* The rewriter that our hooks made for @queue, or NULL. */
struct kfdprof_hsa_rewriter *kh_rewriter_find(struct kfdprof_hsa *hsa, const hsa_queue_t *queue);
void kh_rewriter_forget_queue(struct kfdprof_hsa_rewriter *rewriter);
void kh_rewriters_retire(struct kfdprof_hsa *hsa);
/* Waits for the rewriting that other threads are in, so the caller must hold no service's lock. */
void kh_rewriters_finish_launches(struct kfdprof_hsa *hsa);
/* As kfdprof_hsa_context_flush(); a NULL @context means all. Returns whether none is left. */
bool kh_rewriters_flush(struct kfdprof_hsa *hsa, const struct kfdprof_hsa_context *context,
			uint32_t timeout_ms);

/* cu_mask.c */
void kh_cu_mask_init(struct kfdprof_hsa_rewriter *rewriter);

/* worker.c */
/* A flight to fill in, with the worker running; NULL if resources have run out. */
struct kh_flight *kh_flight_get(struct kfdprof_hsa_rewriter *rewriter);
void kh_flight_launch(struct kh_flight *flight);
bool kh_worker_flush(struct kfdprof_hsa_rewriter *rewriter,
		     const struct kfdprof_hsa_context *context, uint64_t deadline);
/* Completes every flight, as abandoned unless the GPU has finished it. */
void kh_worker_stop(struct kfdprof_hsa_rewriter *rewriter);
void kh_worker_destroy_signals(struct kfdprof_hsa_rewriter *rewriter);
void kh_flights_free(struct kfdprof_hsa_rewriter *rewriter);

/* Set wherever waiting for a rewriter could mean waiting for oneself. */
extern _Thread_local bool kh_inside_rewriter;
