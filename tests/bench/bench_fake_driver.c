// SPDX-License-Identifier: MIT
/* What the fake costs: its fastest call, and the launcher's start-up on the slowest machine. */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tests/support/bench.h"

#define GET_VERSION 0x80084b01
#define START_UP_LIMIT_NS (20 * NS_PER_MS)

static void ask_the_fake(void *fd)
{
	uint32_t version[2];

	if (ioctl(*(int *)fd, GET_VERSION, version) || version[0] != 1)
		errx(1, "GET_VERSION failed on the fake");
}

/* Directly, so that our own wrapper does not slow the yardstick down. */
static void ask_the_kernel(void *fd)
{
	uint32_t version[2];

	if (syscall(SYS_ioctl, *(int *)fd, GET_VERSION, version) != -1)
		errx(1, "GET_VERSION succeeded on /dev/null");
}

static uint64_t start_up_ns(char *machine)
{
	char *argv[] = { build_path("bin/fakekfd"), "--machine", machine, "--", "true", NULL };
	uint64_t best = UINT64_MAX;

	for (int round = 0; round < 15; round++) {
		uint64_t start = monotonic_ns(), taken;
		pid_t child;
		int status;

		if (posix_spawn(&child, argv[0], NULL, NULL, argv, environ) ||
		    waitpid(child, &status, 0) != child || status)
			errx(1, "cannot launch on %s", machine);
		taken = monotonic_ns() - start;
		best = MIN(best, taken);
	}
	return best;
}

static void time_start_up(void)
{
	const char *slowest = NULL;
	uint64_t worst = 0;
	glob_t files;

	if (glob(source_path("fakekfd/data/machines/*.yaml"), 0, NULL, &files))
		errx(1, "no machine files");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *file = basename(files.gl_pathv[i]);
		char *machine = text_of("%.*s", (int)strcspn(file, "."), file);
		uint64_t taken = start_up_ns(machine);

		if (taken > worst) {
			worst = taken;
			slowest = machine;
		}
	}
	globfree(&files);
	bench_report("fake_start_up", 1,
		     text_of("fakekfd -- true on %s, the slowest, against 20 ms", slowest), worst,
		     START_UP_LIMIT_NS);
}

int main(void)
{
	auto_close int kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	auto_close int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	bench_compare("fake_ioctl", 0.5, "GET_VERSION on the fake, against a real failing ioctl",
		      (struct bench_side){ ask_the_fake, &kfd },
		      (struct bench_side){ ask_the_kernel, &null });
	time_start_up();
	return 0;
}
