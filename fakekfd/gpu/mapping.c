// SPDX-License-Identifier: MIT
/* A GPU's page tables: which allocations it can reach, and where the host finds them. */
#include <search.h>

#include "fakekfd/gpu/memory.h"

/* Buffers that overlap compare equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct fk_buffer *a = left, *b = right;

	if (a->address < b->address)
		return b->address - a->address >= a->size ? -1 : 0;
	return a->address - b->address >= b->size;
}

struct fk_buffer *fk_buffer_in(struct fk_device *device, uint64_t address, uint64_t size)
{
	struct fk_buffer **found = tfind(&(struct fk_buffer){ .address = address, .size = size },
					 &device->mappings, compare_ranges);

	return found ? *found : NULL;
}

struct fk_buffer *fk_buffer_at(struct fk_device *device, uint64_t address)
{
	struct fk_buffer **recent = &device->recent[address / FK_PAGE_SIZE % FK_RECENT_BUFFERS];

	if (likely(*recent && address - (*recent)->address < (*recent)->size))
		return *recent;
	return *recent = fk_buffer_in(device, address, 1);
}

struct fk_span fk_span_at(struct fk_device *device, uint64_t address, uint64_t wanted)
{
	struct fk_buffer *buffer = fk_buffer_at(device, address);

	if (unlikely(!buffer))
		return fk_svm_span_at(device, address, wanted);
	return (struct fk_span){
		.host = fk_buffer_host(buffer) + (address - buffer->address),
		.size = buffer->size - (address - buffer->address),
		.writable = buffer->flags & KFD_MEMORY_WRITABLE,
		.in_file = buffer->flags & (KFD_MEMORY_VRAM | KFD_MEMORY_GTT),
	};
}

int fk_buffer_map(struct fk_device *device, struct fk_buffer *buffer)
{
	struct fk_buffer **found;

	if (!buffer->address || buffer->address % FK_PAGE_SIZE || buffer->address >= BIT(47))
		return -EINVAL;
	if (fk_buffer_at(device, buffer->address) == buffer)
		return 0;
	found = tsearch(buffer, &device->mappings, compare_ranges);
	if (!found)
		return -ENOMEM;
	if (*found != buffer)
		return -EINVAL;
	buffer->map_count++;
	return 0;
}

int fk_buffer_unmap(struct fk_device *device, struct fk_buffer *buffer)
{
	if (fk_buffer_at(device, buffer->address) != buffer)
		return -EINVAL;
	if (buffer->queue_count)
		return -EBUSY;
	tdelete(buffer, &device->mappings, compare_ranges);
	memset(device->recent, 0, sizeof(device->recent));
	buffer->map_count--;
	device->code_epoch++;
	return 0;
}

static int for_listed_gpus(struct kfd_map_args *args,
			   int (*apply)(struct fk_device *device, struct fk_buffer *buffer))
{
	struct fk_buffer *buffer = fk_buffer_by_handle(args->handle);
	uint32_t gpu_ids[FK_MAX_GPUS];
	int err;

	if (!args->gpu_count || args->gpu_count > FK_MAX_GPUS || args->done > args->gpu_count)
		return -EINVAL;
	err = fk_copy_from_user(gpu_ids, args->gpu_ids_address,
				args->gpu_count * sizeof(gpu_ids[0]));
	if (err)
		return err;
	if (!fk_gpu_by_id(args->handle >> 32))
		return -EINVAL;
	if (!buffer)
		return -ENOMEM;
	for (; args->done < args->gpu_count; args->done++) {
		struct fk_device *device;

		err = fk_device_bind(gpu_ids[args->done], &device);
		if (!err)
			err = apply(device, buffer);
		if (err)
			return err;
	}
	return 0;
}

int fk_map_memory(struct fk_call *call)
{
	return for_listed_gpus(call->args, fk_buffer_map);
}

int fk_unmap_memory(struct fk_call *call)
{
	return for_listed_gpus(call->args, fk_buffer_unmap);
}

static void keep_buffer(void *buffer unused_arg)
{
}

void fk_mappings_forget(struct fk_device *device)
{
	tdestroy(device->mappings, keep_buffer);
}

void *fk_gpu_memory(const struct fk_gpu *gpu, uint64_t address, uint64_t size)
{
	struct fk_span span = fk_span_at(fk_device_of(gpu), address, size);

	return span.size >= size ? span.host : NULL;
}

uint64_t fk_gpu_memory_extent(const struct fk_gpu *gpu, uint64_t address)
{
	return fk_span_at(fk_device_of(gpu), address, 1).size;
}

fk_export void *fakekfd_gpu_memory(uint32_t gpu_id, uint64_t address, size_t size)
{
	const struct fk_gpu *gpu = fk_gpu_by_id(gpu_id);
	void *host;

	fk_engine_lock();
	host = gpu ? fk_gpu_memory(gpu, address, size) : NULL;
	fk_engine_unlock();
	return host;
}
