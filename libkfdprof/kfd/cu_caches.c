// SPDX-License-Identifier: MIT
/*
 * Active CUs from the topology's first-level cache entries. The kernel numbers every physical CU
 * position, harvested or not, and publishes an entry only for caches that have an active CU.
 */
#include "libkfdprof/kfd/cu_routes.h"

#define MAX_CACHE_ENTRIES 16384

struct cache_entry {
	uint64_t level;
	uint64_t first_processor;
	uint64_t siblings; /* bit n: the CU n positions after the first shares this cache */
};

static uint64_t parse_siblings(const char *digits)
{
	uint64_t siblings = 0;

	for (uint64_t bit = 1; *digits; digits++) {
		if (*digits == ',')
			bit <<= 1;
		else if (*digits == '1')
			siblings |= bit;
	}
	return siblings;
}

static bool read_entry(const struct kfdprof_gpu *gpu, uint32_t index, struct cache_entry *entry)
{
	char text[KP_SYSFS_SIZE], *cursor = text;
	struct kp_property property;

	*entry = (struct cache_entry){ .siblings = 1 };
	if (kp_sysfs_read(text, sizeof(text), "%s/nodes/%u/caches/%u/properties",
			  gpu->handle->topology_dir, gpu->info.node, index) < 0)
		return false;
	while (kp_next_property(&cursor, &property)) {
		if (!strcasecmp(property.name, "level"))
			kp_parse_number(property.value, &entry->level);
		else if (!strcasecmp(property.name, "processor_id_low"))
			kp_parse_number(property.value, &entry->first_processor);
		else if (!strcasecmp(property.name, "sibling_map"))
			entry->siblings |= parse_siblings(property.value);
	}
	return true;
}

/* False if the entries cannot belong to a GPU of this shape. */
static bool gather(const struct kfdprof_gpu *gpu, struct kfdprof_cu_map *map)
{
	uint64_t base, listed = 0, previous = 0;

	if (kfdprof_gpu_property(gpu, "simd_id_base", &base))
		return false;
	kfdprof_gpu_property(gpu, "caches_count", &listed);
	for (uint32_t index = 0; index < MAX_CACHE_ENTRIES; index++) {
		struct cache_entry entry;

		if (!read_entry(gpu, index, &entry) && index >= listed)
			break;
		/* The maps of higher levels lag by one array. */
		if (entry.level != 1)
			continue;
		/* Each kind of cache starts the numbering again; the first is usually enough. */
		if (entry.first_processor <= previous && kp_active_cu_count(map) >= map->cu_count)
			break;
		previous = entry.first_processor;
		for_each_set_bit(offset, entry.siblings) {
			uint64_t position = entry.first_processor - base + offset;

			if (position / map->cu_per_sa >= kp_array_count(map))
				return false;
			map->active[position / map->cu_per_sa] |= BIT(position % map->cu_per_sa);
		}
	}
	return true;
}

void kp_cus_from_caches(const struct kfdprof_gpu *gpu, int render_fd unused_arg,
			struct kfdprof_cu_map *map)
{
	/* These entries unfold the kernel's table with a stride of 1 on every generation. */
	bool misfolded = gpu->traits->fold_stride != 1;
	bool adds_up;

	if (!gather(gpu, map))
		return;
	adds_up = kp_active_cu_count(map) == map->cu_count;
	for (uint32_t array = 0; array < kp_array_count(map); array++) {
		uint32_t se = array / map->sa_per_se % map->se_per_xcc;

		map->known[array] =
			(adds_up || map->active[array]) && !(misfolded && se >= KP_CU_TABLE_SIDE);
	}
}
