/* SPDX-License-Identifier: MIT */
/* The states of one wave, as spans that follow each other from its beginning. */
#pragma once

#include <kfdprof/decoder.h>

#include "common/util.h"

struct kp_timeline {
	struct kfdprof_att_span *spans;
	size_t count, capacity;
	int64_t length; /* of all spans */
	bool out_of_memory;
};

static inline int32_t kp_cycles(int64_t cycles)
{
	return likely(cycles == (int32_t)cycles) ? cycles : cycles < 0 ? INT32_MIN : INT32_MAX;
}

/* Adds a span. */
void kp_timeline_push(struct kp_timeline *timeline, int state, int64_t duration);

/* The same, but lengthens the last span if it has that state. */
void kp_timeline_extend(struct kp_timeline *timeline, int state, int64_t duration);

/* Takes the last @cycles off. */
void kp_timeline_rewind(struct kp_timeline *timeline, int64_t cycles);

/* Turns @duration cycles from @start into a wait, if they lie within one span. */
void kp_timeline_mark_wait(struct kp_timeline *timeline, int64_t start, int32_t duration);
