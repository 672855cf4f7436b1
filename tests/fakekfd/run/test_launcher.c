// SPDX-License-Identifier: MIT
/* The launcher as a command, and the bare preload. */
#include <signal.h>

#include "tests/support/test.h"

#define NODES "/sys/class/kfd/kfd/topology/nodes"
#define LEVEL "/sys/class/drm/card0/device/power_dpm_force_performance_level"

static void expect_failure(const char *command, int status, const char *message)
{
	struct outcome run = run_shell("%s", command);

	assert_exit(run, status);
	assert_contains(run.err, message);
	assert_string_equal(run.out, "");
}

static void expect_output(const char *command, const char *output)
{
	struct outcome run = run_shell("%s", command);

	assert_exit(run, 0);
	assert_string_equal(run.out, output);
}

TEST(help_version_and_list)
{
	assert_contains(run_shell("fakekfd --help").out, "--unprivileged");
	assert_contains(run_shell("fakekfd --version").out, "fakekfd 0.");
	assert_contains(run_shell("fakekfd --list").out, "mi300x-cpx");
	assert_contains(run_shell("fakekfd --list").out, "mainline-next");
	assert_contains(run_shell("fakekfd --list").out, "profiler.pmc");
}

TEST(bad_usage_runs_nothing)
{
	expect_failure("fakekfd", 2, "no command");
	expect_failure("fakekfd --machine mi999 -- echo ran", 2, "no machine named 'mi999'");
	expect_failure("fakekfd --driver dkms -- echo ran", 2, "no driver named 'dkms'");
	expect_failure("fakekfd --gpus 0 -- echo ran", 2, "from 1 to 64");
	expect_failure("fakekfd --gpus -1 -- echo ran", 2, "from 1 to 64");
	expect_failure("fakekfd --set 1:ptl=on -- echo ran", 2, "no card '1'");
	expect_failure("fakekfd --fault pmc=EIO -- echo ran", 2, "no call is named 'pmc'");
	expect_failure("fakekfd --log /no/such/log -- echo ran", 1, "/no/such/log");
}

TEST(the_commands_status_is_passed_on)
{
	assert_exit(run_shell("fakekfd -- sh -c 'exit 42'"), 42);
	assert_exit(run_shell("fakekfd sh -c 'exit 3' --ptl"), 3);
	assert_exit(run_shell("exec fakekfd -- sh -c 'kill -USR1 $$'"), 128 + SIGUSR1);
	expect_failure("fakekfd -- no-such-program", 127, "no-such-program");
	expect_failure("fakekfd -- /etc/passwd", 126, "Permission denied");
}

TEST(signals_are_passed_on)
{
	assert_exit(run_shell("fakekfd -- sh -c 'trap \"exit 7\" TERM; (kill -TERM $PPID); "
			      "while :; do sleep 0.01; done'"),
		    7);
}

TEST(programs_that_ignore_the_preload_are_refused)
{
	const char *folder = scratch_dir();

	write_text_file(text_of("%s/a.c", folder), "int main(void) { return 0; }\n");
	write_text_file(text_of("%s/script", folder), text_of("#! %s/fixed -x\n", folder));
	assert_exit(run_shell("cd %s && chmod +x script && LD_PRELOAD= cc -static -o fixed a.c && "
			      "LD_PRELOAD= cc -static-pie -o moving a.c",
			      folder),
		    0);
	expect_failure(text_of("PATH=%s:$PATH fakekfd -- fixed", folder), 1, "statically linked");
	expect_failure(text_of("fakekfd -- %s/moving", folder), 1, "statically linked");
	expect_failure(text_of("fakekfd -- %s/script", folder), 1, "fixed is statically linked");
	expect_output("fakekfd -- ld.so /bin/ls /dev/kfd", "/dev/kfd\n");
}

TEST(children_share_a_machine_and_other_runs_do_not)
{
	expect_output("fakekfd -- sh -c 'echo high >" LEVEL "; cat " LEVEL "; fakekfd -- cat " LEVEL
		      "'; cat " LEVEL,
		      "high\nauto\nauto\n");
}

TEST(runs_leave_nothing_behind_even_when_killed)
{
	char *done = run_shell("fakekfd -- sh -c 'printf %%s $FAKEKFD_RUN'").out;
	char *killed =
		run_shell(
			"fakekfd -- sh -c 'printf %%s $FAKEKFD_RUN; kill -9 $PPID; exec sleep 99' | cat")
			.out;

	assert_contains(done, "/run-");
	assert_contains(killed, "/run-");
	assert_int_equal(access(done, F_OK), -1);
	assert_exit(run_shell("timeout 60 sh -c 'while test -d %s; do fakekfd true; done'", killed),
		    0);
	expect_failure(text_of("FAKEKFD_RUN=%s cat /dev/kfd", done), 1, "the run has ended");
}

TEST(parallel_runs_build_one_tree)
{
	const char *folder = scratch_dir();

	expect_output(text_of("export TMPDIR=%s; for i in 1 2 3 4; do "
			      "fakekfd -m mi210 -- sh -c 'ls " NODES
			      "/1/caches | wc -l' & done; wait; "
			      "ls $TMPDIR/*/ | grep -vc '[.]'",
			      folder),
		      "217\n217\n217\n217\n2\n");
}

