/* SPDX-License-Identifier: MIT */
/*
 * A claim is everything that one collection holds from start to stop: its turn at the GPU's
 * counter and trace registers, PTL off, and on request the device lock and stable clocks.
 */
#ifndef KFDPROF_CLAIM_H
#define KFDPROF_CLAIM_H

#include <kfdprof/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Why a result may be zero or too low. Results carry a mask of these. */
enum kfdprof_caveat {
	KFDPROF_CAVEAT_NO_DEVICE_LOCK = 1 << 0, /* wave counters miss other processes' queues */
	KFDPROF_CAVEAT_CLOCK_GATED = 1 << 1,
	KFDPROF_CAVEAT_PTL_ON = 1 << 2,
	KFDPROF_CAVEAT_SELECTS_CHANGED = 1 << 3, /* someone else reprogrammed the counters */
	KFDPROF_CAVEAT_SAMPLES_LOST = 1 << 4,
	KFDPROF_CAVEAT_BUFFER_FULL = 1 << 5,
	KFDPROF_CAVEAT_OLD_FIRMWARE = 1 << 6,	    /* collection was forced */
	KFDPROF_CAVEAT_EARLIER_QUEUES = 1 << 7,	    /* the lock reached only queues made after it */
	KFDPROF_CAVEAT_HARVESTING_UNKNOWN = 1 << 8, /* absent units may be counted as zeros */
	KFDPROF_CAVEAT_MAY_HAVE_WRAPPED = 1 << 9,   /* a 32-bit counter went unread for too long */
};

/** kfdprof_caveat_name() - one caveat as a word, such as "clock_gated"; NULL if unknown */
const char *kfdprof_caveat_name(enum kfdprof_caveat caveat);

/** kfdprof_caveat_text() - one caveat and its remedy, for a person; NULL if unknown */
const char *kfdprof_caveat_text(enum kfdprof_caveat caveat);

/** kfdprof_counters_firmware_check() - Return: 0, or -ENOPKG if counting could reset the GPU */
int kfdprof_counters_firmware_check(const struct kfdprof_gpu *gpu, struct kfdprof_error *error);

enum kfdprof_claim_flag {
	/* Refuse firmware that counting can reset. */
	KFDPROF_CLAIM_COUNTERS = 1 << 0,
	/* Take the device lock. Where it is not allowed, absent or unsafe, go on with a caveat. */
	KFDPROF_CLAIM_DEVICE_LOCK = 1 << 1,
	/* Take the stable power state if this GPU would otherwise gate its counters' clocks. */
	KFDPROF_CLAIM_STABLE_POWER = 1 << 2,
	KFDPROF_CLAIM_LEAVE_PTL = 1 << 3, /* implies no device lock on a GPU whose PTL is on */
	KFDPROF_CLAIM_FORCE_LOCK = 1 << 4,
	KFDPROF_CLAIM_FORCE_FIRMWARE = 1 << 5,
	KFDPROF_CLAIM_NO_WAIT = 1 << 6,
};

struct kfdprof_claim;

struct kfdprof_claim_opts {
	size_t size;	  /* sizeof(*opts) */
	uint32_t flags;	  /* enum kfdprof_claim_flag */
	uint32_t wait_ms; /* for another collector to finish; 0 picks 10 s */
};

/** What a claim got. Owned by the claim; grows at the end. */
struct kfdprof_claim_info {
	uint32_t caveats; /* enum kfdprof_caveat */
	bool device_lock;
	bool ptl_held;
	bool stable_power;
	struct kfdprof_error lock_error; /* why, with KFDPROF_CAVEAT_NO_DEVICE_LOCK */
};

/**
 * kfdprof_claim_acquire() - wait for this GPU's registers and prepare it for collecting
 * @out: release with kfdprof_claim_release()
 *
 * Processes take turns. Claims within one process share the turn, so a process must itself keep
 * two of its collections from using the same registers at once.
 *
 * Return: 0; -EBUSY if the wait ran out; -ENOPKG; otherwise a negative errno. Nothing stays held
 * after a failure.
 */
int kfdprof_claim_acquire(struct kfdprof_gpu *gpu, const struct kfdprof_claim_opts *opts,
			  struct kfdprof_claim **out, struct kfdprof_error *error);

const struct kfdprof_claim_info *kfdprof_claim_info(const struct kfdprof_claim *claim);

/** kfdprof_claim_release() - put everything back. In a forked child it only frees; NULL is fine. */
void kfdprof_claim_release(struct kfdprof_claim *claim);

#ifdef __cplusplus
}
#endif
#endif
