// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <kfdprof/hold.h>

#include "tests/support/machine.h"

static struct kfdprof_error error;
static const struct kfdprof_lock_opts forced = { .size = sizeof(forced), .force = true };

/* What another profiler in this process would send to the default driver. */
static int other_code_locks(uint32_t lock)
{
	uint32_t args[10] = { 0, 0, fake_state(0).gpu_id, lock, lock };
	auto_close int fd = open("/dev/kfd", O_RDWR | O_CLOEXEC);

	return ioctl(fd, 0xc0284b86, args) ? -errno : 0;
}

TEST(every_driver_gives_its_own_answer)
{
	static const struct {
		const char *driver, *request;
		int lock, forced_lock, ptl;
	} cases[] = {
		{ "mainline-6.12", NULL, -ENOTTY, -ENOTTY, -ENOTTY },
		{ "mainline-7.2", "0xc0104b28", -EDEADLK, 0, 0 },
		{ "mainline-7.3", "0xc0104b28", -EDEADLK, 0, 0 },
		{ "mainline-next", "0xc0104b28", -EDEADLK, -ESRCH, 0 },
		{ "dkms-1.18", "0xc0284b86", 0, 0, -ENOTTY },
		{ "dkms-1.22", "0xc0284b86", 0, 0, 0 },
		{ "dkms-1.23", "0xc0284b28", -EDEADLK, 0, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kfdprof_gpu *gpu = boot_gpu(.driver = cases[i].driver, .ptl = true);

		assert_int_equal(kfdprof_lock(gpu, NULL, NULL), cases[i].lock);
		assert_int_equal(fakekfd_count_calls("profiler.pmc"), !cases[i].lock);
		assert_int_equal(kfdprof_lock(gpu, &forced, NULL), cases[i].forced_lock);
		assert_int_equal(fake_state(0).lock_owner, cases[i].forced_lock ? 0 : getpid());
		assert_int_equal(kfdprof_ptl_hold(gpu, NULL), cases[i].ptl);
		if (cases[i].request) {
			assert_false(fake_state(0).ptl_running);
			assert_true(
				fakekfd_count_calls(text_of("pmc request=%s", cases[i].request)));
		}
		close_booted();
		assert_int_equal(fake_state(0).lock_owner, 0);
		assert_int_equal(fake_state(0).ptl_holds, 0);
		assert_int_equal(fakekfd_count_calls("4b27"), 0);
	}
}

TEST(each_failure_keeps_its_meaning)
{
	struct kfdprof_gpu *gpu = boot_gpu(.unprivileged = true, .ptl = true);

	assert_int_equal(kfdprof_lock(gpu, NULL, &error), -EPERM);
	assert_contains(error.message, "CAP_PERFMON");
	assert_ok(kfdprof_ptl_hold(gpu, &error), error);

	gpu = boot_gpu(.driver = "mainline-7.2");
	assert_int_equal(kfdprof_ptl_hold(gpu, NULL), -EOPNOTSUPP);
	assert_int_equal(fakekfd_count_calls("profiler.ptl"), 0);
	assert_int_equal(kfdprof_ptl_release(gpu, NULL), -EINVAL);
	assert_int_equal(kfdprof_unlock(gpu, NULL), -EINVAL);

	gpu = boot_gpu();
	assert_int_equal(fakekfd_foreign_lock(0, true), 0);
	assert_int_equal(kfdprof_lock(gpu, NULL, NULL), -EBUSY);
	assert_int_equal(kfdprof_lock(boot_gpu(.settings = "kfd_node=missing"), NULL, NULL),
			 -ENODEV);
	assert_int_equal(kfdprof_lock(boot_gpu(.settings = "kfd_node=denied"), NULL, NULL),
			 -EACCES);
}

TEST(interruptions_are_retried_but_not_for_ever)
{
	struct kfdprof_gpu *gpu = boot_gpu(.ptl = true);

	fake_fault("profiler.pmc=EINTR@1-3");
	assert_ok(kfdprof_lock(gpu, NULL, &error), error);
	fake_fault("profiler.ptl=EAGAIN@1+");
	assert_int_equal(kfdprof_ptl_hold(gpu, NULL), -EAGAIN);
}

TEST(a_firmware_failure_is_not_retried_and_leaves_nothing)
{
	struct kfdprof_gpu *gpu = boot_gpu(.ptl = true);

	fake_fault("profiler.ptl=EIO");
	assert_int_equal(kfdprof_ptl_hold(gpu, NULL), -EIO);
	assert_int_equal(fakekfd_count_calls("profiler.ptl"), 1);
	assert_int_equal(kfdprof_ptl_release(gpu, NULL), -EINVAL);
	fake_fault("profiler.pmc=EIO");
	assert_int_equal(kfdprof_lock(gpu, NULL, NULL), -EIO);
	assert_int_equal(fakekfd_count_calls("lock=0"), 1);
}

TEST(nested_holds_switch_ptl_once_each_way)
{
	struct kfdprof_gpu *gpu = boot_gpu(.ptl = true);

	assert_ok(kfdprof_lock(gpu, NULL, &error), error);
	for (int group = 0; group < 3; group++) {
		assert_ok(kfdprof_ptl_hold(gpu, &error), error);
		assert_ok(kfdprof_ptl_release(gpu, &error), error);
		assert_int_equal(kfdprof_ptl_state(gpu), KFDPROF_PTL_OFF);
	}
	assert_ok(kfdprof_unlock(gpu, &error), error);
	assert_int_equal(kfdprof_ptl_state(gpu), KFDPROF_PTL_ON);
	assert_int_equal(fake_state(0).ptl_transitions, 2);
}

/* Random calls through two handles and four partitions. Only the sums of the references count. */
static void play_holds(const char *machine, uint64_t seed)
{
	struct kfdprof *handles[2] = { boot(.machine = machine, .gpus = 1, .ptl = true) };
	unsigned int partitions = kfdprof_gpu_count(handles[0]), refs[2][4][2] = {}, sums[2] = {};
	unsigned int needed_transitions = 0;

	assert_ok(kfdprof_open(NULL, &handles[1], &error), error);
	for (int step = 0; step < 2000; step++) {
		unsigned int h = random_below(&seed, 2), p = random_below(&seed, partitions);
		unsigned int ptl = random_below(&seed, 2), *count = &refs[h][p][ptl];
		struct kfdprof_gpu *gpu = kfdprof_gpu_at(handles[h], p);
		bool was_off = sums[0] || sums[1];

		if (sums[ptl] < 3 && random_below(&seed, 4 * partitions) == 0) {
			assert_ok(ptl ? kfdprof_ptl_hold(gpu, &error)
				      : kfdprof_lock(gpu, NULL, &error),
				  error);
			++*count, sums[ptl]++;
		} else if (*count) {
			assert_ok(ptl ? kfdprof_ptl_release(gpu, &error)
				      : kfdprof_unlock(gpu, &error),
				  error);
			--*count, sums[ptl]--;
			/* With one partition, the unlock clears the only flag that we have. */
			needed_transitions +=
				partitions == 1 && !ptl && !sums[0] && sums[1] ? 2 : 0;
		}
		needed_transitions += was_off != (sums[0] || sums[1]);
		assert_int_equal(fake_state(0).lock_owner, sums[0] ? getpid() : 0);
		assert_int_equal(fake_state(0).ptl_running, !sums[0] && !sums[1]);
		assert_int_equal(fake_state(0).ptl_transitions, needed_transitions);
	}
	assert_true(needed_transitions > 20);
	kfdprof_close(handles[1]);
	close_booted();
	assert_int_equal(fake_state(0).lock_owner, 0);
	assert_true(fake_state(0).ptl_running);
}

TEST(kernel_state_follows_the_references)
{
	play_holds("mi300x", 1);
	play_holds("mi308x-cpx", 2);
}

TEST(a_borrowed_lock_and_its_ptl_hold_are_left_to_their_owner)
{
	for (int ptl_first = 0; ptl_first < 2; ptl_first++) {
		struct kfdprof_gpu *gpu = boot_gpu(.ptl = true);

		assert_int_equal(other_code_locks(1), 0);
		if (ptl_first)
			assert_ok(kfdprof_ptl_hold(gpu, &error), error);
		assert_ok(kfdprof_lock(gpu, NULL, &error), error);
		assert_ok(kfdprof_ptl_hold(gpu, &error), error);
		assert_ok(kfdprof_unlock(gpu, &error), error);
		close_booted();
		assert_int_equal(fake_state(0).lock_owner, getpid());
		assert_false(fake_state(0).ptl_running);
		assert_int_equal(other_code_locks(0), 0);
		assert_true(fake_state(0).ptl_running);
	}
}

TEST(a_lock_that_its_lender_dropped_becomes_ours)
{
	struct kfdprof_gpu *gpu = boot_gpu(.ptl = true);

	assert_int_equal(other_code_locks(1), 0);
	assert_ok(kfdprof_lock(gpu, NULL, &error), error);
	assert_int_equal(other_code_locks(0), 0);
	assert_ok(kfdprof_ptl_hold(gpu, &error), error);
	assert_ok(kfdprof_ptl_release(gpu, &error), error);
	assert_true(fake_state(0).ptl_running);
	assert_ok(kfdprof_lock(gpu, NULL, &error), error);
	assert_int_equal(fake_state(0).lock_owner, getpid());
	close_booted();
	assert_int_equal(fake_state(0).lock_owner, 0);
}

static int act_as_child(void *gpu)
{
	bool owns_nothing = kfdprof_unlock(gpu, NULL) == -EINVAL &&
			    kfdprof_ptl_release(gpu, NULL) == -EINVAL &&
			    kfdprof_power_release(gpu, NULL) == -EINVAL &&
			    kfdprof_lock(gpu, NULL, NULL) == -EBUSY;

	close_booted();
	return !owns_nothing;
}

TEST(a_child_neither_owns_nor_releases_its_parents_holds)
{
	struct kfdprof_gpu *gpu = boot_gpu(.ptl = true);

	assert_ok(kfdprof_lock(gpu, NULL, &error), error);
	assert_ok(kfdprof_ptl_hold(gpu, &error), error);
	assert_ok(kfdprof_power_hold(gpu, &error), error);
	assert_int_equal(exit_status_of(act_as_child, gpu), 0);
	assert_int_equal(fake_state(0).lock_owner, getpid());
	assert_false(fake_state(0).ptl_running);
	assert_string_equal(fake_state(0).perf_level, "profile_standard");
}

/* Locks, leaves a child that lives until @life is closed, and waits to be killed. */
_Noreturn static void own_lock(struct kfdprof_gpu *gpu, int life)
{
	char byte = (char)kfdprof_lock(gpu, NULL, NULL);

	if (fork() == 0)
		_exit(write(life, &byte, 1) != 1 || read(life, &byte, 1) < 0);
	for (;;)
		pause();
}

TEST(a_killed_owner_frees_the_lock_although_its_child_lives)
{
	const struct kfdprof_lock_opts patient = { .size = sizeof(patient), .wait_ms = 60000 };
	struct kfdprof_gpu *gpu = boot_gpu(.settings = "late_release_ms=50");
	char owner_error;
	pid_t owner;
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	owner = fork();
	if (!owner) {
		close(ends[0]);
		own_lock(gpu, ends[1]);
	}
	close(ends[1]);
	assert_int_equal(read(ends[0], &owner_error, 1), 1);
	assert_int_equal(owner_error, 0);
	assert_int_equal(kfdprof_lock(gpu, NULL, NULL), -EBUSY);
	kill(owner, SIGKILL);
	waitpid(owner, NULL, 0);
	assert_ok(kfdprof_lock(gpu, &patient, &error), error);
	close(ends[0]);
}

static void *churn(void *gpu)
{
	for (int round = 0; round < 200; round++)
		if (kfdprof_lock(gpu, NULL, NULL) || kfdprof_ptl_hold(gpu, NULL) ||
		    kfdprof_ptl_release(gpu, NULL) || kfdprof_unlock(gpu, NULL))
			return gpu;
	return NULL;
}

TEST(threads_share_the_holds)
{
	struct kfdprof *handle = boot(.machine = "mi300x-cpx", .gpus = 1, .ptl = true);
	pthread_t threads[8];
	void *failed;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, churn, kfdprof_gpu_at(handle, i / 2));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], &failed);
		assert_null(failed);
	}
	assert_int_equal(fake_state(0).lock_owner, 0);
	assert_true(fake_state(0).ptl_running);
}

