/* SPDX-License-Identifier: MIT */
/* Numbers to a stream by the million, for which printf() would take longer than decoding. */
#pragma once

#include "common/util.h"

#define WRITER_SIZE 65536
#define WRITER_NUMBER 24 /* a number and what follows it */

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

static inline void put_digits(struct writer *writer, uint64_t number, unsigned int base, char after)
{
	char *first = writer_room(writer, WRITER_NUMBER);
	size_t count = 1;

	for (uint64_t rest = number; rest >= base; rest /= base)
		count++;
	writer->used += count + 1;
	first[count] = after;
	for (; count; number /= base)
		first[--count] = "0123456789abcdef"[number % base];
}

static inline void put_hex(struct writer *writer, uint64_t number, char after)
{
	put_digits(writer, number, 16, after);
}

static inline void put_number(struct writer *writer, int64_t number, char after)
{
	if (unlikely(number < 0))
		put_char(writer, '-');
	put_digits(writer, number < 0 ? -(uint64_t)number : (uint64_t)number, 10, after);
}

/* Replaces what followed the last number. */
static inline void put_instead(struct writer *writer, char c)
{
	writer->buffer[writer->used - 1] = c;
}
