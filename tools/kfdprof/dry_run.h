/* SPDX-License-Identifier: MIT */
/* --dry-run: streams are built in host memory, for fixed GPU addresses, and printed. */
#pragma once

#include <kfdprof/counter_pass.h>

#define DRY_RUN_COMMANDS UINT64_C(0x7e1210000000)
#define DRY_RUN_RESULTS UINT64_C(0x7e1220000000)
#define DRY_RUN_CONTROL UINT64_C(0x7e1230000000)
#define DRY_RUN_TRACE UINT64_C(0x7e1240000000)

/* Zeroed memory that passes for a GPU buffer. free() its host pointer. Exits if there is none. */
struct kfdprof_buffer dry_run_buffer(uint64_t gpu_address, size_t size);

/* Prints "# @name", then one packet a line. */
void dry_run_print(const char *name, const struct kfdprof_stream *stream);

/* Prints the start, read and stop streams of @pass. */
void dry_run_print_pass(const struct kfdprof_pass *pass);
