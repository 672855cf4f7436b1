// SPDX-License-Identifier: MIT
#include "hsa_glue/sample/overrun.h"

#define OVERRUN_FACTOR 4
#define BUFFER_HEADER 64
#define PAGE 4096
#define BLOCK ((uintptr_t)2 << 20)

static hsa_status_t find_fine_grained(hsa_amd_memory_pool_t pool, void *found)
{
	uint32_t flags = 0;

	rocr.hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
	if (flags != HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
		return HSA_STATUS_SUCCESS;
	*(hsa_amd_memory_pool_t *)found = pool;
	return HSA_STATUS_INFO_BREAK;
}

static bool last_plugs_adjoin(const struct kh_plugs *plugs, size_t size)
{
	uintptr_t first;

	if (plugs->count < OVERRUN_FACTOR)
		return false;
	first = (uintptr_t)plugs->memory[plugs->count - OVERRUN_FACTOR];
	for (size_t i = 1; i < OVERRUN_FACTOR; i++)
		if ((uintptr_t)plugs->memory[plugs->count - OVERRUN_FACTOR + i] != first + i * size)
			return false;
	return first % BLOCK + OVERRUN_FACTOR * size <= BLOCK;
}

static void unplug_down_to(struct kh_plugs *plugs, size_t count)
{
	while (plugs->count > count)
		rocr.hsa_amd_memory_pool_free(plugs->memory[--plugs->count]);
}

/* Once four allocations adjoin they are freed, and the allocator makes its first choice again. */
int kh_plug_holes(const struct kfdprof_hsa_agent *agent, size_t buffer_size, struct kh_plugs *plugs,
		  struct kfdprof_error *error)
{
	size_t size = ROUND_UP(buffer_size + BUFFER_HEADER, PAGE);
	hsa_amd_memory_pool_t pool = { 0 };

	plugs->count = 0;
	rocr.hsa_amd_agent_iterate_memory_pools((hsa_agent_t){ agent->handle }, find_fine_grained,
						&pool);
	if (!pool.handle) /* then the application has nothing there either */
		return 0;
	while (plugs->count < KH_OVERRUN_MAX_PLUGS &&
	       !rocr.hsa_amd_memory_pool_allocate(pool, size, 0, &plugs->memory[plugs->count])) {
		plugs->count++;
		if (last_plugs_adjoin(plugs, size)) {
			unplug_down_to(plugs, plugs->count - OVERRUN_FACTOR);
			return 0;
		}
	}
	kh_unplug_holes(plugs);
	return failure(
		error, -ELIBBAD,
		"this ROCr writes past its sample buffer, and there is no free memory to let it: unset HSA_DISABLE_FRAGMENT_ALLOCATOR, or use ROCm 7.0 or later");
}

void kh_unplug_holes(struct kh_plugs *plugs)
{
	unplug_down_to(plugs, 0);
}
