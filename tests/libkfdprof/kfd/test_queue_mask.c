// SPDX-License-Identifier: MIT
#include <kfdprof/cu_mask.h>

#include "tests/support/machine.h"

/* Every XCC repeats @pattern over its arrays. */
static struct kfdprof_cu_map map_of(uint32_t target, uint32_t xccs, uint32_t ses, uint32_t sas,
				    const uint32_t *pattern, size_t length)
{
	struct kfdprof_cu_map map = {
		.complete = true,
		.target = target,
		.xcc_count = xccs,
		.se_per_xcc = ses,
		.sa_per_se = sas,
		.cu_per_sa = 16,
	};

	for (uint32_t i = 0; i < xccs * ses * sas; i++) {
		map.active[i] = pattern[i % length];
		map.known[i] = true;
		map.cu_count += __builtin_popcount(map.active[i]);
	}
	return map;
}

#define MAP(target, xccs, ses, sas, ...)                            \
	map_of(target, xccs, ses, sas, (uint32_t[]){ __VA_ARGS__ }, \
	       sizeof((uint32_t[]){ __VA_ARGS__ }) / 4)

static void expect_bit(const struct kfdprof_cu_map *map, uint32_t bit, uint32_t xcc, uint32_t se,
		       uint32_t sa, uint32_t index)
{
	struct kfdprof_cu expected = { xcc, se, sa, index }, cu;

	assert_int_equal(kfdprof_cu_to_bit(map, expected), bit);
	assert_int_equal(kfdprof_bit_to_cu(map, bit, &cu), 0);
	assert_memory_equal(&cu, &expected, sizeof(cu));
}

static struct kfdprof_cu_map allowed_by(const struct kfdprof_cu_map *map,
					struct kfdprof_queue_mask mask)
{
	struct kfdprof_cu_map allowed;

	kfdprof_queue_mask_to_cus(map, &mask, &allowed);
	return allowed;
}

#define MASK(...) ((struct kfdprof_queue_mask){ { __VA_ARGS__ } })

TEST(gfx90a_goes_round_eight_ses)
{
	struct kfdprof_cu_map map = MAP(90010, 1, 8, 1, 0x1fff);
	struct kfdprof_cu_map allowed = allowed_by(&map, MASK(0x181, 0, 0, 0x80));

	expect_bit(&map, 0, 0, 0, 0, 0);
	expect_bit(&map, 7, 0, 7, 0, 0);
	expect_bit(&map, 8, 0, 0, 0, 1);
	expect_bit(&map, 103, 0, 7, 0, 12);
	assert_memory_equal(allowed.active, ((uint32_t[]){ 0x3, 0, 0, 0, 0, 0, 0, 0x1001 }), 32);
}

TEST(navi31_deals_out_pairs)
{
	struct kfdprof_cu_map map = MAP(110000, 1, 6, 2, 0xff);
	struct kfdprof_cu_map allowed = allowed_by(&map, MASK(0xffffffff));

	expect_bit(&map, 0, 0, 0, 0, 0);
	expect_bit(&map, 1, 0, 0, 0, 1);
	expect_bit(&map, 8, 0, 4, 0, 0);
	expect_bit(&map, 12, 0, 0, 1, 0);
	expect_bit(&map, 24, 0, 0, 0, 2);
	expect_bit(&map, 95, 0, 5, 1, 7);
	for (uint32_t se = 0; se < 6; se++)
		assert_int_equal(allowed.active[2 * se] | allowed.active[2 * se + 1] << 16,
				 se < 4 ? 0x0003000f : 0x00030003);
}

TEST(navi31_passes_over_arrays_that_have_run_out)
{
	struct kfdprof_cu_map map = MAP(110000, 1, 6, 2, 0xff, 0x3f);

	expect_bit(&map, 70, 0, 5, 1, 4);
	expect_bit(&map, 72, 0, 0, 0, 6);
	expect_bit(&map, 83, 0, 5, 0, 7);
}

