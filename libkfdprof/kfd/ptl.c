// SPDX-License-Identifier: MIT
/* The Peak Tops Limiter. lock.c describes the kernel flag that this hold shares with the lock. */
#include "libkfdprof/kfd/holds.h"

enum kfdprof_ptl_state kfdprof_ptl_state(const struct kfdprof_gpu *gpu)
{
	char text[64];
	int length = kp_gpu_read_pci(gpu, "ptl/ptl_enable", text, sizeof(text));

	/* A missing file says nothing if the whole device is missing from sysfs. */
	if (length == -ENOENT && kp_gpu_read_pci(gpu, "vendor", text, sizeof(text)) >= 0)
		return KFDPROF_PTL_ABSENT;
	if (length < 0)
		return KFDPROF_PTL_UNKNOWN;
	if (!strcmp(text, "enabled"))
		return KFDPROF_PTL_ON;
	if (!strcmp(text, "disabled"))
		return KFDPROF_PTL_OFF;
	return !strcmp(text, "permanently disabled") ? KFDPROF_PTL_OFF_FOR_GOOD
						     : KFDPROF_PTL_UNKNOWN;
}

int kp_ptl_explain(const struct kfdprof_gpu *gpu, int answer, struct kfdprof_error *error)
{
	switch (-answer) {
	case EINVAL:
		return failure(error, -ENOTTY, "this driver's profiler ioctl has no PTL operation");
	case EOPNOTSUPP:
		return failure(error, -EOPNOTSUPP, "this GPU has no PTL, like most");
	default:
		return failure(error, answer, "the driver could not switch PTL on %s: %s",
			       gpu->info.pci, strerror(-answer));
	}
}

static struct kp_hold *lock_sharing_flag(const struct kfdprof_gpu *gpu, const struct kp_hold *ptl)
{
	struct kp_hold *lock = kp_hold_find(gpu, KP_HOLD_LOCK);

	return lock && lock->gpu_id == ptl->gpu_id ? lock : NULL;
}

/* Asks every time: it changes nothing unless other code in the process has cleared the flag. */
static int take_ptl(struct kfdprof_gpu *gpu, struct kp_hold *ptl, struct kfdprof_error *error)
{
	enum kfdprof_ptl_state before = kfdprof_ptl_state(gpu);
	const struct kp_hold *lock = lock_sharing_flag(gpu, ptl);
	int answer = -EOPNOTSUPP;

	/* Linux 7.2 logs a warning when asked about a GPU without PTL. */
	if (before != KFDPROF_PTL_ABSENT)
		answer = kp_driver_ptl(kp_hold_driver(), ptl->gpu_id, true);
	if (answer)
		return kp_ptl_explain(gpu, answer, error);
	if (before == KFDPROF_PTL_ON)
		ptl->borrowed = false;
	else if (lock)
		ptl->borrowed = lock->borrowed;
	return 0;
}

static int drop_ptl(struct kfdprof_gpu *gpu, struct kp_hold *ptl, struct kfdprof_error *error)
{
	const struct kp_hold *lock = lock_sharing_flag(gpu, ptl);
	int answer;

	/* The flag then goes with the unlock, be that ours or the other code's. */
	if (ptl->borrowed || (lock && !lock->borrowed))
		return 0;
	answer = kp_driver_ptl(kp_hold_driver(), ptl->gpu_id, false);
	return answer ? kp_ptl_explain(gpu, answer, error) : 0;
}

static const struct kp_hold_type ptl_type = {
	.name = "PTL hold",
	.kind = KP_HOLD_PTL,
	.take = take_ptl,
	.drop = drop_ptl,
};

int kfdprof_ptl_hold(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	const struct kp_driver *driver;
	int err = kp_process_driver(gpu, &driver, error);

	if (err)
		return err;
	return kp_driver_require_profiler(driver, error) ?: kp_hold_get(gpu, &ptl_type, error);
}

int kfdprof_ptl_release(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	return kp_hold_put(gpu, &ptl_type, error);
}
