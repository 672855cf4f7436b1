/* SPDX-License-Identifier: MIT */
/*
 * Between the command processor and the profiling hardware in fakekfd/hw. Every hook runs on the
 * one engine thread of the process, under the lock that keeps memory and queues still; the
 * services may be called only from a hook. Times are CLOCK_MONOTONIC nanoseconds.
 */
#pragma once

#include "fakekfd/part.h"

struct fk_queue;

/* A physical CU. @se counts within its XCC, @xcc within its node. */
struct fk_cu {
	uint8_t xcc, se, sa, cu;
};

/* A kernel as it lies in GPU memory. */
struct fk_kernel {
	uint64_t serial;  /* never reused: a key for caches */
	const char *name; /* the symbol without ".kd"; "" if it has none */
	uint64_t descriptor_address;
	uint32_t descriptor[16];
	uint64_t entry_address;
	const void *code; /* at the entry; valid while a dispatch of it runs */
	size_t code_size; /* of its symbol, else up to the end of the allocation */
	unsigned int wave_size;
	bool built_in; /* a runtime's copy or fill kernel */
};

struct fk_dispatch {
	struct fk_queue *queue;
	const struct fk_gpu *gpu;
	const struct fk_kernel *kernel;
	uint32_t queue_id;
	uint32_t doorbell_id;
	uint64_t packet_id;    /* the read index */
	uint32_t packet_slot;  /* the same, modulo the ring's size */
	uint32_t counted_xccs; /* where the queue's COMPUTE_PERFCOUNT_ENABLE is set */

	uint32_t grid[3];	/* in work-items */
	uint32_t group_size[3]; /* in work-items */
	uint32_t groups[3];
	uint32_t lds_bytes, scratch_bytes;
	uint32_t waves_per_group; /* of a full one; see fk_dispatch_group_waves() */
	uint64_t group_count, wave_count;

	/*
	 * The CUs that harvesting and the queue's mask leave, XCC varying fastest, then SE, array
	 * and CU. Workgroup w, counted with x fastest, runs on cus[w % cu_count].
	 */
	const struct fk_cu *cus;
	const uint64_t *cu_waves; /* how many waves each of them gets */
	unsigned int cu_count;
	uint64_t placement_serial; /* equal serials mean equal grids, cus and cu_waves */

	uint64_t start_ns, end_ns;
	uint64_t hw[16]; /* the hooks' own; zero at the start */
};

/* Which copies of a register a packet addresses. */
struct fk_register_access {
	struct fk_queue *queue;
	const struct fk_gpu *gpu;
	unsigned int xcc;
	uint32_t gfx_index; /* that XCC's GRBM_GFX_INDEX */
};

/* Hooks. */

/* Starts each uninterrupted run of register accesses, for all of which fk_gpu_lock() is held. */
void fk_hw_enter(const struct fk_gpu *gpu);

/*
 * Called for each XCC that the packet runs on, with an absolute dword address; SH registers too,
 * but not GRBM_GFX_INDEX. Returning false leaves the access to the plain register file.
 */
bool fk_hw_write(const struct fk_register_access *access, uint32_t reg, uint32_t value);
bool fk_hw_read(const struct fk_register_access *access, uint32_t reg, uint32_t *value);

/*
 * A queue runs one dispatch at a time; queues overlap. Advance is called at least once, then about
 * every millisecond or sooner. The dispatch completes once it returns true with @now_ns at or past
 * end_ns. Cancel ends it instead if the queue goes first.
 */
void fk_hw_dispatch_begin(struct fk_dispatch *dispatch);
bool fk_hw_dispatch_advance(struct fk_dispatch *dispatch, uint64_t now_ns);
void fk_hw_dispatch_cancel(struct fk_dispatch *dispatch);

/* Services. */

/* The GPU's timestamp counter, which runs at 100 MHz. */
static inline uint64_t fk_gpu_ticks(uint64_t ns)
{
	return ns / 10;
}

/* Workgroups at the edge of a grid may be short. */
unsigned int fk_dispatch_group_waves(const struct fk_dispatch *dispatch, uint64_t group);

/* Where the host reaches @size bytes at a GPU address; NULL unless all are mapped on @gpu. */
void *fk_gpu_memory(const struct fk_gpu *gpu, uint64_t address, uint64_t size);

/* How many bytes of its allocation lie at and after @address; 0 if it is not mapped. */
uint64_t fk_gpu_memory_extent(const struct fk_gpu *gpu, uint64_t address);

/* The memory address last given to SET_TRAP_HANDLER. */
uint64_t fk_gpu_trap_memory(const struct fk_gpu *gpu);

/* Stores @value in the amd_signal_t at @address and fires its event. False if it is not mapped. */
bool fk_gpu_signal_store(const struct fk_gpu *gpu, uint64_t address, int64_t value);

/* An SH register of the queue, by absolute address. */
uint32_t fk_queue_sh_register(const struct fk_queue *queue, unsigned int xcc, uint32_t reg);

/* Halts the queue with a message, and tells its runtime that a packet was unsupported. */
printf_like(2, 3) void fk_queue_unsupported(struct fk_queue *queue, const char *format, ...);
