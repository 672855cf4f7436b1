// SPDX-License-Identifier: MIT
#include "libkfdprof/att/decode/timeline.h"

static bool make_room(struct kp_timeline *timeline, size_t more)
{
	if (array_reserve(timeline->spans, timeline->capacity, timeline->count + more)) {
		timeline->out_of_memory = true;
		return false;
	}
	return true;
}

void kp_timeline_push(struct kp_timeline *timeline, int state, int64_t duration)
{
	struct kfdprof_att_span span = { state, kp_cycles(duration) };

	if (!make_room(timeline, 1))
		return;
	timeline->spans[timeline->count++] = span;
	timeline->length += span.duration;
}

void kp_timeline_extend(struct kp_timeline *timeline, int state, int64_t duration)
{
	if (timeline->count && timeline->spans[timeline->count - 1].state == state) {
		int32_t before = timeline->spans[--timeline->count].duration;

		timeline->length -= before;
		duration += before;
	}
	kp_timeline_push(timeline, state, duration);
}

void kp_timeline_rewind(struct kp_timeline *timeline, int64_t cycles)
{
	while (cycles > 0 && timeline->count) {
		struct kfdprof_att_span *last = &timeline->spans[timeline->count - 1];
		int32_t taken = MIN(cycles, last->duration);

		cycles -= taken;
		timeline->length -= taken;
		last->duration -= taken;
		timeline->count -= !last->duration;
	}
}

void kp_timeline_mark_wait(struct kp_timeline *timeline, int64_t start, int32_t duration)
{
	int64_t span_start = timeline->length;
	size_t after = timeline->count;
	struct kfdprof_att_span *span;
	int64_t left;

	if (start < 0 || duration < 0 || start >= timeline->length || !make_room(timeline, 2))
		return;
	for (;; after--) {
		span = &timeline->spans[after - 1];
		span_start -= span->duration;
		if (span_start <= start)
			break;
	}
	left = span_start + span->duration - start - duration;
	if (left < 0)
		return;
	memmove(span + 3, span + 1, (timeline->count - after) * sizeof(*span));
	timeline->count += 2;
	span[2] = (struct kfdprof_att_span){ span->state, left };
	span[1] = (struct kfdprof_att_span){ KFDPROF_ATT_WAITING, duration };
	span->duration = start - span_start;
}
