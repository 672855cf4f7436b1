/* SPDX-License-Identifier: MIT */
/* A kernel's instructions, as the sampler and the tracer need them. Nothing is executed. */
#pragma once

#include "fakekfd/hw/hw.h"

/* What the hardware would call an instruction. */
enum fk_op {
	FK_OP_SILENT,
	FK_OP_SALU,
	FK_OP_SMEM,
	FK_OP_VALU,
	FK_OP_MATRIX,
	FK_OP_SCALED_MATRIX, /* gfx950: two instructions in one encoding */
	FK_OP_LOAD,
	FK_OP_STORE,
	FK_OP_FLAT_LOAD,
	FK_OP_FLAT_STORE,
	FK_OP_LDS,
	FK_OP_BVH,
	FK_OP_BRANCH_NOT_TAKEN,
	FK_OP_BRANCH_TAKEN,
	FK_OP_JUMP,	 /* a call, or through a register */
	FK_OP_IMMEDIATE, /* this and the rest need no execution unit */
	FK_OP_WAIT,
	FK_OP_BARRIER,
	FK_OP_MESSAGE,
	FK_OP_END,
	FK_OPS,
};

struct fk_step {
	uint32_t offset; /* from the entry */
	int32_t branch;
	uint8_t size;
	uint8_t op; /* enum fk_op */
};

/* The caller frees @steps. */
struct fk_code {
	struct fk_step *steps;
	size_t count, capacity;
};

/* Every instruction of the dispatched kernel, in order of address. */
struct fk_code fk_code_list(const struct fk_dispatch *dispatch);

/*
 * One way from the entry to an end. A conditional branch is taken every second time it is met, so
 * a loop is gone through once, and a call returns at once.
 */
struct fk_code fk_code_path(const struct fk_dispatch *dispatch);

/* NULL unless an instruction of the list starts at @offset. */
const struct fk_step *fk_code_find(const struct fk_code *list, uint32_t offset);
