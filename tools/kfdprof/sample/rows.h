/* SPDX-License-Identifier: MIT */
/* One row for each sample: rocprofv3's CSV, and JSON Lines with every field. */
#pragma once

#include "tools/kfdprof/sample/profile.h"
#include "tools/shared/csv.h"

struct row {
	const struct kfdprof_sample *sample;
	uint32_t node;
	struct kernel *kernel;
	struct site *site; /* NULL if the code is unknown */
};

/* The enum cells of the CSV, each with its quotes and comma. */
struct csv_names {
	char issue_types[KFDPROF_ISSUE_TYPES][64];
	char stall_reasons[KFDPROF_STALL_REASONS][96];
};

void csv_names_init(struct csv_names *names);
void write_csv_header(struct csv *out, bool stochastic);

/* @names is NULL for host trap. */
void write_csv_row(struct csv *out, const struct row *row, const struct csv_names *names);
void write_json_row(struct csv *out, const struct row *row, bool stochastic);
