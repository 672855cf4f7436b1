// SPDX-License-Identifier: MIT
/* Picks the best of the routes to a GPU's active CUs. */
#include <stdatomic.h>

#include "libkfdprof/kfd/cu_routes.h"

static const struct route {
	enum kfdprof_cu_source source;
	const char *name;
	void (*read)(const struct kfdprof_gpu *gpu, int render_fd, struct kfdprof_cu_map *map);
} routes[] = {
	{ KFDPROF_CU_SOURCE_CU_BITMAP, "cu_bitmap", kp_cus_from_bitmap_query },
	{ KFDPROF_CU_SOURCE_DEV_INFO, "dev_info", kp_cus_from_dev_info },
	{ KFDPROF_CU_SOURCE_SYSFS_CACHES, "sysfs_caches", kp_cus_from_caches },
};

const char *kfdprof_cu_source_name(enum kfdprof_cu_source source)
{
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++)
		if (routes[i].source == source)
			return routes[i].name;
	return "unknown";
}

uint32_t kp_active_cu_count(const struct kfdprof_cu_map *map)
{
	uint32_t count = 0;

	for (uint32_t array = 0; array < kp_array_count(map); array++)
		count += __builtin_popcount(map->active[array]);
	return count;
}

static int check_shape(const struct kfdprof_gpu_info *info, struct kfdprof_error *error)
{
	/* The product is at most the topology's array_count, so it cannot overflow. */
	uint32_t arrays = info->xcc_count * info->se_per_xcc * info->sa_per_se;

	if (!arrays || !info->cu_per_sa)
		return failure(error, -ENODATA, "the topology does not give the shape of node %u",
			       info->node);
	if (arrays > KFDPROF_MAX_ARRAYS || info->cu_per_sa > 32)
		return failure(error, -E2BIG,
			       "node %u has %u arrays of %u CUs; the limit is %d arrays of 32",
			       info->node, arrays, info->cu_per_sa, KFDPROF_MAX_ARRAYS);
	return 0;
}

/* Return: how many arrays the route knows; 0 if its answer is impossible. */
static uint32_t follow(const struct route *route, const struct kfdprof_gpu *gpu, int render_fd,
		       struct kfdprof_cu_map *map)
{
	uint32_t known = 0, active;

	*map = (struct kfdprof_cu_map){
		.source = route->source,
		.target = gpu->info.target,
		.xcc_count = gpu->info.xcc_count,
		.se_per_xcc = gpu->info.se_per_xcc,
		.sa_per_se = gpu->info.sa_per_se,
		.cu_per_sa = gpu->info.cu_per_sa,
		.cu_count = gpu->info.cu_count,
	};
	route->read(gpu, render_fd, map);
	for (uint32_t array = 0; array < kp_array_count(map); array++) {
		if (!map->known[array])
			map->active[array] = 0;
		if (map->active[array] & ~low_bits(map->cu_per_sa))
			return 0;
		known += map->known[array];
	}
	active = kp_active_cu_count(map);
	/* Only the query speaks for one partition; the topology splits the card's total evenly. */
	map->complete = known == kp_array_count(map) &&
			(active == map->cu_count || (route->source == KFDPROF_CU_SOURCE_CU_BITMAP &&
						     !gpu->traits->single_die));
	return active ? known : 0;
}

int kfdprof_cu_map_read(const struct kfdprof_gpu *gpu, enum kfdprof_cu_source source,
			struct kfdprof_cu_map *map, struct kfdprof_error *error)
{
	auto_close int render_fd = kp_gpu_open_render_node(gpu, NULL);
	uint32_t most_known = 0;
	int err = check_shape(&gpu->info, error);

	if (err)
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		struct kfdprof_cu_map candidate;
		uint32_t known;

		if (source && routes[i].source != source)
			continue;
		known = follow(&routes[i], gpu, render_fd, &candidate);
		if (known && candidate.complete) {
			*map = candidate;
			return 0;
		}
		if (known > most_known) {
			*map = candidate;
			most_known = known;
		}
	}
	if (!most_known)
		return failure(error, -ENODATA, "%s the active CUs of node %u",
			       gpu->handle->captured ? "the capture's cache entries do not give"
						     : "neither the render node nor sysfs gives",
			       gpu->info.node);
	return 0;
}

int kfdprof_cu_map(struct kfdprof_gpu *gpu, const struct kfdprof_cu_map **out,
		   struct kfdprof_error *error)
{
	struct kfdprof_cu_map *map, *earlier = NULL;
	int err;

	if (!gpu->cu_map) {
		map = malloc(sizeof(*map));
		if (!map)
			return no_memory(error);
		err = kfdprof_cu_map_read(gpu, 0, map, error);
		if (err || !atomic_compare_exchange_strong(&gpu->cu_map, &earlier, map))
			free(map);
		if (err)
			return err;
	}
	*out = gpu->cu_map;
	return 0;
}
