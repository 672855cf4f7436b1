// SPDX-License-Identifier: MIT
#include <kfdprof/target.h>

#include "libkfdprof/gfx/generation.h"
#include "tests/support/test.h"

TEST(names_round_trip)
{
	char name[KFDPROF_TARGET_NAME_SIZE];

	assert_string_equal(kfdprof_target_name(90010, name), "gfx90a");
	assert_string_equal(kfdprof_target_name(120500, name), "gfx1250");
	assert_int_equal(kfdprof_target_parse("GFX90A"), 90010);
	for (uint32_t major = 6; major < 20; major++) {
		for (uint32_t low = 0; low < 256; low++) {
			uint32_t target = major * 10000 + low / 16 * 100 + low % 16;

			assert_int_equal(kfdprof_target_parse(kfdprof_target_name(target, name)),
					 target);
		}
	}
}

TEST(malformed_names_are_no_target)
{
	static const char *const names[] = { "", "gfx", "gfx94", "gfx942x", "gfxa42", "gfx 942" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_int_equal(kfdprof_target_parse(names[i]), 0);
}

TEST(a_future_gpu_is_unknown)
{
	assert_int_equal(kp_generation_of(90008), KP_GFX9);
	assert_int_equal(kp_generation_of(90010), KP_GFX90A);
	assert_int_equal(kp_generation_of(120001), KP_GFX12);
	assert_int_equal(kp_generation_of(130000), KP_GFX_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_round_trip),
		cmocka_unit_test(malformed_names_are_no_target),
		cmocka_unit_test(a_future_gpu_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
