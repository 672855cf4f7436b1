// SPDX-License-Identifier: MIT
#include "libkfdprof/pcsample/dispatch_map.h"

#include <inttypes.h>

#include "common/api.h"

#define MAX_QUEUE_SIZE BIT(25)
#define NOT_ENDED UINT64_MAX

int kp_dispatch_map_init(struct kp_dispatch_map *map)
{
	for (size_t i = 0; i < ARRAY_SIZE(map->queues); i++)
		map->queues[i].slots = &map->no_slot;
	if (array_reserve(map->pool, map->pool_capacity, 1))
		return -ENOMEM;
	map->pool[map->pool_count++] = (struct kp_dispatch){ .span = UINT64_MAX };
	return 0;
}

static void free_slots(struct kp_queue_slots *queue)
{
	if (queue->size)
		free(queue->slots);
}

void kp_dispatch_map_release(struct kp_dispatch_map *map)
{
	for (size_t i = 0; i < ARRAY_SIZE(map->queues); i++)
		free_slots(&map->queues[i]);
	free(map->pool);
}

/* A larger queue may inherit a doorbell. */
static int grow_queue(struct kp_queue_slots *queue, uint32_t size)
{
	struct kp_slot *slots;

	if (size <= queue->size)
		return 0;
	slots = calloc(size + 1, sizeof(*slots));
	if (!slots)
		return -ENOMEM;
	memcpy(slots, queue->slots, (queue->size + 1) * sizeof(*slots));
	free_slots(queue);
	*queue = (struct kp_queue_slots){ slots, size };
	return 0;
}

/* Returns 0 if out of memory. */
static uint32_t take_unused(struct kp_dispatch_map *map)
{
	uint32_t taken = map->unused;

	if (taken) {
		map->unused = map->pool[taken].next;
		return taken;
	}
	if (map->pool_count == UINT32_MAX ||
	    array_reserve(map->pool, map->pool_capacity, map->pool_count + 1))
		return 0;
	return map->pool_count++;
}

/*
 * Draws the border between @dispatch and the next in line. That one had no time at all while
 * @dispatch ran, and now gets the rest. A search never steps to a dispatch that has no time.
 */
static void hand_over(struct kp_dispatch_map *map, struct kp_dispatch *dispatch)
{
	struct kp_dispatch *later = &map->pool[dispatch->later];
	uint64_t border = MAX(dispatch->end, dispatch->from);

	if (!dispatch->later || border == NOT_ENDED)
		return;
	dispatch->span = border - dispatch->from;
	later->from = border + 1;
	later->span = UINT64_MAX - later->from;
}

static bool is_valid(const struct kfdprof_packet_place *place)
{
	return place->doorbell_id < KP_DOORBELLS && place->queue_size &&
	       place->queue_size <= MAX_QUEUE_SIZE;
}

static uint32_t slot_of(const struct kfdprof_packet_place *place)
{
	return place->index % place->queue_size + 1;
}

int kp_dispatch_map_add(struct kp_dispatch_map *map, const struct kfdprof_packet_place *place,
			uint64_t id, struct kfdprof_error *error)
{
	struct kp_queue_slots *queue;
	struct kp_slot *slot;
	uint32_t added, index;

	if (!is_valid(place))
		return failure(error, -EINVAL,
			       "a sample cannot name doorbell %" PRIu32 " with %" PRIu32
			       " packets: it has 10 bits for the one and 25 for the other",
			       place->doorbell_id, place->queue_size);
	queue = &map->queues[place->doorbell_id];
	added = grow_queue(queue, place->queue_size) ? 0 : take_unused(map);
	if (!added)
		return no_memory(error);
	index = slot_of(place);
	slot = &queue->slots[index];
	map->pool[added] = (struct kp_dispatch){
		.id = id,
		.from = slot->last ? UINT64_MAX : 0,
		.span = slot->last ? 0 : UINT64_MAX,
		.end = NOT_ENDED,
		.earlier = slot->last,
		.doorbell_id = place->doorbell_id,
		.slot = index,
	};
	if (slot->last) {
		map->pool[slot->last].later = added;
		hand_over(map, &map->pool[slot->last]);
	}
	slot->found = slot->found ?: added;
	slot->running = slot->running ?: added;
	slot->last = added;
	return 0;
}

int kp_dispatch_map_end(struct kp_dispatch_map *map, const struct kfdprof_packet_place *place,
			uint64_t time)
{
	struct kp_dispatch *dispatch;
	struct kp_slot *slot;

	if (!is_valid(place) || place->queue_size > map->queues[place->doorbell_id].size)
		return -ENOENT;
	slot = &map->queues[place->doorbell_id].slots[slot_of(place)];
	if (!slot->running)
		return -ENOENT;
	if (map->first_ended)
		map->pool[map->last_ended].next = slot->running;
	else
		map->first_ended = slot->running;
	map->last_ended = slot->running;
	dispatch = &map->pool[slot->running];
	dispatch->end = MIN(time, NOT_ENDED - 1);
	hand_over(map, dispatch);
	slot->running = dispatch->later;
	return 0;
}

/* The dispatches of a slot end in line, so this one is the first of its line. */
static void forget_first_ended(struct kp_dispatch_map *map)
{
	uint32_t gone = map->first_ended;
	struct kp_dispatch *dispatch = &map->pool[gone];
	struct kp_slot *slot = &map->queues[dispatch->doorbell_id].slots[dispatch->slot];
	struct kp_dispatch *later = &map->pool[dispatch->later];

	if (dispatch->later) {
		later->earlier = 0;
		later->span += later->from;
		later->from = 0;
	} else {
		slot->last = 0;
	}
	if (slot->found == gone)
		slot->found = dispatch->later;
	map->first_ended = dispatch->next;
	dispatch->next = map->unused;
	map->unused = gone;
}

void kp_dispatch_map_forget(struct kp_dispatch_map *map, uint64_t time)
{
	while (map->first_ended && map->pool[map->first_ended].end <= time)
		forget_first_ended(map);
}
