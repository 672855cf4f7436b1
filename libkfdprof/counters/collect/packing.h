/* SPDX-License-Identifier: MIT */
/*
 * Dividing counters among passes. This is bin packing in which items can share: two names that
 * need the same event need only one hardware counter if they are in the same pass.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "libkfdprof/gfx/counter_blocks.h"

/* One name. A need is a number that stands for a use of one hardware counter. */
struct kp_demand {
	const uint32_t *needs; /* all different, and few enough for one pass */
	uint32_t need_count;
	uint32_t pass; /* the result */
};

struct kp_packing {
	uint32_t capacity[KP_MAX_BLOCKS];
	const uint8_t *block_of_need;
	uint32_t need_count;
	struct kp_demand *demands; /* every need is in at least one */
	uint32_t demand_count;
};

/*
 * Sets each demand's pass, numbered in order of first use. The count is the least possible unless
 * the search runs out of its fixed allowance of steps. Return: the count, or -ENOMEM.
 */
int kp_pack(struct kp_packing *packing);
