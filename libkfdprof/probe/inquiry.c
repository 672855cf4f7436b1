// SPDX-License-Identifier: MIT
#include "libkfdprof/probe/inquiry.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "libkfdprof/kfd/gpu.h"
#include "libkfdprof/kfd/sample_format.h"

#define ANSWER_TIMEOUT_MS 20000
#define EXIT_TIMEOUT_MS 1000

static void ask_about_gpu(const struct kp_driver *driver, const struct kfdprof_gpu *gpu,
			  struct kp_gpu_answers *answers)
{
	if (driver->dialect)
		answers->ptl = kp_driver_ptl(driver, gpu->info.gpu_id, false);
	kp_sample_format_query(driver, gpu, KFDPROF_SAMPLE_HOST_TRAP, &answers->host_trap.format,
			       &answers->host_trap.error);
	kp_sample_format_query(driver, gpu, KFDPROF_SAMPLE_STOCHASTIC, &answers->stochastic.format,
			       &answers->stochastic.error);
}

static void ask(const struct kfdprof *handle, struct kp_inquiry *inquiry)
{
	struct kp_driver *driver = &inquiry->driver;

	if (kp_driver_open(driver, &inquiry->access))
		return;
	/* The kernel checks the capability before the gpu_id, and no GPU has id 0. */
	if (driver->dialect)
		inquiry->lock = kp_driver_pmc(driver, 0, true);
	inquiry->has_spm = kp_driver_implements(driver, KFD_IOC_SPM);
	for (size_t i = 0; i < handle->gpu_count; i++)
		ask_about_gpu(driver, &handle->gpus[i], &inquiry->gpus[i]);
}

/* Return: 0 once the child has said that it is done; -ETIMEDOUT; -EPIPE if it died first. */
static int await_answer(int fd)
{
	uint64_t deadline = monotonic_ns() + ANSWER_TIMEOUT_MS * NS_PER_MS;
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	char done;

	while (poll(&ready, 1, 100) <= 0)
		if (monotonic_ns() > deadline)
			return -ETIMEDOUT;
	return read(fd, &done, 1) == 1 ? 0 : -EPIPE;
}

/* A child that is stuck in the kernel cannot be killed, and must not take us with it. */
static void reap(pid_t child, bool stuck)
{
	if (!stuck) {
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
		return;
	}
	kill(child, SIGKILL);
	for (unsigned int ms = 0; ms < EXIT_TIMEOUT_MS && !waitpid(child, NULL, WNOHANG); ms++)
		usleep(1000);
}

static int ask_in_child(const struct kfdprof *handle, struct kp_inquiry *inquiry)
{
	sigset_t all, before;
	int ends[2], err;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	/* The host program's signal handlers must not run in our child. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	child = fork();
	if (!child) {
		ask(handle, inquiry);
		_exit(write(ends[1], "", 1) != 1);
	}
	err = child < 0 ? -errno : 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(ends[1]);
	if (child > 0) {
		err = await_answer(ends[0]);
		reap(child, err == -ETIMEDOUT);
	}
	close(ends[0]);
	return err;
}

struct kp_inquiry *kp_inquire(const struct kfdprof *handle)
{
	size_t size = sizeof(struct kp_inquiry) + handle->gpu_count * sizeof(struct kp_gpu_answers);
	struct kp_inquiry *inquiry =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int err;

	if (inquiry == MAP_FAILED)
		return NULL;
	inquiry->mapped_size = size;
	err = handle->captured ? 0 : ask_in_child(handle, inquiry);
	if (err)
		describe_failure(&inquiry->access, err,
				 "the child process that asks the driver did not answer: %s",
				 strerror(-err));
	return inquiry;
}

void kp_inquiry_free(struct kp_inquiry *inquiry)
{
	if (inquiry)
		munmap(inquiry, inquiry->mapped_size);
}
