// SPDX-License-Identifier: MIT
#include "hsa_glue/throttle.h"

#include <hsa/amd_hsa_queue.h>

#include "hsa_glue/aql.h"

#define SPARE_SLOTS 4 /* for a milestone, ROCr's own barrier, and a read index that lags */
#define PIECE 16      /* packets; a quarter of the smallest queue */
#define SLICE_MS 50
#define TIMEOUT_MS 10000

void kh_throttle_init(struct kh_throttle *throttle, const hsa_queue_t *queue)
{
	bool before_6_2 = !rocr.hsa_amd_queue_get_info;
	bool from_7 = kh_rocr_symbol(NULL, "hsa_amd_portable_export_dmabuf_v2");

	throttle->queue = queue;
	throttle->timeout_ms = TIMEOUT_MS;
	throttle->single_write = before_6_2;
	if (!(before_6_2 || from_7) || rocr.hsa_amd_signal_create(0, 0, NULL, 0, &throttle->passed))
		throttle->limit = UINT64_MAX;
}

void kh_throttle_free(struct kh_throttle *throttle)
{
	if (throttle->passed.handle)
		rocr.hsa_signal_destroy(throttle->passed);
}

static uint64_t position(const struct kh_throttle *throttle, uint64_t milestone)
{
	return throttle->positions[milestone % KH_MILESTONES];
}

static uint64_t next_milestone(const struct kh_throttle *throttle)
{
	return position(throttle, throttle->milestones) +
	       MAX(2 * throttle->queue->size / KH_MILESTONES, PIECE);
}

/*
 * ROCm 5 survives an overflow only if no packet follows. It also spins for ever if several packets
 * overflow together before the ring's last slot has been used once.
 */
static bool may_overflow(const struct kh_throttle *throttle, uint64_t count, uint64_t index)
{
	return !throttle->single_write ||
	       ((count == 1 || throttle->written + 1 >= throttle->queue->size) &&
		((const amd_queue_t *)throttle->queue)->write_dispatch_id == index + 1);
}

static uint64_t milestones_passed(const struct kh_throttle *throttle)
{
	return -rocr.hsa_signal_load_scacquire(throttle->passed);
}

static bool is_stalled(const struct kh_throttle *throttle)
{
	return throttle->stalled_at == milestones_passed(throttle) + 1;
}

/* Returns the value of `written` at which the hardware queue could be full, or 0 on giving up. */
static uint64_t wait_for_room(struct kh_throttle *throttle, uint64_t count, uint64_t index)
{
	uint64_t deadline = monotonic_ns() + throttle->timeout_ms * NS_PER_MS;

	while (!throttle->cancelled) {
		uint64_t passed = milestones_passed(throttle);
		uint64_t end = position(throttle, passed) + throttle->queue->size - SPARE_SLOTS;

		if (throttle->written + count <= end)
			return end;
		if (passed == throttle->milestones)
			break;
		if (is_stalled(throttle) && may_overflow(throttle, count, index))
			break;
		if (kh_signal_wait(throttle->passed, -(int64_t)passed - 1, SLICE_MS))
			deadline = monotonic_ns() + throttle->timeout_ms * NS_PER_MS;
		else if (monotonic_ns() > deadline)
			throttle->stalled_at = passed + 1;
	}
	return 0;
}

/* A marker must stay with the packet that it is about. */
static uint64_t next_piece(const struct kh_throttle *throttle, const union kh_packet *packets,
			   uint64_t count)
{
	if (throttle->single_write || count <= PIECE)
		return count;
	return PIECE + kh_is_vendor_packet(&packets[PIECE], KH_FORMAT_MARKER);
}

static void write_piece(struct kh_throttle *throttle, const union kh_packet *packets,
			uint64_t count, kfdprof_hsa_packet_writer writer)
{
	union kh_packet batch[4 * PIECE];

	if (!throttle->cancelled && throttle->written + count > next_milestone(throttle) &&
	    count < ARRAY_SIZE(batch) && !is_stalled(throttle)) {
		batch[0] =
			(union kh_packet){ .barrier = { .header = HSA_PACKET_TYPE_BARRIER_AND,
							.completion_signal = throttle->passed } };
		memcpy(batch + 1, packets, count++ * sizeof(*batch));
		packets = batch;
		throttle->positions[++throttle->milestones % KH_MILESTONES] = throttle->written;
	}
	throttle->written += count;
	writer(packets, count);
}

void kh_throttle_write_slowly(struct kh_throttle *throttle, const void *packets, uint64_t count,
			      uint64_t index, kfdprof_hsa_packet_writer writer)
{
	for (const union kh_packet *rest = packets; count;) {
		uint64_t piece = next_piece(throttle, rest, count);
		uint64_t end = wait_for_room(throttle, piece, index);

		/* ROCr can hold back one call's packets, so it gets all that are left. */
		if (!end)
			piece = count;
		write_piece(throttle, rest, piece, writer);
		throttle->limit = MIN(end, next_milestone(throttle));
		rest += piece;
		count -= piece;
	}
}
