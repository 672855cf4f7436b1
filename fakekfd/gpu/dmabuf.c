// SPDX-License-Identifier: MIT
/*
 * dma-buf, as far as ROCr's virtual memory calls need it, and with them hipMallocAsync(): a process
 * exports an allocation, imports it on its render nodes, and maps parts of it where it likes.
 */
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "fakekfd/gpu/memory.h"

#define LOWEST_ADDRESS (16 * FK_PAGE_SIZE)
#define NAME_PREFIX "fakekfd-dmabuf-"

struct view {
	struct fk_buffer buffer; /* first, so that the page tables lead back here */
	LIST_ENTRY(view) link;
};

/* A buffer as one GPU's render node holds it. Its handle there is the buffer's id. */
struct fk_import {
	LIST_ENTRY(fk_import) link;
	struct fk_device *device;
	struct fk_buffer *buffer;
	LIST_HEAD(, view) views;
};

struct text {
	char chars[80];
};

/* Ids are used again, but places in the memory file never are. */
static struct text name_of(const struct fk_buffer *buffer)
{
	struct text name;

	snprintf(name.chars, sizeof(name.chars), NAME_PREFIX "%u-%d-%" PRIx64 ".", buffer->id,
		 getpid(), buffer->file_offset);
	return name;
}

static struct text path_of(int fd)
{
	struct text path;

	snprintf(path.chars, sizeof(path.chars), "/proc/self/fd/%d", fd);
	return path;
}

/* The descriptor is an empty file with the buffer's name and size. Being write-only, it cannot be
 * mapped. */
int fk_export_dmabuf(struct fk_call *call)
{
	struct kfd_export_dmabuf_args *args = call->args;
	const struct fk_buffer *buffer = fk_buffer_by_handle(args->handle);
	auto_close int file = -1;
	int fd;

	if (!buffer)
		return -EINVAL;
	if (!fk_buffer_has_own_pages(buffer))
		return -EPERM;
	file = memfd_create(name_of(buffer).chars, MFD_CLOEXEC);
	if (file < 0 || ftruncate(file, (off_t)buffer->size))
		return -errno;
	fd = open(path_of(file).chars, O_WRONLY | (int)(args->flags & O_CLOEXEC));
	if (fd < 0)
		return -errno;
	args->fd = fd;
	return 0;
}

static int find_exported(int fd, struct fk_buffer **buffer)
{
	char target[2 * sizeof(struct text)] = "";
	const char *name;

	if (readlink(path_of(fd).chars, target, sizeof(target) - 1) < 0)
		return -EBADF;
	name = strstr(target, NAME_PREFIX);
	if (!name)
		return -EINVAL;
	*buffer = fk_buffer_by_id(strtoul(name + strlen(NAME_PREFIX), NULL, 10));
	if (*buffer && strstr(name, name_of(*buffer).chars))
		return 0;
	fk_warn("a dma-buf of another process, or of memory since freed, is not modelled");
	return -EINVAL;
}

static struct fk_import *find_import(const struct fk_call *call, uint32_t handle)
{
	const struct fk_buffer *buffer = fk_buffer_by_id(handle);
	struct fk_import *import = buffer ? LIST_FIRST(&buffer->imports) : NULL;

	while (import && import->device->gpu != fk_render_gpu(call->fd, NULL))
		import = LIST_NEXT(import, link);
	return import;
}

int fk_prime_fd_to_handle(struct fk_call *call)
{
	struct drm_prime_handle *args = call->args;
	uint32_t open_id = 0;
	struct fk_device *device = fk_device_of(fk_render_gpu(call->fd, &open_id));
	struct fk_import *import;
	struct fk_buffer *buffer;
	int err = find_exported(args->fd, &buffer);

	if (err)
		return err;
	if (!device->has_vm || device->vm_open_id != open_id) {
		fk_warn("imports are modelled only on the render node that ACQUIRE_VM was given");
		return -EINVAL;
	}
	args->handle = buffer->id;
	if (find_import(call, buffer->id))
		return 0;
	import = malloc(sizeof(*import));
	if (!import)
		return -ENOMEM;
	*import = (struct fk_import){ .device = device, .buffer = buffer };
	LIST_INSERT_HEAD(&buffer->imports, import, link);
	buffer->references++;
	return 0;
}

