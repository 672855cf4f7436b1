/* SPDX-License-Identifier: MIT */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>
#include <pthread.h>

#include <kfdprof/code.h>

struct kp_line;

struct kfdprof_code {
	struct kfdprof_code_info info;
	uint8_t *image;
	Elf *elf;
	struct kfdprof_code_range *ranges;
	size_t range_capacity;
	struct kfdprof_symbol *symbols;
	size_t symbol_capacity;

	pthread_mutex_t lines_lock;
	bool lines_read;
	Dwarf *dwarf; /* owns the file names */
	struct kp_line *lines;
	size_t line_count, line_capacity;
};

/* Fills in the symbols once the ranges are known. Damaged ones are left out. */
int kp_read_symbols(struct kfdprof_code *code);

/* The last of @count elements whose leading uint64_t at @offset is at most @address, or NULL. */
const void *kp_last_at_or_before(const void *array, size_t count, size_t size, size_t offset,
				 uint64_t address);

#define last_at_or_before(array, count, wanted)       \
	((__typeof__(&*(array)))kp_last_at_or_before( \
		array, count, sizeof(*(array)), offsetof(__typeof__(*(array)), address), wanted))

static inline int compare_u64(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}
