// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "tests/support/test.h"
#include "tools/shared/decimal.h"

static void assert_as_printf(uint64_t number)
{
	char ours[DECIMAL_ROOM + 1], theirs[DECIMAL_ROOM + 1];

	ours[DECIMAL_ROOM] = '!';
	snprintf(theirs, sizeof(theirs), "%" PRIu64, number);
	assert_int_equal(write_decimal(ours, number) - ours, strlen(theirs));
	assert_memory_equal(ours, theirs, strlen(theirs));
	assert_int_equal(ours[DECIMAL_ROOM], '!');
}

TEST(numbers_of_every_length)
{
	uint64_t seed = 10;

	for (uint64_t power = 1, digits = 1; digits <= DECIMAL_ROOM; power *= 10, digits++) {
		assert_as_printf(power - 1);
		assert_as_printf(power);
	}
	for (uint64_t four_digits = 0; four_digits < 10000; four_digits++) {
		assert_as_printf(four_digits * 10001);
		assert_as_printf(random_next(&seed) >> four_digits % 64);
	}
	assert_as_printf(UINT64_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(numbers_of_every_length) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
