// SPDX-License-Identifier: MIT
/* The verdict on each feature. The obstacle named is the one that must be removed first. */
#include "libkfdprof/probe/features.h"

#include <inttypes.h>

#include <kfdprof/trace_params.h>

#include "libkfdprof/gfx/counter_blocks.h"
#include "libkfdprof/kfd/cu_routes.h"
#include "libkfdprof/kfd/firmware.h"
#include "libkfdprof/kfd/holds.h"
#include "libkfdprof/probe/verdict.h"

#define FIX_DRIVER "use Linux 7.2 or later, or a current amdgpu-dkms driver"
#define FIX_LOCK "use amdgpu-dkms of KFD 1.18 to 1.22; later drivers have a lock that can deadlock"
#define FIX_DKMS "use a current amdgpu-dkms driver; mainline kernels do not have this"
#define FIX_FIRMWARE "update the GPU's firmware (amdgpu-dkms-firmware, or the vendor's bundle)"

/* These return true when they have settled the verdict. */
static bool blocked_by(const struct kfdprof_verdict *access, struct kfdprof_verdict *verdict)
{
	*verdict = *access;
	return access->status != KFDPROF_STATUS_YES;
}

static bool refused(int err, const struct kfdprof_error *error, const char *fix,
		    struct kfdprof_verdict *verdict)
{
	if (err) {
		kp_verdict_of(verdict, error);
		kp_set_fix(verdict, "%s", fix);
	}
	return err;
}

static bool lacks_profiler(const struct kp_evidence *evidence, const char *fix,
			   struct kfdprof_verdict *verdict)
{
	struct kfdprof_error error;

	return blocked_by(evidence->kfd_access, verdict) ||
	       refused(kp_driver_require_profiler(&evidence->inquiry->driver, &error), &error, fix,
		       verdict);
}

static bool cannot_collect(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	if (blocked_by(evidence->kfd_access, verdict) ||
	    blocked_by(&evidence->render_access, verdict))
		return true;
	if (evidence->turn_taken) {
		kp_no(verdict, -EBUSY, "another process is collecting on this GPU");
		kp_set_fix(verdict, "wait for it, or pause the monitor");
	}
	return evidence->turn_taken;
}

static void warn_of_gated_clocks(const struct kfdprof_gpu *gpu, const char *effect,
				 struct kfdprof_verdict *verdict)
{
	char level[KFDPROF_POWER_LEVEL_SIZE] = "unknown";

	if (!kfdprof_clocks_gated(gpu))
		return;
	kfdprof_power_level(gpu, level, NULL);
	kp_add_detail(verdict, "; but at performance level '%s' %s", level, effect);
	kp_set_fix(
		verdict,
		"kfdprof counters and trace see to this; for other tools, write profile_standard to " KP_PCI_DEVICES
		"/%s/power_dpm_force_performance_level",
		gpu->info.pci);
}

/* Another driver is no fix for a GPU that none is known to serve. */
static void temper_advice(const struct kfdprof_gpu *gpu, bool served,
			  struct kfdprof_verdict *verdict)
{
	if (served || kp_generation_of(gpu->info.target) == KP_GFX_UNKNOWN ||
	    strcmp(verdict->reason ?: "", kfdprof_reason(-ENOTTY)) != 0)
		return;
	kp_add_detail(verdict, ", and none is known to have it for %s", gpu->info.target_name);
	verdict->fix[0] = '\0';
}

static void judge_lock(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	int answer = evidence->inquiry->lock;
	struct kfdprof_error error;

	if (lacks_profiler(evidence, FIX_LOCK, verdict) ||
	    refused(kp_lock_check_driver(&evidence->inquiry->driver, &error), &error,
		    "do without the lock, or force it if you know that this kernel has the set_perfcount fix",
		    verdict))
		return;
	if (answer == -EINVAL)
		kp_yes(verdict, "allowed; whether it is free shows only by taking it");
	else if (answer == -EPERM)
		kp_explain_capability(verdict);
	else
		kp_unknown(verdict, "system", "the driver answered a trial request with: %s",
			   strerror(-answer));
}

