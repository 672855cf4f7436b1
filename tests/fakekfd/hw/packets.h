/* SPDX-License-Identifier: MIT */
/* Register accesses by hand, so that these tests owe nothing to the library's streams. */
#pragma once

#include "tests/support/hardware.h"

#define GRBM_GFX_INDEX 0xc200
#define EVERYWHERE 0xe0000000
#define AT(se, sa, instance) ((se) << 16 | (sa) << 8 | (instance))

struct setting {
	uint32_t reg, value;
};

/* Writes registers in order, on the XCCs of the mask @xccs. */
#define set_on(queue, xccs, ...)                                      \
	set_registers(queue, xccs, (struct setting[]){ __VA_ARGS__ }, \
		      ARRAY_SIZE(((struct setting[]){ __VA_ARGS__ })))
#define set(queue, ...) set_on(queue, 0xff, __VA_ARGS__)
void set_registers(struct raw_queue *queue, uint32_t xccs, const struct setting *settings,
		   size_t count);

/* Leaves GRBM_GFX_INDEX on broadcast. */
uint32_t get(struct raw_queue *queue, unsigned int xcc, uint32_t gfx_index, uint32_t reg);

/* Why running @pm4 halts a new queue. */
const char *halt_reason(const uint32_t *pm4, size_t dwords);
