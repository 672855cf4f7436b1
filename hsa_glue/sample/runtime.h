/* SPDX-License-Identifier: MIT */
/* ROCr's PC sampling calls, and which of its versions can deliver what. */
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
	uint16_t version; /* the minor version of AMD's extension; 0 if ROCr does not say */
};

/* Both fail with -ELIBBAD where ROCr would accept the request and then deliver nothing. */
int kh_pcs_find(const struct kfdprof_hsa *hsa, enum kfdprof_sample_method method,
		struct kh_pcs_calls *calls, struct kfdprof_error *error);
int kh_pcs_check_agent(const struct kh_pcs_calls *calls, const struct kfdprof_hsa_agent *agent,
		       struct kfdprof_error *error);

/* Whether it has the fault of overrun.h. */
bool kh_pcs_overruns(const struct kh_pcs_calls *calls);
