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

/* Returns whether @place was empty. */
bool kp_entries_put(struct kp_entries *entries, struct kp_place place, struct kfdprof_att_pc pc);

/* Empties @place, and returns whether it held a wave. @pc is that wave's entry, or unknown. */
bool kp_entries_take(struct kp_entries *entries, struct kp_place place, struct kfdprof_att_pc *pc);

enum kp_event {
	KP_EVENT_END,
	KP_EVENT_START,
	KP_EVENT_ASSUMED_START,
};

void kp_occupancy_add(struct kfdprof_decoder *decoder, enum kp_event event, struct kp_place place,
		      int64_t time, struct kfdprof_att_pc entry);
void kp_occupancy_flush(struct kfdprof_decoder *decoder);
