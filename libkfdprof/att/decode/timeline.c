// SPDX-License-Identifier: MIT
#include "libkfdprof/att/decode/timeline.h"

bool kp_timeline_grow(struct kp_timeline *timeline, size_t more)
{
	if (array_reserve(timeline->spans, timeline->capacity, timeline->count + more)) {
		timeline->out_of_memory = true;
		return false;
	}
	return true;
}

void kp_timeline_rewind(struct kp_timeline *timeline, int64_t cycles)
{
	while (cycles > 0 && timeline->count) {
		struct kfdprof_att_span *last = &timeline->spans[timeline->count - 1];
		int32_t taken = MIN(cycles, last->duration);

		cycles -= taken;
		last->duration -= taken;
		timeline->count -= !last->duration;
	}
}

void kp_timeline_mark_wait(struct kp_timeline *timeline, int64_t ago, int32_t duration)
{
	size_t after = timeline->count;
	struct kfdprof_att_span *span;

	while (after && ago > timeline->spans[after - 1].duration)
		ago -= timeline->spans[--after].duration;
	if (!after || ago <= 0 || duration < 0 || duration > ago || !kp_timeline_grow(timeline, 2))
		return;
	span = &timeline->spans[after - 1];
	memmove(span + 3, span + 1, (timeline->count - after) * sizeof(*span));
	timeline->count += 2;
	span[2] = (struct kfdprof_att_span){ span->state, ago - duration };
	span[1] = (struct kfdprof_att_span){ KFDPROF_ATT_WAITING, duration };
	span->duration -= ago;
}
