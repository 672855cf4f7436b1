// SPDX-License-Identifier: MIT
/* Control of PC sampling, row by row. */
#include "tests/fakekfd/driver/wire.h"

enum {
	QUERY,
	CREATE,
	DESTROY,
	START,
	STOP
};

/* A sample info as five 64-bit words; the last holds the method and the unit. */
#define HOST_TRAP UINT64_C(0x0000000000000001)
#define STOCHASTIC UINT64_C(0x0000000100000002)
#define INFO(interval, kind) ((uint64_t[5]){ interval, 0, 0, 0, kind })

/* The arguments as the last call left them. */
enum {
	COUNT = 2,
	TRACE_ID = 5,
	VERSION = 7
};
static uint32_t args[8];

static int pcs(uint32_t op, uint32_t id, uint32_t trace_id, uint32_t flags, void *info,
	       uint32_t count)
{
	memcpy(args, (uint32_t[8]){ 0, 0, count, op, id, trace_id, flags }, 32);
	memcpy(args, &info, 8);
	return call(kfd, PC_SAMPLE, args);
}

#define query(flags, info, count) pcs(QUERY, gpu_id(0), 0, flags, info, count)
#define create(info) pcs(CREATE, gpu_id(0), 0, 0, info, 1)
#define control(op, trace_id) pcs(op, gpu_id(0), trace_id, 0, NULL, 0)

TEST(common_checks_in_order)
{
	start(.unprivileged = true, .settings = "hardware_scheduler=no debugger=yes");
	assert_int_equal(query(1, NULL, 0), EINVAL);
	fake_set("hardware_scheduler=yes");
	assert_int_equal(pcs(QUERY, 0, 0, 1, NULL, 0), EINVAL);
	assert_int_equal(pcs(START, 0, 0, 1, NULL, 0), EINVAL);
	assert_int_equal(control(START, 9), ESRCH);
	assert_int_equal(query(1, NULL, 0), EBUSY);
	assert_int_equal(create(NULL), EBUSY);
	acquire_vm(0);
	for (uint32_t op = DESTROY; op <= STOP + 1; op++)
		assert_int_equal(control(op, 9), EINVAL);
	fake_set("debugger=no");
	assert_int_equal(create(INFO(10, HOST_TRAP)), 0);
	assert_int_equal(control(STOP + 1, 1), EINVAL);
}

TEST(a_full_query)
{
	static const uint64_t expected[] = { 0, 1,   UINT64_MAX, 0, HOST_TRAP,
					     0, 256, 0x80000000, 1, STOCHASTIC };
	uint64_t formats[10] = { 7 };

	start();
	assert_int_equal(query(1, NULL, 5), 0);
	assert_int_equal(args[COUNT], 2);
	assert_int_equal(args[VERSION], 0x00010006);
	assert_int_equal(query(1, formats, 0), 0);
	assert_int_equal(query(1, formats, 1), ENOSPC);
	assert_int_equal(args[COUNT], 2);
	assert_int_equal(formats[0], 7);
	assert_int_equal(query(1, (void *)read_only, 2), EFAULT);
	assert_int_equal(query(0, formats, 2), 0);
	assert_memory_equal(formats, expected, sizeof(expected));
}

