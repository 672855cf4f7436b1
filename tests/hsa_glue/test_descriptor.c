// SPDX-License-Identifier: MIT
#include "tests/support/test.h"

#include "hsa_glue/descriptor.h"

/* The words are clang 22's, for kernels that use the registers in the comments. */
TEST(register_counts_follow_the_target)
{
	static const struct {
		uint32_t target, rsrc1, rsrc3, properties;
		uint32_t vgprs, accumulators, sgprs, wave_size;
	} cases[] = {
		{ 90006, 0x00af0151, 0x00, 0x009, 72, 0, 48, 64 },    /* 71 v, 45 s */
		{ 90008, 0x00af0045, 0x00, 0x009, 24, 24, 16, 64 },   /* 21 v, 11 a, 10 s */
		{ 90010, 0x00af0148, 0x11, 0x009, 72, 0, 48, 64 },    /* 71 v, 45 s */
		{ 90402, 0x00af0004, 0x05, 0x008, 24, 16, 16, 64 },   /* 21 v, 11 a, 8 s */
		{ 90500, 0x00af0004, 0x05, 0x008, 24, 16, 16, 64 },   /* the same */
		{ 110000, 0xe0af0008, 0x10, 0x408, 72, 0, 128, 32 },  /* 71 v */
		{ 120001, 0xe00f0008, 0x10, 0x408, 72, 0, 128, 32 },  /* 71 v */
		{ 120500, 0xc00f0008, 0x10, 0x408, 144, 0, 128, 32 }, /* 131 v */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct kh_descriptor descriptor = { .rsrc1 = cases[i].rsrc1,
							  .rsrc3 = cases[i].rsrc3,
							  .properties = cases[i].properties };
		struct kfdprof_hsa_kernel kernel;

		kh_descriptor_resources(&descriptor, cases[i].target, &kernel);
		assert_int_equal(kernel.vgpr_count, cases[i].vgprs);
		assert_int_equal(kernel.accum_vgpr_count, cases[i].accumulators);
		assert_int_equal(kernel.sgpr_count, cases[i].sgprs);
		assert_int_equal(kernel.wave_size, cases[i].wave_size);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(register_counts_follow_the_target) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
