// SPDX-License-Identifier: MIT
/* The tokens of gfx11, gfx12 and gfx1250, as AMD's decoder reads them. */
#include "fakekfd/hw/trace.h"

#define HEADER 0x11
#define REG_MICRO_ENGINE_1 BIT(9)
#define REG_COMPUTE BIT(15)
#define HEADER_NO_BARRIER_WAIT BIT(59)
#define ORDINARY_WAVE ((uint64_t)127 << 25) /* other counts mark context switches */

struct format {
	uint8_t code, bits;
	uint8_t delta_at, delta_bits;
	uint8_t slot_at;
};

struct layout {
	uint8_t version;
	uint8_t opcode_at;
	uint8_t least_short_time;
	uint8_t start_engine_at; /* the bit of a wave's start that names micro-engine 1 */
	uint8_t end_place_at;
	struct format inst, immediate, start, end, timestamp, short_time;
};

static const struct layout layouts[FK_GENERATIONS] = {
	[FK_GFX11] = { .version = 3, .opcode_at = 13, .least_short_time = 4,
		       .start_engine_at = 23, .end_place_at = 8,
		       .inst = { 0x02, 20, 4, 3, 8 }, .immediate = { 0x0d, 12, 4, 3, 7 },
		       .start = { 0x0c, 32, 5, 2, 13 }, .end = { 0x15, 20, 5, 3, 15 },
		       .timestamp = { 0x01, 48, 12, 36, 0 }, .short_time = { 0x08, 8, 4, 4, 0 }, },
	[FK_GFX12] = { .version = 4, .opcode_at = 12, .least_short_time = 4,
		       .start_engine_at = 22, .end_place_at = 8,
		       .inst = { 0x02, 20, 3, 3, 7 }, .immediate = { 0x0d, 12, 4, 3, 7 },
		       .start = { 0x0c, 32, 5, 2, 15 }, .end = { 0x15, 20, 5, 3, 15 },
		       .timestamp = { 0x01, 64, 12, 52, 0 }, .short_time = { 0x08, 8, 4, 4, 0 }, },
	[FK_GFX1250] = { .version = 5, .opcode_at = 12, .least_short_time = 1,
			 .start_engine_at = 22, .end_place_at = 10,
			 .inst = { 0x02, 24, 4, 2, 7 }, .immediate = { 0x0d, 16, 7, 3, 10 },
			 .start = { 0x0c, 32, 5, 2, 15 }, .end = { 0x41, 24, 7, 3, 17 },
			 .timestamp = { 0x01, 64, 12, 52, 0 }, .short_time = { 0x0e, 8, 4, 4, 0 }, },
};

static const struct format valu_format = { 0x03, 12, 3, 3, 7 };
static const struct format ready_format = { 0x14, 24, 5, 3, 8 };
static const struct format reg_format = { 0x09, 64, 4, 3, 0 };
static const struct format new_pc_format = { 0x21, 16, 8, 3, 11 }; /* without its address */

static const uint8_t opcode_of[FK_OPS] = {
	[FK_OP_SALU] = 0,	  [FK_OP_SMEM] = 1,
	[FK_OP_BRANCH_TAKEN] = 3, [FK_OP_BRANCH_NOT_TAKEN] = 4,
	[FK_OP_JUMP] = 5,	  [FK_OP_MESSAGE] = 9,
	[FK_OP_VALU] = 10,	  [FK_OP_MATRIX] = 14,
	[FK_OP_BARRIER] = 19,	  [FK_OP_FLAT_LOAD] = 28,
	[FK_OP_FLAT_STORE] = 29,  [FK_OP_LOAD] = 33,
	[FK_OP_STORE] = 36,	  [FK_OP_LDS] = 41,
	[FK_OP_BVH] = 103,
};

/* Beyond the first, and no fewer than a decoder gives those opcodes, lest they overlap. */
static const uint8_t extra_cycles_of[FK_OPS] = {
	[FK_OP_MATRIX] = 3,	[FK_OP_STORE] = 1, [FK_OP_FLAT_LOAD] = 1,
	[FK_OP_FLAT_STORE] = 2, [FK_OP_BVH] = 7,
};

static void put_delta(struct fk_stream *stream, struct format format, uint64_t token,
		      uint64_t delta)
{
	fk_stream_put(stream, format.code | token | delta << format.delta_at, format.bits);
}

/* What does not fit a token's own delta goes into a time token before it. */
static void put(struct fk_stream *stream, struct format format, uint64_t token)
{
	const struct layout *layout = &layouts[stream->generation];
	uint64_t delta = stream->now - stream->written;

	stream->written = stream->now;
	if (delta >> format.delta_bits) {
		uint64_t excess = delta - layout->least_short_time;

		if (excess >> layout->short_time.delta_bits)
			put_delta(stream, layout->timestamp, 0, delta);
		else
			put_delta(stream, layout->short_time, 0, excess);
		delta = 0;
	}
	put_delta(stream, format, token, delta);
}

static void put_for(struct fk_stream *stream, struct format format, struct fk_trace_wave wave,
		    uint64_t token)
{
	put(stream, format, token | (uint64_t)wave.slot << format.slot_at);
}

