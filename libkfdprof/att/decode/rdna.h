/* SPDX-License-Identifier: MIT */
/* The state of the token model for gfx10 and later. */
#pragma once

#include <kfdprof/decoder.h>

#include "libkfdprof/gfx/token_format.h"

#define KP_RDNA_HEADER 0x11
#define KP_RDNA_HELD 32
#define KP_RDNA_RECENT 5

/* What the first byte of a token tells. */
struct kp_token_shape {
	uint8_t token; /* enum kp_token */
	uint8_t nibbles;
	uint8_t delta_low;
	uint8_t delta_bias;
	uint32_t delta_mask;
};

struct kp_operation {
	uint16_t cycles;
	uint8_t category;
	uint8_t effect; /* enum kp_effect */
};

struct kp_rdna {
	uint64_t header; /* the one that the tables were built for */
	const struct kp_token_format *format;
	struct kp_token_shape shapes[256];
	struct kp_operation operations[KP_OPERATIONS];
	uint8_t target_simd;
	uint8_t recent[KP_RDNA_RECENT]; /* the slots that last issued to the VALU, newest first */
	/* This cycle's tokens, in formats where a ready token may yet have to go before them. */
	struct {
		enum kp_token kind;
		uint64_t token;
	} held[KP_RDNA_HELD];
	size_t held_count;
	int64_t held_time;
};

/* Applies the held tokens. */
void kp_rdna_release(struct kfdprof_decoder *decoder);
