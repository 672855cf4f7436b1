/* SPDX-License-Identifier: MIT */
/*
 * libkfdprof-hsa: kfdprof inside a process that runs ROCr. It binds to the ROCr that is already
 * loaded and is linked to none. HSA handles appear as their uint64_t `handle` member.
 *
 * Every call may be made from any thread. In a forked child, calls on the parent's objects give
 * -ECHILD, and those that release something do nothing.
 */
#ifndef KFDPROF_HSA_H
#define KFDPROF_HSA_H

#include <kfdprof/gpu.h>
#include <kfdprof/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The process's one binding to ROCr. Every open and attach refers to the same object. */
struct kfdprof_hsa;

enum kfdprof_hsa_flag {
	/* If no ROCr is loaded, load the one in $ROCM_PATH, in /opt/rocm, or on the library path.
	 */
	KFDPROF_HSA_LOAD_RUNTIME = 1 << 0,
	/* Save memory: keep no copy of code objects, unless another user of the binding wants one.
	 */
	KFDPROF_HSA_NO_CODE_IMAGES = 1 << 1,
	/*
	 * Switch wave counting on in every queue created from now on, so that a monitor without
	 * the device lock sees this process's work. Needs <kfdprof/hsa_tool.h>.
	 */
	KFDPROF_HSA_COUNT_WAVES = 1 << 2,
	/* The caller will pass packets to kfdprof_hsa_rewrite(), so contexts may start. */
	KFDPROF_HSA_OWN_INTERCEPTION = 1 << 3,
};

struct kfdprof_hsa_opts {
	size_t size;	/* sizeof(*opts) */
	uint32_t flags; /* enum kfdprof_hsa_flag */
};

/**
 * kfdprof_hsa_open() - bind to ROCr, and keep it initialised until kfdprof_hsa_close()
 * @opts: NULL for defaults; not kept after the call
 *
 * Calls hsa_init(), so a tool's OnLoad() must use kfdprof_hsa_attach() instead.
 *
 * Return: 0; -ELIBACC if no ROCr is loaded; -ELIBBAD if it lacks a call; -EIO if it fails to start.
 */
int kfdprof_hsa_open(const struct kfdprof_hsa_opts *opts, struct kfdprof_hsa **out,
		     struct kfdprof_error *error);

/** kfdprof_hsa_close() - destroy the contexts and queues made from @hsa first. NULL is harmless. */
void kfdprof_hsa_close(struct kfdprof_hsa *hsa);

/** One of ROCr's GPU agents. Owned by the binding; grows at the end. */
struct kfdprof_hsa_agent {
	uint64_t handle;	 /* hsa_agent_t */
	struct kfdprof_gpu *gpu; /* NULL if KFD's topology has no such GPU, as under WSL */
	uint32_t index;		 /* among ROCr's GPUs, after ROCR_VISIBLE_DEVICES */
	uint32_t hsa_node;	 /* ROCr's node number, which need not be the kernel's */
	char name[64];		 /* "gfx942" */
};

size_t kfdprof_hsa_agent_count(const struct kfdprof_hsa *hsa);

/** kfdprof_hsa_agent_at() - the agent whose `index` is @index, or NULL past the last */
const struct kfdprof_hsa_agent *kfdprof_hsa_agent_at(const struct kfdprof_hsa *hsa, size_t index);

/** kfdprof_hsa_agent_by_handle() - NULL if @handle is not a GPU agent */
const struct kfdprof_hsa_agent *kfdprof_hsa_agent_by_handle(const struct kfdprof_hsa *hsa,
							    uint64_t handle);

/** kfdprof_hsa_agent_by_gpu() - @gpu may be of any handle. NULL if ROCr does not show it. */
const struct kfdprof_hsa_agent *kfdprof_hsa_agent_by_gpu(const struct kfdprof_hsa *hsa,
							 const struct kfdprof_gpu *gpu);

/**
 * kfdprof_hsa_queue_open() - a private queue, which contexts neither see nor serialize
 * @out: release with kfdprof_hsa_queue_close()
 *
 * The hardware queue is made at the first submission, so one that only allocates costs nothing.
 * Its buffers may be used by every queue of @agent, and are zeroed.
 */
int kfdprof_hsa_queue_open(const struct kfdprof_hsa_agent *agent, struct kfdprof_queue **out,
			   struct kfdprof_error *error);

/** kfdprof_hsa_queue_close() - release its buffers first. NULL is harmless. */
void kfdprof_hsa_queue_close(struct kfdprof_queue *queue);

#ifdef __cplusplus
}
#endif
#endif
