// SPDX-License-Identifier: MIT
#include "tests/tools/kfdprof/counters/rows.h"

#include <glob.h>

#include "tools/shared/csv.h"

static const char header[] =
	"\"Correlation_Id\",\"Dispatch_Id\",\"Agent_Id\",\"Queue_Id\",\"Process_Id\",\"Thread_Id\","
	"\"Grid_Size\",\"Kernel_Id\",\"Kernel_Name\",\"Workgroup_Size\",\"LDS_Block_Size\","
	"\"Scratch_Size\",\"VGPR_Count\",\"Accum_VGPR_Count\",\"SGPR_Count\",\"Counter_Name\","
	"\"Counter_Value\",\"Start_Timestamp\",\"End_Timestamp\"";

static const char *folder;

static struct outcome run(const char *prefix, const char *format, va_list args)
{
	auto_free char *arguments = NULL;

	assert_true(vasprintf(&arguments, format, args) >= 0);
	folder = scratch_dir();
	/* An installed ROCm's definitions must not change the outcome. */
	return run_shell("cd %s && export ROCM_PATH=$PWD && %s kfdprof counters %s", folder, prefix,
			 arguments);
}

struct outcome run_counters(const char *format, ...)
{
	struct outcome outcome;
	va_list args;

	va_start(args, format);
	outcome = run("", format, args);
	va_end(args);
	return outcome;
}

struct outcome run_counters_with(const char *prefix, const char *format, ...)
{
	struct outcome outcome;
	va_list args;

	va_start(args, format);
	outcome = run(prefix, format, args);
	va_end(args);
	return outcome;
}

char *files_left(void)
{
	return run_shell(
		       "cd %s && find . -mindepth 1 | cut -c3- | sed -E 's/[0-9]+_counter_/PID_counter_/' | LC_ALL=C sort",
		       folder)
		.out;
}

static void gather_file(FILE *out, const char *path, enum column column, const char *counter)
{
	char *rest = read_whole_file(path, NULL);

	assert_string_equal(strsep(&rest, "\n"), header);
	while (rest && *rest) {
		char *line = strsep(&rest, "\n"), *fields[COLUMN_COUNT];

		for (int i = 0; i < COLUMN_COUNT; i++)
			assert_non_null(fields[i] = csv_next_field(&line));
		assert_null(line);
		if (!counter || !strcmp(fields[COUNTER_NAME], counter))
			fprintf(out, "%s ", fields[column]);
	}
}

static char *gather(const char *files, enum column column, const char *counter)
{
	auto_free char *text = NULL;
	glob_t found = {};
	size_t size;
	FILE *out = open_memstream(&text, &size);

	glob(text_of("%s/%s", folder, files), 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		gather_file(out, found.gl_pathv[i], column, counter);
	globfree(&found);
	fclose(out);
	return text_of("%s", text);
}

char *column_of(const char *files, enum column column)
{
	return gather(files, column, NULL);
}

char *values_of(const char *counter)
{
	return gather("*.csv", COUNTER_VALUE, counter);
}

char *input_file(const char *name, const char *text)
{
	char *path = text_of("%s/%s", scratch_dir(), name);

	write_text_file(path, text);
	return path;
}
