// SPDX-License-Identifier: MIT
#include "tools/shared/csv.h"

#include <float.h>
#include <locale.h>
#include <math.h>

#include "tools/shared/decimal.h"

char *csv_reserve(struct csv *csv, size_t size)
{
	if (!csv->failed)
		csv->failed = array_reserve(csv->buffer, csv->capacity, csv->used + size + 1);
	return csv->failed ? NULL : csv->buffer + csv->used;
}

static void end_field(struct csv *csv, char *end)
{
	*end++ = ',';
	csv->used = end - csv->buffer;
}

static void add_text(struct csv *csv, const char *text, size_t length)
{
	char *at = csv_reserve(csv, 2 * length + 3);

	if (!at)
		return;
	*at++ = '"';
	/* A spreadsheet would run it as a formula. */
	if (length && strchr("=+-@\t\r", text[0]))
		*at++ = '\'';
	for (size_t i = 0; i < length; i++) {
		*at++ = text[i] == '\n' ? ' ' : text[i];
		if (text[i] == '"')
			*at++ = '"';
	}
	*at++ = '"';
	end_field(csv, at);
}

void csv_text(struct csv *csv, const char *text)
{
	add_text(csv, text, strlen(text));
}

void csv_number(struct csv *csv, uint64_t number)
{
	char *at = csv_reserve(csv, DECIMAL_ROOM);

	if (at)
		end_field(csv, write_decimal(at, number));
}

void csv_real(struct csv *csv, double value)
{
	char *at = csv_reserve(csv, DBL_MAX_10_EXP + 16);
	locale_t plain, theirs;

	if (!at)
		return;
	/* Most counters are whole numbers, for which printf() is ten times slower. */
	if (value >= 1 && value < 0x1p63 && value == (double)(uint64_t)value) {
		end_field(csv, stpcpy(write_decimal(at, (uint64_t)value), ".000000"));
		return;
	}
	plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	theirs = uselocale(plain);
	end_field(csv, at + (value >= 1 ? sprintf(at, "%.6f", value) : sprintf(at, "%.8e", value)));
	uselocale(theirs);
	freelocale(plain);
}

void csv_append(struct csv *csv, const char *bytes, size_t size)
{
	char *at = csv_reserve(csv, size);

	if (!at)
		return;
	memcpy(at, bytes, size);
	csv->used += size;
}

void csv_repeat(struct csv *csv, size_t start, size_t end)
{
	/* Room first, so that the buffer stays where it is. */
	if (csv_reserve(csv, end - start))
		csv_append(csv, csv->buffer + start, end - start);
}

void csv_end_row(struct csv *csv)
{
	if (!csv->failed && csv->used)
		csv->buffer[csv->used - 1] = '\n';
}

void csv_header(struct csv *csv, const char *names)
{
	do {
		size_t length = strcspn(names, ",");

		add_text(csv, names, length);
		names += length;
	} while (*names++);
	csv_end_row(csv);
}

int csv_flush(struct csv *csv)
{
	for (size_t done = 0; !csv->failed && done < csv->used;) {
		ssize_t written =
			TEMP_FAILURE_RETRY(write(csv->fd, csv->buffer + done, csv->used - done));

		if (written < 0)
			csv->failed = -errno;
		done += written;
	}
	csv->used = 0;
	return csv->failed;
}

int csv_close(struct csv *csv)
{
	csv_flush(csv);
	if (close(csv->fd) && !csv->failed)
		csv->failed = -errno;
	free(csv->buffer);
	*csv = (struct csv){ .fd = -1, .failed = csv->failed };
	return csv->failed;
}

char *csv_next_field(char **line)
{
	char *field = *line, *from, *to;

	if (!field)
		return NULL;
	to = from = field;
	if (*field == '"') {
		for (from++; *from && (from[0] != '"' || from[1] == '"'); from++) {
			from += *from == '"';
			*to++ = *from;
		}
		from += *from == '"';
	} else {
		while (*from && *from != ',' && *from != '\n')
			to = ++from;
	}
	*line = *from == ',' ? from + 1 : NULL;
	*to = '\0';
	return field;
}
