// SPDX-License-Identifier: MIT
/* libhsakmt can be started once in a process, so each case runs this program afresh. */
#include <kfdprof/fakekfd_gpu.h>
#include <kfdprof/kmt.h>

#include "tests/hsa_glue/queue_checks.h"
#include "tests/support/machine.h"
#include "tests/support/rocm.h"

#define DEBIAN "KFDPROF_HSAKMT=libhsakmt.so.1"

/* Uses the last GPU. */
static int use_queue(void)
{
	struct fakekfd_gpu_activity activity;
	struct kfdprof_queue *queue;
	struct kfdprof_error error;
	struct kfdprof *handle;
	struct kfdprof_gpu *gpu;

	assert_ok(kfdprof_open(NULL, &handle, &error), error);
	gpu = kfdprof_gpu_at(handle, kfdprof_gpu_count(handle) - 1);
	for (int round = 0; round < 2; round++) {
		if (kfdprof_kmt_queue_open(gpu, &queue, &error)) {
			printf("%s after %d opens: %s\n", strerrorname_np(-error.code),
			       fakekfd_count_calls("open.kfd"), error.message);
			kfdprof_close(handle);
			return 3;
		}
		check_queue(queue);
		kfdprof_kmt_queue_close(queue);
		assert_int_equal(fake_state(fakekfd_gpu_count() - 1).queues, 0);
		assert_int_equal(fakekfd_reset_gpu(fakekfd_gpu_count() - 1), 0);
	}
	assert_int_equal(fakekfd_gpu_activity(kfdprof_gpu_info(gpu)->gpu_id, &activity), 0);
	assert_true(activity.streams >= 800);
	kfdprof_close(handle);
	return 0;
}

static struct outcome run_on(const char *environment, const char *machine)
{
	return run_shell("%s fakekfd --machine %s -- %s use", environment, machine,
			 build_path("tests/hsa_glue/test_kmt"));
}

TEST(the_system_s_serves_a_gpu_that_it_knows)
{
	assert_exit(run_on(DEBIAN, "mi210 --gpus 3 --set hidden=2"), 0);
}

TEST(rocm_s_archive_serves_newer_gpus)
{
	if (access(build_path("lib/libkfdprof-hsakmt.so"), F_OK))
		skip_because("needs ROCm's libhsakmt.a");
	assert_exit(run_on("", "mi300x"), 0);
	assert_exit(run_on("", "mi300x-cpx --gpus 1"), 0);
	assert_exit(run_on("", "rx7900xtx"), 0);
	assert_exit(run_on("", "rx9070xt"), 0);
}

TEST(one_that_is_too_old_or_absent_is_refused_before_anything_is_opened)
{
	struct outcome old = run_on(DEBIAN, "mi450");

	assert_exit(old, 3);
	assert_contains(old.out, "ELIBBAD after 0 opens: libhsakmt (");
	assert_contains(old.out, "too old for gfx1250");
	assert_contains(run_on("KFDPROF_HSAKMT=/nowhere.so", "mi210").out, "ELIBACC after 0 opens");
	assert_contains(run_on("KFDPROF_HSAKMT=libm.so.6", "mi210").out, "something else");
}

int main(int argc, char **argv unused_arg)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_system_s_serves_a_gpu_that_it_knows),
		cmocka_unit_test(rocm_s_archive_serves_newer_gpus),
		cmocka_unit_test(
			one_that_is_too_old_or_absent_is_refused_before_anything_is_opened),
	};

	setenv("CMOCKA_TEST_ABORT", argc > 1 ? "1" : "0", true); /* or failures would be silent */
	return argc > 1 ? use_queue() : cmocka_run_group_tests(tests, NULL, NULL);
}