int fk_gem_mmap(struct fk_call *call)
{
	union drm_amdgpu_gem_mmap *args = call->args;
	const struct fk_import *import = find_import(call, args->in.handle);

	if (!import)
		return -ENOENT;
	args->out.addr_ptr = fk_buffer_mmap_offset(import->buffer);
	return 0;
}

static int map_view(struct fk_import *import, const struct drm_amdgpu_gem_va *args)
{
	struct fk_buffer *whole = import->buffer;
	struct view *view;
	int err;

	if (!args->map_size || (args->offset_in_bo | args->map_size) % FK_PAGE_SIZE ||
	    args->map_size > whole->size || args->offset_in_bo > whole->size - args->map_size)
		return -EINVAL;
	view = malloc(sizeof(*view));
	if (!view)
		return -ENOMEM;
	view->buffer = (struct fk_buffer){
		.address = args->va_address,
		.size = args->map_size,
		.flags = whole->flags & ~KFD_MEMORY_WRITABLE,
		.host = fk_buffer_host(whole) + args->offset_in_bo,
		.whole = whole,
	};
	if (args->flags & AMDGPU_VM_PAGE_WRITEABLE)
		view->buffer.flags |= KFD_MEMORY_WRITABLE;
	err = fk_buffer_map(import->device, &view->buffer);
	if (err)
		free(view);
	else
		LIST_INSERT_HEAD(&import->views, view, link);
	return err;
}

static int unmap_view(struct fk_import *import, uint64_t address)
{
	struct fk_buffer *mapped = fk_buffer_at(import->device, address);
	struct view *view = (struct view *)mapped;

	if (!mapped || mapped->whole != import->buffer || mapped->address != address)
		return -ENOENT;
	fk_buffer_unmap(import->device, mapped);
	LIST_REMOVE(view, link);
	free(view);
	return 0;
}

int fk_gem_va(struct fk_call *call)
{
	const struct drm_amdgpu_gem_va *args = call->args;
	struct fk_import *import = find_import(call, args->handle);

	fk_describe(call, "op=%u size=%zu", args->operation, (size_t)args->map_size);
	if (args->va_address < LOWEST_ADDRESS || args->flags & AMDGPU_VM_PAGE_PRT ||
	    (args->operation != AMDGPU_VA_OP_MAP && args->operation != AMDGPU_VA_OP_UNMAP))
		return -EINVAL;
	if (!import)
		return -ENOENT;
	return args->operation == AMDGPU_VA_OP_MAP ? map_view(import, args)
						   : unmap_view(import, args->va_address);
}

static void free_import(struct fk_import *import)
{
	for (struct view *view = LIST_FIRST(&import->views), *next; view; view = next) {
		next = LIST_NEXT(view, link);
		free(view);
	}
	free(import);
}

int fk_gem_close(struct fk_call *call)
{
	const struct drm_gem_close *args = call->args;
	struct fk_import *import = find_import(call, args->handle);
	struct view *view;

	if (!import)
		return -EINVAL;
	LIST_FOREACH(view, &import->views, link)
	fk_buffer_unmap(import->device, &view->buffer);
	LIST_REMOVE(import, link);
	fk_buffer_put(import->buffer);
	free_import(import);
	return 0;
}

void fk_imports_forget(struct fk_buffer *buffer)
{
	for (struct fk_import *import = LIST_FIRST(&buffer->imports), *next; import;
	     import = next) {
		next = LIST_NEXT(import, link);
		free_import(import);
	}
}
