// SPDX-License-Identifier: MIT
#include "tests/support/att_reference.h"

enum column {
	TRACE = 0,
	SE = 3,
	CODE = 5,
	CODE_ID,
	LOAD_ADDRESS,
	WAVES = 9,
	INSTS,
	UNMAPPED,
	OCCUPANCY,
	WARNINGS,
	COLUMNS,
};

static struct att_sample parse_row(char *line)
{
	const char *cells[COLUMNS];
	char *folder;

	for (size_t i = 0; i < COLUMNS; i++)
		assert_non_null(cells[i] = strsep(&line, "\t"));
	folder = reference_path("att/%s", cells[TRACE]);
	*strrchr(folder, '/') = '\0';
	return (struct att_sample){
		.name = cells[TRACE],
		.path = reference_path("att/%s", cells[TRACE]),
		.folder = folder,
		.code = strcmp(cells[CODE], "-") ? text_of("%s/%s", folder, cells[CODE]) : NULL,
		.warnings = cells[WARNINGS],
		.se = strtoul(cells[SE], NULL, 10),
		.code_id = strtoull(cells[CODE_ID], NULL, 10),
		.load_address = strtoull(cells[LOAD_ADDRESS], NULL, 16),
		.waves = strtoull(cells[WAVES], NULL, 10),
		.insts = strtoull(cells[INSTS], NULL, 10),
		.unmapped = strtoull(cells[UNMAPPED], NULL, 10),
		.occupancy = strtoull(cells[OCCUPANCY], NULL, 10),
	};
}

static int compare_samples(const void *left, const void *right)
{
	const struct att_sample *a = left, *b = right;

	return strcmp(a->folder, b->folder) ?: (int)a->se - (int)b->se;
}

const struct att_sample *att_samples(size_t *count)
{
	static struct att_sample *samples;
	static size_t known, capacity;

	if (!samples) {
		char *text = read_whole_file(reference_path("att/manifest.tsv"), NULL), *line;

		strsep(&text, "\n");
		while ((line = strsep(&text, "\n")) && *line) {
			assert_int_equal(array_reserve(samples, capacity, known + 1), 0);
			samples[known++] = parse_row(line);
		}
		assert_non_null(samples);
		qsort(samples, known, sizeof(*samples), compare_samples);
	}
	*count = known;
	return samples;
}

const struct att_sample *att_sample_named(const char *name)
{
	size_t count;
	const struct att_sample *samples = att_samples(&count);

	for (size_t i = 0; i < count; i++)
		if (!strcmp(samples[i].name, name))
			return &samples[i];
	fail_msg("the manifest lacks %s", name);
	return NULL;
}

struct kfdprof_decoder *att_sample_decoder(const struct att_sample *sample,
					   const struct kfdprof_decoder_opts *opts,
					   struct kfdprof_code **code)
{
	struct kfdprof_decoder *decoder;
	struct kfdprof_error error;

	*code = NULL;
	assert_ok(kfdprof_decoder_create(opts, &decoder, &error), error);
	if (!sample->code)
		return decoder;
	assert_ok(kfdprof_code_open(sample->code, code, &error), error);
	assert_ok(kfdprof_decoder_add_code(decoder, *code, sample->code_id, sample->load_address,
					   &error),
		  error);
	return decoder;
}
