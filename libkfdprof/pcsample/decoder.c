// SPDX-License-Identifier: MIT
#include "libkfdprof/pcsample/decoder.h"

#include "common/api.h"
#include "libkfdprof/gfx/sample_layout.h"
#include "libkfdprof/pcsample/code_map.h"
#include "libkfdprof/pcsample/dispatch_map.h"
#include "libkfdprof/pcsample/unpack.h"

#define RAW(member) offsetof(struct kp_raw_sample, member)
#define SAMPLE(member) offsetof(struct kfdprof_sample, member)

/* A sample ends in two blocks of sixteen bytes. Each comes from sixteen bytes of the record. */
static const struct {
	uint8_t to, from;
} blocks[2] = { { SAMPLE(wave_in_group), RAW(wave) }, { SAMPLE(issue_type), RAW(hw_id) } };

_Static_assert(SAMPLE(issue_type) == SAMPLE(wave_in_group) + 16, "the first block");
_Static_assert(sizeof(struct kfdprof_sample) == SAMPLE(issue_type) + 16, "the second block");
_Static_assert(SAMPLE(workgroup) == RAW(workgroup) && SAMPLE(exec_mask) == RAW(exec_mask),
	       "copied as one");
_Static_assert(SAMPLE(dispatch_id) - SAMPLE(timestamp) == RAW(correlation) - RAW(timestamp),
	       "copied as one");

#define CHUNK 32     /* records in each pass */
#define AHEAD 64     /* records to prefetch by */
#define MACRO_HALF 8 /* bytes: the scale instruction that leads v_mfma_scale */

struct kfdprof_sample_decoder {
	struct kp_unpacker unpackers[ARRAY_SIZE(blocks)];
	const struct kp_snapshot_layout *snapshot; /* NULL for host trap */
	uint8_t issue_types[16], stall_reasons[8];
	uint16_t pipes[256];
	struct kfdprof_sample_totals totals;
	struct kp_dispatch_map dispatches;
	struct kp_code_map code;
};

static void add_fields(struct kfdprof_sample_decoder *decoder, const struct kp_sample_field *fields)
{
	for (const struct kp_sample_field *field = fields; field->width; field++) {
		size_t block = field->to >= blocks[1].to;

		kp_unpacker_add(&decoder->unpackers[block], field->to - blocks[block].to,
				field->from - 8 * blocks[block].from, field->width);
	}
}

static void add_snapshot(struct kfdprof_sample_decoder *decoder,
			 const struct kp_snapshot_layout *snapshot)
{
	decoder->snapshot = snapshot;
	add_fields(decoder, snapshot->fields);
	memcpy(decoder->issue_types, snapshot->issue_types, sizeof(decoder->issue_types));
	memcpy(decoder->stall_reasons, snapshot->stall_reasons, sizeof(decoder->stall_reasons));
	for (size_t raw = 0; raw < ARRAY_SIZE(decoder->pipes); raw++)
		for_each_set_bit(bit, raw)
			decoder->pipes[raw] |= snapshot->pipes[bit];
}

int kfdprof_sample_decoder_create(uint32_t target, enum kfdprof_sample_method method,
				  struct kfdprof_sample_decoder **out, struct kfdprof_error *error)
{
	const struct kp_sample_layout *layout = kp_sample_layout_of(target);
	bool stochastic = method == KFDPROF_SAMPLE_STOCHASTIC;
	struct kfdprof_sample_decoder *decoder;
	char name[KFDPROF_TARGET_NAME_SIZE];

	if (!stochastic && method != KFDPROF_SAMPLE_HOST_TRAP)
		return failure(error, -EINVAL, "there is no sampling method %d", method);
	if (!layout || (stochastic && !layout->snapshot))
		return failure(error, -EOPNOTSUPP, "no %s samples are known for %s",
			       stochastic ? "stochastic" : "host-trap",
			       kfdprof_target_name(target, name));
	decoder = calloc(1, sizeof(*decoder));
	if (!decoder || kp_dispatch_map_init(&decoder->dispatches) ||
	    kp_code_map_init(&decoder->code)) {
		kfdprof_sample_decoder_destroy(decoder);
		return no_memory(error);
	}
	add_fields(decoder, layout->fields);
	if (stochastic)
		add_snapshot(decoder, layout->snapshot);
	*out = decoder;
	return 0;
}

void kfdprof_sample_decoder_destroy(struct kfdprof_sample_decoder *decoder)
{
	if (!decoder)
		return;
	kp_dispatch_map_release(&decoder->dispatches);
	kp_code_map_release(&decoder->code);
	free(decoder);
}

#define hot_path static inline __attribute__((always_inline))

