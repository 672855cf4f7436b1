// SPDX-License-Identifier: MIT
#include <kfdprof/queue.h>

#include "common/util.h"
#include "libkfdprof/pm4/packets.h"

#define AQL_BARRIER (1u << 8)
#define AQL_SYSTEM_FENCES (2u << 9 | 2u << 11)
#define AQL_FORMAT_PM4 (1u << 16)
#define AQL_DWORDS_LEFT 10

#define IB_VALID (1u << 23)
#define IB_STREAMING (1u << 28)

void kfdprof_stream_to_aql(const struct kfdprof_stream *stream, uint64_t completion_signal,
			   uint32_t packet[16])
{
	const uint32_t words[16] = {
		AQL_FORMAT_PM4 | AQL_SYSTEM_FENCES | AQL_BARRIER,
		KP_PM4_HEADER(KP_PM4_INDIRECT_BUFFER, 4),
		(uint32_t)stream->gpu_address,
		bit_field(stream->gpu_address, 47, 32),
		stream->dwords | IB_VALID | IB_STREAMING,
		AQL_DWORDS_LEFT,
		[14] = (uint32_t)completion_signal,
		completion_signal >> 32,
	};

	memcpy(packet, words, sizeof(words));
}
