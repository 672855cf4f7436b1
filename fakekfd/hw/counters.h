/* SPDX-License-Identifier: MIT */
/*
 * The counters of one GPU. A unit is one instance of a block in an XCC; a bank is one slot of a
 * block across its units; a cell is one slot of one unit.
 */
#pragma once

#include "fakekfd/hw/blocks.h"

#define FK_MAX_BANKS (FK_BLOCK_IDS * FK_MAX_SLOTS)
#define FK_FIRST_COUNTER_REGISTER 0xd000
#define FK_COUNTER_REGISTERS 0x1000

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

struct fk_xcc_counters {
	uint32_t state; /* enum fk_perfmon_state */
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
	struct fk_xcc_counters xccs[FK_MAX_XCCS];
	struct fk_cell cells[];
};

/* The share of a dispatch that falls to one unit. */
struct fk_load {
	double amount[FK_BUSY_CYCLES + 1]; /* by basis: the waves, then the others for one cycle */
	uint64_t weight, weight_before;	   /* its part of a scripted total */
};

/* The units of a block in one XCC, SE slowest. */
struct fk_units {
	enum fk_block_id id;
	const struct fk_block *block;
	unsigned int ses, sas, instances; /* for a WGP's blocks, the instances of all in an array */
	unsigned int count;
	struct fk_event *events;

	uint64_t placement_serial;
	struct fk_load *loads; /* for that placement, XCC slowest */
	uint64_t total_weight;
};

struct fk_bank {
	struct fk_units *units;
	unsigned int slot;
	unsigned int first_cell; /* within an XCC */
};

struct fk_scripted_event {
	uint32_t key;
	uint64_t total;
};

struct fk_counters {
	const struct fk_hw *hw;
	struct fk_device_counters *device;
	unsigned int cells_per_xcc;
	struct fk_units units[FK_BLOCK_IDS];
	struct fk_bank banks[FK_MAX_BANKS];
	struct {
		uint8_t role, bank;
	} registers[FK_COUNTER_REGISTERS];
	struct fk_scripted_event *script; /* of the dispatch being counted */
	size_t script_count, script_capacity;
};

static inline struct fk_cell *fk_bank_cells(const struct fk_counters *counters, unsigned int xcc,
					    const struct fk_bank *bank)
{
	return &counters->device->cells[xcc * counters->cells_per_xcc + bank->first_cell];
}

/* Brings the cells of an XCC that follow the clock up to the present. */
void fk_counters_settle(struct fk_counters *counters, unsigned int xcc);

/* Sets @units->loads for @dispatch. */
void fk_units_load(struct fk_units *units, const struct fk_dispatch *dispatch);