TEST(mi300x_varies_the_xcc_fastest)
{
	struct kfdprof_cu_map map = MAP(90402, 8, 4, 1, 0x3ff, 0x1ff);
	struct kfdprof_cu_map first_word = allowed_by(&map, MASK(0xffffffff));
	struct kfdprof_cu_map first_bit = allowed_by(&map, MASK(1));

	expect_bit(&map, 0, 0, 0, 0, 0);
	expect_bit(&map, 7, 7, 0, 0, 0);
	expect_bit(&map, 8, 0, 1, 0, 0);
	expect_bit(&map, 32, 0, 0, 0, 1);
	expect_bit(&map, 287, 7, 3, 0, 8);
	expect_bit(&map, 288, 0, 0, 0, 9);
	expect_bit(&map, 296, 0, 2, 0, 9);
	expect_bit(&map, 303, 7, 2, 0, 9);
	for (uint32_t array = 0; array < 32; array++) {
		assert_int_equal(first_word.active[array], 1);
		assert_int_equal(first_bit.active[array], array == 0);
	}
}

TEST(mask_bits_skip_harvested_cus)
{
	struct kfdprof_cu_map usual = MAP(90402, 1, 4, 1, 0x1f, 0x2f);
	struct kfdprof_cu_map odd = MAP(90402, 1, 4, 1, 0x2f, 0x3d, 0x1f, 0x2f);

	expect_bit(&usual, 17, 0, 1, 0, 5);
	expect_bit(&odd, 5, 0, 1, 0, 2);
	assert_int_equal(kfdprof_cu_to_bit(&odd, (struct kfdprof_cu){ .se = 1, .cu = 1 }), -ENOENT);
}

TEST(gfx1250_has_no_pairs)
{
	struct kfdprof_cu_map map = MAP(120500, 8, 2, 2, 0xff);
	struct kfdprof_cu_map allowed = allowed_by(&map, MASK(0x10101, 1));

	expect_bit(&map, 0, 0, 0, 0, 0);
	expect_bit(&map, 1, 1, 0, 0, 0);
	expect_bit(&map, 8, 0, 1, 0, 0);
	expect_bit(&map, 16, 0, 0, 1, 0);
	expect_bit(&map, 32, 0, 0, 0, 1);
	assert_memory_equal(allowed.active, ((uint32_t[]){ 0x3, 0x1, 0x1, 0, 0 }), 20);
}

TEST(a_richer_xcc_loses_its_last_cus)
{
	struct kfdprof_cu_map map = MAP(90402, 2, 1, 1, 0xf, 0x3);
	struct kfdprof_cu cu;

	expect_bit(&map, 4, 0, 0, 0, 2);
	assert_int_equal(kfdprof_cu_to_bit(&map, (struct kfdprof_cu){ .cu = 3 }), -ERANGE);
	assert_int_equal(kfdprof_bit_to_cu(&map, 5, &cu), -ENOENT);
	map.known[1] = false;
	assert_int_equal(kfdprof_bit_to_cu(&map, 1, &cu), -ENODATA);
}

/* With equal XCCs, bits and CUs correspond one to one, whatever is harvested. */
TEST(conversions_are_inverse)
{
	uint64_t seed = 1;

	for (int round = 0; round < 100; round++) {
		bool paired = round % 2;
		uint32_t pattern[16] = {}, ses = 1 + random_below(&seed, 8), sas = 1 + paired;
		struct kfdprof_cu_map map;

		for (uint32_t i = 0; i < ses * sas; i++) {
			pattern[i] = random_below(&seed, 1 << 10);
			if (paired)
				pattern[i] = (pattern[i] & 0x155) * 3;
		}
		map = map_of(paired ? 110000 : 90402, paired ? 1 : 1 + random_below(&seed, 8), ses,
			     sas, pattern, ses * sas);
		for (uint32_t bit = 0; bit < map.cu_count; bit++) {
			struct kfdprof_queue_mask mask, expected = {};
			struct kfdprof_cu cu;

			assert_int_equal(kfdprof_bit_to_cu(&map, bit, &cu), 0);
			assert_int_equal(kfdprof_queue_mask_from_cus(&map, &cu, 1, &mask, NULL), 0);
			expected.words[bit / 32] = paired ? 3U << (bit & 30) : 1U << bit % 32;
			assert_memory_equal(&mask, &expected, sizeof(mask));
		}
	}
}