static void judge_ptl(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	enum kfdprof_ptl_state state = kfdprof_ptl_state(evidence->gpu);
	int answer = evidence->answers->ptl;
	const char *fix = state == KFDPROF_PTL_ABSENT ? "" : FIX_DRIVER;
	struct kfdprof_error error;

	if (lacks_profiler(evidence, fix, verdict))
		return;
	/* Linux 7.2 answers 0 even without the hardware. */
	if (!answer && state == KFDPROF_PTL_ABSENT)
		answer = -EOPNOTSUPP;
	if (answer)
		refused(kp_ptl_explain(evidence->gpu, answer, &error), &error,
			answer == -EINVAL ? fix : "", verdict);
	else if (state == KFDPROF_PTL_UNKNOWN)
		kp_unknown(
			verdict, "no_data",
			"the driver has the call, but sysfs does not show whether the GPU has PTL");
	else
		kp_yes(verdict, "can be held off; it is %s now",
		       state == KFDPROF_PTL_ON ? "on" : "off");
}

static void judge_cu_mask(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	const struct kfdprof_cu_map *map;
	struct kfdprof_error error;

	if (kfdprof_cu_map(evidence->gpu, &map, &error))
		kp_unknown(verdict, "no_data", "%s", error.message);
	else if (map->complete)
		kp_yes(verdict, "the active CUs of every array are known");
	else
		kp_unknown(verdict, "no_data", "%s gives %u CUs of %u",
			   kfdprof_cu_source_name(map->source), kp_active_cu_count(map),
			   map->cu_count);
	if (verdict->status != KFDPROF_STATUS_YES)
		kp_set_fix(verdict, "%s", evidence->render_access.fix);
}

static void judge_counters(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	const struct kfdprof_gpu *gpu = evidence->gpu;
	struct kfdprof_error error;

	if (!kp_counter_hw_of(kp_generation_of(gpu->info.target))) {
		kp_no(verdict, -EOPNOTSUPP, "kfdprof knows no counters of %s",
		      gpu->info.target_name);
		return;
	}
	if (refused(kfdprof_counters_firmware_check(gpu, &error), &error, FIX_FIRMWARE, verdict) ||
	    cannot_collect(evidence, verdict))
		return;
	kp_yes(verdict, "per dispatch and for the whole device");
	if (evidence->inquiry->lock != -EINVAL ||
	    kp_lock_check_driver(&evidence->inquiry->driver, NULL) ||
	    gpu->traits->lock_reach == KP_LOCK_REACHES_NO_QUEUE)
		kp_add_detail(verdict, "; other processes' waves are not seen");
	warn_of_gated_clocks(gpu, "many read 0", verdict);
}

static void judge_sampling(const struct kp_evidence *evidence, enum kfdprof_sample_method method,
			   const struct kp_sampling_answer *answer, struct kfdprof_verdict *verdict)
{
	const struct kfdprof_sample_format *format = &answer->format;
	int err = answer->error.code;
	struct kfdprof_error error;

	if (blocked_by(evidence->kfd_access, verdict) ||
	    refused(err, &answer->error,
		    err == -ENOTTY  ? FIX_DKMS
		    : err == -EBUSY ? "run without the debugger"
				    : "",
		    verdict) ||
	    refused(kp_firmware_check_sampling(evidence->gpu, method, &error), &error, FIX_FIRMWARE,
		    verdict) ||
	    blocked_by(&evidence->render_access, verdict))
		return;
	kp_yes(verdict, "every %" PRIu64 " to %" PRIu64 " %s%s", format->interval_min,
	       format->interval_max, kfdprof_sample_unit_name(format->unit),
	       format->power_of_two ? ", a power of two" : "");
	if (format->interval_in_use)
		kp_add_detail(verdict, "; in use, and can be shared only at %" PRIu64,
			      format->interval_in_use);
	if (!kp_sampling_firmware_of(evidence->gpu->info.device_id))
		kp_add_detail(verdict, "; firmware minimum unknown");
	if (evidence->virtual_function)
		kp_add_detail(verdict, "; a virtual function's host may still prevent it");
}