/* Bits 30:28 are the rate of double precision, which must not be zero. */
static void header(struct fk_stream *stream)
{
	const struct fk_trace_setup *setup = &stream->setup;

	memset(stream->recent, -1, sizeof(stream->recent));
	fk_stream_put(stream,
		      HEADER | layouts[stream->generation].version << 7 |
			      __builtin_ctz(setup->simds) << 13 | setup->cu << 15 |
			      setup->sa << 19 | BIT(28) |
			      HEADER_NO_BARRIER_WAIT * !(setup->tokens & FK_TOKENS_BARRIER_WAIT),
		      64);
}

static uint64_t register_token(uint32_t reg, uint32_t value)
{
	return REG_MICRO_ENGINE_1 | reg << 16 | (uint64_t)value << 32;
}

static void write_register(struct fk_stream *stream, uint32_t reg, uint32_t value)
{
	put(stream, reg_format, register_token(reg, value));
}

static void write_compute_register(struct fk_stream *stream, uint32_t reg, uint32_t value)
{
	put(stream, reg_format, REG_COMPUTE | register_token(reg, value));
}

static uint64_t place_of(struct fk_trace_wave wave)
{
	return wave.sa | wave.simd << 1 | wave.cu << 3;
}

static void start_wave(struct fk_stream *stream, struct fk_trace_wave wave)
{
	const struct layout *layout = &layouts[stream->generation];

	put_for(stream, layout->start, wave,
		place_of(wave) << 7 | BIT(layout->start_engine_at) | ORDINARY_WAVE);
}

static void end_wave(struct fk_stream *stream, struct fk_trace_wave wave)
{
	const struct layout *layout = &layouts[stream->generation];

	put_for(stream, layout->end, wave, place_of(wave) << layout->end_place_at);
}

static void stall(struct fk_stream *stream, struct fk_trace_wave wave)
{
	stream->now += stream->generation == FK_GFX11; /* which reports it a cycle late */
	put(stream, ready_format, BIT(ready_format.slot_at + wave.slot));
}

static void put_instruction(struct fk_stream *stream, struct fk_trace_wave wave, enum fk_op op)
{
	const struct layout *layout = &layouts[stream->generation];

	put_for(stream, layout->inst, wave, opcode_of[op] << layout->opcode_at);
}

/* Moves a slot to the front of the recent ones. Returns where it was; the last place if nowhere. */
static unsigned int use_valu(struct fk_stream *stream, unsigned int slot)
{
	unsigned int place = 0;

	while (place < sizeof(stream->recent) - 1 && stream->recent[place] != (int)slot)
		place++;
	memmove(stream->recent + 1, stream->recent, place);
	stream->recent[0] = slot;
	return place;
}

/* One byte names a recent wave and a short delta. Other cases take a whole instruction token. */
static void put_gfx1250_valu(struct fk_stream *stream, struct fk_trace_wave wave, enum fk_op op)
{
	static const uint8_t first_code[] = { 0, 4, 8, 12, 14, 16, 16 };
	unsigned int place = use_valu(stream, wave.slot);
	uint64_t code = first_code[place] + stream->now - stream->written - 1;

	if (op != FK_OP_VALU || stream->now == stream->written || code >= first_code[place + 1]) {
		put_instruction(stream, wave, op);
		return;
	}
	stream->written = stream->now;
	fk_stream_put(stream, valu_format.code | code << 4, 8);
}

static enum fk_token_class class_of(enum fk_op op)
{
	switch (op) {
	case FK_OP_END:
		return 0; /* the end of the wave says it */
	case FK_OP_IMMEDIATE:
	case FK_OP_WAIT:
		return FK_TOKENS_IMMEDIATE;
	case FK_OP_VALU:
		return FK_TOKENS_VALU;
	case FK_OP_BARRIER:
		return FK_TOKENS_BARRIER_WAIT | FK_TOKENS_INSTRUCTION;
	default:
		return FK_TOKENS_INSTRUCTION;
	}
}

static void issue(struct fk_stream *stream, struct fk_trace_wave wave, enum fk_op op)
{
	enum fk_token_class needed = class_of(op);
	bool valu = op == FK_OP_VALU || op == FK_OP_MATRIX;

	if (needed && (stream->setup.tokens & needed) == needed) {
		if (needed == FK_TOKENS_IMMEDIATE)
			put_for(stream, layouts[stream->generation].immediate, wave, 0);
		else if (valu && stream->generation == FK_GFX1250)
			put_gfx1250_valu(stream, wave, op);
		else if (op == FK_OP_VALU)
			put_for(stream, valu_format, wave, 0);
		else
			put_instruction(stream, wave, op);
	}
	stream->now += 1 + extra_cycles_of[op];
}

/* On gfx11 the sources disagree on whether this has 64 bits or 72. The last byte suits both. */
static void new_pc(struct fk_stream *stream, struct fk_trace_wave wave, uint64_t pc)
{
	put_for(stream, new_pc_format, wave, 0);
	fk_stream_put(stream, pc / 4, 56);
}

const struct fk_encoder fk_rdna_encoder = {
	.header = header,
	.write_register = write_register,
	.write_compute_register = write_compute_register,
	.start_wave = start_wave,
	.end_wave = end_wave,
	.stall = stall,
	.issue = issue,
	.new_pc = new_pc,
};
