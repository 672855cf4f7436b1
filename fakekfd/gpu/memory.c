// SPDX-License-Identifier: MIT
/* Allocations. All of them live in one sparse file, so that nothing costs memory until touched. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <uapi/kfd_events.h>

#include "fakekfd/gpu/memory.h"

#define VRAM_GRANULE (2U << 20)
/* An mmap offset of a render node holds the buffer's id above this bit. */
#define OFFSET_ID_SHIFT 40

static struct {
	int file;
	uint64_t file_size;
	struct fk_buffer **buffers; /* by id, less one */
	size_t count, capacity, lowest_free;
	uint64_t system_used;
	struct fk_buffer *event_page;
} memory = { .file = -1 };

/* Advice that changes nothing, and fails if any page of the range is unmapped. */
bool fk_host_range_exists(uint64_t address, uint64_t size)
{
	uint64_t lead = address % FK_PAGE_SIZE;

	return address + size >= address &&
	       !madvise((void *)(address - lead), size + lead, MADV_NORMAL);
}

static int grow_file(uint64_t size, uint64_t *offset)
{
	struct rlimit limit;

	if (memory.file < 0)
		memory.file = memfd_create("fakekfd-gpu", MFD_CLOEXEC);
	/* Growing past the limit would raise SIGXFSZ. */
	if (memory.file < 0 || getrlimit(RLIMIT_FSIZE, &limit) ||
	    memory.file_size + size > limit.rlim_cur ||
	    ftruncate(memory.file, (off_t)(memory.file_size + size)))
		return -ENOMEM;
	*offset = memory.file_size;
	memory.file_size += size;
	return 0;
}

char *fk_buffer_host(struct fk_buffer *buffer)
{
	if (unlikely(!buffer->host)) {
		void *host = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED,
				  memory.file, (off_t)buffer->file_offset);

		if (host == MAP_FAILED)
			fk_fatal("cannot map %zu bytes of GPU memory: %m", (size_t)buffer->size);
		buffer->host = host;
	}
	return buffer->host;
}

static void drop_buffer(struct fk_buffer *buffer)
{
	if (!buffer)
		return;
	fk_imports_forget(buffer);
	if (buffer->host && fk_buffer_has_own_pages(buffer))
		munmap(buffer->host, buffer->size);
	free(buffer);
}

/* Pages of the driver's own, which have no handle. */
static struct fk_buffer *driver_pages(struct fk_buffer **pages, uint64_t size, int fill)
{
	uint64_t offset;

	if (*pages || grow_file(size, &offset))
		return *pages;
	*pages = calloc(1, sizeof(**pages));
	if (!*pages)
		return NULL;
	**pages = (struct fk_buffer){ .size = size, .file_offset = offset };
	memset(fk_buffer_host(*pages), fill, size);
	return *pages;
}

uint64_t *fk_doorbells(struct fk_device *device)
{
	struct fk_buffer *pages = driver_pages(&device->doorbells, FK_DOORBELL_BYTES, 0xff);

	return pages ? (uint64_t *)pages->host : NULL;
}

struct fk_buffer *fk_own_event_page(void)
{
	return driver_pages(&memory.event_page, KFD_SIGNAL_EVENT_LIMIT * sizeof(uint64_t), 0xff);
}

struct fk_buffer *fk_buffer_by_id(uint64_t id)
{
	return id && id <= memory.count ? memory.buffers[id - 1] : NULL;
}

struct fk_buffer *fk_buffer_by_handle(uint64_t handle)
{
	struct fk_buffer *buffer = fk_buffer_by_id((uint32_t)handle);

	if (!buffer || buffer->freed || buffer->owner->gpu->gpu_id != handle >> 32)
		return NULL;
	return buffer;
}

uint64_t fk_buffer_mmap_offset(const struct fk_buffer *buffer)
{
	return (uint64_t)buffer->id << OFFSET_ID_SHIFT;
}

static int find_free_id(uint64_t *id)
{
	while (memory.lowest_free < memory.count && memory.buffers[memory.lowest_free])
		memory.lowest_free++;
	if (memory.lowest_free == memory.count) {
		if (array_reserve(memory.buffers, memory.capacity, memory.count + 1))
			return -ENOMEM;
		memory.buffers[memory.count++] = NULL;
	}
	*id = memory.lowest_free + 1;
	return 0;
}

static uint64_t *usage_of(const struct fk_buffer *buffer)
{
	return buffer->flags & KFD_MEMORY_VRAM ? &buffer->owner->vram_used : &memory.system_used;
}

static bool fits(const struct fk_buffer *buffer)
{
	uint64_t limit = buffer->flags & KFD_MEMORY_VRAM
				 ? buffer->owner->gpu->vram_size
				 : (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);

	return buffer->size <= limit - MIN(limit, *usage_of(buffer));
}

static int share_driver_pages(struct fk_buffer *buffer, const struct fk_buffer *pages)
{
	if (!pages)
		return -ENOMEM;
	buffer->host = pages->host;
	return buffer->size == pages->size ? 0 : -EINVAL;
}

