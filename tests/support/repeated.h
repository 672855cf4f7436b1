/* SPDX-License-Identifier: MIT */
#pragma once

#include "tests/support/test.h"

/* Lives until the program exits. */
static inline char *repeated(const char *text, size_t times)
{
	size_t length = strlen(text);
	char *all = text_of("%*s", (int)(length * times), "");

	for (size_t i = 0; i < length * times; i++)
		all[i] = text[i % length];
	return all;
}
