// SPDX-License-Identifier: MIT
/* The tokens of gfx10 and later, read through tables that are built from the trace's header. */
#include "libkfdprof/att/decode/rdna_wave.h"

#define SLOTS 32
#define NO_SLOT 0xff
#define BUFFER_UNIT 32 /* bytes */

/* A start token with one of these counts saves or restores a wave. */
#define FIRST_CONTEXT_COUNT 66
#define CONTEXT_COUNTS 24
#define SAVING_COUNTS 0x033
#define RESTORING_COUNTS 0x3cc

static void add_shapes(struct kp_rdna *rdna, const struct kp_token_row *row)
{
	for (; row && row->low_bits; row++) {
		struct kp_token_shape shape = {
			.token = row->token,
			.nibbles = row->bits / 4,
			.delta_low = row->delta.low,
			.delta_bias = row->delta_bias,
			.delta_mask = low_bits(row->delta.width),
		};
		size_t step = BIT(strlen(row->low_bits));

		for (size_t byte = strtoul(row->low_bits, NULL, 2); byte < 256; byte += step)
			rdna->shapes[byte] = shape;
	}
}

static unsigned int scale_cycles(const struct kp_rdna *rdna, unsigned int cycles, enum kp_rate rate)
{
	unsigned int double_shift =
		MAX(kp_field_of(rdna->header, rdna->format->double_rate), 1) - 1;

	switch (rate) {
	case KP_RATE_DOUBLE:
		return cycles << double_shift;
	case KP_RATE_DERATED:
		return cycles << (double_shift + bit_field(rdna->header, 35, 33));
	case KP_RATE_TRANSCENDENTAL:
		return cycles >> bit_field(rdna->header, 60, 60);
	default:
		return cycles;
	}
}

static void add_operations(struct kp_rdna *rdna, const struct kp_operation_row *row)
{
	for (; row && row->cycles; row++)
		for (unsigned int code = row->first; code <= row->last; code++)
			rdna->operations[code] = (struct kp_operation){
				scale_cycles(rdna, row->cycles + code - row->first, row->rate),
				row->category,
				row->effect,
			};
}

static struct kp_place place_of(uint64_t token, const struct kp_wave_fields *fields)
{
	return (struct kp_place){
		.cu = kp_field_of(token, fields->array) << 7 | kp_field_of(token, fields->unit),
		.simd = kp_field_of(token, fields->simd),
		.slot = kp_field_of(token, fields->slot),
	};
}

static void read_header(struct kfdprof_decoder *decoder, uint64_t header)
{
	struct kp_rdna *rdna = &decoder->rdna;
	const struct kp_token_format *format = rdna->format;
	struct kp_place target = place_of(header, &format->header);

	decoder->summary.target_cu = target.cu;
	decoder->silent_barriers = kp_field_of(header, format->silent_barriers);
	rdna->target_simd = target.simd;
	if (header == rdna->header)
		return;
	rdna->header = header;
	memset(rdna->operations, 0, sizeof(rdna->operations));
	for (size_t i = 0; i < ARRAY_SIZE(format->operations); i++)
		add_operations(rdna, format->operations[i]);
	for (size_t i = 0; i < ARRAY_SIZE(format->tokens); i++)
		add_shapes(rdna, format->tokens[i]);
}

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
	struct kp_place place = place_of(token, &format->start);
	struct kp_wave *wave = traced_wave(decoder, place);
	uint64_t context = bit_field(token, 31, 25) - FIRST_CONTEXT_COUNT;
	struct kfdprof_att_pc entry;

	if (context < CONTEXT_COUNTS) {
		if (SAVING_COUNTS & BIT(context))
			save_context(decoder, place, time);
		if (RESTORING_COUNTS & BIT(context))
			restore_context(decoder, place, time);
		return;
	}
	entry = kp_markers_entry(&decoder->markers, kp_field_of(token, format->start_pipe));
	kp_entries_put(&decoder->occupancy.running, place, entry);
	kp_occupancy_add(decoder, KP_EVENT_START, place, time, entry);
	if (wave)
		kp_wave_open(decoder, wave, place, time, entry);
}

