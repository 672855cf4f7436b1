/* SPDX-License-Identifier: MIT */
/* CSV as rocprofv3 writes it. It bypasses stdio, so a forked child never repeats buffered rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set @fd and zero the rest. One thread at a time. */
struct csv {
	int fd;
	int failed; /* the first negative errno; from then on nothing is written */
	char *buffer;
	size_t used, capacity;
};

/* Each adds one field. */
void csv_text(struct csv *csv, const char *text);
void csv_number(struct csv *csv, uint64_t number);
void csv_real(struct csv *csv, double value); /* %.6f from 1 up, else %.8e, in any locale */

/* Adds again the fields that were added while csv->used went from @start to @end. */
void csv_repeat(struct csv *csv, size_t start, size_t end);

/* Adds fields that were formatted before, each with its comma. @bytes is not in csv->buffer. */
void csv_append(struct csv *csv, const char *bytes, size_t size);

/* Where up to @size bytes and a comma can go, or NULL. The caller then moves csv->used. */
char *csv_reserve(struct csv *csv, size_t size);

void csv_end_row(struct csv *csv);

/* A whole row, from names separated by commas. */
void csv_header(struct csv *csv, const char *names);

/* Writes the rows so far; nothing else does. Returns csv->failed. */
int csv_flush(struct csv *csv);

/* Flushes, closes and frees. Returns csv->failed. */
int csv_close(struct csv *csv);

/* Cuts the next field off a line that was written here, and unquotes it. NULL after the last. */
char *csv_next_field(char **line);
