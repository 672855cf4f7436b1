// SPDX-License-Identifier: MIT
#include <kfdprof/hold.h>

#include "tests/support/machine.h"

#define GFX942 \
	"simd_count 152\nsimd_per_cu 4\narray_count 4\nsimd_arrays_per_engine 1\ngfx_target_version 90402\n"

static void write_node(const char *dir, unsigned int node, const char *properties)
{
	write_text_file(text_of("%s/nodes/%u/properties", dir, node), properties);
}

static struct kfdprof *open_capture(const char *dir)
{
	const struct kfdprof_open_opts opts = { .size = sizeof(opts), .topology_dir = dir };
	struct kfdprof_error error;
	struct kfdprof *handle;

	assert_ok(kfdprof_open(&opts, &handle, &error), error);
	return handle;
}

static const struct kfdprof_gpu_info *info_at(struct kfdprof *handle, size_t index)
{
	assert_non_null(kfdprof_gpu_at(handle, index));
	return kfdprof_gpu_info(kfdprof_gpu_at(handle, index));
}

TEST(partitions_are_grouped_by_card_without_opening_a_device)
{
	struct kfdprof *handle = boot(.machine = "mi300x-cpx");

	assert_int_equal(kfdprof_gpu_count(handle), 64);
	for (unsigned int i = 0; i < 64; i++) {
		const struct kfdprof_gpu_info *info = info_at(handle, i);

		assert_int_equal(info->node, fake_state(i).node);
		assert_int_equal(info->render_minor, fake_state(i).render_minor);
		assert_int_equal(info->card, i / 8);
		assert_int_equal(info->partition, i % 8);
		assert_int_equal(info->partition_count, 8);
		assert_int_equal(info->cu_count, 38);
		assert_string_equal(info->pci, info_at(handle, i / 8 * 8)->pci);
		assert_ptr_equal(kfdprof_gpu_by_id(handle, fake_state(i).gpu_id),
				 kfdprof_gpu_at(handle, i));
	}
	assert_int_equal(fakekfd_count_calls("open."), 0);
}

TEST(hidden_nodes_are_reported_and_the_rest_keep_their_numbers)
{
	unsigned int hidden = info_at(boot(.gpus = 3), 1)->node;
	struct kfdprof *handle = boot(.gpus = 3, .settings = text_of("hidden=%u", hidden));
	const struct kfdprof_skipped_node *skipped;

	assert_int_equal(kfdprof_gpu_count(handle), 2);
	assert_int_equal(info_at(handle, 1)->node, hidden + 1);
	assert_int_equal(kfdprof_skipped_nodes(handle, &skipped), 1);
	assert_int_equal(skipped->node, hidden);
	assert_int_equal(skipped->error.code, -EPERM);
}

TEST(a_missing_driver_is_explained)
{
	static const char *const cases[][2] = { { "none", "not loaded" }, { "wsl", "WSL" } };

	close_booted();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct fakekfd_opts opts = { .size = sizeof(opts), .driver = cases[i][0] };
		struct kfdprof_error error;
		struct kfdprof *handle;

		assert_ok(fakekfd_reset(&opts, &error), error);
		assert_int_equal(kfdprof_open(NULL, &handle, &error), -ENODEV);
		assert_contains(error.message, cases[i][1]);
	}
}

TEST(nodes_sort_as_numbers_without_limit)
{
	const char *dir = scratch_dir();
	struct kfdprof *handle;

	for (unsigned int node = 0; node < 300; node++)
		write_node(dir, node, text_of(GFX942 "location_id 1280\ndomain %u\n", node));
	handle = open_capture(dir);
	for (unsigned int node = 0; node < 300; node++) {
		assert_int_equal(info_at(handle, node)->node, node);
		assert_int_equal(info_at(handle, node)->card, node);
	}
	assert_string_equal(info_at(handle, 299)->pci, "012b:05:00.0");
	kfdprof_close(handle);
}

TEST(an_old_kernel_leaves_values_unknown)
{
	const char *dir = scratch_dir();
	struct kfdprof *handle;
	uint64_t value;

	write_node(dir, 0, "cpu_cores_count 8\nsimd_count 0\n");
	write_node(dir, 1, "simd_count 256\nnew_key some text\nunique_id 18446744073709551615\n");
	handle = open_capture(dir);
	assert_int_equal(kfdprof_gpu_count(handle), 1);
	assert_string_equal(info_at(handle, 0)->target_name, "unknown");
	assert_string_equal(info_at(handle, 0)->pci, "");
	assert_int_equal(info_at(handle, 0)->xcc_count, 1);
	assert_int_equal(info_at(handle, 0)->cu_count, 0);
	assert_null(kfdprof_gpu_by_id(handle, 0));
	assert_int_equal(kfdprof_gpu_property(kfdprof_gpu_at(handle, 0), "unique_id", &value), 0);
	assert_int_equal(value, UINT64_MAX);
	assert_int_equal(kfdprof_gpu_property(kfdprof_gpu_at(handle, 0), "num_xcc", &value),
			 -ENOENT);
	kfdprof_close(handle);
}

