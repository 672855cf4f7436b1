// SPDX-License-Identifier: MIT
/* kfdprof counters up to the point where APP would start ROCr. */
#include "tests/support/machine.h"
#include "tests/tools/kfdprof/counters/rows.h"

#define THREE_OF_GRBM "-e GRBM_COUNT,GRBM_GUI_ACTIVE,GRBM_CP_BUSY"

static int boot_mi300x(void **state unused_arg)
{
	boot(.machine = "mi300x");
	return 0;
}

static void assert_refused(const char *arguments, int status, const char *message)
{
	struct outcome outcome = run_counters("%s -- touch ran", arguments);

	assert_exit(outcome, status);
	assert_contains(outcome.err, message);
	assert_string_equal(files_left(), "");
}

TEST(what_cannot_work_is_refused_before_the_program_runs)
{
	assert_refused("", 2, "name counters");
	assert_refused("-e ,", 2, "name counters");
	assert_refused("-e SQ_WAVES -i x.txt", 2, "not both");
	assert_refused("-e SQ_WAVES --kernel '('", 2, "--kernel");
	assert_refused("-e SQ_WAVES --wait soon", 2, "--wait");
	assert_refused("-e SQ_WAVES --gpu x:y", 2, "--gpu");
	assert_refused("-e SQ_WAVES --gpu 99", 1, "99");
	assert_refused("-e SQ_WAVES,VALUBussy", 1, "did you mean VALUBusy");
	assert_refused("-e NOPE:1", 1, "NOPE");
	assert_refused("-e GRBM:64", 1, "GRBM:64");
	assert_refused(THREE_OF_GRBM, 1, "need 2 passes. --multi-pass");
	assert_refused("-e SQ_WAVES -o /dev/null/x", 1, "/dev/null");
	assert_exit(run_counters("-e SQ_WAVES"), 2);
	fake_set("mec_firmware=100");
	assert_refused("-e SQ_WAVES", 1, "firmware");
	assert_exit(run_counters("-e SQ_WAVES --force-firmware true"), 0);
}

TEST(a_machine_without_kfd_is_explained)
{
	struct outcome none = run_counters_with("fakekfd --driver none --", "-e SQ_WAVES true");
	struct outcome wsl = run_counters_with("fakekfd --driver wsl --", "-e SQ_WAVES true");

	assert_exit(none, 1);
	assert_contains(none.err, "no KFD");
	assert_exit(wsl, 1);
	assert_contains(wsl.err, "WSL");
}

TEST(a_dry_run_prints_three_streams_and_touches_nothing)
{
	struct outcome outcome = run_counters("--dry-run -e SQ_WAVES -o out -- touch ran");

	assert_exit(outcome, 0);
	assert_contains(outcome.out, "# start\n");
	assert_contains(outcome.out, "# read\n");
	assert_contains(outcome.out, "# stop\n");
	assert_string_equal(files_left(), "");
	assert_int_equal(fakekfd_count_calls("open.kfd"), 0);
	assert_string_equal(run_counters("--dry-run -e sq:4 -e ' SQ_WAVES,'").out, outcome.out);
}

TEST(every_form_of_input_means_the_same)
{
	static const char *const files[][2] = {
		{ "a.txt", "pmc: SQ_WAVES\tTCC_HIT # FETCH_SIZE\n# pmc: X\npmc: GRBM_COUNT\n" },
		{ "b.TXT",
		  "\xef\xbb\xbf PMC : SQ_WAVES, TCC_HIT \r\n\r\nrange: 0:1\r\npmc:GRBM_COUNT" },
		{ "c.yaml", "jobs:\n  - pmc: [SQ_WAVES, TCC_HIT]\n  - pmc:\n    - GRBM_COUNT\n" },
		{ "d.yml",
		  "\xef\xbb\xbfJobs:\r\n- PMC_Groups: [[SQ_WAVES, TCC_HIT], [GRBM_COUNT]]\r\n" },
		{ "e.json",
		  "{\n\t\"jobs\":[{\"pmc\":[\"SQ_WAVES\",\"TCC_HIT\"],\"output_file\":null},\n"
		  "\t{\"hip_trace\":true},{\"pmc\":\"GRBM_COUNT\"}]\n}\n" },
	};
	const char *expected = text_of("%s%s", run_counters("--dry-run -e SQ_WAVES,TCC_HIT").out,
				       run_counters("--dry-run -e GRBM_COUNT").out);

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct outcome outcome =
			run_counters("--dry-run -i %s", input_file(files[i][0], files[i][1]));

		assert_exit(outcome, 0);
		assert_true(!strcmp(outcome.out, expected));
	}
}

