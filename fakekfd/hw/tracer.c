// SPDX-License-Identifier: MIT
/* Starts, feeds and stops the thread trace of each shader engine, as its registers say. */
#include "fakekfd/hw/settings.h"
#include "fakekfd/hw/trace_registers.h"

#define FIRST_USERDATA 0xc340
#define USERDATA_REGISTERS 4
#define GFX9_RESET_BUFFER BIT(31)
#define GFX9_FILE_HEADER_SIZE 8
#define MARKER_CYCLES 8

struct status_bits {
	uint32_t busy, error, full;
};
static const struct status_bits gfx9_status = { BIT(30), BIT(28), BIT(31) };
static const struct status_bits rdna_status = { BIT(25), BIT(24), 0 };

struct engine {
	uint32_t registers[FK_TT_REGISTERS];
	struct fk_stream stream;
	bool on;
	bool silent; /* it has faulted, has no clock, or holds a recording */
};

struct fk_tracer {
	const struct fk_hw *hw;
	const struct status_bits *status;
	unsigned int engines_on;
	struct engine engines[FK_MAX_XCCS][FK_MAX_SES];
};

struct fk_tracer *fk_tracer_create(const struct fk_hw *hw)
{
	struct fk_tracer *tracer = fk_hw_allocate(1, sizeof(*tracer));

	tracer->hw = hw;
	tracer->status = fk_is_gfx9(hw->generation) ? &gfx9_status : &rdna_status;
	return tracer;
}

/* Whether the engine can write now. Its buffer may have been unmapped since it last did. */
static bool open_stream(const struct fk_tracer *tracer, struct engine *engine)
{
	struct fk_stream *stream = &engine->stream;

	if (!engine->on || engine->silent || stream->full)
		return false;
	stream->generation = tracer->hw->generation;
	stream->setup = fk_trace_setup_of(stream->generation, engine->registers);
	if (stream->position >= 8 * stream->setup.size) {
		stream->full = true;
		return false;
	}
	stream->bytes = fk_gpu_memory(tracer->hw->gpu, stream->setup.address, stream->setup.size);
	if (!stream->bytes) {
		engine->registers[FK_TT_STATUS] |= tracer->status->error;
		engine->silent = true;
	}
	return stream->bytes;
}

/* Fills the last unit with zeros, which every generation reads as nothing. */
static void pad(struct fk_stream *stream)
{
	uint64_t used = DIV_ROUND_UP(stream->position, 8);
	uint64_t end = stream->full ? stream->setup.size : ROUND_UP(used, FK_TRACE_UNIT);

	memset(stream->bytes + used, 0, end - used);
	stream->position = 8 * end;
}

static void pad_if_full(struct engine *engine)
{
	if (engine->stream.full)
		pad(&engine->stream);
}

static void switch_on(struct fk_tracer *tracer, struct engine *engine)
{
	struct fk_stream *stream = &engine->stream;

	engine->on = true;
	engine->silent = fk_clock_gated(tracer->hw);
	tracer->engines_on++;
	if (open_stream(tracer, engine) && fk_encoder_of(stream)->header)
		fk_encoder_of(stream)->header(stream);
}

static void switch_off(struct fk_tracer *tracer, struct engine *engine)
{
	if (open_stream(tracer, engine))
		pad(&engine->stream);
	engine->on = false;
	tracer->engines_on--;
}

/* Each generation has its own way back to the start of the buffer. */
static bool rewinds(enum fk_generation generation, enum fk_trace_register reg, uint32_t value)
{
	if (fk_is_gfx9(generation))
		return reg == FK_TT_CTRL && value & GFX9_RESET_BUFFER;
	return reg == (generation == FK_GFX11 ? FK_TT_BASE : FK_TT_WPTR);
}

static void write_engine(struct fk_tracer *tracer, struct engine *engine, struct fk_queue *queue,
			 enum fk_trace_register reg, uint32_t value)
{
	enum fk_generation generation = tracer->hw->generation;
	bool moves = engine->on && reg == FK_TT_BASE && engine->registers[reg] != value;
	unsigned int mode;

	engine->registers[reg] = value;
	mode = fk_trace_mode(generation, engine->registers);
	if (moves || mode > 1 || (mode && fk_trace_streams(generation, engine->registers))) {
		fk_queue_unsupported(queue, "thread trace is modelled only into one buffer, once");
		return;
	}
	if (rewinds(generation, reg, value))
		engine->stream = (struct fk_stream){ 0 };
	if (mode && !engine->on)
		switch_on(tracer, engine);
	else if (!mode && engine->on)
		switch_off(tracer, engine);
}

