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
};

struct kp_slot {
	uint32_t found; /* where the last search ended: samples come nearly in order */
	uint32_t running; /* the first that has not ended */
	uint32_t last;
};

/* One more slot than `size`, and one more queue than doorbells, stay empty for wild records. */
struct kp_queue_slots {
	struct kp_slot *slots;
	uint32_t size;
};

struct kp_dispatch_map {
	struct kp_dispatch *pool;
	size_t pool_count, pool_capacity;
	uint32_t unused, first_ended, last_ended;
	struct kp_slot no_slot;
	struct kp_queue_slots queues[KP_DOORBELLS + 1];
};

int kp_dispatch_map_init(struct kp_dispatch_map *map);
void kp_dispatch_map_release(struct kp_dispatch_map *map);
int kp_dispatch_map_add(struct kp_dispatch_map *map, const struct kfdprof_packet_place *place,
			uint64_t id, struct kfdprof_error *error);
int kp_dispatch_map_end(struct kp_dispatch_map *map, const struct kfdprof_packet_place *place,
			uint64_t time);
void kp_dispatch_map_forget(struct kp_dispatch_map *map, uint64_t time);

static inline uint64_t kp_dispatch_map_find(struct kp_dispatch_map *map, uint32_t doorbell_id,
					    uint32_t index, uint64_t time)
{
	const struct kp_queue_slots *queue = &map->queues[MIN(doorbell_id, KP_DOORBELLS)];
	struct kp_slot *slot = &queue->slots[MIN(index, queue->size)];
	const struct kp_dispatch *dispatch = &map->pool[slot->found];

	while (unlikely(time - dispatch->from > dispatch->span)) {
		slot->found = time < dispatch->from ? dispatch->earlier : dispatch->later;
		dispatch = &map->pool[slot->found];
	}
	return dispatch->id;
}
