// SPDX-License-Identifier: MIT
/* kfdprof counters on unmodified programs. Each of their dispatches has 1,024 groups of 256. */
#include <math.h>

#include "tests/support/machine.h"
#include "tests/support/rocm.h"
#include "tests/tools/kfdprof/counters/rows.h"

#define WAVES "4096.000000 "

static int boot_mi300x(void **state unused_arg)
{
	boot(.machine = "mi300x");
	return 0;
}

TEST(values_are_right_for_each_dispatch)
{
	const char *script =
		"FAKEKFD_DURATIONS='*=100us' FAKEKFD_HW='event saxpy SQ:104 3040000; event reduce SQ:104 0'";
	struct outcome outcome;
	double cycles;

	need_rocr(ROCR_OF_ROCM_6_3);
	outcome = run_counters_with(
		script, "-e SQ_WAVES,VALUBusy,SQ:104,GRBM_GUI_ACTIVE -- %s -k saxpy,reduce",
		hsa_app());
	assert_exit(outcome, 0);
	assert_string_equal(files_left(), "PID_counter_collection.csv\n");
	assert_string_equal(values_of("SQ_WAVES"), repeated(WAVES, 4));
	assert_string_equal(values_of("SQ:104"), repeated("3040000.000000 0.00000000e+00 ", 2));
	cycles = strtod(values_of("GRBM_GUI_ACTIVE"), NULL) / 8;
	assert_true(fabs(strtod(values_of("VALUBusy"), NULL) - 100.0 * 3040000 / 304 / cycles) <
		    1e-5);
	assert_contains(outcome.out, "4 dispatches on 1 GPU\nKernel  Counter");
	assert_contains(outcome.err, "16 rows are in");
}

TEST(rows_describe_the_dispatch)
{
	unsigned long long start, end;

	need_rocr(ROCR_OF_ROCM_6_3);
	assert_exit(run_counters_with("FAKEKFD_DURATIONS='*=2ms'",
				      "-e SQ_WAVES -- %s -n 2 -w 3 -k _Z5scalePfPKffj,reduce",
				      hsa_app()),
		    0);
	assert_string_equal(column_of("*", KERNEL_NAME),
			    "scale(float*, float const*, float, unsigned int) reduce ");
	assert_string_equal(column_of("*", DISPATCH_ID), "1 2 ");
	assert_string_equal(column_of("*", AGENT_ID),
			    repeated(text_of("Agent %u ", fake_state(0).node), 2));
	assert_string_equal(column_of("*", GRID_SIZE), "768 768 ");
	assert_string_equal(column_of("*", WORKGROUP_SIZE), "256 256 ");
	assert_string_equal(column_of("*", LDS_BLOCK_SIZE), "0 1024 ");
	assert_true(strtoul(column_of("*", VGPR_COUNT), NULL, 10) > 0);
	start = strtoull(column_of("*", START_TIMESTAMP), NULL, 10);
	end = strtoull(column_of("*", END_TIMESTAMP), NULL, 10);
	assert_in_range(end - start, 1500000, 2500000);
}

TEST(a_hip_program_is_counted)
{
	need_hip();
	assert_exit(run_counters("-e SQ_WAVES,VALUBusy --kernel '^(saxpy|gather)' -- %s --copies",
				 hip_app()),
		    0);
	assert_string_equal(values_of("SQ_WAVES"), repeated(WAVES, 2));
	assert_string_equal(column_of("*", KERNEL_NAME), "saxpy saxpy gather gather ");
}

TEST(the_oldest_rocr_is_counted)
{
	boot(.machine = "mi210");
	assert_exit(run_counters("-e SQ_WAVES -- %s", system_hsa_app()), 0);
	assert_string_equal(values_of("SQ_WAVES"), repeated(WAVES, 4));
}

TEST(queues_do_not_add_to_each_others_counts)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	assert_exit(run_counters("-e SQ_WAVES --kernel saxpy -- %s -t 4 -n 40 --fork", hsa_app()),
		    0);
	assert_string_equal(values_of("SQ_WAVES"), repeated(WAVES, 40));
}

