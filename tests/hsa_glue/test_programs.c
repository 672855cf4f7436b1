// SPDX-License-Identifier: MIT
/* Unmodified programs under the example tool. */
#include "tests/support/machine.h"
#include "tests/support/rocm.h"

#define example() build_path("examples/hsa_dispatches.so")
#define other_tool() build_path("tests/hsa_glue/tools/other_tool.so")

static struct outcome run_with(const char *tools, const char *environment, const char *program,
			       const char *options)
{
	struct outcome outcome =
		run_shell("HSA_TOOLS_LIB='%s' %s %s %s", tools, environment, program, options);

	assert_exit(outcome, 0);
	return outcome;
}

/* Points `program` at the one on the ROCm under test, and then at the one on the system's. */
#define for_each_hsa_app()                                                                       \
	for (const char *const *program = (const char *[]){ hsa_app(), system_hsa_app(), NULL }; \
	     *program; program++)

TEST(every_dispatch_is_seen_and_the_program_s_own_timing_is_kept)
{
	boot(.machine = "mi210", .gpus = 2);
	for_each_hsa_app()
	{
		struct outcome got = run_with(example(), "FAKEKFD_DURATIONS='*=2ms'", *program,
					      "-g 2 -t 2 -n 5 --times --copies");

		assert_int_equal(occurrences(got.err, " on gfx90a: 262144 work-items"), 20);
		assert_int_equal(occurrences(got.err, "saxpy on"), 8);
		for (const char *at = got.out; (at = strstr(at, "last dispatch: ")); at++)
			assert_in_range(strtoul(strchr(at, ':') + 1, NULL, 10), 1000, 3000);
		assert_int_equal(occurrences(got.out, "last dispatch: "), 4);
	}
}

TEST(a_program_that_outruns_the_gpu_loses_nothing)
{
	boot(.machine = "mi210");
	for_each_hsa_app()
	{
		struct outcome got =
			run_with(example(), "FAKEKFD_DURATIONS='*=20us'", *program, "-n 5000 -w 1");

		assert_int_equal(occurrences(got.err, "work-items"), 5000);
	}
}

TEST(signals_without_events_are_polled)
{
	struct outcome got;

	boot(.machine = "mi210");
	got = run_with(example(), "HSA_ENABLE_INTERRUPT=0 FAKEKFD_DURATIONS='*=2ms'", hsa_app(),
		       "-n 5");
	assert_int_equal(occurrences(got.err, "work-items"), 5);
}

TEST(it_chains_with_another_tool_in_either_order)
{
	const char *orders[] = { text_of("%s %s", example(), other_tool()),
				 text_of("%s %s", other_tool(), example()) };

	boot(.machine = "mi210");
	for_each_hsa_app()
	{
		for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
			struct outcome got =
				run_with(orders[i], "OTHER_TOOL=replace", *program, "");

			assert_int_equal(occurrences(got.err, "work-items"), 4);
			assert_contains(got.out, "other tool: 1 queues, 4 kernels");
			got = run_with(orders[i], "OTHER_TOOL=wrap", *program, "");
			assert_int_equal(occurrences(got.err, "work-items"), 4);
			assert_contains(got.out, "other tool: 1 queues");
		}
	}
}

TEST(a_program_runs_on_if_its_rocr_is_unknown)
{
	const char *tools = text_of("%s %s", other_tool(), build_path("lib/libkfdprof-hsa.so"));
	struct outcome got;

	boot(.machine = "mi210");
	got = run_with(tools, "OTHER_TOOL=future", hsa_app(), "");
	assert_contains(got.err, "kfdprof: ROCr's API table is of version 99");
	assert_contains(got.out, "4 dispatches");
}

TEST(forking_or_exiting_with_work_in_flight_is_as_without_a_tool)
{
	static const char *const cases[][2] = {
		{ "FAKEKFD_DURATIONS='*=5ms'", "--fork" },
		/* A tool that waited for these kernels would run out the test's time. */
		{ "FAKEKFD_DURATIONS='*=3000000ms'", "--abandon -t 2" },
		{ "FAKEKFD_DURATIONS='*=3000000ms'", "--abandon --fork" },
		{ "FAKEKFD_DURATIONS='*=10us'", "--abandon -t 2 -n 500" },
	};

	boot(.machine = "mi210");
	for_each_hsa_app() for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(run_with(example(), cases[i][0], *program, cases[i][1]).out,
				    run_with("", cases[i][0], *program, cases[i][1]).out);
}

TEST(a_hip_program_is_seen)
{
	struct outcome got;

	need_hip();
	boot(.machine = "mi300x");
	got = run_with(example(), "", hip_app(), "-n 3 -k _Z5scalePfPKffj --copies --times");
	assert_int_equal(occurrences(got.err, "scale(float*, float const*, float, unsigned int) on "
					      "gfx942: 262144 work-items"),
			 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_dispatch_is_seen_and_the_program_s_own_timing_is_kept),
		cmocka_unit_test(a_program_that_outruns_the_gpu_loses_nothing),
		cmocka_unit_test(signals_without_events_are_polled),
		cmocka_unit_test(it_chains_with_another_tool_in_either_order),
		cmocka_unit_test(a_program_runs_on_if_its_rocr_is_unknown),
		cmocka_unit_test(forking_or_exiting_with_work_in_flight_is_as_without_a_tool),
		cmocka_unit_test(a_hip_program_is_seen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
