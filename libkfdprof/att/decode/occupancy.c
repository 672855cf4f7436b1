// SPDX-License-Identifier: MIT
#include "libkfdprof/att/decode/decoder.h"

#define FIRST_CAPACITY 256
#define MAX_CAPACITY 8192 /* how long an event may wait for the marker that names its code */

/* Returns whether the code of every event is known, at least by its id. */
static bool locate_events(struct kfdprof_decoder *decoder)
{
	struct kp_occupancy *occupancy = &decoder->occupancy;
	struct kfdprof_att_pc last = {}, located = {};
	bool all_known = true;

	for (size_t i = 0; i < occupancy->count; i++) {
		struct kfdprof_att_pc *entry = &occupancy->events[i].entry;

		if (entry->code)
			continue;
		if (entry->code_id != last.code_id || entry->address != last.address) {
			located = last = *entry;
			kp_program_locate(&decoder->program, &located);
			all_known &= located.code || located.code_id || !located.address;
		}
		*entry = located;
	}
	return all_known;
}

static void deliver(struct kfdprof_decoder *decoder)
{
	struct kp_occupancy *occupancy = &decoder->occupancy;

	if (occupancy->count && !decoder->err)
		kp_decoder_fail(decoder,
				decoder->opts.occupancy(decoder->opts.user, occupancy->events,
							occupancy->count));
	occupancy->count = 0;
}

bool kp_occupancy_make_room(struct kfdprof_decoder *decoder)
{
	struct kp_occupancy *occupancy = &decoder->occupancy;

	if (locate_events(decoder) || occupancy->count >= MAX_CAPACITY)
		deliver(decoder);
	if (!array_reserve(occupancy->events, occupancy->capacity,
			   MAX(occupancy->count + 1, FIRST_CAPACITY)))
		return true;
	kp_decoder_fail(decoder, -ENOMEM);
	return false;
}

void kp_occupancy_flush(struct kfdprof_decoder *decoder)
{
	locate_events(decoder);
	deliver(decoder);
}
