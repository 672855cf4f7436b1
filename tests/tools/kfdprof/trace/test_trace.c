// SPDX-License-Identifier: MIT
/* kfdprof trace on unmodified programs, through the real ROCr. */
#include "tests/support/rocm.h"

/* Runs `kfdprof trace @options -- hsa_app @app_options` into *@dir, a new folder. */
static struct outcome trace(const char *fake, const char *options, const char *app_options,
			    const char **dir)
{
	*dir = scratch_dir();
	return run_shell("%s -- kfdprof trace -o %s --buffer-size 4M %s -- %s %s", fake, *dir,
			 options, hsa_app(), app_options);
}

static long files_in(const char *dir, const char *pattern)
{
	return strtol(run_shell("find %s -name '%s' | wc -l", dir, pattern).out, NULL, 10);
}

static void assert_decodes_cleanly(const char *dir)
{
	struct outcome decoded = run_shell("kfdprof decode %s", dir);

	assert_exit(decoded, 0);
	assert_contains(decoded.out, "s_endpgm");
	assert_string_equal(decoded.err, "");
}

TEST(each_kernel_is_traced_once_on_each_machine)
{
	static const char *const machines[] = { "mi210", "mi300x", "rx7900xt", "rx9070xt",
						"mi355x" };
	const char *dir;

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct outcome outcome;

		if (!rocr_knows(machines[i]))
			continue;
		outcome =
			trace(text_of("fakekfd --unprivileged --gpus 1 --machine %s", machines[i]),
			      "", "-k saxpy,gather -n 6", &dir);
		assert_exit(outcome, 0);
		assert_contains(outcome.out, "gather");
		assert_contains(outcome.out, "s_wait");
		assert_int_equal(!!strstr(outcome.err, "stable clocks"), machines[i][0] == 'r');
		assert_int_equal(files_in(dir, "*_shader_engine_*.att"), 2);
		assert_int_equal(files_in(dir, "*_code_object_id_*.out"), 1);
		assert_decodes_cleanly(dir);
	}
}

TEST(kernels_iterations_and_ses_are_chosen)
{
	const char *dir;

	assert_exit(trace("fakekfd --machine mi210",
			  "--kernel '^sax' --iterations 2-3 --se-mask 0x5", "-k saxpy,gather -n 8",
			  &dir),
		    0);
	assert_string_equal(
		run_shell("cut -d, -f1,3,5 %s/*_att_dispatches.csv | tail -n +2", dir).out,
		"3,\"saxpy\",0\n3,\"saxpy\",2\n5,\"saxpy\",0\n5,\"saxpy\",2\n");
	assert_decodes_cleanly(dir);
}

TEST(threads_and_gpus_keep_their_traces_apart)
{
	const char *dir;

	assert_exit(trace("fakekfd --machine mi210 --gpus 2", "--iterations all",
			  "-g 2 -t 4 -k saxpy -n 5", &dir),
		    0);
	assert_int_equal(files_in(dir, "*.att"), 2 * 4 * 5);
	assert_decodes_cleanly(dir);
}

TEST(every_partition_gets_a_target_and_the_missing_cu_is_refused)
{
	const char *
		fake = "fakekfd --machine mi308x-cpx --gpus 1 --set active_cus=0x2f,0x3d,0x1f,0x2f",
	       *dir;
	struct outcome outcome;

	need_rocr(ROCR_OF_ROCM_6_3);
	outcome =
		trace("fakekfd --machine mi308x-cpx", "--se-mask 0xf", "-g 0 -k saxpy -n 1", &dir);
	assert_exit(outcome, 0);
	assert_null(strstr(outcome.err, "missed"));
	assert_int_equal(files_in(dir, "*.att"), 32 * 4);
	outcome = trace(fake, "--target-cu 1 --se-mask 2", "", &dir);
	assert_exit(outcome, 1);
	assert_contains(outcome.err, "CU 1 is not active in SE 1");
	assert_int_equal(files_in(dir, "*_*"), 0);
}

