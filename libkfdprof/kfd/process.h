/* SPDX-License-Identifier: MIT */
/*
 * The library's only global state. The kernel keeps holds per process and does not count them, so
 * all handles share one table that does. A forked child starts with an empty one.
 */
#pragma once

#include "libkfdprof/kfd/driver.h"
#include "libkfdprof/kfd/gpu.h"

struct kp_hold;

/* Both operations run under the process lock. */
struct kp_hold_type {
	const char *name;
	enum kp_hold_kind kind;
	bool per_partition; /* else one hold serves the whole card */
	/* Called for every new reference; hold->refs is 0 for the first. */
	int (*take)(struct kfdprof_gpu *gpu, struct kp_hold *hold, struct kfdprof_error *error);
	/* Called after the last reference. The hold is forgotten even if this fails. */
	int (*drop)(struct kfdprof_gpu *gpu, struct kp_hold *hold, struct kfdprof_error *error);
};

struct kp_hold {
	struct kp_hold *next;
	const struct kp_hold_type *type;
	uint64_t place;
	uint32_t refs;
	uint32_t gpu_id; /* the partition that the kernel was told about */
	bool borrowed;	 /* other code in this process took it, so it is not ours to drop */
	int fd;		 /* closed with the hold, and in a forked child; or -1 */
	uint32_t drm_context;
};

void kp_process_attach(void);

/* Drops what the handle's GPUs still hold. The last handle closes /dev/kfd. */
void kp_process_detach(struct kfdprof *handle);

/* The process's /dev/kfd, opened on first use and valid while @gpu is. */
int kp_process_driver(const struct kfdprof_gpu *gpu, const struct kp_driver **driver,
		      struct kfdprof_error *error);

int kp_hold_get(struct kfdprof_gpu *gpu, const struct kp_hold_type *type,
		struct kfdprof_error *error);
int kp_hold_put(struct kfdprof_gpu *gpu, const struct kp_hold_type *type,
		struct kfdprof_error *error);

/* As kp_hold_get(), but tries again for up to @wait_ms while the answer is -EBUSY. */
int kp_hold_wait(struct kfdprof_gpu *gpu, const struct kp_hold_type *type, uint32_t wait_ms,
		 struct kfdprof_error *error);

/* Copies out the process's hold of this kind that covers @gpu. False if there is none. */
bool kp_hold_peek(const struct kfdprof_gpu *gpu, enum kp_hold_kind kind, struct kp_hold *copy);

/* For take and drop, which already have the process lock. */
struct kp_hold *kp_hold_find(const struct kfdprof_gpu *gpu, enum kp_hold_kind kind);
const struct kp_driver *kp_hold_driver(void);
