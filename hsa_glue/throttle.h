/* SPDX-License-Identifier: MIT */
/*
 * When the hardware queue is full, an intercept queue holds packets back, but only ROCm 6's does so
 * safely. ROCm 5's aborts at the second batch. ROCm 7's then hands over a whole ring at once, and
 * miscounts its free slots when a batch is that large. So on those two we keep the hardware queue
 * from filling: the submitting thread waits for room, as it would have without interception. ROCr
 * hides that queue's read index, so empty barrier packets serve as milestones.
 */
#pragma once

#include <stdatomic.h>

#include <kfdprof/hsa_tool.h>

#include "hsa_glue/rocr.h"

#define KH_MILESTONES 128

struct kh_throttle {
	uint64_t written; /* packets, milestones included */
	uint64_t limit;	  /* up to here they can be written unchecked */
	const hsa_queue_t *queue;
	hsa_signal_t passed; /* counts down from 0, once for each milestone */
	uint64_t milestones;
	uint64_t positions[KH_MILESTONES]; /* `written` at milestone n, from 1, is at n % 128 */
	uint64_t stalled_at;		   /* the milestone that we last gave up waiting for */
	uint32_t timeout_ms;
	bool single_write; /* ROCm 5 also crashes if the writer is called twice */
	atomic_bool cancelled;
};

void kh_throttle_init(struct kh_throttle *throttle, const hsa_queue_t *queue);
void kh_throttle_free(struct kh_throttle *throttle);

void kh_throttle_write_slowly(struct kh_throttle *throttle, const void *packets, uint64_t count,
			      uint64_t index, kfdprof_hsa_packet_writer writer);

/* Writes what has been made of the application's packets from number @index. */
static inline void kh_throttle_write(struct kh_throttle *throttle, const void *packets,
				     uint64_t count, uint64_t index,
				     kfdprof_hsa_packet_writer writer)
{
	if (unlikely(throttle->written + count > throttle->limit)) {
		kh_throttle_write_slowly(throttle, packets, count, index, writer);
		return;
	}
	throttle->written += count;
	writer(packets, count);
}