static void apply_end(struct kfdprof_decoder *decoder, uint64_t token, int64_t time)
{
	struct kp_place place = place_of(token, &decoder->rdna.format->end);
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

/* A new PC token comes here without its first byte, so that it fits. */
static void apply_rare(struct kfdprof_decoder *decoder, enum kp_token kind, uint64_t token,
		       int64_t time)
{
	switch (kind) {
	case KP_TOKEN_START:
	case KP_TOKEN_LONG_START:
		apply_start(decoder, token, time);
		break;
	case KP_TOKEN_END:
		apply_end(decoder, token, time);
		break;
	case KP_TOKEN_NEW_PC:
		kp_wave_set_pc(decoder, &decoder->waves[bit_field(token, 7, 3)],
			       (token >> 8 & low_bits(decoder->rdna.format->pc_bits)) << 2);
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

/* Returns the token's delta, which shares a field with the wave's place in the list. */
static inline int64_t apply_recent_valu(struct kfdprof_decoder *decoder, uint64_t token,
					int64_t time)
{
	static const uint8_t deltas[16] = { 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 1, 2 };
	static const uint8_t places[16] = { 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4 };
	unsigned int choice = bit_field(token, 7, 4);
	uint8_t slot = decoder->rdna.recent[places[choice]];

	mark_recent(decoder->rdna.recent, slot);
	if (slot != NO_SLOT)
		issue_valu(decoder, &decoder->waves[slot], time + deltas[choice], 1);
	return deltas[choice];
}

static inline void apply_inst(struct kfdprof_decoder *decoder, uint64_t token, int64_t time)
{
	struct kp_rdna *rdna = &decoder->rdna;
	unsigned int slot = kp_field_of(token, rdna->format->inst_slot);
	unsigned int code = kp_field_of(token, rdna->format->inst_operation);

	if (code >= 10 && code <= 14)
		mark_recent(rdna->recent, slot);
	issue_operation(decoder, &decoder->waves[slot], rdna->operations[code], time,
			kp_field_of(token, rdna->format->inst_wave64));
}

/* Returns false for the rare tokens, which it leaves alone. */
static inline __attribute__((always_inline)) bool
apply_common(struct kfdprof_decoder *decoder, enum kp_token kind, uint64_t token, int64_t time)
{
	struct kp_wave *waves = decoder->waves;

	if (kind == KP_TOKEN_VALU) {
		issue_valu(decoder, &waves[bit_field(token, 11, 7)], time,
			   1 + bit_field(token, 6, 6));
	} else if (kind == KP_TOKEN_READY) {
		for_each_set_bit(slot, bit_field(token, 23, 8))
			become_ready(decoder, &waves[slot], time);
	} else if (kind == KP_TOKEN_INST) {
		apply_inst(decoder, token, time);
	} else if (kind == KP_TOKEN_IMMEDIATE) {
		issue_immediate(decoder,
				&waves[kp_field_of(token, decoder->rdna.format->immediate_slot)],
				time);
	} else if (kind == KP_TOKEN_IMMEDIATES) {
		for_each_set_bit(slot, bit_field(token, 23, 8))
			issue_immediate(decoder, &waves[slot], time);
	} else {
		return false;
	}
	return true;
}

static void apply(struct kfdprof_decoder *decoder, enum kp_token kind, uint64_t token, int64_t time)
{
	if (!apply_common(decoder, kind, token, time))
		apply_rare(decoder, kind, token, time);
}

void kp_rdna_release(struct kfdprof_decoder *decoder)
{
	struct kp_rdna *rdna = &decoder->rdna;

	for (size_t i = 0; i < rdna->held_count; i++)
		apply(decoder, rdna->held[i].kind, rdna->held[i].token, rdna->held_time);
	rdna->held_count = 0;
}

/* Puts a ready token, which is a cycle late, before the other tokens of its cycle. */
static inline void apply_in_order(struct kfdprof_decoder *decoder, enum kp_token kind,
				  uint64_t token, int64_t time)
{
	struct kp_rdna *rdna = &decoder->rdna;

	if (time != rdna->held_time || rdna->held_count == KP_RDNA_HELD)
		kp_rdna_release(decoder);
	rdna->held_time = time;
	if (kind == KP_TOKEN_READY) {
		apply_common(decoder, KP_TOKEN_READY, token, time - 1);
	} else {
		rdna->held[rdna->held_count].kind = kind;
		rdna->held[rdna->held_count++].token = token;
	}
}

/* At least 60 bits from @position on. */
static inline uint64_t peek(const struct kfdprof_decoder *decoder, size_t position)
{
	return kp_load64(decoder->window + position / 2) >> (position % 2 * 4);
}

static uint64_t peek64(const struct kfdprof_decoder *decoder, size_t position)
{
	return peek(decoder, position + 8) << 32 | (uint32_t)peek(decoder, position);
}

static bool passes(uint64_t token, struct kp_bit_test test)
{
	return (token & test.mask) == test.value;
}

static void apply_timestamp(struct kfdprof_decoder *decoder, uint64_t token)
{
	const struct kp_token_format *format = decoder->rdna.format;

	if (passes(token, format->timestamp_lost))
		kp_decoder_lose_tokens(decoder, decoder->time);
	if (passes(token, format->timestamp_advances))
		decoder->time += kp_field_of(token, format->timestamp);
	if (decoder->time > KP_MAX_TIME)
		kp_decoder_halt(decoder, KFDPROF_ATT_GARBLED);
}

/* The nibbles from @position that still belong to a long start token, padding included. */
static size_t start_extension(const struct kfdprof_decoder *decoder, size_t position)
{
	size_t at = position, end = MIN(position + KP_LOOKAHEAD, 2 * decoder->filled);

	while (at + 2 <= end) {
		uint8_t byte = peek(decoder, at);

		if (!(byte & 1) && byte & 15)
			break;
		at += byte & 1 ? 2 : decoder->rdna.shapes[0].nibbles;
	}
	return at - position;
}

/* Takes the rare token at `position`, and returns how many nibbles it has beyond its shape's. */
static size_t read_rare(struct kfdprof_decoder *decoder, struct kp_token_shape shape)
{
	size_t position = decoder->position;
	uint64_t token = peek64(decoder, position + (shape.token == KP_TOKEN_NEW_PC ? 2 : 0));

	if (shape.token == KP_TOKEN_TIMESTAMP) {
		apply_timestamp(decoder, token);
	} else if (shape.token == KP_TOKEN_UNKNOWN) {
		kp_decoder_note(decoder, KFDPROF_ATT_GARBLED, decoder->time);
	} else if (shape.token == KP_TOKEN_HEADER) {
		kp_rdna_release(decoder);
		if (kp_token_format(bit_field(token, 12, 7)) == decoder->rdna.format)
			read_header(decoder, token);
		else
			kp_decoder_halt(decoder, KFDPROF_ATT_GARBLED);
	} else if (decoder->rdna.format->ready_is_late) {
		apply_in_order(decoder, shape.token, token, decoder->time);
	} else {
		apply_rare(decoder, shape.token, token, decoder->time);
	}
	if (shape.token != KP_TOKEN_LONG_START)
		return 0;
	return start_extension(decoder, position + shape.nibbles);
}

/* The GPU hands over whole units of its buffer, and the last often ends inside a timestamp. */
static void end_within_token(struct kfdprof_decoder *decoder)
{
	uint8_t first_byte = peek(decoder, decoder->position);

	if (decoder->rdna.shapes[first_byte].token == KP_TOKEN_TIMESTAMP &&
	    decoder->summary.size % BUFFER_UNIT == 0)
		decoder->position = 2 * decoder->filled;
	else
		kp_decoder_halt(decoder, KFDPROF_ATT_TRUNCATED);
}

static inline __attribute__((always_inline)) void decode(struct kfdprof_decoder *decoder,
							 size_t stop, bool ready_is_late)
{
	size_t position = decoder->position, end = 2 * decoder->filled;
	int64_t time = decoder->time;

	while (position < stop) {
		uint64_t token = peek(decoder, position);
		struct kp_token_shape shape = decoder->rdna.shapes[token & 0xff];

		if (unlikely(position + shape.nibbles > end))
			break;
		time += (token >> shape.delta_low & shape.delta_mask) + shape.delta_bias;
		if (shape.token == KP_TOKEN_TIME) {
			/* The delta was all. */
		} else if (shape.token == KP_TOKEN_RECENT_VALU) {
			time += apply_recent_valu(decoder, token, time);
		} else if (ready_is_late && shape.token >= KP_TOKEN_VALU &&
			   shape.token <= KP_TOKEN_READY) {
			apply_in_order(decoder, shape.token, token, time);
		} else if (ready_is_late || !apply_common(decoder, shape.token, token, time)) {
			decoder->position = position;
			decoder->time = time;
			position += read_rare(decoder, shape);
			if (decoder->halted)
				return;
			time = decoder->time;
		}
		position += shape.nibbles;
	}
	decoder->position = position;
	decoder->time = time;
	if (position < stop)
		end_within_token(decoder);
}

static void decode_reordering(struct kfdprof_decoder *decoder, size_t stop)
{
	decode(decoder, stop, true);
}

static void decode_directly(struct kfdprof_decoder *decoder, size_t stop)
{
	decode(decoder, stop, false);
}

bool kp_rdna_begin(struct kfdprof_decoder *decoder, uint64_t header)
{
	const struct kp_token_format *format = kp_token_format(bit_field(header, 12, 7));

	if (bit_field(header, 6, 0) != KP_RDNA_HEADER || !format)
		return false;
	decoder->model = format->ready_is_late ? decode_reordering : decode_directly;
	decoder->summary.family = format->family;
	decoder->rdna.format = format;
	memset(decoder->rdna.recent, NO_SLOT, sizeof(decoder->rdna.recent));
	read_header(decoder, header);
	return true;
}
