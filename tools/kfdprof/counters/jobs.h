/* SPDX-License-Identifier: MIT */
/* What to count in each run of APP: from -e, or from an input file in rocprofv3's formats. */
#pragma once

#include "tools/shared/counter_options.h"

struct job {
	char folder[32];	  /* under the output folder; empty for -e */
	struct name_list *groups; /* several take turns within one run */
	size_t group_count, group_capacity;
	size_t passes; /* once planned */
	/* Each NULL unless the file gave it. */
	char *interval;
	char *include, *exclude, *iterations;
	char *directory, *file_prefix;
};

struct jobs {
	struct job *items;
	size_t count, capacity;
};

/* Each returns a new, zeroed one, which moves when the next is added. They exit if out of memory.
 */
struct job *jobs_add(struct jobs *jobs);
struct name_list *job_add_group(struct job *job);

/* Picks the format by the extension. Warns of what it ignores. Free @jobs even after a failure. */
int jobs_read(struct jobs *jobs, const char *path, struct kfdprof_error *error);
int jobs_read_yaml(struct jobs *jobs, const char *path, struct kfdprof_error *error);

void jobs_free(struct jobs *jobs);
