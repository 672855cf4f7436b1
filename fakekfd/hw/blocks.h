/* SPDX-License-Identifier: MIT */
/* The counter blocks of each generation: their registers, and what their events count. */
#pragma once

#include "fakekfd/hw/hw.h"

#define FK_MAX_SLOTS 8
#define FK_MAX_EVENTS 1024

enum fk_block_id {
	FK_GRBM,
	FK_CPC,
	FK_CPF,
	FK_SPI,
	FK_SQ,
	FK_TA,
	FK_TD,
	FK_TCP,
	FK_TCC,
	FK_TCA,
	FK_GL1A,
	FK_GL1C,
	FK_GL2A,
	FK_GL2C,
	FK_CHA,
	FK_CHC,
	FK_SQG,
	FK_GCEA_SE,
	FK_GDS,
	FK_GCR,
	FK_CPG,
	FK_RLC,
	FK_GCEA,
	FK_GC_UTCL1,
	FK_GRBMH,
	FK_GC_CANE,
	FK_GLARBA,
	FK_GLARBC,
	FK_GRBMA,
	FK_BLOCK_IDS,
};

/* What has its own set of a block's instances. */
enum fk_scope {
	FK_PER_AID,	/* gfx1250 has its L2 on two dies of their own, each under four XCCs */
	FK_PER_ARBITER, /* and two arbiters in each XCC */
	FK_PER_XCC,
	FK_PER_SE,
	FK_PER_SA,
	FK_PER_WGP,
};

/* As a count of instances: one for each CU of the scope. */
#define FK_EACH_CU 0

enum fk_high_half {
	FK_HIGH_AFTER = 1,
	FK_HIGH_NONE = 0,
	FK_HIGH_BEFORE = -1,
};

struct fk_block {
	enum fk_scope scope;
	unsigned int instances;
	uint32_t event_mask;
	enum fk_high_half high;
	uint16_t select[FK_MAX_SLOTS]; /* zero past the last slot */
	uint16_t low[FK_MAX_SLOTS];
};

/* NULL if the generation has no such block. */
const struct fk_block *fk_block(enum fk_generation generation, enum fk_block_id id);

/* In any case; -1 if there is none. */
int fk_block_by_name(const char *name);

/* What an event's count is proportional to, in the part of the GPU that an instance serves. */
enum fk_basis {
	FK_WAVES,
	FK_WAVE_CYCLES, /* summed over the resident waves */
	FK_CU_CYCLES,	/* summed over the CUs that have a wave */
	FK_BUSY_CYCLES, /* while any has */
	/* These follow the GPU's clock, not a dispatch. */
	FK_ALL_CYCLES,
	FK_ACTIVE_CYCLES,
	FK_IDLE_CYCLES,
};

struct fk_event {
	float rate;
	uint8_t basis;	  /* enum fk_basis */
	bool accumulates; /* the count is @rate times the previous slot's */
	bool ungated;	  /* counts even where fk_clock_gated() */
};

void fk_describe_events(enum fk_generation generation, enum fk_block_id block,
			struct fk_event events[FK_MAX_EVENTS]);
