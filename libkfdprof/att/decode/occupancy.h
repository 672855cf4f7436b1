/* SPDX-License-Identifier: MIT */
/* The waves of every CU of a shader engine, of which only starts and ends are known. */
#pragma once

#include "libkfdprof/att/decode/wave.h"

#define KP_PLACES 4096 /* 2 arrays, 16 CUs or WGPs, 4 SIMDs, 32 slots */

/* Where the waves in some places started. */
struct kp_entries {
	uint64_t present[KP_PLACES / 64];
	struct kfdprof_att_pc *pcs; /* one for each place */
};

struct kp_occupancy {
	struct kp_entries running, saved;
	struct kfdprof_att_occupancy *events;
	size_t count, capacity;
};

static inline unsigned int kp_place_index(struct kp_place place)
{
	return (place.cu >> 7) << 11 | (place.cu & 15) << 7 | place.simd << 5 | place.slot;
}

/* Returns whether @place was empty. */
static inline bool kp_entries_put(struct kp_entries *entries, struct kp_place place,
				  struct kfdprof_att_pc pc)
{
	unsigned int index = kp_place_index(place);
	bool was_empty = !(entries->present[index / 64] & BIT(index % 64));

	entries->present[index / 64] |= BIT(index % 64);
	entries->pcs[index] = pc;
	return was_empty;
}

/* Empties @place, and returns whether it held a wave. @pc is that wave's entry, or unknown. */
static inline bool kp_entries_take(struct kp_entries *entries, struct kp_place place,
				   struct kfdprof_att_pc *pc)
{
	unsigned int index = kp_place_index(place);
	bool present = entries->present[index / 64] & BIT(index % 64);

	entries->present[index / 64] &= ~BIT(index % 64);
	*pc = present ? entries->pcs[index] : (struct kfdprof_att_pc){};
	return present;
}

enum kp_event {
	KP_EVENT_END,
	KP_EVENT_START,
	KP_EVENT_ASSUMED_START,
};

/* For a full buffer. False if memory ran out. */
bool kp_occupancy_make_room(struct kfdprof_decoder *decoder);
void kp_occupancy_flush(struct kfdprof_decoder *decoder);
