// SPDX-License-Identifier: MIT
/* Render nodes: information queries, the stable power state, and file locks. */
#include <sys/file.h>

#include "tests/fakekfd/driver/wire.h"

#define LEVEL CARD0 "power_dpm_force_performance_level"
#define UNTOUCHED 0xaaaaaaaa

static uint32_t reply[128];

static int info(unsigned int gpu, uint32_t query, uint32_t size)
{
	auto_close int render = open_render(gpu);
	uint32_t args[8] = { [2] = size, query };
	void *pointer = memset(reply, 0xaa, sizeof(reply));

	memcpy(args, &pointer, 8);
	return call(render, 0x40206445, args);
}

TEST(device_info_folds_more_than_four_engines)
{
	static const uint32_t mi210[] = { 0x1fff, 0x3bff, 0, 0, 0x3ffe, 0x3ffe, 0, 0,
					  0x1fff, 0x3ff7, 0, 0, 0x3fdf, 0x1fff, 0, 0 };
	static const uint32_t rx7900xt[] = { 0xff, 0x3f, 0xcf, 0xff, 0xff, 0xcf, 0xff, 0xfc,
					     0xfc, 0xff, 0,    0,    0xff, 0xf3, 0,    0 };

	start(.machine = "mi210");
	assert_int_equal(info(0, 0x16, 512), 0);
	assert_int_equal(reply[0], 0x740f);
	assert_int_equal(reply[20 / 4], 8);
	assert_int_equal(reply[24 / 4], 1);
	assert_int_equal(reply[48 / 4], 104);
	assert_int_equal(reply[248 / 4], 14);
	assert_memory_equal(&reply[56 / 4], mi210, 64);
	assert_int_equal(reply[436 / 4], 0);
	assert_int_equal(reply[440 / 4], UNTOUCHED);
	start(.machine = "rx7900xt");
	assert_int_equal(info(0, 0x16, 120), 0);
	assert_int_equal(reply[48 / 4], 84);
	assert_memory_equal(&reply[56 / 4], rx7900xt, 64);
	assert_int_equal(reply[120 / 4], UNTOUCHED);
}

TEST(only_the_new_query_tells_partitions_apart)
{
	start(.machine = "mi308x-cpx", .gpus = 2, .driver = "mainline-next");
	assert_int_equal(info(2, 0x16, 440), 0);
	assert_int_equal(reply[48 / 4], 80);
	assert_int_equal(reply[56 / 4], 0x1f);
	assert_int_equal(info(2, 0x25, 512), 0);
	assert_memory_equal(reply,
			    ((uint32_t[]){ 1, 4, 1, 0x4, 0x3d, 0x2f, 0x1f, 0x2f, UNTOUCHED }), 36);
	assert_int_equal(info(2, 0x25, 16), 0);
	assert_int_equal(reply[4], UNTOUCHED);
	assert_int_equal(open("/dev/dri/renderD132", O_RDWR), -1);
	assert_int_equal(errno, ENOENT);
}

TEST(refused_queries)
{
	auto_close int render = -1;

	start();
	render = open_render(0);
	assert_int_equal(call(render, 0x40206445, (uint32_t[8]){ [2] = 4, 0x16 }), EINVAL);
	assert_int_equal(
		call(render, 0x40206445, (uint64_t[4]){ (uintptr_t)read_only, 0x1600000004 }),
		EFAULT);
	assert_int_equal(info(0, 0x16, 0), EINVAL);
	assert_int_equal(info(0, 0x25, 16), EINVAL);
	assert_int_equal(info(0, 0x77, 16), EINVAL);
	assert_int_equal(info(0, 0x15, 4), EFAULT);
}

TEST(rival_claimants_of_0x25)
{
	start(.driver = "mainline-next");
	fake_fault("query-0x25=cwsr");
	assert_int_equal(info(0, 0x25, 16), 0);
	assert_true(reply[0] == 12288 && reply[2] > 1 << 20 && reply[3] == UNTOUCHED);
	fake_fault("query-0x25=gl2");
	assert_int_equal(info(0, 0x25, 16), 0);
	assert_true(reply[0] == 0 && reply[1] == UNTOUCHED);
}

enum {
	ALLOC = 1,
	FREE,
	GET = 5,
	SET
};

/* What the call wrote first, or minus its errno. */
static int context(int render, uint32_t op, uint32_t id, uint32_t flags)
{
	uint32_t args[4] = { op, flags, id };

	return -call(render, 0xc0106442, args) ?: op == ALLOC || op == GET ? (int)args[0] : 0;
}

