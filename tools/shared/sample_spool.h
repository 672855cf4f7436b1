/* SPDX-License-Identifier: MIT */
/*
 * How samples get from APP to kfdprof, which turns them into text afterwards: a temporary file of
 * records, each a header and `size` bytes. A code object or kernel comes before its first sample.
 */
#pragma once

#include <kfdprof/sample.h>

#include "common/util.h"

#define SPOOL_NAME "pc_samples.tmp"
#define SPOOL_VERSION 1
#define SPOOL_BATCH 2048

enum spool_kind {
	SPOOL_START = 0x4c4f5053, /* id is the version */
	SPOOL_CODE,		  /* the ELF file */
	SPOOL_KERNEL,		  /* its symbol, with a NUL */
	SPOOL_SAMPLES,		  /* a struct spool_batch, its samples, then a kernel id for each */
};

struct spool_header {
	uint32_t kind;
	uint32_t id;
	uint64_t size;
};

struct spool_batch {
	uint32_t node;
	uint32_t count;
	uint64_t invalid, lost;
};

/* An inject_report(): the interval at which a GPU was sampled. */
#define SAMPLE_REPORT_INTERVAL "interval"

static inline const char *sample_method_word(enum kfdprof_sample_method method)
{
	return method == KFDPROF_SAMPLE_STOCHASTIC ? "stochastic" : "host_trap";
}

/* Both ends keep something for each code object and kernel. Their ids count up from 1. */
struct by_id {
	void **items;
	size_t capacity;
};

static inline void *by_id_get(const struct by_id *table, uint64_t id)
{
	return id < table->capacity ? table->items[id] : NULL;
}

/* Returns NULL if out of memory. */
static inline void **by_id_slot(struct by_id *table, uint64_t id)
{
	size_t before = table->capacity;

	if (array_reserve(table->items, table->capacity, id + 1))
		return NULL;
	memset(table->items + before, 0, (table->capacity - before) * sizeof(*table->items));
	return &table->items[id];
}
