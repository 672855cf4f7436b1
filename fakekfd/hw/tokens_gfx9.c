// SPDX-License-Identifier: MIT
/* gfx9 tokens, as AMD's decoder reads them. Time moves in fours of cycles. */
#include "fakekfd/hw/trace.h"

enum token_type {
	MISC = 0,
	REG = 2,
	WAVE_START = 3,
	WAVE_END = 6,
	INST = 10,
	INST_PC = 11,
	ISSUE = 13,
	REG_CS = 15,
};

enum issue_status {
	STALLED = 1,
	ISSUED,
	IMMEDIATE
};

#define MICRO_ENGINE_1 BIT(7)
#define REG_USERDATA (3 << 10 | BIT(15))
#define LONGEST_MISC_DELTA 255

static const uint8_t kind_of[FK_OPS] = {
	[FK_OP_SMEM] = 0,	   [FK_OP_SALU] = 1,
	[FK_OP_LOAD] = 2,	   [FK_OP_STORE] = 3,
	[FK_OP_FLAT_STORE] = 4,	   [FK_OP_VALU] = 5,
	[FK_OP_LDS] = 6,	   [FK_OP_JUMP] = 7,
	[FK_OP_BRANCH_TAKEN] = 12, [FK_OP_BRANCH_NOT_TAKEN] = 13,
	[FK_OP_FLAT_LOAD] = 14,	   [FK_OP_BARRIER] = 15,
	[FK_OP_MESSAGE] = 15,	   [FK_OP_END] = 15,
	[FK_OP_MATRIX] = 28,	   [FK_OP_SCALED_MATRIX] = 28,
};

/* Every token has one bit of delta. Time tokens, which are misc kind 0, carry the rest. */
static void put(struct fk_stream *stream, uint64_t token, unsigned int bits)
{
	uint64_t delta = DIV_ROUND_UP(stream->now - stream->written, 4);

	stream->written += 4 * delta;
	stream->now = stream->written;
	while (delta > 1) {
		uint64_t part = MIN(delta, LONGEST_MISC_DELTA);

		fk_stream_put(stream, MISC | part << 4, 16);
		delta -= part;
	}
	fk_stream_put(stream, token | delta << 4, bits);
}

static void write_register(struct fk_stream *stream, uint32_t reg, uint32_t value)
{
	put(stream, REG | MICRO_ENGINE_1 | REG_USERDATA | reg << 16 | (uint64_t)value << 32, 64);
}

static void write_compute_register(struct fk_stream *stream, uint32_t reg, uint32_t value)
{
	put(stream, REG_CS | MICRO_ENGINE_1 | reg << 9 | (uint64_t)value << 16, 48);
}

static uint32_t place_of(struct fk_trace_wave wave)
{
	return wave.sa << 5 | wave.cu << 6 | wave.slot << 10 | wave.simd << 14;
}

/* Dispatcher 0 and a count of 64 are what hardware gives an ordinary compute wave. */
static void start_wave(struct fk_stream *stream, struct fk_trace_wave wave)
{
	put(stream, WAVE_START | place_of(wave) | BIT(21) | 64 << 22, 32);
}

static void end_wave(struct fk_stream *stream, struct fk_trace_wave wave)
{
	put(stream, WAVE_END | place_of(wave), 16);
}

static void put_issue(struct fk_stream *stream, struct fk_trace_wave wave, enum issue_status status)
{
	if (stream->setup.tokens & FK_TOKENS_IMMEDIATE)
		put(stream, ISSUE | wave.simd << 5 | status << (8 + 2 * wave.slot), 32);
}

static void stall(struct fk_stream *stream, struct fk_trace_wave wave)
{
	put_issue(stream, wave, STALLED);
}

/* An issue token opens an instruction, and a later token says what it was. */
static void issue(struct fk_stream *stream, struct fk_trace_wave wave, enum fk_op op)
{
	if (op != FK_OP_IMMEDIATE && op != FK_OP_WAIT) {
		put_issue(stream, wave, ISSUED);
		stream->now += 4;
		if (stream->setup.tokens & FK_TOKENS_INSTRUCTION)
			put(stream, INST | wave.slot << 5 | wave.simd << 9 | kind_of[op] << 11, 16);
		if (op != FK_OP_BARRIER)
			return;
		stream->now += 8;
	}
	put_issue(stream, wave, IMMEDIATE);
	stream->now += 4;
}

static void new_pc(struct fk_stream *stream, struct fk_trace_wave wave, uint64_t pc)
{
	put(stream, INST_PC | wave.slot << 5 | wave.simd << 9 | pc / 4 << 16, 64);
}

const struct fk_encoder fk_gfx9_encoder = {
	.write_register = write_register,
	.write_compute_register = write_compute_register,
	.start_wave = start_wave,
	.end_wave = end_wave,
	.stall = stall,
	.issue = issue,
	.new_pc = new_pc,
};
