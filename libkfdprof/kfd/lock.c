// SPDX-License-Identifier: MIT
/*
 * The kernel's profiler lock. It has one owner per card, and it shares with PTL_CONTROL one flag
 * per process and partition that keeps PTL off: locking sets the flag and unlocking clears it.
 */
#include "libkfdprof/kfd/holds.h"

int kp_lock_check_driver(const struct kp_driver *driver, struct kfdprof_error *error)
{
	int err = kp_driver_require_profiler(driver, error);

	if (!err && driver->dialect->lock_deadlocks)
		return failure(
			error, -EDEADLK,
			"locking can deadlock this driver (%s, KFD %u.%u) once the GPU has a queue, and a fixed one cannot be recognised",
			driver->dialect->name, driver->version.major, driver->version.minor);
	return err;
}

int kp_lock_explain(const struct kfdprof_gpu *gpu, int answer, struct kfdprof_error *error)
{
	const struct kfdprof_gpu_info *info = &gpu->info;

	switch (-answer) {
	case EPERM:
		return failure(error, -EPERM, "the device lock needs CAP_PERFMON");
	case EBUSY:
		return failure(error, -EBUSY, "another process has the device lock of %s",
			       info->pci);
	case EINVAL:
		return failure(
			error, -ENXIO,
			"the driver does not know gpu_id %u: node %u was hidden from this process or has been repartitioned",
			info->gpu_id, info->node);
	case ENODEV:
		return failure(
			error, -ESRCH,
			"this driver locks only after a runtime has bound the process to node %u",
			info->node);
	default:
		return failure(error, answer, "the device lock of %s failed: %s", info->pci,
			       strerror(-answer));
	}
}

/* When PTL cannot be switched off, the kernel fails with the firmware's error, too late to undo. */
static bool may_leave_us_owner(int answer)
{
	return answer != -EPERM && answer != -EBUSY && answer != -EINVAL && answer != -ENODEV &&
	       answer != -EINTR && answer != -EAGAIN;
}

/* Asks every time, since other code in the process may have unlocked behind our back. */
static int take_lock(struct kfdprof_gpu *gpu, struct kp_hold *lock, struct kfdprof_error *error)
{
	const struct kp_driver *driver = kp_hold_driver();
	struct kp_hold *ptl = kp_hold_find(gpu, KP_HOLD_PTL);
	int answer = kp_driver_pmc(driver, lock->gpu_id, true);

	if (answer && answer != -EALREADY) {
		if (!lock->refs && may_leave_us_owner(answer))
			kp_driver_pmc(driver, lock->gpu_id, false);
		return kp_lock_explain(gpu, answer, error);
	}
	if (!answer || !lock->refs)
		lock->borrowed = answer == -EALREADY;
	if (ptl && ptl->gpu_id == lock->gpu_id)
		ptl->borrowed = lock->borrowed;
	return 0;
}

/* Puts the PTL hold on another partition's flag, where the unlock cannot reach it. */
static bool move_ptl_hold(const struct kfdprof_gpu *gpu, struct kp_hold *ptl)
{
	for (size_t i = 0; i < gpu->handle->gpu_count; i++) {
		const struct kfdprof_gpu_info *other = &gpu->handle->gpus[i].info;

		if (other->card == gpu->info.card && other->gpu_id != ptl->gpu_id &&
		    !kp_driver_ptl(kp_hold_driver(), other->gpu_id, true)) {
			ptl->gpu_id = other->gpu_id;
			return true;
		}
	}
	return false;
}

static int drop_lock(struct kfdprof_gpu *gpu, struct kp_hold *lock, struct kfdprof_error *error)
{
	const struct kp_driver *driver = kp_hold_driver();
	struct kp_hold *ptl = kp_hold_find(gpu, KP_HOLD_PTL);
	bool loses_ptl;
	int answer;

	if (lock->borrowed)
		return 0;
	loses_ptl = ptl && ptl->gpu_id == lock->gpu_id && !move_ptl_hold(gpu, ptl);
	answer = kp_driver_pmc(driver, lock->gpu_id, false);
	if (loses_ptl) {
		int retaken = kp_driver_ptl(driver, ptl->gpu_id, true);

		if (retaken)
			return kp_ptl_explain(gpu, retaken, error);
	}
	/* EINVAL: other code in the process has unlocked already. */
	return answer && answer != -EINVAL ? kp_lock_explain(gpu, answer, error) : 0;
}

static const struct kp_hold_type lock_type = {
	.name = "device lock",
	.kind = KP_HOLD_LOCK,
	.take = take_lock,
	.drop = drop_lock,
};

int kfdprof_lock(struct kfdprof_gpu *gpu, const struct kfdprof_lock_opts *user_opts,
		 struct kfdprof_error *error)
{
	const struct kp_driver *driver;
	struct kfdprof_lock_opts opts;
	int err = read_opts(&opts, user_opts, error) ?: kp_process_driver(gpu, &driver, error);

	if (err)
		return err;
	err = opts.force ? kp_driver_require_profiler(driver, error)
			 : kp_lock_check_driver(driver, error);
	return err ?: kp_hold_wait(gpu, &lock_type, opts.wait_ms, error);
}

int kfdprof_unlock(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	return kp_hold_put(gpu, &lock_type, error);
}