TEST(bad_input_is_explained)
{
	static const char *const files[][3] = {
		{ "a.csv", "pmc: SQ_WAVES", "ends in .txt" },
		{ "a.txt", "SQ_WAVES", "names no counters" },
		{ "a.json", "{\"jobs\": [", "a.json:2:1" },
		{ "a.yaml", "pmc: [SQ_WAVES]", "expected the key jobs" },
		{ "a.yaml", "jobs: [3]", "a job is a mapping" },
		{ "a.yaml", "jobs:\n- pmc: []", "a.yaml:2: pmc names no counters" },
		{ "a.yaml", "jobs: [{pmc: [[A]]}]", "expected a counter name" },
		{ "a.yaml", "jobs: [{pmc: [A], pmc_groups: [[B]]}]", "one of pmc and pmc_groups" },
		{ "a.yaml", "jobs: [{pmc: [A], pmc_group_interval: 0}]", "from 1 up" },
		{ "a.yaml", "jobs: [{pmc: [A], kernel_exclude_regex: '('}]",
		  "kernel_exclude_regex" },
		{ "a.yaml", "jobs: [{pmc: [A], kernel_iteration_range: 5-2}]", "as in [1, 3" },
		{ "a.yaml", "jobs: [{pmc: [A], kernel_iteration_range: &a [*a]}]", "as in [1, 3" },
		{ "a.yaml", "jobs: [{pmc: [A], output_file: ../x}]", "no /" },
		{ "a.yaml", "jobs: [{pmc_groups: [[SQ:4], [GRBM:0, GRBM:2, GRBM:3]]}]",
		  "fit in one" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		assert_refused(text_of("-i %s", input_file(files[i][0], files[i][1])), 1,
			       files[i][2]);
	assert_refused("-i missing.txt", 1, "missing.txt: No such file");
	assert_refused(text_of("-i %s", input_file("a.txt", repeated("#\n", 1 << 20))), 1, "1 MiB");
}

TEST(the_programs_status_is_passed_on)
{
	struct outcome outcome = run_counters("-e SQ_WAVES sh -c 'exit 7'");

	assert_exit(outcome, 7);
	assert_contains(outcome.err, "no process of sh loaded the tool");
	assert_string_equal(files_left(), "");
	assert_exit(run_counters("-e SQ_WAVES -- ./missing"), 127);
	assert_exit(run_counters("-e SQ_WAVES -- sh -c 'kill -TERM $$'"), 143);
}

TEST(signals_reach_the_program_and_end_the_passes)
{
	struct outcome outcome = run_counters(
		"--multi-pass " THREE_OF_GRBM
		" -- sh -c 'trap \"echo caught; exit 5\" TERM; (kill -TERM $PPID); while :; do sleep 0.01; done'");

	assert_exit(outcome, 5);
	assert_string_equal(outcome.out, "caught\n");
}

TEST(the_users_own_tool_stays)
{
	struct outcome outcome =
		run_counters_with("HSA_TOOLS_LIB=theirs.so", "-e SQ_WAVES printenv HSA_TOOLS_LIB");

	assert_contains(outcome.out, "theirs.so /");
	assert_contains(outcome.out, "libkfdprof-inject.so");
}

#define on_mi300x(test) cmocka_unit_test_setup(test, boot_mi300x)

int main(void)
{
	const struct CMUnitTest tests[] = {
		on_mi300x(what_cannot_work_is_refused_before_the_program_runs),
		cmocka_unit_test(a_machine_without_kfd_is_explained),
		on_mi300x(a_dry_run_prints_three_streams_and_touches_nothing),
		on_mi300x(every_form_of_input_means_the_same),
		on_mi300x(bad_input_is_explained),
		on_mi300x(the_programs_status_is_passed_on),
		on_mi300x(signals_reach_the_program_and_end_the_passes),
		on_mi300x(the_users_own_tool_stays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
