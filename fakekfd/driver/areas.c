// SPDX-License-Identifier: MIT
/* Each GPU's shared memory for the parts: a sparse file, mapped when first wanted. */
#include <fcntl.h>
#include <sys/mman.h>

#include "fakekfd/driver/driver.h"

_Static_assert(FK_AREA_COUNT <= ARRAY_SIZE(fk_run->state.area_exists[0]), "areas");

/* They stay mapped across boots, so no thread is ever left with a dangling pointer. */
static _Atomic(void *) mappings[FK_MAX_GPUS][FK_AREA_COUNT];

static int open_area(uint32_t gpu_index, enum fk_area area)
{
	return fk_open_run_file(O_RDWR | O_CLOEXEC, "area-%u-%u", gpu_index, area);
}

static void map_area(uint32_t gpu_index, enum fk_area area, size_t size)
{
	auto_close int fd = open_area(gpu_index, area);
	void *mapping = MAP_FAILED, *none = NULL;

	if (fd >= 0 && !ftruncate(fd, size))
		mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapping == MAP_FAILED)
		fk_fatal("cannot map a GPU's registers in %s: %m", fk_run_folder);
	fk_run->state.area_exists[gpu_index][area] = true;
	if (!atomic_compare_exchange_strong(&mappings[gpu_index][area], &none, mapping))
		munmap(mapping, size);
}

void *fk_gpu_area(const struct fk_gpu *gpu, enum fk_area area, size_t size)
{
	if (unlikely(!mappings[gpu->index][area]))
		map_area(gpu->index, area, size);
	return mappings[gpu->index][area];
}

static void clear_area(uint32_t gpu_index, enum fk_area area)
{
	auto_close int fd = open_area(gpu_index, area);

	if (fd < 0 ||
	    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, lseek(fd, 0, SEEK_END)))
		fk_fatal("cannot clear a GPU's registers in %s: %m", fk_run_folder);
}

void fk_clear_areas(uint32_t gpu_index)
{
	for (int area = 0; area < FK_AREA_COUNT; area++) {
		if (!fk_run->state.area_exists[gpu_index][area])
			continue;
		fk_lock_shared(&fk_run->gpu_mutexes[gpu_index]);
		clear_area(gpu_index, area);
		pthread_mutex_unlock(&fk_run->gpu_mutexes[gpu_index]);
	}
}

void fk_gpu_lock(const struct fk_gpu *gpu)
{
	fk_lock_shared(&fk_run->gpu_mutexes[gpu->index]);
}

void fk_gpu_unlock(const struct fk_gpu *gpu)
{
	pthread_mutex_unlock(&fk_run->gpu_mutexes[gpu->index]);
}
