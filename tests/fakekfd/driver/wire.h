/* SPDX-License-Identifier: MIT */
/* The driver as a client sees it: literal numbers and offsets, and none of include/uapi. */
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "tests/support/machine.h"

#define GET_VERSION 0x80084b01
#define PROFILER_M 0xc0104b28
#define PROFILER_D 0xc0284b28
#define PROFILER_D_OLD 0xc0284b86
#define SPM 0xc0204b84
#define PC_SAMPLE 0xc0204b85

#define CARD0 "/sys/class/drm/card0/device/"

extern int kfd;

/* Memory that the driver cannot write to, and that valgrind lets us hand over. */
extern const uint64_t read_only[64];

/* Resets the fake and opens /dev/kfd. */
#define start(...) \
	start_machine((struct fakekfd_opts){ .size = sizeof(struct fakekfd_opts), __VA_ARGS__ })
void start_machine(struct fakekfd_opts opts);

#define gpu_id(gpu) fake_state(gpu).gpu_id

/* These give 0 or errno. The last two use the wire format of the driver that was started. */
int call(int fd, unsigned long request, void *args);
int pmc(uint32_t id, uint32_t lock, uint32_t perfcount_enable);
int ptl(uint32_t id, uint32_t enable);

int open_render(unsigned int gpu);
void acquire_vm(unsigned int gpu);

/* Sysfs attributes: the value without its newline, and the errno of a write. */
const char *show(const char *path);
int store(const char *path, const char *value);

/* A child that opens /dev/kfd for itself, runs @body, and then waits to be killed. */
struct other {
	pid_t pid;
	int result; /* of @body */
};
struct other start_other(int (*body)(void));
void kill_other(struct other other);

/* The result of @body in such a child, which has gone when this returns. */
int in_other(int (*body)(void));