static int hold_power(void *gpu)
{
	return -kfdprof_power_hold(gpu, NULL);
}

TEST(the_power_state_is_counted_and_restored)
{
	struct kfdprof_gpu *gpu = boot_gpu(.machine = "rx9070xt", .unprivileged = true);
	char level[KFDPROF_POWER_LEVEL_SIZE];

	assert_true(kfdprof_clocks_gated(gpu));
	assert_ok(kfdprof_power_hold(gpu, &error), error);
	assert_ok(kfdprof_power_hold(gpu, &error), error);
	assert_int_equal(exit_status_of(hold_power, gpu), EBUSY);
	assert_ok(kfdprof_power_release(gpu, &error), error);
	assert_false(kfdprof_clocks_gated(gpu));
	assert_ok(kfdprof_power_release(gpu, &error), error);
	assert_ok(kfdprof_power_level(gpu, level, &error), error);
	assert_string_equal(level, "auto");
	assert_int_equal(fakekfd_count_calls("open.kfd"), 0);
}

TEST(a_level_that_could_not_be_restored_is_left_alone)
{
	struct kfdprof_gpu *gpu = boot_gpu(.machine = "rx9070xt", .settings = "perf_level=manual");

	assert_int_equal(kfdprof_power_hold(gpu, &error), -EBUSY);
	assert_contains(error.message, "'manual'");
	assert_string_equal(fake_state(0).perf_level, "manual");
}

