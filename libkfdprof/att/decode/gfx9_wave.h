/* SPDX-License-Identifier: MIT */
/*
 * How gfx9 tokens time a wave. An issue token opens a record, and an instruction token a few
 * cycles later gives it its category. Everything happens on multiples of four clocks.
 */
#pragma once

#include "libkfdprof/att/decode/decoder.h"

#define QUAD 4
#define MAX_PENDING 256

enum issue {
	ISSUE_STALL = 1,
	ISSUE_INST,
	ISSUE_IMMEDIATE,
};

enum {
	INST_SET_PC = 7,
	INST_TRAP = 29,
};

static const struct inst_kind {
	uint8_t category; /* NONE if the record is withdrawn */
	uint8_t lag;	  /* clocks by which this unit's token trails the issue */
	uint8_t memory;	  /* shared by a kind of access and its replay; otherwise 0 */
} inst_kinds[32] = {
	[0] = { KFDPROF_ATT_SMEM, 5, 1 },
	[16] = { KFDPROF_ATT_SMEM, 5, 2 },
	[2] = { KFDPROF_ATT_VMEM, 0, 3 },
	[3] = { KFDPROF_ATT_VMEM, 0, 4 },
	[4] = { KFDPROF_ATT_FLAT, 0, 5 },
	[14] = { KFDPROF_ATT_FLAT, 0, 6 },
	[19] = { KFDPROF_ATT_NONE, 0, 1 },
	[20] = { KFDPROF_ATT_NONE, 0, 2 },
	[21] = { KFDPROF_ATT_NONE, 0, 3 },
	[22] = { KFDPROF_ATT_NONE, 0, 4 },
	[23] = { KFDPROF_ATT_NONE, 0, 5 },
	[24] = { KFDPROF_ATT_NONE, 0, 6 },
	[1] = { KFDPROF_ATT_SALU, 5, 0 },
	[17] = { KFDPROF_ATT_SALU, 5, 0 },
	[5] = { KFDPROF_ATT_VALU, 2, 0 },
	[18] = { KFDPROF_ATT_VALU, 2, 0 },
	[28] = { KFDPROF_ATT_VALU, 2, 0 },
	[6] = { KFDPROF_ATT_LDS, 1, 0 },
	[12] = { KFDPROF_ATT_JUMP, 1, 0 },
	[13] = { KFDPROF_ATT_NEXT, 1, 0 },
	[15] = { KFDPROF_ATT_MESSAGE, 5, 0 },
	[INST_SET_PC] = { KFDPROF_ATT_SALU, 0, 0 },
	[INST_TRAP] = { KFDPROF_ATT_CONTEXT, 0, 0 },
};

/* Waits in a row stay apart in the timeline, as in rocprofv3's. */
static void add_to_timeline(const struct kfdprof_decoder *decoder, struct kp_wave *wave,
			    const struct kfdprof_att_inst *wait)
{
	if (!decoder->opts.timelines)
		return;
	wave->is.activity_since = MAX(wave->is.activity_since, wait->time);
	kp_wave_update_timeline(decoder, wave);
	kp_timeline_push(&wave->timeline, KFDPROF_ATT_WAITING, wait->duration);
	wave->is.timeline_end = wave->is.activity_since = kp_end_of(wait);
	wave->is.activity = KFDPROF_ATT_EXECUTING;
}

/* An instruction is over when the next one issues. */
static inline void end_by(struct kfdprof_att_inst *inst, int64_t time)
{
	if (unlikely(time < kp_end_of(inst))) {
		inst->duration = MAX(time - inst->time, QUAD);
		inst->stall = MIN(inst->stall, inst->duration);
	}
}

/* A barrier is a message that announces the wave, and then a wait. They make one record. */
static inline void absorb_wait(struct kfdprof_att_inst *message, int64_t end)
{
	message->time += message->stall;
	message->stall = message->duration = kp_cycles(MAX(end - message->time, QUAD));
	message->category = KFDPROF_ATT_IMMEDIATE;
	message->flags = KFDPROF_ATT_WITH_MESSAGE;
}

