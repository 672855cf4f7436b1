// SPDX-License-Identifier: MIT
#include <kfdprof/trace_params.h>

#include "tests/support/machine.h"

static struct kfdprof_trace_params params;
static struct kfdprof_error error;

#define resolve(gpu, ...)                                                                \
	kfdprof_trace_params_resolve(                                                    \
		gpu,                                                                     \
		&(struct kfdprof_trace_opts){ .size = sizeof(struct kfdprof_trace_opts), \
					      __VA_ARGS__ },                             \
		&params, &error)

/* The harvesting of a real MI308X partition, which lacks CU 1 in SE 1. */
static struct kfdprof_gpu *boot_odd_partition(void)
{
	return boot_gpu(.machine = "mi308x-cpx", .gpus = 1,
			.settings = "active_cus=0x2f,0x3d,0x1f,0x2f");
}

TEST(a_harvested_target_is_refused_with_the_valid_ones)
{
	struct kfdprof_gpu *gpu = boot_odd_partition();

	assert_int_equal(resolve(gpu, .se_mask = 0xf, .has_target_cu = true, .target_cu = 1),
			 -EINVAL);
	assert_contains(error.message, "CU 1 is not active in SE 1 of XCC 0");
	assert_contains(error.message, "0xf: 0, 2, 3");
	assert_ok(resolve(gpu, .se_mask = 0xf), error);
	assert_int_equal(params.usable_targets, 0xd);
	assert_int_equal(params.target_cu, 0);
	assert_true(params.verified);
	/* Node 4 lacks CU 1 in its first SE, and the trace is not moved to another. */
	gpu = kfdprof_gpu_at(boot(.machine = "mi308x-cpx", .gpus = 1), 2);
	assert_int_equal(resolve(gpu, .has_target_cu = true, .target_cu = 1), -EINVAL);
	assert_contains(error.message, "0x1: 0, 2, 3, 4, 5");
}

TEST(the_target_is_in_the_queues_mask)
{
	const struct kfdprof_queue_mask bit_5 = { { 1 << 5 } };
	struct kfdprof_gpu *gpu = boot_odd_partition();

	assert_ok(resolve(gpu, .queue_mask = &bit_5), error);
	assert_int_equal(params.se_mask, 0x2);
	assert_int_equal(params.target_cu, 2);
	assert_int_equal(resolve(gpu, .queue_mask = &bit_5, .has_target_cu = true), -EINVAL);
	assert_contains(error.message, "outside the queue's CU mask");
	assert_int_equal(resolve(gpu, .queue_mask = &bit_5, .se_mask = 0x3), -EINVAL);
	assert_contains(error.message, "trace fewer SEs");
}

TEST(an_automatic_target_exists_in_every_traced_se)
{
	static const char *const machines[] = { "mi355x", "mi308x-cpx", "rx7900xt", "mi450" };
	uint64_t seed = 3;

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct kfdprof *handle = boot(.machine = machines[i]);

		for (int round = 0; round < 200; round++) {
			unsigned int index = random_below(&seed, kfdprof_gpu_count(handle));
			struct kfdprof_gpu *gpu = kfdprof_gpu_at(handle, index);
			const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
			unsigned int width = info->simd_per_cu == 2 ? 2 : 1;
			uint64_t ses =
				1 +
				random_below(&seed, low_bits(info->xcc_count * info->se_per_xcc));
			uint32_t common = UINT32_MAX;

			for_each_set_bit(se, ses)
				common &= fakekfd_active_cus(index, se / info->se_per_xcc,
							     se % info->se_per_xcc, 0);
			assert_int_equal(resolve(gpu, .se_mask = ses), common ? 0 : -EINVAL);
			if (common)
				assert_int_equal(params.target_cu, __builtin_ctz(common) / width);
		}
	}
}

TEST(limits_are_enforced)
{
	struct kfdprof_gpu *gpu = boot_gpu();

	assert_ok(resolve(gpu, .se_mask = 0x3, .buffer_size = 96 << 20), error);
	assert_int_equal(params.se_buffer_size, (48 << 20) - 31 * 4096);
	assert_int_equal(params.simd_select, 0xf);
	assert_int_equal(resolve(gpu, .buffer_size = (1 << 20) - 1), -EINVAL);
	assert_int_equal(resolve(gpu, .se_mask = 0xff, .buffer_size = 1 << 20), -EINVAL);
	assert_int_equal(resolve(gpu, .se_mask = BIT(32)), -EINVAL);
	assert_int_equal(resolve(gpu, .has_target_cu = true, .target_cu = 16), -EINVAL);
	assert_int_equal(resolve(gpu, .has_simd_select = true), -EINVAL);
	assert_ok(resolve(gpu, .buffer_size = 1 << 30), error);

	gpu = boot_gpu(.machine = "rx7900xtx");
	assert_int_equal(resolve(gpu, .buffer_size = 1 << 30), -EINVAL);
	assert_int_equal(resolve(gpu, .has_target_cu = true, .target_cu = 4), -EINVAL);
	assert_contains(error.message, "WGP 4");
	assert_ok(resolve(gpu), error);
	assert_int_equal(params.simd_select, 0);
	assert_ok(resolve(gpu, .has_target_cu = true), error);
	assert_int_equal(params.simd_select, 3);
	assert_int_equal(resolve(boot_gpu(.settings = "target=gfx1300")), -EOPNOTSUPP);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_harvested_target_is_refused_with_the_valid_ones),
		cmocka_unit_test(the_target_is_in_the_queues_mask),
		cmocka_unit_test(an_automatic_target_exists_in_every_traced_se),
		cmocka_unit_test(limits_are_enforced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
