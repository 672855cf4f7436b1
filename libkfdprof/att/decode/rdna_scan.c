// SPDX-License-Identifier: MIT
/*
 * Reading the tokens of gfx10 and later, through tables that are built from the trace's header.
 * Which token comes next cannot be predicted, and most only advance the clock. So the scan does not
 * branch on them: it writes each to a queue, and keeps it there if it concerns a wave.
 */
#include "libkfdprof/att/decode/decoder.h"

#define BUFFER_UNIT 32	  /* bytes */
#define LONGEST_COMMON 24 /* bits */
#define LONGEST_TOKEN 18  /* nibbles */
#define COMMON_RUN 4	  /* after so many common tokens, more are likely */

/* The same in every format. */
#define REGISTER_NIBBLES 16
#define MISC_NIBBLES 6
#define TIMESTAMP_BYTE 0x01

#define IRREGULAR (BIT(KP_TOKEN_UNKNOWN) | BIT(KP_TOKEN_HEADER) | BIT(KP_TOKEN_NEW_PC))

static int64_t delta_of(uint64_t bits, const struct kp_token_row *row)
{
	static const uint8_t valu_deltas[16] = { 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 1, 2 };

	/* Where it has no field of its own, the delta shares one with the wave's place. */
	if (!row->delta.mask && row->token == KP_TOKEN_VALU)
		return valu_deltas[bit_field(bits, 7, 4)];
	return kp_field_of(bits, row->delta) + row->delta_bias;
}

static void add_tokens(struct kp_rdna *rdna, const struct kp_token_row *row)
{
	for (; row && row->low_bits; row++) {
		size_t step = BIT(strlen(row->low_bits));

		for (size_t byte = strtoul(row->low_bits, NULL, 2); byte < 256; byte += step)
			rdna->rows[byte] = row;
	}
}

static bool could_be_common(const struct kp_token_row *row)
{
	return row->token != KP_TOKEN_UNKNOWN && row->bits <= LONGEST_COMMON &&
	       row->delta.mask << row->delta.low < KP_RDNA_PREFIXES;
}

