// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tests/support/counting.h"
#include "tests/support/machine.h"
#include "tests/support/rocm.h"

#define MONITOR "kfdprof monitor --interval 10 "
#define PATIENCE_NS (120 * NS_PER_S)

/* A monitor in the background. */
static struct {
	pid_t pid;
	const char *out, *err, *metrics;
} running;

static void start_daemon(const char *arguments)
{
	const char *folder = scratch_dir();
	char *argv[] = { "sh", "-c", NULL, NULL };

	running.out = text_of("%s/out", folder);
	running.err = text_of("%s/err", folder);
	running.metrics = text_of("%s/metrics.prom", folder);
	write_text_file(running.out, "");
	write_text_file(running.err, "");
	argv[2] = text_of("exec %s/" MONITOR "--prometheus %s %s >>%s 2>>%s", build_path("bin"),
			  running.metrics, arguments, running.out, running.err);
	assert_int_equal(posix_spawnp(&running.pid, "sh", NULL, NULL, argv, environ), 0);
}

static int end_daemon(int signal)
{
	int status = 0;

	if (running.pid) {
		kill(running.pid, signal);
		waitpid(running.pid, &status, 0);
	}
	running.pid = 0;
	return status;
}

static int kill_daemon(void **state unused_arg)
{
	end_daemon(SIGKILL);
	return 0;
}

#define await(condition)                                                                \
	for (uint64_t end_ = monotonic_ns() + PATIENCE_NS; !(condition); usleep(10000)) \
		if (monotonic_ns() > end_)                                              \
	fail_msg("never true: %s\n%s", #condition, read_whole_file(running.err, NULL))

static bool file_has(const char *path, const char *text)
{
	return !access(path, F_OK) && strstr(read_whole_file(path, NULL), text);
}

/* The value of the first series that starts so and ends so, or -1. */
static double metric(const char *start, const char *end)
{
	char *rest = access(running.metrics, F_OK) ? NULL : read_whole_file(running.metrics, NULL);

	for (const char *line; (line = strsep(&rest, "\n"));)
		if (!strncmp(line, start, strlen(start)) && strstr(line, end))
			return strtod(strrchr(line, ' '), NULL);
	return -1;
}

#define waves_counted(gpu) \
	metric(text_of("kfdprof_events_total{node=\"%u\"", fake_state(gpu).node), "\"SQ_WAVES\"}")

static void run_job(unsigned int gpu, uint32_t workgroups)
{
	struct raw_queue *queue = raw_queue_open(gpu);

	run_workgroups(queue, workgroups);
	raw_queue_close(queue);
}

static bool nothing_is_held(void)
{
	struct fakekfd_gpu_state state = fake_state(0);

	return !state.lock_owner && !state.ptl_holds && !state.queues && !state.kfd_processes;
}

TEST(it_counts_the_waves_of_another_process_once)
{
	boot(.machine = "mi210");
	start_daemon("-e SQ_WAVES,GRBM_COUNT");
	await(waves_counted(0) == 0);
	run_job(0, 100);
	await(waves_counted(0) == 400);
	run_job(0, 11);
	await(waves_counted(0) == 444);
	assert_int_equal(metric("kfdprof_whole_device", ""), 1);
	assert_true(metric("kfdprof_value", "\"GRBM_COUNT\"}") > 0);
	assert_int_equal(end_daemon(SIGINT), 0);
	assert_int_equal(waves_counted(0), 444);
	assert_true(file_has(running.out, ",\"device\",\"\"\n"));
	assert_true(file_has(running.err, "Mean"));
}

TEST(passes_share_each_sample_under_one_ptl_hold)
{
	struct outcome run;

	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.ptl = true);
	run = run_shell(MONITOR "--count 3 -e TA:1,TA:2,TA:3,TA:4,TA:5,VALUBusy");
	assert_exit(run, 0);
	assert_int_equal(occurrences(run.out, "\n"), 1 + 3 * 6);
	assert_int_equal(occurrences(run.out, "\"TA:5\""), 3);
	assert_int_equal(fake_state(0).ptl_transitions, 2);
	assert_true(fake_state(0).ptl_running && nothing_is_held());

	run = run_shell(MONITOR "--count 1 -e SQ_WAVES --leave-ptl");
	assert_contains(run.out, "\"partial\",\"no_device_lock ptl_on\"");
	assert_int_equal(fake_state(0).ptl_transitions, 2);
}

