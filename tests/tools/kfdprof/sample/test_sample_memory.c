// SPDX-License-Identifier: MIT
/* A program of its own, since it looks at the largest child so far. SAMPLES sets the long run. */
#include <sys/resource.h>

#include "tests/support/rocm.h"

#define PER_DISPATCH 10000 /* 250 CUs, 40 times */

/* Returns the peak memory of kfdprof or the program, in KiB. */
static long sample(unsigned long count)
{
	const char *folder = scratch_dir();
	struct outcome got = run_shell(
		"FAKEKFD_DURATIONS='*=400us' FAKEKFD_HW=lossless KFDPROF_DISASSEMBLER=none "
		"kfdprof sample --interval 10 --buffer-size 256K -o %s -- %s -w 250 -n %lu",
		folder, hsa_app(), count / PER_DISPATCH);
	struct rusage usage;

	assert_exit(got, 0);
	assert_contains(got.out,
			text_of("%lu host-trap samples, every 10 microseconds; 0 lost\n", count));
	assert_int_equal(strtoul(run_shell("cat %s/* | wc -l", folder).out, NULL, 10), count + 1);
	assert_int_equal(getrusage(RUSAGE_CHILDREN, &usage), 0);
	print_message("%lu samples: %ld KiB\n", count, usage.ru_maxrss);
	return usage.ru_maxrss;
}

TEST(memory_does_not_follow_the_number_of_samples)
{
	unsigned long many =
		ROUND_UP(strtoul(getenv("SAMPLES") ?: "400000", NULL, 10), PER_DISPATCH);
	long few;

	need_rocr(ROCR_OF_ROCM_6_3);
	few = sample(4 * PER_DISPATCH);
	/* A short run does not fill the two backlogs of 4 MiB. */
	assert_in_range(sample(many), few, few + 16 * 1024);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(memory_does_not_follow_the_number_of_samples),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