/* A common token is short, has its delta in its prefix, and its length in its first nibble. */
static void describe_prefixes(struct kp_rdna *rdna)
{
	uint8_t lengths[16] = {};

	rdna->common_lengths = 0;
	for (unsigned int byte = 0; byte < ARRAY_SIZE(rdna->rows); byte++) {
		const struct kp_token_row *row = rdna->rows[byte];
		unsigned int nibble = byte % 16;
		struct kp_token_prefix prefix = {
			.token = row->token,
			.queued_size = row->token >= KP_TOKEN_VALU ? sizeof(*rdna->queue) : 0,
		};

		rdna->nibbles[byte] = row->bits / 4;
		if (!lengths[nibble] && could_be_common(row)) {
			lengths[nibble] = row->bits;
			rdna->common_lengths |= (uint64_t)row->bits / 4 << 4 * nibble;
		}
		prefix.is_rare = !could_be_common(row) || row->bits != lengths[nibble];
		for (unsigned int bits = byte; bits < KP_RDNA_PREFIXES; bits += 256) {
			rdna->prefixes[bits] = prefix;
			rdna->prefixes[bits].delta = delta_of(bits, row);
		}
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
	for (; row && row->cycles; row++) {
		struct kp_operation operation = {
			.category = row->category,
			.effect = row->effect,
			.is_plain = !row->effect && row->category != KFDPROF_ATT_IMMEDIATE,
		};

		for (unsigned int code = row->first; code <= row->last; code++) {
			operation.cycles =
				scale_cycles(rdna, row->cycles + code - row->first, row->rate);
			rdna->operations[code] = operation;
		}
	}
}

static void build_tables(struct kp_rdna *rdna, uint64_t header)
{
	const struct kp_token_format *format = rdna->format;

	if (header == rdna->header)
		return;
	rdna->header = header;
	memset(rdna->operations, 0, sizeof(rdna->operations));
	for (size_t i = 0; i < ARRAY_SIZE(format->operations); i++)
		add_operations(rdna, format->operations[i]);
	rdna->operations[KP_RDNA_VALU] = (struct kp_operation){ .cycles = 1,
								.category = KFDPROF_ATT_VALU,
								.is_plain = true };
	rdna->issues[0] = (struct kp_issue_layout){ 0x3f, KP_RDNA_VALU << 6, 6 };
	rdna->issues[1] = (struct kp_issue_layout){
		.mask = low_bits(6 + format->operation_bits) - !format->has_wave64,
		.shift = format->inst_fields,
	};
	for (size_t i = 0; i < ARRAY_SIZE(format->tokens); i++)
		add_tokens(rdna, format->tokens[i]);
	describe_prefixes(rdna);
}

static void read_header(struct kfdprof_decoder *decoder, uint64_t header)
{
	const struct kp_token_format *format = decoder->rdna.format;
	struct kp_place target = kp_rdna_place(header, &format->header);

	decoder->summary.target_cu = target.cu;
	decoder->rdna.target_simd = target.simd;
	decoder->silent_barriers = kp_field_of(header, format->silent_barriers);
	build_tables(&decoder->rdna, header);
}

/* At least 60 bits from @position on. */
static inline uint64_t peek(const struct kfdprof_decoder *decoder, size_t position)
{
	return kp_load64(decoder->window + position / 2) >> (position % 2 * 4);
}

static inline uint64_t peek64(const struct kfdprof_decoder *decoder, size_t position)
{
	return peek(decoder, position + 8) << 32 | (uint32_t)peek(decoder, position);
}

static bool passes(uint64_t token, struct kp_bit_test test)
{
	return (token & test.mask) == test.value;
}

static int64_t advance_of(const struct kp_token_format *format, uint64_t timestamp)
{
	return passes(timestamp, format->timestamp_advances)
		       ? kp_field_of(timestamp, format->timestamp)
		       : 0;
}

static void read_timestamp(struct kfdprof_decoder *decoder, uint64_t token)
{
	const struct kp_token_format *format = decoder->rdna.format;

	if (passes(token, format->timestamp_lost)) {
		kp_rdna_apply(decoder, true);
		kp_decoder_lose_tokens(decoder, decoder->time);
	}
	decoder->time += advance_of(format, token);
	if (decoder->time > KP_MAX_TIME)
		kp_decoder_halt(decoder, KFDPROF_ATT_GARBLED);
}

/* The nibbles from @position that still belong to a long start token, padding included. */
static inline size_t start_extension(const struct kfdprof_decoder *decoder, size_t position)
{
	size_t at = position, end = MIN(position + KP_LOOKAHEAD, 2 * decoder->filled);

	while (at + 2 <= end) {
		uint8_t byte = peek(decoder, at);

		if (!(byte & 1) && byte & 15)
			break;
		at += byte & 1 ? 2 : decoder->rdna.rows[0]->bits / 4;
	}
	return at - position;
}

/*
 * The GPU hands over whole units of its buffer. The last often ends inside one of the timestamps,
 * events and register writes that follow the last wave, and nothing is missing then.
 */
static void end_within_token(struct kfdprof_decoder *decoder, enum kp_token token)
{
	bool is_trailer = token == KP_TOKEN_TIME || token == KP_TOKEN_TIMESTAMP ||
			  token == KP_TOKEN_REGISTER || token == KP_TOKEN_MISC;

	if (is_trailer && decoder->summary.size % BUFFER_UNIT == 0)
		decoder->position = 2 * decoder->filled;
	else
		kp_decoder_halt(decoder, KFDPROF_ATT_TRUNCATED);
}

/* Reads one token of any kind. */
static void scan_one(struct kfdprof_decoder *decoder)
{
	struct kp_rdna *rdna = &decoder->rdna;
	uint64_t bits = peek64(decoder, decoder->position);
	const struct kp_token_row *row = rdna->rows[bits % 256];
	size_t next = decoder->position + row->bits / 4;

	if (next > 2 * decoder->filled) {
		end_within_token(decoder, row->token);
		return;
	}
	decoder->time += delta_of(bits, row);
	if (row->token == KP_TOKEN_NEW_PC)
		bits = (peek64(decoder, decoder->position + 2) >> 3 << 8) | bits % 256;
	if (row->token == KP_TOKEN_LONG_START)
		next += start_extension(decoder, next);

	if (row->token >= KP_TOKEN_VALU) {
		rdna->queue[rdna->queued++] = (struct kp_queued_token){ decoder->time, bits };
	} else if (row->token == KP_TOKEN_TIMESTAMP) {
		read_timestamp(decoder, bits);
	} else if (row->token == KP_TOKEN_UNKNOWN) {
		kp_decoder_note(decoder, KFDPROF_ATT_GARBLED, decoder->time);
	} else if (row->token == KP_TOKEN_HEADER) {
		kp_rdna_apply(decoder, true);
		if (kp_token_format(bit_field(bits, 12, 7)) == rdna->format)
			read_header(decoder, bits);
		else
			kp_decoder_halt(decoder, KFDPROF_ATT_GARBLED);
	}
	if (!decoder->halted)
		decoder->position = next;
}

/* The nibbles of padding at the start of @bits. A token of it has one nibble or two. */
static inline unsigned int padding_in(const struct kp_rdna *rdna, uint64_t bits)
{
	unsigned int zeros = __builtin_ctzll(bits | BIT(56)) / 4;

	return zeros + (zeros & (rdna->nibbles[0] - 1));
}

/*
 * Reads the register writes, timestamps, starts and ends that surround instructions. It stops in a
 * run of common tokens, and at whatever is irregular. The first three kinds come in runs and rarely
 * concern a wave. Each has a branch, so that the next token is read without waiting for a length.
 */
__attribute__((noinline)) static void scan_mixed(struct kfdprof_decoder *decoder, size_t stop)
{
	struct kp_rdna *rdna = &decoder->rdna;
	const struct kp_token_format *format = rdna->format;
	struct kp_queued_token *out = &rdna->queue[rdna->queued];
	size_t position = decoder->position;
	int64_t time = decoder->time;
	unsigned int run = 0;

	stop -= MIN(stop, LONGEST_TOKEN);
	while (position < stop && out < &rdna->queue[KP_RDNA_QUEUE] && run < COMMON_RUN) {
		uint64_t bits = peek(decoder, position);
		uint8_t first = bits;
		const struct kp_token_prefix *prefix = &rdna->prefixes[first];

		run = (run + 1) * !prefix->is_rare;
		if (prefix->token == KP_TOKEN_REGISTER) {
			time += prefix->delta;
			if (kp_markers_heed(bit_field(bits, 31, 16)))
				*out++ =
					(struct kp_queued_token){ time, peek64(decoder, position) };
			position += REGISTER_NIBBLES;
		} else if (prefix->token == KP_TOKEN_MISC) {
			time += kp_field_of(bits, rdna->rows[first]->delta);
			if (kp_field_of(bits, format->misc_lost) ||
			    kp_field_of(bits, format->misc_save))
				*out++ = (struct kp_queued_token){ time, bits };
			position += MISC_NIBBLES;
		} else if (prefix->token == KP_TOKEN_TIMESTAMP) {
			int64_t later = time + advance_of(format, peek64(decoder, position));

			if (passes(bits, format->timestamp_lost) || later > KP_MAX_TIME)
				break;
			time = later;
			position += rdna->nibbles[TIMESTAMP_BYTE];
		} else if (first % 16 == 0) {
			position += padding_in(rdna, bits);
			run = 0;
		} else if (BIT(prefix->token) & IRREGULAR) {
			break;
		} else {
			time += delta_of(bits, rdna->rows[first]);
			*out = (struct kp_queued_token){ time, bits };
			out += prefix->token >= KP_TOKEN_VALU;
			position += rdna->nibbles[first];
			if (prefix->token == KP_TOKEN_LONG_START)
				position += start_extension(decoder, position);
		}
	}
	rdna->queued = out - rdna->queue;
	decoder->position = position;
	decoder->time = time;
}

static inline uint64_t rotate_right(uint64_t word, unsigned int count)
{
	return word >> (count & 63) | word << (-count & 63);
}

/*
 * Reads common tokens, two at a time, until a rare one, a full queue or the last bytes before
 * @stop. Finding where the next token starts sets the pace, so it waits for no memory: lengths come
 * from a register, and `bits` is refilled from an address that was known a round earlier.
 */
static void scan_common(struct kfdprof_decoder *decoder, size_t stop)
{
	struct kp_rdna *rdna = &decoder->rdna;
	struct kp_queued_token *out = &rdna->queue[rdna->queued];
	const uint8_t *in = decoder->window + decoder->position / 2 + 7;
	uint64_t bits = peek(decoder, decoder->position);
	unsigned int held = 56 - decoder->position % 2 * 4;
	uint64_t lengths = rotate_right(rdna->common_lengths, -2);
	int64_t time = decoder->time;

	while (in < decoder->window + stop / 2 && out < &rdna->queue[KP_RDNA_QUEUE]) {
		for (int i = 0; i < 2; i++) {
			const struct kp_token_prefix *prefix =
				&rdna->prefixes[bits % KP_RDNA_PREFIXES];
			unsigned int length = rotate_right(lengths, 4 * bits) & 0x3c;

			if (unlikely(prefix->is_rare))
				goto done;
			time += prefix->delta;
			out->time = time;
			out->bits = bits;
			out = (void *)((char *)out + prefix->queued_size);
			bits >>= length;
			held -= length;
		}
		bits |= kp_load64(in) << held;
		in += (63 - held) / 8;
		held |= 56;
	}
done:
	rdna->queued = out - rdna->queue;
	decoder->position = 2 * (in - decoder->window) - held / 4;
	decoder->time = time;
}

static void decode(struct kfdprof_decoder *decoder, size_t stop)
{
	while (decoder->position < stop && !decoder->halted) {
		size_t start = decoder->position;

		scan_common(decoder, stop);
		if (decoder->rdna.queued >= KP_RDNA_QUEUE)
			kp_rdna_apply(decoder, false);
		if (decoder->position == start) /* a second rare token in a row */
			scan_mixed(decoder, stop);
		if (decoder->position < stop)
			scan_one(decoder);
	}
}

static void finish(struct kfdprof_decoder *decoder)
{
	kp_rdna_apply(decoder, true);
}

bool kp_rdna_begin(struct kfdprof_decoder *decoder, uint64_t header)
{
	static const struct kp_model model = { decode, finish };
	const struct kp_token_format *format = kp_token_format(bit_field(header, 12, 7));

	if (bit_field(header, 6, 0) != KP_RDNA_HEADER || !format)
		return false;
	decoder->model = &model;
	decoder->summary.family = format->family;
	decoder->rdna.format = format;
	memset(decoder->rdna.recent, KP_RDNA_NO_SLOT, sizeof(decoder->rdna.recent));
	read_header(decoder, header);
	return true;
}