TEST(a_pause_lets_partitions_be_switched)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.ptl = true);
	start_daemon("-e SQ_WAVES");
	await(waves_counted(0) == 0);
	assert_int_equal(fakekfd_set("partition=cpx", NULL), -EBUSY);
	kill(running.pid, SIGUSR1);
	await(metric("kfdprof_paused", "") == 1);
	assert_true(nothing_is_held() && fake_state(0).ptl_running);
	assert_false(file_has(running.metrics, "SQ_WAVES"));

	fake_set("partition=cpx");
	kill(running.pid, SIGUSR2);
	await(waves_counted(7) == 0);
	assert_int_equal(end_daemon(SIGTERM), 0);
	assert_true(nothing_is_held() && fake_state(0).ptl_running);
}

TEST(it_carries_on_after_a_gpu_reset)
{
	int first_owner, other_owner;

	boot(.machine = "mi210", .gpus = 2);
	start_daemon("-e SQ_WAVES --count 1000000");
	await(waves_counted(0) == 0 && waves_counted(1) == 0);
	first_owner = fake_state(0).lock_owner;
	other_owner = fake_state(1).lock_owner;
	assert_int_equal(fakekfd_reset_gpu(0), 0);
	await(file_has(running.err, "counting again"));
	assert_int_not_equal(fake_state(0).lock_owner, first_owner);
	assert_int_equal(fake_state(1).lock_owner, other_owner);
	run_job(0, 5);
	await(waves_counted(0) == 20);
	assert_int_equal(end_daemon(SIGTERM), 0);
}

TEST(a_killed_worker_is_replaced_and_a_killed_parent_leaves_nothing)
{
	boot(.machine = "mi210");
	start_daemon("-e SQ_WAVES");
	await(waves_counted(0) == 0);
	assert_true(fake_state(0).lock_owner > 0);
	kill(fake_state(0).lock_owner, SIGKILL);
	await(file_has(running.err, "counting again"));
	end_daemon(SIGKILL);
	await(nothing_is_held());
}

TEST(bad_gpus_do_not_affect_the_rest)
{
	struct outcome run;

	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.gpus = 4, .settings = "0:mec_firmware=100 1:target=gfx1030");
	assert_int_equal(fakekfd_foreign_lock(2, true), 0);
	run = run_shell(MONITOR "--count 2 --wait 0 -e SQ_WAVES");
	assert_exit(run, 0);
	assert_int_equal(occurrences(run.out, "SQ_WAVES"), 2);
	assert_contains(run.out, text_of(",%u,\"0000:", fake_state(3).node));
	assert_int_equal(occurrences(run.err, "leaving it out"), 2);
	assert_contains(run.err, "counting on 1 GPU\n");
}

TEST(each_gpu_counts_the_names_that_it_has)
{
	struct outcome run;

	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.gpus = 2, .settings = "1:target=gfx90a");
	run = run_shell(MONITOR "--count 1 -e TCC_EA0_RDREQ,SQ_WAVES,TCC_EA_RDREQ");
	assert_exit(run, 0);
	assert_int_equal(occurrences(run.out, "\"SQ_WAVES\""), 2);
	assert_int_equal(occurrences(run.out, "_RDREQ\""), 2);
	assert_int_equal(occurrences(run.err, "counting the rest"), 2);
}

TEST(sixty_four_partitions_are_counted)
{
	struct outcome run;

	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.machine = "mi300x-cpx");
	run = run_shell(MONITOR "--count 2 -e SQ_WAVES");
	assert_exit(run, 0);
	assert_int_equal(occurrences(run.out, "SQ_WAVES"), 2 * 64);
	assert_int_equal(occurrences(run.out, "\"device\""), 2 * 8);
	assert_int_equal(occurrences(run.out, "\"partial\",\"earlier_queues\""), 2 * 56);
}

