/* SPDX-License-Identifier: MIT */
/* The samples of one GPU, and what is needed to attribute them. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "hsa_glue/sample/session.h"

struct kh_dispatch_event {
	struct kfdprof_packet_place place;
	uint64_t id; /* of a dispatch that was placed; 0 for one that ended */
	uint64_t end;
};

struct kh_dispatch_events {
	struct kh_dispatch_event *list;
	size_t count, capacity;
	size_t owed; /* room kept for the ends of dispatches in flight */
};

struct kh_source {
	const struct kfdprof_hsa_agent *agent;
	struct kh_session session;
	struct kfdprof_sample_decoder *decoder; /* NULL if the GPU has no such samples */
	atomic_bool open;
	_Atomic uint64_t interval;
	uint64_t last_end;
	uint64_t longest_silence_ns;
	/* Since it was opened: how long kernels have run, and whether any record has come. */
	_Atomic uint64_t busy_ns;
	bool heard;

	/* Dispatches are only noted as they happen, so that none waits for decoding. */
	pthread_mutex_t noted_lock;
	struct kh_dispatch_events noted;
	struct kh_dispatch_event *spare;
	size_t spare_capacity;
};

int kh_source_init(struct kh_source *source, const struct kfdprof_hsa_agent *agent,
		   enum kfdprof_sample_method method);
void kh_source_release(struct kh_source *source);

int kh_source_open(struct kh_source *source, const struct kh_pcs_calls *calls,
		   const struct kfdprof_hsa_sample_opts *opts, struct kfdprof_error *error);

/* Fails if kernels have run for many intervals and no record has come. */
int kh_source_check_heard(const struct kh_source *source, struct kfdprof_error *error);

/* Any thread may call these two. The caller serializes the rest. */
void kh_source_note_placed(struct kh_source *source, struct kh_job *job);
void kh_source_note_ended(struct kh_source *source, const struct kh_job *job);

/* Applies what was noted, then decodes @records. */
void kh_source_deliver(struct kh_source *source, struct kh_records records,
		       void (*deliver)(void *user, const struct kfdprof_hsa_sample_batch *batch),
		       void *user, struct kfdprof_sample *scratch, size_t scratch_count);