TEST(a_file_saved_by_an_editor_reads_like_a_clean_one)
{
	const char *dir = scratch_dir();
	struct kfdprof *handle;

	write_node(
		text_of("%s/topology", dir), 1,
		"\xef\xbb\xbf\r\n  SIMD_COUNT\t 152 \r\n\r\nsimd_per_cu 4\rgfx_target_version  90402");
	write_text_file(text_of("%s/topology/nodes/1/gpu_id", dir), " 0123\r\n\r\n");
	handle = open_capture(dir);
	assert_int_equal(info_at(handle, 0)->cu_count, 38);
	assert_int_equal(info_at(handle, 0)->target, 90402);
	assert_int_equal(info_at(handle, 0)->gpu_id, 123);
	kfdprof_close(handle);
}

TEST(a_bad_node_is_named_and_spares_the_others)
{
	static const char *const causes[] = { "simd_per_cu is not", "no simd_count",
					      "larger than" };
	const struct kfdprof_skipped_node *skipped;
	const char *dir = scratch_dir();
	struct kfdprof *handle;

	write_node(dir, 0, "simd_count 152\nsimd_per_cu -4\n");
	write_node(dir, 1, "");
	write_node(dir, 2, text_of("%20000s", GFX942));
	write_node(dir, 3, GFX942);
	handle = open_capture(dir);
	assert_int_equal(info_at(handle, 0)->node, 3);
	assert_int_equal(kfdprof_skipped_nodes(handle, &skipped), 3);
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		assert_contains(skipped[i].error.message, causes[i]);
	kfdprof_close(handle);
}

TEST(a_capture_never_touches_a_device)
{
	struct kfdprof *capture = open_capture(kfdprof_topology_dir(boot(.ptl = true)));
	struct kfdprof_gpu *gpu = kfdprof_gpu_at(capture, 0);

	assert_int_equal(kfdprof_lock(gpu, NULL, NULL), -ENODEV);
	assert_int_equal(kfdprof_ptl_hold(gpu, NULL), -ENODEV);
	assert_int_equal(kfdprof_power_hold(gpu, NULL), -ENODEV);
	assert_int_equal(kfdprof_ptl_state(gpu), KFDPROF_PTL_UNKNOWN);
	assert_int_equal(fakekfd_count_calls("open."), 0);
	kfdprof_close(capture);
}

TEST(selectors_take_nodes_and_addresses)
{
	static const struct {
		const char *text;
		int result;
	} cases[] = {
		{ "7", 1 },
		{ "8", 0 },
		{ "3, 7", 1 },
		{ "0001:C5:00.0", 1 },
		{ "c5:00.0", 1 },
		{ "1:c5:0", 1 },
		{ "0000:c5:00.0", 0 },
		{ "c5:00.1", 0 },
		{ "", -EINVAL },
		{ "7,gpu", -EINVAL },
		{ "c5:20.0", -EINVAL },
		{ "c5:00.", -EINVAL },
		{ "-1", -EINVAL },
	};
	const char *dir = scratch_dir();
	struct kfdprof_error error;
	struct kfdprof *handle;

	write_node(dir, 7, GFX942 "location_id 50435\ndomain 1\n");
	handle = open_capture(dir);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(
			kfdprof_gpu_matches(kfdprof_gpu_at(handle, 0), cases[i].text, NULL),
			cases[i].result);
	assert_int_equal(kfdprof_selector_check(handle, "7", NULL), 0);
	assert_int_equal(kfdprof_selector_check(handle, "7,8", &error), -ENOENT);
	assert_contains(error.message, "'8'");
	kfdprof_close(handle);
}

TEST(options_of_other_sizes_are_understood_or_refused)
{
	struct {
		struct kfdprof_open_opts known;
		uint64_t newer;
	} opts = { .known.size = sizeof(opts) };
	struct kfdprof *handle;

	boot();
	assert_int_equal(kfdprof_open(&opts.known, &handle, NULL), 0);
	kfdprof_close(handle);
	opts.newer = 1;
	assert_int_equal(kfdprof_open(&opts.known, &handle, NULL), -E2BIG);
	opts.known = (struct kfdprof_open_opts){ .size = sizeof(size_t), .topology_dir = "/none" };
	assert_int_equal(kfdprof_open(&opts.known, &handle, NULL), 0);
	kfdprof_close(handle);
	opts.known.size = 0;
	assert_int_equal(kfdprof_open(&opts.known, &handle, NULL), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(partitions_are_grouped_by_card_without_opening_a_device),
		cmocka_unit_test(hidden_nodes_are_reported_and_the_rest_keep_their_numbers),
		cmocka_unit_test(a_missing_driver_is_explained),
		cmocka_unit_test(nodes_sort_as_numbers_without_limit),
		cmocka_unit_test(an_old_kernel_leaves_values_unknown),
		cmocka_unit_test(a_file_saved_by_an_editor_reads_like_a_clean_one),
		cmocka_unit_test(a_bad_node_is_named_and_spares_the_others),
		cmocka_unit_test(a_capture_never_touches_a_device),
		cmocka_unit_test(selectors_take_nodes_and_addresses),
		cmocka_unit_test(options_of_other_sizes_are_understood_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
