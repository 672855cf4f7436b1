/* SPDX-License-Identifier: MIT */
/* Running kfdprof counters, and reading what it wrote. */
#pragma once

#include "tests/support/repeated.h"

enum column {
	DISPATCH_ID = 1,
	AGENT_ID,
	QUEUE_ID,
	PROCESS_ID,
	GRID_SIZE = 6,
	KERNEL_NAME = 8,
	WORKGROUP_SIZE,
	LDS_BLOCK_SIZE,
	VGPR_COUNT = 12,
	COUNTER_NAME = 15,
	COUNTER_VALUE,
	START_TIMESTAMP,
	END_TIMESTAMP,
	COLUMN_COUNT,
};

/* Runs `kfdprof counters ARGUMENTS` in a new folder, which the calls below then look in. */
printf_like(1, 2) struct outcome run_counters(const char *format, ...);

/* The same, with something such as variable settings before the command. */
printf_like(2, 3) struct outcome run_counters_with(const char *prefix, const char *format, ...);

/* The files and folders that the run left, one a line, with process ids replaced by PID. */
char *files_left(void);

/* One column of the rows of the files that match a shell pattern, each field followed by a space.
 */
char *column_of(const char *files, enum column column);

/* The same for all of the top folder's rows of one counter. */
char *values_of(const char *counter);

/* A new file with this name and text. */
char *input_file(const char *name, const char *text);
