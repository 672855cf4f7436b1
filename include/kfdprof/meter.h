/* SPDX-License-Identifier: MIT */
/*
 * A meter counts everything that runs on one GPU, from a queue of its own. It counts one pass at
 * a time, and holds one claim from start to stop however often the pass changes. One thread may
 * use a meter at a time.
 */
#ifndef KFDPROF_METER_H
#define KFDPROF_METER_H

#include <kfdprof/claim.h>
#include <kfdprof/counter_pass.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kfdprof_meter;

struct kfdprof_meter_opts {
	size_t size; /* sizeof(*opts) */
	/* enum kfdprof_claim_flag, besides KFDPROF_CLAIM_COUNTERS and KFDPROF_CLAIM_DEVICE_LOCK */
	uint32_t claim_flags;
	uint32_t wait_ms;    /* for another collector to finish; 0 picks 10 s */
	uint32_t timeout_ms; /* for the GPU to run a stream; 0 picks 5 s */
	bool no_device_lock; /* see only the waves of queues that have counting switched on */
};

/**
 * kfdprof_meter_create() - prepare to count. Holds nothing and writes no register.
 * @passes: borrowed, like @queue, which must be on the same GPU; both must outlive the meter
 * @opts: NULL for defaults
 * @out: release with kfdprof_meter_destroy()
 */
int kfdprof_meter_create(const struct kfdprof_passes *passes, struct kfdprof_queue *queue,
			 const struct kfdprof_meter_opts *opts, struct kfdprof_meter **out,
			 struct kfdprof_error *error);

/** kfdprof_meter_destroy() - stop and free. In a forked child it only frees; NULL is harmless. */
void kfdprof_meter_destroy(struct kfdprof_meter *meter);

/**
 * kfdprof_meter_start() - claim the GPU and count the first pass from zero
 *
 * Return: 0; -EALREADY; the error of kfdprof_claim_acquire(), with no register written; the
 * queue's error. Nothing stays held after a failure.
 */
int kfdprof_meter_start(struct kfdprof_meter *meter, struct kfdprof_error *error);

/**
 * kfdprof_meter_read() - the current pass's totals since it was started, selected or reset
 *
 * Totals are 64 bits wide, and right across a counter's wrap as long as reads are no further
 * apart than kfdprof_meter_read_interval_ms(); one that is too late marks them with
 * KFDPROF_CAVEAT_MAY_HAVE_WRAPPED. Allocates nothing.
 *
 * Return: 0; -EINVAL if the meter is stopped; -ECHILD; the queue's error, after which the meter
 * should be stopped. The next three fail in the same ways.
 */
int kfdprof_meter_read(struct kfdprof_meter *meter, const struct kfdprof_reading **reading,
		       struct kfdprof_error *error);

/** kfdprof_meter_lap() - read, and let later totals start here. Unlike a reset, it loses nothing.
 */
int kfdprof_meter_lap(struct kfdprof_meter *meter, const struct kfdprof_reading **reading,
		      struct kfdprof_error *error);

/** kfdprof_meter_reset() - program the current pass again, count from zero, and drop old caveats */
int kfdprof_meter_reset(struct kfdprof_meter *meter, struct kfdprof_error *error);

/** kfdprof_meter_select() - count another pass, from zero */
int kfdprof_meter_select(struct kfdprof_meter *meter, size_t pass, struct kfdprof_error *error);

/**
 * kfdprof_meter_stop() - stop the counters and release the claim. Harmless if already stopped.
 *
 * Return: 0; -ECHILD; the queue's error, with the claim released all the same.
 */
int kfdprof_meter_stop(struct kfdprof_meter *meter, struct kfdprof_error *error);

/** kfdprof_meter_claim() - what a started meter holds, and why not more; NULL if stopped */
const struct kfdprof_claim_info *kfdprof_meter_claim(const struct kfdprof_meter *meter);

/** kfdprof_meter_read_interval_ms() - how often the current pass must be read; 0 if no limit */
uint32_t kfdprof_meter_read_interval_ms(const struct kfdprof_meter *meter);

#ifdef __cplusplus
}
#endif
#endif
