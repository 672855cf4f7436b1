// SPDX-License-Identifier: MIT
/* The stable power state. It belongs to a DRM context, so the kernel undoes it if we die. */
#include <amdgpu_drm.h>
#include <xf86drm.h>

#include "libkfdprof/kfd/holds.h"

#define LEVEL_FILE "power_dpm_force_performance_level"

int kfdprof_power_level(const struct kfdprof_gpu *gpu, char level[KFDPROF_POWER_LEVEL_SIZE],
			struct kfdprof_error *error)
{
	char text[KFDPROF_POWER_LEVEL_SIZE] = "";
	int length = kp_gpu_read_pci(gpu, LEVEL_FILE, text, sizeof(text));

	if (length < 0)
		return failure(error, length, "cannot read " LEVEL_FILE " of %s: %s", gpu->info.pci,
			       strerror(-length));
	memcpy(level, text, sizeof(text));
	return 0;
}

static bool is_stable(const char *level)
{
	return !strncmp(level, "profile_", strlen("profile_"));
}

bool kfdprof_clocks_gated(const struct kfdprof_gpu *gpu)
{
	char level[KFDPROF_POWER_LEVEL_SIZE];

	return gpu->traits->gates_clocks &&
	       (kfdprof_power_level(gpu, level, NULL) || !is_stable(level));
}

static int context_op(struct kp_hold *power, uint32_t op, uint32_t flags)
{
	union drm_amdgpu_ctx args = {
		.in = { .op = op, .flags = flags, .ctx_id = power->drm_context },
	};
	int err = drmCommandWriteRead(power->fd, DRM_AMDGPU_CTX, &args, sizeof(args));

	if (!err && op == AMDGPU_CTX_OP_ALLOC_CTX)
		power->drm_context = args.out.alloc.ctx_id;
	return err;
}

static int take_power(struct kfdprof_gpu *gpu, struct kp_hold *power, struct kfdprof_error *error)
{
	char level[KFDPROF_POWER_LEVEL_SIZE];
	int err;

	if (power->refs)
		return 0;
	/* From any other level the kernel would come back to "auto", losing what was set. */
	if (!kfdprof_power_level(gpu, level, NULL) && strcmp(level, "auto") != 0 &&
	    !is_stable(level))
		return failure(
			error, -EBUSY,
			"%s is at performance level '%s', which could not be restored afterwards",
			gpu->info.pci, level);
	power->fd = kp_gpu_open_render_node(gpu, error);
	if (power->fd < 0)
		return power->fd;
	err = context_op(power, AMDGPU_CTX_OP_ALLOC_CTX, 0)
		      ?: context_op(power, AMDGPU_CTX_OP_SET_STABLE_PSTATE,
				    AMDGPU_CTX_STABLE_PSTATE_STANDARD);
	if (err == -EBUSY)
		return failure(error, err, "another program has set the power state of %s",
			       gpu->info.pci);
	if (err)
		return failure(error, err == -EINVAL ? -ENOTTY : err,
			       "the driver cannot set a stable power state on %s: %s",
			       gpu->info.pci, strerror(-err));
	return 0;
}

/* Freeing the context brings back the level that it found. */
static int drop_power(struct kfdprof_gpu *gpu, struct kp_hold *power, struct kfdprof_error *error)
{
	int err = context_op(power, AMDGPU_CTX_OP_FREE_CTX, 0);

	if (err)
		return failure(error, err, "cannot restore the power state of %s: %s",
			       gpu->info.pci, strerror(-err));
	return 0;
}

static const struct kp_hold_type power_type = {
	.name = "stable power state",
	.kind = KP_HOLD_POWER,
	.take = take_power,
	.drop = drop_power,
};

int kfdprof_power_hold(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	return kp_gpu_require_live(gpu, error) ?: kp_hold_get(gpu, &power_type, error);
}

int kfdprof_power_release(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	return kp_hold_put(gpu, &power_type, error);
}
