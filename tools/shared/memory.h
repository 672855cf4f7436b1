/* SPDX-License-Identifier: MIT */
/* Allocation for a command that has nothing to save when memory runs out. */
#pragma once

#include <err.h>

#include "common/util.h"

static inline void *or_exit(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

#define format_or_exit(...)                                                        \
	({                                                                         \
		char *text_;                                                       \
		(char *)or_exit(asprintf(&text_, __VA_ARGS__) < 0 ? NULL : text_); \
	})

#define list_of(type)                   \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* Adds @more uninitialised items to a list_of(), and evaluates to the first of them. */
#define list_grow(list, more)                                                         \
	({                                                                            \
		size_t before_ = (list)->count;                                       \
		if (array_reserve((list)->items, (list)->capacity, before_ + (more))) \
			or_exit(NULL);                                                \
		(list)->count += (more);                                              \
		&(list)->items[before_];                                              \
	})

#define list_add(list) list_grow(list, 1)

#define list_for_each(item, list)                                                                 \
	for (__auto_type(item) = (list)->items; (item) && (item) < (list)->items + (list)->count; \
	     (item)++)

#define list_sort(list, compare)                                                              \
	do {                                                                                  \
		if ((list)->count)                                                            \
			qsort((list)->items, (list)->count, sizeof(*(list)->items), compare); \
	} while (0)

#define compare_values(a, b) (((a) > (b)) - ((a) < (b)))
