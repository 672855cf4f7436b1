// SPDX-License-Identifier: MIT
#include "libkfdprof/pcsample/code_map.h"

#include <inttypes.h>

#include "common/api.h"

/* Puts @count spans in the place of @replaced ones. The room must be there. */
static void splice(struct kp_code_map *map, size_t at, size_t replaced,
		   const struct kp_code_span *spans, size_t count)
{
	memmove(map->spans + at + count, map->spans + at + replaced,
		(map->count - at - replaced) * sizeof(*spans));
	memcpy(map->spans + at, spans, count * sizeof(*spans));
	map->count = map->count + count - replaced;
	/* Hints may still point past the end, so what lies there has to stay true. */
	for (size_t i = map->count; i < map->most; i++)
		map->spans[i] = map->spans[0];
	map->most = MAX(map->most, map->count);
}

static struct kp_code_span gap(uint64_t first, uint64_t last)
{
	return (struct kp_code_span){ .address = first, .last = last - first, .unknown = 1 };
}

static uint64_t end_of(const struct kp_code_span *span)
{
	return span->address + span->last;
}

int kp_code_map_init(struct kp_code_map *map)
{
	struct kp_code_span everything = gap(0, UINT64_MAX);

	if (array_reserve(map->spans, map->capacity, 1))
		return -ENOMEM;
	splice(map, 0, 0, &everything, 1);
	return 0;
}

void kp_code_map_release(struct kp_code_map *map)
{
	free(map->spans);
}

int kp_code_map_add(struct kp_code_map *map, const struct kfdprof_sample_code *code,
		    struct kfdprof_error *error)
{
	const struct kp_code_span added = { code->base, code->size - 1, code->load_address,
					    code->id, 0 };
	size_t at = kp_code_map_search(map, code->base) - map->spans, count = 0;
	const struct kp_code_span around = map->spans[at];
	struct kp_code_span pieces[3];

	if (!code->id || !code->size || end_of(&added) < code->base)
		return failure(error, -EINVAL,
			       "a code object needs an id and a range of addresses");
	if (around.id || end_of(&added) > end_of(&around))
		return failure(error, -EEXIST,
			       "code object %" PRIu32 " overlaps code object %" PRIu32, code->id,
			       around.id ?: map->spans[at + 1].id);
	if (array_reserve(map->spans, map->capacity, map->count + 2))
		return no_memory(error);
	if (around.address < added.address)
		pieces[count++] = gap(around.address, added.address - 1);
	pieces[count++] = added;
	if (end_of(&added) < end_of(&around))
		pieces[count++] = gap(end_of(&added) + 1, end_of(&around));
	splice(map, at, 1, pieces, count);
	return 0;
}

int kp_code_map_remove(struct kp_code_map *map, uint32_t id)
{
	struct kp_code_span merged;
	size_t first = 0, last;

	while (first < map->count && map->spans[first].id != id)
		first++;
	if (!id || first == map->count)
		return -ENOENT;
	last = first;
	if (first && !map->spans[first - 1].id)
		first--;
	if (last + 1 < map->count && !map->spans[last + 1].id)
		last++;
	merged = gap(map->spans[first].address, end_of(&map->spans[last]));
	splice(map, first, last - first + 1, &merged, 1);
	return 0;
}
