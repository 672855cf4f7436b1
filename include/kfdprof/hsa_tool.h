/* SPDX-License-Identifier: MIT */
/*
 * Getting between an application and its queues. ROCr allows that only to a tool that it loads
 * during hsa_init(), so there are three ways in:
 *
 *   - a library named in HSA_TOOLS_LIB calls kfdprof_hsa_attach() from its OnLoad();
 *   - a program names libkfdprof-hsa itself there, or calls kfdprof_hsa_request_load(), and later
 *     calls kfdprof_hsa_open();
 *   - a profiler that intercepts queues already opens with KFDPROF_HSA_OWN_INTERCEPTION, and
 *     passes their packets to kfdprof_hsa_rewrite().
 */
#ifndef KFDPROF_HSA_TOOL_H
#define KFDPROF_HSA_TOOL_H

#include <kfdprof/hsa.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * kfdprof_hsa_attach() - start intercepting, from a tool's OnLoad()
 * @api_table: OnLoad()'s first argument
 * @out: release with kfdprof_hsa_detach(), from OnUnload()
 *
 * On failure the table is untouched: report the message and return false, and the application runs
 * on. ROCr calls OnUnload() from the last hsa_shut_down(), which many programs never make, and
 * OnLoad() again at the next hsa_init().
 *
 * Return: 0; -ELIBBAD if the table is of an unknown version.
 */
int kfdprof_hsa_attach(void *api_table, const struct kfdprof_hsa_opts *opts,
		       struct kfdprof_hsa **out, struct kfdprof_error *error);

/** kfdprof_hsa_detach() - destroy the tool's contexts and queues first. NULL is harmless. */
void kfdprof_hsa_detach(struct kfdprof_hsa *hsa);

/**
 * kfdprof_hsa_request_load() - have the next hsa_init() load this library as a tool
 *
 * Adds to the environment, so call it while no other thread reads that.
 *
 * Return: 0, also if it is loaded already; -EALREADY if ROCr has started without it.
 */
int kfdprof_hsa_request_load(struct kfdprof_error *error);

/**
 * kfdprof_hsa_intercepting() - whether contexts will see dispatches
 *
 * Return: 0; -EALREADY if the request came after hsa_init(); -ENOLINK if ROCr never loaded the
 * tool; -ELIBBAD if its table was refused. The message says what to change.
 */
int kfdprof_hsa_intercepting(const struct kfdprof_hsa *hsa, struct kfdprof_error *error);

/** The rewriting of one queue's packets. */
struct kfdprof_hsa_rewriter;

/** As hsa_amd_queue_intercept_packet_writer. */
typedef void (*kfdprof_hsa_packet_writer)(const void *packets, uint64_t count);

/**
 * kfdprof_hsa_rewriter_create() - prepare to rewrite a queue that the caller intercepts
 * @hsa_queue: the hsa_queue_t from hsa_amd_queue_intercept_create()
 * @out: release with kfdprof_hsa_rewriter_destroy(), just after the queue
 */
int kfdprof_hsa_rewriter_create(const struct kfdprof_hsa_agent *agent, void *hsa_queue,
				struct kfdprof_hsa_rewriter **out, struct kfdprof_error *error);

/**
 * kfdprof_hsa_rewrite() - show packets to the running contexts, and write what they make of them
 * @rewriter: a struct kfdprof_hsa_rewriter, which one thread uses at a time
 *
 * The signature is that of hsa_amd_queue_intercept_handler. It may wait for room in the hardware
 * queue, and on ROCm 7 it may call @writer more than once.
 */
void kfdprof_hsa_rewrite(const void *packets, uint64_t count, uint64_t first_index, void *rewriter,
			 kfdprof_hsa_packet_writer writer);

/**
 * kfdprof_hsa_rewriter_masked() - say that hsa_amd_queue_cu_set_mask() has set the queue's mask
 * @rewriter: NULL does nothing
 *
 * The arguments are that call's. Tracing needs them to choose a CU that the queue's waves reach.
 */
void kfdprof_hsa_rewriter_masked(struct kfdprof_hsa_rewriter *rewriter, uint32_t bit_count,
				 const uint32_t *words);

/** kfdprof_hsa_rewriter_destroy() - dispatches that have not finished complete as abandoned */
void kfdprof_hsa_rewriter_destroy(struct kfdprof_hsa_rewriter *rewriter);

/**
 * kfdprof_hsa_executable_frozen() - name an executable's kernels, for a caller of the rewriter
 *
 * Call it after hsa_executable_freeze(), before the code object readers are destroyed.
 */
int kfdprof_hsa_executable_frozen(struct kfdprof_hsa *hsa, uint64_t executable,
				  struct kfdprof_error *error);

/** kfdprof_hsa_executable_destroying() - call it before hsa_executable_destroy() */
void kfdprof_hsa_executable_destroying(struct kfdprof_hsa *hsa, uint64_t executable);

/** kfdprof_hsa_signal_destroying() - call it before hsa_signal_destroy() */
void kfdprof_hsa_signal_destroying(struct kfdprof_hsa *hsa);

#ifdef __cplusplus
}
#endif
#endif
