/* SPDX-License-Identifier: MIT */
/* The state of the token model for gfx10 and later. */
#pragma once

#include "libkfdprof/att/decode/wave.h"
#include "libkfdprof/gfx/token_format.h"

#define KP_RDNA_HEADER 0x11
#define KP_RDNA_PREFIXES 1024
#define KP_RDNA_QUEUE 768
#define KP_RDNA_RECENT 5
#define KP_RDNA_NO_SLOT 31	   /* no GPU has so many */
#define KP_RDNA_VALU KP_OPERATIONS /* stands for the operation that a VALU token does not name */

/* What the first ten bits of a token tell. */
struct kp_token_prefix {
	uint8_t token; /* enum kp_token */
	uint8_t delta;
	uint8_t queued_size; /* 0 unless it concerns a wave */
	bool is_rare;	     /* then only `token` holds */
};

struct kp_operation {
	uint16_t cycles;
	uint8_t category;
	uint8_t effect : 7; /* enum kp_effect */
	bool is_plain : 1;  /* it makes a record and nothing more */
};

/* Brings a VALU or instruction token to one form: wave64 in bit 0, slot 5:1, then the operation. */
struct kp_issue_layout {
	uint16_t mask, implied;
	uint32_t shift;
};

struct kp_queued_token {
	int64_t time;
	uint64_t bits; /* a new PC is without its delta, so that it fits */
};

struct kp_rdna {
	uint64_t header; /* the one that the tables were built for */
	const struct kp_token_format *format;
	uint8_t target_simd;
	uint8_t recent[KP_RDNA_RECENT]; /* the slots that last issued to the VALU, newest first */
	size_t queued;
	uint64_t common_lengths; /* in nibbles, for each value of a token's first nibble */
	struct kp_issue_layout issues[2];
	const struct kp_token_row *rows[256]; /* by a token's first byte */
	uint8_t nibbles[256];		      /* the lengths in those rows, a load sooner */
	struct kp_token_prefix prefixes[KP_RDNA_PREFIXES];
	struct kp_operation operations[KP_OPERATIONS + 1];
	struct kp_queued_token queue[KP_RDNA_QUEUE + 2];
};

static inline struct kp_place kp_rdna_place(uint64_t token, const struct kp_wave_fields *fields)
{
	return (struct kp_place){
		.cu = kp_field_of(token, fields->array) << 7 | kp_field_of(token, fields->unit),
		.simd = kp_field_of(token, fields->simd),
		.slot = kp_field_of(token, fields->slot),
	};
}

/* Applies the queued tokens to the waves. Unless @all, it keeps those that may yet be overtaken. */
void kp_rdna_apply(struct kfdprof_decoder *decoder, bool all);
