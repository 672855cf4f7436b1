/* SPDX-License-Identifier: MIT */
/* Allocations and each GPU's view of them. Everything here needs the engine's lock. */
#pragma once

#include <sys/queue.h>

#include <uapi/kfd_memory.h>

#include "fakekfd/gpu/device.h"

struct fk_buffer {
	uint64_t address, size;
	uint32_t flags;
	char *host; /* our own view, since the client's may be PROT_NONE; see fk_buffer_host() */
	uint64_t file_offset;
	struct fk_device *owner;
	unsigned int map_count;
	unsigned int queue_count; /* of queues that live in it */
	bool holds_events;
	uint32_t id;
	unsigned int references; /* KFD's handle, and each import */
	bool freed;		 /* KFD's handle has gone */
	LIST_HEAD(, fk_import) imports;
	struct fk_buffer *whole; /* if this is only a part of one, mapped through a render node */
};

/* A run of GPU addresses that is contiguous on the host. It is empty if they are not mapped. */
struct fk_span {
	char *host;
	uint64_t size;
	bool writable;
	bool in_file; /* holes can be punched in it */
};

char *fk_buffer_host(struct fk_buffer *buffer);
struct fk_buffer *fk_buffer_by_handle(uint64_t handle);
struct fk_buffer *fk_buffer_by_id(uint64_t id);
uint64_t fk_buffer_mmap_offset(const struct fk_buffer *buffer);
void fk_buffer_put(struct fk_buffer *buffer);

/* Whether its memory is the fake's, and not the client's or a device's. */
static inline bool fk_buffer_has_own_pages(const struct fk_buffer *buffer)
{
	return !(buffer->flags & (KFD_MEMORY_USERPTR | KFD_MEMORY_DOORBELL | KFD_MEMORY_MMIO));
}

int fk_buffer_map(struct fk_device *device, struct fk_buffer *buffer);
int fk_buffer_unmap(struct fk_device *device, struct fk_buffer *buffer);
struct fk_buffer *fk_buffer_at(struct fk_device *device, uint64_t address);
struct fk_buffer *fk_buffer_in(struct fk_device *device, uint64_t address, uint64_t size);

/* What lies at and after @address. It may stop short after @wanted bytes. */
struct fk_span fk_span_at(struct fk_device *device, uint64_t address, uint64_t wanted);

/* The device's doorbell page, made on first use; NULL without memory. */
uint64_t *fk_doorbells(struct fk_device *device);

/* The page that the driver makes for events if the process brings none; NULL without memory. */
struct fk_buffer *fk_own_event_page(void);

bool fk_host_range_exists(uint64_t address, uint64_t size);

static inline uint64_t fk_mmap_offset(enum kfd_mmap_type type, uint32_t gpu_id)
{
	return (uint64_t)type << KFD_MMAP_TYPE_SHIFT | (uint64_t)gpu_id << KFD_MMAP_GPU_SHIFT;
}

void fk_mappings_forget(struct fk_device *device);
void fk_device_memory_forget(struct fk_device *device);
void fk_memory_forget(void);

int fk_alloc_memory(struct fk_call *call);
int fk_free_memory(struct fk_call *call);
int fk_map_memory(struct fk_call *call);
int fk_unmap_memory(struct fk_call *call);
int fk_available_memory(struct fk_call *call);
int fk_memory_mmap(const struct fk_gpu *gpu, void **address, size_t length, int protection,
		   int flags, uint64_t offset);

/* dma-buf, within one process. */
int fk_export_dmabuf(struct fk_call *call);
int fk_prime_fd_to_handle(struct fk_call *call);
int fk_gem_mmap(struct fk_call *call);
int fk_gem_va(struct fk_call *call);
int fk_gem_close(struct fk_call *call);
void fk_imports_forget(struct fk_buffer *buffer);

/* Shared virtual memory: ordinary memory of the process that a GPU has been given access to. */
int fk_svm(struct fk_call *call);
struct fk_span fk_svm_span_at(const struct fk_device *device, uint64_t address, uint64_t wanted);
void fk_svm_forget(void);

/* These three do without the engine's lock. */
void fk_svm_unmapped(uint64_t start, uint64_t size);
void fk_svm_lock(void);
void fk_svm_unlock(void);
