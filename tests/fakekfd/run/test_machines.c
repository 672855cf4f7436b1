// SPDX-License-Identifier: MIT
/* The built-in machines, machine files and captured folders. */
#include "tests/support/machine.h"

#define TOPOLOGY "/sys/class/kfd/kfd/topology"

static uint32_t cus_of(unsigned int gpu, unsigned int xcc)
{
	uint32_t count = 0;

	for (unsigned int array = 0; array < 16; array++)
		count += __builtin_popcount(fakekfd_active_cus(gpu, xcc, array / 2, array % 2));
	return count;
}

static const char *properties(unsigned int gpu)
{
	return read_whole_file(text_of(TOPOLOGY "/nodes/%u/properties", fake_state(gpu).node),
			       NULL);
}

TEST(built_in_machines_have_the_figures_of_real_ones)
{
	static const struct {
		const char *name;
		unsigned int nodes, cus_per_xcc;
		const char *lines[3];
	} rows[] = {
		{ "mi210",
		  1,
		  104,
		  { "simd_count 416", "caches_count 217", "num_sdma_xgmi_engines 3" } },
		{ "mi300a", 1, 38, { "simd_count 912", "caches_count 470", "num_xcc 6" } },
		{ "mi300x",
		  1,
		  38,
		  { "simd_count 1216", "cwsr_size 23203840", "ctl_stack_size 12288" } },
		{ "mi300x-cpx",
		  64,
		  38,
		  { "simd_count 152", "caches_count 80", "io_links_count 64" } },
		{ "mi308x-cpx",
		  32,
		  20,
		  { "simd_count 80", "caches_count 46", "io_links_count 32" } },
		{ "mi355x",
		  1,
		  32,
		  { "simd_count 1024", "caches_count 554", "lds_size_in_kb 160" } },
		{ "mi450",
		  1,
		  32,
		  { "simd_count 1024", "array_count 32", "gfx_target_version 120500" } },
		{ "rx7900xtx", 1, 96, { "simd_count 192", "array_count 12", "device_id 29772" } },
		{ "rx7900xt",
		  1,
		  84,
		  { "simd_count 168", "array_count 12", "cu_per_simd_array 8" } },
		{ "rx9070xt",
		  1,
		  64,
		  { "simd_count 128", "cwsr_size 30699520", "ctl_stack_size 28672" } },
		{ "mixed", 3, 32, { "simd_count 1024", "p2p_links_count 2", "hive_id 0" } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		assert_int_equal(kfdprof_gpu_count(boot(.machine = rows[i].name)), rows[i].nodes);
		assert_int_equal(cus_of(0, 0), rows[i].cus_per_xcc);
		assert_true(fakekfd_active_cus(0, 0, 0, 0) & 2);
		for (size_t j = 0; j < ARRAY_SIZE(rows[i].lines); j++)
			assert_contains(properties(0), text_of("\n%s\n", rows[i].lines[j]));
	}
}

TEST(cu_1_is_missing_somewhere)
{
	boot(.machine = "mi355x");
	assert_int_equal(fakekfd_active_cus(0, 3, 2, 0), 0x1fd);
	boot(.machine = "mi308x-cpx");
	assert_int_equal(fake_state(9).node, 11);
	assert_int_equal(fake_state(9).render_minor, 145);
	assert_int_equal(fakekfd_active_cus(9, 0, 1, 0), 0x3d);
}

TEST(without_a_driver_there_is_no_kfd)
{
	assert_string_equal(
		run_shell("fakekfd -d none -- ls -d /dev/kfd /dev/dxg /dev/dri " TOPOLOGY
			  " /sys/module/amdgpu")
			.out,
		"");
	assert_string_equal(run_shell("fakekfd -d wsl -- ls -d /dev/kfd /dev/dxg " TOPOLOGY).out,
			    "/dev/dxg\n");
}

static const char *file_with(const char *text)
{
	const char *path = text_of("%s/machine.yaml", scratch_dir());

	write_text_file(path, text);
	return path;
}

TEST(a_machine_file_as_an_editor_saves_it)
{
	struct kfdprof *handle =
		boot(.machine = file_with("\xef\xbb\xbf# Two unlike cards\r\nVersion: 1\r\n\r\n"
					  "driver:   Mainline-7.3\r\ncards:\r\n"
					  "  - active_cus: [0x3F, 0XFF]\r\n    chip: NAVI48\r\n"
					  "  - chip: navi48\r\n    target: gfx13a0\r\n"
					  "    pci: 0002:c1:00.0  \r\n"));

	assert_int_equal(cus_of(0, 0), 56);
	assert_int_equal(cus_of(1, 0), 64);
	assert_string_equal(kfdprof_gpu_info(kfdprof_gpu_at(handle, 1))->pci, "0002:c1:00.0");
	assert_contains(properties(1), "gfx_target_version 131000\n");
	assert_int_equal(access("/sys/module/amdgpu/version", F_OK), -1);
}

TEST(the_built_in_files_are_ordinary_ones)
{
	const char *built_in;

	boot(.machine = "rx7900xt", .driver = "mainline-6.12");
	built_in = properties(0);
	boot(.machine = source_path("fakekfd/data/machines/rx7900xt.yaml"),
	     .driver = source_path("fakekfd/data/drivers/mainline-6.12.yaml"));
	assert_string_equal(properties(0), built_in);
	assert_null(strstr(built_in, "capability2"));
}

static void expect_refusal(const char *machine, const char *message)
{
	struct fakekfd_opts opts = { sizeof(opts), .machine = machine };
	struct kfdprof_error error;

	assert_true(fakekfd_reset(&opts, &error) < 0);
	assert_contains(error.message, message);
}

TEST(bad_machine_files_are_explained)
{
#define CARD "version: 1\ncards:\n- chip: navi48\n"
	static const char *const rows[][2] = {
		{ "", "lacks 'version: 1'" },
		{ "version: 2\n", "machine.yaml:1: version is '2'" },
		{ "version: 1\ncards: [\n", "machine.yaml:3: " },
		{ "version: 1\n", "a list of cards" },
		{ "version: 1\ncards: [mi210]\n", "a card needs a chip" },
		{ "version: 1\ncards:\n- chip: mi2\n", "no chip named" },
		{ "version: 1\ncards: [[[[[[[[[[]]]]]]]]]]\n", "nested too deeply" },
		{ CARD "  colour: red\n", "machine.yaml:4: unknown key 'colour'" },
		{ CARD "  xccs: 1\n  xccs: 2\n", "machine.yaml:5: xccs is given twice" },
		{ CARD "  xccs: 9\n", "from 1 to 8" },
		{ CARD "  count: 65\n", "at most 64 cards" },
		{ CARD "  count: 2\n  pci: 0000:01:00.0\n", "both at 0000:01:00.0" },
		{ CARD "  cpus: 2\n", "belongs to the machine" },
		{ CARD "  ptl: maybe\n", "absent, off, on, never" },
		{ CARD "  active_cus: [0xfe]\n", "splits a WGP" },
		{ CARD "  active_cus: [0x3ff]\n", "wider than 8 CUs" },
		{ CARD "  active_cus: [3, 3, 3]\n", "do not fill 8" },
		{ CARD "  active_cus: [0]\n", "too few CUs" },
		{ CARD "  active_cus: &a [*a]\n", "list of values" },
		{ CARD "  partition: dpx\n", "cannot be partitioned" },
		{ CARD "  target: 942\n", "such as gfx942" },
		{ CARD "hidden: [0]\n", "not a GPU" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		expect_refusal(file_with(rows[i][0]), rows[i][1]);
	expect_refusal("/dev/zero", "larger than 1 MiB");
	expect_refusal(scratch_dir(), "not a captured topology");
}

static const char *capture(void)
{
	const char *folder = scratch_dir();

	assert_exit(run_shell("cp -r " TOPOLOGY " %s && chmod -R u+w %s", folder, folder), 0);
	return folder;
}

TEST(a_capture_gives_the_machine_back)
{
	struct fakekfd_gpu_state before;
	const char *folder;

	boot(.machine = "mi308x-cpx", .gpus = 1);
	before = fake_state(2);
	folder = capture();
	boot(.machine = folder, .ptl = true);
	assert_exit(run_shell("diff -r -x perf " TOPOLOGY " %s/topology", folder), 0);
	assert_int_equal(fake_state(2).gpu_id, before.gpu_id);
	assert_int_equal(fake_state(2).render_minor, 130);
	assert_int_equal(fake_state(3).card, 0);
	assert_int_equal(fakekfd_active_cus(2, 0, 0, 0), 0x3d);
	assert_string_equal(
		read_whole_file("/sys/class/drm/card0/device/current_compute_partition", NULL),
		"CPX\n");
	assert_int_equal(fakekfd_set("mec_firmware=1", NULL), -EINVAL);
}

TEST(any_harvesting_survives_a_capture)
{
	uint64_t seed = 1;

	for (int round = 0; round < 4; round++) {
		const char *settings = "se_per_xcc=4 cu_per_sa=8 l2_kb=0 active_cus=";
		uint32_t masks[4];

		for (int se = 0; se < 4; se++) {
			masks[se] = se == round ? 0 : random_below(&seed, 255) + 1;
			settings = text_of("%s%u,", settings, masks[se]);
		}
		boot(.machine = "mi210", .settings = settings);
		boot(.machine = capture());
		for (int se = 0; se < 4; se++)
			assert_int_equal(fakekfd_active_cus(0, 0, se, 0), masks[se]);
	}
}

TEST(a_partial_capture_that_is_edited_between_runs)
{
	const char *folder = scratch_dir(), *file = text_of("%s/nodes/3/properties", folder);

	write_text_file(file,
			"simd_count 416\r\ngfx_target_version 90010\r\ndrm_render_minor 130\r\n");
	boot(.machine = folder);
	assert_int_equal(cus_of(0, 0), 104);
	assert_string_equal(read_whole_file(TOPOLOGY "/nodes/3/gpu_id", NULL),
			    text_of("%u\n", fake_state(0).gpu_id));
	assert_int_equal(access("/dev/dri/renderD130", F_OK), 0);
	/* ROCr aborts on a GPU without memory or caches. */
	assert_contains(properties(0), "\nmem_banks_count 1\ncaches_count 1\n");
	assert_contains(read_whole_file(TOPOLOGY "/nodes/3/caches/0/properties", NULL), "level 2");
	write_text_file(file, "simd_count 400\ngfx_target_version 90010\n");
	boot(.machine = folder);
	assert_contains(properties(0), "simd_count 400\n");
	write_text_file(file, "simd_count 4000\ngfx_target_version 90010\n");
	expect_refusal(folder, "nodes/3: simd_count makes 1000 CUs");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(built_in_machines_have_the_figures_of_real_ones),
		cmocka_unit_test(cu_1_is_missing_somewhere),
		cmocka_unit_test(without_a_driver_there_is_no_kfd),
		cmocka_unit_test(a_machine_file_as_an_editor_saves_it),
		cmocka_unit_test(the_built_in_files_are_ordinary_ones),
		cmocka_unit_test(bad_machine_files_are_explained),
		cmocka_unit_test(a_capture_gives_the_machine_back),
		cmocka_unit_test(any_harvesting_survives_a_capture),
		cmocka_unit_test(a_partial_capture_that_is_edited_between_runs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
