// SPDX-License-Identifier: MIT
#include "libkfdprof/att/decode/decoder.h"

/* Large, because the markers that name an event's code can come after it. */
#define BATCH 8192

static unsigned int index_of(struct kp_place place)
{
	return (place.cu >> 7) << 11 | (place.cu & 15) << 7 | place.simd << 5 | place.slot;
}

bool kp_entries_put(struct kp_entries *entries, struct kp_place place, struct kfdprof_att_pc pc)
{
	unsigned int index = index_of(place);
	bool was_empty = !(entries->present[index / 64] & BIT(index % 64));

	entries->present[index / 64] |= BIT(index % 64);
	entries->pcs[index] = pc;
	return was_empty;
}

bool kp_entries_take(struct kp_entries *entries, struct kp_place place, struct kfdprof_att_pc *pc)
{
	unsigned int index = index_of(place);
	bool present = entries->present[index / 64] & BIT(index % 64);

	entries->present[index / 64] &= ~BIT(index % 64);
	*pc = present ? entries->pcs[index] : (struct kfdprof_att_pc){};
	return present;
}

void kp_occupancy_add(struct kfdprof_decoder *decoder, enum kp_event event, struct kp_place place,
		      int64_t time, struct kfdprof_att_pc entry)
{
	struct kp_occupancy *occupancy = &decoder->occupancy;

	decoder->summary.occupancy++;
	if (!decoder->opts.occupancy)
		return;
	if (occupancy->count == BATCH)
		kp_occupancy_flush(decoder);
	if (array_reserve(occupancy->events, occupancy->capacity, occupancy->count + 1)) {
		kp_decoder_fail(decoder, -ENOMEM);
		return;
	}
	occupancy->events[occupancy->count++] = (struct kfdprof_att_occupancy){
		.time = time,
		.entry = entry,
		.cu = place.cu,
		.simd = place.simd,
		.slot = place.slot,
		.start = event != KP_EVENT_END,
		.assumed = event == KP_EVENT_ASSUMED_START,
	};
}

void kp_occupancy_flush(struct kfdprof_decoder *decoder)
{
	struct kp_occupancy *occupancy = &decoder->occupancy;
	struct kfdprof_att_pc last = {}, located = {};

	for (size_t i = 0; i < occupancy->count; i++) {
		struct kfdprof_att_pc *entry = &occupancy->events[i].entry;

		if (entry->code_id != last.code_id || entry->address != last.address) {
			located = last = *entry;
			kp_program_locate(&decoder->program, &located);
		}
		*entry = located;
	}
	if (occupancy->count && !decoder->err)
		kp_decoder_fail(decoder,
				decoder->opts.occupancy(decoder->opts.user, occupancy->events,
							occupancy->count));
	occupancy->count = 0;
}
