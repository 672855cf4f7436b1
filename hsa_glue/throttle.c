// SPDX-License-Identifier: MIT
#include "hsa_glue/throttle.h"

#include <hsa/amd_hsa_queue.h>

#include "hsa_glue/aql.h"

#define SPARE_SLOTS 4 /* for a milestone, ROCr's own barrier, and a read index that lags */
#define SLICE_MS 50
#define TIMEOUT_NS (10 * NS_PER_S)

void kh_throttle_init(struct kh_throttle *throttle, const hsa_queue_t *queue)
{
	bool from_rocm_6_2 = rocr.hsa_amd_queue_get_info;

	throttle->queue = queue;
	if (from_rocm_6_2 || rocr.hsa_amd_signal_create(0, 0, NULL, 0, &throttle->passed))
		throttle->limit = UINT64_MAX;
}

void kh_throttle_free(struct kh_throttle *throttle)
{
	if (throttle->passed.handle)
		rocr.hsa_signal_destroy(throttle->passed);
}

/* The value of `written` at which the hardware queue could be full. */
static uint64_t room_ends(const struct kh_throttle *throttle, uint64_t passed)
{
	return throttle->positions[passed % KH_MILESTONES] + throttle->queue->size - SPARE_SLOTS;
}

/* If no packet follows, ROCr can hold this one back, so it is safe to stop waiting. */
static bool is_last(const struct kh_throttle *throttle, uint64_t index)
{
	return ((const amd_queue_t *)throttle->queue)->write_dispatch_id == index + 1;
}

/* Returns where the room ends, or 0 on giving up. */
static uint64_t wait_for_room(struct kh_throttle *throttle, uint64_t count, uint64_t index)
{
	uint64_t deadline = monotonic_ns() + TIMEOUT_NS;

	while (!throttle->cancelled) {
		int64_t passed = -rocr.hsa_signal_load_scacquire(throttle->passed);
		uint64_t end = room_ends(throttle, passed);

		if (throttle->written + count <= end || (uint64_t)passed == throttle->milestones)
			return end;
		if (monotonic_ns() > deadline && is_last(throttle, index))
			break;
		kh_signal_wait(throttle->passed, -passed - 1, SLICE_MS);
	}
	return 0;
}

void kh_throttle_write_slowly(struct kh_throttle *throttle, const void *packets, uint64_t count,
			      uint64_t index, kfdprof_hsa_packet_writer writer)
{
	uint64_t end = wait_for_room(throttle, count, index);
	uint64_t spacing = end ? throttle->queue->size / 4 : 0;
	uint64_t next = throttle->positions[throttle->milestones % KH_MILESTONES] + spacing;
	union kh_packet batch[64]; /* that ROCr also crashes if the writer is called twice */

	if (end && throttle->written + count > next && count < ARRAY_SIZE(batch)) {
		batch[0] =
			(union kh_packet){ .barrier = { .header = HSA_PACKET_TYPE_BARRIER_AND,
							.completion_signal = throttle->passed } };
		memcpy(batch + 1, packets, count++ * sizeof(*batch));
		packets = batch;
		throttle->positions[++throttle->milestones % KH_MILESTONES] = throttle->written;
		next = throttle->written + spacing;
	}
	throttle->limit = MIN(end, next);
	throttle->written += count;
	writer(packets, count);
}
