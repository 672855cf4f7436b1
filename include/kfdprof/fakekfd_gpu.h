/* SPDX-License-Identifier: MIT */
/*
 * Controls for the fake's GPU. It does not execute shaders: a dispatch takes a modelled time, and
 * does whatever C function is attached to its kernel. Link with -lfakekfd.
 *
 * Settings apply to the calling process and to dispatches that start after the call. A program
 * that cannot be changed takes durations from its environment instead:
 *
 *	FAKEKFD_DURATIONS='*=50us;gemm*=2ms'
 *
 * A pattern is a shell wildcard for the kernel's symbol, mangled and without ".kd". The last one
 * that matches wins. The runtimes' own copy and fill kernels match none. Any thread may call these.
 */
#ifndef KFDPROF_FAKEKFD_GPU_H
#define KFDPROF_FAKEKFD_GPU_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A physical CU, and how many of a dispatch's waves it gets. @se counts within the XCC. */
struct fakekfd_cu_load {
	uint32_t xcc, se, sa, cu;
	uint64_t waves;
};

/** What a body is told. It is valid until the body returns. */
struct fakekfd_dispatch {
	const char *kernel;
	uint32_t gpu_id;
	uint32_t queue_id;     /* the driver's */
	uint64_t packet_id;    /* the packet's index in its queue */
	uint32_t grid[3];      /* in work-items */
	uint32_t workgroup[3]; /* in work-items */
	uint64_t waves;
	const struct fakekfd_cu_load *cus; /* those that get any, in the order of dealing */
	size_t cu_count;
	const void *arguments; /* NULL if the kernel takes none */
	size_t arguments_size;
};

typedef void fakekfd_kernel_body(const struct fakekfd_dispatch *dispatch, void *context);

/**
 * fakekfd_kernel_set_duration() - make every dispatch of the matching kernels last @ns
 * Return: 0; -EINVAL without a pattern or above an hour; -ENOMEM.
 */
int fakekfd_kernel_set_duration(const char *pattern, uint64_t ns);

/**
 * fakekfd_kernel_set_body() - run @body once for each dispatch of the matching kernels
 * @body: NULL for none
 *
 * The body starts with the dispatch, on a thread of its own. It may block, which holds up its
 * queue and no other. The dispatch completes when the body has returned and its time is up; its
 * timestamps stay the modelled ones.
 *
 * Return: 0; -EINVAL without a pattern; -ENOMEM.
 */
int fakekfd_kernel_set_body(const char *pattern, fakekfd_kernel_body *body, void *context);

/** fakekfd_kernel_reset() - forget the durations and bodies set through these calls */
void fakekfd_kernel_reset(void);

/**
 * fakekfd_gpu_memory() - where the host reaches @size bytes at an address of a GPU
 *
 * For the pointers among a kernel's arguments: a program's own mapping of VRAM may be inaccessible.
 *
 * Return: a pointer that is valid until the memory is unmapped; NULL unless all of it is mapped.
 */
void *fakekfd_gpu_memory(uint32_t gpu_id, uint64_t address, size_t size);

/** What this process has had one GPU do. */
struct fakekfd_gpu_activity {
	uint64_t dispatches;	  /* started, not counting the runtimes' own kernels */
	uint64_t running;	  /* of those, how many have not ended */
	uint64_t most_running;	  /* at one time */
	uint64_t streams;	  /* PM4 indirect buffers started by AQL packets */
	uint64_t register_writes; /* by PM4, counted once for each XCC */
	uint64_t queue_errors;
	char last_error[200];
};

/**
 * fakekfd_gpu_activity() - read a GPU's totals
 * Return: 0, or -ENODEV.
 */
int fakekfd_gpu_activity(uint32_t gpu_id, struct fakekfd_gpu_activity *activity);

#ifdef __cplusplus
}
#endif
#endif
