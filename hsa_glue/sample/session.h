/* SPDX-License-Identifier: MIT */
/* One GPU's sampler: KFD makes the waves trap, and ROCr's trap handler writes the records. */
#pragma once

#include <kfdprof/hsa_sample.h>

#include "hsa_glue/rocr.h"

typedef hsa_status_t kh_pcs_copy(void *rocr_data, size_t size, void *destination);
typedef void kh_pcs_ready(void *data, size_t size, size_t lost, kh_pcs_copy *copy, void *rocr_data);

/* hsa_ven_amd_pcs_*. A session's handle is a struct of one uint64_t. */
struct kh_pcs_calls {
	hsa_status_t (*iterate_configuration)(hsa_agent_t agent,
					      hsa_status_t (*visit)(const void *, void *),
					      void *data);
	hsa_status_t (*create_from_id)(uint32_t trace_id, hsa_agent_t agent, int method, int unit,
				       size_t interval, size_t latency, size_t buffer_size,
				       kh_pcs_ready *ready, void *data, uint64_t *handle);
	hsa_status_t (*flush)(uint64_t handle);
	hsa_status_t (*destroy)(uint64_t handle);
	bool modern; /* ROCr 7: it samples stochastically and on gfx12, and has no overrun */
};

int kh_pcs_find(const struct kfdprof_hsa *hsa, enum kfdprof_sample_method method,
		struct kh_pcs_calls *calls, struct kfdprof_error *error);

struct kh_session {
	const struct kh_pcs_calls *calls;
	struct kfdprof_sampler *sampler; /* NULL while closed */
	uint64_t handle;
	double fill_ns; /* how soon after a flush the buffer can be full */
	uint64_t flushes;
	/* What the last flush brought. */
	uint8_t (*records)[KFDPROF_RAW_SAMPLE_SIZE];
	size_t record_count, record_capacity;
	uint64_t lost;
};

/* Waves trap from open to halt. Flush after halting, then close. */
int kh_session_open(struct kh_session *session, const struct kfdprof_hsa_agent *agent,
		    const struct kfdprof_hsa_sample_opts *opts, struct kfdprof_error *error);
int kh_session_flush(struct kh_session *session, struct kfdprof_error *error);
void kh_session_halt(struct kh_session *session);
void kh_session_close(struct kh_session *session);
