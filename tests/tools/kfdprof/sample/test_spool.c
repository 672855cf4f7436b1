// SPDX-License-Identifier: MIT
/* What no runtime here can deliver: gfx1250's fields, unknown code, and damaged spools. */
#include <json.h>

#include "tests/support/rocm.h"
#include "tools/kfdprof/sample/convert.h"
#include "tools/shared/sample_spool.h"

#define ODD_NAME "=say \"hi\",\\\n"

static struct profile profile;
static char *csv, *jsonl;

static void put_record(FILE *spool, enum spool_kind kind, uint32_t id, const void *bytes,
		       size_t size)
{
	fwrite(&(struct spool_header){ kind, id, size }, sizeof(struct spool_header), 1, spool);
	fwrite(bytes, 1, size, spool);
}

/* Four samples: of a dispatch, of none, in no code object, and between instructions. */
static char *make_spool(size_t *size)
{
	struct {
		struct spool_batch batch;
		struct kfdprof_sample samples[4];
		uint32_t kernels[4];
	} record = { .batch = { 5, 4, 2, 3 }, .kernels = { 1 } };
	const struct kfdprof_code_info *info;
	struct kfdprof_error error;
	struct kfdprof_code *code;
	char *bytes;
	FILE *spool = open_memstream(&bytes, size);

	assert_ok(kfdprof_code_open(kernels_path("gfx1250"), &code, &error), error);
	info = kfdprof_code_info(code);
	record.samples[0] = (struct kfdprof_sample){ info->symbols[1].address,
						     UINT64_MAX,
						     { 1, 2, 3 },
						     1,
						     1000,
						     9,
						     .chiplet = 6,
						     .sampling_lock_error = 1,
						     .async_cnt = 45,
						     .tensor_cnt = 38,
						     .xnack_cnt = 53,
						     .pipes_stalled = 1 << KFDPROF_PIPE_VALU |
								      1 << KFDPROF_PIPE_LDS };
	record.samples[1] = (struct kfdprof_sample){ info->symbols[1].address, .code_id = 1 };
	record.samples[2] = (struct kfdprof_sample){ .offset = 4096 };
	record.samples[3] = (struct kfdprof_sample){ info->symbols[1].address + 1, .code_id = 1 };
	put_record(spool, SPOOL_START, SPOOL_VERSION, "", 0);
	put_record(spool, SPOOL_KERNEL, 1, ODD_NAME, sizeof(ODD_NAME));
	put_record(spool, SPOOL_CODE, 1, info->image, info->image_size);
	put_record(spool, SPOOL_SAMPLES, 0, &record, sizeof(record));
	fclose(spool);
	kfdprof_code_close(code);
	return bytes;
}

static bool convert(const void *bytes, size_t size, const char *csv_path)
{
	const char *folder = scratch_dir(), *spool = text_of("%s/spool", folder);
	const char *json_path = text_of("%s/jsonl", folder);
	bool ok;

	csv_path = csv_path ?: text_of("%s/csv", folder);
	write_whole_file(spool, bytes, size);
	write_text_file(text_of("%s/csv", folder), "");
	write_text_file(json_path, "");
	profile_release(&profile);
	profile = (struct profile){ .stochastic = true };
	ok = convert_spool(&profile, spool, csv_path, json_path);
	csv = read_whole_file(text_of("%s/csv", folder), NULL);
	jsonl = read_whole_file(json_path, NULL);
	return ok;
}

static void assert_members(const char *line, const char *expected_text)
{
	json_object *row = json_tokener_parse(line), *expected = json_tokener_parse(expected_text);

	assert_int_equal(json_object_object_length(row), 42);
	json_object_object_foreach(expected, key, value)
		if (!json_object_equal(json_object_object_get(row, key), value))
			fail_msg("%s is wrong in %s", key, line);
	json_object_put(row);
	json_object_put(expected);
}

TEST(every_field_and_every_kind_of_sample)
{
	size_t size;
	auto_free char *spool = make_spool(&size);

	assert_true(convert(spool, size, NULL));
	assert_members(
		strsep(&jsonl, "\n"),
		"{'kernel': '=say \"hi\",\\\\\\n', 'function': 'saxpy', 'node': 5, 'dispatch_id': 9,"
		" 'workgroup': [1, 2, 3], 'chiplet': 6, 'sampling_lock_error': 1, 'async_cnt': 45,"
		" 'tensor_cnt': 38, 'xnack_cnt': 53, 'pipes_issued': [], 'pipes_stalled': ['valu', 'lds']}");
	assert_members(strsep(&jsonl, "\n"), "{'kernel': 'saxpy', 'dispatch_id': 0}");
	assert_members(strsep(&jsonl, "\n"),
		       "{'kernel': null, 'instruction': null, 'offset': 4096}");
	assert_contains(csv, "\n1000,18446744073709551615,9,\"s_");
	assert_contains(
		csv,
		"\n0,0,0,\"\",\"Unrecognized code object id, physical virtual address of PC:4096\",0,");
	assert_contains(csv, "\"No instruction in code object 1 at:");
	assert_memory_equal(&profile.totals,
			    &((struct kfdprof_sample_totals){
				    .invalid = 2, .lost = 3, .no_dispatch = 3, .no_code = 2 }),
			    sizeof(profile.totals));
}

TEST(a_full_disk_still_gives_the_profile)
{
	size_t size;
	auto_free char *spool = make_spool(&size);

	assert_false(convert(spool, size, "/dev/full"));
	assert_int_equal(profile.tally.samples, 4);
}

TEST(cut_and_damaged_spools)
{
	size_t size;
	auto_free char *spool = make_spool(&size);
	uint64_t seed = 8;

	setenv("KFDPROF_DISASSEMBLER", "none", 1);
	assert_true(convert(spool, size - 1, NULL));
	assert_int_equal(profile.tally.samples, 0);
	for (int round = 0; round < 100; round++) {
		size_t at =
			round % 2 ? random_below(&seed, 80) : size - 1 - random_below(&seed, 400);
		char before = spool[at];

		spool[at] = (char)random_next(&seed);
		convert(spool, size, NULL);
		assert_true(profile.tally.samples <= 4);
		spool[at] = before;
	}
	spool[offsetof(struct spool_header, id)]++;
	assert_false(convert(spool, size, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_and_every_kind_of_sample),
		cmocka_unit_test(a_full_disk_still_gives_the_profile),
		cmocka_unit_test(cut_and_damaged_spools),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	profile_release(&profile);
	return failed;
}
