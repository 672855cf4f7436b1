/* SPDX-License-Identifier: MIT */
/* Instruction encodings, and the opcodes that differ from the rest of their encoding. */
#pragma once

#include <stdbool.h>

#include <kfdprof/insn.h>

/* What an opcode means to a profiler. */
enum kp_op {
	KP_OP_USUAL, /* whatever its encoding does */
	KP_OP_SILENT,
	KP_OP_SALU,
	KP_OP_SALU_CONSTANT, /* always followed by a constant */
	KP_OP_SALU_LOOP,
	KP_OP_VALU,
	KP_OP_VALU_CONSTANT,
	KP_OP_VALU_CONSTANT64,
	KP_OP_MOV_B64,
	KP_OP_MFMA_SCALE, /* one instruction with the matrix instruction that follows */
	KP_OP_WMMA_SCALE,
	KP_OP_MATRIX,
	KP_OP_MATRIX_SCALED,
	KP_OP_IMMEDIATE,
	KP_OP_GOTO,
	KP_OP_BRANCH,
	KP_OP_BRANCH_INDIRECT,
	KP_OP_CALL,
	KP_OP_GET_PC,
	KP_OP_SET_PC,
	KP_OP_SWAP_PC,
	KP_OP_END,
	KP_OP_CODE_END,
	KP_OP_TRAP,
	KP_OP_MESSAGE,
	KP_OP_MESSAGE_RETURN,
	KP_OP_BARRIER,
	KP_OP_BARRIER_WAIT,
	KP_OP_BARRIER_FIRST,
	KP_OP_BARRIER_STATE,
	KP_OP_SCALAR_LOAD,
	KP_OP_SCALAR_SCRATCH_LOAD,
	KP_OP_SCALAR_SCRATCH_STORE,
	KP_OP_SCALAR_ACCESS,
	KP_OP_SCALAR_PREFETCH,
	KP_OP_LOAD,
	KP_OP_STORE,
	KP_OP_ATOMIC, /* a load if it returns a value, else a store */
	KP_OP_QUERY,  /* counts as a load and reads nothing: invalidates, image_get_resinfo */
	KP_OP_SAMPLE,
	KP_OP_BVH,
	KP_OP_PREFETCH,
	KP_OP_ASYNC_LOAD,
	KP_OP_ASYNC_STORE,
	KP_OP_TENSOR_LOAD,
	KP_OP_TENSOR,
	KP_OP_LDS,
	KP_OP_LDS_BVH,
	KP_OP_LDS_ASYNC,
	KP_OP_LDS_PARAMETER,
	KP_OP_EXPORT,
	KP_OP_WAITCNT, /* the fields are the ISA's */
	KP_OP_WAITCNT_ALU,
	KP_OP_WAITCNT_IDLE,
	KP_OP_WAITCNT_LOAD,
	KP_OP_WAITCNT_STORE,
	KP_OP_WAITCNT_DS,
	KP_OP_WAITCNT_EXPORT,
	KP_OP_WAIT_IDLE,
	KP_OP_WAIT_LOAD,
	KP_OP_WAIT_STORE,
	KP_OP_WAIT_DS,
	KP_OP_WAIT_EXPORT,
	KP_OP_WAIT_KM,
	KP_OP_WAIT_SAMPLE,
	KP_OP_WAIT_BVH,
	KP_OP_WAIT_ASYNC,
	KP_OP_WAIT_TENSOR,
	KP_OP_WAIT_XNACK,
	KP_OP_WAIT_LOAD_DS,
	KP_OP_WAIT_STORE_DS,
	KP_OP_COUNT,
};

/* What can make an instruction longer than its encoding. */
enum kp_tail {
	KP_TAIL_NONE,
	KP_TAIL_SCALAR1, /* a literal for one scalar source */
	KP_TAIL_SCALAR2,
	KP_TAIL_VECTOR, /* a literal, DPP or SDWA for source 0 */
	KP_TAIL_VOP3,
	KP_TAIL_VOPD,
	KP_TAIL_NSA_WORDS, /* image addresses: up to three words */
	KP_TAIL_NSA_WORD,
};

enum kp_address_space {
	KP_SPACE_PLAIN,
	KP_SPACE_FLAT, /* may turn out to be LDS */
	KP_SPACE_SCRATCH,
};

#define KP_OPCODES 256

struct kp_encoding {
	uint32_t mask, match; /* on the first word */
	uint8_t size;
	uint8_t tail;  /* enum kp_tail */
	uint8_t usual; /* enum kp_op */
	uint8_t opcode_high, opcode_low;
	const uint8_t *ops; /* KP_OPCODES of enum kp_op; NULL if all are usual */
	uint8_t space;	    /* enum kp_address_space */
	uint8_t return_bit; /* of the first two words: the atomic returns a value */
};

/* A count in the 16-bit operand of a wait. vmcnt has grown two more bits, elsewhere. */
struct kp_wait_field {
	uint8_t counter, low, width;
	uint8_t top_low, top_width;
};

struct kp_isa {
	const struct kp_encoding *encodings; /* the first that matches; ends with size 0 */
	bool sdwa, dpp8, literal64;
	/* NULL where the ISA lacks the counter. Its work is then counted by `counted_by`. */
	const char *counter_names[KFDPROF_WAIT_COUNTERS];
	uint8_t counted_by[KFDPROF_WAIT_COUNTERS];
	struct kp_wait_field waitcnt[3];
};

/* NULL if @target is unknown. */
const struct kp_isa *kp_isa_of(uint32_t target);
