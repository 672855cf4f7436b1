// SPDX-License-Identifier: MIT
/* A unit test of code that locks a GPU, with no GPU. Run it as: fakekfd -- fake_test */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include <kfdprof/fakekfd.h>
#include <kfdprof/hold.h>

#define check(condition) ((condition) ? (void)0 : errx(1, "failed: %s", #condition))

int main(void)
{
	struct fakekfd_opts machine = { .size = sizeof(machine), .machine = "mi300x", .ptl = true };
	struct fakekfd_gpu_state state = { .size = sizeof(state) };
	struct kfdprof_error error;
	struct kfdprof *handle;
	struct kfdprof_gpu *gpu;
	char *calls;

	check(fakekfd_active());
	if (fakekfd_reset(&machine, &error) || kfdprof_open(NULL, &handle, &error))
		errx(1, "%s", error.message);
	gpu = kfdprof_gpu_at(handle, 0);

	/* Someone else has the lock. */
	check(fakekfd_foreign_lock(0, true) == 0);
	check(kfdprof_lock(gpu, NULL, &error) == -EBUSY);
	check(fakekfd_foreign_lock(0, false) == 0);

	/* A signal interrupts the call. If the fault never fired, the run would fail. */
	check(fakekfd_fault("profiler.pmc=EINTR", &error) == 0);
	check(kfdprof_lock(gpu, NULL, &error) == 0);

	/* Closing puts everything back. */
	kfdprof_close(handle);
	check(fakekfd_gpu_state(0, &state) == 0);
	check(state.lock_owner == 0 && state.ptl_running);

	calls = fakekfd_calls();
	check(calls);
	fputs(calls, stdout);
	free(calls);
	return 0;
}