TEST(a_cache_that_others_can_write_to_is_not_used)
{
	const char *folder = scratch_dir();

	expect_output(text_of("cd %s; open=fakekfd-$(id -u); mkdir -m 777 $open; "
			      "TMPDIR=. fakekfd -m rx9070xt -- ls /dev/kfd; ls $open",
			      folder),
		      "/dev/kfd\n");
}

TEST(a_fault_that_never_fires_fails_the_run)
{
	expect_failure("fakekfd --fault profiler=EINTR -- true", 1, "profiler=EINTR never fired");
	expect_failure("fakekfd --fault hide=1 -- sh -c 'exit 5'", 5, "hide=1 never fired");
	expect_failure("fakekfd --fault open.kfd=EIO@2 -- sh -c ': </dev/kfd'", 1, "never fired");
	assert_exit(run_shell("fakekfd --fault hide=1 -- sh -c '! cat " NODES "/1/gpu_id'"), 0);
}

TEST(the_log_has_every_process)
{
	expect_output(
		text_of("cd %s; echo old >log; fakekfd --log log --fault open.kfd=ENOMEM@2 -- "
			"sh -c 'cd /; true </dev/kfd; (true </dev/kfd); true </dev/dri/renderD128'; "
			"cut -d' ' -f2- log",
			scratch_dir()),
		"open.kfd -> 0\nopen.kfd -> ENOMEM\nopen.render minor=128 -> 0\n");
}

TEST(a_bare_preload)
{
	const char *bare =
		text_of("env -u FAKEKFD_RUN LD_PRELOAD=%s", build_path("lib/libfakekfd.so"));

	expect_output(text_of("%s ls " NODES, bare), "0\n1\n");
	expect_output(text_of("%s FAKEKFD_MACHINE=mi210 FAKEKFD_GPUS=2 FAKEKFD_PTL=1 bash -c "
			      "'echo low >" LEVEL "; ls " NODES "; cat " LEVEL "'",
			      bare),
		      "0\n1\n2\nlow\n");
	expect_output("FAKEKFD_DRIVER=wsl ls /dev/dxg", "/dev/dxg\n");
	expect_failure(text_of("%s FAKEKFD_PTL=maybe /bin/true", bare), 1, "FAKEKFD_PTL");
	expect_failure(text_of("%s FAKEKFD_FAULT=spm=EIO /bin/true", bare), 1, "never fired");
}

TEST(an_installation_whose_path_has_a_space)
{
	expect_output(
		text_of("cd %s; mkdir -p 'a b/bin' 'a b/lib'; cp %s 'a b/bin'; cp %s 'a b/lib'; "
			"'a b/bin/fakekfd' -d wsl -- ls /dev/dxg",
			scratch_dir(), build_path("bin/fakekfd"),
			build_path("lib/libfakekfd.so.0")),
		"/dev/dxg\n");
}

TEST(a_client_built_with_address_sanitizer)
{
	const char *folder = scratch_dir();

#ifdef __SANITIZE_THREAD__
	return; /* the two sanitizers cannot share a process */
#endif
	write_text_file(
		text_of("%s/a.c", folder),
		"#include <fcntl.h>\n#include <stdio.h>\n#include <sys/ioctl.h>\n"
		"int main(void) { unsigned v[2]; ioctl(open(\"/dev/kfd\", O_RDWR), 0x80084b01, v);"
		"return printf(\"%u\\n\", v[1]) < 0; }\n");
	expect_output(
		text_of("cd %s && LD_PRELOAD= cc -fsanitize=address a.c && unset ASAN_OPTIONS && "
			"fakekfd -- ./a.out && FAKEKFD_DRIVER=dkms-1.18 ./a.out",
			folder),
		"22\n18\n");
}

TEST(a_missing_tmpdir_or_home_is_no_obstacle)
{
	expect_output("TMPDIR=/no/such/folder HOME=/no/such/folder fakekfd -- ls /dev/kfd",
		      "/dev/kfd\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(help_version_and_list),
		cmocka_unit_test(bad_usage_runs_nothing),
		cmocka_unit_test(the_commands_status_is_passed_on),
		cmocka_unit_test(signals_are_passed_on),
		cmocka_unit_test(programs_that_ignore_the_preload_are_refused),
		cmocka_unit_test(children_share_a_machine_and_other_runs_do_not),
		cmocka_unit_test(runs_leave_nothing_behind_even_when_killed),
		cmocka_unit_test(parallel_runs_build_one_tree),
		cmocka_unit_test(a_cache_that_others_can_write_to_is_not_used),
		cmocka_unit_test(a_fault_that_never_fires_fails_the_run),
		cmocka_unit_test(the_log_has_every_process),
		cmocka_unit_test(a_bare_preload),
		cmocka_unit_test(an_installation_whose_path_has_a_space),
		cmocka_unit_test(a_client_built_with_address_sanitizer),
		cmocka_unit_test(a_missing_tmpdir_or_home_is_no_obstacle),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
