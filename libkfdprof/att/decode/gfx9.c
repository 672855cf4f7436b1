// SPDX-License-Identifier: MIT
/* gfx9 tokens: two to eight bytes, with the type in the low four bits. */
#include "libkfdprof/att/decode/gfx9_wave.h"

#define SLOTS 10
#define FIRST_ISSUE_PHASE 15
#define MAX_START_COUNT 64 /* a start token with a larger count is a context switch */

enum token {
	TOKEN_MISC = 0,
	TOKEN_TIME = 1,
	TOKEN_REGISTER = 2,
	TOKEN_START = 3,
	TOKEN_COMPUTE_REGISTER = 5,
	TOKEN_END = 6,
	TOKEN_INST = 10,
	TOKEN_PC = 11,
	TOKEN_ISSUE = 13,
	TOKEN_PRIVILEGED_REGISTER = 15,
};

enum misc {
	MISC_TIME = 0,
	MISC_TIME_RESET = 1,
	MISC_LOST = 2,
	MISC_SAVE_CONTEXT = 6,
};

static const uint8_t token_sizes[16] = { 2, 8, 8, 4, 2, 6, 2, 2, 2, 2, 2, 8, 6, 4, 8, 6 };

static enum token type_of(uint64_t token)
{
	return token & 15;
}

static bool is_misc(uint64_t token, enum misc kind)
{
	return (token & 0xe00f) == (uint64_t)kind << 13;
}

/* After a pause the clock is set from the next time token, which trails by a few tokens. */
static void reset_time(struct kfdprof_decoder *decoder)
{
	size_t at = decoder->position / 2 + token_sizes[TOKEN_MISC];
	size_t end = MIN(at + KP_LOOKAHEAD / 2, decoder->filled);

	for (uint64_t token; at + token_sizes[TOKEN_TIME] <= end;
	     at += token_sizes[type_of(token)]) {
		int64_t *base = &decoder->gfx9.time_base, stamp;

		token = kp_load64(decoder->window + at);
		if (is_misc(token, MISC_TIME_RESET))
			return;
		if (type_of(token) != TOKEN_TIME)
			continue;
		stamp = bit_field(token, 63, 16);
		if (!*base)
			*base = stamp - decoder->time + QUAD;
		if (stamp > *base)
			decoder->time = (stamp - *base) / QUAD * QUAD;
		return;
	}
}

static void apply_misc(struct kfdprof_decoder *decoder, uint64_t token)
{
	if (is_misc(token, MISC_TIME_RESET))
		reset_time(decoder);
	if (is_misc(token, MISC_LOST))
		kp_decoder_lose_tokens(decoder, decoder->time);
	for (size_t i = 0; i < KP_WAVES && is_misc(token, MISC_SAVE_CONTEXT); i++)
		if (decoder->waves[i].is.mode != KP_WAVE_FREE)
			decoder->waves[i].is.mode = KP_WAVE_SAVING;
}

static struct kp_wave *wave_at(struct kfdprof_decoder *decoder, struct kp_place place)
{
	return &decoder->waves[place.simd * SLOTS + place.slot];
}

/* For start and end tokens. */
static struct kp_place place_of(uint64_t token)
{
	return (struct kp_place){ bit_field(token, 9, 6), bit_field(token, 15, 14),
				  bit_field(token, 13, 10) };
}

/* For instruction and PC tokens. */
static struct kp_place traced_place_of(const struct kfdprof_decoder *decoder, uint64_t token)
{
	return (struct kp_place){ decoder->summary.target_cu, bit_field(token, 10, 9),
				  bit_field(token, 8, 5) };
}

static bool is_traced(const struct kfdprof_decoder *decoder, uint64_t token)
{
	return place_of(token).cu == decoder->summary.target_cu && !bit_field(token, 5, 5);
}

