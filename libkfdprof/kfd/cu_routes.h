/* SPDX-License-Identifier: MIT */
/* The ways to learn which CUs are active. */
#pragma once

#include "libkfdprof/kfd/gpu.h"

/*
 * Each is given a map that has the GPU's shape and no CU, and marks the arrays that it is sure of
 * as known. @render_fd is negative if the render node cannot be opened.
 */
void kp_cus_from_bitmap_query(const struct kfdprof_gpu *gpu, int render_fd,
			      struct kfdprof_cu_map *map);
void kp_cus_from_dev_info(const struct kfdprof_gpu *gpu, int render_fd, struct kfdprof_cu_map *map);
void kp_cus_from_caches(const struct kfdprof_gpu *gpu, int render_fd, struct kfdprof_cu_map *map);

/* The kernel's table has this many rows and columns; more SEs than rows are folded. */
#define KP_CU_TABLE_SIDE 4

static inline uint32_t kp_array_count(const struct kfdprof_cu_map *map)
{
	return map->xcc_count * map->se_per_xcc * map->sa_per_se;
}

uint32_t kp_active_cu_count(const struct kfdprof_cu_map *map);
