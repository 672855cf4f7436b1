// SPDX-License-Identifier: MIT
/*
 * The sampler is started and stopped in KFD, not by ROCr's calls. Those add only a thread that
 * empties the buffer at a watermark, which overwrites counts of lost samples before it has reported
 * them, and which ends at once after a restart. Flushing has neither fault.
 */
#include "hsa_glue/sample/session.h"

#include "hsa_glue/sample/overrun.h"

#define BUFFER_UNIT ((size_t)2 * KFDPROF_RAW_SAMPLE_SIZE) /* it has two halves */

static int make_buffer(struct kh_session *session, const struct kh_pcs_calls *calls,
		       const struct kfdprof_hsa_agent *agent, struct kfdprof_hsa_sample_opts opts,
		       struct kfdprof_error *error)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(agent->gpu);
	struct kh_plugs plugs = { .count = 0 };
	int err = 0;

	opts.buffer_size =
		ROUND_UP(opts.buffer_size ?: kfdprof_sample_buffer_size(info->target), BUFFER_UNIT);
	if (kh_pcs_overruns(calls)) {
		opts.buffer_size = MIN(opts.buffer_size, KH_OVERRUN_MAX_BUFFER);
		err = kh_plug_holes(agent, opts.buffer_size, &plugs, error);
	}
	if (!err)
		err = kh_buffer_create(calls, agent, session->sampler, &opts, &session->buffer,
				       error);
	kh_unplug_holes(&plugs);
	return err;
}

int kh_session_open(struct kh_session *session, const struct kh_pcs_calls *calls,
		    const struct kfdprof_hsa_agent *agent,
		    const struct kfdprof_hsa_sample_opts *opts, struct kfdprof_error *error)
{
	const struct kfdprof_sampler_opts sampler_opts = {
		.size = sizeof(sampler_opts),
		.interval = opts->interval,
		.method = opts->method,
		.force_firmware = opts->force_firmware,
	};
	int err;

	if (!agent->gpu)
		return failure(error, -EOPNOTSUPP, "agent %u (%s) is not a GPU of the KFD driver",
			       agent->index, agent->name);
	err = kfdprof_sampler_create(agent->gpu, &sampler_opts, &session->sampler, error);
	err = err ?: kh_pcs_check_agent(calls, agent, error);
	err = err ?: make_buffer(session, calls, agent, *opts, error);
	err = err ?: kfdprof_sampler_start(session->sampler, error);
	if (err)
		kh_session_close(session);
	return err;
}

void kh_session_halt(struct kh_session *session)
{
	kfdprof_sampler_stop(session->sampler, NULL);
}

void kh_session_close(struct kh_session *session)
{
	kh_buffer_destroy(session->buffer);
	kfdprof_sampler_destroy(session->sampler);
	*session = (struct kh_session){ 0 };
}