TEST(a_blind_reading_says_so)
{
	static const char *const drivers[] = { "mainline-6.12", "mainline-7.2", "mainline-7.3",
					       "mainline-next", "dkms-1.23",	"dkms-1.18" };

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		struct outcome run;

		boot(.machine = "mi210", .driver = drivers[i],
		     .unprivileged = !strcmp(drivers[i], "dkms-1.18"));
		run = run_shell(MONITOR "--count 1 -e SQ_WAVES");
		assert_exit(run, 0);
		assert_contains(run.out, "\"partial\",\"no_device_lock\"");
		assert_contains(run.err, "no device lock: ");
	}
}

TEST(a_radeon_gets_stable_power_only_on_request)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.machine = "rx7900xt");
	assert_contains(run_shell(MONITOR "--count 1 -e SQ_WAVES").out, "clock_gated");
	start_daemon("-e SQ_WAVES --stable-power");
	await(waves_counted(0) == 0);
	assert_string_equal(fake_state(0).perf_level, "profile_standard");
	run_job(0, 1000);
	await(waves_counted(0) == 8000);
	assert_int_equal(end_daemon(SIGHUP), 0);
	assert_string_equal(fake_state(0).perf_level, "auto");
}

TEST(it_programs_its_events_again_after_an_intruder)
{
	static const struct kfdprof_event cycles = { "SQ", 3, 0 };
	struct kfdprof_gpu *gpu = boot_gpu(.machine = "mi210");
	struct raw_queue *queue = raw_queue_open(0);
	struct built_program other = build_program(gpu, &cycles, 1, queue, 0);

	start_daemon("-e SQ_WAVES");
	await(waves_counted(0) == 0);
	run_stream(queue, &other.streams.start);
	await(file_has(running.out, "selects_changed"));
	await(metric("kfdprof_caveat", "") < 0);
	run_workgroups(queue, 9);
	await(waves_counted(0) == 36);
	assert_int_equal(end_daemon(SIGTERM), 0);
	free_program(&other);
	raw_queue_close(queue);
}

TEST(ptl_firmware_that_refuses_is_not_asked_again)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.gpus = 2, .settings = "0:ptl=on");
	fake_fault("profiler.ptl=EIO@1+");
	assert_exit(run_shell(MONITOR "--count 60 --no-lock -e SQ_WAVES"), 0);
	assert_int_equal(fakekfd_count_calls("-> EIO"), 1);
}

TEST(it_falls_back_on_rocr)
{
	struct outcome run;

	boot(.machine = "mi210");
	run = run_shell("KFDPROF_HSAKMT=/nonexistent ROCM_PATH=%s " MONITOR "--count 2 -e SQ_WAVES",
			getenv("TEST_ROCM") ?: "");
	assert_exit(run, 0);
	assert_int_equal(occurrences(run.out, "SQ_WAVES"), 2);
}

TEST(it_finds_a_fetched_rocm_unaided)
{
	const char *cache = scratch_dir();

	need_rocr(ROCR_OF_ROCM_6_3);
	boot();
	if (access(text_of("%s/lib", required_env("TEST_ROCM")), F_OK))
		skip_because("this ROCm runs only under a loader of its own");
	assert_exit(
		run_shell("cd %s && mkdir kfdprof && ln -s \"$TEST_ROCM\" kfdprof/rocm-1", cache),
		0);
	/* A sanitizer would bring in the system's C++ library, which is too old for that ROCr. */
	assert_exit(run_shell("LD_PRELOAD=\"$LD_PRELOAD $(ls \"$TEST_ROCM\"/lib/libstdc++.so.6)\" "
			      "KFDPROF_HSAKMT=/nonexistent ROCM_PATH= XDG_CACHE_HOME=%s " MONITOR
			      "--count 1 -e SQ_WAVES",
			      cache),
		    0);
}

