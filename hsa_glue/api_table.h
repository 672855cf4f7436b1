/* SPDX-License-Identifier: MIT */
/* The table that ROCr hands to a tool. Its own declaration, hsa_api_trace.h, is not valid C. */
#pragma once

#include <stdint.h>

#include <kfdprof/error.h>

struct kh_table_version {
	uint32_t major;
	uint32_t size; /* of the table, in bytes; ROCr calls it the minor id */
	uint32_t step;
	uint32_t reserved;
};

struct kh_api_table {
	struct kh_table_version version;
	struct kh_table_version *core; /* each is followed by function pointers */
	struct kh_table_version *amd;
};

enum kh_entry {
	KH_QUEUE_CREATE,
	KH_QUEUE_DESTROY,
	KH_SIGNAL_DESTROY,
	KH_EXECUTABLE_DESTROY,
	KH_EXECUTABLE_LOAD_LEGACY,
	KH_EXECUTABLE_FREEZE,
	KH_EXECUTABLE_LOAD,
	KH_SET_PROFILER_ENABLED,
	KH_SET_CU_MASK,
	KH_INTERCEPT_CREATE,
	KH_INTERCEPT_REGISTER,
	KH_ENTRIES,
};

/* Refuses a table whose layout we do not know. Needs no ROCr. */
int kh_api_table_check(const struct kh_api_table *table, struct kfdprof_error *error);

/* Where a checked table keeps @entry. */
void **kh_api_table_entry(const struct kh_api_table *table, enum kh_entry entry);
