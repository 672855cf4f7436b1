// SPDX-License-Identifier: MIT
#include "libkfdprof/pm4/emit.h"

#define STREAM_ALIGNMENT 64 /* dwords */
#define FLUSH_GRANULE 256   /* bytes */
#define FLUSH_POLL_INTERVAL 0x10

struct kp_pm4 kp_pm4_begin(const struct kp_pm4_dialect *dialect,
			   const struct kfdprof_buffer *commands)
{
	if (!commands)
		return (struct kp_pm4){ .dialect = dialect };
	return (struct kp_pm4){
		.dialect = dialect,
		.words = commands->host,
		.gpu_address = commands->gpu_address,
		.capacity = commands->size / sizeof(uint32_t),
	};
}

struct kfdprof_stream kp_pm4_end_stream(struct kp_pm4 *pm4)
{
	struct kfdprof_stream stream = {
		.host = pm4->count <= pm4->capacity ? pm4->words + pm4->stream_start : NULL,
		.gpu_address = pm4->gpu_address + pm4->stream_start * sizeof(uint32_t),
		.dwords = pm4->count - pm4->stream_start,
	};

	pm4->count = ROUND_UP(pm4->count, STREAM_ALIGNMENT);
	pm4->stream_start = pm4->count;
	return stream;
}

void kp_pm4_flush(struct kp_pm4 *pm4, uint64_t address, uint64_t size)
{
	const struct kp_pm4_dialect *dialect = pm4->dialect;
	uint64_t base = address / FLUSH_GRANULE;
	uint64_t length = DIV_ROUND_UP(address + size, FLUSH_GRANULE) - base;

	if (dialect->cache_control)
		kp_pm4_packet(pm4, KP_PM4_ACQUIRE_MEM, 0, length, length >> 32, base, base >> 32,
			      FLUSH_POLL_INTERVAL, dialect->cache_control);
	else
		kp_pm4_packet(pm4, KP_PM4_ACQUIRE_MEM, dialect->coherency_control, length,
			      length >> 32, base, base >> 32, FLUSH_POLL_INTERVAL);
}

size_t kp_pm4_begin_xcc(struct kp_pm4 *pm4, uint32_t xcc, uint32_t xcc_count)
{
	if (xcc_count <= 1)
		return 0;
	kp_pm4_packet(pm4, KP_PM4_PRED_EXEC, 1u << (24 + xcc));
	return pm4->count;
}

void kp_pm4_end_xcc(struct kp_pm4 *pm4, size_t section)
{
	if (section && section <= pm4->capacity)
		pm4->words[section - 1] |= pm4->count - section;
}
