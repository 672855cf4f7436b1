// SPDX-License-Identifier: MIT
/* Records put together by hand from the trap handler's layout, and what each field must say. */
#include "libkfdprof/pcsample/decoder.h"
#include "tests/support/test.h"

#define HOST_TRAP KFDPROF_SAMPLE_HOST_TRAP
#define STOCHASTIC KFDPROF_SAMPLE_STOCHASTIC
#define PIPE(name) (1 << KFDPROF_PIPE_##name)

enum {
	PC,
	WAVE = 7,
	HW_ID,
	D0,
	D1,
	D2,
	CORRELATION = 14,
	WORDS = 16
};

/* clang-format off */
#define RECORD(wave, hw_id, d0, d1, d2) {                                     \
	0x00001a40, 0x00007f12, 0x89abcdef, 0x01234567, 70001, 302, 9, wave,  \
	hw_id, d0, d1, d2, 0x76543210, 0x000c4ed2, 0x00000105, 0x000003fe }

static const uint32_t gfx9[WORDS] = RECORD(0x06e5, 0xbb7cbb6a, 0x0221070f, 0x8000001d, 0xffffffff);
static const uint32_t gfx12[WORDS] = RECORD(0x06e5, 0xead9d733, 0x00000135, 0x000c1151, 0xde54d4a1);
static const uint32_t gfx1250[WORDS] = RECORD(0x06e5, 0xead9d733, 0x9ad067ff, 0xd5821411, 0xde54d4a1);

#define COMMON                                                                          \
	.exec_mask = 0x0123456789abcdef, .workgroup = { 70001, 302, 9 }, .code_id = 3,  \
	.timestamp = 0x000c4ed276543210, .dispatch_id = 77, .wave_in_group = 37
#define GFX9_WAVE                                                                             \
	COMMON, .chiplet = 6, .wave_slot = 10, .simd = 2, .pipe = 1, .cu = 11, .shader_array = 1, \
	.shader_engine = 5, .workgroup_slot = 12, .vmid = 7, .queue = 3, .micro_engine = 2
#define GFX9_STATE                                                                        \
	.issued = 1, .dual_issue = 1, .issue_type = KFDPROF_ISSUE_MATRIX, .wave_count = 29, \
	.stall_reason = KFDPROF_STALL_ARBITER_WIN_EX_STALL,                               \
	.pipes_issued = PIPE(MISC) | PIPE(MATRIX), .pipes_stalled = PIPE(LDS) | PIPE(VALU)
#define GFX12_WAVE                                                                       \
	COMMON, .offset = 0x1a40, .wave_slot = 19, .queue = 9, .cu = 5, .simd = 3,       \
	.shader_array = 1, .shader_engine = 2, .pipe = 1, .workgroup_slot = 21, .vmid = 14
#define GFX12_COUNTS                                                                    \
	.wave_count = 17, .load_cnt = 33, .store_cnt = 18, .bvh_cnt = 5, .sample_cnt = 41, \
	.ds_cnt = 50, .km_cnt = 27

static const struct example {
	uint32_t target;
	enum kfdprof_sample_method method;
	const uint32_t *record;
	struct kfdprof_sample sample;
} examples[] = {
	{ 90010, HOST_TRAP, gfx9, { GFX9_WAVE, .offset = 0x1a40 } },
	{ 90402, HOST_TRAP, gfx9, { GFX9_WAVE, .offset = 0x1a40 } },
	{ 90500, HOST_TRAP, gfx9, { GFX9_WAVE, .offset = 0x1a40 } },
	{ 90402, STOCHASTIC, gfx9, { GFX9_WAVE, GFX9_STATE, .offset = 0x1a40 } },
	{ 90500, STOCHASTIC, gfx9, { GFX9_WAVE, GFX9_STATE, .offset = 0x1a38 } },
	{ 120000, HOST_TRAP, gfx12, { GFX12_WAVE } },
	{ 120500, HOST_TRAP, gfx1250, { GFX12_WAVE, .chiplet = 6 } },
	{ 120001, STOCHASTIC, gfx12, {
		GFX12_WAVE, GFX12_COUNTS, .issue_type = KFDPROF_ISSUE_DUAL_VALU,
		.stall_reason = KFDPROF_STALL_SLEEP_WAIT,
		.pipes_issued = PIPE(BRANCH_MESSAGE) | PIPE(LDS_DIRECT) | PIPE(VALU),
		.pipes_stalled = PIPE(VMEM_TEX) | PIPE(SCALAR) } },
	{ 120500, STOCHASTIC, gfx1250, {
		GFX12_WAVE, GFX12_COUNTS, .chiplet = 6, .issued = 1, .issue_type = KFDPROF_ISSUE_MATRIX,
		.stall_reason = KFDPROF_STALL_INTERNAL_INSTRUCTION, .sampled_slot = 19,
		.sampling_lock_error = 1, .async_cnt = 45, .tensor_cnt = 38, .xnack_cnt = 53,
		.pipes_issued = PIPE(EXPORT) | PIPE(LDS),
		.pipes_stalled = PIPE(BRANCH_MESSAGE) | PIPE(VALU) } },
};
/* clang-format on */

