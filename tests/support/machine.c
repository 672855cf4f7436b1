// SPDX-License-Identifier: MIT
#include "tests/support/machine.h"

#include <signal.h>
#include <sys/wait.h>

static struct kfdprof *booted;

__attribute__((destructor)) void close_booted(void)
{
	kfdprof_close(booted);
	booted = NULL;
}

struct kfdprof *boot_machine(struct fakekfd_opts opts)
{
	struct kfdprof_error error;

	/* Never lock a real GPU by accident. */
	assert_true(fakekfd_active());
	close_booted();
	assert_ok(fakekfd_reset(&opts, &error), error);
	assert_ok(kfdprof_open(NULL, &booted, &error), error);
	return booted;
}

struct fakekfd_gpu_state fake_state(unsigned int gpu)
{
	struct fakekfd_gpu_state state = { .size = sizeof(state) };

	assert_int_equal(fakekfd_gpu_state(gpu, &state), 0);
	return state;
}

void fake_set(const char *settings)
{
	struct kfdprof_error error;

	assert_ok(fakekfd_set(settings, &error), error);
}

void fake_fault(const char *spec)
{
	struct kfdprof_error error;

	assert_ok(fakekfd_fault(spec, &error), error);
}

int exit_status_of(int (*body)(void *context), void *context)
{
	pid_t child = fork();
	int status;

	if (!child) {
		/* Or a failed assertion would take the child on to the parent's next test. */
		setenv("CMOCKA_TEST_ABORT", "1", true);
		signal(SIGSEGV, SIG_DFL);
		_exit(body(context));
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	return WEXITSTATUS(status);
}
