// SPDX-License-Identifier: MIT
/* gfx9 tokens: two to eight bytes, with the type in the low four bits. */
#include "libkfdprof/att/decode/decoder.h"

#define QUAD KP_GFX9_QUAD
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

static void request_save(struct kfdprof_decoder *decoder)
{
	for (unsigned int i = 0; i < KP_GFX9_WAVES; i++) {
		kp_gfx9_drain(decoder, i);
		if (decoder->waves[i].is.mode != KP_WAVE_FREE)
			decoder->waves[i].is.mode = KP_WAVE_SAVING;
	}
}

static void apply_misc(struct kfdprof_decoder *decoder, uint64_t token)
{
	if (is_misc(token, MISC_TIME_RESET))
		reset_time(decoder);
	else if (is_misc(token, MISC_LOST))
		kp_decoder_lose_tokens(decoder, decoder->time);
	else if (is_misc(token, MISC_SAVE_CONTEXT))
		request_save(decoder);
}

/* For start and end tokens. */
static struct kp_place place_of(uint64_t token)
{
	return (struct kp_place){ bit_field(token, 9, 6), bit_field(token, 15, 14),
				  bit_field(token, 13, 10) };
}

static unsigned int index_of(struct kp_place place)
{
	return place.simd * KP_GFX9_SLOTS + place.slot;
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
	const struct kfdprof_att_pc *entry =
		kp_markers_entry(&decoder->markers, bit_field(token, 18, 16));
	struct kp_place place = place_of(token);

	if (is_traced(decoder, token)) {
		struct kp_wave *wave = &decoder->waves[index_of(place)];

		if (bit_field(token, 28, 22) > MAX_START_COUNT) {
			switch_context(decoder, wave);
			return;
		}
		if (wave->is.mode == KP_WAVE_FREE)
			kp_gfx9_open(decoder, index_of(place), *entry);
	}
	if (kp_entries_put(&decoder->occupancy.running, place, *entry))
		kp_occupancy_add(decoder, KP_EVENT_START, place, decoder->time, *entry);
}

static void apply_end(struct kfdprof_decoder *decoder, uint64_t token)
{
	struct kp_place place = place_of(token);
	struct kfdprof_att_pc entry;

	if (is_traced(decoder, token)) {
		if (decoder->waves[index_of(place)].is.mode != KP_WAVE_RUNNING)
			return;
		kp_gfx9_end(decoder, index_of(place));
	}
	if (kp_entries_take(&decoder->occupancy.running, place, &entry)) {
		kp_occupancy_add(decoder, KP_EVENT_END, place, decoder->time, entry);
	} else if (!decoder->summary.problems[KFDPROF_ATT_LOST].count) {
		/* As in AMD's decoder, such a wave takes no time. */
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

static bool names_no_slot(uint64_t token)
{
	if (type_of(token) == TOKEN_START || type_of(token) == TOKEN_END)
		return place_of(token).slot >= KP_GFX9_SLOTS;
	return type_of(token) == TOKEN_PC && kp_gfx9_wave_of(token) == KP_GFX9_WAVES;
}

static void apply_rare(struct kfdprof_decoder *decoder, uint64_t token)
{
	if (names_no_slot(token)) {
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
	case TOKEN_PC:
		kp_wave_set_pc(decoder, &decoder->waves[kp_gfx9_wave_of(token)],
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

static inline int64_t delta_of(uint64_t token)
{
	static const uint16_t masks[16] = { 0xff0, 0, [2 ... 15] = 0x10 };

	return (token & masks[type_of(token)]) / 16 * QUAD;
}

/* Time, issue and instruction tokens make up nearly all of a trace. */
static inline bool is_common(uint64_t token)
{
	static const uint16_t masks[16] = {
		[TOKEN_MISC] = 0xe000, [1 ... 9] = 15, [11 ... 12] = 15, [14 ... 15] = 15
	};

	return !(token & masks[type_of(token)]);
}

/* Sorts common tokens into two lists, without a branch on which they are, and applies those. */
static void decode_batch(struct kfdprof_decoder *decoder, size_t stop)
{
	struct kp_gfx9_token issues[KP_GFX9_BATCH], insts[2 * KP_GFX9_BATCH];
	struct kp_gfx9_token *issue = issues, *inst = insts;
	size_t byte = decoder->position / 2;
	int64_t time = decoder->time;

	while (byte < stop && issue < issues + ARRAY_SIZE(issues) &&
	       inst < insts + ARRAY_SIZE(insts)) {
		uint32_t token = kp_load64(decoder->window + byte);
		size_t is_issue = token & 1, is_inst = token >> 1 & 1;

		if (unlikely(!is_common(token)))
			break;
		time += delta_of(token);
		issue->time = inst->time = time;
		issue->bits = inst->bits = token;
		issue->byte = inst->byte = byte;
		issue += is_issue;
		inst += is_inst;
		byte += 2 + 2 * is_issue;
	}
	kp_gfx9_log_issues(decoder, issues, issue - issues);
	kp_gfx9_apply_insts(decoder, insts, inst - insts);
	if (decoder->halted)
		return;
	decoder->position = 2 * byte;
	decoder->time = time;
}

static void decode(struct kfdprof_decoder *decoder, size_t stop)
{
	while (decoder->position < stop && !decoder->halted) {
		size_t byte = decoder->position / 2;
		uint64_t token = kp_load64(decoder->window + byte);
		size_t next = byte + token_sizes[type_of(token)];

		if (next > decoder->filled) {
			kp_decoder_halt(decoder, KFDPROF_ATT_TRUNCATED);
		} else if (is_common(token)) {
			/* The last bytes could hold part of a token, so there it goes one by one.
			 */
			decode_batch(decoder, MAX(MIN(stop / 2, decoder->filled - 4), byte + 1));
		} else {
			decoder->time += delta_of(token);
			apply_rare(decoder, token);
			decoder->position = 2 * (decoder->halted ? byte : next);
		}
	}
}

static void finish(struct kfdprof_decoder *decoder)
{
	for (unsigned int i = 0; i < KP_GFX9_WAVES && decoder->summary.waves; i++)
		kp_gfx9_drain(decoder, i);
}

/* This header is written by the profiler, not by the GPU. */
bool kp_gfx9_begin(struct kfdprof_decoder *decoder, uint64_t header)
{
	static const struct kp_model model = { decode, finish };
	uint64_t tag = bit_field(header, 12, 0), version = bit_field(header, 15, 13);
	struct kp_gfx9 *gfx9 = &decoder->gfx9;

	if ((tag && tag != 0x11) || version < 4 || version > 6)
		return false;
	decoder->model = &model;
	gfx9->issue_phase = FIRST_ISSUE_PHASE;
	gfx9->time_base = gfx9->last_stamp = 0;
	kp_gfx9_clear_logs(gfx9);
	decoder->summary.family = KP_GFX9_FAMILY;
	decoder->summary.target_cu = bit_field(header, 24, 20);
	decoder->summary.se = bit_field(header, 31, 26);
	return true;
}
