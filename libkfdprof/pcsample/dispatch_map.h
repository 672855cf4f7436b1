/* SPDX-License-Identifier: MIT */
/* From a record's doorbell, packet slot and time to its dispatch. */
#pragma once

#include <kfdprof/sample.h>

#include "common/util.h"

#define KP_DOORBELLS 1024

/*
 * The dispatches that have had one slot form a line, and share out all time between them. They
 * are linked by their index in a pool, where 0 is nobody: always there, with an id of 0.
 */
struct kp_dispatch {
	uint64_t id;
	uint64_t from, span; /* it has the samples from `from` to `from + span` */
	uint64_t end;
	uint32_t earlier, later;
	uint32_t next; /* of the ended, in the order of ending; or of the unused */
	uint32_t doorbell_id, slot;
	uint32_t padding[3]; /* to a power of two, for quick indexing */
};

struct kp_slot {
	uint32_t found;	  /* where the last search ended: samples come nearly in order */
	uint32_t running; /* the first that has not ended */
	uint32_t last;
};

/* Packet slot n is slots[n + 1]. The first stays empty, for records that name no real one. */
struct kp_queue_slots {
	struct kp_slot *slots;
	uint32_t size;
};

struct kp_dispatch_map {
	struct kp_dispatch *pool;
	size_t pool_count, pool_capacity;
	uint32_t unused, first_ended, last_ended;
	struct kp_slot no_slot;
	struct kp_queue_slots queues[KP_DOORBELLS];
};

int kp_dispatch_map_init(struct kp_dispatch_map *map);
void kp_dispatch_map_release(struct kp_dispatch_map *map);
int kp_dispatch_map_add(struct kp_dispatch_map *map, const struct kfdprof_packet_place *place,
			uint64_t id, struct kfdprof_error *error);
int kp_dispatch_map_end(struct kp_dispatch_map *map, const struct kfdprof_packet_place *place,
			uint64_t time);
void kp_dispatch_map_forget(struct kp_dispatch_map *map, uint64_t time);

static inline bool kp_dispatch_has(const struct kp_dispatch *dispatch, uint64_t time)
{
	return time - dispatch->from <= dispatch->span;
}

/* A place in one slot's line. It lasts until the map is changed. */
struct kp_dispatch_cursor {
	struct kp_slot *slot;
	const struct kp_dispatch *pool, *dispatch;
};

static inline void kp_cursor_to_slot(struct kp_dispatch_cursor *cursor,
				     const struct kp_dispatch_map *map, uint64_t correlation)
{
	const struct kp_queue_slots *queue = &map->queues[bit_field(correlation, 41, 32)];
	uint32_t index = correlation;

	cursor->slot = &queue->slots[(index + 1) & -(index < queue->size)];
	cursor->dispatch = &cursor->pool[cursor->slot->found];
}

static inline void kp_cursor_to_time(struct kp_dispatch_cursor *cursor, uint64_t time)
{
	while (unlikely(!kp_dispatch_has(cursor->dispatch, time))) {
		const struct kp_dispatch *from = cursor->dispatch;

		cursor->slot->found = time < from->from ? from->earlier : from->later;
		cursor->dispatch = &cursor->pool[cursor->slot->found];
	}
}