TEST(bad_masks_never_reach_the_kernel)
{
	struct kfdprof_gpu *gpu = boot_gpu(.machine = "rx7900xtx");
	struct kfdprof_error error;

	assert_int_equal(kfdprof_queue_mask_set(gpu, 0, &MASK(0x7), &error), -EINVAL);
	assert_contains(error.message, "bits 2 and 3");
	assert_int_equal(kfdprof_queue_mask_set(gpu, 0, &MASK(0, 0, 0, 0xff), &error), -EINVAL);
	assert_contains(error.message, "none of the GPU's 96 CUs");
	assert_int_equal(fakekfd_count_calls("set_cu_mask"), 0);
	assert_int_equal(kfdprof_queue_mask_set(gpu, 77, &MASK(0x3), &error), -ENOENT);
	assert_int_equal(kfdprof_queue_mask_check(boot_gpu(.machine = "mi450"), &MASK(1), NULL), 0);
}

TEST(hsa_cu_mask_reads_as_rocr_reads_it)
{
	static const struct {
		const char *text;
		uint32_t gpu, low, high;
		const char *fault;
	} cases[] = {
		{ "0:0-15,32-47;1-3:0xff00", 0, 0xffff, 0x1ff, NULL },
		{ "0:0-15,32-47;1-3:0xff00", 2, 0xff00, 0, NULL },
		{ " 1 : 0X1 0000 00Ff ;\r\n", 1, 0xff, 1, NULL },
		{ "1:0x3", 0, ~0U, ~0U, NULL },
		{ "", 0, ~0U, ~0U, NULL },
		{ "0,9:38-99", 0, 0, 0x1c0, NULL },
		{ "0:1;1:3-2", 0, 0x2, 0, "set 2 of HSA_CU_MASK and all after it: a range runs" },
		{ "0:1,1;1:2", 1, ~0U, ~0U, "repeated" },
		{ "0:1;0-1:2", 1, ~0U, ~0U, "earlier set" },
		{ "0:0x0", 0, ~0U, ~0U, "enables no CU" },
		{ "0:0x10000000000000000", 0, ~0U, ~0U, "enables no CU" },
		{ "0:41", 0, ~0U, ~0U, "nothing that exists" },
		{ "0:0xg", 0, ~0U, ~0U, "hex digit" },
		{ "0:1:2", 0, ~0U, ~0U, "character" },
		{ "0xff", 0, ~0U, ~0U, "':' is missing" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kfdprof_error error = {};
		struct kfdprof_queue_mask mask;
		int err = kfdprof_hsa_cu_mask_parse(cases[i].text, cases[i].gpu, 4, 40, &mask,
						    &error);

		assert_int_equal(err, cases[i].fault ? -EINVAL : 0);
		assert_contains(error.message, cases[i].fault ?: "");
		assert_int_equal(mask.words[0], cases[i].low);
		assert_int_equal(mask.words[1], cases[i].high);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gfx90a_goes_round_eight_ses),
		cmocka_unit_test(navi31_deals_out_pairs),
		cmocka_unit_test(navi31_passes_over_arrays_that_have_run_out),
		cmocka_unit_test(mi300x_varies_the_xcc_fastest),
		cmocka_unit_test(mask_bits_skip_harvested_cus),
		cmocka_unit_test(gfx1250_has_no_pairs),
		cmocka_unit_test(a_richer_xcc_loses_its_last_cus),
		cmocka_unit_test(conversions_are_inverse),
		cmocka_unit_test(bad_masks_never_reach_the_kernel),
		cmocka_unit_test(hsa_cu_mask_reads_as_rocr_reads_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
