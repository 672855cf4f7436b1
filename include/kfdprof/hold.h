/* SPDX-License-Identifier: MIT */
/*
 * The device lock, the PTL hold and the stable power state. Each is a counted reference, shared by
 * every handle in the process: the first takes it, the last puts it back. kfdprof_close() drops
 * what a handle still has. Releasing one that was not taken through @gpu gives -EINVAL.
 */
#ifndef KFDPROF_HOLD_H
#define KFDPROF_HOLD_H

#include <kfdprof/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kfdprof_lock_opts {
	size_t size;	  /* sizeof(*opts) */
	uint32_t wait_ms; /* how long to retry while another process has it */
	bool force;	  /* lock even where the kernel is known to deadlock */
};

/**
 * kfdprof_lock() - take the kernel's profiler lock, which switches counting on in every queue
 *
 * There is one lock for all partitions of a card. If other code in this process already has it,
 * it is borrowed, and kfdprof never releases it.
 *
 * Return: 0; -EBUSY; -EPERM without CAP_PERFMON; -ENOTTY; -EDEADLK unless forced; -ENODEV.
 */
int kfdprof_lock(struct kfdprof_gpu *gpu, const struct kfdprof_lock_opts *opts,
		 struct kfdprof_error *error);
int kfdprof_unlock(struct kfdprof_gpu *gpu, struct kfdprof_error *error);

enum kfdprof_ptl_state {
	KFDPROF_PTL_UNKNOWN,
	KFDPROF_PTL_ABSENT, /* no such hardware, as on most GPUs */
	KFDPROF_PTL_ON,
	KFDPROF_PTL_OFF,
	KFDPROF_PTL_OFF_FOR_GOOD,
};

/** kfdprof_ptl_state() - the state of the Peak Tops Limiter now, from sysfs */
enum kfdprof_ptl_state kfdprof_ptl_state(const struct kfdprof_gpu *gpu);

/**
 * kfdprof_ptl_hold() - keep PTL off. Needs no privilege.
 *
 * Return: 0; -EOPNOTSUPP if the GPU has no PTL, which is normal; -ENOTTY; -ENODEV; -EIO if the
 * firmware refused, which must not be retried.
 */
int kfdprof_ptl_hold(struct kfdprof_gpu *gpu, struct kfdprof_error *error);
int kfdprof_ptl_release(struct kfdprof_gpu *gpu, struct kfdprof_error *error);

#define KFDPROF_POWER_LEVEL_SIZE 32

/** kfdprof_power_level() - the card's performance level now, such as "auto" */
int kfdprof_power_level(const struct kfdprof_gpu *gpu, char level[KFDPROF_POWER_LEVEL_SIZE],
			struct kfdprof_error *error);

/** kfdprof_clocks_gated() - whether counters and traces would come back empty at that level */
bool kfdprof_clocks_gated(const struct kfdprof_gpu *gpu);

/**
 * kfdprof_power_hold() - keep the card at stable clocks ("profile_standard"). Needs no privilege.
 *
 * Return: 0; -EBUSY if another program has set a state, or the card is at a level such as "manual"
 * that the kernel would not restore; -EACCES or -ENODEV for the render node.
 */
int kfdprof_power_hold(struct kfdprof_gpu *gpu, struct kfdprof_error *error);
int kfdprof_power_release(struct kfdprof_gpu *gpu, struct kfdprof_error *error);

#ifdef __cplusplus
}
#endif
#endif
