/* SPDX-License-Identifier: MIT */
/* Sets of numbers from 1 up, as rocprofv3 writes them: "[1, 3, [8-12]]". */
#pragma once

#include "common/util.h"

/* A zeroed set is empty. free() its items. */
struct ranges {
	struct range {
		uint64_t first, last;
	} *items;
	size_t count, capacity;
};

/* Returns 0, -EINVAL or -ENOMEM. */
int ranges_add(struct ranges *ranges, const char *text);

bool ranges_contain(const struct ranges *ranges, uint64_t number);
