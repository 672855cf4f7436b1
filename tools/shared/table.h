/* SPDX-License-Identifier: MIT */
/* A table for a person, in columns as wide as their contents. Exits when out of memory. */
#pragma once

#include "common/util.h"

#define TABLE_MAX_COLUMNS 16

struct table {
	const char *layout; /* for each column: 'l' or 'r' to align it, 'n' for a name to be cut */
	char **cells;
	size_t count, capacity;
};

/* Cells go row by row, the headings first. */
printf_like(2, 3) void table_cell(struct table *table, const char *format, ...);

/* Several cells, separated by commas. */
void table_headings(struct table *table, const char *names);

/* Prints the table and frees its cells. */
void table_print(struct table *table, FILE *stream);
