// SPDX-License-Identifier: MIT
/* Active CUs from the render node's two queries. */
#include <amdgpu_drm.h>
#include <uapi/amdgpu_cu_bitmap.h>
#include <xf86drm.h>

#include "libkfdprof/kfd/cu_routes.h"

/* The kernel does not say how much it wrote, so whatever it left out reads as zero. */
static bool query(int render_fd, uint32_t what, void *reply, size_t size)
{
	struct drm_amdgpu_info request = {
		.return_pointer = (uintptr_t)reply,
		.return_size = size,
		.query = what,
	};

	memset(reply, 0, size);
	return render_fd >= 0 &&
	       !drmCommandWrite(render_fd, DRM_AMDGPU_INFO, &request, sizeof(request));
}

/* Other patches claim the query's number, so success proves nothing until the shape matches. */
void kp_cus_from_bitmap_query(const struct kfdprof_gpu *gpu, int render_fd,
			      struct kfdprof_cu_map *map)
{
	struct {
		struct amdgpu_cu_bitmap_header header;
		uint32_t arrays[KFDPROF_MAX_ARRAYS];
	} reply;

	if (!query(render_fd, gpu->handle->cu_bitmap_query, &reply, sizeof(reply)) ||
	    reply.header.xcc_count != map->xcc_count || reply.header.se_count != map->se_per_xcc ||
	    reply.header.sa_count != map->sa_per_se ||
	    (uint32_t)__builtin_popcount(reply.header.xcc_mask) != map->xcc_count)
		return;
	for (uint32_t i = 0; i < kp_array_count(map); i++) {
		map->active[i] = reply.arrays[i];
		map->known[i] = true;
	}
}

/* The table describes the card's first XCC, whichever partition is asked. */
void kp_cus_from_dev_info(const struct kfdprof_gpu *gpu, int render_fd, struct kfdprof_cu_map *map)
{
	uint32_t stride = gpu->traits->fold_stride;
	struct drm_amdgpu_info_device device;

	if (gpu->info.partition ||
	    !query(render_fd, AMDGPU_INFO_DEV_INFO, &device, sizeof(device)) ||
	    device.num_shader_engines != map->se_per_xcc ||
	    device.num_shader_arrays_per_engine != map->sa_per_se)
		return;
	if (map->se_per_xcc > KP_CU_TABLE_SIDE && map->sa_per_se > stride)
		return;
	for (uint32_t se = 0; se < map->se_per_xcc; se++) {
		for (uint32_t sa = 0; sa < map->sa_per_se; sa++) {
			uint32_t column = sa + stride * (se / KP_CU_TABLE_SIDE);
			uint32_t array = kfdprof_cu_array(map, 0, se, sa);

			if (column >= KP_CU_TABLE_SIDE)
				continue;
			map->active[array] = device.cu_bitmap[se % KP_CU_TABLE_SIDE][column];
			map->known[array] = true;
		}
	}
}
