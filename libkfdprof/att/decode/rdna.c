// SPDX-License-Identifier: MIT
/* What the tokens of gfx10 and later do to waves. */
#include "libkfdprof/att/decode/rdna_wave.h"

#define SLOTS 32

/* A start token with one of these counts saves or restores a wave. */
#define FIRST_CONTEXT_COUNT 66
#define CONTEXT_COUNTS 24
#define SAVING_COUNTS 0x033
#define RESTORING_COUNTS 0x3cc

/* The wave at @place if its instructions are traced, whether or not one is there. */
static struct kp_wave *traced_wave(struct kfdprof_decoder *decoder, struct kp_place place)
{
	bool traced =
		place.cu == decoder->summary.target_cu && place.simd == decoder->rdna.target_simd;

	return traced ? &decoder->waves[place.slot] : NULL;
}

static void save_context(struct kfdprof_decoder *decoder, struct kp_place place, int64_t time)
{
	struct kp_wave *wave = traced_wave(decoder, place);
	struct kfdprof_att_pc entry;

	if (wave && wave->is.mode != KP_WAVE_FREE)
		suspend(decoder, wave, time);
	if (!kp_entries_take(&decoder->occupancy.running, place, &entry))
		return;
	kp_entries_put(&decoder->occupancy.running, place, entry);
	kp_entries_put(&decoder->occupancy.saved, place, entry);
	kp_occupancy_add(decoder, KP_EVENT_END, place, time, entry);
}

static void restore_context(struct kfdprof_decoder *decoder, struct kp_place place, int64_t time)
{
	struct kp_wave *wave = traced_wave(decoder, place);
	struct kfdprof_att_pc entry = {};

	if (wave && ((wave->is.mode != KP_WAVE_FREE && !wave->is.ended) ||
		     kp_wave_open(decoder, wave, place, time, entry))) {
		prolong_suspension(wave, time);
		wave->is.mode = KP_WAVE_SAVED;
	}
	kp_entries_take(&decoder->occupancy.saved, place, &entry);
	kp_entries_put(&decoder->occupancy.running, place, entry);
	kp_occupancy_add(decoder, KP_EVENT_START, place, time, entry);
}

static void apply_start(struct kfdprof_decoder *decoder, uint64_t token, int64_t time)
{
	const struct kp_token_format *format = decoder->rdna.format;
	struct kp_place place = kp_rdna_place(token, &format->start);
	struct kp_wave *wave = traced_wave(decoder, place);
	uint64_t context = bit_field(token, 31, 25) - FIRST_CONTEXT_COUNT;
	const struct kfdprof_att_pc *entry;

	if (context < CONTEXT_COUNTS) {
		if (SAVING_COUNTS & BIT(context))
			save_context(decoder, place, time);
		if (RESTORING_COUNTS & BIT(context))
			restore_context(decoder, place, time);
		return;
	}
	entry = kp_markers_entry(&decoder->markers, kp_field_of(token, format->start_pipe));
	kp_entries_put(&decoder->occupancy.running, place, *entry);
	kp_occupancy_add(decoder, KP_EVENT_START, place, time, *entry);
	if (wave)
		kp_wave_open(decoder, wave, place, time, *entry);
}

static void apply_end(struct kfdprof_decoder *decoder, uint64_t token, int64_t time)
{
	struct kp_place place = kp_rdna_place(token, &decoder->rdna.format->end);
	struct kp_wave *wave = traced_wave(decoder, place);
	struct kfdprof_att_pc entry;

	if (wave && wave->is.mode != KP_WAVE_FREE)
		end_wave(decoder, wave, time);
	if (!kp_entries_take(&decoder->occupancy.running, place, &entry))
		kp_occupancy_add(decoder, KP_EVENT_ASSUMED_START, place, 0, entry);
	kp_occupancy_add(decoder, KP_EVENT_END, place, time, entry);
}

static void apply_register(struct kfdprof_decoder *decoder, uint64_t token)
{
	unsigned int pipe = bit_field(token, 9, 7), reg = bit_field(token, 31, 16);
	bool compute = bit_field(token, 15, 15);

	if (compute)
		kp_markers_compute_write(&decoder->markers, pipe, reg, token >> 32);
	if (!compute || decoder->rdna.format->markers_are_compute)
		kp_decoder_fail(decoder,
				kp_markers_write(&decoder->markers, pipe, reg, token >> 32));
}

static void apply_misc(struct kfdprof_decoder *decoder, uint64_t token, int64_t time)
{
	const struct kp_token_format *format = decoder->rdna.format;

	if (kp_field_of(token, format->misc_lost))
		kp_decoder_lose_tokens(decoder, time);
	for (size_t i = 0; i < SLOTS && kp_field_of(token, format->misc_save); i++)
		if (decoder->waves[i].is.mode == KP_WAVE_RUNNING)
			decoder->waves[i].is.mode = KP_WAVE_SAVED;
}

static inline void mark_recent(uint8_t *recent, uint8_t slot)
{
	uint8_t moved = slot;

	for (size_t i = 0; i < KP_RDNA_RECENT; i++) {
		uint8_t held = recent[i];

		recent[i] = moved;
		moved = held;
		if (held == slot)
			break;
	}
}

static inline enum kp_token kind_of(const struct kp_rdna *rdna,
				    const struct kp_queued_token *queued)
{
	return rdna->prefixes[queued->bits % 256].token;
}

