/* SPDX-License-Identifier: MIT */
/* The states of one wave, as spans that follow each other from its beginning. */
#pragma once

#include <kfdprof/decoder.h>

#include "common/util.h"

struct kp_timeline {
	struct kfdprof_att_span *spans;
	size_t count, capacity;
	bool out_of_memory;
};

/* @cycles, or the nearest number that a record can hold. */
static inline int32_t kp_cycles(int64_t cycles)
{
	if (__builtin_expect_with_probability(cycles == (int32_t)cycles, true, 1))
		return cycles;
	return cycles < 0 ? INT32_MIN : INT32_MAX;
}

/* False if memory ran out. */
bool kp_timeline_grow(struct kp_timeline *timeline, size_t more);

static inline void kp_timeline_push(struct kp_timeline *timeline, int state, int64_t duration)
{
	if (likely(timeline->count < timeline->capacity) || kp_timeline_grow(timeline, 1))
		timeline->spans[timeline->count++] =
			(struct kfdprof_att_span){ state, kp_cycles(duration) };
}

/* The same, but lengthens the last span if it has that state. */
static inline void kp_timeline_extend(struct kp_timeline *timeline, int state, int64_t duration)
{
	if (timeline->count && timeline->spans[timeline->count - 1].state == state)
		duration += timeline->spans[--timeline->count].duration;
	kp_timeline_push(timeline, state, duration);
}

/* Takes the last @cycles off. */
void kp_timeline_rewind(struct kp_timeline *timeline, int64_t cycles);

/* Turns @duration cycles from @ago before the end into a wait, if they lie within one span. */
void kp_timeline_mark_wait(struct kp_timeline *timeline, int64_t ago, int32_t duration);
