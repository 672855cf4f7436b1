/* SPDX-License-Identifier: MIT */
/*
 * The token model for gfx9. An issue token tells which waves of a SIMD issued, stalled or ended a
 * wait. An instruction token, a few cycles later, gives one issue its category. The two kinds
 * alternate at random, so each is handled in a loop of its own: a batch's issues go to a log for
 * each slot, from which its instruction tokens then take those that came before them.
 */
#pragma once

#include "libkfdprof/att/decode/wave.h"

#define KP_GFX9_QUAD 4 /* clocks; all times are multiples of it */
#define KP_GFX9_SLOTS 10
#define KP_GFX9_WAVES (4 * KP_GFX9_SLOTS)
#define KP_GFX9_BATCH 64
#define KP_GFX9_LOG (KP_GFX9_BATCH + 32)
#define KP_GFX9_ACCESSES 6

struct kp_gfx9_token {
	int64_t time;
	uint32_t bits;
	uint32_t byte; /* in the window */
};

struct kp_issue {
	int64_t time;
	int64_t stalled_at; /* or 0 */
	uint64_t offset;    /* of its token in the trace */
	uint64_t is_wait;
};

/* The entry at `tail` is the one being filled in. Its offset is that of a token yet to come. */
struct kp_issue_log {
	struct kp_issue *head, *tail;
	/* 1 + the number of the latest record of each kind of access, in case it is replayed. */
	uint64_t latest[KP_GFX9_ACCESSES + 1];
	struct kp_issue entries[KP_GFX9_LOG + 1];
};

struct kp_gfx9 {
	uint32_t issue_phase;
	int64_t time_base;
	uint64_t last_stamp;
	struct kp_issue_log logs[KP_GFX9_WAVES];
};

/* The slot that an instruction token or a PC token names; out of range if the trace is garbled. */
static inline unsigned int kp_gfx9_wave_of(uint64_t token)
{
	unsigned int slot = bit_field(token, 8, 5);

	return slot < KP_GFX9_SLOTS ? bit_field(token, 10, 9) * KP_GFX9_SLOTS + slot
				    : KP_GFX9_WAVES;
}

void kp_gfx9_clear_logs(struct kp_gfx9 *gfx9);
void kp_gfx9_log_issues(struct kfdprof_decoder *decoder, const struct kp_gfx9_token *tokens,
			size_t count);

/* Halts at a token that names no slot. */
void kp_gfx9_apply_insts(struct kfdprof_decoder *decoder, const struct kp_gfx9_token *tokens,
			 size_t count);

/* These act on the wave in slot @index, at the decoder's position and time. */
void kp_gfx9_open(struct kfdprof_decoder *decoder, unsigned int index, struct kfdprof_att_pc entry);
void kp_gfx9_end(struct kfdprof_decoder *decoder, unsigned int index);

/* Makes records of the logged issues, for which no instruction token is to come. */
void kp_gfx9_drain(struct kfdprof_decoder *decoder, unsigned int index);
