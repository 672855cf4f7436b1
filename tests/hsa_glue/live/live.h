/* SPDX-License-Identifier: MIT */
/* For tests that are themselves the HSA application. */
#pragma once

#include <stdatomic.h>

#include <kfdprof/fakekfd_gpu.h>
#include <kfdprof/hsa_context.h>
#include <kfdprof/hsa_tool.h>

#include "hsa_glue/aql.h"
#include "tests/clients/hsa_app.h"
#include "tests/support/test.h"

#define PATIENT_MS 120000
#define NO_SIGNAL ((hsa_signal_t){ 0 })

enum live_kernel {
	EMPTY,
	SAXPY,
	REDUCE,
	SCALE
};

extern struct kfdprof_hsa *hsa;
extern struct gpu *gpus;
extern struct kfdprof_error error;

/* Once in a process: MI210 cards, which every ROCr knows. */
void live_boot(unsigned int cards);

/* Starts ROCr, loads the kernels on every GPU, and opens `hsa`. */
void live_open(uint32_t flags);
void live_close(void);

/* The same for a cmocka group, with the library loaded as a tool. */
int live_set_up(void **state);
int live_tear_down(void **state);

/* The smallest that ROCr makes, so that it often fills. */
hsa_queue_t *new_queue(unsigned int gpu);

/* The next three need this in HSA_TOOLS_LIB, as only a tool is shown ROCr's table. */
#define other_tool() build_path("tests/hsa_glue/tools/other_tool.so")
void ***api_table(void);
hsa_queue_t *new_intercept_queue(unsigned int gpu, uint32_t size);
void add_interceptor(hsa_queue_t *queue, __typeof__(kfdprof_hsa_rewrite) *handler, void *data);

union kh_packet kernel_packet(unsigned int gpu, enum live_kernel kernel, hsa_signal_t done);
void place_packet(hsa_queue_t *queue, uint64_t index, const union kh_packet *packet);
void send_packet(hsa_queue_t *queue, union kh_packet packet);
#define launch(queue, gpu, kernel, done) send_packet(queue, kernel_packet(gpu, kernel, done))

/* Waits for all that was sent to @queue. */
void drain(hsa_queue_t *queue);

/* A context on the GPUs in @gpu_mask, with these kfdprof_hsa_context_opts. */
#define new_context(gpu_mask, ...) \
	create_context(gpu_mask, (struct kfdprof_hsa_context_opts){ __VA_ARGS__ })
struct kfdprof_hsa_context *create_context(uint64_t gpu_mask, struct kfdprof_hsa_context_opts opts);
struct kfdprof_hsa_context *started(struct kfdprof_hsa_context *context);
void flush(struct kfdprof_hsa_context *context);

struct fakekfd_gpu_activity activity_of(unsigned int gpu);

/* A `completed` callback that keeps the first few dispatches. */
struct log {
	atomic_uint count;
	struct kfdprof_hsa_dispatch dispatches[8];
};
void log_dispatch(void *data, const struct kfdprof_hsa_dispatch *dispatch);
#define LOG_TO(log) .user = &(log), .completed = log_dispatch

/* Until let_go(), every dispatch of SAXPY runs without ending. */
void hold_saxpy(void);
void await_held(unsigned int count);
void let_go(void);
