/* SPDX-License-Identifier: MIT */
/* What this process has on one GPU. Everything here needs the engine's lock. */
#pragma once

#include <kfdprof/fakekfd_gpu.h>
#include <uapi/kfd_queues.h>

#include "fakekfd/gpu/engine.h"

#define FK_RECENT_BUFFERS 64
#define FK_DOORBELL_BYTES (KFD_DOORBELL_COUNT * sizeof(uint64_t))

struct fk_device {
	const struct fk_gpu *gpu;
	bool has_vm;
	uint32_t vm_open_id;
	uint64_t vram_used;
	uint64_t trap_memory;
	void *mappings; /* a tsearch tree of struct fk_buffer */
	struct fk_buffer *recent[FK_RECENT_BUFFERS];
	struct fk_buffer *doorbells, *mmio;
	struct fk_queue *gws_owner;
	void *kernels;	     /* a tsearch tree */
	uint64_t code_epoch; /* rises when code in memory may have changed */
	struct fakekfd_gpu_activity activity;
};

struct fk_device *fk_device_of(const struct fk_gpu *gpu);

/* NULL if the process cannot see such a GPU. */
struct fk_device *fk_device_by_id(uint32_t gpu_id);

/* Returns 0; -EINVAL for an unknown GPU; -ENODEV before ACQUIRE_VM. */
int fk_device_bind(uint32_t gpu_id, struct fk_device **device);

/* The same for the kernel's older calls, which turn that -ENODEV into -ESRCH. */
int fk_device_bind_process(uint32_t gpu_id, struct fk_device **device);

/* Whether any GPU has an allocation mapped in the range. */
bool fk_any_device_maps(uint64_t address, uint64_t size);

/* Whether page faults are retried, which puts the whole address space within a GPU's reach. */
bool fk_xnack_enabled(void);

void fk_devices_forget(void);

int fk_get_apertures(struct fk_call *call);
int fk_acquire_vm(struct fk_call *call);
int fk_set_memory_policy(struct fk_call *call);
int fk_set_scratch_backing(struct fk_call *call);
int fk_get_tile_config(struct fk_call *call);
int fk_set_trap_handler(struct fk_call *call);
int fk_set_xnack_mode(struct fk_call *call);
int fk_get_clock_counters(struct fk_call *call);
