/* SPDX-License-Identifier: MIT */
/* What the ROCr and libhsakmt queues have in common. */
#pragma once

#include <kfdprof/queue.h>

#include "common/api.h"

#define KH_RING_PACKETS 64
/* Half, because a slot may be given back some time after its packet completes. */
#define KH_RING_MOST_PENDING (KH_RING_PACKETS / 2)
#define KH_RING_FULL_TIMEOUT_MS 10000
#define KH_PAGE_SIZE 4096

/* The command processor may start on a packet as soon as its first dword is valid. */
static inline void kh_ring_write(void *ring, uint64_t slot, const struct kfdprof_stream *stream,
				 uint64_t completion_signal)
{
	uint32_t packet[16], *place = (uint32_t *)ring + slot * ARRAY_SIZE(packet);

	kfdprof_stream_to_aql(stream, completion_signal, packet);
	memcpy(place + 1, packet + 1, sizeof(packet) - sizeof(*packet));
	__atomic_store_n(place, packet[0], __ATOMIC_RELEASE);
}

/* Rounds *@size up to whole pages. */
static inline int kh_check_allocation(enum kfdprof_memory_use use, size_t *size,
				      struct kfdprof_error *error)
{
	if (use > KFDPROF_MEMORY_TRACE)
		return failure(error, -EINVAL, "unknown use of memory: %u", use);
	if (!*size || *size > PTRDIFF_MAX)
		return failure(error, -EINVAL, "cannot allocate %zu bytes for the GPU", *size);
	*size = ROUND_UP(*size, KH_PAGE_SIZE);
	return 0;
}

static inline int kh_timed_out(uint32_t timeout_ms, struct kfdprof_error *error)
{
	return failure(error, -ETIMEDOUT, "the GPU did not run its commands within %u ms",
		       timeout_ms);
}