TEST(passes_run_the_program_again)
{
	struct outcome outcome;

	need_rocr(ROCR_OF_ROCM_6_3);
	outcome = run_counters("--multi-pass -o out -e GRBM:0,GRBM:2,GRBM:3 -- %s -n 1", hsa_app());
	assert_exit(outcome, 0);
	assert_string_equal(files_left(), "out\nout/pass_1\nout/pass_1/PID_counter_collection.csv\n"
					  "out/pass_2\nout/pass_2/PID_counter_collection.csv\n");
	assert_int_equal(strlen(column_of("out/*/*", COUNTER_NAME)), 3 * strlen("GRBM:0 "));
	assert_contains(outcome.out, "GRBM:0");
	assert_contains(outcome.out, "GRBM:3");
}

TEST(text_input_runs_once_for_each_line)
{
	const char *defs = input_file("my defs.yaml",
				      "Twice: {architectures: {gfx942: {expression: 2*SQ_WAVES}}}");

	need_rocr(ROCR_OF_ROCM_6_3);
	assert_exit(run_counters("--defs '%s' -i %s -- %s -n 1", defs,
				 input_file("in.txt", "pmc: SQ_WAVES\npmc: Twice CU_NUM\n"),
				 hsa_app()),
		    0);
	assert_string_equal(column_of("pmc_1/*", COUNTER_VALUE), WAVES);
	assert_string_equal(column_of("pmc_2/*", COUNTER_VALUE), "8192.000000 304.000000 ");
}

TEST(job_keys_choose_kernels_groups_and_files)
{
	const char *jobs = input_file("in.yaml", "jobs:\n"
						 "- pmc: [SQ_WAVES]\n"
						 "  kernel_include_regex: 'a'\n"
						 "  kernel_exclude_regex: 'ter|her'\n"
						 "  kernel_iteration_range: '[1, [3-4]]'\n"
						 "  output_directory: here\n"
						 "  output_file: named\n"
						 "  output_format: [csv]\n"
						 "- pmc_groups: [[SQ_WAVES], [TCC_HIT]]\n"
						 "  pmc_group_interval: 2\n"
						 "  kernel_include_regex: reduce\n");

	need_rocr(ROCR_OF_ROCM_6_3);
	assert_exit(run_counters("-i %s -- %s -n 20", jobs, hsa_app()), 0);
	assert_string_equal(column_of("here/pass_1/named_counter_collection.csv", DISPATCH_ID),
			    "1 9 13 ");
	assert_string_equal(column_of("pass_2/*", COUNTER_NAME),
			    "SQ_WAVES SQ_WAVES TCC_HIT TCC_HIT SQ_WAVES ");
}

TEST(all_processes_are_in_the_closing_table)
{
	struct outcome outcome;

	need_rocr(ROCR_OF_ROCM_6_3);
	outcome = run_counters(
		"-e SQ_WAVES -- sh -c '%s -k saxpy -w 1 & cd /; %s -k saxpy -w 3; wait; kill -KILL $$'",
		hsa_app(), hsa_app());
	assert_exit(outcome, 137);
	assert_string_equal(files_left(), repeated("PID_counter_collection.csv\n", 2));
	assert_contains(outcome.out, "saxpy   SQ_WAVES           8     8    4   12\n");
}

TEST(a_program_may_exit_with_kernels_running)
{
	struct outcome outcome;

	need_rocr(ROCR_OF_ROCM_6_3);
	/* The signals of unfinished kernels cannot be freed. */
	outcome = run_counters_with("LSAN_OPTIONS=detect_leaks=0 FAKEKFD_DURATIONS='*=600s'",
				    "-e SQ_WAVES -- %s --abandon", hsa_app());
	assert_exit(outcome, 0);
	assert_contains(outcome.err, "still running at exit");
}

TEST(the_example_tool_counts)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	assert_contains(
		run_shell("HSA_TOOLS_LIB=%s %s", build_path("examples/hsa_counters.so"), hsa_app())
			.err,
		"gather: SQ_WAVES 4096");
}

#define on_mi300x(test) cmocka_unit_test_setup(test, boot_mi300x)

int main(void)
{
	const struct CMUnitTest tests[] = {
		on_mi300x(values_are_right_for_each_dispatch),
		on_mi300x(rows_describe_the_dispatch),
		on_mi300x(a_hip_program_is_counted),
		cmocka_unit_test(the_oldest_rocr_is_counted),
		on_mi300x(queues_do_not_add_to_each_others_counts),
		on_mi300x(passes_run_the_program_again),
		on_mi300x(text_input_runs_once_for_each_line),
		on_mi300x(job_keys_choose_kernels_groups_and_files),
		on_mi300x(all_processes_are_in_the_closing_table),
		on_mi300x(a_program_may_exit_with_kernels_running),
		on_mi300x(the_example_tool_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
