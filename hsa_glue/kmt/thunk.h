/* SPDX-License-Identifier: MIT */
/*
 * libhsakmt, the "thunk", loaded at run time. Its header moves and its structs change between
 * releases, so the little that we use, and that has not changed since ROCm 5.2, is declared here.
 */
#pragma once

#include <kfdprof/kmt.h>

enum {
	KMT_ALREADY_OPEN = 22, /* a status; 0 is success */
	KMT_QUEUE_AQL = 21,
	KMT_PRIORITY_NORMAL = 0,
	KMT_HOST_NODE = 0,
};

enum kmt_memory_flag {
	KMT_NON_PAGED = 1 << 0,
	KMT_HOST_ACCESS = 1 << 6,
	KMT_EXECUTABLE = 1 << 12,
	KMT_NO_NUMA_BIND = 1 << 16,
	KMT_UNCACHED = 1 << 17,
};

struct kmt_system {
	uint32_t node_count;
	uint32_t rest[15];
};

struct kmt_queue_resource {
	uint64_t id;
	uint64_t *doorbell;
	uint64_t *write_index;
	uint64_t *read_index;
	int64_t *error_reason;
	uint64_t room_to_grow[3];
};

/* The flags are structs of bit fields, which are passed as these integers are. */
struct kmt_thunk {
	int (*hsaKmtOpenKFD)(void);
	int (*hsaKmtAcquireSystemProperties)(struct kmt_system *system);
	int (*hsaKmtReleaseSystemProperties)(void);
	int (*hsaKmtGetNodeProperties)(uint32_t node, void *properties);
	int (*hsaKmtAllocMemory)(uint32_t node, uint64_t size, uint32_t flags, void **memory);
	int (*hsaKmtFreeMemory)(void *memory, uint64_t size);
	int (*hsaKmtMapMemoryToGPUNodes)(void *memory, uint64_t size, uint64_t *gpu_address,
					 uint32_t flags, uint64_t node_count, uint32_t *nodes);
	int (*hsaKmtUnmapMemoryToGPU)(void *memory);
	int (*hsaKmtCreateQueue)(uint32_t node, int type, uint32_t percentage, int priority,
				 void *ring, uint64_t ring_size, void *event,
				 struct kmt_queue_resource *resource);
	int (*hsaKmtDestroyQueue)(uint64_t id);
};

extern struct kmt_thunk thunk;

/* Loads and starts a libhsakmt that is new enough for @gpu, and gives its number for that node. */
int kmt_thunk_open(const struct kfdprof_gpu *gpu, uint32_t *node, struct kfdprof_error *error);

/* Evaluates to 0, or to -EIO with @error filled. */
#define thunk_call(error, name, ...)                                                          \
	({                                                                                    \
		int status_ = thunk.name(__VA_ARGS__);                                        \
		status_ ? failure(error, -EIO, "libhsakmt's " #name " failed with status %d", \
				  status_)                                                    \
			: 0;                                                                  \
	})
