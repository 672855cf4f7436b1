// SPDX-License-Identifier: MIT
#include <kfdprof/claim.h>

#include "libkfdprof/kfd/firmware.h"
#include "libkfdprof/kfd/holds.h"

#define DEFAULT_WAIT_MS 10000
#define KNOWN_FLAGS (KFDPROF_CLAIM_NO_WAIT * 2u - 1)

struct kfdprof_claim {
	struct kfdprof_gpu *gpu;
	struct kfdprof_claim_opts opts;
	struct kfdprof_claim_info info;
	pid_t owner;
	bool has_turn;
};

static int check_firmware(struct kfdprof_claim *claim, struct kfdprof_error *error)
{
	if (!(claim->opts.flags & KFDPROF_CLAIM_COUNTERS))
		return 0;
	if (!(claim->opts.flags & KFDPROF_CLAIM_FORCE_FIRMWARE))
		return kfdprof_counters_firmware_check(claim->gpu, error);
	if (kfdprof_counters_firmware_check(claim->gpu, NULL))
		claim->info.caveats |= KFDPROF_CAVEAT_OLD_FIRMWARE;
	return 0;
}

static int take_turn(struct kfdprof_claim *claim, struct kfdprof_error *error)
{
	int err = kp_hold_wait(claim->gpu, &kp_turn, claim->opts.wait_ms, error);

	claim->has_turn = !err;
	return err;
}

/* The kernel switches counting on in existing queues only on the partition that it was told. */
static void note_lock_reach(struct kfdprof_claim *claim)
{
	const struct kfdprof_gpu *gpu = claim->gpu;
	struct kp_hold lock;

	if (gpu->traits->lock_reach == KP_LOCK_REACHES_NO_QUEUE) {
		claim->info.caveats |= KFDPROF_CAVEAT_NO_DEVICE_LOCK;
		describe_failure(&claim->info.lock_error, -EOPNOTSUPP,
				 "the driver's lock does not switch counting on for %s",
				 gpu->info.target_name);
	} else if (gpu->traits->lock_reach == KP_LOCK_REACHES_NEW_QUEUES ||
		   (kp_hold_peek(gpu, KP_HOLD_LOCK, &lock) && lock.gpu_id != gpu->info.gpu_id)) {
		claim->info.caveats |= KFDPROF_CAVEAT_EARLIER_QUEUES;
	}
}

static int take_lock(struct kfdprof_claim *claim, struct kfdprof_error *error)
{
	struct kfdprof_error *why = &claim->info.lock_error;
	const struct kfdprof_lock_opts opts = {
		.size = sizeof(opts),
		.wait_ms = claim->opts.wait_ms,
		.force = claim->opts.flags & KFDPROF_CLAIM_FORCE_LOCK,
	};
	int err;

	if (!(claim->opts.flags & KFDPROF_CLAIM_DEVICE_LOCK))
		return 0;
	if (claim->opts.flags & KFDPROF_CLAIM_LEAVE_PTL &&
	    kfdprof_ptl_state(claim->gpu) == KFDPROF_PTL_ON)
		err = failure(why, -EPERM, "the device lock would switch PTL off");
	else
		err = kfdprof_lock(claim->gpu, &opts, why);
	if (err == -EPERM || err == -ENOTTY || err == -EDEADLK) {
		claim->info.caveats |= KFDPROF_CAVEAT_NO_DEVICE_LOCK;
		return 0;
	}
	if (err)
		return failure(error, err, "%s", why->message);
	claim->info.device_lock = true;
	note_lock_reach(claim);
	return 0;
}

static int hold_ptl(struct kfdprof_claim *claim, struct kfdprof_error *error)
{
	enum kfdprof_ptl_state state = kfdprof_ptl_state(claim->gpu);

	if (state == KFDPROF_PTL_ABSENT || state == KFDPROF_PTL_OFF_FOR_GOOD)
		return 0;
	if (!(claim->opts.flags & KFDPROF_CLAIM_LEAVE_PTL)) {
		struct kfdprof_error why;
		int err = kfdprof_ptl_hold(claim->gpu, &why);

		if (err && err != -EOPNOTSUPP && err != -ENOTTY)
			return failure(error, err, "%s", why.message);
		claim->info.ptl_held = !err;
	}
	if (kfdprof_ptl_state(claim->gpu) == KFDPROF_PTL_ON)
		claim->info.caveats |= KFDPROF_CAVEAT_PTL_ON;
	return 0;
}

static bool lock_ungates_clocks(const struct kfdprof_claim *claim)
{
	const struct kp_driver *driver;

	return claim->info.device_lock && !kp_process_driver(claim->gpu, &driver, NULL) &&
	       kp_driver_has(driver, driver->dialect->lock_ungates_since);
}

/* Gated clocks make results suspect, not impossible, so this step cannot fail. */
static void steady_clocks(struct kfdprof_claim *claim)
{
	struct kp_hold ours;

	/* Clocks that are stable through another of our holds must stay so when that one goes. */
	if (claim->opts.flags & KFDPROF_CLAIM_STABLE_POWER &&
	    (kfdprof_clocks_gated(claim->gpu) || kp_hold_peek(claim->gpu, KP_HOLD_POWER, &ours)))
		claim->info.stable_power = !kfdprof_power_hold(claim->gpu, NULL);
	if (!claim->info.stable_power && kfdprof_clocks_gated(claim->gpu) &&
	    !lock_ungates_clocks(claim))
		claim->info.caveats |= KFDPROF_CAVEAT_CLOCK_GATED;
}

int kfdprof_claim_acquire(struct kfdprof_gpu *gpu, const struct kfdprof_claim_opts *user_opts,
			  struct kfdprof_claim **out, struct kfdprof_error *error)
{
	struct kfdprof_claim_opts opts;
	struct kfdprof_claim *claim;
	int err = read_opts(&opts, user_opts, error) ?: kp_gpu_require_live(gpu, error);

	if (err)
		return err;
	if (opts.flags & ~KNOWN_FLAGS)
		return failure(error, -EINVAL, "unknown claim flags %#x",
			       opts.flags & ~KNOWN_FLAGS);
	opts.wait_ms = opts.flags & KFDPROF_CLAIM_NO_WAIT ? 0 : opts.wait_ms ?: DEFAULT_WAIT_MS;
	claim = malloc(sizeof(*claim));
	if (!claim)
		return no_memory(error);
	*claim = (struct kfdprof_claim){ .gpu = gpu, .opts = opts, .owner = getpid() };

	err = check_firmware(claim, error);
	err = err ?: take_turn(claim, error);
	err = err ?: take_lock(claim, error);
	err = err ?: hold_ptl(claim, error);
	if (err) {
		kfdprof_claim_release(claim);
		return err;
	}
	steady_clocks(claim);
	*out = claim;
	return 0;
}

const struct kfdprof_claim_info *kfdprof_claim_info(const struct kfdprof_claim *claim)
{
	return &claim->info;
}

void kfdprof_claim_release(struct kfdprof_claim *claim)
{
	if (claim && claim->owner == getpid()) {
		if (claim->info.stable_power)
			kfdprof_power_release(claim->gpu, NULL);
		/* Before the unlock, which would otherwise let PTL on and take it off again. */
		if (claim->info.ptl_held)
			kfdprof_ptl_release(claim->gpu, NULL);
		if (claim->info.device_lock)
			kfdprof_unlock(claim->gpu, NULL);
		if (claim->has_turn)
			kp_hold_put(claim->gpu, &kp_turn, NULL);
	}
	free(claim);
}
