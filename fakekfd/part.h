/* SPDX-License-Identifier: MIT */
/* Between the driver and the parts that play the GPU: how they plug in, and what they may ask. */
#pragma once

#include <sys/types.h>

#include "fakekfd/machine.h"

/* Marks a function of the public control API. Everything else is hidden. */
#define fk_export __attribute__((visibility("default")))

/* One ioctl in progress. */
struct fk_call {
	void *args;  /* a copy, padded with zeros to the kernel's size; copied back afterwards */
	size_t size; /* what the caller's request gave */
	void *user_args;
	int fd;
	const char *name;
	size_t detail_length;
	char detail[200];
};

struct fk_ioctl {
	const char *name; /* for the log and for faults: "create_queue" */
	uint32_t request; /* the kernel's own, which gives the size and the direction */
	bool fast;	  /* the argument pointer is checked only for null */
	/* Runs with no lock held, and may block. Returns 0 or a negative errno. */
	int (*handle)(struct fk_call *call);
	/* Optional, for a request with operations: their names, as "spm.acquire", ended by NULL. */
	const char *const *operations;
	/* Optional: names the operation and describes the input, before any fault is injected. */
	void (*decode)(struct fk_call *call);
};

/* Any member may be NULL. */
struct fk_part {
	const struct fk_ioctl *ioctls;	   /* of /dev/kfd, ended by a row without a name */
	const struct fk_ioctl *drm_ioctls; /* of the render nodes, likewise */
	/* @gpu is NULL for /dev/kfd, else the render node's. Returns 0 or a negative errno. */
	int (*mmap)(const struct fk_gpu *gpu, void **address, size_t length, int protection,
		    int flags, uint64_t offset);
	/* From munmap() of any memory, so under anyone's locks, and perhaps before any boot. */
	void (*unmapped)(uint64_t start, uint64_t size);
	/* In the child of a fork, whose only thread this is and which owns nothing. */
	void (*forked)(void);
	/*
	 * The machine is being replaced: drop all that this process has, pointers to GPUs and areas
	 * included. Other processes of the run are told at their next call.
	 */
	void (*reset)(void);
	/* In the process that asked for it. The others see fk_gpu_resets() rise. */
	void (*gpu_reset)(const struct fk_gpu *gpu);
	/* This process has started or stopped a sampler. */
	void (*sampling_changed)(const struct fk_gpu *gpu);
};

extern const struct fk_part fk_gpu_part;
extern const struct fk_part fk_hw_part;

/* The machine. Pointers last until the reset hook. */
const struct fk_machine *fk_machine(void);

/* NULL if there is none, or the device cgroup hid it when this process first opened /dev/kfd. */
const struct fk_gpu *fk_gpu_by_id(uint32_t gpu_id);

/* The GPU behind a render node, or NULL. @open_id is the same for duplicates of one open. */
const struct fk_gpu *fk_render_gpu(int fd, uint32_t *open_id);

/* These return 0 or -EFAULT. Each costs a system call. */
int fk_copy_from_user(void *ours, uint64_t theirs, size_t size);
int fk_copy_to_user(uint64_t theirs, const void *ours, size_t size);

/* Adds "key=value" words to the call's line in the log. */
printf_like(2, 3) void fk_describe(struct fk_call *call, const char *format, ...);

/* Logs something that is not a call. */
printf_like(1, 2) void fk_log(const char *format, ...);

/* Prints "fakekfd: ..." and logs it. The run goes on. */
printf_like(1, 2) void fk_warn(const char *format, ...);

/* The same, but ends this process and fails the run. */
printf_like(1, 2) __attribute__((noreturn)) void fk_fatal(const char *format, ...);

/*
 * Memory that all processes share, for one GPU. It is sparse, starts zeroed, and is zeroed again by
 * a reset of the machine or of the GPU. Always ask for an area with the same size. Cheap after the
 * first call; never fails.
 */
enum fk_area {
	FK_AREA_GPU,
	FK_AREA_HW,
	FK_AREA_COUNT,
};
void *fk_gpu_area(const struct fk_gpu *gpu, enum fk_area area, size_t size);

/* Guards a GPU's areas between threads and processes. Not recursive; survives a killed holder. */
void fk_gpu_lock(const struct fk_gpu *gpu);
void fk_gpu_unlock(const struct fk_gpu *gpu);

/* What the parts tell the driver. It takes queues back by itself when a process dies. */
void fk_vm_acquired(const struct fk_gpu *gpu);

struct fk_queue_birth {
	uint32_t perfcount_changes;
	bool locked;
};
struct fk_queue_birth fk_queue_added(const struct fk_gpu *gpu);
void fk_queue_removed(const struct fk_gpu *gpu);

/* Questions that take no lock and make no system call. */
uint32_t fk_gpu_resets(const struct fk_gpu *gpu);

/* Whether the device lock has switched counting on for a queue. */
bool fk_queue_perfcount(const struct fk_gpu *gpu, struct fk_queue_birth birth);

/* Whether a stable power state, or the driver's clock hold, keeps counter clocks from gating. */
bool fk_counter_clock_forced(const struct fk_gpu *gpu);

/* The interval if this process has started a sampler of @method (KFD_PCS_*), else 0. */
uint64_t fk_sampling_interval(const struct fk_gpu *gpu, uint32_t method);

/* Those answers lag behind a process's death until the next driver call, or this. Not cheap. */
void fk_reap(void);
