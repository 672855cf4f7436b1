// SPDX-License-Identifier: MIT
#include "hsa_glue/sample/runtime.h"

#define SYSTEM_INFO_AMD_MINOR 0x208
#define FIRST_GFX12 120000

/*
 * Nothing asks ROCr what its trap handler does, so that goes by version: 6 in ROCm 6.2 and 6.3, 11
 * in 7.0 and 15 in 7.2. One that does not say counts as the oldest, and any later as the newest.
 */
#define VERSION_WITH_STOCHASTIC 11
#define VERSION_WITHOUT_OVERRUN 11
#define VERSION_WITH_GFX12 12

static int too_old(const struct kh_pcs_calls *calls, const char *samples, const char *remedy,
		   struct kfdprof_error *error)
{
	if (!calls->version)
		return failure(error, -ELIBBAD,
			       "this ROCr hides its version, and may deliver no %s samples: use %s",
			       samples, remedy);
	return failure(error, -ELIBBAD, "this ROCr would deliver no %s samples: use %s", samples,
		       remedy);
}

int kh_pcs_find(const struct kfdprof_hsa *hsa, enum kfdprof_sample_method method,
		struct kh_pcs_calls *calls, struct kfdprof_error *error)
{
	*calls = (struct kh_pcs_calls){
		.iterate_configuration =
			kh_rocr_symbol(hsa, "hsa_ven_amd_pcs_iterate_configuration"),
		.create_from_id = kh_rocr_symbol(hsa, "hsa_ven_amd_pcs_create_from_id"),
		.flush = kh_rocr_symbol(hsa, "hsa_ven_amd_pcs_flush"),
		.destroy = kh_rocr_symbol(hsa, "hsa_ven_amd_pcs_destroy"),
	};
	if (!calls->iterate_configuration || !calls->create_from_id || !calls->flush ||
	    !calls->destroy)
		return failure(error, -ELIBBAD,
			       "this ROCr has no PC sampling, which needs ROCm 6.2 or later");
	rocr.hsa_system_get_info(SYSTEM_INFO_AMD_MINOR, &calls->version);
	if (method == KFDPROF_SAMPLE_STOCHASTIC && calls->version < VERSION_WITH_STOCHASTIC)
		return too_old(calls, "stochastic", "ROCm 7.0 or later, or the host-trap method",
			       error);
	return 0;
}

static hsa_status_t ignore_configuration(const void *configuration unused_arg,
					 void *data unused_arg)
{
	return HSA_STATUS_SUCCESS;
}

int kh_pcs_check_agent(const struct kh_pcs_calls *calls, const struct kfdprof_hsa_agent *agent,
		       struct kfdprof_error *error)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(agent->gpu);
	hsa_status_t status;

	if (!kfdprof_sample_buffer_size(info->target))
		return failure(error, -EOPNOTSUPP, "ROCr's trap handler does not sample %s",
			       info->target_name);
	if (info->target >= FIRST_GFX12 && calls->version < VERSION_WITH_GFX12)
		return too_old(calls, info->target_name, "ROCm 7.2 or later", error);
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

bool kh_pcs_overruns(const struct kh_pcs_calls *calls)
{
	return calls->version < VERSION_WITHOUT_OVERRUN;
}
