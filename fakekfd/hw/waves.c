// SPDX-License-Identifier: MIT
/*
 * The waves of one shader engine, in rounds: each CU takes as many workgroups as it has room for,
 * and all go down the same path in step. The times are plausible and always the same.
 */
#include "fakekfd/hw/settings.h"
#include "fakekfd/hw/trace.h"

#define MOST_CUS (FK_MAX_SAS * 32)
#define WAVES_PER_CU 32
#define LAUNCH_CYCLES 400
#define WAVE_CYCLES 4 /* between two starts, or two ends */

/* How long a wave is held up before it can issue. */
static const uint16_t delay_of[FK_OPS] = {
	[FK_OP_LOAD] = 16,	    [FK_OP_STORE] = 24, [FK_OP_FLAT_LOAD] = 16,
	[FK_OP_FLAT_STORE] = 24,    [FK_OP_LDS] = 8,	[FK_OP_MATRIX] = 12,
	[FK_OP_SCALED_MATRIX] = 12, [FK_OP_WAIT] = 300, [FK_OP_BARRIER] = 60,
	[FK_OP_END] = 20,
};

struct engine {
	struct fk_stream *stream;
	const struct fk_encoder *encoder;
	const struct fk_dispatch *dispatch;
	unsigned int cu_count, wave_count, target_count;
	struct unit {
		struct fk_cu cu;
		uint64_t next_group;
	} cus[MOST_CUS];
	struct fk_trace_wave waves[MOST_CUS * WAVES_PER_CU];
	struct fk_trace_wave targets[2 * WAVES_PER_CU];
};

static void start_wave(struct engine *engine, struct fk_cu cu, unsigned int place)
{
	const struct fk_trace_setup *setup = &engine->stream->setup;
	unsigned int simds = engine->dispatch->gpu->chip.simd_per_cu;
	unsigned int paired = fk_cus_per_wgp(engine->dispatch->gpu);
	struct fk_trace_wave wave = { cu.sa, cu.cu / paired, cu.cu % paired * simds + place % simds,
				      place / simds };

	engine->waves[engine->wave_count++] = wave;
	if (wave.sa == setup->sa && wave.cu == setup->cu && setup->simds & BIT(wave.simd))
		engine->targets[engine->target_count++] = wave;
	if (setup->tokens & FK_TOKENS_WAVE_START)
		engine->encoder->start_wave(engine->stream, wave);
	engine->stream->now += WAVE_CYCLES;
}

static void fill_cu(struct engine *engine, struct unit *unit)
{
	const struct fk_dispatch *dispatch = engine->dispatch;

	for (unsigned int place = 0; unit->next_group < dispatch->group_count;
	     unit->next_group += dispatch->cu_count) {
		unsigned int end = place + fk_dispatch_group_waves(dispatch, unit->next_group);

		if (place && end > WAVES_PER_CU)
			return;
		for (; place < MIN(end, WAVES_PER_CU); place++)
			start_wave(engine, unit->cu, place);
	}
}

static void take_step(struct engine *engine, struct fk_step step)
{
	struct fk_stream *stream = engine->stream;
	uint64_t next_pc = engine->dispatch->kernel->entry_address + step.offset + step.size;
	bool competes = delay_of[step.op] && step.op < FK_OP_IMMEDIATE;

	if (competes && stream->setup.tokens & FK_TOKENS_STALL)
		for (unsigned int i = 0; i < engine->target_count; i++)
			engine->encoder->stall(stream, engine->targets[i]);
	stream->now += delay_of[step.op];
	for (unsigned int i = 0; i < engine->target_count; i++) {
		engine->encoder->issue(stream, engine->targets[i], step.op);
		if (step.op == FK_OP_JUMP && stream->setup.tokens & FK_TOKENS_NEW_PC)
			engine->encoder->new_pc(stream, engine->targets[i], next_pc);
	}
}

/* False once there is nothing left to write. */
static bool run_round(struct engine *engine, const struct fk_code *path)
{
	struct fk_stream *stream = engine->stream;

	engine->wave_count = engine->target_count = 0;
	for (unsigned int i = 0; i < engine->cu_count; i++)
		fill_cu(engine, &engine->cus[i]);
	for (size_t i = 0; i < path->count && !stream->full; i++)
		take_step(engine, path->steps[i]);
	for (unsigned int i = 0; i < engine->wave_count; i++) {
		stream->now += WAVE_CYCLES;
		if (stream->setup.tokens & FK_TOKENS_WAVE_END)
			engine->encoder->end_wave(stream, engine->waves[i]);
	}
	stream->now += WAVE_CYCLES;
	if (stream->full)
		return false;
	if (stream->setup.tokens & FK_TOKENS_INSTRUCTION) {
		fk_tally_add(&fk_tally.traced_waves, engine->target_count);
		fk_tally_add(&fk_tally.traced_instructions, engine->target_count * path->count);
	}
	return engine->wave_count &&
	       stream->setup.tokens & (FK_TOKENS_WAVE_START | FK_TOKENS_INSTRUCTION);
}

void fk_trace_waves(struct fk_stream *stream, const struct fk_dispatch *dispatch, unsigned int xcc,
		    unsigned int se, const struct fk_code *path)
{
	struct engine engine = { .stream = stream,
				 .encoder = fk_encoder_of(stream),
				 .dispatch = dispatch };
	uint64_t program = dispatch->kernel->entry_address >> 8;

	for (unsigned int i = 0; i < dispatch->cu_count; i++)
		if (dispatch->cus[i].xcc == xcc && dispatch->cus[i].se == se)
			engine.cus[engine.cu_count++] = (struct unit){ dispatch->cus[i], i };
	if (stream->setup.tokens & FK_TOKENS_COMPUTE_REGISTER) {
		engine.encoder->write_compute_register(stream, FK_COMPUTE_PGM_LO, program);
		engine.encoder->write_compute_register(stream, FK_COMPUTE_PGM_HI, program >> 32);
	}
	stream->now += LAUNCH_CYCLES;
	while (run_round(&engine, path))
		continue;
}
