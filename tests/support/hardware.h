/* SPDX-License-Identifier: MIT */
/* A fake GPU with a queue and a kernel on it, for tests of profiling that need no runtime. */
#pragma once

#include <kfdprof/code.h>
#include <kfdprof/counter_defs.h>
#include <kfdprof/fakekfd_gpu.h>
#include <kfdprof/fakekfd_hw.h>
#include <kfdprof/sampler.h>

#include "tests/support/machine.h"
#include "tests/support/raw_queue.h"

#define RIG_KERNEL_NS 20000

struct rig {
	struct kfdprof_gpu *gpu;
	const struct kfdprof_gpu_info *info;
	struct raw_queue *queue;
	struct kfdprof_code *code;
	const struct kfdprof_symbol *kernel;
	unsigned int wave_size;
	unsigned int clock_mhz;
};

/*
 * Closes the last rig and boots a machine with these fakekfd_opts, by default in a stable power
 * state. The kernel is "reduce", and nothing is scripted but RIG_KERNEL_NS.
 */
#define rig_boot(...) \
	rig_start((struct fakekfd_opts){ .size = sizeof(struct fakekfd_opts), __VA_ARGS__ })
struct rig *rig_start(struct fakekfd_opts opts);

/* Closes the rig; also happens at exit. */
void rig_close(void);

/* Changes the kernel. */
void rig_load(struct rig *rig, const char *path, const char *name);

/* Queues a one-dimensional dispatch on any queue of the rig's GPU. */
void rig_launch(const struct rig *rig, struct raw_queue *queue, uint32_t items,
		uint16_t group_size);

/* The same on the rig's own queue, and waits. */
void rig_dispatch(const struct rig *rig, uint32_t items, uint16_t group_size);

/* One counter's total over a dispatch, by the library's streams. NAN if the GPU lacks its block. */
double rig_count(const struct rig *rig, struct kfdprof_defs *defs, const char *name,
		 uint32_t items);

/* Zeroed memory that the GPU sees at an address of the caller's choice. */
void *rig_alloc_at(const struct rig *rig, uint64_t gpu_address, size_t size);

static inline uint64_t rig_cycles(const struct rig *rig, uint64_t ns)
{
	return ns * rig->clock_mhz / 1000;
}

/* ROCr's sample buffer: this header, then two halves of 64-byte records. */
struct trap_buffer {
	uint64_t claimed;
	uint32_t capacity, reserved;
	struct {
		uint32_t completed, watermark;
		int64_t *signal; /* its value is signal[1] */
	} halves[2];
	uint64_t padding[2];
	uint32_t records[][16];
};

/* Starts sampling as ROCr does, into @count buffers: one, or one for each XCC. Returns them. */
struct trap_buffer **rig_start_sampling(const struct rig *rig, enum kfdprof_sample_method method,
					uint64_t interval, uint32_t capacity, unsigned int count);
