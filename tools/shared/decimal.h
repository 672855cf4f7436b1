/* SPDX-License-Identifier: MIT */
/* Numbers as text, eight digits at a time, for files that have millions of rows. */
#pragma once

#include <endian.h>

#include "common/util.h"

#define DECIMAL_ROOM 20 /* what write_decimal() may overwrite, whatever the number */
#define DECIMAL_GROUP 100000000

/* A digit in each byte, the first lowest. Each step halves all lanes, dividing by multiplication.
 */
static inline uint64_t eight_digits(uint32_t number)
{
	uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

static inline char *write_group(char *at, uint32_t number, bool padded)
{
	uint64_t digits = eight_digits(number);
	unsigned int zeros = padded ? 0 : __builtin_ctzll(digits | BIT(56)) / 8;
	uint64_t text = htole64((digits | 0x3030303030303030) >> 8 * zeros);

	memcpy(at, &text, sizeof(text));
	return at + sizeof(text) - zeros;
}

/* Returns the end of the digits, which have no NUL. */
static inline char *write_decimal(char *at, uint64_t number)
{
	uint64_t high = number / DECIMAL_GROUP;

	if (number < 10) {
		*at = (char)('0' + number);
		return at + 1;
	}
	if (high >= DECIMAL_GROUP)
		at = write_group(at, high / DECIMAL_GROUP, false);
	if (high)
		at = write_group(at, high % DECIMAL_GROUP, high >= DECIMAL_GROUP);
	return write_group(at, number % DECIMAL_GROUP, high);
}
