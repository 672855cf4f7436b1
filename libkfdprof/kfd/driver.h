/* SPDX-License-Identifier: MIT */
/* An open /dev/kfd, and the dialect of the PROFILER request that it speaks. */
#pragma once

#include <uapi/kfd_profiler.h>

#include "common/api.h"

struct kp_dialect {
	const char *name;
	unsigned long request;
	uint8_t payload_offset;
	/* Locking hangs the kernel if the GPU has a queue, and a fixed build cannot be told apart.
	 */
	bool lock_deadlocks;
	/* Profiler versions are not one sequence across the two trees. 0 means never. */
	uint32_t lock_ungates_since;
	uint32_t dispatch_log_since;
};

struct kp_driver {
	int fd;
	struct kfd_version_args version;
	const struct kp_dialect *dialect; /* NULL if there is no PROFILER request */
	uint32_t profiler_version;
};

/* Opens the device and asks what it speaks. Allocates nothing, so a forked child may call it. */
int kp_driver_open(struct kp_driver *out, struct kfdprof_error *error);

/* These return 0 or the kernel's negative errno. */
int kp_driver_call(const struct kp_driver *driver, unsigned long request, void *args);
int kp_driver_pmc(const struct kp_driver *driver, uint32_t gpu_id, bool lock);
int kp_driver_ptl(const struct kp_driver *driver, uint32_t gpu_id, bool hold);

/* Whether @request has a handler, found without running it. Only for requests with arguments. */
bool kp_driver_implements(const struct kp_driver *driver, unsigned long request);

/* Return: 0, or -ENOTTY if the driver has no PROFILER request. */
int kp_driver_require_profiler(const struct kp_driver *driver, struct kfdprof_error *error);

static inline bool kp_driver_has(const struct kp_driver *driver, uint32_t since)
{
	return since && driver->profiler_version >= since;
}
