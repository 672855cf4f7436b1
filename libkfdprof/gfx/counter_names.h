/* SPDX-License-Identifier: MIT */
/* The built-in counter definitions. Each table ends with a zeroed row. */
#pragma once

#include <stdint.h>

/* Targets that number their events alike. This is finer than a generation. */
enum kp_family {
	KP_FAMILY_GFX90A,
	KP_FAMILY_GFX942,
	KP_FAMILY_GFX950,
	KP_FAMILY_GFX110,
	KP_FAMILY_GFX115,
	KP_FAMILY_GFX120,
	KP_FAMILY_GFX1250,
	KP_FAMILY_COUNT,
};

struct kp_family_member {
	uint32_t target;
	enum kp_family family;
};

#define KP_NO_EVENT (-1)

struct kp_raw_counter {
	const char *name;
	const char *block;
	int16_t events[KP_FAMILY_COUNT];
	const char *description;
};

struct kp_derived_counter {
	const char *name;
	uint32_t families; /* a bit for each */
	const char *description;
	const char *expression;
};

extern const struct kp_family_member kp_family_members[];
extern const struct kp_raw_counter kp_raw_counters[];
extern const struct kp_derived_counter kp_derived_counters[];
