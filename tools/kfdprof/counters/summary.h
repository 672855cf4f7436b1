/* SPDX-License-Identifier: MIT */
/* The closing table. It is drawn from the files, so it is whole even if APP was killed. */
#pragma once

#include "common/util.h"

/* A zeroed summary is empty. */
struct summary {
	void *by_name;
	struct kernel_summary **kernels;
	size_t kernel_count, kernel_capacity;
	uint64_t rows;
	size_t file_count;
	char *first_file;
};

void summary_add_file(struct summary *summary, const char *path);

/* Prints the table, if there are rows, and frees the summary. */
void summary_finish(struct summary *summary);