TEST(one_context_owns_the_stable_power_state)
{
	auto_close int render = -1, second = -1;
	int owner, rival;

	start(.machine = "rx7900xtx", .unprivileged = true);
	render = open_render(0);
	second = open_render(0);
	owner = context(render, ALLOC, 0, 0);
	rival = context(second, ALLOC, 0, 0);
	assert_true(owner == 1 && rival == 1);
	assert_int_equal(context(second, SET, context(render, ALLOC, 0, 0), 1), -EINVAL);
	assert_int_equal(context(render, SET, owner, 5), -EINVAL);
	assert_int_equal(context(render, SET, owner, 1), 0);
	assert_string_equal(show(LEVEL), "profile_standard");
	assert_int_equal(context(second, GET, rival, 0), 1);
	assert_int_equal(context(second, SET, rival, 1), -EBUSY);
	assert_int_equal(context(render, FREE, owner, 0), 0);
	assert_int_equal(context(render, GET, owner, 0), -EINVAL);
	assert_string_equal(show(LEVEL), "auto");
}

static int peak_render;

static int take_peak(void)
{
	peak_render = open_render(0);
	return context(peak_render, SET, context(peak_render, ALLOC, 0, 0), 4);
}

TEST(the_last_close_or_a_death_restores_the_level)
{
	struct other other;
	int copy;

	start(.machine = "rx7900xtx", .settings = "perf_level=profile_min_sclk");
	assert_int_equal(take_peak(), 0);
	copy = dup(peak_render);
	close(peak_render);
	assert_string_equal(show(LEVEL), "profile_peak");
	close(copy);
	assert_string_equal(show(LEVEL), "profile_min_sclk");
	other = start_other(take_peak);
	assert_string_equal(fake_state(0).perf_level, "profile_peak");
	kill_other(other);
	assert_string_equal(show(LEVEL), "profile_min_sclk");
}

TEST(sysfs_overrides_the_owner)
{
	start(.machine = "rx7900xtx");
	assert_int_equal(take_peak(), 0);
	assert_int_equal(store(LEVEL, "fast"), EINVAL);
	assert_int_equal(store(LEVEL, "high\n"), 0);
	close(peak_render);
	assert_string_equal(show(LEVEL), "high");
}

/* Run by exec, with a render node as standard input and KFD as descriptor 9. */
static int use_inherited(void)
{
	return call(9, GET_VERSION, (uint32_t[2]){ 0 }) != EBADF ||
	       context(STDIN_FILENO, ALLOC, 0, 0) <= 0;
}

TEST(devices_survive_exec)
{
	start();
	assert_exit(
		run_shell("%s inherited </dev/dri/renderD128 9</dev/kfd", program_invocation_name),
		0);
}

TEST(file_locks_hold_within_a_run_and_never_across)
{
	auto_close int first = -1, second = -1;
	struct flock whole = { .l_type = F_WRLCK };

	start();
	first = open_render(0);
	second = open_render(0);
	assert_true(context(second, ALLOC, 0, 0) > 0);
	assert_int_equal(fcntl(first, F_OFD_SETLK, &whole), 0);
	assert_int_equal(fcntl(second, F_OFD_SETLK, &whole), -1);
	assert_int_equal(flock(first, LOCK_EX | LOCK_NB), 0);
	assert_exit(run_shell("flock -n /dev/dri/renderD128 true"), 1);
	assert_exit(run_shell("fakekfd -- flock -n /dev/dri/renderD128 true"), 0);
}

TEST(a_context_learns_of_a_reset)
{
	uint32_t query[4] = { 3, 0, 1 }, again[4] = { 3, 0, 1 }, query2[4] = { 4, 0, 1 };
	auto_close int render = -1;

	start();
	render = open_render(0);
	assert_int_equal(context(render, ALLOC, 0, 0), 1);
	assert_int_equal(fakekfd_reset_gpu(0), 0);
	assert_int_equal(call(render, 0xc0106442, query), 0);
	assert_int_equal(call(render, 0xc0106442, again), 0);
	assert_int_equal(call(render, 0xc0106442, query2), 0);
	assert_int_equal(query[3], 3);
	assert_int_equal(again[3], 0);
	assert_int_equal(query2[0], 1);
}

int main(int argc, char **argv unused_arg)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(device_info_folds_more_than_four_engines),
		cmocka_unit_test(only_the_new_query_tells_partitions_apart),
		cmocka_unit_test(refused_queries),
		cmocka_unit_test(rival_claimants_of_0x25),
		cmocka_unit_test(one_context_owns_the_stable_power_state),
		cmocka_unit_test(the_last_close_or_a_death_restores_the_level),
		cmocka_unit_test(sysfs_overrides_the_owner),
		cmocka_unit_test(devices_survive_exec),
		cmocka_unit_test(file_locks_hold_within_a_run_and_never_across),
		cmocka_unit_test(a_context_learns_of_a_reset),
	};

	return argc > 1 ? use_inherited() : cmocka_run_group_tests(tests, NULL, NULL);
}
