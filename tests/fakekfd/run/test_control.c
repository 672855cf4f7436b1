// SPDX-License-Identifier: MIT
/* The control API: resets, settings, faults and the record of calls. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "tests/support/machine.h"

#define PARTITION "/sys/class/drm/card0/device/current_compute_partition"

static int get_version(int kfd)
{
	uint32_t version[2];

	return ioctl(kfd, 0x80084b01, version) ? errno : 0;
}

static int open_error(const char *path)
{
	auto_close int fd = open(path, O_RDWR | O_CLOEXEC);

	return fd < 0 ? errno : 0;
}

TEST(tests_can_ask_whether_they_are_on_the_fake)
{
	const char *folder = scratch_dir();

	assert_true(fakekfd_active());
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
	write_text_file(
		text_of("%s/a.c", folder),
		"#include <dlfcn.h>\nint main(int argc, char **argv) { _Bool (*active)(void) = "
		"dlsym(dlopen(argv[1], RTLD_NOW), \"fakekfd_active\"); return 10 + active(); }\n");
	assert_exit(run_shell("cd %s && LD_PRELOAD= cc a.c && env -u LD_PRELOAD ./a.out %s", folder,
			      build_path("lib/libfakekfd.so")),
		    10);
#endif
	(void)folder;
}

TEST(a_failed_reset_or_setting_changes_nothing)
{
	struct fakekfd_opts opts = { sizeof(opts), .machine = "mi210", .settings = "xccs=9" };
	struct kfdprof_error error;

	boot(.gpus = 2);
	assert_int_equal(fakekfd_reset(&opts, &error), -EINVAL);
	assert_contains(error.message, "xccs");
	assert_int_equal(fakekfd_set("perf_level=high colour=red", &error), -EINVAL);
	assert_contains(error.message, "colour");
	assert_string_equal(fake_state(1).perf_level, "auto");
	assert_ok(fakekfd_reset(NULL, &error), error);
	assert_int_equal(fakekfd_gpu_count(), 1);
	assert_int_equal(fakekfd_gpu_state(1, &(struct fakekfd_gpu_state){ .size = 16 }), -ENOENT);
}

TEST(descriptors_outlive_a_reset)
{
	auto_close int kfd = open("/dev/kfd", O_RDWR);

	boot(.machine = "mi210");
	assert_int_equal(fake_state(0).kfd_processes, 0);
	assert_int_equal(get_version(kfd), 0);
	assert_int_equal(fake_state(0).kfd_processes, 1);
}

TEST(missing_and_denied_nodes)
{
	boot(.machine = "mi210", .gpus = 2, .settings = "kfd_node=denied 1:render_nodes=missing");
	assert_int_equal(open_error("/dev/kfd"), EACCES);
	assert_int_equal(access("/dev/kfd", R_OK | W_OK), -1);
	assert_int_equal(access("/dev/kfd", F_OK), 0);
	assert_int_equal(open_error("/dev/dri/renderD128"), 0);
	assert_int_equal(open_error("/dev/dri/renderD129"), ENOENT);
	fake_set("kfd_node=missing render_nodes=denied");
	assert_int_equal(open_error("/dev/kfd"), ENOENT);
	assert_int_equal(open_error("/dev/dri/renderD129"), EACCES);
}

TEST(a_partition_switch_is_blocked_by_an_open_of_kfd)
{
	boot(.machine = "mi308x-cpx", .gpus = 1);
	assert_exit(run_shell("true </dev/kfd"), 0);
	assert_exit(run_shell("echo SPX >" PARTITION), 0);
	assert_int_equal(fakekfd_gpu_count(), 1);
	assert_string_equal(read_whole_file(PARTITION, NULL), "SPX\n");
	assert_int_equal(fakekfd_set("partition=qpx", NULL), -EINVAL);
	assert_int_equal(open_error("/dev/kfd"), 0);
	assert_int_equal(fakekfd_set("partition=dpx", NULL), -EBUSY);
}

TEST(faults_count_calls_from_when_they_are_armed)
{
	static const int expected[] = { 0, EINTR, EINTR, 0, EAGAIN, EAGAIN, EAGAIN };
	auto_close int kfd = open("/dev/kfd", O_RDWR);

	boot();
	assert_int_equal(get_version(kfd), 0);
	fake_fault("get_version=EINTR@2-3");
	fake_fault("GET_VERSION=eagain@5+");
	fake_fault("pc_sample=EIO");
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_int_equal(get_version(kfd), expected[i]);
	assert_int_equal(fakekfd_count_calls("injected -> EINTR"), 2);
	assert_int_equal(fakekfd_clear_faults(), 1);
	assert_int_equal(get_version(kfd), 0);
}

TEST(malformed_faults)
{
	static const char *const specs[] = {
		"",	    "spm",	   "spm=",	  "spm=22",	  "sp=EIO",
		"spm=EIO@", "spm=EIO@0",   "spm=EIO@3-2", "spm=EIO@1+2",  "=EIO",
		"hide=0",   "hide=999999", "hide=x",	  "query-0x25=a",
	};

	boot();
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		assert_int_equal(fakekfd_fault(specs[i], NULL), -EINVAL);
	for (int i = 0; i < 64; i++)
		fake_fault("spm=EIO");
	assert_int_equal(fakekfd_fault("spm=EIO", NULL), -E2BIG);
	assert_int_equal(fakekfd_clear_faults(), 64);
}

TEST(a_hidden_node_is_listed_but_cannot_be_read)
{
	auto_fclose FILE *stream = NULL;
	auto_close int node = -1, fd = -1;
	char byte;

	boot(.machine = "mi210", .gpus = 2);
	fake_fault("hide=1");
	node = open("/sys/class/kfd/kfd/topology/nodes/1", O_RDONLY | O_DIRECTORY);
	fd = openat(node, "caches/0/properties", O_RDONLY);
	assert_int_equal(read(fd, &byte, 1), -1);
	assert_int_equal(errno, EPERM);
	stream = fopen("/sys/devices/virtual/kfd/kfd/topology/nodes/1/gpu_id", "r");
	assert_int_equal(fgetc(stream), EOF);
	assert_int_equal(errno, EPERM);
	assert_int_equal(open_error("/dev/dri/renderD128"), EPERM);
	assert_int_equal(open_error("/dev/dri/renderD129"), 0);
}

TEST(the_example)
{
	struct outcome run = run_shell("fakekfd -- %s", build_path("examples/fake_test"));

	assert_exit(run, 0);
	assert_contains(run.out, "injected -> EINTR");
}

TEST(the_record_of_calls)
{
	auto_close int kfd = open("/dev/kfd", O_RDWR);
	auto_free char *calls = NULL;

	boot();
	fakekfd_clear_calls();
	get_version(kfd);
	calls = fakekfd_calls();
	assert_string_equal(
		calls, text_of("%d get_version request=0x80084b01 version=1.22 -> 0\n", getpid()));
	for (int i = 1; i < 16384; i++)
		get_version(kfd);
	assert_int_equal(fakekfd_count_calls("get_version"), 16384);
	get_version(kfd);
	assert_int_equal(fakekfd_count_calls("get_version"), -EOVERFLOW);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tests_can_ask_whether_they_are_on_the_fake),
		cmocka_unit_test(a_failed_reset_or_setting_changes_nothing),
		cmocka_unit_test(descriptors_outlive_a_reset),
		cmocka_unit_test(missing_and_denied_nodes),
		cmocka_unit_test(a_partition_switch_is_blocked_by_an_open_of_kfd),
		cmocka_unit_test(faults_count_calls_from_when_they_are_armed),
		cmocka_unit_test(malformed_faults),
		cmocka_unit_test(a_hidden_node_is_listed_but_cannot_be_read),
		cmocka_unit_test(the_example),
		cmocka_unit_test(the_record_of_calls),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
