// SPDX-License-Identifier: MIT
#include "libkfdprof/kfd/driver.h"

#include <fcntl.h>

#define MAX_INTERRUPTIONS 1000

#define MAINLINE_PAYLOAD offsetof(struct kfd_profiler_mainline_args, version)
#define DKMS_PAYLOAD offsetof(struct kfd_profiler_dkms_args, version)

static const struct kp_dialect dialects[] = {
	{ "mainline", KFD_IOC_PROFILER_MAINLINE, MAINLINE_PAYLOAD, .lock_deadlocks = true,
	  .lock_ungates_since = 2 },
	{ "dkms", KFD_IOC_PROFILER_DKMS, DKMS_PAYLOAD, .lock_deadlocks = true,
	  .dispatch_log_since = 6 },
	{ "dkms", KFD_IOC_PROFILER_DKMS_OLD, DKMS_PAYLOAD, .lock_deadlocks = false },
};

int kp_driver_call(const struct kp_driver *driver, unsigned long request, void *args)
{
	for (unsigned int tries = 1; ioctl(driver->fd, request, args); tries++)
		if ((errno != EINTR && errno != EAGAIN) || tries == MAX_INTERRUPTIONS)
			return -errno;
	return 0;
}

bool kp_driver_implements(const struct kp_driver *driver, unsigned long request)
{
	return kp_driver_call(driver, request, NULL) == -EFAULT;
}

/*
 * Two dialects share a number and a KFD version, and the kernel misreads a wrong layout rather
 * than refuse it. So ask for the profiler's version, and see at which offset it arrives.
 */
static int try_dialect(struct kp_driver *driver, const struct kp_dialect *dialect)
{
	struct kfd_profiler_dkms_args args;
	int err;

	memset(&args, 0, sizeof(args));
	args.op = KFD_PROFILER_VERSION;
	err = kp_driver_call(driver, dialect->request, &args);
	if (err)
		return err == -ENOTTY || err == -EINVAL ? 0 : err;
	memcpy(&driver->profiler_version, (char *)&args + dialect->payload_offset,
	       sizeof(driver->profiler_version));
	if (driver->profiler_version)
		driver->dialect = dialect;
	return 0;
}

static int explain_open_failure(struct kfdprof_error *error)
{
	if (errno == EINVAL)
		return failure(
			error, -EAGAIN,
			"cannot open /dev/kfd: no GPU is ready, as during a reset or a partition switch");
	return failure(error, errno == ENOENT || errno == ENXIO ? -ENODEV : -errno,
		       "cannot open /dev/kfd: %m");
}

int kp_driver_open(struct kp_driver *out, struct kfdprof_error *error)
{
	struct kp_driver driver = { .fd = TEMP_FAILURE_RETRY(
					    open("/dev/kfd", O_RDWR | O_CLOEXEC)) };
	int err;

	if (driver.fd < 0)
		return explain_open_failure(error);
	err = kp_driver_call(&driver, KFD_IOC_GET_VERSION, &driver.version);
	for (size_t i = 0; i < ARRAY_SIZE(dialects) && !err && !driver.dialect; i++)
		err = try_dialect(&driver, &dialects[i]);
	if (err) {
		close(driver.fd);
		return failure(error, err, "/dev/kfd does not tell its version: %s",
			       strerror(-err));
	}
	*out = driver;
	return 0;
}

int kp_driver_require_profiler(const struct kp_driver *driver, struct kfdprof_error *error)
{
	if (!driver->dialect)
		return failure(error, -ENOTTY, "this driver (KFD %u.%u) has no profiler ioctl",
			       driver->version.major, driver->version.minor);
	return 0;
}

static int send_profiler_op(const struct kp_driver *driver, enum kfd_profiler_op op,
			    const void *payload, size_t size)
{
	struct kfd_profiler_dkms_args args; /* the larger layout */

	memset(&args, 0, sizeof(args));
	args.op = op;
	memcpy((char *)&args + driver->dialect->payload_offset, payload, size);
	return kp_driver_call(driver, driver->dialect->request, &args);
}

int kp_driver_pmc(const struct kp_driver *driver, uint32_t gpu_id, bool lock)
{
	/* Profiler version 2 does not unlock unless perfcount_enable is 0. */
	struct kfd_pmc_args pmc = { .gpu_id = gpu_id, .lock = lock, .perfcount_enable = lock };

	return send_profiler_op(driver, KFD_PROFILER_PMC, &pmc, sizeof(pmc));
}

int kp_driver_ptl(const struct kp_driver *driver, uint32_t gpu_id, bool hold)
{
	struct kfd_ptl_args ptl = { .gpu_id = gpu_id, .enable = !hold };

	return send_profiler_op(driver, KFD_PROFILER_PTL, &ptl, sizeof(ptl));
}