/* It knows the code and the dispatch of the records above. */
static struct kfdprof_sample_decoder *create(uint32_t target, enum kfdprof_sample_method method)
{
	const struct kfdprof_sample_code code = { 3, 0x7f1200001000, 0x1000, 0x7f1200000000 };
	const struct kfdprof_packet_place place = { 0x3fe, 1024, 5 * 1024 + 0x105 };
	struct kfdprof_sample_decoder *decoder;
	struct kfdprof_error error;

	assert_ok(kfdprof_sample_decoder_create(target, method, &decoder, &error), error);
	assert_ok(kfdprof_sample_decoder_add_code(decoder, &code, &error), error);
	assert_ok(kfdprof_sample_decoder_add_dispatch(decoder, &place, 77, &error), error);
	return decoder;
}

/* Returns whether the record is valid. It is given at an odd address. */
static bool decode_one(uint32_t target, enum kfdprof_sample_method method,
		       const uint32_t record[WORDS], struct kfdprof_sample *sample)
{
	struct kfdprof_sample_decoder *decoder = create(target, method);
	uint8_t unaligned[1 + KFDPROF_RAW_SAMPLE_SIZE];
	size_t count;

	memcpy(unaligned + 1, record, KFDPROF_RAW_SAMPLE_SIZE);
	memset(sample, 0xaa, sizeof(*sample));
	count = kfdprof_sample_decode(decoder, unaligned + 1, 1, sample);
	assert_int_equal(kfdprof_sample_decoder_totals(decoder)->decoded, count);
	assert_int_equal(kfdprof_sample_decoder_totals(decoder)->invalid, 1 - count);
	kfdprof_sample_decoder_destroy(decoder);
	return count;
}

static bool decode_changed(uint32_t target, const uint32_t *record, int word, uint32_t clear,
			   uint32_t set, struct kfdprof_sample *sample)
{
	uint32_t changed[WORDS];

	memcpy(changed, record, sizeof(changed));
	changed[word] = (changed[word] & ~clear) | set;
	return decode_one(target, STOCHASTIC, changed, sample);
}

TEST(every_field_of_every_generation)
{
	struct kfdprof_sample sample;

	assert_int_equal(sizeof(sample), 80);
	for (const struct example *e = examples; e < examples + ARRAY_SIZE(examples); e++) {
		assert_true(decode_one(e->target, e->method, e->record, &sample));
		assert_memory_equal(&sample, &e->sample, sizeof(sample));
	}
}

#define BATCH 500

/* Each word is the example's or random, so records are valid or not, and attributed or not. */
static void vary(const uint32_t example[WORDS], uint32_t records[BATCH][WORDS], uint64_t *seed)
{
	for (size_t i = 0; i < BATCH; i++)
		for (size_t word = 0; word < WORDS; word++) {
			bool one_dispatch = i < BATCH / 2 && word >= CORRELATION;

			records[i][word] = one_dispatch || random_below(seed, 3)
						   ? example[word]
						   : random_next(seed);
		}
}

TEST(the_baseline_agrees_with_the_vector_unit)
{
	static struct kfdprof_sample usual[BATCH], baseline[BATCH];
	static uint32_t records[BATCH][WORDS];
	uint64_t seed = 5;

	for (const struct example *e = examples; e < examples + ARRAY_SIZE(examples); e++) {
		struct kfdprof_sample_decoder *first = create(e->target, e->method);
		struct kfdprof_sample_decoder *second = create(e->target, e->method);
		size_t count;

		vary(e->record, records, &seed);
		count = kfdprof_sample_decode(first, records, BATCH, usual);
		assert_in_range(count, BATCH / 4, BATCH);
		assert_int_equal(kp_sample_decode_baseline(second, records, BATCH, baseline),
				 count);
		assert_memory_equal(usual, baseline, count * sizeof(*usual));
		assert_memory_equal(kfdprof_sample_decoder_totals(first),
				    kfdprof_sample_decoder_totals(second),
				    sizeof(struct kfdprof_sample_totals));
		assert_int_equal(kp_sample_decode_baseline(second, e->record, 1, baseline), 1);
		assert_memory_equal(baseline, &e->sample, sizeof(*baseline));
		kfdprof_sample_decoder_destroy(first);
		kfdprof_sample_decoder_destroy(second);
	}
}

