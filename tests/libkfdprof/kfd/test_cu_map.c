// SPDX-License-Identifier: MIT
#include <kfdprof/cu_mask.h>

#include "tests/support/machine.h"

static const struct kfdprof_cu_map *map_of(struct kfdprof_gpu *gpu)
{
	const struct kfdprof_cu_map *map;
	struct kfdprof_error error;

	assert_ok(kfdprof_cu_map(gpu, &map, &error), error);
	return map;
}

static void assert_known_arrays_are_true(unsigned int gpu, const struct kfdprof_cu_map *map)
{
	for (uint32_t xcc = 0; xcc < map->xcc_count; xcc++) {
		for (uint32_t se = 0; se < map->se_per_xcc; se++) {
			for (uint32_t sa = 0; sa < map->sa_per_se; sa++) {
				uint32_t array = kfdprof_cu_array(map, xcc, se, sa);

				assert_true(map->known[array] || !map->complete);
				assert_int_equal(map->active[array],
						 map->known[array]
							 ? fakekfd_active_cus(gpu, xcc, se, sa)
							 : 0);
			}
		}
	}
}

static void check_machine(const char *machine, const char *driver)
{
	struct kfdprof *handle = boot(.machine = machine, .driver = driver);
	struct kfdprof_gpu *gpu;

	for (unsigned int i = 0; (gpu = kfdprof_gpu_at(handle, i)); i++) {
		assert_true(map_of(gpu)->complete);
		for (enum kfdprof_cu_source source = KFDPROF_CU_SOURCE_CU_BITMAP;
		     source <= KFDPROF_CU_SOURCE_SYSFS_CACHES; source++) {
			struct kfdprof_cu_map map;

			if (!kfdprof_cu_map_read(gpu, source, &map, NULL))
				assert_known_arrays_are_true(i, &map);
		}
	}
	assert_int_equal(fakekfd_count_calls("open.kfd"), 0);
}

TEST(every_route_tells_only_the_truth_on_every_machine)
{
	static const char *const machines[] = { "mi210",    "mi300a",  "mi300x", "mi308x-cpx",
						"mi355x",   "mi450",   "mixed",	 "rx7900xtx",
						"rx7900xt", "rx9070xt" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		check_machine(machines[i], "dkms-1.22");
		check_machine(machines[i], "mainline-next");
	}
}

TEST(the_best_route_is_chosen)
{
	assert_int_equal(map_of(boot_gpu(.driver = "mainline-next"))->source,
			 KFDPROF_CU_SOURCE_CU_BITMAP);
	assert_int_equal(map_of(boot_gpu())->source, KFDPROF_CU_SOURCE_SYSFS_CACHES);
	assert_int_equal(map_of(boot_gpu(.machine = "mi210"))->source, KFDPROF_CU_SOURCE_DEV_INFO);
	assert_int_equal(map_of(boot_gpu(.machine = "rx7900xt"))->source,
			 KFDPROF_CU_SOURCE_DEV_INFO);
}

TEST(rival_answers_to_the_query_are_not_believed)
{
	static const char *const rivals[] = { "query_0x25=cwsr", "query_0x25=gl2" };

	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++) {
		const struct kfdprof_cu_map *map = map_of(boot_gpu(.settings = rivals[i]));

		assert_int_equal(map->source, KFDPROF_CU_SOURCE_SYSFS_CACHES);
		assert_known_arrays_are_true(0, map);
	}
}

TEST(sysfs_alone_cannot_complete_a_six_se_radeon)
{
	const struct kfdprof_cu_map *map =
		map_of(boot_gpu(.machine = "rx7900xt", .settings = "render_nodes=denied"));

	assert_false(map->complete);
	assert_true(map->known[kfdprof_cu_array(map, 0, 3, 1)]);
	assert_false(map->known[kfdprof_cu_array(map, 0, 4, 0)]);
	assert_known_arrays_are_true(0, map);
}

TEST(impossible_captures_give_no_map)
{
	static const struct {
		const char *shape, *cache;
		int err;
	} cases[] = {
		{ "array_count 2\ncu_per_simd_array 4", "processor_id_low 107", 0 },
		{ "array_count 2\ncu_per_simd_array 4", "processor_id_low 108", -ENODATA },
		{ "array_count 2\ncu_per_simd_array 4", "processor_id_low 99", -ENODATA },
		{ "array_count 2", "processor_id_low 100", -ENODATA },
		{ "array_count 4000000000\ncu_per_simd_array 4", "processor_id_low 100", -E2BIG },
		{ "array_count 2\ncu_per_simd_array 33", "processor_id_low 100", -E2BIG },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kfdprof_open_opts opts = { .size = sizeof(opts),
						  .topology_dir = scratch_dir() };
		const struct kfdprof_cu_map *map;
		struct kfdprof *handle;

		write_text_file(
			text_of("%s/nodes/1/properties", opts.topology_dir),
			text_of("simd_count 4\nsimd_per_cu 4\nsimd_arrays_per_engine 1\nsimd_id_base 100\n%s",
				cases[i].shape));
		write_text_file(text_of("%s/nodes/1/caches/0/properties", opts.topology_dir),
				text_of("level 1\n%s\n", cases[i].cache));
		assert_int_equal(kfdprof_open(&opts, &handle, NULL), 0);
		assert_int_equal(kfdprof_cu_map(kfdprof_gpu_at(handle, 0), &map, NULL),
				 cases[i].err);
		kfdprof_close(handle);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_route_tells_only_the_truth_on_every_machine),
		cmocka_unit_test(the_best_route_is_chosen),
		cmocka_unit_test(rival_answers_to_the_query_are_not_believed),
		cmocka_unit_test(sysfs_alone_cannot_complete_a_six_se_radeon),
		cmocka_unit_test(impossible_captures_give_no_map),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
