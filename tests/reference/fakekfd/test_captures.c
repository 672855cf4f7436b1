// SPDX-License-Identifier: MIT
/* The fake against real machines' sysfs: serving each capture, and generating the same files. */
#include <glob.h>

#include "tests/support/machine.h"

#define TOPOLOGY "/sys/class/kfd/kfd/topology"

static const char *unpack(const char *archive)
{
	const char *folder = scratch_dir();

	assert_exit(run_shell("tar -xzf '%s' -C %s", archive, folder), 0);
	return text_of("%s/topology", folder);
}

static unsigned int gpu_of_node(unsigned int node)
{
	for (unsigned int gpu = 0; gpu < fakekfd_gpu_count(); gpu++)
		if (fake_state(gpu).node == node)
			return gpu;
	fail_msg("node %u is not a GPU", node);
	return 0;
}

static unsigned int count_cus(unsigned int gpu)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < 8 * 8 * 2; i++)
		count += __builtin_popcount(fakekfd_active_cus(gpu, i / 16, i / 2 % 8, i % 2));
	return count;
}

/* The next row of @rest that is about @machine, as numbers from its second column on. */
static bool next_row(char **rest, const char *machine, unsigned long row[7])
{
	for (char *line; (line = strsep(rest, "\n"));) {
		if (strcmp(strsep(&line, "\t"), machine) != 0)
			continue;
		for (int i = 0; i < 7; i++)
			row[i] = strtoul(strsep(&line, "\t") ?: "", NULL, 0);
		return true;
	}
	return false;
}

static void check_nodes(const char *machine)
{
	enum {
		NODE,
		GPU_ID,
		CUS = 3,
		RENDER_MINOR = 6
	};
	char *table = read_whole_file(reference_path("topology/expected.tsv"), NULL);
	unsigned long row[7], rows = 0;

	for (; next_row(&table, machine, row); rows++) {
		unsigned int gpu = gpu_of_node(row[NODE]);

		assert_int_equal(count_cus(gpu), row[CUS]);
		assert_int_equal(fake_state(gpu).render_minor, row[RENDER_MINOR]);
		if (row[GPU_ID])
			assert_int_equal(fake_state(gpu).gpu_id, row[GPU_ID]);
	}
	assert_int_equal(rows, fakekfd_gpu_count());
}

static void check_masks(const char *machine)
{
	char *table = read_whole_file(reference_path("topology/cu-masks.tsv"), NULL);

	for (unsigned long row[7]; next_row(&table, machine, row);)
		assert_int_equal(fakekfd_active_cus(gpu_of_node(row[0]), row[1], row[2], row[3]),
				 row[4]);
}

/* Harvests a generated card as the captured one is, and compares every cache entry's place. */
static void check_generated_caches(const char *folder, const char *settings)
{
	static const char ask[] = "cd %s/nodes/%u; base=$(sed -n 's/simd_id_base //p' properties); "
				  "cat $(ls -v caches/*/properties) | awk -v base=$base "
				  "'/^proc/ { print $2 - base } /^(level|type|size|sibling)/'";
	const char *masks = "", *real = run_shell(ask, folder, fake_state(0).node).out;

	for (unsigned int i = 0; i < 8 * 8 * 2; i++)
		if (fakekfd_active_cus(0, i / 16, i / 2 % 8, i % 2))
			masks = text_of("%s%#x,", masks,
					fakekfd_active_cus(0, i / 16, i / 2 % 8, i % 2));
	boot(.machine = "mi308x-cpx", .gpus = 1,
	     .settings = text_of("%s active_cus=%s", settings, masks));
	assert_contains(real, "sibling_map");
	assert_string_equal(run_shell(ask, TOPOLOGY, fake_state(0).node).out, real);
}

TEST(every_capture)
{
	glob_t archives;

	assert_int_equal(glob(reference_path("topology/*.tar.gz"), 0, NULL, &archives), 0);
	for (size_t i = 0; i < archives.gl_pathc; i++) {
		char *name = text_of("%s", basename(archives.gl_pathv[i]));
		const char *folder = unpack(archives.gl_pathv[i]);

		name[strlen(name) - strlen(".tar.gz")] = '\0';
		boot(.machine = folder);
		check_nodes(name);
		check_masks(name);
		assert_string_equal(run_shell("diff -r -I 's_count ' %s " TOPOLOGY
					      " | grep -v '^Only in /sys'",
					      folder)
					    .out,
				    "");
		if (!strcmp(name, "mi308x-8gpu-cpx"))
			check_generated_caches(folder, "");
		if (!strcmp(name, "gfx1152-laptop"))
			check_generated_caches(folder, "gc=11.5.2 xccs=1 se_per_xcc=1 sa_per_se=2 "
						       "cu_per_sa=4 instruction_cache_kb=32 "
						       "gl1_kb=256 l2_kb=1024 l3_kb=0");
	}
	globfree(&archives);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_capture),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