hot_path void unpack_block(const struct kp_unpacker *unpackers, size_t block,
			   const struct kp_raw_sample *raw, struct kfdprof_sample *sample)
{
	kp_bytes bytes = kp_unpack(&unpackers[block], (const char *)raw + blocks[block].from);

	memcpy((char *)sample + blocks[block].to, &bytes, sizeof(bytes));
}

hot_path bool is_valid(const struct kp_snapshot_layout *layout, const struct kp_raw_sample *raw)
{
	uint32_t own_slot = raw->hw_id << KP_SAMPLED_SLOT_SHIFT & layout->slot_mask;

	return (raw->snapshot[0] & (layout->valid_mask | layout->slot_mask)) ==
	       (layout->valid | own_slot);
}

/* What a sample takes over unchanged: up to the wave, and then the timestamp and correlation. */
typedef char record_head __attribute__((vector_size(SAMPLE(timestamp)), aligned(1), may_alias));
typedef uint64_t record_tail __attribute__((vector_size(16)));

struct chunk {
	const struct kp_raw_sample *records;
	size_t record_count;
	struct kfdprof_sample *samples, *end;
	record_tail varying; /* the bits that not all its records share */
};

/*
 * The first pass leaves the PC in `offset` and the correlation in `dispatch_id`. An invalid record
 * is unpacked too and then overwritten, since a branch on it could not be predicted.
 */
hot_path void unpack(const struct kfdprof_sample_decoder *decoder, bool stochastic,
		     struct chunk *chunk)
{
	const struct kp_unpacker unpackers[] = { decoder->unpackers[0], decoder->unpackers[1] };
	const struct kp_snapshot_layout layout =
		stochastic ? *decoder->snapshot : (struct kp_snapshot_layout){ 0 };
	const struct kp_raw_sample *raw = chunk->records, *end = raw + chunk->record_count;
	record_tail first = { raw->timestamp, raw->correlation }, varying = { 0 };
	struct kfdprof_sample *sample = chunk->samples;

	for (; raw < end; raw++) {
		record_tail tail;

		memcpy(&tail, (const char *)raw + RAW(timestamp), sizeof(tail));
		varying |= tail ^ first;
		*(record_head *)sample = *(const record_head *)raw;
		memcpy((char *)sample + SAMPLE(timestamp), &tail, sizeof(tail));
		unpack_block(unpackers, 0, raw, sample);
		if (stochastic) {
			unpack_block(unpackers, 1, raw, sample);
			sample->offset =
				raw->pc - MACRO_HALF * !!(raw->snapshot[1] & layout.mid_macro);
			sample += is_valid(&layout, raw);
		} else {
			memset((char *)sample++ + blocks[1].to, 0, sizeof(kp_bytes));
		}
	}
	chunk->end = sample;
	chunk->varying = varying;
}

hot_path void translate(const struct kfdprof_sample_decoder *decoder, struct kfdprof_sample *sample)
{
	sample->issue_type = decoder->issue_types[sample->issue_type];
	sample->stall_reason = decoder->stall_reasons[sample->stall_reason];
	sample->pipes_issued = decoder->pipes[sample->pipes_issued];
	sample->pipes_stalled = decoder->pipes[sample->pipes_stalled];
}

/* The dispatch that has all of @chunk, as one mostly does; NULL unless that is certain. */
hot_path const struct kp_dispatch *sole_dispatch(const struct kp_dispatch_map *map,
						 const struct chunk *chunk)
{
	uint64_t time = chunk->records->timestamp;
	uint64_t unsure = UINT64_MAX >> __builtin_clzll(chunk->varying[0] | 1);
	struct kp_dispatch_cursor cursor = { .pool = map->pool };

	if (chunk->varying[1])
		return NULL;
	kp_cursor_to_slot(&cursor, map, chunk->records->correlation);
	kp_cursor_to_time(&cursor, time);
	if (!kp_dispatch_has(cursor.dispatch, time & ~unsure) ||
	    !kp_dispatch_has(cursor.dispatch, time | unsure))
		return NULL;
	return cursor.dispatch;
}