/* A VALU token or an instruction token. They alternate at random, so they share one path. */
static inline void apply_issue(struct kfdprof_decoder *decoder,
			       const struct kp_queued_token *queued)
{
	struct kp_rdna *rdna = &decoder->rdna;
	const struct kp_issue_layout *layout = &rdna->issues[kind_of(rdna, queued) - KP_TOKEN_VALU];
	uint32_t fields = (queued->bits >> layout->shift & layout->mask) | layout->implied;
	unsigned int slot = bit_field(fields, 5, 1), code = fields >> 6;
	const struct kp_operation *operation = &rdna->operations[code];
	unsigned int cycles = operation->cycles << (fields & 1);
	struct kp_wave *wave = &decoder->waves[slot];

	if (likely(is_plainly_executing(&wave->is) && operation->is_plain)) {
		kp_wave_append(decoder, wave, operation->category, queued->time, cycles, 0);
	} else if (code != KP_RDNA_VALU) {
		issue_operation(decoder, wave, operation, queued->time, cycles);
	} else if (wave->is.mode == KP_WAVE_RUNNING) {
		issue(decoder, wave, KFDPROF_ATT_VALU, queued->time, cycles);
	}
}

__attribute__((noinline)) static void apply_other(struct kfdprof_decoder *decoder,
						  const struct kp_queued_token *queued)
{
	const struct kp_token_format *format = decoder->rdna.format;
	struct kp_wave *waves = decoder->waves;
	uint64_t token = queued->bits;
	int64_t time = queued->time;

	switch (kind_of(&decoder->rdna, queued)) {
	case KP_TOKEN_IMMEDIATE:
		issue_immediate(decoder, &waves[kp_field_of(token, format->immediate_slot)], time);
		break;
	case KP_TOKEN_IMMEDIATES:
		for_each_set_bit(slot, bit_field(token, 23, 8))
			issue_immediate(decoder, &waves[slot], time);
		break;
	case KP_TOKEN_READY:
		for_each_set_bit(slot, bit_field(token, 23, 8))
			become_ready(&waves[slot], time - format->ready_is_late);
		break;
	case KP_TOKEN_NEW_PC:
		kp_wave_set_pc(decoder, &waves[bit_field(token, 12, 8)],
			       (token >> 13 & low_bits(format->pc_bits)) << 2);
		break;
	case KP_TOKEN_REGISTER:
		apply_register(decoder, token);
		break;
	case KP_TOKEN_MISC:
		apply_misc(decoder, token, time);
		break;
	default:
		break;
	}
}

static inline bool is_start_or_end(enum kp_token token)
{
	return token >= KP_TOKEN_START && token <= KP_TOKEN_END;
}

/* These come from every CU, so they come in runs. Returns the last one that it applied. */
__attribute__((noinline)) static const struct kp_queued_token *
apply_starts_and_ends(struct kfdprof_decoder *decoder, const struct kp_queued_token *queued,
		      const struct kp_queued_token *end)
{
	for (; queued < end && is_start_or_end(kind_of(&decoder->rdna, queued)); queued++) {
		if (kind_of(&decoder->rdna, queued) == KP_TOKEN_END)
			apply_end(decoder, queued->bits, queued->time);
		else
			apply_start(decoder, queued->bits, queued->time);
	}
	return queued - 1;
}

/* Gives VALU tokens the slots that they stand for. Some instruction tokens count as VALU too. */
static void name_recent_waves(struct kp_rdna *rdna)
{
	static const uint8_t places[16] = { 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4 };

	for (struct kp_queued_token *queued = rdna->queue; queued < rdna->queue + rdna->queued;
	     queued++) {
		uint64_t code = bit_field(queued->bits, 20, 12);

		if (kind_of(rdna, queued) == KP_TOKEN_VALU) {
			uint8_t slot = rdna->recent[places[bit_field(queued->bits, 7, 4)]];

			mark_recent(rdna->recent, slot);
			queued->bits = slot << 7 | bit_field(queued->bits, 2, 0);
		} else if (kind_of(rdna, queued) == KP_TOKEN_INST && code >= 10 && code <= 14) {
			mark_recent(rdna->recent, bit_field(queued->bits, 11, 7));
		}
	}
}

/* Moves each ready token before the other tokens of its cycle. */
static void hoist_ready_tokens(struct kp_rdna *rdna)
{
	struct kp_queued_token *queue = rdna->queue;

	for (size_t i = 1; i < rdna->queued; i++) {
		struct kp_queued_token ready = queue[i];
		size_t place = i;

		if (kind_of(rdna, &ready) != KP_TOKEN_READY)
			continue;
		for (; place && queue[place - 1].time == ready.time; place--)
			queue[place] = queue[place - 1];
		queue[place] = ready;
	}
}

void kp_rdna_apply(struct kfdprof_decoder *decoder, bool all)
{
	struct kp_rdna *rdna = &decoder->rdna;
	struct kp_queued_token *queue = rdna->queue;
	size_t count = rdna->queued;

	if (rdna->format->names_recent_waves)
		name_recent_waves(rdna);
	if (rdna->format->ready_is_late) {
		hoist_ready_tokens(rdna);
		while (!all && count > KP_RDNA_QUEUE / 2 && queue[count - 1].time == decoder->time)
			count--;
	}
	for (const struct kp_queued_token *queued = queue; queued < queue + count; queued++) {
		if (likely(kind_of(rdna, queued) <= KP_TOKEN_INST))
			apply_issue(decoder, queued);
		else if (is_start_or_end(kind_of(rdna, queued)))
			queued = apply_starts_and_ends(decoder, queued, queue + count);
		else
			apply_other(decoder, queued);
	}
	rdna->queued -= count;
	memmove(queue, queue + count, rdna->queued * sizeof(*queue));
}
