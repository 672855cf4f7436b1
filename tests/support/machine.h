/* SPDX-License-Identifier: MIT */
/* A fresh fake machine and a handle on it, for one test at a time. */
#pragma once

#include <kfdprof/fakekfd.h>
#include <kfdprof/gpu.h>

#include "tests/support/test.h"

/* Closes the last test's handle, resets the fake with these fakekfd_opts, and opens it. */
#define boot(...) \
	boot_machine((struct fakekfd_opts){ .size = sizeof(struct fakekfd_opts), __VA_ARGS__ })
struct kfdprof *boot_machine(struct fakekfd_opts opts);

/* The same, for a test that needs only the first GPU. */
#define boot_gpu(...) kfdprof_gpu_at(boot(__VA_ARGS__), 0)

/* Closes the handle that boot() gave. Also happens at exit. */
void close_booted(void);

struct fakekfd_gpu_state fake_state(unsigned int gpu);
void fake_set(const char *settings);
void fake_fault(const char *spec);

/* Runs @body in a forked child, and gives what it returned. */
int exit_status_of(int (*body)(void *context), void *context);
