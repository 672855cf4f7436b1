/* SPDX-License-Identifier: MIT */
/* Numbers to a stream by the million, for which printf() would take longer than decoding. */
#pragma once

#include "tools/shared/decimal.h"

#define WRITER_SIZE 65536
#define WRITER_NUMBER (DECIMAL_ROOM + 2) /* with a sign, and what follows it */

struct writer {
	FILE *stream;
	size_t used;
	char buffer[WRITER_SIZE];
};

static inline void writer_flush(struct writer *writer)
{
	fwrite(writer->buffer, 1, writer->used, writer->stream);
	writer->used = 0;
}

static inline char *writer_room(struct writer *writer, size_t size)
{
	if (unlikely(writer->used > WRITER_SIZE - size))
		writer_flush(writer);
	return writer->buffer + writer->used;
}

static inline void put_char(struct writer *writer, char c)
{
	*writer_room(writer, 1) = c;
	writer->used++;
}

static inline void put_text(struct writer *writer, const char *text)
{
	while (*text)
		put_char(writer, *text++);
}

static inline void put_hex(struct writer *writer, uint64_t number, char after)
{
	char *first = writer_room(writer, WRITER_NUMBER);
	size_t digits = (67 - __builtin_clzll(number | 1)) / 4;

	writer->used += digits + 1;
	first[digits] = after;
	for (; digits; number /= 16)
		first[--digits] = "0123456789abcdef"[number % 16];
}

static inline void put_number(struct writer *writer, int64_t number, char after)
{
	char *at = writer_room(writer, WRITER_NUMBER);

	if (unlikely(number < 0))
		*at++ = '-';
	at = write_decimal(at, number < 0 ? -(uint64_t)number : (uint64_t)number);
	*at++ = after;
	writer->used = at - writer->buffer;
}

/* Replaces what followed the last number. */
static inline void put_instead(struct writer *writer, char c)
{
	writer->buffer[writer->used - 1] = c;
}