static void judge_host_trap(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	judge_sampling(evidence, KFDPROF_SAMPLE_HOST_TRAP, &evidence->answers->host_trap, verdict);
	temper_advice(evidence->gpu, evidence->gpu->traits->host_trap_since, verdict);
}

static void judge_stochastic(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	judge_sampling(evidence, KFDPROF_SAMPLE_STOCHASTIC, &evidence->answers->stochastic,
		       verdict);
	temper_advice(evidence->gpu, evidence->gpu->traits->stochastic_since, verdict);
}

static void judge_att(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	struct kfdprof_trace_params params;
	struct kfdprof_error error;

	if (refused(kfdprof_trace_params_resolve(evidence->gpu, NULL, &params, &error), &error, "",
		    verdict) ||
	    cannot_collect(evidence, verdict))
		return;
	if (params.verified)
		kp_yes(verdict, "the target is chosen from the active CUs");
	else
		kp_yes(verdict,
		       "but the target cannot be checked, and a missing one traces nothing");
	warn_of_gated_clocks(evidence->gpu, "traces are empty", verdict);
}

static void judge_spm(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	if (blocked_by(evidence->kfd_access, verdict))
		return;
	if (evidence->inquiry->has_spm) {
		kp_yes(verdict, "the driver has the call; it does not say for which GPUs");
	} else {
		kp_no(verdict, -ENOTTY, "this driver has no streaming counters");
		kp_set_fix(verdict, FIX_DKMS);
	}
}

static void judge_dispatch_log(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict)
{
	const struct kp_driver *driver = &evidence->inquiry->driver;
	const struct kfdprof_gpu *gpu = evidence->gpu;

	if (blocked_by(evidence->kfd_access, verdict))
		return;
	if (!driver->dialect || !kp_driver_has(driver, driver->dialect->dispatch_log_since)) {
		kp_no(verdict, -ENOTTY, "this driver has no dispatch log");
		kp_set_fix(verdict, "use an amdgpu-dkms driver of KFD 1.23 or later");
		temper_advice(gpu, gpu->traits->dispatch_log, verdict);
	} else if (gpu->traits->dispatch_log) {
		kp_yes(verdict, "profiler version %u has it for this GPU",
		       driver->profiler_version);
	} else if (kp_generation_of(gpu->info.target) == KP_GFX_UNKNOWN) {
		kp_unknown(verdict, "no_data", "the driver has it, but %s is new to kfdprof",
			   gpu->info.target_name);
	} else {
		kp_no(verdict, -EOPNOTSUPP, "the driver has no dispatch log for %s",
		      gpu->info.target_name);
	}
}

static const struct {
	const char *name;
	void (*judge)(const struct kp_evidence *evidence, struct kfdprof_verdict *verdict);
} features[KP_FEATURE_COUNT] = {
	[KFDPROF_FEATURE_LOCK] = { "lock", judge_lock },
	[KFDPROF_FEATURE_PTL] = { "ptl", judge_ptl },
	[KFDPROF_FEATURE_CU_MASK] = { "cu_mask", judge_cu_mask },
	[KFDPROF_FEATURE_COUNTERS] = { "counters", judge_counters },
	[KFDPROF_FEATURE_PC_HOST_TRAP] = { "pc_host_trap", judge_host_trap },
	[KFDPROF_FEATURE_PC_STOCHASTIC] = { "pc_stochastic", judge_stochastic },
	[KFDPROF_FEATURE_ATT] = { "att", judge_att },
	[KFDPROF_FEATURE_SPM] = { "spm", judge_spm },
	[KFDPROF_FEATURE_DISPATCH_LOG] = { "dispatch_log", judge_dispatch_log },
};

const char *kfdprof_feature_name(enum kfdprof_feature feature)
{
	return (size_t)feature < ARRAY_SIZE(features) ? features[feature].name : NULL;
}

void kp_judge(const struct kp_evidence *evidence, enum kfdprof_feature feature,
	      struct kfdprof_verdict *verdict)
{
	features[feature].judge(evidence, verdict);
}
