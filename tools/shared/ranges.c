// SPDX-License-Identifier: MIT
#include "tools/shared/ranges.h"

#include <ctype.h>

#define SPACES " \t\r\n"

/* Returns 0 if there is no number. */
static uint64_t take_number(const char **text)
{
	uint64_t number;
	char *end;

	*text += strspn(*text, SPACES);
	if (!isdigit((unsigned char)**text))
		return 0;
	number = strtoull(*text, &end, 10);
	*text = end + strspn(end, SPACES);
	return number;
}

int ranges_add(struct ranges *ranges, const char *text)
{
	while (*(text += strspn(text, "[]," SPACES))) {
		struct range range;

		range.first = range.last = take_number(&text);
		if (*text == '-') {
			text++;
			range.last = take_number(&text);
		}
		if (!range.first || range.last < range.first)
			return -EINVAL;
		if (array_reserve(ranges->items, ranges->capacity, ranges->count + 1))
			return -ENOMEM;
		ranges->items[ranges->count++] = range;
	}
	return 0;
}

bool ranges_contain(const struct ranges *ranges, uint64_t number)
{
	for (size_t i = 0; i < ranges->count; i++)
		if (number >= ranges->items[i].first && number <= ranges->items[i].last)
			return true;
	return false;
}
