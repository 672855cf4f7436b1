// SPDX-License-Identifier: MIT
#include "tools/shared/table.h"

#include <ctype.h>
#include <err.h>
#include <stdarg.h>

#define NAME_WIDTH 48

void table_cell(struct table *table, const char *format, ...)
{
	va_list args;
	char *cell;
	int length;

	va_start(args, format);
	length = vasprintf(&cell, format, args);
	va_end(args);
	if (length < 0 || array_reserve(table->cells, table->capacity, table->count + 1))
		errx(EXIT_FAILURE, "out of memory");
	for (int i = 0; i < length; i++)
		if (iscntrl((unsigned char)cell[i]))
			cell[i] = ' ';
	if (table->layout[table->count % strlen(table->layout)] == 'n' && length > NAME_WIDTH)
		strcpy(cell + NAME_WIDTH - 3, "...");
	table->cells[table->count++] = cell;
}

void table_headings(struct table *table, const char *names)
{
	do {
		int length = strcspn(names, ",");

		table_cell(table, "%.*s", length, names);
		names += length;
	} while (*names++);
}

void table_print(struct table *table, FILE *stream)
{
	size_t columns = strlen(table->layout);
	int widths[TABLE_MAX_COLUMNS] = {};
	int owed = 0; /* spaces, printed only if something follows them */

	for (size_t i = 0; i < table->count; i++)
		widths[i % columns] = MAX(widths[i % columns], (int)strlen(table->cells[i]));
	for (size_t i = 0; i < table->count; i++) {
		size_t column = i % columns;
		int padding = widths[column] - (int)strlen(table->cells[i]);
		bool right = table->layout[column] == 'r';

		owed += right ? padding : 0;
		if (table->cells[i][0]) {
			fprintf(stream, "%*s%s", owed, "", table->cells[i]);
			owed = 0;
		}
		owed += 2 + (right ? 0 : padding);
		if (column == columns - 1) {
			fputc('\n', stream);
			owed = 0;
		}
		free(table->cells[i]);
	}
	free(table->cells);
	*table = (struct table){ .layout = table->layout };
}