static int back_buffer(struct fk_buffer *buffer, uint64_t user_pointer)
{
	struct fk_device *device = buffer->owner;

	if (buffer->flags & KFD_MEMORY_DOORBELL) {
		fk_doorbells(device);
		return share_driver_pages(buffer, device->doorbells);
	}
	if (buffer->flags & KFD_MEMORY_MMIO)
		return share_driver_pages(buffer, driver_pages(&device->mmio, FK_PAGE_SIZE, 0));
	if (!(buffer->flags & (KFD_MEMORY_VRAM | KFD_MEMORY_GTT | KFD_MEMORY_USERPTR)))
		return -EINVAL;
	if (!fits(buffer))
		return -ENOMEM;
	if (fk_buffer_has_own_pages(buffer))
		return grow_file(buffer->size, &buffer->file_offset);
	if (!user_pointer || user_pointer % FK_PAGE_SIZE)
		return -EINVAL;
	buffer->host = (char *)user_pointer;
	return fk_host_range_exists(user_pointer, buffer->size) ? 0 : -EFAULT;
}

int fk_alloc_memory(struct fk_call *call)
{
	struct kfd_alloc_args *args = call->args;
	struct fk_buffer *buffer;
	struct fk_device *device;
	uint64_t id;
	int err;

	fk_describe(call, "gpu_id=%u size=%zu flags=%#x", args->gpu_id, (size_t)args->size,
		    args->flags);
	if (!args->size)
		return -EINVAL;
	err = fk_device_bind(args->gpu_id, &device);
	if (err)
		return err;
	if (args->flags & KFD_MEMORY_MAPPED_TWICE) {
		fk_warn("allocations that are mapped twice, as gfx8's rings are, are not modelled");
		return -EINVAL;
	}
	if (args->size > BIT(OFFSET_ID_SHIFT) || find_free_id(&id))
		return -ENOMEM;
	buffer = malloc(sizeof(*buffer));
	if (!buffer)
		return -ENOMEM;
	*buffer = (struct fk_buffer){
		.address = args->address,
		.size = ROUND_UP(args->size, FK_PAGE_SIZE),
		.flags = args->flags,
		.owner = device,
		.id = id,
		.references = 1,
	};
	err = back_buffer(buffer, args->mmap_offset);
	if (err) {
		free(buffer);
		return err;
	}
	memory.buffers[id - 1] = buffer;
	*usage_of(buffer) += buffer->size;
	args->handle = (uint64_t)args->gpu_id << 32 | id;
	args->mmap_offset = args->flags & KFD_MEMORY_MMIO
				    ? fk_mmap_offset(KFD_MMAP_MMIO, args->gpu_id)
				    : fk_buffer_mmap_offset(buffer);
	return 0;
}

void fk_buffer_put(struct fk_buffer *buffer)
{
	size_t index = buffer->id - 1;

	if (--buffer->references)
		return;
	if (fk_buffer_has_own_pages(buffer))
		fallocate(memory.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  (off_t)buffer->file_offset, (off_t)buffer->size);
	*usage_of(buffer) -= buffer->size;
	drop_buffer(buffer);
	memory.buffers[index] = NULL;
	memory.lowest_free = MIN(memory.lowest_free, index);
}

int fk_free_memory(struct fk_call *call)
{
	const struct kfd_free_args *args = call->args;
	struct fk_buffer *buffer = fk_buffer_by_handle(args->handle);

	if (!buffer)
		return -EINVAL;
	if (buffer->holds_events)
		return -EPERM;
	if (buffer->map_count)
		return -EBUSY;
	buffer->freed = true;
	fk_buffer_put(buffer);
	return 0;
}

int fk_available_memory(struct fk_call *call)
{
	struct kfd_available_args *args = call->args;
	const struct fk_device *device = fk_device_by_id(args->gpu_id);

	if (!device)
		return -EINVAL;
	args->bytes = (device->gpu->vram_size - device->vram_used) / VRAM_GRANULE * VRAM_GRANULE;
	return 0;
}

static const struct fk_buffer *kfd_pages_at(uint64_t offset)
{
	struct fk_device *device = fk_device_by_id(bit_field(offset, 61, KFD_MMAP_GPU_SHIFT));

	switch (offset >> KFD_MMAP_TYPE_SHIFT) {
	case KFD_MMAP_EVENTS:
		return memory.event_page;
	case KFD_MMAP_DOORBELL:
		return device && fk_doorbells(device) ? device->doorbells : NULL;
	case KFD_MMAP_MMIO:
		return device ? driver_pages(&device->mmio, FK_PAGE_SIZE, 0) : NULL;
	default:
		return NULL;
	}
}

int fk_memory_mmap(const struct fk_gpu *gpu, void **address, size_t length, int protection,
		   int flags, uint64_t offset)
{
	const struct fk_buffer *buffer =
		gpu ? fk_buffer_by_id(offset >> OFFSET_ID_SHIFT) : kfd_pages_at(offset);
	void *mapped;

	if (!buffer || offset & low_bits(OFFSET_ID_SHIFT) || length > buffer->size)
		return -EINVAL;
	if (!gpu && buffer != memory.event_page && length != buffer->size)
		return -EINVAL;
	if (!fk_buffer_has_own_pages(buffer))
		return -EPERM;
	mapped = mmap(*address, length, protection, flags, memory.file, (off_t)buffer->file_offset);
	if (mapped == MAP_FAILED)
		return -errno;
	*address = mapped;
	return 0;
}

void fk_device_memory_forget(struct fk_device *device)
{
	fk_mappings_forget(device);
	drop_buffer(device->doorbells);
	drop_buffer(device->mmio);
}

void fk_memory_forget(void)
{
	for (size_t i = 0; i < memory.count; i++)
		drop_buffer(memory.buffers[i]);
	drop_buffer(memory.event_page);
	free(memory.buffers);
	close_descriptor(&memory.file);
	memset(&memory, 0, sizeof(memory));
	memory.file = -1;
}
