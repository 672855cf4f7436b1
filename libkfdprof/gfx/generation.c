// SPDX-License-Identifier: MIT
#include "libkfdprof/gfx/generation.h"

#include <inttypes.h>

#include <kfdprof/target.h>

#include "common/util.h"

static const struct {
	uint32_t first, last;
	enum kp_generation generation;
} ranges[] = {
	{ 90010, 90010, KP_GFX90A },  { 90000, 90012, KP_GFX9 },      { 90400, 90402, KP_GFX942 },
	{ 90500, 90500, KP_GFX950 },  { 100100, 100399, KP_GFX10 },   { 110000, 110599, KP_GFX11 },
	{ 120000, 120099, KP_GFX12 }, { 120500, 120599, KP_GFX1250 },
};

enum kp_generation kp_generation_of(uint32_t target)
{
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		if (target >= ranges[i].first && target <= ranges[i].last)
			return ranges[i].generation;
	return KP_GFX_UNKNOWN;
}

const char *kfdprof_target_name(uint32_t target, char name[KFDPROF_TARGET_NAME_SIZE])
{
	if (target)
		snprintf(name, KFDPROF_TARGET_NAME_SIZE, "gfx%" PRIu32 "%" PRIx32 "%" PRIx32,
			 target / 10000, target / 100 % 100, target % 100);
	else
		strcpy(name, "unknown");
	return name;
}

uint32_t kfdprof_target_parse(const char *name)
{
	size_t length = strlen(name);
	uint32_t digits, tens, units;

	if (strncasecmp(name, "gfx", 3) != 0 || length < 6 || length > 7 ||
	    strspn(name + 3, "0123456789abcdefABCDEF") != length - 3)
		return 0;
	/* The major is decimal; the minor and the stepping are one hex digit each. */
	digits = strtoul(name + 3, NULL, 16);
	tens = bit_field(digits, 15, 12);
	units = bit_field(digits, 11, 8);
	if (tens > 9 || units > 9)
		return 0;
	return (tens * 10 + units) * 10000 + bit_field(digits, 7, 4) * 100 +
	       bit_field(digits, 3, 0);
}
