/* SPDX-License-Identifier: MIT */
/* Which dispatches are wanted, by the settings INCLUDE, EXCLUDE and ITERATIONS. */
#pragma once

#include <regex.h>

#include "tools/inject/inject.h"
#include "tools/shared/ranges.h"

struct kernel_filter {
	struct pattern {
		bool given;
		regex_t regex;
	} include, exclude;
	struct ranges iterations; /* all, if empty */
	struct filtered_kernel {
		uint64_t dispatches;
		bool wanted;
	} *kernels; /* by id */
	size_t count, capacity;
};

/* Reads the settings into a zeroed filter. Free it even after a failure. */
int kernel_filter_init(struct kernel_filter *filter, struct kfdprof_error *error);
void kernel_filter_free(struct kernel_filter *filter);

/* Counts a dispatch of @kernel. One thread at a time. */
bool kernel_filter_takes(struct kernel_filter *filter, const struct kfdprof_hsa_kernel *kernel);
