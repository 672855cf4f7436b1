// SPDX-License-Identifier: MIT
/* The device lock, and the life of the KFD process that owns it. */
#include <pthread.h>

#include "tests/fakekfd/driver/wire.h"
#include "tests/support/raw_queue.h"

static const char *const drivers[] = { "mainline-7.2", "mainline-7.3", "dkms-1.18", "dkms-1.22",
				       "dkms-1.23" };

#define for_each_driver(i) for (size_t i = 0; (i) < ARRAY_SIZE(drivers); (i)++)

static int lock(void)
{
	return pmc(gpu_id(0), 1, 1);
}

static int unlock(void)
{
	return pmc(gpu_id(0), 0, 0);
}

static int lock_sibling(void)
{
	return pmc(gpu_id(1), 1, 1);
}

TEST(permission_is_checked_first)
{
	for_each_driver(i) {
		start(.driver = drivers[i], .unprivileged = true);
		assert_int_equal(pmc(0, 1, 1), EPERM);
		assert_int_equal(lock(), EPERM);
		assert_int_equal(unlock(), EPERM);
		fake_set("privileged=yes user_namespace=yes");
		assert_int_equal(lock(), EPERM);
	}
}

TEST(the_gpu_is_checked_next)
{
	for_each_driver(i) {
		start(.driver = drivers[i]);
		assert_int_equal(pmc(0, 1, 1), EINVAL);
		assert_int_equal(pmc(gpu_id(0) + 1, 1, 1), EINVAL);
		assert_int_equal(fake_state(0).lock_owner, 0);
	}
}

TEST(the_cgroup_counts_as_it_was_at_the_first_open)
{
	start(.settings = "hidden=1");
	fake_set("hidden=");
	assert_int_equal(lock(), EINVAL);
	assert_int_equal(in_other(lock), 0);
}

TEST(ownership)
{
	for_each_driver(i) {
		start(.driver = drivers[i]);
		assert_int_equal(unlock(), EINVAL);
		assert_int_equal(pmc(gpu_id(0), 2, 1), EINVAL);
		assert_int_equal(lock(), 0);
		assert_int_equal(fake_state(0).lock_owner, getpid());
		assert_int_equal(lock(), EALREADY);
		assert_int_equal(pmc(gpu_id(0), 2, 1), EINVAL);
		assert_int_equal(in_other(lock), EBUSY);
		assert_int_equal(in_other(unlock), EINVAL);
		assert_int_equal(unlock(), 0);
		assert_int_equal(in_other(lock), 0);
	}
}

TEST(partitions_share_a_lock_and_cards_do_not)
{
	start(.machine = "mi308x-cpx", .gpus = 2);
	assert_int_equal(lock(), 0);
	assert_int_equal(lock_sibling(), EALREADY);
	assert_int_equal(in_other(lock_sibling), EBUSY);
	assert_true(fake_state(0).perfcount);
	assert_false(fake_state(1).perfcount);
	assert_int_equal(pmc(gpu_id(4), 1, 1), 0);
}

TEST(perfcount_is_applied_only_on_success)
{
	start();
	assert_int_equal(pmc(gpu_id(0), 1, 2), 0);
	assert_false(fake_state(0).perfcount);
	assert_int_equal(lock(), EALREADY);
	assert_false(fake_state(0).perfcount);
	assert_int_equal(pmc(gpu_id(0), 0, 1), 0);
	assert_true(fake_state(0).perfcount);
	assert_int_equal(fake_state(0).lock_owner, 0);
}

TEST(a_foreign_owner)
{
	start(.unprivileged = true);
	assert_int_equal(fakekfd_foreign_lock(0, true), 0);
	assert_int_equal(fake_state(0).lock_owner, FAKEKFD_FOREIGN_PID);
	fake_set("privileged=yes");
	assert_int_equal(lock(), EBUSY);
	assert_int_equal(fakekfd_foreign_lock(0, false), 0);
	assert_int_equal(lock(), 0);
	assert_int_equal(fakekfd_foreign_lock(0, true), -EBUSY);
	assert_int_equal(fakekfd_foreign_lock(1, true), -EINVAL);
}