/* A wait is reported when it is over. It began when the instruction before it ended. */
static inline void issue_immediate(struct kfdprof_decoder *decoder, struct kp_wave *wave,
				   int64_t time)
{
	struct kfdprof_att_inst *last = kp_wave_last(wave);
	int64_t begin = time;

	if (last && last->category == KFDPROF_ATT_MESSAGE) {
		absorb_wait(last, time + QUAD);
		return;
	}
	if (last && last->category != KFDPROF_ATT_UNFINISHED) {
		end_by(last, time);
		begin = MIN(kp_end_of(last), time);
	}
	kp_wave_append(decoder, wave, KFDPROF_ATT_IMMEDIATE, begin, time + QUAD - begin,
		       time + QUAD - begin);
}

/* Returns the oldest record without a category, which is no longer waited for. */
static inline size_t take_pending(struct kp_wave *wave)
{
	size_t taken = wave->is.gfx9.first_pending, next = taken + 1;

	/* Only waits can lie between pending records, and they seldom do. */
	if (unlikely(--wave->is.gfx9.pending != wave->count - next))
		while (next < wave->count && wave->insts[next].category != KFDPROF_ATT_UNFINISHED)
			next++;
	wave->is.gfx9.first_pending = next;
	return taken;
}

/* Until its category comes, a record's stall is how long before its issue the wave stalled. */
static inline void issue_inst(struct kfdprof_decoder *decoder, struct kp_wave *wave, int64_t time)
{
	int64_t stalled_at = wave->is.gfx9.stalled_at;

	if (unlikely(wave->is.gfx9.pending == MAX_PENDING))
		take_pending(wave);
	kp_wave_append(decoder, wave, KFDPROF_ATT_UNFINISHED, time, 0, 0);
	if (unlikely(stalled_at) && stalled_at < time) {
		kp_wave_last(wave)->stall = kp_cycles(time - stalled_at);
		wave->is.gfx9.stalled_at = 0;
	}
	kp_wave_set_activity(decoder, wave, KFDPROF_ATT_EXECUTING, time);
	wave->is.gfx9.first_pending = wave->is.gfx9.pending++ ? wave->is.gfx9.first_pending : wave->count - 1;
}

static inline void apply_issue(struct kfdprof_decoder *decoder, struct kp_wave *wave,
			       enum issue issue, int64_t time)
{
	if (unlikely(wave->is.mode != KP_WAVE_RUNNING))
		return;
	if (likely(issue == ISSUE_INST)) {
		issue_inst(decoder, wave, time);
	} else if (issue == ISSUE_STALL) {
		wave->is.gfx9.stalled_at = time;
		kp_wave_set_activity(decoder, wave, KFDPROF_ATT_STALLED, time);
	} else {
		issue_immediate(decoder, wave, time);
		add_to_timeline(decoder, wave, kp_wave_last(wave));
	}
}

static void remove_record(struct kp_wave *wave, size_t index)
{
	wave->count--;
	memmove(&wave->insts[index], &wave->insts[index + 1],
		(wave->count - index) * sizeof(*wave->insts));
	wave->is.gfx9.first_pending--;
}

/* The issue was not that of a new instruction. If it was a replay, the original stalls until now.
 */
static void withdraw(struct kp_wave *wave, size_t index, const struct inst_kind *kind, int64_t time)
{
	const struct kfdprof_att_inst *withdrawn = &wave->insts[index];
	uint64_t original = kind->memory ? wave->is.gfx9.latest[kind->memory] : 0;

	wave->is.gfx9.latest[kind->memory] = 0;
	if (original > wave->is.base && original < wave->is.base + index) {
		struct kfdprof_att_inst *inst = &wave->insts[original - 1 - wave->is.base];
		int32_t duration = kp_cycles(MAX(inst->duration, time + QUAD - inst->time));

		inst->stall = kp_cycles((int64_t)inst->stall + duration - inst->duration);
		inst->duration = duration;
	}
	if (withdrawn->stall && !wave->is.gfx9.stalled_at)
		wave->is.gfx9.stalled_at = withdrawn->time - withdrawn->stall;
	remove_record(wave, index);
}

