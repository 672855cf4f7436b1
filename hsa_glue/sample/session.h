/* SPDX-License-Identifier: MIT */
/* One GPU's sampler: KFD makes the waves trap, and ROCr's trap handler writes the records. */
#pragma once

#include "hsa_glue/sample/buffer.h"

struct kh_session {
	struct kfdprof_sampler *sampler; /* NULL while closed */
	struct kh_buffer *buffer;
};

/* Waves trap from open to halt. Flush the buffer after halting, then close. */
int kh_session_open(struct kh_session *session, const struct kh_pcs_calls *calls,
		    const struct kfdprof_hsa_agent *agent,
		    const struct kfdprof_hsa_sample_opts *opts, struct kfdprof_error *error);
void kh_session_halt(struct kh_session *session);
void kh_session_close(struct kh_session *session);