TEST(each_gpu_has_its_own_formats)
{
	static const struct {
		const char *machine, *settings;
		uint32_t count, host_trap_min;
	} rows[] = {
		{ "mi210", "", 1, 1 },	    { "mi355x", "", 2, 1 },
		{ "rx9070xt", "", 1, 512 }, { "rx9070xt", "pcs_version=1.5", 1, 1 },
		{ "mi450", "", 2, 512 },    { "mi450", "pcs_version=1.6", 1, 512 },
		{ "rx7900xtx", "", 0, 0 },  { "mi300x", "gc=9.4.4", 0, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		uint64_t formats[10] = { 0 };

		start(.machine = rows[i].machine, .settings = rows[i].settings);
		assert_int_equal(query(1, formats, 2), rows[i].count ? 0 : EOPNOTSUPP);
		assert_int_equal(args[VERSION] >> 16, 1);
		assert_int_equal(args[COUNT], rows[i].count ?: 2);
		assert_int_equal(formats[1], rows[i].host_trap_min);
	}
}

TEST(a_restricted_query_lists_what_is_in_use)
{
	uint64_t formats[10] = { 0 }, *moved;

	start();
	assert_int_equal(create(INFO(10, HOST_TRAP)) || create(INFO(512, STOCHASTIC)), 0);
	assert_int_equal(query(0, formats, 1), 0);
	assert_int_equal(args[COUNT], 2);
	assert_int_equal(formats[5], 0);
	assert_int_equal(query(0, formats, 2), 0);
	assert_memory_equal(formats, INFO(512, STOCHASTIC), 40);
	assert_memory_equal(formats + 5, INFO(10, HOST_TRAP), 40);
	memcpy(&moved, args, 8);
	assert_ptr_equal(moved, formats + 5);
	assert_int_equal(query(1, formats, 2), 0);
	assert_int_equal(formats[0], 0);
}

TEST(create_checks_in_order)
{
	uint64_t *rival = INFO(1024, STOCHASTIC);

	start();
	assert_int_equal(pcs(CREATE, gpu_id(0), 0, 0, NULL, 2), EINVAL);
	assert_int_equal(create((void *)8), EFAULT);
	assert_int_equal(create(INFO(512, 2)), EOPNOTSUPP);
	assert_int_equal(create(INFO(512, 3)), EOPNOTSUPP);
	assert_int_equal(create(INFO(0, HOST_TRAP)), EOPNOTSUPP);
	assert_int_equal(create(INFO(255, STOCHASTIC)), EOPNOTSUPP);
	assert_int_equal(create(INFO(BIT(32), STOCHASTIC)), EOPNOTSUPP);
	assert_int_equal(create(INFO(257, STOCHASTIC)), EINVAL);
	assert_int_equal(create(INFO(512, STOCHASTIC)), 0);
	assert_int_equal(args[TRACE_ID], 1);
	assert_int_equal(create(rival), EEXIST);
	assert_int_equal(rival[0], 512);
	rival[1] = 256;
	assert_int_equal(create(rival), EEXIST);
	assert_int_equal(create(rival), 0);
	assert_int_equal(args[TRACE_ID], 2);
}

TEST(the_life_of_a_handle)
{
	start();
	acquire_vm(0);
	assert_int_equal(create(INFO(10, HOST_TRAP)), 0);
	assert_int_equal(control(STOP, 1), EALREADY);
	assert_int_equal(control(START, 1), 0);
	assert_int_equal(fake_state(0).host_trap.started, 1);
	assert_int_equal(control(START, 1), EALREADY);
	assert_int_equal(control(DESTROY, 1), EBUSY);
	assert_int_equal(control(STOP, 1) || control(DESTROY, 1), 0);
	assert_int_equal(control(DESTROY, 1), EINVAL);
	assert_int_equal(create(INFO(20, HOST_TRAP)), 0);
	assert_int_equal(args[TRACE_ID], 2);
}

static int share_and_start(void)
{
	acquire_vm(0);
	return create(INFO(10, HOST_TRAP)) ?: control(START, args[TRACE_ID]);
}

TEST(sharing_between_processes_and_not_between_nodes)
{
	struct other other;

	start(.machine = "mi308x-cpx", .gpus = 2);
	other = start_other(share_and_start);
	assert_int_equal(other.result, 0);
	assert_int_equal(control(STOP, 1), EINVAL);
	assert_int_equal(create(INFO(20, HOST_TRAP)), EEXIST);
	assert_int_equal(share_and_start(), 0);
	assert_int_equal(pcs(STOP, gpu_id(1), 2, 0, NULL, 0), EINVAL);
	assert_int_equal(pcs(CREATE, gpu_id(1), 0, 0, INFO(20, HOST_TRAP), 1), 0);
	assert_int_equal(args[TRACE_ID], 1);
	assert_int_equal(fake_state(0).host_trap.started, 2);
	kill_other(other);
	assert_int_equal(fake_state(0).host_trap.started, 1);
	assert_int_equal(fake_state(0).host_trap.handles, 1);
}

TEST(profiler_operation_1_is_the_same_handler)
{
	uint32_t wrapped[10] = { 1, 0, [8] = 1 };

	start();
	wrapped[6] = gpu_id(0);
	assert_int_equal(call(kfd, PROFILER_D_OLD, wrapped), 0);
	assert_int_equal(wrapped[2 + COUNT], 2);
	assert_int_equal(fakekfd_count_calls("pc_sample.query request=0xc0284b86"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(common_checks_in_order),
		cmocka_unit_test(a_full_query),
		cmocka_unit_test(each_gpu_has_its_own_formats),
		cmocka_unit_test(a_restricted_query_lists_what_is_in_use),
		cmocka_unit_test(create_checks_in_order),
		cmocka_unit_test(the_life_of_a_handle),
		cmocka_unit_test(sharing_between_processes_and_not_between_nodes),
		cmocka_unit_test(profiler_operation_1_is_the_same_handler),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
