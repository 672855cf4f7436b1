// SPDX-License-Identifier: MIT
/* PTL: the hold, the flag that it shares with the lock, and the sysfs files. */
#include "tests/fakekfd/driver/wire.h"

#define ENABLE CARD0 "ptl/ptl_enable"
#define FORMAT CARD0 "ptl/ptl_format"

static int hold(void)
{
	return ptl(gpu_id(0), 0);
}

static int drop(void)
{
	return ptl(gpu_id(0), 1);
}

static bool running(void)
{
	assert_string_equal(show(ENABLE), fake_state(0).ptl_running ? "enabled" : "disabled");
	return fake_state(0).ptl_running;
}

TEST(without_the_hardware)
{
	start(.driver = "mainline-7.2");
	assert_int_equal(ptl(0, 0), EINVAL);
	assert_int_equal(hold(), EOPNOTSUPP);
	assert_int_equal(drop(), 0);
	start(.driver = "mainline-7.3");
	assert_int_equal(ptl(0, 1), EINVAL);
	assert_int_equal(hold(), EOPNOTSUPP);
	assert_int_equal(drop(), EOPNOTSUPP);
	assert_int_equal(access(CARD0 "ptl", F_OK), -1);
}

TEST(holds_do_not_nest_and_need_no_capability)
{
	start(.driver = "mainline-7.3", .ptl = true, .unprivileged = true);
	assert_int_equal(drop(), 0);
	assert_true(running());
	assert_int_equal(hold() || hold(), 0);
	assert_false(running());
	assert_int_equal(ptl(gpu_id(0), 7), 0);
	assert_true(running());
	assert_int_equal(fake_state(0).ptl_transitions, 2);
}

TEST(holds_are_counted_over_processes)
{
	struct other other;

	start(.ptl = true);
	other = start_other(hold);
	assert_int_equal(hold(), 0);
	assert_int_equal(fake_state(0).ptl_holds, 2);
	assert_int_equal(drop(), 0);
	assert_false(running());
	kill_other(other);
	assert_true(running());
	assert_int_equal(fake_state(0).ptl_transitions, 2);
}

TEST(the_lock_uses_the_same_flag)
{
	start(.ptl = true);
	assert_int_equal(pmc(gpu_id(0), 1, 1), 0);
	assert_false(running());
	assert_int_equal(drop(), 0);
	assert_true(running());
	assert_int_equal(hold() || pmc(gpu_id(0), 0, 0), 0);
	assert_true(running());
}

TEST(unlocking_through_a_sibling_leaves_the_hold)
{
	start(.machine = "mi308x-cpx", .gpus = 2, .ptl = true);
	assert_int_equal(pmc(gpu_id(0), 1, 1) || pmc(gpu_id(1), 0, 0), 0);
	assert_int_equal(fake_state(0).lock_owner, 0);
	assert_false(running());
	assert_true(fake_state(4).ptl_running);
}

TEST(a_firmware_failure_rolls_the_hold_back_but_not_the_lock)
{
	start(.driver = "mainline-7.3", .ptl = true);
	fake_fault("ptl_firmware=EIO@1-2");
	assert_int_equal(hold(), EIO);
	assert_int_equal(fake_state(0).ptl_holds, 0);
	assert_int_equal(pmc(gpu_id(0), 1, 1), EIO);
	assert_int_equal(fake_state(0).lock_owner, getpid());
	assert_false(fake_state(0).perfcount);
	assert_true(running());
}

TEST(at_1_18_only_the_lock_switches_it)
{
	start(.driver = "dkms-1.18", .ptl = true);
	assert_int_equal(hold(), EINVAL);
	assert_int_equal(pmc(gpu_id(0), 1, 1), 0);
	assert_false(running());
	assert_int_equal(pmc(gpu_id(0), 0, 0), 0);
	assert_true(running());
	fake_fault("ptl_firmware=EIO");
	assert_int_equal(pmc(gpu_id(0), 1, 1), 0);
	assert_true(running());
}

TEST(a_gpu_reset_makes_holds_stale)
{
	start(.ptl = true);
	assert_int_equal(hold(), 0);
	assert_int_equal(fakekfd_reset_gpu(0), 0);
	assert_int_equal(hold(), 0);
	assert_true(running());
	assert_int_equal(drop() || hold(), 0);
	assert_false(running());
}

TEST(the_sysfs_bit)
{
	start(.settings = "ptl=off");
	assert_int_equal(hold() || drop(), 0);
	assert_false(running());
	assert_int_equal(store(ENABLE, "maybe"), EINVAL);
	assert_int_equal(hold() || store(ENABLE, "enabled\n"), 0);
	assert_false(running());
	assert_int_equal(drop(), 0);
	assert_true(running());
	assert_int_equal(store(ENABLE, "0"), 0);
	assert_false(running());
	fake_set("privileged=no");
	assert_int_equal(store(ENABLE, "1"), EACCES);
}

TEST(off_for_good)
{
	start(.settings = "ptl=never");
	assert_string_equal(show(ENABLE), "permanently disabled");
	assert_int_equal(store(ENABLE, "2"), EINVAL);
	assert_int_equal(store(ENABLE, "1"), EPERM);
}

TEST(formats)
{
	start(.ptl = true);
	assert_string_equal(show(CARD0 "ptl/ptl_supported_formats"),
			    "I8,F16,BF16,F32,F64,F8,VECTOR");
	assert_string_equal(show(FORMAT), "VECTOR,F8");
	assert_int_equal(store(FORMAT, "F8,F8"), EINVAL);
	assert_int_equal(store(FORMAT, "F8,F4"), EINVAL);
	assert_int_equal(store(FORMAT, "F8"), EINVAL);
	assert_int_equal(store(FORMAT, "I8,BF16\n"), 0);
	assert_int_equal(hold(), 0);
	assert_int_equal(store(FORMAT, "F8,F16"), EPERM);
	assert_string_equal(show(FORMAT), "I8,BF16");
}

TEST(an_open_file_follows_the_state)
{
	auto_close int fd = -1;
	char text[16] = "";

	start(.ptl = true);
	fd = open(ENABLE, O_RDONLY);
	assert_int_equal(hold(), 0);
	assert_int_equal(pread(fd, text, sizeof(text), 0), 9);
	assert_string_equal(text, "disabled\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_the_hardware),
		cmocka_unit_test(holds_do_not_nest_and_need_no_capability),
		cmocka_unit_test(holds_are_counted_over_processes),
		cmocka_unit_test(the_lock_uses_the_same_flag),
		cmocka_unit_test(unlocking_through_a_sibling_leaves_the_hold),
		cmocka_unit_test(a_firmware_failure_rolls_the_hold_back_but_not_the_lock),
		cmocka_unit_test(at_1_18_only_the_lock_switches_it),
		cmocka_unit_test(a_gpu_reset_makes_holds_stale),
		cmocka_unit_test(the_sysfs_bit),
		cmocka_unit_test(off_for_good),
		cmocka_unit_test(formats),
		cmocka_unit_test(an_open_file_follows_the_state),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
