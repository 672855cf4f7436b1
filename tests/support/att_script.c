// SPDX-License-Identifier: MIT
#include "tests/support/att_script.h"

#include <inttypes.h>

#include "tests/support/llvm.h"

struct script_code script_open(const char *path)
{
	static struct kfdprof_code *kept[64];
	static size_t count;
	struct kfdprof_code **code = &kept[count++];
	struct kfdprof_error error;

	assert_true(count <= ARRAY_SIZE(kept));
	assert_ok(kfdprof_code_open(path, code, &error), error);
	return (struct script_code){ path, *code, kfdprof_code_info(*code)->symbols[0].address };
}

struct script_code script_assemble(const char *processor, const char *source)
{
	return script_open(llvm_build(processor, "-x assembler",
				      text_of(".text\n.globl kernel\n.p2align 8\n"
					      ".type kernel,@function\nkernel:\n%s\n"
					      ".size kernel, .-kernel\n",
					      source)));
}

void script_raw(struct script *script, uint64_t token, unsigned int bits)
{
	assert_int_equal(array_reserve(script->bytes, script->capacity, script->nibbles / 2 + 10),
			 0);
	for (; bits; bits -= 4, token >>= 4, script->nibbles++) {
		uint8_t *byte = &script->bytes[script->nibbles / 2];

		*byte = script->nibbles % 2 ? *byte | (token & 15) << 4 : token & 15;
	}
}

struct script script_begin(unsigned int gfx, uint64_t header)
{
	struct script script = { .gfx = gfx };
	uint64_t version = gfx == 1250 ? 5 : gfx - 8;

	header |= gfx == 9 ? 4 << 13 | 0xf << 16 | 1 << 20 : version << 7 | 1 << 15;
	script_raw(&script, header | 0x11, 64);
	return script;
}

struct script script_launch(unsigned int gfx, uint64_t header, const struct script_code *code)
{
	struct script script = script_begin(gfx, header);

	script_marker(&script, 1, SCRIPT_BASE, 0x10000, MARK_FROM_START);
	script_program(&script, SCRIPT_BASE + code->entry);
	script_start(script_at(&script, 100), 1, 0, 0);
	return script;
}

struct script *script_at(struct script *script, int64_t time)
{
	uint64_t delta = time - script->time;

	assert_true(time >= script->time);
	script->time = time;
	if (script->gfx == 9) {
		for (uint64_t step; (step = MIN(delta / 4, 255)); delta -= 4 * step)
			script_raw(script, step << 4, 16);
	} else if (delta >= 4 && delta < 20 && script->gfx != 1250) {
		script_raw(script, 8 | (delta - 4) << 4, 8);
	} else if (delta >= 1 && delta <= 16 && script->gfx == 1250) {
		script_raw(script, 14 | (delta - 1) << 4, 8);
	} else if (script->gfx == 10) {
		script_raw(script, 1 | 1 << 14 | delta << 16, 64);
	} else if (delta) {
		script_raw(script, 1 | delta << 12, script->gfx == 11 ? 48 : 64);
	}
	return script;
}

static void write_userdata(struct script *script, uint64_t value)
{
	uint64_t head = script->gfx == 9 ? 2 | 1 << 7 : 9 | (script->gfx == 10) << 15;

	script_raw(script, head | UINT64_C(0xc342) << 16 | value << 32, 64);
}