static void apply_side_effect(struct kfdprof_decoder *decoder, struct kp_wave *wave, size_t index,
			      unsigned int type)
{
	struct kfdprof_att_inst *inst = &wave->insts[index];

	if (type == INST_SET_PC) {
		kp_wave_expect_pc(decoder, wave, index + 1);
	} else if (type == INST_TRAP) {
		wave->is.mode = KP_WAVE_RETURNING;
		if (wave->jump_count &&
		    wave->jumps[wave->jump_count - 1].index == wave->is.base + wave->count - 1)
			wave->jumps[wave->jump_count - 1].index++;
	} else if (index + 1 < wave->count && inst[1].category == KFDPROF_ATT_IMMEDIATE) {
		absorb_wait(inst, kp_end_of(&inst[1]));
		remove_record(wave, index + 1);
	}
}

static inline void apply_inst(struct kfdprof_decoder *decoder, struct kp_wave *wave,
			      unsigned int type, int64_t time)
{
	const struct inst_kind *kind = &inst_kinds[type];
	size_t index = take_pending(wave);
	struct kfdprof_att_inst *inst = &wave->insts[index];
	int64_t begin = inst->time, end;
	uint32_t phase;

	/* SIMDs issue in turn. Which one is first is not traced, but an overlap shows a bad guess.
	 */
	if (wave->count >= 2)
		decoder->gfx9.issue_phase += begin < kp_end_of(&wave->insts[wave->count - 2]);
	if (index)
		end_by(inst - 1, begin);
	if (unlikely(!kind->category)) {
		withdraw(wave, index, kind, time);
		return;
	}
	phase = (decoder->gfx9.issue_phase + wave->is.public.simd) % 4 + kind->lag;
	end = QUAD + MAX(time - phase / QUAD * QUAD, begin);
	if (inst->stall) {
		begin = MAX(begin - inst->stall, index ? kp_end_of(inst - 1) : 0);
		inst->stall = MAX(inst->time - begin, 0);
		inst->time = begin;
	}
	inst->duration = kp_cycles(MAX(end - begin, QUAD));
	inst->category = kind->category;
	wave->is.gfx9.latest[kind->memory] = wave->is.base + index + 1;
	if (unlikely(type == INST_SET_PC || kind->category >= KFDPROF_ATT_CONTEXT))
		apply_side_effect(decoder, wave, index, type);
}

/* The trap handler has jumped back. */
static void resume(struct kfdprof_decoder *decoder, struct kp_wave *wave, int64_t time)
{
	struct kfdprof_att_inst *last = kp_wave_last(wave);

	kp_wave_expect_pc(decoder, wave, wave->count);
	wave->is.mode = KP_WAVE_RUNNING;
	if (last && last->category == KFDPROF_ATT_CONTEXT)
		last->duration = kp_cycles(time + QUAD - last->time);
}

/* s_endpgm is a message that goes out once the wave's memory accesses are done: a wait for them. */
static void end_wave(struct kfdprof_decoder *decoder, struct kp_wave *wave, int64_t time)
{
	struct kfdprof_att_inst *last = kp_wave_last(wave);

	if (wave->count >= 2 && last->category == KFDPROF_ATT_MESSAGE && !last->stall) {
		int64_t begin = MIN(kp_end_of(last - 1), last->time);

		last->duration = kp_cycles(kp_end_of(last) - begin);
		last->time = begin;
		kp_wave_rewind_timeline(decoder, wave, begin);
add_to_timeline(decoder, wave, last);
} else if (last) {
kp_wave_set_activity(decoder, wave, 0, time);
	}
	wave->is.ended = true;
	wave->is.public.end = time;
	kp_wave_close(decoder, wave);
}
