/* SPDX-License-Identifier: MIT */
/* The thread trace of one shader engine: what it is set to record, and its stream of tokens. */
#pragma once

#include "fakekfd/hw/code.h"

#define FK_TRACE_UNIT 32       /* bytes; what the write pointer counts */
#define FK_COMPUTE_PGM_LO 0x0c /* as tokens number them */
#define FK_COMPUTE_PGM_HI 0x0d

enum fk_token_class {
	FK_TOKENS_REGISTER = 1 << 0,
	FK_TOKENS_COMPUTE_REGISTER = 1 << 1,
	FK_TOKENS_WAVE_START = 1 << 2,
	FK_TOKENS_WAVE_END = 1 << 3,
	FK_TOKENS_INSTRUCTION = 1 << 4,
	FK_TOKENS_VALU = 1 << 5,
	FK_TOKENS_IMMEDIATE = 1 << 6,
	FK_TOKENS_STALL = 1 << 7,
	FK_TOKENS_NEW_PC = 1 << 8,
	FK_TOKENS_BARRIER_WAIT = 1 << 9,
};

/* The registers, read. From gfx11 on a "CU" is a WGP. */
struct fk_trace_setup {
	uint64_t address, size;
	unsigned int sa, cu;
	unsigned int simds;  /* a mask */
	unsigned int tokens; /* enum fk_token_class */
	bool compute;	     /* compute waves are traced */
};

struct fk_trace_wave {
	uint8_t sa, cu, simd, slot;
};

struct fk_stream {
	enum fk_generation generation;
	struct fk_trace_setup setup;
	uint8_t *bytes;	   /* valid only within one hook */
	uint64_t position; /* in bits */
	uint64_t now;	   /* in cycles */
	uint64_t written;  /* the time that the tokens so far add up to */
	bool full;
	int8_t recent[6]; /* gfx1250: the slots that last issued to the VALU, latest first */
};

/* Appends the low @bits of @token, a multiple of 4, or marks the stream full. */
static inline void fk_stream_put(struct fk_stream *stream, uint64_t token, unsigned int bits)
{
	uint8_t *at = stream->bytes + stream->position / 8;

	if (unlikely(stream->full || stream->position + bits > 8 * stream->setup.size)) {
		stream->full = true;
		return;
	}
	if (stream->position % 8) {
		*at++ |= token << 4;
		stream->position += 4;
		token >>= 4;
		bits -= 4;
	}
	memcpy(at, &token, (bits + 4) / 8);
	stream->position += bits;
}

/* A generation's tokens. Each is written at @stream->now, and may move that on. */
struct fk_encoder {
	void (*header)(struct fk_stream *stream); /* may be NULL */
	void (*write_register)(struct fk_stream *stream, uint32_t reg, uint32_t value);
	void (*write_compute_register)(struct fk_stream *stream, uint32_t reg, uint32_t value);
	void (*start_wave)(struct fk_stream *stream, struct fk_trace_wave wave);
	void (*end_wave)(struct fk_stream *stream, struct fk_trace_wave wave);
	/* The wave is ready to issue, but has to wait its turn. */
	void (*stall)(struct fk_stream *stream, struct fk_trace_wave wave);
	void (*issue)(struct fk_stream *stream, struct fk_trace_wave wave, enum fk_op op);
	void (*new_pc)(struct fk_stream *stream, struct fk_trace_wave wave, uint64_t pc);
};

extern const struct fk_encoder fk_gfx9_encoder, fk_rdna_encoder;

static inline const struct fk_encoder *fk_encoder_of(const struct fk_stream *stream)
{
	return fk_is_gfx9(stream->generation) ? &fk_gfx9_encoder : &fk_rdna_encoder;
}

/* Writes what the shader engine @se of @xcc sees of @dispatch, whose waves all follow @path. */
void fk_trace_waves(struct fk_stream *stream, const struct fk_dispatch *dispatch, unsigned int xcc,
		    unsigned int se, const struct fk_code *path);
