// SPDX-License-Identifier: MIT
/* The monitor's metrics against Prometheus's own checker. */
#include "tests/support/machine.h"

static void assert_promtool_accepts(const char *path)
{
	struct outcome check = run_shell("promtool check metrics <%s", path);

	assert_exit(check, 0);
	assert_string_equal(check.err, "");
}

TEST(promtool_accepts_samples_and_pauses)
{
	const char *folder = scratch_dir(), *path = text_of("%s/kfdprof.prom", folder);
	const char *monitor = text_of("kfdprof monitor -e SQ_WAVES,VALUBusy,SQ:3,SQ_WAVES "
				      "--interval 10 --wait 0 --prometheus %s",
				      path);

	if (run_shell("command -v promtool").status)
		skip_because("needs promtool, from the prometheus package");
	boot(.machine = "mi210", .gpus = 3, .unprivileged = true, .settings = "1:target=gfx1030");
	assert_exit(run_shell("%s --count 2", monitor), 0);
	assert_contains(read_whole_file(path, NULL), "caveat=\"no_device_lock\"} 1\n");
	assert_contains(read_whole_file(path, NULL), "target=\"gfx1030\"} 0\n");
	assert_promtool_accepts(path);

	assert_exit(run_shell("shown() { timeout 60 sh -c \"until grep -qs '$1' %1$s; "
			      "do sleep 0.02; done\"; }; rm %1$s; %2$s & "
			      "shown 'paused 0'; kill -USR1 $!; shown 'paused 1'; kill $!; wait $!",
			      path, monitor),
		    0);
	assert_contains(read_whole_file(path, NULL), "kfdprof_paused 1\n");
	assert_promtool_accepts(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(promtool_accepts_samples_and_pauses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
