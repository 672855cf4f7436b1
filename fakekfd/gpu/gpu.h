/* SPDX-License-Identifier: MIT */
/*
 * The GPU behind the driver: memory, events, queues and the thread that runs them. This is all
 * that the driver core calls. Its state is per process and starts afresh in a forked child.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fk_node;

/*
 * Handles a KFD request and returns 0 or a negative errno. @args is the driver's own copy: @size
 * bytes from the caller, then zeros up to at least FK_GPU_ARGS_SIZE. Call with no lock held,
 * since some handlers block.
 */
typedef int fk_gpu_handler(void *args, size_t size);
#define FK_GPU_ARGS_SIZE 128

/* NULL unless request @nr is the GPU's. */
fk_gpu_handler *fk_gpu_handler_for(unsigned int nr);

/*
 * Resolves an mmap of /dev/kfd (@render is NULL) or of a render node: on success, map the real
 * descriptor *@fd at *@offset in its place. Returns 0 or a negative errno.
 */
int fk_gpu_resolve_mmap(const struct fk_node *render, size_t length, int *fd, uint64_t *offset);

/* Whether this process has done ACQUIRE_VM on @node. */
bool fk_gpu_has_vm(const struct fk_node *node);

/* The GPU's timestamp counter, which runs at 100 MHz, at a CLOCK_MONOTONIC time. */
static inline uint64_t fk_gpu_ticks(uint64_t ns)
{
	return ns / 10;
}
