/* SPDX-License-Identifier: MIT */
/*
 * How the library reaches a GPU. It builds PM4 streams and decodes results but owns no queue:
 * libkfdprof-hsa and libkfdprof-kmt implement this interface, and so can any runtime.
 */
#ifndef KFDPROF_QUEUE_H
#define KFDPROF_QUEUE_H

#include <stddef.h>
#include <stdint.h>

#include <kfdprof/error.h>

#ifdef __cplusplus
extern "C" {
#endif

enum kfdprof_memory_use {
	KFDPROF_MEMORY_COMMANDS, /* the command processor executes it */
	KFDPROF_MEMORY_RESULTS,	 /* the GPU writes a little, and the host reads it uncached */
	KFDPROF_MEMORY_TRACE,	 /* the GPU writes a lot */
};

/** Page-aligned memory that both the host and the GPU can reach. */
struct kfdprof_buffer {
	void *host;
	uint64_t gpu_address;
	size_t size;
};

/** PM4 packets in GPU-visible memory, to be run as one indirect buffer. */
struct kfdprof_stream {
	const uint32_t *host;
	uint64_t gpu_address;
	uint32_t dwords;
};

/** An implementation puts this first in a struct of its own. One thread submits at a time. */
struct kfdprof_queue {
	const struct kfdprof_queue_ops *ops;
};

/** Each operation returns 0 or a negative errno, and fills @error unless that is NULL. */
struct kfdprof_queue_ops {
	size_t size; /* sizeof(*ops) */
	int (*allocate)(struct kfdprof_queue *queue, enum kfdprof_memory_use use, size_t size,
			struct kfdprof_buffer *buffer, struct kfdprof_error *error);
	void (*release)(struct kfdprof_queue *queue, struct kfdprof_buffer *buffer);
	/* Runs @stream after everything submitted before it. */
	int (*submit)(struct kfdprof_queue *queue, const struct kfdprof_stream *stream,
		      struct kfdprof_error *error);
	/* Waits until all that was submitted has run and its writes are visible; -ETIMEDOUT. */
	int (*wait)(struct kfdprof_queue *queue, uint32_t timeout_ms, struct kfdprof_error *error);
};

/**
 * kfdprof_stream_to_aql() - the 64-byte vendor packet that runs @stream on an AQL queue
 * @completion_signal: an hsa_signal_t's handle, or 0
 *
 * The packet has the barrier bit and system-scope fences. Copy its first dword to the ring last.
 */
void kfdprof_stream_to_aql(const struct kfdprof_stream *stream, uint64_t completion_signal,
			   uint32_t packet[16]);

#ifdef __cplusplus
}
#endif
#endif
