/* SPDX-License-Identifier: MIT */
/*
 * Unpacks sixteen bit fields into bytes at once, whatever their layout. Each field is shuffled into
 * a 16-bit lane, where a multiplication shifts it to the upper byte. Even fields then move down.
 */
#pragma once

#include "common/util.h"

typedef uint8_t kp_bytes __attribute__((vector_size(16)));
typedef uint16_t kp_lanes __attribute__((vector_size(16)));

/* All zero unpacks nothing. Index 0 is for the even fields, and 1 for the odd. */
struct kp_unpacker {
	kp_bytes sources[2];
	kp_lanes factors[2];
	kp_lanes masks[2];
};

/* Makes byte @to the @width bits, at most 8, that start at bit @from. */
static inline void kp_unpacker_add(struct kp_unpacker *unpacker, unsigned int to, unsigned int from,
				   unsigned int width)
{
	unsigned int odd = to % 2, lane = to / 2;

	unpacker->sources[odd][2 * lane] = from / 8;
	unpacker->sources[odd][2 * lane + 1] = (from + width - 1) / 8;
	unpacker->factors[odd][lane] = 1 << (8 - from % 8);
	unpacker->masks[odd][lane] = low_bits(width) << 8 * odd;
}

static inline __attribute__((always_inline)) kp_lanes kp_gather(kp_bytes bytes, kp_bytes sources)
{
#ifdef __clang__ /* which has no shuffle by a variable */
	kp_bytes gathered = { 0 };

	for (int i = 0; i < 16; i++)
		gathered[i] = bytes[sources[i]];
	return (kp_lanes)gathered;
#else
	return (kp_lanes)__builtin_shuffle(bytes, sources);
#endif
}

static inline __attribute__((always_inline)) kp_bytes kp_unpack(const struct kp_unpacker *unpacker,
								const void *source)
{
	kp_lanes even, odd;
	kp_bytes bytes;

	memcpy(&bytes, source, sizeof(bytes));
	even = kp_gather(bytes, unpacker->sources[0]) * unpacker->factors[0];
	odd = kp_gather(bytes, unpacker->sources[1]) * unpacker->factors[1];
	return (kp_bytes)((even / 256 & unpacker->masks[0]) | (odd & unpacker->masks[1]));
}
