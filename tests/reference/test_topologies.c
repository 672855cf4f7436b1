// SPDX-License-Identifier: MIT
/* kfdprof-probe on the topologies of real machines, against the tables published with them. */
#include <glob.h>
#include <json.h>

#include "tests/support/test.h"

#define text_member(object, key) \
	(json_object_get_string(json_object_object_get(object, key)) ?: "-")

struct tables {
	char *gpus, *masks;
};

static char *rows_of(const char *table, const char *machine)
{
	return run_shell("grep '^%s\t' '%s'", machine, reference_path("topology/%s", table)).out;
}

static void write_masks(FILE *out, const char *machine, struct json_object *gpu)
{
	struct json_object *arrays =
		json_object_object_get(json_object_object_get(gpu, "cu_mask"), "arrays");

	for (size_t i = 0; i < json_object_array_length(arrays); i++) {
		struct json_object *array = json_object_array_get_idx(arrays, i);

		fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s\n", machine, text_member(gpu, "node"),
			text_member(array, "xcc"), text_member(array, "se"),
			text_member(array, "sa"), text_member(array, "mask"));
	}
}

/* The report, written as the rows of the two tables. */
static struct tables tabulate(const char *machine, struct outcome outcome)
{
	struct json_object *root = json_tokener_parse(outcome.out);
	struct json_object *gpus = json_object_object_get(root, "gpus");
	struct tables tables;
	size_t sizes[2];
	FILE *gpu_rows = open_memstream(&tables.gpus, &sizes[0]);
	FILE *mask_rows = open_memstream(&tables.masks, &sizes[1]);

	assert_exit(outcome, 0);
	for (size_t i = 0; i < json_object_array_length(gpus); i++) {
		struct json_object *gpu = json_object_array_get_idx(gpus, i);

		fprintf(gpu_rows, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", machine,
			text_member(gpu, "node"), text_member(gpu, "gpu_id"),
			text_member(gpu, "target"), text_member(gpu, "cu_count"),
			text_member(gpu, "xcc_count"), text_member(gpu, "se_count"),
			text_member(gpu, "render_minor"));
		write_masks(mask_rows, machine, gpu);
	}
	fclose(gpu_rows);
	fclose(mask_rows);
	json_object_put(root);
	return tables;
}

static void check_machine(const char *archive)
{
	const char *file = basename(archive), *dir = scratch_dir();
	const char *machine = text_of("%.*s", (int)(strstr(file, ".tar.gz") - file), file);
	const char *gpus = rows_of("expected.tsv", machine),
		   *masks = rows_of("cu-masks.tsv", machine);
	struct tables got;

	assert_true(*gpus);
	assert_exit(run_shell("tar -xf '%s' -C %s", archive, dir), 0);
	got = tabulate(machine, run_shell("kfdprof-probe --json --topology %s/topology", dir));
	assert_string_equal(got.gpus, gpus);
	assert_string_equal(got.masks, masks);
	free(got.gpus);
	free(got.masks);
	/* A real driver gives every GPU an id, so the fake makes up those that a capture lacks. */
	if (strstr(gpus, "\t-\t"))
		return;
	got = tabulate(machine,
		       run_shell("fakekfd --machine %s/topology -- kfdprof-probe --json", dir));
	assert_string_equal(got.gpus, gpus);
	if (*masks)
		assert_string_equal(got.masks, masks);
	free(got.gpus);
	free(got.masks);
}

TEST(every_machine_matches_read_directly_and_on_the_fake)
{
	glob_t archives;

	assert_int_equal(glob(reference_path("topology/*.tar.gz"), 0, NULL, &archives), 0);
	for (size_t i = 0; i < archives.gl_pathc; i++)
		check_machine(archives.gl_pathv[i]);
	globfree(&archives);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_machine_matches_read_directly_and_on_the_fake),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
