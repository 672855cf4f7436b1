/* SPDX-License-Identifier: MIT */
/*
 * The counters of one GPU. A die is an XCC or, numbered after them, an AID. A unit is one instance
 * of a block on a die; a bank is one slot of a block across its units; a cell is one slot of one
 * unit.
 */
#pragma once

#include "fakekfd/hw/blocks.h"

#define FK_MAX_BANKS (FK_BLOCK_IDS * FK_MAX_SLOTS)
_Static_assert(FK_MAX_BANKS <= UINT8_MAX, "banks are numbered in bytes");
#define FK_XCCS_PER_AID 4
#define FK_MAX_DIES (FK_MAX_XCCS + FK_MAX_XCCS / FK_XCCS_PER_AID)
#define FK_XCC_REGISTERS 0x1000
#define FK_AID_REGISTERS 0x500

enum fk_perfmon_state {
	FK_PERFMON_RESET,
	FK_PERFMON_STARTED,
	FK_PERFMON_STOPPED,
};

enum fk_sq_control {
	FK_SQ_CTRL,
	FK_SQ_MASK,
	FK_SQ_CTRL2,
	FK_SQ_CONTROLS,
};

/* These three are shared by all processes, under fk_gpu_lock(). Times are engine cycles. */
struct fk_cell {
	uint64_t count;
	uint64_t latched; /* what a read returns */
	uint32_t select;
};

struct fk_die {
	uint32_t state;	    /* enum fk_perfmon_state */
	uint32_t gfx_index; /* an AID's; the command processor keeps those of the XCCs */
	uint32_t sq_control[FK_MAX_SES][FK_SQ_CONTROLS];
	uint64_t settled_cycles, settled_active; /* where the cells that follow the clock stand */
	bool in_use[FK_MAX_BANKS];
	bool follows_clock[FK_MAX_BANKS];
	uint32_t used_count;
	uint8_t used[FK_MAX_BANKS];
};

struct fk_device_counters {
	uint64_t cycles;
	uint64_t active; /* how many of them had a kernel running */
	uint64_t active_until;
	struct fk_die dies[FK_MAX_DIES];
	struct fk_cell cells[];
};

/* The share of a dispatch that falls to one unit. */
struct fk_load {
	double amount[FK_BUSY_CYCLES + 1]; /* by basis: the waves, then the others for one cycle */
	uint64_t weight, weight_before;	   /* its part of a scripted total */
};

/* The units of a block on one die, SE slowest. */
struct fk_units {
	enum fk_block_id id;
	const struct fk_block *block;
	unsigned int ses, sas, instances; /* for a WGP's blocks, the instances of all in an array */
	unsigned int count;
	struct fk_range dies; /* those that have the block */
	struct fk_event *events;

	uint64_t placement_serial;
	struct fk_load *loads; /* for that placement, die slowest */
	uint64_t total_weight;
};

struct fk_bank {
	struct fk_units *units;
	unsigned int slot;
	unsigned int first_cell; /* within a die */
};

struct fk_register {
	uint8_t role, bank;
};

struct fk_scripted_event {
	uint32_t key;
	uint64_t total;
};

struct fk_counters {
	const struct fk_hw *hw;
	struct fk_device_counters *device;
	unsigned int die_count, cells_per_die;
	struct fk_units units[FK_BLOCK_IDS];
	struct fk_bank banks[FK_MAX_BANKS];
	struct fk_register registers[FK_XCC_REGISTERS + FK_AID_REGISTERS];
	struct fk_scripted_event *script; /* of the dispatch being counted */
	size_t script_count, script_capacity;
};

static inline struct fk_cell *fk_bank_cells(const struct fk_counters *counters, unsigned int die,
					    const struct fk_bank *bank)
{
	return &counters->device->cells[die * counters->cells_per_die + bank->first_cell];
}

/* Brings the cells that follow the clock up to the present, on the die of that @index. */
void fk_counters_settle(struct fk_counters *counters, unsigned int index);

/* Sets @units->loads for @dispatch. */
void fk_units_load(struct fk_units *units, const struct fk_dispatch *dispatch);
