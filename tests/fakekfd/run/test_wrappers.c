// SPDX-License-Identifier: MIT
/* The ways in which programs reach files and descriptors. */
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "tests/support/machine.h"

#define DEVICE "/sys/devices/pci0000:05/0000:05:00.0"
#define LEVEL DEVICE "/power_dpm_force_performance_level"

static void expect_output(const char *command, const char *output)
{
	struct outcome run = run_shell("%s", command);

	assert_string_equal(run.err, "");
	assert_string_equal(run.out, output);
}

static bool is_kfd(int fd)
{
	uint32_t version[2];

	return !ioctl(fd, 0x80084b01, version);
}

TEST(shell_tools_see_the_machine)
{
	boot(.machine = "mi210");
	expect_output("stat -c '%F %t:%T' /dev/dri/renderD128", "character special file e2:80\n");
	expect_output("ls -l /dev/kfd | cut -c1", "c\n");
	expect_output("find /dev/dri -type c | sort", "/dev/dri/card0\n/dev/dri/renderD128\n");
	expect_output("find /dev /sys/class -maxdepth 1 -name kfd", "/dev/kfd\n/sys/class/kfd\n");
	expect_output("echo /dev/kf? /sys/module/amdgp?", "/dev/kfd /sys/module/amdgpu\n");
	expect_output("cd -P /sys/class/drm/card0/device; /bin/pwd; cat device",
		      DEVICE "\n0x740f\n");
	expect_output("cd /sys/class; cat kfd/kfd/dev", "235:0\n");
	expect_output("cat //sys/./module/../class/drm/card0/device/../0000:05:00.0/vendor",
		      "0x1002\n");
	expect_output("realpath /sys/dev/char/226:128/device", DEVICE "\n");
	expect_output("readlink /proc/self/fd/0 </dev/dri/by-path/pci-0000:05:00.0-render",
		      "/dev/dri/renderD128\n");
	expect_output("lsmod | grep -c ^amdgpu", "1\n");
}

TEST(library_walkers_see_it_too)
{
	struct dirent **entries;
	char path[PATH_MAX];
	glob_t found;

	boot(.machine = "mi210");
	assert_int_equal(glob("/sys/class/drm/card*/device/fw_version/mec_*", 0, NULL, &found), 0);
	assert_string_equal(realpath(found.gl_pathv[0], path), DEVICE "/fw_version/mec_fw_version");
	globfree(&found);
	assert_int_equal(scandir("/sys/class/kfd", &entries, NULL, alphasort), 3);
	assert_string_equal(entries[2]->d_name, "kfd");
	for (int i = 0; i < 3; i++)
		free(entries[i]);
	free(entries);
}

TEST(the_shared_tree_cannot_be_changed)
{
	boot(.machine = "mi210");
	run_shell("echo 1 >" DEVICE "/vendor; cd " DEVICE "; echo 1 >vendor; touch new vendor; "
		  "rm -f irq; mv class other; mkdir folder; ln -s a link; chmod 0 device");
	expect_output("cd " DEVICE "; cat vendor irq class; ls | grep -c -E '^(new|folder|link)$'; "
		      "stat -c %a device",
		      "0x1002\n0\n0x038000\n0\n444\n");
}

TEST(attributes_take_writes_by_any_route)
{
	FILE *stream;

	boot(.machine = "mi210");
	expect_output("bash -c 'echo low >" LEVEL "'; cat " LEVEL, "low\n");
	expect_output("echo high | tee " LEVEL " >/dev/null; cat " LEVEL, "high\n");
	expect_output("cd " DEVICE "; /bin/echo manual >$(echo power_dpm*); cat " LEVEL,
		      "manual\n");
	stream = fopen(LEVEL, "w");
	fputs("profile_peak", stream);
	assert_int_equal(fclose(stream), 0);
	assert_string_equal(fake_state(0).perf_level, "profile_peak");
	assert_contains(run_shell("/bin/echo warp >" LEVEL " || cat " LEVEL).err,
			"Invalid argument");
	boot(.machine = "mi210");
	expect_output("cat " LEVEL, "auto\n");
}

TEST(a_descriptor_and_its_path_are_one_device)
{
	auto_close int fd = open("/dev/dri/renderD128", O_RDWR);
	struct stat by_path, by_descriptor;

	assert_int_equal(stat("/dev/dri/renderD128", &by_path) || fstat(fd, &by_descriptor), 0);
	assert_true(S_ISCHR(by_descriptor.st_mode));
	assert_int_equal(by_descriptor.st_rdev, makedev(226, 128));
	assert_int_equal(by_descriptor.st_ino, by_path.st_ino);
	assert_int_equal(write(fd, "x", 1), -1);
}

TEST(duplicates_are_followed)
{
	int kfd = open("/dev/kfd", O_RDWR);

	assert_int_equal(dup2(kfd, 100), 100);
	assert_int_equal(dup3(100, 101, O_CLOEXEC), 101);
	assert_int_equal(fcntl(101, F_DUPFD_CLOEXEC, 102), 102);
	close(kfd);
	assert_true(is_kfd(100) && is_kfd(101) && is_kfd(102));
	assert_int_equal(dup2(STDIN_FILENO, 100), 100);
	assert_int_equal(fclose(fdopen(101, "r+")), 0);
	assert_false(is_kfd(100) || is_kfd(101));
	close_range(100, 102, 0);
	assert_false(is_kfd(102));
}

TEST(a_number_reused_behind_our_back_is_an_ordinary_file)
{
	int kfd = open("/dev/kfd", O_RDWR), ends[2], waiting = -1;

	syscall(SYS_close, kfd);
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(ends[0], kfd);
	assert_int_equal(ioctl(ends[0], FIONREAD, &waiting), 0);
	assert_int_equal(waiting, 0);
	close(ends[0]);
	close(ends[1]);
}

TEST(privileges_look_as_the_driver_will_find_them)
{
	static const char ask[] =
		"echo $((0x$(sed -n 's/^CapEff:.//p' /proc/self/status) >> 38 & 1)) "
		"$(cat /proc/self/uid_map)";

	boot();
	expect_output(ask, "1 0 0 4294967295\n");
	fake_set("user_namespace=yes");
	expect_output(ask, "1 0 1000 1\n");
	boot(.unprivileged = true);
	expect_output(ask, "0 0 0 4294967295\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shell_tools_see_the_machine),
		cmocka_unit_test(library_walkers_see_it_too),
		cmocka_unit_test(the_shared_tree_cannot_be_changed),
		cmocka_unit_test(attributes_take_writes_by_any_route),
		cmocka_unit_test(a_descriptor_and_its_path_are_one_device),
		cmocka_unit_test(duplicates_are_followed),
		cmocka_unit_test(a_number_reused_behind_our_back_is_an_ordinary_file),
		cmocka_unit_test(privileges_look_as_the_driver_will_find_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