/* The second pass makes the look-ups. It leaves memory idle, so it fetches for later chunks. */
hot_path void resolve(struct kfdprof_sample_decoder *decoder, bool stochastic,
		      const struct kp_dispatch *sole, const struct chunk *chunk)
{
	struct kp_dispatch_cursor cursor = { .pool = decoder->dispatches.pool };
	uintptr_t ahead = (uintptr_t)chunk->records + AHEAD * sizeof(*chunk->records);
	const struct kp_code_span *spans = decoder->code.spans;
	uint64_t dispatch_id = sole ? sole->id : 0;
	uint32_t no_dispatch = 0, no_code = 0;

	for (struct kfdprof_sample *sample = chunk->samples; sample < chunk->end; sample++) {
		const struct kp_code_span *code =
			kp_code_map_find(&decoder->code, spans, sample->offset);

		__builtin_prefetch((void *)(ahead += sizeof(*chunk->records)));
		__builtin_prefetch((void *)((uintptr_t)sample + AHEAD * sizeof(*sample)), 1);
		if (!sole) {
			kp_cursor_to_slot(&cursor, &decoder->dispatches, sample->dispatch_id);
			kp_cursor_to_time(&cursor, sample->timestamp);
			dispatch_id = cursor.dispatch->id;
		}
		no_dispatch += !dispatch_id;
		no_code += code->unknown;
		sample->dispatch_id = dispatch_id;
		sample->offset -= code->load_address;
		sample->code_id = code->id;
		if (stochastic)
			translate(decoder, sample);
	}
	decoder->totals.no_dispatch += no_dispatch;
	decoder->totals.no_code += no_code;
}

/* Two short loops keep their state in registers, where one long one does not. */
hot_path size_t decode_batch(struct kfdprof_sample_decoder *decoder, bool stochastic,
			     const struct kp_raw_sample *records, size_t count,
			     struct kfdprof_sample *samples)
{
	struct chunk chunk = { .end = samples };
	const struct kp_dispatch *sole;

	for (size_t at = 0; at < count; at += CHUNK) {
		chunk.records = records + at;
		chunk.record_count = MIN(count - at, CHUNK);
		chunk.samples = chunk.end;
		unpack(decoder, stochastic, &chunk);
		sole = sole_dispatch(&decoder->dispatches, &chunk);
		if (sole) /* each call is compiled for its case */
			resolve(decoder, stochastic, sole, &chunk);
		else
			resolve(decoder, stochastic, NULL, &chunk);
	}
	return chunk.end - samples;
}

hot_path size_t decode_by_method(struct kfdprof_sample_decoder *decoder, const void *records,
				 size_t count, struct kfdprof_sample *samples)
{
	size_t decoded = decoder->snapshot ? decode_batch(decoder, true, records, count, samples)
					   : decode_batch(decoder, false, records, count, samples);

	decoder->totals.decoded += decoded;
	decoder->totals.invalid += count - decoded;
	return decoded;
}

#ifdef __x86_64__
/* The baseline has no byte shuffle. */
__attribute__((target("avx2"))) static size_t
decode_with_avx2(struct kfdprof_sample_decoder *decoder, const void *records, size_t count,
		 struct kfdprof_sample *samples)
{
	return decode_by_method(decoder, records, count, samples);
}
#endif

size_t kp_sample_decode_baseline(struct kfdprof_sample_decoder *decoder, const void *records,
				 size_t count, struct kfdprof_sample *samples)
{
	return decode_by_method(decoder, records, count, samples);
}

size_t kfdprof_sample_decode(struct kfdprof_sample_decoder *decoder, const void *records,
			     size_t count, struct kfdprof_sample *samples)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return decode_with_avx2(decoder, records, count, samples);
#endif
	return kp_sample_decode_baseline(decoder, records, count, samples);
}

void kfdprof_sample_decoder_add_lost(struct kfdprof_sample_decoder *decoder, uint64_t count)
{
	decoder->totals.lost += count;
}

const struct kfdprof_sample_totals *
kfdprof_sample_decoder_totals(const struct kfdprof_sample_decoder *decoder)
{
	return &decoder->totals;
}

int kfdprof_sample_decoder_add_code(struct kfdprof_sample_decoder *decoder,
				    const struct kfdprof_sample_code *code,
				    struct kfdprof_error *error)
{
	return kp_code_map_add(&decoder->code, code, error);
}

int kfdprof_sample_decoder_remove_code(struct kfdprof_sample_decoder *decoder, uint32_t id)
{
	return kp_code_map_remove(&decoder->code, id);
}

int kfdprof_sample_decoder_add_dispatch(struct kfdprof_sample_decoder *decoder,
					const struct kfdprof_packet_place *place, uint64_t id,
					struct kfdprof_error *error)
{
	return kp_dispatch_map_add(&decoder->dispatches, place, id, error);
}

int kfdprof_sample_decoder_end_dispatch(struct kfdprof_sample_decoder *decoder,
					const struct kfdprof_packet_place *place, uint64_t time)
{
	return kp_dispatch_map_end(&decoder->dispatches, place, time);
}

void kfdprof_sample_decoder_forget(struct kfdprof_sample_decoder *decoder, uint64_t time)
{
	kp_dispatch_map_forget(&decoder->dispatches, time);
}