TEST(a_failed_lock_leaves_an_earlier_one_alone)
{
	struct kfdprof_gpu *gpu = boot_gpu();

	assert_ok(kfdprof_lock(gpu, NULL, &error), error);
	fake_fault("profiler.pmc=EIO");
	assert_int_equal(kfdprof_lock(gpu, NULL, NULL), -EIO);
	assert_int_equal(fake_state(0).lock_owner, getpid());

	gpu = boot_gpu();
	assert_int_equal(other_code_locks(1), 0);
	fake_fault("profiler.pmc=EINTR@1-1000");
	assert_int_equal(kfdprof_lock(gpu, NULL, NULL), -EINTR);
	assert_int_equal(fake_state(0).lock_owner, getpid());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_driver_gives_its_own_answer),
		cmocka_unit_test(each_failure_keeps_its_meaning),
		cmocka_unit_test(interruptions_are_retried_but_not_for_ever),
		cmocka_unit_test(a_firmware_failure_is_not_retried_and_leaves_nothing),
		cmocka_unit_test(nested_holds_switch_ptl_once_each_way),
		cmocka_unit_test(kernel_state_follows_the_references),
		cmocka_unit_test(a_borrowed_lock_and_its_ptl_hold_are_left_to_their_owner),
		cmocka_unit_test(a_lock_that_its_lender_dropped_becomes_ours),
		cmocka_unit_test(a_child_neither_owns_nor_releases_its_parents_holds),
		cmocka_unit_test(a_killed_owner_frees_the_lock_although_its_child_lives),
		cmocka_unit_test(threads_share_the_holds),
		cmocka_unit_test(the_power_state_is_counted_and_restored),
		cmocka_unit_test(a_level_that_could_not_be_restored_is_left_alone),
		cmocka_unit_test(a_failed_lock_leaves_an_earlier_one_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
