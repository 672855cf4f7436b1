// SPDX-License-Identifier: MIT
/* FAKEKFD_HW: this program runs itself as the job that cannot be changed. */
#include "tests/support/hardware.h"

static const char *self;

/* Two ticks on three CUs. */
static int run_job(void)
{
	struct raw_queue *queue = raw_queue_open(0);
	struct rig rig = { .queue = queue,
			   .info = &(struct kfdprof_gpu_info){ .gpu_id = queue->gpu_id } };

	rig_start_sampling(&rig, KFDPROF_SAMPLE_STOCHASTIC, 16384, 4, 1);
	raw_dispatch(queue, .kernel = raw_kernel(queue, "saxpy"), .grid = { 3 * 256 });
	raw_finish(queue);
	raw_queue_close(queue);
	return 0;
}

static struct outcome run_with(const char *statements)
{
	return run_shell("FAKEKFD_DURATIONS='*=10us' FAKEKFD_HW='%s' fakekfd -- %s job", statements,
			 self);
}

TEST(statements_reach_an_unmodified_program_however_they_are_spaced)
{
	static const char *const scripts[] = {
		"invalid 100;tally %s",
		"\xef\xbb\xbf  INVALID\t0x64 \r\n\r\n;; Tally   %s  \r\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
		const char *path = text_of("%s/the tally", scratch_dir());
		const char *mark = strstr(scripts[i], "%s");

		assert_exit(run_with(text_of("%.*s%s%s", (int)(mark - scripts[i]), scripts[i], path,
					     mark + 2)),
			    0);
		assert_contains(read_whole_file(path, NULL),
				"samples_produced=6 samples_lost=2 samples_invalid=4");
	}
}

TEST(a_bad_statement_stops_the_run_and_says_why)
{
	static const char *const cases[][2] = {
		{ "lossless; evnt * SQ:4 1", "\"evnt * SQ:4 1\": expected event, wrap," },
		{ "event * SQQ:4 1",
		  "expected event KERNEL BLOCK:EVENT TOTAL, with a known block" },
		{ "replay * /no/such/file", "No such file" },
		{ "weight saxpy 4 1", "saxpy has a weight at offset 0x4, where none" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct outcome outcome = run_with(cases[i][0]);

		assert_int_not_equal(outcome.status, 0);
		assert_contains(outcome.err, cases[i][1]);
	}
}

TEST(malformed_arguments_are_refused)
{
	static const char *const statements[] = {
		"event * SQ 1",
		"event * SQ:1024 1",
		"event * SQ:4",
		"event * SQ:4 1 2",
		"wrap -1",
		"wrap 18446744073709551616",
		"wrap",
		"weight * 2 1",
		"weight * 0 4294967296",
		"stall * bored 1",
		"invalid 101",
		"lossless yes",
		"replay * /",
		"tally",
	};

	for (size_t i = 0; i < ARRAY_SIZE(statements); i++)
		assert_int_equal(fakekfd_hw_script(statements[i]), -EINVAL);
	assert_int_equal(fakekfd_hw_script(NULL), -EINVAL);
	assert_int_equal(fakekfd_hw_set_event(NULL, NULL, 0, 0), -EINVAL);
	assert_int_equal(fakekfd_hw_replay_trace(NULL, NULL), -EINVAL);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(statements_reach_an_unmodified_program_however_they_are_spaced),
		cmocka_unit_test(a_bad_statement_stops_the_run_and_says_why),
		cmocka_unit_test(malformed_arguments_are_refused),
	};

	self = argv[0];
	return argc > 1 ? run_job() : cmocka_run_group_tests(tests, NULL, NULL);
}