TEST(close_releases_nothing)
{
	start();
	assert_int_equal(lock(), 0);
	close(kfd);
	kfd = -1;
	assert_int_equal(in_other(lock), EBUSY);
	kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	assert_int_equal(lock(), EALREADY);
}

TEST(a_killed_owner_frees_the_lock_and_its_hold)
{
	struct other owner;

	start(.ptl = true);
	owner = start_other(lock);
	assert_int_equal(owner.result, 0);
	assert_int_equal(fake_state(0).lock_owner, owner.pid);
	assert_int_equal(fake_state(0).kfd_processes, 2);
	assert_int_equal(lock(), EBUSY);
	kill_other(owner);
	assert_string_equal(show(CARD0 "ptl/ptl_enable"), "enabled");
	assert_false(fake_state(0).perfcount);
	assert_int_equal(fake_state(0).kfd_processes, 1);
	assert_int_equal(lock(), 0);
}

TEST(release_can_be_late)
{
	start(.settings = "late_release_ms=3600000");
	assert_int_equal(in_other(lock), 0);
	assert_int_equal(lock(), EBUSY);
	fake_set("late_release_ms=0");
	assert_int_equal(lock(), 0);
}

TEST(an_exit_switches_counting_off_on_the_first_node_only)
{
	start(.machine = "mi308x-cpx", .gpus = 2);
	assert_int_equal(in_other(lock_sibling), 0);
	assert_int_equal(fake_state(1).lock_owner, 0);
	assert_true(fake_state(1).perfcount);
}

static int lifeline[2], farewell[2];

/* Leaves a child with the descriptor, which closes it when the lifeline ends. */
static int lock_and_fork(void)
{
	int err = lock();
	char byte;

	close(lifeline[1]);
	if (!fork()) {
		if (!read(lifeline[0], &byte, 1))
			close(kfd);
		_exit(write(farewell[1], "", 1) != 1);
	}
	return err;
}

TEST(an_inherited_descriptor_keeps_a_dead_owners_lock)
{
	char byte;

	start();
	assert_int_equal(pipe(lifeline) || pipe(farewell), 0);
	assert_int_equal(in_other(lock_and_fork), 0);
	assert_int_equal(lock(), EBUSY);
	close(lifeline[1]);
	assert_int_equal(read(farewell[0], &byte, 1), 1);
	assert_int_equal(lock(), 0);
}

static int lock_and_exec(void *flags)
{
	kfd = open("/dev/kfd", O_RDWR | *(int *)flags);
	if (!lock())
		execlp("grep", "grep", "-qx", "enabled", CARD0 "ptl/ptl_enable", NULL);
	return 2;
}

TEST(exec_releases_unless_the_descriptor_survives)
{
	start(.ptl = true);
	assert_int_equal(exit_status_of(lock_and_exec, &(int){ O_CLOEXEC }), 0);
	assert_int_equal(exit_status_of(lock_and_exec, &(int){ 0 }), 1);
}

static int contend(void *context unused_arg)
{
	kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	for (int wins = 0, err; wins < 50; wins += !err) {
		err = lock();
		if (err ? err != EBUSY : fake_state(0).lock_owner != getpid() || unlock())
			return 1;
		sched_yield();
	}
	return 0;
}

static void *fork_a_contender(void *status)
{
	*(int *)status = exit_status_of(contend, NULL);
	return NULL;
}

TEST(processes_forked_from_threads_take_turns)
{
	pthread_t threads[3];
	int statuses[3];

	start(.ptl = true);
	for (int i = 0; i < 3; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, fork_a_contender, &statuses[i]),
				 0);
	for (int i = 0; i < 3; i++) {
		pthread_join(threads[i], NULL);
		assert_int_equal(statuses[i], 0);
	}
	assert_int_equal(fake_state(0).ptl_transitions, 3 * 50 * 2);
}

