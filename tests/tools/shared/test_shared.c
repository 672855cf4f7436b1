// SPDX-License-Identifier: MIT
#include <math.h>

#include "tests/support/test.h"
#include "tools/shared/csv.h"
#include "tools/shared/options.h"
#include "tools/shared/output.h"
#include "tools/shared/ranges.h"
#include "tools/shared/table.h"

static char *take_row(struct csv *csv)
{
	char *row;

	csv_end_row(csv);
	row = text_of("%.*s", (int)csv->used, csv->buffer);
	free(csv->buffer);
	*csv = (struct csv){};
	return row;
}

TEST(text_stays_text)
{
	struct csv csv = {};
	char *row;

	csv_text(&csv, "f<a, \"b\">");
	csv_text(&csv, "");
	csv_text(&csv, "=1+\n1");
	csv_number(&csv, UINT64_MAX);
	row = take_row(&csv);
	assert_string_equal(row, "\"f<a, \"\"b\"\">\",\"\",\"'=1+ 1\",18446744073709551615\n");
	assert_string_equal(csv_next_field(&row), "f<a, \"b\">");
	assert_string_equal(csv_next_field(&row), "");
	assert_string_equal(csv_next_field(&row), "'=1+ 1");
	assert_string_equal(csv_next_field(&row), "18446744073709551615");
	assert_null(csv_next_field(&row));
}

TEST(values_print_as_rocprofv3s_do)
{
	uint64_t seed = 2;

	for (int round = 0; round < 5000; round++) {
		double value = ldexp((double)(random_next(&seed) >> random_below(&seed, 64)),
				     round % 2 ? 0 : (int)random_below(&seed, 1000) - 60);
		struct csv csv = {};

		value = round % 7 ? value : -value;
		csv_real(&csv, value);
		assert_string_equal(take_row(&csv), value >= 1 ? text_of("%.6f\n", value)
							       : text_of("%.8e\n", value));
	}
}

TEST(a_failed_write_is_remembered)
{
	struct csv csv = { .fd = -1 };

	csv_header(&csv, "a,b");
	assert_int_equal(csv_flush(&csv), -EBADF);
	csv_header(&csv, "a,b");
	assert_int_equal(csv_close(&csv), -EBADF);
}

TEST(output_never_replaces_output)
{
	const char *folder = text_of("%s/a//b/", scratch_dir());
	struct kfdprof_error error;

	assert_ok(output_make_folders(folder, &error), error);
	for (int i = 0; i < 4; i++) {
		auto_free char *path = NULL;
		auto_close int fd = output_create_file(folder, "x.csv", &path, &error);

		assert_true(fd >= 0);
		assert_contains(path, text_of("%c%d_x.csv", i ? '_' : '/', getpid()));
	}
	assert_string_equal(run_shell("ls %s | wc -l", folder).out, "4\n");
}

TEST(columns_line_up)
{
	struct table table = { .layout = "nrl" };
	auto_free char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	table_headings(&table, "Name,N,Note,\033x,100,");
	table_print(&table, stream);
	fclose(stream);
	assert_string_equal(text, "Name    N  Note\n x    100\n");
}

TEST(ranges_read_as_rocprofv3s)
{
	static const char *const bad[] = { "0", "3-1", "1-", "-1", "a", "1.5", "1-2-3" };
	struct ranges ranges = {};

	assert_int_equal(ranges_add(&ranges, "[1, 3,[8 - 12]]"), 0);
	for (unsigned int i = 0; i < 15; i++)
		assert_int_equal(ranges_contain(&ranges, i),
				 i == 1 || i == 3 || (i >= 8 && i <= 12));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(ranges_add(&ranges, bad[i]), -EINVAL);
	free(ranges.items);
}

TEST(sizes_take_units)
{
	static const char *const bad[] = {
		"", "-1", "1T", "1iB", "K", "0", "17179869184G", "1.5M"
	};
	struct argp_state silent = { .flags = ARGP_SILENT };

	assert_int_equal(option_size(&silent, "", "96MiB", 7, UINT64_MAX), 96 << 20);
	assert_int_equal(option_size(&silent, "", "4 kb", 7, UINT64_MAX), 4096);
	assert_int_equal(option_size(&silent, "", "0x1b", 7, UINT64_MAX), 27);
	assert_int_equal(option_number(&silent, "", "010", 7, 10), 10);
	assert_int_equal(option_number(&silent, "", "11", 7, 10), 7);
	assert_int_equal(option_number(&silent, "", "8K", 7, UINT64_MAX), 7);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(option_size(&silent, "", bad[i], 7, UINT64_MAX), 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_stays_text),
		cmocka_unit_test(values_print_as_rocprofv3s_do),
		cmocka_unit_test(a_failed_write_is_remembered),
		cmocka_unit_test(output_never_replaces_output),
		cmocka_unit_test(columns_line_up),
		cmocka_unit_test(ranges_read_as_rocprofv3s),
		cmocka_unit_test(sizes_take_units),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
