/* SPDX-License-Identifier: MIT */
/*
 * Scripts fakekfd's profiling hardware: counters, PC samples and thread trace. Link -lfakekfd.
 *
 * Settings belong to the calling process and apply to the dispatches that it starts afterwards.
 * Each has a statement, given in brackets below, for programs that cannot call it: put statements,
 * separated by ';', in FAKEKFD_HW.
 *
 * @kernel is a shell pattern over kernel names; NULL means every kernel. Where several settings
 * match, the latest wins. Strings are copied. Any thread may call any function. Those that return
 * int give 0, -EINVAL or -ENOMEM.
 */
#ifndef KFDPROF_FAKEKFD_HW_H
#define KFDPROF_FAKEKFD_HW_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** fakekfd_hw_script() - apply statements as in FAKEKFD_HW; a bad one is explained on stderr */
int fakekfd_hw_script(const char *statements);

/** fakekfd_hw_reset() - forget every setting, and zero the tallies */
void fakekfd_hw_reset(void);

/**
 * fakekfd_hw_set_event() - say how often an event happens  [event KERNEL BLOCK:EVENT TOTAL]
 * @block: as in AMD's counter definitions: "SQ", "TCC", "GL2C", ...
 * @total: per dispatch, summed over the block's instances. Blocks in the shader engines share it
 *         as they share the waves, and the others evenly.
 */
int fakekfd_hw_set_event(const char *kernel, const char *block, uint32_t event, uint64_t total);

/**
 * fakekfd_hw_start_near_wrap() - make counters wrap early  [wrap DISTANCE]
 * @distance: a reset leaves each counter this far short of its wrap; 0 leaves it at zero
 *
 * SQ counters of gfx11 and later have 32 bits. All others have 64.
 */
void fakekfd_hw_start_near_wrap(uint64_t distance);

/**
 * fakekfd_hw_weigh_instruction() - say where samples fall  [weight KERNEL OFFSET WEIGHT]
 * @offset: bytes from the kernel's entry; one that is inside an instruction stops the run
 *
 * Once a kernel has a weight, only its weighted instructions are sampled. Until then all are, the
 * waits and memory instructions most often.
 */
int fakekfd_hw_weigh_instruction(const char *kernel, uint32_t offset, uint32_t weight);

/* What a wave was doing at a stochastic sample. The values are rocprofiler-sdk's. */
enum fakekfd_stall {
	FAKEKFD_STALL_NONE, /* it issued the instruction */
	FAKEKFD_STALL_NO_INSTRUCTION,
	FAKEKFD_STALL_ALU_DEPENDENCY,
	FAKEKFD_STALL_WAITCNT,
	FAKEKFD_STALL_INTERNAL,
	FAKEKFD_STALL_BARRIER,
	FAKEKFD_STALL_ARBITER,
	FAKEKFD_STALL_EXECUTION, /* gfx9 only */
	FAKEKFD_STALL_OTHER,
	FAKEKFD_STALL_SLEEP, /* gfx12 and later only */
	FAKEKFD_STALL_COUNT,
};

/**
 * fakekfd_hw_weigh_stall() - say why sampled waves stall  [stall KERNEL REASON WEIGHT]
 *
 * REASON is the end of the enumerator's name, in any case. Once a kernel has a weight, only its
 * weighted reasons occur. Until then the reason suits the instruction. A reason that the GPU lacks
 * is reported as FAKEKFD_STALL_OTHER.
 */
int fakekfd_hw_weigh_stall(const char *kernel, enum fakekfd_stall reason, uint32_t weight);

/**
 * fakekfd_hw_spoil_samples() - make some stochastic samples invalid  [invalid PERCENT]
 *
 * They fail in each of the ways that the GPU's generation has. The default is none.
 */
int fakekfd_hw_spoil_samples(uint32_t percent);

/**
 * fakekfd_hw_keep_samples() - never overflow the sample buffer  [lossless]
 * @keep: a kernel waits for the runtime to make room, so results do not depend on the host's load
 *
 * After 10 s without room  [patience MILLISECONDS]  this is switched off, with a warning.
 */
void fakekfd_hw_keep_samples(bool keep);

/**
 * fakekfd_hw_replay_trace() - answer with a recorded trace  [replay KERNEL FILE]
 * @path: an .att file of the GPU's generation, read now. When the kernel is dispatched, it replaces
 *        the contents of each trace buffer that is taking instructions, less the 8-byte header that
 *        software adds on gfx9.
 *
 * Return: also the error of reading the file.
 */
int fakekfd_hw_replay_trace(const char *kernel, const char *path);

/* What the hardware has done for this process, on all GPUs. */
struct fakekfd_hw_tally {
	uint64_t register_writes;     /* to counter and trace registers */
	uint64_t samples_produced;    /* the next two included */
	uint64_t samples_lost;	      /* to a full buffer */
	uint64_t samples_invalid;     /* among those not lost */
	uint64_t traced_waves;	      /* on target CUs */
	uint64_t traced_instructions; /* of those waves, less the ones that have no token */
};

/**
 * fakekfd_hw_tally() - read the tallies  [tally FILE]
 *
 * The statement makes each process that used the hardware append a line of NAME=VALUE pairs to
 * FILE when it exits.
 */
struct fakekfd_hw_tally fakekfd_hw_tally(void);

#ifdef __cplusplus
}
#endif
#endif
