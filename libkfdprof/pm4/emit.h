/* SPDX-License-Identifier: MIT */
/*
 * Writes PM4. Packets that do not fit are counted but not stored, so building a stream into no
 * memory at all measures it.
 */
#pragma once

#include <kfdprof/queue.h>

#include "common/util.h"
#include "libkfdprof/gfx/pm4_dialect.h"
#include "libkfdprof/pm4/packets.h"

struct kp_pm4 {
	const struct kp_pm4_dialect *dialect;
	uint32_t *words;
	uint64_t gpu_address; /* of words[0] */
	size_t capacity;      /* this and the rest count dwords */
	size_t count;
	size_t stream_start;
};

/* Starts at the beginning of @commands, or only measures if that is NULL. */
struct kp_pm4 kp_pm4_begin(const struct kp_pm4_dialect *dialect,
			   const struct kfdprof_buffer *commands);

/* Returns the packets since the last call. The next stream starts on a 256-byte boundary. */
struct kfdprof_stream kp_pm4_end_stream(struct kp_pm4 *pm4);

/* The bytes that everything emitted so far needs. */
static inline size_t kp_pm4_size(const struct kp_pm4 *pm4)
{
	return pm4->count * sizeof(uint32_t);
}

/* Takes the next @count dwords for the caller to fill. NULL if they do not fit. */
static inline uint32_t *kp_pm4_reserve(struct kp_pm4 *pm4, size_t count)
{
	pm4->count += count;
	return likely(pm4->count <= pm4->capacity) ? pm4->words + pm4->count - count : NULL;
}

/* Any packet: the arguments are the dwords that follow its header. */
#define kp_pm4_packet(pm4, opcode, ...)                                                         \
	do {                                                                                    \
		struct packet_ {                                                                \
			uint32_t header, body[ARRAY_SIZE(((uint32_t[]){ __VA_ARGS__ }))];       \
		} *place_ = (void *)kp_pm4_reserve(pm4, sizeof(*place_) / 4);                   \
		if (place_)                                                                     \
			*place_ = (struct packet_){ KP_PM4_HEADER(opcode, sizeof(*place_) / 4), \
						    { __VA_ARGS__ } };                          \
	} while (0)

static inline void kp_pm4_set_uconfig(struct kp_pm4 *pm4, uint32_t reg, uint32_t value)
{
	kp_pm4_packet(pm4, KP_PM4_SET_UCONFIG_REG, reg - KP_UCONFIG_BASE, value);
}

static inline void kp_pm4_set_sh(struct kp_pm4 *pm4, uint32_t reg, uint32_t value)
{
	kp_pm4_packet(pm4, KP_PM4_SET_SH_REG, reg - KP_SH_BASE, value);
}

/* Points later register accesses at one unit or many: see kp_grbm_index(). */
static inline void kp_pm4_select(struct kp_pm4 *pm4, uint32_t grbm_index)
{
	kp_pm4_set_uconfig(pm4, KP_GRBM_GFX_INDEX, grbm_index);
}

static inline void kp_pm4_copy(struct kp_pm4 *pm4, uint32_t control, uint64_t from, uint64_t to)
{
	kp_pm4_packet(pm4, KP_PM4_COPY_DATA, control, (uint32_t)from, (uint32_t)(from >> 32),
		      (uint32_t)to, (uint32_t)(to >> 32));
}

/* Writes a register by COPY_DATA, which also reaches those outside the user-config range. */
static inline void kp_pm4_copy_to_register(struct kp_pm4 *pm4, uint32_t reg, uint32_t value)
{
	kp_pm4_copy(pm4, pm4->dialect->immediate_to_register, value, reg);
}

/* @flags is 0 or KP_COPY_CONFIRM. */
static inline void kp_pm4_read_register(struct kp_pm4 *pm4, uint32_t reg, uint64_t address,
					uint32_t flags)
{
	kp_pm4_copy(pm4, pm4->dialect->register_to_memory | flags, reg, address);
}

static inline void kp_pm4_wait_idle(struct kp_pm4 *pm4)
{
	kp_pm4_packet(pm4, KP_PM4_EVENT_WRITE, KP_EVENT_CS_PARTIAL_FLUSH);
}

/* Polls until (@reg & @mask) compares with @reference as @function says. */
static inline void kp_pm4_wait_register(struct kp_pm4 *pm4, uint32_t reg, uint32_t mask,
					enum kp_wait_function function, uint32_t reference,
					uint32_t interval)
{
	kp_pm4_packet(pm4, KP_PM4_WAIT_REG_MEM, function, reg, 0, reference, mask, interval);
}

/* Makes the GPU's writes to a range visible to the host. */
void kp_pm4_flush(struct kp_pm4 *pm4, uint64_t address, uint64_t size);

/*
 * Only XCC @xcc runs the packets between these two calls, at most KP_PM4_MAX_PREDICATED dwords.
 * With an @xcc_count of 1 they emit nothing. The second takes what the first returned.
 */
size_t kp_pm4_begin_xcc(struct kp_pm4 *pm4, uint32_t xcc, uint32_t xcc_count);
void kp_pm4_end_xcc(struct kp_pm4 *pm4, size_t section);
