// SPDX-License-Identifier: MIT
/*
 * The sampler is started and stopped in KFD, not by ROCr's calls. Those add only a thread that
 * empties the buffer at a watermark, which overwrites counts of lost samples before it has reported
 * them, and which ends at once after a restart. Flushing has neither fault.
 */
#include "hsa_glue/sample/session.h"

#include "hsa_glue/sample/overrun.h"

#define SYSTEM_INFO_AMD_MINOR 0x208
#define MODERN_AMD_MINOR 8 /* ROCm 6.3 has 6 and ROCm 7.0 has 11 */
#define FIRST_GFX12 120000
#define BUFFER_UNIT ((size_t)2 * KFDPROF_RAW_SAMPLE_SIZE) /* it has two halves */
#define FASTEST_CLOCK_GHZ 3
#define UNUSED_LATENCY 1000

int kh_pcs_find(const struct kfdprof_hsa *hsa, enum kfdprof_sample_method method,
		struct kh_pcs_calls *calls, struct kfdprof_error *error)
{
	uint16_t minor = 0;

	rocr.hsa_system_get_info(SYSTEM_INFO_AMD_MINOR, &minor);
	*calls = (struct kh_pcs_calls){
		.iterate_configuration =
			kh_rocr_symbol(hsa, "hsa_ven_amd_pcs_iterate_configuration"),
		.create_from_id = kh_rocr_symbol(hsa, "hsa_ven_amd_pcs_create_from_id"),
		.flush = kh_rocr_symbol(hsa, "hsa_ven_amd_pcs_flush"),
		.destroy = kh_rocr_symbol(hsa, "hsa_ven_amd_pcs_destroy"),
		.modern = minor >= MODERN_AMD_MINOR,
	};
	if (!calls->iterate_configuration || !calls->create_from_id || !calls->flush ||
	    !calls->destroy)
		return failure(error, -ELIBBAD,
			       "this ROCr has no PC sampling, which needs ROCm 6.2 or later");
	if (method == KFDPROF_SAMPLE_STOCHASTIC && !calls->modern)
		return failure(
			error, -ELIBBAD,
			"this ROCr would deliver no stochastic samples: use ROCm 7.0 or later, or the host-trap method");
	return 0;
}

static hsa_status_t ignore_configuration(const void *configuration unused_arg,
					 void *data unused_arg)
{
	return HSA_STATUS_SUCCESS;
}

static int check_runtime(const struct kh_pcs_calls *calls, const struct kfdprof_hsa_agent *agent,
			 struct kfdprof_error *error)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(agent->gpu);
	hsa_status_t status;

	if (!kfdprof_sample_buffer_size(info->target))
		return failure(error, -EOPNOTSUPP, "ROCr's trap handler does not sample %s",
			       info->target_name);
	if (info->target >= FIRST_GFX12 && !calls->modern)
		return failure(error, -ELIBBAD,
			       "this ROCr would deliver no samples from %s: use ROCm 7.0 or later",
			       info->target_name);
	status = calls->iterate_configuration((hsa_agent_t){ agent->handle }, ignore_configuration,
					      NULL);
	if (status == HSA_STATUS_ERROR_NOT_INITIALIZED)
		return failure(error, -ELIBBAD,
			       "ROCr's PC sampling is switched off: unset HSA_DISABLE_PC_SAMPLING");
	if (status)
		return failure(
			error, -ELIBBAD,
			"ROCr would deliver no samples from node %u (status %#x), as happens when the driver did not let it install its trap handler",
			info->node, status);
	return 0;
}

static void take_records(void *data, size_t size, size_t lost, kh_pcs_copy *copy, void *rocr_data)
{
	struct kh_session *session = data;
	size_t count = size / KFDPROF_RAW_SAMPLE_SIZE;

	session->lost += lost;
	if (!count)
		return;
	if (array_reserve(session->records, session->record_capacity,
			  session->record_count + count) ||
	    copy(rocr_data, size, session->records + session->record_count))
		session->lost += count;
	else
		session->record_count += count;
}

static int adopt(struct kh_session *session, const struct kfdprof_hsa_agent *agent, bool stochastic,
		 size_t size, struct kfdprof_error *error)
{
	hsa_status_t status = session->calls->create_from_id(
		kfdprof_sampler_trace_id(session->sampler), (hsa_agent_t){ agent->handle },
		stochastic, stochastic ? KFDPROF_SAMPLE_CYCLES : KFDPROF_SAMPLE_MICROSECONDS,
		kfdprof_sampler_interval(session->sampler), UNUSED_LATENCY, size, take_records,
		session, &session->handle);

	if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
		return failure(
			error, -EBUSY,
			"ROCr cannot sample node %u: another tool in this process does, or there is no room for a buffer of %zu bytes",
			kfdprof_gpu_info(agent->gpu)->node, size);
	return status ? kh_rocr_failure(error, "hsa_ven_amd_pcs_create_from_id", status) : 0;
}

static int make_buffer(struct kh_session *session, const struct kfdprof_hsa_agent *agent,
		       const struct kfdprof_hsa_sample_opts *opts, struct kfdprof_error *error)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(agent->gpu);
	size_t size = ROUND_UP(opts->buffer_size ?: kfdprof_sample_buffer_size(info->target),
			       BUFFER_UNIT);
	bool stochastic = opts->method == KFDPROF_SAMPLE_STOCHASTIC;
	uint64_t interval = kfdprof_sampler_interval(session->sampler);
	uint64_t tick_ns = stochastic ? interval / FASTEST_CLOCK_GHZ : interval * 1000;
	struct kh_plugs plugs = { .count = 0 };
	int err = 0;

	if (!session->calls->modern) {
		size = MIN(size, KH_OVERRUN_MAX_BUFFER);
		err = kh_plug_holes(agent, size, &plugs, error);
	}
	err = err ?: adopt(session, agent, stochastic, size, error);
	kh_unplug_holes(&plugs);
	/* A tick samples at most one wave of each CU. */
	session->fill_ns = (double)size / BUFFER_UNIT / MAX(info->cu_count, 1) * (double)tick_ns;
	return err;
}

static void release_sampler(struct kh_session *session)
{
	kfdprof_sampler_destroy(session->sampler);
	session->sampler = NULL;
}

int kh_session_open(struct kh_session *session, const struct kfdprof_hsa_agent *agent,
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
	if (err)
		return err;
	err = check_runtime(session->calls, agent, error)
		      ?: make_buffer(session, agent, opts, error);
	if (err) {
		release_sampler(session);
		return err;
	}
	err = kfdprof_sampler_start(session->sampler, error);
	if (err) {
		session->calls->destroy(session->handle);
		release_sampler(session);
	}
	return err;
}

int kh_session_flush(struct kh_session *session, struct kfdprof_error *error)
{
	hsa_status_t status;

	session->record_count = 0;
	session->lost = 0;
	status = session->calls->flush(session->handle);
	if (status)
		return kh_rocr_failure(error, "hsa_ven_amd_pcs_flush", status);
	session->flushes++;
	return 0;
}

void kh_session_halt(struct kh_session *session)
{
	kfdprof_sampler_stop(session->sampler, NULL);
}

void kh_session_close(struct kh_session *session)
{
	/*
	 * Each flush swaps the halves of the buffer. ROCr remembers the half from one session to
	 * the next, whose buffer starts at the first: it would wait for the wrong one for ever.
	 */
	if (session->flushes % 2)
		kh_session_flush(session, NULL);
	session->calls->destroy(session->handle);
	release_sampler(session);
	free(session->records);
	*session = (struct kh_session){ .calls = session->calls };
}
