// SPDX-License-Identifier: MIT
/* Which number reaches which handler on each driver, and how arguments are copied. */
#include <sys/mman.h>

#include "tests/fakekfd/driver/wire.h"

/* The errno of a VERSION operation, or 100 * the offset of its answer + the version. */
static int version_through(unsigned long request)
{
	int32_t args[10] = { 2 };

	return call(kfd, request, args) ?: args[1] ? 400 + args[1] : 800 + args[2];
}

TEST(each_driver_has_its_own_dialect)
{
	static const struct {
		const char *driver;
		uint32_t minor;
		int at_0x28, at_0x86, null_to_0x84_and_0x85;
	} rows[] = {
		{ "mainline-6.12", 17, ENOTTY, ENOTTY, ENOTTY },
		{ "mainline-7.2", 23, 401, ENOTTY, ENOTTY },
		{ "mainline-7.3", 23, 401, ENOTTY, ENOTTY },
		{ "mainline-next", 23, 402, ENOTTY, ENOTTY },
		{ "dkms-1.18", 18, ENOTTY, 801, EFAULT },
		{ "dkms-1.22", 22, ENOTTY, 801, EFAULT },
		{ "dkms-1.23", 23, 806, EINVAL, EFAULT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint32_t version[2];

		start(.driver = rows[i].driver);
		assert_int_equal(call(kfd, GET_VERSION, version), 0);
		assert_int_equal(version[0], 1);
		assert_int_equal(version[1], rows[i].minor);
		assert_int_equal(version_through(PROFILER_D), rows[i].at_0x28);
		assert_int_equal(version_through(PROFILER_D_OLD), rows[i].at_0x86);
		assert_int_equal(call(kfd, 0x00004b84 | 32 << 16, NULL),
				 rows[i].null_to_0x84_and_0x85);
		assert_int_equal(call(kfd, 0x00004b85 | 32 << 16, NULL),
				 rows[i].null_to_0x84_and_0x85);
		assert_int_equal(call(kfd, 0x4b88, NULL), ENOTTY);
		assert_int_equal(call(kfd, 0x4b00, NULL), ENOTTY);
		assert_int_equal(!access("/sys/module/amdgpu/version", F_OK),
				 *rows[i].driver == 'd');
	}
}

TEST(older_builds_answer_einval)
{
	start(.driver = "mainline-6.12", .settings = "unknown_is_einval=yes");
	assert_int_equal(version_through(PROFILER_D), EINVAL);
}

TEST(only_the_number_selects_the_call)
{
	uint32_t version[2] = { 0 };

	start();
	assert_int_equal(call(kfd, 0x00087a01, version), 0);
	assert_int_equal(version[1], 22);
}

TEST(the_callers_size_is_what_is_copied)
{
	uint32_t version[4] = { 7, 7, 7, 7 }, args[3] = { 2, 0, 7 };

	start();
	assert_int_equal(call(kfd, 0x80044b01, version), 0);
	assert_memory_equal(version, ((uint32_t[]){ 1, 7, 7, 7 }), 16);
	assert_int_equal(call(kfd, 0x800c4b01, version), 0);
	assert_memory_equal(version, ((uint32_t[]){ 1, 22, 0, 7 }), 16);
	assert_int_equal(call(kfd, 0xc0084b86, args), 0);
	assert_int_equal(args[2], 7);
}

TEST(a_wrong_layout_is_accepted_and_misread)
{
	start(.driver = "mainline-7.3");
	assert_int_equal(call(kfd, PROFILER_D, (uint32_t[10]){ 0, 0, gpu_id(0), 1, 1 }), EINVAL);
	start(.driver = "dkms-1.23", .settings = "zero_padding=no");
	assert_int_equal(call(kfd, PROFILER_M, (uint32_t[]){ 0, gpu_id(0), 1, 1 }), EINVAL);
	assert_int_equal(fakekfd_count_calls("gpu_id=1 lock=1 perfcount_enable=0 -> EINVAL"), 1);
}

TEST(padding_must_be_zero_at_1_23)
{
	start(.driver = "dkms-1.23");
	assert_int_equal(call(kfd, PROFILER_D, (uint32_t[10]){ 2, 1 }), EINVAL);
}

TEST(unknown_operations)
{
	start(.driver = "mainline-7.3");
	assert_int_equal(call(kfd, PROFILER_M, (uint32_t[4]){ 1 }), EINVAL);
	assert_int_equal(call(kfd, PROFILER_M, (uint32_t[4]){ 4 }), EINVAL);
	start(.driver = "dkms-1.23");
	assert_int_equal(call(kfd, PROFILER_D, (uint32_t[10]){ 9 }), EINVAL);
	assert_int_equal(call(kfd, PROFILER_D, (uint32_t[10]){ 4, 0, 0, gpu_id(0) }), EOPNOTSUPP);
}

TEST(bad_pointers)
{
	uint32_t *page =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	start();
	assert_int_equal(call(kfd, GET_VERSION, NULL), EFAULT);
	assert_int_equal(call(kfd, PROFILER_D_OLD, (void *)8), EFAULT);
	/* The copy back fails after the handler has run. */
	memcpy(page, (uint32_t[]){ 0, 0, gpu_id(0), 1, 1 }, 20);
	assert_int_equal(mprotect(page, 4096, PROT_READ), 0);
	assert_int_equal(call(kfd, PROFILER_D_OLD, page), EFAULT);
	assert_int_equal(fake_state(0).lock_owner, getpid());
	munmap(page, 4096);
}

static int use_inherited(void *context unused_arg)
{
	uint32_t version[2];

	return call(kfd, 0x4b7f, NULL) == ENOTTY ? call(kfd, GET_VERSION, version) : 0;
}

TEST(a_child_may_not_use_the_inherited_descriptor)
{
	start();
	assert_int_equal(exit_status_of(use_inherited, NULL), EBADF);
}

TEST(a_kfd_request_to_a_render_node)
{
	auto_close int render = -1;

	start();
	render = open_render(0);
	assert_int_equal(call(render, GET_VERSION, (uint32_t[2]){ 0 }), ENOTTY);
}

static int spm(uint32_t op, uint32_t id, void *buffer, uint32_t size)
{
	uint32_t args[8] = { [2] = size, op, 0, id };

	memcpy(args, &buffer, 8);
	return call(kfd, SPM, args);
}

static int acquire_spm(void)
{
	return spm(0, gpu_id(0), NULL, 0);
}

TEST(streaming_counters)
{
	char buffer[512];

	start();
	acquire_vm(0);
	assert_int_equal(spm(0, 1, NULL, 0), EINVAL);
	assert_int_equal(spm(1, gpu_id(0), NULL, 0), EINVAL);
	assert_int_equal(spm(2, gpu_id(0), buffer, 512), EINVAL);
	assert_int_equal(acquire_spm(), 0);
	assert_int_equal(acquire_spm(), EBUSY);
	assert_int_equal(in_other(acquire_spm), 0);
	fake_set("spm_exclusive=yes");
	assert_int_equal(in_other(acquire_spm), EBUSY);
	assert_int_equal(spm(3, gpu_id(0), NULL, 0), EINVAL);
	assert_int_equal(spm(2, gpu_id(0), buffer, 511), EINVAL);
	assert_int_equal(spm(2, gpu_id(0), buffer, 512), 0);
	assert_int_equal(spm(2, gpu_id(0), NULL, 0), 0);
	assert_int_equal(spm(1, gpu_id(0), NULL, 0), 0);
}

TEST(kfd_does_not_open_during_a_reset)
{
	start();
	fake_set("resetting=yes");
	assert_int_equal(open("/dev/kfd", O_RDWR), -1);
	assert_int_equal(errno, EINVAL);
	assert_int_equal(call(kfd, GET_VERSION, (uint32_t[2]){ 0 }), 0);
	fake_set("resetting=no");
	assert_int_equal(close(open("/dev/kfd", O_RDWR)), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_driver_has_its_own_dialect),
		cmocka_unit_test(older_builds_answer_einval),
		cmocka_unit_test(only_the_number_selects_the_call),
		cmocka_unit_test(the_callers_size_is_what_is_copied),
		cmocka_unit_test(a_wrong_layout_is_accepted_and_misread),
		cmocka_unit_test(padding_must_be_zero_at_1_23),
		cmocka_unit_test(unknown_operations),
		cmocka_unit_test(bad_pointers),
		cmocka_unit_test(a_child_may_not_use_the_inherited_descriptor),
		cmocka_unit_test(a_kfd_request_to_a_render_node),
		cmocka_unit_test(streaming_counters),
		cmocka_unit_test(kfd_does_not_open_during_a_reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