TEST(the_metrics_file_is_replaced_not_rewritten)
{
	const char *folder = scratch_dir(), *path = text_of("%s/real.prom", folder);
	struct stat status;

	boot(.machine = "mi210");
	write_text_file(path, "old\n");
	assert_exit(run_shell("cd %s && chmod 640 real.prom && ln real.prom held && "
			      "ln -s real.prom link && " MONITOR
			      "--count 2 -q -e SQ_WAVES --prometheus link",
			      folder),
		    0);
	assert_string_equal(read_whole_file(text_of("%s/held", folder), NULL), "old\n");
	assert_true(file_has(path, "kfdprof_up{"));
	assert_int_equal(stat(path, &status), 0);
	assert_int_equal(status.st_mode & 0777, 0640);
	assert_string_equal(run_shell("ls -A %s", folder).out, "held\nlink\nreal.prom\n");
}

TEST(mistakes_are_explained_before_any_device_is_taken)
{
	static const struct {
		const char *arguments, *message;
		int status;
	} cases[] = {
		{ "", "-e", 2 },
		{ "-e SQ_WAVES --interval 0", "--interval", 2 },
		{ "-e SQ_WAVES --count x", "--count", 2 },
		{ "-e SQ_WAVES ./app", "arguments", 2 },
		{ "-e SQ_WAVES --gpu 99", "99", 1 },
		{ "-e GRBM_COUNT,SQ_WAVEZ", "SQ_WAVES", 1 },
		{ "-e SQ_WAVES,GRBM:64", "no event 64", 1 },
		{ "-e SQ_WAVES --prometheus /nonexistent/x.prom", "No such file", 1 },
		{ "-e SQ_WAVES --prometheus .", "not a regular file", 1 },
	};

	boot(.machine = "mi210");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct outcome run = run_shell(MONITOR "--count 1 %s", cases[i].arguments);

		assert_exit(run, cases[i].status);
		assert_contains(run.err, cases[i].message);
		assert_string_equal(run.out, "");
	}
	assert_int_equal(fakekfd_count_calls("open.kfd"), 0);
}

TEST(it_fails_when_it_can_count_or_print_nothing)
{
	boot(.machine = "mi210");
	assert_exit(run_shell(MONITOR "-e SQ_WAVES >/dev/full"), 1);
	assert_int_equal(fakekfd_foreign_lock(0, true), 0);
	assert_exit(run_shell(MONITOR "-e SQ_WAVES --wait 20"), 1);
	assert_int_equal(fakekfd_reset(&(struct fakekfd_opts){ .size = sizeof(struct fakekfd_opts),
							       .driver = "none" },
				       NULL),
			 0);
	assert_exit(run_shell(MONITOR "-e SQ_WAVES"), 1);
}

#define daemon_test(name) cmocka_unit_test_teardown(name, kill_daemon)

int main(void)
{
	const struct CMUnitTest tests[] = {
		daemon_test(it_counts_the_waves_of_another_process_once),
		cmocka_unit_test(passes_share_each_sample_under_one_ptl_hold),
		daemon_test(a_pause_lets_partitions_be_switched),
		daemon_test(it_carries_on_after_a_gpu_reset),
		daemon_test(a_killed_worker_is_replaced_and_a_killed_parent_leaves_nothing),
		cmocka_unit_test(bad_gpus_do_not_affect_the_rest),
		cmocka_unit_test(each_gpu_counts_the_names_that_it_has),
		cmocka_unit_test(sixty_four_partitions_are_counted),
		cmocka_unit_test(a_blind_reading_says_so),
		daemon_test(a_radeon_gets_stable_power_only_on_request),
		daemon_test(it_programs_its_events_again_after_an_intruder),
		cmocka_unit_test(ptl_firmware_that_refuses_is_not_asked_again),
		cmocka_unit_test(it_falls_back_on_rocr),
		cmocka_unit_test(it_finds_a_fetched_rocm_unaided),
		cmocka_unit_test(the_metrics_file_is_replaced_not_rewritten),
		cmocka_unit_test(mistakes_are_explained_before_any_device_is_taken),
		cmocka_unit_test(it_fails_when_it_can_count_or_print_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
