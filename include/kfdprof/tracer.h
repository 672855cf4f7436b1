/* SPDX-License-Identifier: MIT */
/*
 * Recording thread traces (ATT) on gfx9, gfx11, gfx12 and gfx1250. A tracer owns one GPU's trace
 * buffer and the streams that use it. Either run the streams yourself around a kernel, under a
 * claim, or let kfdprof_tracer_start() trace the whole device. One thread may use it at a time.
 */
#ifndef KFDPROF_TRACER_H
#define KFDPROF_TRACER_H

#include <kfdprof/claim.h>
#include <kfdprof/queue.h>
#include <kfdprof/trace_params.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kfdprof_tracer;

/**
 * kfdprof_tracer_create() - check the options and allocate. Holds nothing and writes no register.
 * @gpu: borrowed, like @queue, which must be on it; both must outlive the tracer
 * @opts: NULL for defaults; not kept after the call
 * @out: release with kfdprof_tracer_destroy(), once the GPU has finished with its streams
 *
 * Return: 0; as kfdprof_trace_params_resolve(); the queue's error.
 */
int kfdprof_tracer_create(struct kfdprof_gpu *gpu, struct kfdprof_queue *queue,
			  const struct kfdprof_trace_opts *opts, struct kfdprof_tracer **out,
			  struct kfdprof_error *error);

/** kfdprof_tracer_destroy() - stop and free. In a forked child it only frees; NULL is harmless. */
void kfdprof_tracer_destroy(struct kfdprof_tracer *tracer);

/** The streams for one choice of target. Owned by the tracer and never changed. */
struct kfdprof_trace_program {
	struct kfdprof_trace_params params;
	struct kfdprof_stream start;
	struct kfdprof_stream stop;
};

/**
 * kfdprof_tracer_program() - the streams for tracing a queue. Allocates only for a new target.
 * @queue_mask: the queue's CU mask; NULL for the one in the tracer's options
 *
 * Return: as kfdprof_tracer_create().
 */
int kfdprof_tracer_program(struct kfdprof_tracer *tracer,
			   const struct kfdprof_queue_mask *queue_mask,
			   const struct kfdprof_trace_program **out, struct kfdprof_error *error);

enum kfdprof_code_event {
	KFDPROF_CODE_PRESENT, /* it was loaded before the trace began */
	KFDPROF_CODE_LOADED,
	KFDPROF_CODE_UNLOADED,
};

/** Tells a trace's reader where a code object lies, so that addresses can be matched to code. */
struct kfdprof_code_marker {
	uint64_t id;	       /* not 0 */
	uint64_t load_address; /* of ELF address 0 */
	uint64_t size;
	enum kfdprof_code_event event;
};

/**
 * kfdprof_tracer_marker() - a stream that writes @marker into every running trace of the GPU
 * @out: lives as long as the tracer. Asking again gives the same one.
 */
int kfdprof_tracer_marker(struct kfdprof_tracer *tracer, const struct kfdprof_code_marker *marker,
			  struct kfdprof_stream *out, struct kfdprof_error *error);

/** What one shader engine wrote. Its .att file is @header followed by @data. */
struct kfdprof_se_trace {
	const void *data; /* in the tracer's buffer, until the next start */
	size_t size;
	uint8_t header[8];
	size_t header_size; /* 0 after gfx9 */
	uint32_t se;	    /* as in the SE mask */
	bool full;	    /* the rest of the trace is missing */
	bool faulted;	    /* the GPU could not write to the buffer */
};

/** A finished trace. Owned by the tracer, until its next one; grows at the end. */
struct kfdprof_trace {
	const struct kfdprof_trace_params *params;
	const struct kfdprof_se_trace *ses;
	size_t se_count;
	uint32_t caveats; /* enum kfdprof_caveat */
};

/** kfdprof_tracer_read() - the trace, once @program's stop stream has run. Allocates nothing. */
const struct kfdprof_trace *kfdprof_tracer_read(struct kfdprof_tracer *tracer,
						const struct kfdprof_trace_program *program);

/**
 * kfdprof_tracer_start() - claim the GPU and trace whatever runs on it, from the tracer's queue
 * @opts: NULL for defaults
 *
 * Return: 0; -EALREADY; the error of kfdprof_claim_acquire(), with no register written; the
 * queue's error. Nothing stays held after a failure.
 */
int kfdprof_tracer_start(struct kfdprof_tracer *tracer, const struct kfdprof_claim_opts *opts,
			 struct kfdprof_error *error);

/** kfdprof_tracer_mark() - write a marker now. Return: 0; -EINVAL if stopped; -ECHILD. */
int kfdprof_tracer_mark(struct kfdprof_tracer *tracer, const struct kfdprof_code_marker *marker,
			struct kfdprof_error *error);

/**
 * kfdprof_tracer_stop() - end the trace and release the claim
 *
 * Return: 0; -EINVAL if stopped; -ECHILD; the queue's error, with the claim released all the same.
 */
int kfdprof_tracer_stop(struct kfdprof_tracer *tracer, const struct kfdprof_trace **out,
			struct kfdprof_error *error);

#ifdef __cplusplus
}
#endif
#endif