void script_marker(struct script *script, uint64_t id, uint64_t base, uint64_t size, uint32_t flags)
{
	const uint32_t words[] = {
		0x434f5200, 0x80201,	0x204, base, 0x304, base >> 32, 0x104, size,
		0x404,	    size >> 32, 0x504, id,   0x604, id >> 32,	4,     flags,
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		write_userdata(script, words[i]);
}

void script_program(struct script *script, uint64_t address)
{
	for (uint64_t reg = 12; reg <= 13; reg++) {
		uint64_t value = (uint32_t)(address >> (reg == 12 ? 8 : 40));

		if (script->gfx == 9)
			script_raw(script, 5 | 1 << 7 | reg << 9 | value << 16, 48);
		else
			script_raw(script, 9 | 1 << 15 | reg << 16 | value << 32, 64);
	}
}

void script_start(struct script *script, unsigned int cu, unsigned int slot, unsigned int count)
{
	if (script->gfx == 9)
		script_raw(script, 3 | cu << 6 | slot << 10 | count << 22, 32);
	else
		script_raw(script,
			   12 | cu << 10 | slot << (script->gfx < 12 ? 13 : 15) | count << 25, 32);
}

void script_end(struct script *script, unsigned int cu, unsigned int slot)
{
	if (script->gfx == 9)
		script_raw(script, 6 | cu << 6 | slot << 10, 16);
	else if (script->gfx == 1250)
		script_raw(script, 0x41 | cu << 13 | slot << 17, 24);
	else
		script_raw(script, 0x15 | cu << 11 | slot << 15, 20);
}

void script_pc(struct script *script, unsigned int slot, uint64_t address)
{
	script_raw(script, script->gfx == 9 ? 11 | slot << 5 : 0x21 | slot << 11, 16);
	script_raw(script, address >> 2, script->gfx < 12 ? 48 : 56);
}

void script_lose(struct script *script)
{
	if (script->gfx == 9)
		script_raw(script, 2 << 13, 16);
	else if (script->gfx == 10)
		script_raw(script, 0x51 | 1 << 16, 24);
	else
		script_raw(script, 1 | 1 << 8, script->gfx == 11 ? 48 : 64);
}

void script_request_save(struct script *script)
{
	if (script->gfx == 9)
		script_raw(script, 6 << 13, 16);
	else
		script_raw(script, 0x51 | 1 << (script->gfx == 1250 ? 12 : 19), 24);
}

void script_ready(struct script *script, unsigned int slot)
{
	if (script->gfx == 9)
		script_raw(script, 13 | 1 << (8 + 2 * slot), 32);
	else
		script_raw(script, 0x14 | 1 << (8 + slot), 24);
}

void script_immediate(struct script *script, unsigned int slot)
{
	if (script->gfx == 9)
		script_raw(script, 13 | 3 << (8 + 2 * slot), 32);
	else if (script->gfx == 1250)
		script_raw(script, 13 | slot << 10, 16);
	else
		script_raw(script, 13 | slot << 7, 12);
}

void script_issue(struct script *script, unsigned int slot)
{
	script_raw(script, 13 | 2 << (8 + 2 * slot), 32);
}

void script_inst(struct script *script, unsigned int slot, unsigned int code)
{
	if (script->gfx == 9)
		script_raw(script, 10 | slot << 5 | code << 11, 16);
	else if (script->gfx < 12)
		script_raw(script, 2 | slot << 8 | code << 13, 20);
	else
		script_raw(script, 2 | slot << 7 | code << 12, script->gfx == 12 ? 20 : 24);
}

void script_run(struct script *script, unsigned int slot, enum kfdprof_att_category category)
{
	/* By category, from SMEM on. */
	static const uint8_t gfx9[] = { 0, 0, 1, 2, 14, 6, 5, 12, 13, 0, 0, 15, 0 };
	static const uint8_t later[] = { 0, 1, 0, 47, 30, 41, 10, 3, 4, 0, 0, 9, 103 };

	if (category == KFDPROF_ATT_IMMEDIATE) {
		script_immediate(script, slot);
	} else {
		if (script->gfx == 9)
			script_issue(script, slot);
		script_inst(script, slot, (script->gfx == 9 ? gfx9 : later)[category]);
	}
	script_at(script, script->time + 4);
}

void script_walk(struct script *script, unsigned int slot, const struct script_code *code)
{
	struct kfdprof_insn insn;

	for (uint64_t address = code->entry;; address += insn.size) {
		assert_int_equal(kfdprof_code_insn(code->code, address, &insn), 0);
		if (insn.role == KFDPROF_ROLE_END)
			break;
		if (insn.kind != KFDPROF_INSN_SILENT)
			script_run(script, slot,
				   insn.kind == KFDPROF_INSN_BRANCH ? KFDPROF_ATT_NEXT : insn.kind);
	}
	if (script->gfx == 9)
		script_run(script, slot, KFDPROF_ATT_MESSAGE);
	script_end(script_at(script, script->time + 16), 1, slot);
}

enum part {
	INSTS,
	SITES,
	WAITS,
	WAVES,
	TIMELINES,
	OCCUPANCY,
	PARTS,
};

struct writing {
	const struct script_code *codes;
	FILE *parts[PARTS];
};

static FILE *next_item(struct writing *writing, enum part part)
{
	FILE *stream = writing->parts[part];

	if (ftell(stream))
		fputs(part == SITES || part == TIMELINES ? " " : "; ", stream);
	return stream;
}

static void print_pc(const struct writing *writing, FILE *stream, const struct kfdprof_att_pc *pc)
{
	if (!pc || !pc->code) {
		fputc('-', stream);
		return;
	}
	if (pc->code_id != 1)
		fprintf(stream, "%" PRIu64 ":", pc->code_id);
	fprintf(stream, "%" PRIx64, pc->address - writing->codes[pc->code_id - 1].entry);
}

static int write_insts(void *writing, struct kfdprof_att_wave *wave unused_arg,
		       const struct kfdprof_att_inst *insts, size_t count)
{
	for (const struct kfdprof_att_inst *inst = insts; inst < insts + count; inst++) {
		const struct kfdprof_att_pc *pc = inst->site ? &inst->site->pc : NULL;
		FILE *stream = next_item(writing, INSTS);

		fprintf(stream, "%" PRId64 " %s %d/%d @", inst->time,
			kfdprof_att_category_name(inst->category), inst->stall, inst->duration);
		print_pc(writing, stream, pc);
		print_pc(writing, next_item(writing, SITES), pc);
	}
	return 0;
}

static int write_wait(void *writing, struct kfdprof_att_wave *wave unused_arg,
		      const struct kfdprof_att_wait *wait)
{
	uint32_t target = kfdprof_code_info(wait->inst->site->pc.code)->target;
	FILE *stream = next_item(writing, WAITS);

	fprintf(stream, "%" PRIu64 " %s", wait->index,
		kfdprof_wait_counter_name(target, wait->counter));
	for (size_t i = 0; i < wait->released_count; i++)
		fprintf(stream, "%c%" PRIu64, i ? ',' : ' ', wait->released[i].index);
	return 0;
}

static int write_wave(void *writing, struct kfdprof_att_wave *wave)
{
	static const char *const states[] = { "none", "idle", "exec", "wait", "stall" };

	fprintf(next_item(writing, WAVES), "%u %" PRId64 "-%" PRId64 "%s", wave->slot, wave->begin,
		wave->end, wave->problems & BIT(KFDPROF_ATT_LOST) ? " lossy" : "");
	for (size_t i = 0; i < wave->timeline_count; i++)
		fprintf(next_item(writing, TIMELINES), "%s %d", states[wave->timeline[i].state],
			wave->timeline[i].duration);
	return 0;
}

static int write_events(void *writing, const struct kfdprof_att_occupancy *events, size_t count)
{
	for (const struct kfdprof_att_occupancy *event = events; event < events + count; event++) {
		FILE *stream = next_item(writing, OCCUPANCY);

		fprintf(stream, "%c%" PRId64 " %u.%u @", event->start ? '+' : '-', event->time,
			event->cu, event->slot);
		print_pc(writing, stream, &event->entry);
	}
	return 0;
}

struct transcript script_decode(struct script *script, const struct script_code *codes,
				size_t count)
{
	struct writing writing = { .codes = codes };
	struct kfdprof_decoder_opts opts = {
		.size = sizeof(opts),
		.user = &writing,
		.insts = write_insts,
		.wait = write_wait,
		.wave = write_wave,
		.occupancy = write_events,
		.timelines = true,
	};
	struct transcript result = {};
	char **texts[PARTS] = { &result.insts, &result.sites,	  &result.waits,
				&result.waves, &result.timelines, &result.occupancy };
	struct kfdprof_decoder *decoder;
	struct kfdprof_error error;
	size_t sizes[PARTS];

	for (size_t i = 0; i < PARTS; i++)
		writing.parts[i] = open_memstream(texts[i], &sizes[i]);
	assert_ok(kfdprof_decoder_create(&opts, &decoder, &error), error);
	for (size_t i = 0; i < count; i++)
		assert_ok(kfdprof_decoder_add_code(decoder, codes[i].code, i + 1, 0, &error),
			  error);
	assert_ok(kfdprof_decoder_feed(decoder, script->bytes, script_size(script), &error), error);
	assert_ok(kfdprof_decoder_finish(decoder, &error), error);
	result.summary = *kfdprof_decoder_summary(decoder);
	for (size_t i = 0; i < KFDPROF_ATT_PROBLEMS; i++)
		result.problems |= !!result.summary.problems[i].count << i;
	for (size_t i = 0; i < PARTS; i++) {
		auto_free char *text = NULL;

		fclose(writing.parts[i]);
		text = *texts[i];
		*texts[i] = text_of("%s", text);
	}
	kfdprof_decoder_destroy(decoder);
	free(script->bytes);
	return result;
}
