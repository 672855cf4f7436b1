/* SPDX-License-Identifier: MIT */
/*
 * How tokens time a wave from gfx10 on. A token marks an issue; if a ready token came before it,
 * the cycles in between were a stall.
 */
#pragma once

#include "libkfdprof/att/decode/decoder.h"

static inline int64_t stall_before(const struct kp_wave *wave, int64_t time)
{
	if (wave->is.activity != KFDPROF_ATT_STALLED)
		return 0;
	return MAX(time - wave->is.activity_since, 0);
}

static inline void issue(struct kfdprof_decoder *decoder, struct kp_wave *wave,
			 enum kfdprof_att_category category, int64_t time, unsigned int cycles)
{
	int64_t stall = stall_before(wave, time);

	kp_wave_append(decoder, wave, category, time - stall, stall + cycles, stall);
	kp_wave_set_activity(wave, KFDPROF_ATT_EXECUTING, time);
}

/* A wait is reported when it is over. It began when the instruction before it ended. */
static inline void issue_immediate(struct kfdprof_decoder *decoder, struct kp_wave *wave,
				   int64_t time)
{
	int64_t begin;

	if (unlikely(wave->is.mode != KP_WAVE_RUNNING))
		return;
	begin = wave->count ? MIN(time, kp_end_of(kp_wave_last(wave))) : time;
	kp_wave_append(decoder, wave, KFDPROF_ATT_IMMEDIATE, begin, time + 1 - begin, time - begin);
	kp_wave_set_activity(wave, KFDPROF_ATT_WAITING, begin);
	kp_wave_set_activity(wave, KFDPROF_ATT_EXECUTING, time + 1);
}

static inline void become_ready(struct kp_wave *wave, int64_t time)
{
	if (wave->is.mode != KP_WAVE_FREE && !wave->is.replaying && wave->is.replayed_at < time)
		kp_wave_set_activity(wave, KFDPROF_ATT_STALLED, time);
}

static void suspend(struct kfdprof_decoder *decoder, struct kp_wave *wave, int64_t time)
{
	kp_wave_append(decoder, wave, KFDPROF_ATT_CONTEXT, time, 1, 0);
	wave->is.mode = KP_WAVE_SAVED;
}

static void prolong_suspension(struct kp_wave *wave, int64_t time)
{
	struct kfdprof_att_inst *last = kp_wave_last(wave);

	if (last && last->category == KFDPROF_ATT_CONTEXT)
		last->duration = MAX(last->duration, kp_cycles(time + 1 - last->time));
}

/* A faulting access issues again, as do the waits after it. Until then it counts as stalled. */
static void rewind_for_replay(struct kp_wave *wave)
{
	struct kfdprof_att_inst *last;

	while ((last = kp_wave_last(wave)) && last->category == KFDPROF_ATT_IMMEDIATE)
		wave->count--;
	if (last) {
		kp_wave_rewind_timeline(wave, last->time - 1);
		wave->count -= last->category == KFDPROF_ATT_VMEM ||
			       last->category == KFDPROF_ATT_LDS ||
			       last->category == KFDPROF_ATT_SMEM;
	}
	kp_wave_set_activity(wave, KFDPROF_ATT_STALLED, 0);
	wave->is.replaying = true;
}

/* Returns whether that is all there is to the operation. */
static bool apply_effect(struct kfdprof_decoder *decoder, struct kp_wave *wave,
			 enum kp_effect effect, int64_t time)
{
	switch (effect) {
	case KP_EFFECT_TRAP:
		suspend(decoder, wave, time);
		return true;
	case KP_EFFECT_RETURN:
		kp_wave_expect_pc(decoder, wave, wave->count);
		prolong_suspension(wave, time);
		wave->is.mode = KP_WAVE_RUNNING;
		return true;
	case KP_EFFECT_REPLAY:
		rewind_for_replay(wave);
		return true;
	case KP_EFFECT_SCALE:
		wave->is.scaled = true;
		return true;
	default:
		return false;
	}
}

/* An instruction token that has more to it than a record for a running wave. */
static void issue_operation(struct kfdprof_decoder *decoder, struct kp_wave *wave,
			    const struct kp_operation *operation, int64_t time, unsigned int cycles)
{
	bool scaled = wave->is.scaled;

	if (wave->is.mode == KP_WAVE_FREE || !(operation->category | operation->effect))
		return;
	wave->is.scaled = false;
	if (apply_effect(decoder, wave, operation->effect, time) ||
	    wave->is.mode != KP_WAVE_RUNNING)
		return;
	time -= scaled;
	if (wave->is.ended)
		wave->is.public.end = time;
	if (operation->category == KFDPROF_ATT_IMMEDIATE) {
		issue_immediate(decoder, wave, time);
		return;
	}
	if (wave->is.replaying && stall_before(wave, time)) {
		wave->is.replaying = false;
		wave->is.replayed_at = time;
	}
	issue(decoder, wave, operation->category, time, cycles + scaled);
	if (operation->effect == KP_EFFECT_JUMP)
		kp_wave_expect_pc(decoder, wave, wave->count);
}

static inline bool is_plainly_executing(const struct kp_wave_state *wave)
{
	return !wave->ended && !wave->scaled && !wave->replaying && wave->mode == KP_WAVE_RUNNING &&
	       wave->activity == KFDPROF_ATT_EXECUTING;
}

/* s_endpgm has no token. The wave stays in its slot, because a PC token can trail its end. */
static void end_wave(struct kfdprof_decoder *decoder, struct kp_wave *wave, int64_t time)
{
	int64_t begin = wave->count ? kp_end_of(kp_wave_last(wave)) : time;

	kp_wave_set_activity(wave, 0, time);
	wave->is.public.end = time;
	wave->is.ended = true;
	if (begin < time && wave->is.mode == KP_WAVE_RUNNING) {
		struct kfdprof_att_inst *end =
			kp_wave_append(decoder, wave, KFDPROF_ATT_MESSAGE, begin, time - begin, 0);

		end->flags = KFDPROF_ATT_INFERRED;
	}
}
