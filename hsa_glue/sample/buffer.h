/* SPDX-License-Identifier: MIT */
/*
 * The buffer that ROCr's trap handler fills, and a thread that empties it in time however slow its
 * reader is. ROCr waits for the GPU without limit, so that thread is left behind if it gets stuck.
 */
#pragma once

#include "hsa_glue/sample/runtime.h"

struct kh_buffer;

/* What has come since the last flush. */
struct kh_records {
	uint8_t (*list)[KFDPROF_RAW_SAMPLE_SIZE];
	size_t count, capacity;
	uint64_t lost;
};

/* A time between ticks that is never too long. */
uint64_t kh_tick_ns(const struct kfdprof_sampler *sampler, enum kfdprof_sample_method method);

/* @opts has its defaults filled in. */
int kh_buffer_create(const struct kh_pcs_calls *calls, const struct kfdprof_hsa_agent *agent,
		     const struct kfdprof_sampler *sampler,
		     const struct kfdprof_hsa_sample_opts *opts, struct kh_buffer **out,
		     struct kfdprof_error *error);

/* Sets @records, until the next call, only on success. After -ETIMEDOUT it always fails. */
int kh_buffer_flush(struct kh_buffer *buffer, struct kh_records *records,
		    struct kfdprof_error *error);

/* Stop the sampler first. NULL is harmless. */
void kh_buffer_destroy(struct kh_buffer *buffer);