static void switch_context(struct kfdprof_decoder *decoder, struct kp_wave *wave)
{
	if (wave->is.mode == KP_WAVE_SAVING) {
		wave->is.mode = KP_WAVE_SAVED;
		kp_wave_append(decoder, wave, KFDPROF_ATT_CONTEXT, decoder->time, QUAD, 0);
	} else if (wave->is.mode == KP_WAVE_SAVED) {
		wave->is.mode = KP_WAVE_RETURNING;
	}
}

static void apply_start(struct kfdprof_decoder *decoder, uint64_t token)
{
	struct kfdprof_att_pc entry = kp_markers_entry(&decoder->markers, bit_field(token, 18, 16));
	struct kp_place place = place_of(token);

	if (is_traced(decoder, token)) {
		struct kp_wave *wave = wave_at(decoder, place);

		if (bit_field(token, 28, 22) > MAX_START_COUNT) {
			switch_context(decoder, wave);
			return;
		}
		if (wave->is.mode == KP_WAVE_FREE)
			kp_wave_open(decoder, wave, place, decoder->time, entry);
	}
	if (kp_entries_put(&decoder->occupancy.running, place, entry))
		kp_occupancy_add(decoder, KP_EVENT_START, place, decoder->time, entry);
}

static void apply_end(struct kfdprof_decoder *decoder, uint64_t token)
{
	struct kp_place place = place_of(token);
	struct kfdprof_att_pc entry;

	if (is_traced(decoder, token)) {
		if (wave_at(decoder, place)->is.mode != KP_WAVE_RUNNING)
			return;
		end_wave(decoder, wave_at(decoder, place), decoder->time);
	}
	if (kp_entries_take(&decoder->occupancy.running, place, &entry)) {
		kp_occupancy_add(decoder, KP_EVENT_END, place, decoder->time, entry);
	} else if (!decoder->summary.problems[KFDPROF_ATT_LOST].count) {
		kp_occupancy_add(decoder, KP_EVENT_ASSUMED_START, place, 0, entry);
		kp_occupancy_add(decoder, KP_EVENT_END, place, 0, entry);
	}
}

/* Register tokens number the micro-engines from 1, and start tokens from 0. */
static unsigned int pipe_of(uint64_t token)
{
	return bit_field(token, 7, 5) ^ 4;
}

static void check_stamp(struct kfdprof_decoder *decoder, uint64_t stamp)
{
	if (stamp <= decoder->gfx9.last_stamp)
		kp_decoder_note(decoder, KFDPROF_ATT_GARBLED, decoder->time);
	decoder->gfx9.last_stamp = stamp;
}

/* An instruction token for a wave that is not simply running. */
static void apply_stray_inst(struct kfdprof_decoder *decoder, uint64_t token)
{
	struct kp_place place = traced_place_of(decoder, token);
	struct kp_wave *wave = wave_at(decoder, place);

	if (wave->is.mode == KP_WAVE_FREE)
		kp_wave_open(decoder, wave, place, decoder->time, (struct kfdprof_att_pc){});
	else if (wave->is.mode == KP_WAVE_RETURNING && bit_field(token, 15, 11) == INST_SET_PC)
		resume(decoder, wave, decoder->time);
}

static bool names_no_slot(const struct kfdprof_decoder *decoder, uint64_t token)
{
	if (type_of(token) == TOKEN_START || type_of(token) == TOKEN_END)
		return place_of(token).slot >= SLOTS;
	return (type_of(token) == TOKEN_INST || type_of(token) == TOKEN_PC) &&
	       traced_place_of(decoder, token).slot >= SLOTS;
}

