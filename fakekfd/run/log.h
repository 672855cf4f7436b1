/* SPDX-License-Identifier: MIT */
/* The record of calls: always a ring in shared memory, and a file as well on request. */
#pragma once

#include <stdatomic.h>

#include <kfdprof/error.h>

#include "fakekfd/part.h"

#define FK_LOG_ENTRIES 16384

struct fk_log_entry {
	atomic_ulong stamp; /* its position plus one, once complete */
	pid_t pid;
	uint32_t request; /* 0 unless an ioctl */
	int16_t result;
	bool is_call;
	char text[237];
};

struct fk_log {
	char path[PATH_MAX];
	atomic_ulong head, first;
	_Alignas(64) struct fk_log_entry entries[FK_LOG_ENTRIES];
};

/* Empties the file. NULL is no file, and "-" is each process's standard error. */
int fk_open_log(const char *path, struct kfdprof_error *error);

void fk_log_call(const struct fk_call *call, uint32_t request, int result);

/* As fk_warn(), and the run will fail, but this process goes on. */
printf_like(1, 2) void fk_fail_run(const char *format, ...);

static inline void fk_begin_call(struct fk_call *call, const char *name, int fd)
{
	call->name = name;
	call->fd = fd;
	call->detail_length = 0;
}