static void write_marker(struct fk_tracer *tracer, struct engine *engine, uint32_t reg,
			 uint32_t value)
{
	struct fk_stream *stream = &engine->stream;

	if (!open_stream(tracer, engine) || !(stream->setup.tokens & FK_TOKENS_REGISTER))
		return;
	stream->now += MARKER_CYCLES;
	fk_encoder_of(stream)->write_register(stream, reg, value);
	pad_if_full(engine);
}

bool fk_tracer_write(struct fk_tracer *tracer, const struct fk_register_access *access,
		     uint32_t address, uint32_t value)
{
	enum fk_trace_register reg = fk_trace_register_at(tracer->hw->generation, address);
	struct fk_range ses =
		fk_index_range(access->gfx_index, FK_AXIS_SE, access->gpu->chip.se_per_xcc);
	bool marker = address - FIRST_USERDATA < USERDATA_REGISTERS;

	if (reg == FK_TT_REGISTERS && !marker)
		return false;
	for (unsigned int se = ses.first; se < ses.end; se++) {
		struct engine *engine = &tracer->engines[access->xcc][se];

		if (marker)
			write_marker(tracer, engine, address, value);
		else
			write_engine(tracer, engine, access->queue, reg, value);
	}
	return true;
}

static uint32_t write_pointer(const struct fk_tracer *tracer, const struct engine *engine)
{
	uint64_t bytes = engine->stream.position / 8;

	if (tracer->hw->generation == FK_GFX11)
		bytes += fk_trace_setup_of(FK_GFX11, engine->registers).address;
	return bytes / FK_TRACE_UNIT & low_bits(fk_is_gfx9(tracer->hw->generation) ? 30 : 29);
}

bool fk_tracer_read(struct fk_tracer *tracer, const struct fk_register_access *access,
		    uint32_t address, uint32_t *value)
{
	enum fk_trace_register reg = fk_trace_register_at(tracer->hw->generation, address);
	unsigned int se = fk_index_field(access->gfx_index, FK_AXIS_SE);
	const struct engine *engine;

	if (reg == FK_TT_REGISTERS)
		return false;
	*value = 0;
	if (se >= access->gpu->chip.se_per_xcc)
		return true;
	engine = &tracer->engines[access->xcc][se];
	*value = engine->registers[reg];
	if (reg == FK_TT_WPTR)
		*value = write_pointer(tracer, engine);
	else if (reg == FK_TT_STATUS)
		*value |= tracer->status->busy * engine->on |
			  tracer->status->full * engine->stream.full;
	else if (reg == FK_TT_STATUS2)
		*value = engine->stream.full;
	return true;
}

static void replay(const struct fk_rule *rule, void *context)
{
	struct engine *engine = context;
	struct fk_stream *stream = &engine->stream;
	size_t skipped = fk_is_gfx9(stream->generation) ? GFX9_FILE_HEADER_SIZE : 0;
	size_t size = rule->value - MIN(skipped, rule->value);

	stream->full = size > stream->setup.size;
	stream->position = 8 * MIN(size, stream->setup.size);
	memcpy(stream->bytes, (const char *)rule->data + rule->value - size, stream->position / 8);
	pad(stream);
	engine->silent = true;
}

void fk_tracer_dispatch(struct fk_tracer *tracer, const struct fk_dispatch *dispatch)
{
	struct fk_code path;

	if (!tracer->engines_on)
		return;
	path = fk_code_path(dispatch);
	for (unsigned int xcc = 0; xcc < dispatch->gpu->xcc_count; xcc++) {
		for (unsigned int se = 0; se < dispatch->gpu->chip.se_per_xcc; se++) {
			struct engine *engine = &tracer->engines[xcc][se];

			if (!open_stream(tracer, engine) || !engine->stream.setup.compute)
				continue;
			if (engine->stream.setup.tokens & FK_TOKENS_INSTRUCTION)
				fk_rules_apply(FK_RULE_REPLAY, dispatch->kernel, replay, engine);
			if (!engine->silent)
				fk_trace_waves(&engine->stream, dispatch, xcc, se, &path);
			pad_if_full(engine);
		}
	}
	free(path.steps);
}
