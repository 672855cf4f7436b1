// SPDX-License-Identifier: MIT
#include <semaphore.h>

#include "tests/fakekfd/gpu/gpu.h"

static uint64_t last_duration_ns(struct raw_queue *queue)
{
	uint64_t start, end;

	raw_finish(queue);
	raw_last_times(queue, &start, &end);
	return (end - start) * 10;
}

static uint64_t duration_of(struct raw_queue *queue, const char *kernel, uint32_t items)
{
	raw_dispatch(queue, .kernel = raw_kernel(queue, kernel), .grid = { items });
	return last_duration_ns(queue);
}

TEST(every_machine_runs_waves_on_all_its_active_cus)
{
	static const struct {
		const char *machine;
		unsigned int cus, wave_size;
	} cases[] = {
		{ "mi210", 104, 64 },	  { "mi300a", 228, 64 },   { "mi300x", 304, 64 },
		{ "mi308x-cpx", 20, 64 }, { "mi355x", 256, 64 },   { "mi450", 256, 32 },
		{ "rx7900xt", 84, 32 },	  { "rx7900xtx", 96, 32 }, { "rx9070xt", 64, 32 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct fakekfd_dispatch *seen =
			observe(fresh_queue(cases[i].machine), .grid = { 256 * cases[i].cus });

		assert_int_equal(seen->cu_count, cases[i].cus);
		for (const struct fakekfd_cu_load *cu = seen->cus; cu < seen->cus + seen->cu_count;
		     cu++) {
			assert_true(fakekfd_active_cus(0, cu->xcc, cu->se, cu->sa) & BIT(cu->cu));
			assert_int_equal(cu->waves, 256 / cases[i].wave_size);
		}
	}
}

/* Counts waves one workgroup at a time. */
static void deal_slowly(const struct raw_dispatch *dispatch, uint64_t *waves, unsigned int cus)
{
	const uint32_t *grid = dispatch->grid;
	const uint16_t *size = dispatch->workgroup;
	unsigned int group = 0;

	for (uint32_t z = 0; z < grid[2]; z += size[2])
		for (uint32_t y = 0; y < grid[1]; y += size[1])
			for (uint32_t x = 0; x < grid[0]; x += size[0])
				waves[group++ % cus] += DIV_ROUND_UP(
					MIN(size[0], grid[0] - x) * MIN(size[1], grid[1] - y) *
						MIN(size[2], grid[2] - z),
					64);
}

TEST(random_grids_have_the_right_waves_on_each_cu)
{
	struct raw_queue *queue = fresh_queue("mi210");
	uint64_t seed = 2;

	for (int round = 0; round < 100; round++) {
		uint64_t expected[104] = { 0 }, total = 0;
		struct raw_dispatch dispatch = { 0 };
		const struct fakekfd_dispatch *seen;

		for (int axis = 0; axis < 3; axis++) {
			uint32_t size = 1 + random_below(&seed, axis ? 4 : 64);

			dispatch.workgroup[axis] = size;
			dispatch.grid[axis] = size * (1 + random_below(&seed, 12)) -
					      random_below(&seed, 2) * random_below(&seed, size);
		}
		deal_slowly(&dispatch, expected, ARRAY_SIZE(expected));
		seen = observe_dispatch(queue, dispatch);
		for (size_t cu = 0; cu < ARRAY_SIZE(expected); total += expected[cu++])
			assert_int_equal(cu < seen->cu_count ? seen->cus[cu].waves : 0,
					 expected[cu]);
		assert_int_equal(seen->waves, total);
	}
}

TEST(extended_packets_run_only_on_gfx1250)
{
	struct raw_queue *queue = fresh_queue("mi450");
	const struct fakekfd_dispatch *seen =
		observe(queue, .grid = { 640, 6, 5 }, .workgroup = { 64, 2 }, .extended = true);

	assert_memory_equal(seen->grid, ((uint32_t[]){ 640, 6, 5 }), sizeof(seen->grid));
	assert_int_equal(seen->waves, 640 * 6 * 5 / 32);

	queue = fresh_queue("mi300x");
	raw_dispatch(queue, .kernel = raw_kernel(queue, "saxpy"), .grid = { 256 },
		     .extended = true);
	assert_queue_error(queue, "vendor packet format 3");
}

TEST(an_extended_packet_has_clusters_and_a_dependency)
{
	struct raw_queue *queue = fresh_queue("mi450");
	uint64_t kernel = raw_kernel(queue, "saxpy");
	int64_t *signal = raw_alloc(queue, PAGE);
	uint64_t before = duration_of(queue, "saxpy", 64 * 1000 * 4 * 2 * 3);

	signal[1] = 1;
	/* 1000 x 2 x 1 clusters of 4 x 1 x 3 workgroups of 64 */
	raw_send_packet(queue,
			(uint32_t[16]){ 0x03030000, 0x00010040, 1, 1000, 0x00010002, 0x030104, 0, 0,
					ADDRESS(kernel), 0, 0, ADDRESS(signal) });
	assert_blocked(queue);
	assert_int_equal(raw_activity(queue).dispatches, 1);
	__atomic_store_n(&signal[1], 0, __ATOMIC_RELEASE);
	assert_in_range(last_duration_ns(queue), before - 1000, before + 1000);
}

TEST(time_is_modelled_and_repeats)
{
	struct raw_queue *queue = fresh_queue("mi300x");
	uint64_t small = duration_of(queue, "reduce", 256);
	uint64_t large = duration_of(queue, "reduce", 1 << 22);

	assert_true(small >= 1000 && large > 10 * small);
	for (int i = 0; i < 10; i++)
		assert_in_range(duration_of(queue, "reduce", 1 << 22), large - 10, large + 10);
}

TEST(durations_are_set_by_name_and_really_pass)
{
	struct raw_queue *queue = fresh_queue("rx9070xt");
	uint64_t before = monotonic_ns();

	assert_int_equal(fakekfd_kernel_set_duration("*", 70000), 0);
	assert_int_equal(fakekfd_kernel_set_duration("_Z5scale*", 20 * NS_PER_MS), 0);
	assert_int_equal(duration_of(queue, "_Z5scalePfPKffj", 1), 20 * NS_PER_MS);
	assert_true(monotonic_ns() - before >= 20 * NS_PER_MS);
	assert_int_equal(duration_of(queue, "saxpy", 1), 70000);
	assert_int_equal(fakekfd_kernel_set_duration("saxpy", 0), 0);
	assert_int_equal(duration_of(queue, "saxpy", 1), 0);
	assert_int_equal(fakekfd_kernel_set_duration(NULL, 1), -EINVAL);
	assert_int_equal(fakekfd_kernel_set_duration("saxpy", UINT64_MAX), -EINVAL);

	setenv("FAKEKFD_DURATIONS", " s?xpy = 1.5 US ;;\r\ngather.kd=2ms;", 1);
	fakekfd_kernel_reset();
	assert_int_equal(duration_of(queue, "saxpy", 1), 1500);
	assert_int_equal(duration_of(queue, "gather", 1), 2 * NS_PER_MS);
	unsetenv("FAKEKFD_DURATIONS");
}

struct saxpy_arguments {
	uint64_t y, x;
	float a;
	uint32_t n;
};

static void saxpy(const struct fakekfd_dispatch *dispatch, void *context unused_arg)
{
	const struct saxpy_arguments *arguments = dispatch->arguments;
	size_t size = arguments->n * sizeof(float);
	const float *x = fakekfd_gpu_memory(dispatch->gpu_id, arguments->x, size);
	float *y = fakekfd_gpu_memory(dispatch->gpu_id, arguments->y, size);

	for (uint32_t i = 0; i < arguments->n; i++)
		y[i] += arguments->a * x[i];
}

TEST(a_body_computes_the_result)
{
	struct raw_queue *queue = fresh_queue("mi355x");
	struct saxpy_arguments *arguments = raw_alloc(queue, PAGE);
	float *data = raw_alloc(queue, PAGE);

	memcpy(data, (float[]){ 1, 2, 10, 20 }, 4 * sizeof(*data));
	*arguments = (struct saxpy_arguments){ (uintptr_t)data, (uintptr_t)&data[2], 3, 2 };
	assert_int_equal(fakekfd_kernel_set_body("saxpy", saxpy, NULL), 0);
	for (int i = 0; i < 2; i++) {
		raw_dispatch(queue, .kernel = raw_kernel(queue, "saxpy"), .arguments = arguments);
		raw_dispatch(queue, .kernel = raw_kernel(queue, "gather"), .arguments = arguments);
	}
	raw_finish(queue);
	assert_true(data[0] == 61 && data[1] == 122);
	assert_null(fakekfd_gpu_memory(queue->gpu_id, (uintptr_t)data, PAGE + 1));
}

static sem_t entered, released;

static void block(const struct fakekfd_dispatch *dispatch unused_arg, void *context unused_arg)
{
	sem_post(&entered);
	sem_wait(&released);
	sem_post(&entered);
}

TEST(a_blocked_body_holds_up_only_its_queue)
{
	struct raw_queue *queue = fresh_queue("mi300x"), *other = raw_queue_open(0);

	sem_init(&entered, 0, 0);
	sem_init(&released, 0, 0);
	assert_int_equal(fakekfd_kernel_set_body("gather", block, NULL), 0);
	raw_dispatch(other, .kernel = raw_kernel(other, "gather"));
	sem_wait(&entered);
	duration_of(queue, "saxpy", 1);
	assert_blocked(other);
	assert_int_equal(raw_activity(queue).most_running, 2);
	/* The body outlives its queue. */
	raw_queue_close(other);
	assert_int_equal(raw_activity(queue).running, 0);
	sem_post(&released);
	sem_wait(&entered);
}

TEST(code_loaded_over_other_code_gets_its_own_name)
{
	struct raw_queue *queue = fresh_queue("mi300x");
	uint64_t kernel = raw_kernel(queue, "saxpy");
	char *name = memmem((char *)queue->code_address, 3 * PAGE / 2, "saxpy.kd", 9);
	const uint32_t invalidate[] = { 0xc0055800, 0x28c40000, 0xffffffff, 0xff, 0, 0, 0 };

	assert_int_equal(fakekfd_kernel_set_duration("saxpy", 1000), 0);
	assert_int_equal(fakekfd_kernel_set_duration("daxpy", 2000), 0);
	assert_int_equal(duration_of(queue, "saxpy", 1), 1000);
	/* The first is in the metadata, without a terminator. */
	assert_non_null(name);
	name[0] = 'd';
	assert_int_equal(raw_run_pm4(queue, invalidate, ARRAY_SIZE(invalidate), NULL), 0);
	raw_dispatch(queue, .kernel = kernel);
	assert_int_equal(last_duration_ns(queue), 2000);
}

TEST(damaged_code_objects_never_crash_the_fake)
{
	struct raw_queue *queue = fresh_queue("mi210");
	uint64_t seed = 3;

	for (int round = 0; round < 100; round++) {
		uint64_t kernel, size;
		char *image;

		raw_load_kernels(queue, NULL);
		kernel = raw_kernel(queue, "empty");
		image = (char *)queue->code_address;
		size = round % 2 ? 512 : kernel - queue->code_address;
		for (int i = 0; i < 30; i++)
			image[4 + random_below(&seed, size - 4)] = (char)random_next(&seed);
		raw_dispatch(queue, .kernel = kernel);
		raw_finish(queue);
	}
	assert_int_equal(raw_activity(queue).dispatches, 100);
}

static void assert_refused(struct raw_dispatch dispatch, const char *cause)
{
	struct raw_queue *queue = raw_queue_open(0);

	dispatch.kernel = dispatch.kernel ?: raw_kernel(queue, "saxpy");
	raw_send_dispatch(queue, &dispatch);
	assert_queue_error(queue, cause);
	raw_queue_close(queue);
}

TEST(bad_dispatches_are_queue_errors)
{
	struct raw_queue *queue = fresh_queue("mi300x");
	uint32_t *descriptor = (uint32_t *)raw_kernel_from_code(queue, "\0\0\x81\xbf", 4, 64);

	assert_refused((struct raw_dispatch){ .workgroup = { 64, 4, 5 } }, "64 x 4 x 5");
	assert_refused((struct raw_dispatch){ .lds_bytes = 65537 }, "65537 bytes of LDS");
	assert_refused((struct raw_dispatch){ .kernel = 8 }, "no kernel object");
	assert_refused((struct raw_dispatch){ .kernel = UNMAPPED }, "0x123456789000 is not mapped");
	assert_refused((struct raw_dispatch){ .arguments = (void *)UNMAPPED }, "not mapped");
	/* Shaped like one of ROCr's own, but none that is known. */
	descriptor[14] = BIT(3);
	assert_refused((struct raw_dispatch){ .kernel = (uintptr_t)descriptor }, "cannot emulate");
	assert_int_equal(raw_activity(queue).dispatches, 0);
}

TEST(a_batch_of_hip_does_each_operation_once_and_side_by_side)
{
	struct raw_queue *queue = fresh_queue("mi300x");
	uint64_t *words = raw_alloc(queue, PAGE), *arguments = &words[4], *items = &words[8];
	const uint64_t batch[][6] = {
		{ 4, (uintptr_t)&words[0], BIT(40), 1 },  /* wait until equal */
		{ 2, (uintptr_t)&words[1], BIT(40) + 7 }, /* write 32 bits */
	};

	memcpy(items, batch, sizeof(batch));
	arguments[0] = (uintptr_t)items;
	arguments[1] = ARRAY_SIZE(batch);
	raw_load_kernels(queue, build_path("tests/kernels/hip_names.hsaco"));
	raw_dispatch(queue, .kernel = raw_kernel(queue, "__amd_rocclr_batchMemOp"),
		     .arguments = arguments);
	while (!__sync_bool_compare_and_swap(&words[1], 7, 8))
		usleep(100);
	assert_blocked(queue);
	__atomic_store_n(&words[0], BIT(40), __ATOMIC_RELEASE);
	raw_finish(queue);
	assert_int_equal(words[1], 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_machine_runs_waves_on_all_its_active_cus),
		cmocka_unit_test(random_grids_have_the_right_waves_on_each_cu),
		cmocka_unit_test(extended_packets_run_only_on_gfx1250),
		cmocka_unit_test(an_extended_packet_has_clusters_and_a_dependency),
		cmocka_unit_test(time_is_modelled_and_repeats),
		cmocka_unit_test(durations_are_set_by_name_and_really_pass),
		cmocka_unit_test(a_body_computes_the_result),
		cmocka_unit_test(a_blocked_body_holds_up_only_its_queue),
		cmocka_unit_test(code_loaded_over_other_code_gets_its_own_name),
		cmocka_unit_test(damaged_code_objects_never_crash_the_fake),
		cmocka_unit_test(bad_dispatches_are_queue_errors),
		cmocka_unit_test(a_batch_of_hip_does_each_operation_once_and_side_by_side),
	};

	return cmocka_run_group_tests(tests, NULL, close_fresh_queue);
}
