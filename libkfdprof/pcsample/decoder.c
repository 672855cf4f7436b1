// SPDX-License-Identifier: MIT
#include <kfdprof/sample.h>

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

#define MACRO_HALF 8 /* bytes: the scale instruction that leads v_mfma_scale */

struct kfdprof_sample_decoder {
	struct kp_unpacker unpackers[ARRAY_SIZE(blocks)];
	const struct kp_snapshot_layout *snapshot; /* NULL for host trap */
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

/* Replaces the hardware's numbers by ours, and returns whether the sample is valid. */
hot_path bool read_snapshot(const struct kp_snapshot_layout *layout, const uint16_t *pipes,
			    const struct kp_raw_sample *raw, struct kfdprof_sample *sample)
{
	sample->issue_type = layout->issue_types[sample->issue_type];
	sample->stall_reason = layout->stall_reasons[sample->stall_reason];
	sample->pipes_issued = pipes[sample->pipes_issued];
	sample->pipes_stalled = pipes[sample->pipes_stalled];
	return ((raw->snapshot[0] & layout->valid_mask) == layout->valid) &
	       (!layout->check_slot | (sample->sampled_slot == sample->wave_slot));
}

/*
 * No branch here depends on what a record says, so invalid and unattributed ones cost the same as
 * the rest. An invalid one is decoded too, and then overwritten.
 */
hot_path size_t decode_batch(struct kfdprof_sample_decoder *restrict decoder, bool stochastic,
			     const struct kp_raw_sample *restrict records, size_t count,
			     struct kfdprof_sample *restrict samples)
{
	const struct kp_unpacker unpackers[] = { decoder->unpackers[0], decoder->unpackers[1] };
	const struct kp_snapshot_layout layout =
		stochastic ? *decoder->snapshot : (struct kp_snapshot_layout){ 0 };
	uint64_t no_dispatch = 0, no_code = 0;
	struct kfdprof_sample *sample = samples;

	for (const struct kp_raw_sample *raw = records; raw < records + count; raw++) {
		const struct kp_code_span *code;
		uint64_t pc = raw->pc, dispatch_id, valid = 1;

		memcpy(sample, raw, SAMPLE(timestamp));
		unpack_block(unpackers, 0, raw, sample);
		if (stochastic) {
			unpack_block(unpackers, 1, raw, sample);
			valid = read_snapshot(&layout, decoder->pipes, raw, sample);
			pc -= MACRO_HALF * !!(raw->snapshot[1] & layout.mid_macro);
			pc &= -valid; /* a wild one would spoil the hints */
		} else {
			memset((char *)sample + blocks[1].to, 0, sizeof(kp_bytes));
		}
		dispatch_id = kp_dispatch_map_find(&decoder->dispatches, raw->doorbell_id,
						   raw->packet_slot, raw->timestamp);
		code = kp_code_map_find(&decoder->code, pc);
		no_dispatch += valid & !dispatch_id;
		no_code += valid & !code->id;
		sample->offset = pc - code->load_address;
		sample->code_id = code->id;
		sample->timestamp = raw->timestamp;
		sample->dispatch_id = dispatch_id;
		sample += valid;
	}
	decoder->totals.no_dispatch += no_dispatch;
	decoder->totals.no_code += no_code;
	return sample - samples;
}

hot_path size_t decode_by_method(struct kfdprof_sample_decoder *decoder, const void *records,
				 size_t count, struct kfdprof_sample *samples)
{
	return decoder->snapshot ? decode_batch(decoder, true, records, count, samples) :
				   decode_batch(decoder, false, records, count, samples);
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

static size_t decode(struct kfdprof_sample_decoder *decoder, const void *records, size_t count,
		     struct kfdprof_sample *samples)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return decode_with_avx2(decoder, records, count, samples);
#endif
	return decode_by_method(decoder, records, count, samples);
}

size_t kfdprof_sample_decode(struct kfdprof_sample_decoder *decoder, const void *records,
			     size_t count, struct kfdprof_sample *samples)
{
	size_t decoded = count ? decode(decoder, records, count, samples) : 0;

	decoder->totals.decoded += decoded;
	decoder->totals.invalid += count - decoded;
	return decoded;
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
