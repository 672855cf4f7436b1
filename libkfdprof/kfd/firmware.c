// SPDX-License-Identifier: MIT
#include "libkfdprof/kfd/firmware.h"

#include "libkfdprof/kfd/gpu.h"

uint32_t kp_firmware_sos(const struct kfdprof_gpu *gpu)
{
	uint64_t version;
	char text[32];

	if (kp_gpu_read_pci(gpu, "fw_version/sos_fw_version", text, sizeof(text)) < 0 ||
	    !kp_parse_number(text, &version))
		return 0;
	return version;
}

static bool is_older(uint32_t version, uint32_t minimum)
{
	return version && version < minimum;
}

int kfdprof_counters_firmware_check(const struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	if (is_older(gpu->info.mec_firmware, gpu->traits->counter_min_mec))
		return failure(error, -ENOPKG,
			       "MEC firmware %u is older than %u, and counting could reset the GPU",
			       gpu->info.mec_firmware, gpu->traits->counter_min_mec);
	return 0;
}

int kp_firmware_check_sampling(const struct kfdprof_gpu *gpu, enum kfdprof_sample_method method,
			       struct kfdprof_error *error)
{
	const struct kp_sampling_firmware *needed = kp_sampling_firmware_of(gpu->info.device_id);
	uint32_t sos;

	if (!needed)
		return 0;
	if (method == KFDPROF_SAMPLE_STOCHASTIC) {
		if (is_older(gpu->info.mec_firmware, needed->stochastic_min_mec))
			return failure(
				error, -ENOPKG,
				"MEC firmware %u is older than the %u that stochastic sampling needs",
				gpu->info.mec_firmware, needed->stochastic_min_mec);
		return 0;
	}
	sos = kp_firmware_sos(gpu);
	if (is_older(sos, needed->host_trap_min_sos))
		return failure(
			error, -ENOPKG,
			"SOS firmware 0x%08x is older than the 0x%08x that host-trap sampling needs",
			sos, needed->host_trap_min_sos);
	return 0;
}
