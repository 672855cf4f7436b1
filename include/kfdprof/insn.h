/* SPDX-License-Identifier: MIT */
/*
 * The instruction walker: what a profiler must know about one gfx9 to gfx1250 instruction, from
 * its bytes alone. It keeps no state, allocates nothing and needs no disassembler.
 */
#ifndef KFDPROF_INSN_H
#define KFDPROF_INSN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KFDPROF_INSN_MAX_SIZE 20

/** How a thread trace sees an instruction. Values up to BVH are the trace's own categories. */
enum kfdprof_insn_class {
	KFDPROF_INSN_SILENT = 0, /* leaves no token: s_delay_alu, s_wait_alu, s_set_vgpr_msb */
	KFDPROF_INSN_SMEM = 1,
	KFDPROF_INSN_SALU = 2, /* indirect jumps and calls too */
	KFDPROF_INSN_VMEM = 3, /* global_* and scratch_* too */
	KFDPROF_INSN_FLAT = 4,
	KFDPROF_INSN_LDS = 5,
	KFDPROF_INSN_VALU = 6,
	KFDPROF_INSN_BRANCH = 7,
	KFDPROF_INSN_IMMEDIATE = 9, /* waits, barriers, messages, s_nop, s_endpgm */
	KFDPROF_INSN_BVH = 12,
	KFDPROF_INSN_EXPORT = 13,
	KFDPROF_INSN_UNKNOWN = 14, /* not an encoding of this target; taken as one word */
};

/** Instructions that need more than their class. */
enum kfdprof_insn_role {
	KFDPROF_ROLE_NONE,
	KFDPROF_ROLE_GOTO,	   /* s_branch: always taken */
	KFDPROF_ROLE_CALL,	   /* s_call, which has a target */
	KFDPROF_ROLE_SET_PC,	   /* s_setpc, s_rfe, s_add_pc: the target is in a register */
	KFDPROF_ROLE_SWAP_PC,	   /* s_swappc */
	KFDPROF_ROLE_GET_PC,	   /* s_getpc */
	KFDPROF_ROLE_END,	   /* s_endpgm and its variants */
	KFDPROF_ROLE_CODE_END,	   /* s_code_end: padding, never executed */
	KFDPROF_ROLE_TRAP,	   /* s_trap */
	KFDPROF_ROLE_MESSAGE,	   /* s_sendmsg and its variants */
	KFDPROF_ROLE_BARRIER,	   /* s_barrier, before gfx12 */
	KFDPROF_ROLE_BARRIER_WAIT, /* s_barrier_wait */
	KFDPROF_ROLE_WAITCNT,	   /* s_waitcnt and s_waitcnt_* */
	KFDPROF_ROLE_WAIT,	   /* s_wait_*cnt */
	KFDPROF_ROLE_WAIT_IDLE,	   /* s_wait_idle: waits for 0 on every counter */
	KFDPROF_ROLE_MFMA_SCALE,   /* v_mfma_scale*: two instructions that give one token */
	KFDPROF_ROLE_MOV_B64,	   /* v_mov_b64 on gfx1250, which takes two cycles */
};

/** Wait counters, under their gfx12 names. An older counter is the one that took over from it. */
enum kfdprof_wait_counter {
	KFDPROF_WAIT_LOAD,  /* vmcnt, which counts stores too on gfx9 */
	KFDPROF_WAIT_STORE, /* vscnt */
	KFDPROF_WAIT_DS,    /* lgkmcnt, which counts scalar memory and messages too */
	KFDPROF_WAIT_EXPORT,
	KFDPROF_WAIT_KM,
	KFDPROF_WAIT_SAMPLE,
	KFDPROF_WAIT_BVH,
	KFDPROF_WAIT_ASYNC,
	KFDPROF_WAIT_TENSOR,
	KFDPROF_WAIT_XNACK, /* xcnt: address translations */
	KFDPROF_WAIT_COUNTERS,
};

enum kfdprof_insn_flag {
	KFDPROF_INSN_HAS_TARGET = 1 << 0,   /* `branch` is set */
	KFDPROF_INSN_UNORDERED = 1 << 1,    /* may finish out of order: scalar memory and flat_* */
	KFDPROF_INSN_COUNTS_TWICE = 1 << 2, /* raises its counter by two: s_sendmsg_rtn */
	KFDPROF_INSN_LOAD = 1 << 3,	    /* reads memory and is not an atomic */
	KFDPROF_INSN_SCRATCH = 1 << 4,	    /* scratch_* and s_scratch_* */
	KFDPROF_INSN_MATRIX = 1 << 5,	    /* v_mfma*, v_smfmac*, v_wmma*, v_swmmac* */
};

struct kfdprof_insn {
	int32_t branch; /* the target, in bytes from the start of this instruction */
	uint8_t size;	/* in bytes */
	uint8_t kind;	/* enum kfdprof_insn_class */
	uint8_t role;	/* enum kfdprof_insn_role */
	uint8_t flags;	/* enum kfdprof_insn_flag */
	/* Masks of 1 << enum kfdprof_wait_counter. A field of all ones waits for nothing. */
	uint16_t raises;
	uint16_t waits;
	uint8_t wait[12]; /* for each counter in `waits`, how many may stay outstanding */
};

/**
 * kfdprof_insn_decode() - decode the instruction that starts at @bytes
 * @size: how many bytes may be read; they need no alignment
 *
 * Any word decodes, so a walk through data or through newer opcodes always goes on.
 *
 * Return: 0; -EOPNOTSUPP for an unknown @target; -ENODATA if the instruction runs past @size.
 */
int kfdprof_insn_decode(uint32_t target, const void *bytes, size_t size, struct kfdprof_insn *insn);

/** kfdprof_insn_class_name() - a word such as "valu" */
const char *kfdprof_insn_class_name(enum kfdprof_insn_class kind);

/** kfdprof_wait_counter_name() - what @target's assembler calls a counter; NULL if it has none */
const char *kfdprof_wait_counter_name(uint32_t target, enum kfdprof_wait_counter counter);

#ifdef __cplusplus
}
#endif
#endif
