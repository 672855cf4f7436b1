/* SPDX-License-Identifier: MIT */
/*
 * A queue made with nothing but KFD ioctls, so that tests reach GPUs that no ROCr here knows. Any
 * failure fails the test. Close it before the fake is reset; a process that has used one cannot
 * start ROCr on that GPU until then.
 */
#pragma once

#include <kfdprof/fakekfd_gpu.h>
#include <kfdprof/queue.h>
#include <uapi/kfd_memory.h>
#include <uapi/kfd_queues.h>

#include "tests/support/test.h"

#define RAW_RING_BYTES 16384

struct raw_queue {
	struct kfdprof_queue queue; /* what the library takes */
	int kfd, render;
	uint32_t gpu_id, target; /* gfx_target_version */
	uint32_t id, doorbell_id;
	struct kfd_create_queue_args args;
	struct raw_control *control;
	char *ring;
	uint64_t *doorbells;
	uint64_t written; /* in AQL packets, PM4 dwords or SDMA bytes */
	uint64_t errors_before;
	struct raw_buffer *buffers;
	size_t buffer_count, buffer_capacity;
	uint64_t code_address; /* where raw_load_kernels() put the code object */
	const char *code_file;
};

/* @gpu counts the fake's GPU nodes. */
struct raw_queue *raw_queue_open(unsigned int gpu);
void raw_queue_close(struct raw_queue *queue);

/* The same in two steps, between which queue->args may be changed. Returns 0 or a negative errno.
 */
struct raw_queue *raw_queue_prepare(unsigned int gpu, enum kfd_queue_type type);
int raw_queue_create(struct raw_queue *queue);

/* Zeroed memory at the same address for host and GPU. It goes with the queue. */
void *raw_alloc(struct raw_queue *queue, size_t size);
void raw_free(struct raw_queue *queue, void *memory);
uint64_t raw_handle(const struct raw_queue *queue, const void *memory);

/* Loads a code object as a runtime would; NULL for tests/kernels. Sets queue->code_address. */
void raw_load_kernels(struct raw_queue *queue, const char *path);

/* The address of a kernel's descriptor. Loads tests/kernels if nothing is loaded. */
uint64_t raw_kernel(struct raw_queue *queue, const char *name);

/* A kernel without a name, whose code lies 256 bytes past the descriptor that this returns. */
uint64_t raw_kernel_from_code(struct raw_queue *queue, const void *code, size_t size,
			      unsigned int wave_size);

struct raw_dispatch {
	uint64_t kernel;
	uint32_t grid[3];      /* in work-items; 0 stands for 1 */
	uint16_t workgroup[3]; /* 0 stands for 256, 1 and 1 */
	uint32_t lds_bytes;
	const void *arguments;
	bool extended; /* gfx1250's packet; the grid must be whole workgroups */
};

/* These queue a packet, and return its index without waiting. */
#define raw_dispatch(queue, ...) raw_send_dispatch(queue, &(struct raw_dispatch){ __VA_ARGS__ })
uint64_t raw_send_dispatch(struct raw_queue *queue, const struct raw_dispatch *dispatch);
uint64_t raw_send_packet(struct raw_queue *queue, const uint32_t packet[16]); /* adds a signal */

/* For PM4 and SDMA queues: appends to the ring and rings the doorbell. */
void raw_send_words(struct raw_queue *queue, const uint32_t *words, size_t count);

/* Waits for all that was sent. Returns 0; -EIO after a queue error; -ETIMEDOUT. */
int raw_wait(struct raw_queue *queue, uint32_t timeout_ms, struct kfdprof_error *error);

/* Waits, and fails the test unless all goes well. */
void raw_finish(struct raw_queue *queue);

/* Runs PM4 as an indirect buffer and waits. Returns as raw_wait(). */
int raw_run_pm4(struct raw_queue *queue, const uint32_t *words, size_t count,
		struct kfdprof_error *error);

/* When the last packet started and ended, in 100 MHz ticks. */
void raw_last_times(const struct raw_queue *queue, uint64_t *start, uint64_t *end);

/* The totals of the queue's GPU. */
struct fakekfd_gpu_activity raw_activity(const struct raw_queue *queue);
