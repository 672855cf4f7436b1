/* SPDX-License-Identifier: MIT */
/*
 * The buffer that ROCr's trap handler fills. ROCr waits without limit for the GPU to hand it over,
 * so each buffer has a thread for those calls, which is left behind if it does not come back.
 */
#pragma once

#include "hsa_glue/sample/runtime.h"

struct kh_buffer;

/* What a flush brought. */
struct kh_records {
	uint8_t (*list)[KFDPROF_RAW_SAMPLE_SIZE];
	size_t count;
	uint64_t lost;
};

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