__attribute__((noinline)) static void apply_rare(struct kfdprof_decoder *decoder, uint64_t token)
{
	if (names_no_slot(decoder, token)) {
		kp_decoder_halt(decoder, KFDPROF_ATT_GARBLED);
		return;
	}
	switch (type_of(token)) {
	case TOKEN_MISC:
		apply_misc(decoder, token);
		break;
	case TOKEN_TIME:
		check_stamp(decoder, bit_field(token, 63, 16));
		break;
	case TOKEN_START:
		apply_start(decoder, token);
		break;
	case TOKEN_END:
		apply_end(decoder, token);
		break;
	case TOKEN_INST:
		apply_stray_inst(decoder, token);
		break;
	case TOKEN_PC:
		kp_wave_set_pc(decoder, wave_at(decoder, traced_place_of(decoder, token)),
			       bit_field(token, 63, 16) << 2);
		break;
	case TOKEN_REGISTER:
		kp_decoder_fail(decoder, kp_markers_write(&decoder->markers, pipe_of(token),
							  bit_field(token, 31, 16), token >> 32));
		break;
	case TOKEN_COMPUTE_REGISTER:
	case TOKEN_PRIVILEGED_REGISTER:
		kp_markers_compute_write(&decoder->markers, pipe_of(token), bit_field(token, 15, 9),
					 bit_field(token, 47, 16));
		break;
	default:
		break;
	}
}

/* The token holds two bits for each slot of a SIMD. */
static inline void apply_issues(struct kfdprof_decoder *decoder, uint64_t token, int64_t time)
{
	struct kp_wave *waves = &decoder->waves[bit_field(token, 6, 5) * SLOTS];
	uint32_t issues = bit_field(token, 27, 8);

	for_each_set_bit(bit, (issues | issues >> 1) & 0x55555)
		apply_issue(decoder, &waves[bit / 2], issues >> bit & 3, time);
}

/* The wave that waits for instruction @token, if one does. */
static inline struct kp_wave *awaiting(struct kfdprof_decoder *decoder, uint64_t token)
{
	struct kp_place place = traced_place_of(decoder, token);
	struct kp_wave *wave = place.slot < SLOTS ? wave_at(decoder, place) : NULL;

	return wave && wave->is.mode == KP_WAVE_RUNNING && wave->is.gfx9.pending ? wave : NULL;
}

static void decode(struct kfdprof_decoder *decoder, size_t stop)
{
	const uint8_t *at = decoder->window + decoder->position / 2;
	const uint8_t *end = decoder->window + decoder->filled, *last = decoder->window + stop / 2;
	int64_t time = decoder->time;

	while (at < last) {
		uint64_t token = kp_load64(at);
		unsigned int size = token_sizes[type_of(token)];
		struct kp_wave *wave;

		if (unlikely(size > end - at))
			break;
		if (is_misc(token, MISC_TIME)) {
			time += QUAD * bit_field(token, 11, 4);
			at += token_sizes[TOKEN_MISC];
		} else if (type_of(token) == TOKEN_ISSUE) {
			time += QUAD * bit_field(token, 4, 4);
			apply_issues(decoder, token, time);
			at += token_sizes[TOKEN_ISSUE];
		} else if (type_of(token) == TOKEN_INST && (wave = awaiting(decoder, token))) {
			time += QUAD * bit_field(token, 4, 4);
			apply_inst(decoder, wave, bit_field(token, 15, 11), time);
			at += token_sizes[TOKEN_INST];
		} else {
			if (type_of(token) != TOKEN_TIME)
				time += QUAD * bit_field(token, type_of(token) ? 4 : 11, 4);
			decoder->time = time;
			decoder->position = 2 * (at - decoder->window);
			apply_rare(decoder, token);
			if (decoder->halted)
				return;
			time = decoder->time;
			at += size;
		}
	}
	decoder->time = time;
	decoder->position = 2 * (at - decoder->window);
	if (at < last)
		kp_decoder_halt(decoder, KFDPROF_ATT_TRUNCATED);
}

/* This header is written by the profiler, not by the GPU. */
bool kp_gfx9_begin(struct kfdprof_decoder *decoder, uint64_t header)
{
	uint64_t tag = bit_field(header, 12, 0), version = bit_field(header, 15, 13);

	if ((tag && tag != 0x11) || version < 4 || version > 6)
		return false;
	decoder->model = decode;
	decoder->gfx9 = (struct kp_gfx9){ .issue_phase = FIRST_ISSUE_PHASE };
	decoder->summary.family = KP_GFX9_FAMILY;
	decoder->summary.target_cu = bit_field(header, 24, 20);
	decoder->summary.se = bit_field(header, 31, 26);
	return true;
}