TEST(a_miss_comes_with_advice_that_works)
{
	static const char *const cases[][2] = {
		{ "fakekfd --machine mi210", "--target-cu 5 --se-mask 4" },
		{ "fakekfd --machine mi300x", "--target-cu 5 --se-mask 2" },
		{ "fakekfd --machine rx9070xt", "--target-cu 2 --se-mask 2 --simd-select 0" },
	};
	const char *dir, *advice;

	need_rocr(ROCR_OF_ROCM_6_3);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct outcome outcome =
			trace(cases[i][0], cases[i][1], "-k saxpy -n 1 -w 1", &dir);

		assert_exit(outcome, 0);
		assert_contains(outcome.err, "missed target CU");
		advice = strstr(outcome.err, "HSA_CU_MASK=");
		assert_non_null(advice);
		outcome = trace(text_of("%.*s %s", (int)strcspn(advice, "\n"), advice, cases[i][0]),
				cases[i][1], "-k saxpy -n 1 -w 1", &dir);
		assert_exit(outcome, 0);
		assert_contains(outcome.out, "yes");
	}
}

TEST(the_automatic_target_is_inside_hsa_cu_mask)
{
	const char *fake = "HSA_CU_MASK=0:21 fakekfd --machine mi210", *dir;
	struct outcome outcome = trace(fake, "", "-k saxpy -n 1 -w 4", &dir);

	assert_exit(outcome, 0);
	assert_int_equal(files_in(dir, "*_shader_engine_5_*"), 1);
	assert_decodes_cleanly(dir);
	outcome = trace(fake, "--se-mask 1 --target-cu 2", "-k saxpy -n 1 -w 4", &dir);
	assert_exit(outcome, 1);
	assert_contains(outcome.err, "outside the queue's CU mask");
}

TEST(a_full_buffer_is_reported)
{
	const char *dir;
	struct outcome outcome = trace("fakekfd --machine mi210", "--buffer-size 1M --se-mask 0xf",
				       "-k saxpy -n 1 -w 100000", &dir);

	assert_exit(outcome, 0);
	assert_contains(outcome.err, "the trace buffer filled");
}

TEST(a_process_with_a_taken_name_keeps_all_its_files_together)
{
	const char *dir = scratch_dir();

	assert_exit(
		run_shell(
			"fakekfd --machine mi210 -- kfdprof trace -o %s -- sh -c 'touch %s/$$_att_dispatches.csv; exec %s -k saxpy -n 1'",
			dir, dir, hsa_app()),
		0);
	assert_int_equal(files_in(dir, text_of("%s_*", run_shell("printf %%s $(uname -n)").out)),
			 3);
	assert_decodes_cleanly(dir);
}

TEST(a_hip_program_is_traced)
{
	const char *dir = scratch_dir();

	need_hip();
	assert_exit(run_shell("fakekfd -- kfdprof trace -o %s -- %s", dir, hip_app()), 0);
	assert_decodes_cleanly(dir);
}

TEST(the_example_traces_a_whole_device)
{
	static const char *const machines[] = { "mi210", "rx9070xt" };

	need_rocr(ROCR_OF_ROCM_6_3);
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct outcome outcome = run_shell(
			"HSA_TOOLS_ROCPROFILER_V1_TOOLS=1 HSA_TOOLS_LIB=%s fakekfd --gpus 1 --machine %s -- %s",
			build_path("examples/hsa_trace.so"), machines[i], hsa_app());

		assert_exit(outcome, 0);
		assert_contains(outcome.err, " instructions");
		assert_null(strstr(outcome.err, " 0 instructions"));
	}
}

TEST(bad_options_are_usage_errors)
{
	static const char *const options[] = { "--target-cu 16 -- true", "--se-mask 0 -- true",
					       "--buffer-size 1K -- true",
					       "--iterations soon -- true", "" };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		assert_exit(run_shell("kfdprof trace %s", options[i]), 2);
	assert_contains(run_shell("fakekfd --set target=gfx1030 -- kfdprof trace -- true").err,
			"gfx1030");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kernel_is_traced_once_on_each_machine),
		cmocka_unit_test(kernels_iterations_and_ses_are_chosen),
		cmocka_unit_test(threads_and_gpus_keep_their_traces_apart),
		cmocka_unit_test(every_partition_gets_a_target_and_the_missing_cu_is_refused),
		cmocka_unit_test(a_miss_comes_with_advice_that_works),
		cmocka_unit_test(the_automatic_target_is_inside_hsa_cu_mask),
		cmocka_unit_test(a_full_buffer_is_reported),
		cmocka_unit_test(a_process_with_a_taken_name_keeps_all_its_files_together),
		cmocka_unit_test(a_hip_program_is_traced),
		cmocka_unit_test(the_example_traces_a_whole_device),
		cmocka_unit_test(bad_options_are_usage_errors),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
