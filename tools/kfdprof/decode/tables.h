/* SPDX-License-Identifier: MIT */
/* The tables of `kfdprof decode`, as tab-separated values. */
#pragma once

#include "tools/kfdprof/decode/listing.h"
#include "tools/kfdprof/decode/writer.h"

struct tsv {
	struct writer writer;
	const char *capture; /* a last column, where there are several captures */
};

struct tsv_table {
	const char *name;
	const char *columns;
	unsigned int keep; /* enum keep */
	bool has_instructions;
	/* One of these is set. */
	void (*print_wave)(struct tsv *tsv, int64_t se, uint64_t rank,
			   const struct kept_wave *wave);
	void (*print_trace)(struct tsv *tsv, const struct decoded *decoded);
	void (*print_capture)(struct tsv *tsv, struct listing *listing);
};

/* NULL if no table has that name. */
const struct tsv_table *tsv_table_named(const char *name);

void tsv_print_heading(struct tsv *tsv, const struct tsv_table *table);
