/* SPDX-License-Identifier: MIT */
/* The counter hardware of each generation. Registers are absolute dword addresses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "libkfdprof/gfx/generation.h"

#define KP_MAX_BLOCKS 32
#define KP_MAX_BLOCK_COUNTERS 8

/* Where a block's instances sit. */
enum kp_block_level {
	KP_PER_AID, /* on a base die, reached through the first of its XCCs */
	KP_PER_XCC,
	KP_PER_SE,
	KP_PER_CU, /* as KP_PER_SE, and an instance is a physical CU */
	KP_PER_SA,
	KP_PER_WGP,
};

enum kp_block_flag {
	KP_BLOCK_SQ = 1 << 0,	      /* counts waves, and can accumulate */
	KP_BLOCK_SQG = 1 << 1,	      /* counts waves, under a stage control of its own */
	KP_BLOCK_TEXTURE = 1 << 2,    /* counts only for the stages enabled in the SQ */
	KP_BLOCK_32_BITS = 1 << 3,    /* has no HI registers */
	KP_BLOCK_HI_FIRST = 1 << 4,   /* HI is below LO, not above */
	KP_BLOCK_TWO_HALVES = 1 << 5, /* the upper half of the instances is numbered from 16 */
	/* These two have the most instances of any board, and do not say which a board lacks. */
	KP_BLOCK_EACH_CU = 1 << 6, /* but it has one for each CU */
	KP_BLOCK_FAMILY_WIDE = 1 << 7,
};

struct kp_block {
	const char *name;
	uint8_t level; /* enum kp_block_level */
	uint8_t instances;
	uint8_t counters;
	uint8_t event_bits;
	uint8_t flags; /* enum kp_block_flag */
	uint16_t select[KP_MAX_BLOCK_COUNTERS];
	uint16_t lo[KP_MAX_BLOCK_COUNTERS];
};

struct kp_counter_hw {
	const struct kp_block *blocks;
	size_t block_count;
	uint32_t xccs_per_aid; /* 0 without KP_PER_AID blocks */
	uint32_t sq_select;    /* set beside the event */
	uint32_t sq_stages;    /* SQ_PERFCOUNTER_CTRL with an SQ event, */
	uint32_t all_stages;   /* and with texture events only */
	uint32_t stop;	       /* CP_PERFMON_CNTL */
	uint16_t accumulate_low_res, accumulate_high_res; /* SQ events */
	bool has_wgps;
	bool gfx9_controls; /* has RLC_PERFMON_CLK_CNTL and SQ_PERFCOUNTER_MASK, but no CTRL2 */
};

/* NULL for a generation whose counters are not known. */
const struct kp_counter_hw *kp_counter_hw_of(enum kp_generation generation);

/* A block's instance count on one target, which may differ from its generation's. */
uint32_t kp_block_instances(const struct kp_block *block, uint32_t target);

/* The soonest that a WGP's 32-bit SQ counter can wrap, going by the @name of its event. */
uint64_t kp_sq_wrap_ns(const char *name);
