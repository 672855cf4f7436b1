/* SPDX-License-Identifier: MIT */
/* The process's file of counter values, created at the first dispatch that has any. */
#pragma once

#include <kfdprof/hsa_counters.h>

/* Any thread may call it. The rows are in the file on return, however APP ends afterwards. */
void counter_rows_write(const struct kfdprof_hsa_dispatch *dispatch,
			const struct kfdprof_reading *reading);

void counter_rows_close(void);