TEST(version_2_needs_a_vm_and_has_clock_holds)
{
	start(.machine = "rx9070xt", .driver = "mainline-next");
	assert_int_equal(lock(), ENODEV);
	assert_int_equal(pmc(gpu_id(0), 0, 1), ENODEV);
	acquire_vm(0);
	assert_int_equal(lock(), 0);
	assert_int_equal(pmc(gpu_id(0), 0, 1), 0);
	assert_int_equal(fake_state(0).lock_owner, getpid());
	assert_int_equal(unlock(), 0);
	assert_int_equal(fake_state(0).lock_owner, 0);
	fake_set("privileged=no");
	assert_int_equal(unlock(), 0); /* drops the clock hold */
	assert_int_equal(unlock(), EPERM);
	assert_int_equal(pmc(gpu_id(0), 0, 1), 0);
	assert_int_equal(pmc(0, 0, 1), EINVAL);
	fake_set("virtual_function=yes");
	assert_int_equal(pmc(gpu_id(0), 0, 1), EOPNOTSUPP);

	start(.driver = "mainline-next");
	acquire_vm(0);
	assert_int_equal(pmc(gpu_id(0), 0, 1), EOPNOTSUPP);
}

/* Run under a launcher of its own, since a deadlock fails the run. */
static int meet_a_queue(const char *when)
{
	struct other owner = { 0 };
	struct raw_queue *queue;

	start(.driver = getenv("DRIVER"), .settings = getenv("SETTINGS"));
	if (!strcmp(when, "exit"))
		owner = start_other(lock);
	queue = raw_queue_open(0);
	if (owner.pid)
		kill_other(owner);
	else
		exit_status_of(contend, NULL);
	raw_queue_close(queue);
	return 0;
}

static void expect_deadlock(const char *environment, const char *when, bool expected)
{
	struct outcome run =
		run_shell("%s fakekfd -- %s %s", environment, program_invocation_name, when);

	assert_exit(run, expected);
	assert_int_equal(!!strstr(run.err, "would deadlock"), expected);
}

TEST(a_deadlock_fails_the_run)
{
	expect_deadlock("DRIVER=mainline-7.2", "lock", true);
	expect_deadlock("DRIVER=mainline-7.3", "exit", true);
	expect_deadlock("DRIVER=dkms-1.23", "lock", true);
	expect_deadlock("DRIVER=dkms-1.22", "lock", false);
	expect_deadlock("SETTINGS=deadlock=yes", "lock", true);
	expect_deadlock("DRIVER=mainline-7.3 SETTINGS=deadlock=no", "exit", false);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(permission_is_checked_first),
		cmocka_unit_test(the_gpu_is_checked_next),
		cmocka_unit_test(the_cgroup_counts_as_it_was_at_the_first_open),
		cmocka_unit_test(ownership),
		cmocka_unit_test(partitions_share_a_lock_and_cards_do_not),
		cmocka_unit_test(perfcount_is_applied_only_on_success),
		cmocka_unit_test(a_foreign_owner),
		cmocka_unit_test(close_releases_nothing),
		cmocka_unit_test(a_killed_owner_frees_the_lock_and_its_hold),
		cmocka_unit_test(release_can_be_late),
		cmocka_unit_test(an_exit_switches_counting_off_on_the_first_node_only),
		cmocka_unit_test(an_inherited_descriptor_keeps_a_dead_owners_lock),
		cmocka_unit_test(exec_releases_unless_the_descriptor_survives),
		cmocka_unit_test(processes_forked_from_threads_take_turns),
		cmocka_unit_test(version_2_needs_a_vm_and_has_clock_holds),
		cmocka_unit_test(a_deadlock_fails_the_run),
	};

	return argc > 1 ? meet_a_queue(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
