/* SPDX-License-Identifier: MIT */
/* Thread trace tokens from gfx10 on: a stream of nibbles, in which a token's low bits select it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum kp_token {
	KP_TOKEN_UNKNOWN,
	KP_TOKEN_TIME, /* any token that matters only for its delta */
	KP_TOKEN_TIMESTAMP,
	KP_TOKEN_HEADER,
	/* The rest concern waves. */
	KP_TOKEN_VALU,
	KP_TOKEN_INST,
	KP_TOKEN_IMMEDIATE,
	KP_TOKEN_IMMEDIATES,
	KP_TOKEN_READY,
	KP_TOKEN_NEW_PC,
	KP_TOKEN_START,
	KP_TOKEN_LONG_START, /* may be followed by further bytes, each with its low bit set */
	KP_TOKEN_END,
	KP_TOKEN_REGISTER,
	KP_TOKEN_MISC,
};

struct kp_field {
	uint8_t low;
	uint64_t mask; /* once shifted down; 0 if the format lacks the field */
};

static inline uint64_t kp_field_of(uint64_t token, struct kp_field field)
{
	return (token >> field.low) & field.mask;
}

struct kp_token_row {
	const char *low_bits; /* most significant first; NULL ends a list */
	enum kp_token token;
	uint8_t bits;
	struct kp_field delta;
	uint8_t delta_bias;
};

/* What the operation of an instruction token does besides taking cycles. */
enum kp_effect {
	KP_EFFECT_NONE,
	KP_EFFECT_JUMP,	  /* a new PC will follow */
	KP_EFFECT_TRAP,	  /* enters the trap handler */
	KP_EFFECT_RETURN, /* leaves it */
	KP_EFFECT_REPLAY, /* the last memory instruction faulted and will issue again */
	KP_EFFECT_SCALE,  /* first half of a scaled matrix instruction */
};

/* A rate in the trace's header by which an operation's cycles are scaled. */
enum kp_rate {
	KP_RATE_FIXED,
	KP_RATE_DOUBLE,
	KP_RATE_DERATED,
	KP_RATE_TRANSCENDENTAL,
};

/* Operations `first` to `last`, each of which takes a cycle more than the one before. */
struct kp_operation_row {
	uint16_t first;
	uint16_t last;
	uint8_t category; /* enum kfdprof_att_category; NONE if it leaves no record */
	uint8_t cycles;	  /* 0 ends a list */
	enum kp_effect effect;
	enum kp_rate rate;
};

#define KP_OPERATIONS 512

struct kp_wave_fields {
	struct kp_field array, unit, simd, slot;
};

struct kp_bit_test {
	uint32_t mask, value; /* never true if `value` has bits outside `mask` */
};

struct kp_token_format {
	uint32_t family;
	/* In these lists of lists, later rows replace earlier ones. */
	const struct kp_token_row *tokens[4];
	const struct kp_operation_row *operations[3];
	struct kp_wave_fields header, start, end;
	struct kp_field start_pipe; /* the pipe, and above it the low bit of the micro-engine */
	struct kp_field immediate_slot;
	struct kp_field double_rate, silent_barriers; /* in the header */
	struct kp_field misc_lost, misc_save;
	struct kp_field timestamp;
	struct kp_bit_test timestamp_advances, timestamp_lost;
	uint8_t pc_bits;
	/* Where an instruction token has its wave64 bit, then five for the slot, then the rest. */
	uint8_t inst_fields;
	uint8_t operation_bits;
	bool has_wave64;
	bool names_recent_waves;  /* a VALU token says how recently its wave issued */
	bool ready_is_late;	  /* a ready token belongs to the cycle before its own */
	bool markers_are_compute; /* markers come as writes to compute registers */
};

/* The format that a trace's header calls @version, or NULL. */
const struct kp_token_format *kp_token_format(unsigned int version);