TEST(validity_rules)
{
	static const uint32_t nothing[WORDS];
	struct kfdprof_sample sample;

	assert_false(decode_changed(90402, gfx9, D0, 1, 0, &sample));
	assert_false(decode_changed(90500, gfx9, D0, 0, 1 << 26, &sample));
	assert_false(decode_changed(120000, gfx12, D0, 1, 0, &sample));
	assert_true(decode_changed(120000, gfx12, D0, 0, 0xfffffe00, &sample));
	assert_false(decode_changed(120500, gfx1250, D0, 1, 0, &sample));
	for (uint32_t slot = 0; slot < 32; slot++) {
		assert_int_equal(decode_changed(120500, gfx1250, D0, 31 << 9, slot << 9, &sample),
				 slot == 19);
		assert_int_equal(decode_changed(120500, gfx1250, HW_ID, 31, slot, &sample),
				 slot == 19);
	}
	assert_true(decode_one(120500, HOST_TRAP, nothing, &sample));
}

TEST(gfx950_corrects_the_pc_before_the_look_up)
{
	struct kfdprof_sample sample;

	assert_true(decode_changed(90500, gfx9, D1, 1u << 31, 0, &sample));
	assert_int_equal(sample.offset, 0x1a40);
	assert_true(decode_changed(90500, gfx9, PC, ~0u, 0x2004, &sample));
	assert_int_equal(sample.code_id, 3);
	assert_int_equal(sample.offset, 0x1ffc);
	assert_true(decode_changed(90402, gfx9, PC, ~0u, 0x2004, &sample));
	assert_int_equal(sample.code_id, 0);
	assert_int_equal(sample.offset, 0x7f1200002004);
}

/* The numbers are rocprofiler-sdk's, by the hardware's. */
TEST(types_and_reasons)
{
	static const uint8_t gfx9_types[16] = {
		1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 0
	};
	static const uint8_t gfx12_types[16] = { 1,  3,	 4,  5,	 6,  8,	 9, 10,
						 11, 12, 13, 14, 15, 16, 7, 2 };
	static const uint8_t gfx12_reasons[8] = { 1, 2, 3, 6, 9, 5, 8, 4 };
	struct kfdprof_sample sample;

	for (uint32_t raw = 0; raw < 16; raw++) {
		decode_changed(90402, gfx9, D0, 0x3f8, raw << 3 | raw % 8 << 7, &sample);
		assert_int_equal(sample.issue_type, gfx9_types[raw]);
		assert_int_equal(sample.stall_reason, raw % 8 + 1);
		decode_changed(120500, gfx1250, D0, 0x1fc, raw << 2 | raw % 8 << 6, &sample);
		assert_int_equal(sample.issue_type, gfx12_types[raw]);
		assert_int_equal(sample.stall_reason, gfx12_reasons[raw % 8]);
	}
	assert_string_equal(kfdprof_issue_type_name(16), "dual_valu");
	assert_string_equal(kfdprof_stall_reason_name(9), "sleep_wait");
	assert_null(kfdprof_issue_type_name(17));
	assert_null(kfdprof_stall_reason_name(10));
}

TEST(arbiter_bits)
{
	static const char *const gfx9_names[] = { "misc",     "export", "flat",	  "lds",
						  "vmem_tex", "scalar", "matrix", "valu" };
	static const char *const gfx12_names[] = { "branch_message", "export", "lds_direct", "lds",
						   "vmem_tex",	     "scalar", "valu" };
	struct kfdprof_sample sample;

	for (size_t bit = 0; bit < ARRAY_SIZE(gfx9_names); bit++) {
		decode_changed(90402, gfx9, D0, 0xff << 10, 1 << (10 + bit), &sample);
		assert_string_equal(kfdprof_pipe_name(ffs(sample.pipes_issued) - 1),
				    gfx9_names[bit]);
	}
	for (size_t bit = 0; bit < ARRAY_SIZE(gfx12_names); bit++) {
		decode_changed(120000, gfx12, D1, 0xff << 14, 1 << (14 + bit), &sample);
		assert_string_equal(kfdprof_pipe_name(ffs(sample.pipes_stalled) - 1),
				    gfx12_names[bit]);
	}
}

TEST(unknown_formats_are_refused)
{
	struct kfdprof_sample_decoder *decoder;
	struct kfdprof_error error;

	assert_int_equal(kfdprof_sample_decoder_create(90010, STOCHASTIC, &decoder, &error),
			 -EOPNOTSUPP);
	assert_contains(error.message, "no stochastic samples are known for gfx90a");
	assert_int_equal(kfdprof_sample_decoder_create(110000, HOST_TRAP, &decoder, NULL),
			 -EOPNOTSUPP);
	assert_int_equal(kfdprof_sample_decoder_create(90402, 0, &decoder, NULL), -EINVAL);
	assert_int_equal(kfdprof_sample_buffer_size(110000), 0);
	assert_int_equal(kfdprof_sample_buffer_size(120001), 4 << 20);
	assert_int_equal(kfdprof_sample_buffer_size(120500), 64 << 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_of_every_generation),
		cmocka_unit_test(the_baseline_agrees_with_the_vector_unit),
		cmocka_unit_test(validity_rules),
		cmocka_unit_test(gfx950_corrects_the_pc_before_the_look_up),
		cmocka_unit_test(types_and_reasons),
		cmocka_unit_test(arbiter_bits),
		cmocka_unit_test(unknown_formats_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
