// SPDX-License-Identifier: MIT
/* Real traces against AMD's decode of them, through the library and through the command. */
#include <glob.h>
#include <inttypes.h>
#include <json.h>

#include "tests/support/att_mutation.h"
#include "tests/support/att_reference.h"

static const char *const tables[] = { "waves", "insts", "occupancy" };

/* The rows of one trace, from the library's callbacks. */
struct rows {
	unsigned int se;
	FILE *occupancy;
	struct wave_rows {
		struct kfdprof_att_wave wave;
		struct kfdprof_att_inst *insts;
		size_t capacity;
	} *waves;
	size_t count, capacity;
};

static char *expected_table(const struct att_sample *sample, const char *table)
{
	const char *path = text_of("%s/%s.tsv", sample->folder, table);

	return read_whole_file(access(path, F_OK) ? text_of("%s.gz", path) : path, NULL);
}

static void assert_same_text(const char *what, const char *got, const char *expected)
{
	size_t same = 0, line = 0;

	for (; got[same] && got[same] == expected[same]; same++)
		if (got[same] == '\n')
			line = same + 1;
	if (got[same] != expected[same])
		fail_msg("%s has\n%.80s\nin place of\n%.80s", what, got + line, expected + line);
}

static void print_offset(FILE *stream, const struct kfdprof_att_pc *pc)
{
	if (pc && (pc->code || pc->code_id))
		fprintf(stream, "%" PRIx64 "\n", pc->address);
	else
		fputs("-\n", stream);
}

static struct wave_rows *rows_of(struct rows *rows, const struct kfdprof_att_wave *wave)
{
	assert_int_equal(array_reserve(rows->waves, rows->capacity, wave->index + 1), 0);
	while (rows->count <= wave->index)
		rows->waves[rows->count++] = (struct wave_rows){};
	return &rows->waves[wave->index];
}

static int keep_insts(void *rows, struct kfdprof_att_wave *wave,
		      const struct kfdprof_att_inst *insts, size_t count)
{
	struct wave_rows *kept = rows_of(rows, wave);

	assert_int_equal(array_reserve(kept->insts, kept->capacity, wave->insts + count), 0);
	memcpy(kept->insts + wave->insts, insts, count * sizeof(*insts));
	return 0;
}

static int keep_wave(void *rows, struct kfdprof_att_wave *wave)
{
	rows_of(rows, wave)->wave = *wave;
	return 0;
}

static int print_events(void *user, const struct kfdprof_att_occupancy *events, size_t count)
{
	const struct rows *rows = user;

	for (const struct kfdprof_att_occupancy *event = events; event < events + count; event++) {
		fprintf(rows->occupancy, "%u\t%" PRId64 "\t%u\t%u\t%u\t%u\t", rows->se, event->time,
			event->cu, event->simd, event->slot, event->start);
		print_offset(rows->occupancy, &event->entry);
	}
	return 0;
}

static int compare_waves(const void *left, const void *right)
{
	const struct kfdprof_att_wave *a = left, *b = right;

	if (a->begin != b->begin)
		return a->begin < b->begin ? -1 : 1;
	return (a->simd - b->simd) ?: a->slot - b->slot;
}

static void print_wave(FILE *const *streams, unsigned int se, size_t rank,
		       const struct wave_rows *rows)
{
	const struct kfdprof_att_wave *wave = &rows->wave;

	fprintf(streams[0], "%u\t%zu\t%u\t%u\t%u\t%" PRId64 "\t%" PRId64 "\t%" PRIu64 "\n", se,
		rank, wave->cu, wave->simd, wave->slot, wave->begin, wave->end, wave->insts);
	for (size_t i = 0; i < wave->insts; i++) {
		const struct kfdprof_att_inst *inst = &rows->insts[i];

		fprintf(streams[1], "%u\t%zu\t%" PRId64 "\t%u\t%d\t%d\t", se, rank, inst->time,
			inst->category, inst->stall, inst->duration);
		print_offset(streams[1], inst->site ? &inst->site->pc : NULL);
	}
}

static void print_trace(FILE *const *streams, const struct att_sample *sample)
{
	struct rows rows = { .se = sample->se, .occupancy = streams[2] };
	struct kfdprof_decoder_opts opts = {
		sizeof(opts), &rows, keep_insts, .wave = keep_wave, .occupancy = print_events,
	};
	struct kfdprof_code *code;
	struct kfdprof_decoder *decoder = att_sample_decoder(sample, &opts, &code);
	const struct kfdprof_att_summary *summary = kfdprof_decoder_summary(decoder);
	struct kfdprof_error error;

	assert_ok(kfdprof_decoder_read(decoder, sample->path, &error), error);
	assert_int_equal(summary->decoded, summary->size);
	assert_int_equal(summary->insts - summary->stitched, sample->unmapped);
	assert_int_equal(!summary->problems[KFDPROF_ATT_GARBLED].count,
			 !strstr(sample->name, "garbled"));
	assert_int_equal(!summary->problems[KFDPROF_ATT_CUT_SHORT].count,
			 !strstr(sample->warnings, "wave_incomplete"));
	if (rows.count)
		qsort(rows.waves, rows.count, sizeof(*rows.waves), compare_waves);
	for (size_t i = 0; i < rows.count; i++) {
		print_wave(streams, sample->se, i, &rows.waves[i]);
		free(rows.waves[i].insts);
	}
	free(rows.waves);
	kfdprof_decoder_destroy(decoder);
	kfdprof_code_close(code);
}

/* The first sample of the next folder. */
static const struct att_sample *next_case(const struct att_sample *sample,
					  const struct att_sample *end)
{
	const char *folder = sample->folder;

	while (sample < end && !strcmp(sample->folder, folder))
		sample++;
	return sample;
}

TEST(the_library_gives_amds_records)
{
	size_t count;
	const struct att_sample *first = att_samples(&count), *end = first + count;

	for (; first < end; first = next_case(first, end)) {
		FILE *streams[ARRAY_SIZE(tables)];
		char *texts[ARRAY_SIZE(tables)];
		size_t sizes[ARRAY_SIZE(tables)];

		for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
			streams[i] = open_memstream(&texts[i], &sizes[i]);
		for (const struct att_sample *sample = first; sample < next_case(first, end);
		     sample++)
			print_trace(streams, sample);
		for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
			fclose(streams[i]);
			assert_same_text(first->folder, texts[i],
					 strchr(expected_table(first, tables[i]), '\n') + 1);
			free(texts[i]);
		}
	}
	print_message("%zu traces\n", count);
}

/* The code is named with its load address for one table, alone for one, and found for the third. */
TEST(the_command_prints_amds_tables)
{
	size_t count;
	const struct att_sample *sample = att_samples(&count), *end = sample + count;

	for (; sample < end; sample = next_case(sample, end)) {
		const char *options[] = {
			"",
			text_of("--code %s@%#" PRIx64, sample->code ?: "", sample->load_address),
			text_of("--code %s", sample->code ?: ""),
		};

		for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
			struct outcome got =
				run_shell("kfdprof decode %s --table %s %s", sample->folder,
					  tables[i], sample->code ? options[i] : "");

			assert_exit(got, 0);
			assert_same_text(sample->folder, got.out,
					 expected_table(sample, tables[i]));
		}
	}
}

/* Kernels are numbered across all of a run's dispatches, of which the data has one. */
static struct json_object *without_kernel_numbers(struct json_object *occupancy)
{
	json_object_object_del(occupancy, "dispatches");
	json_object_object_foreach(occupancy, se, events)
		for (size_t i = 0;
		     strcmp(se, "version") != 0 && i < json_object_array_length(events); i++)
			json_object_array_del_idx(json_object_array_get_idx(events, i), 5, 1);
	return occupancy;
}

static void assert_same_json(const char *our_path, const char *their_path)
{
	struct json_object *ours = json_object_from_file(our_path);
	struct json_object *theirs = json_object_from_file(their_path);

	assert_true(ours && theirs);
	if (strstr(their_path, "/occupancy.json")) {
		without_kernel_numbers(ours);
		without_kernel_numbers(theirs);
	}
	if (!json_object_equal(ours, theirs))
		fail_msg("%s differs from %s", our_path, their_path);
	json_object_put(ours);
	json_object_put(theirs);
}

TEST(the_viewers_files_are_rocprofv3s)
{
	glob_t cases, files;

	assert_int_equal(glob(reference_path("att/*/*/rocprofv3/stats_*.csv"), 0, NULL, &cases), 0);
	for (size_t i = 0; i < cases.gl_pathc; i++) {
		const char *stats = cases.gl_pathv[i], *out = scratch_dir();
		char *folder = text_of("%.*s", (int)(strstr(stats, "/rocprofv3/") - stats), stats);

		assert_exit(run_shell("kfdprof decode %s --viewer %s", folder, out), 0);
		assert_same_text(stats, run_shell("cat %s/stats_*.csv", out).out,
				 read_whole_file(stats, NULL));
		assert_int_equal(glob(text_of("%s/rocprofv3/ui_*/*.json", folder), 0, NULL, &files),
				 0);
		for (size_t j = 0; j < files.gl_pathc; j++)
			assert_same_json(text_of("%s/%s", out, basename(files.gl_pathv[j])),
					 files.gl_pathv[j]);
		globfree(&files);
	}
	globfree(&cases);
}

TEST(damaged_traces_decode_consistently)
{
	size_t count;
	const struct att_sample *samples = att_samples(&count);

	for (size_t i = 0; i < count; i++) {
		struct kfdprof_code *code = NULL;
		const uint8_t *bytes;
		size_t size;

		if (!samples[i].waves)
			continue;
		if (samples[i].code)
			assert_int_equal(kfdprof_code_open(samples[i].code, &code, NULL), 0);
		bytes = (const uint8_t *)read_whole_file(samples[i].path, &size);
		assert_survives_mutation(bytes, MIN(size, 150000), code, i, 25);
		kfdprof_code_close(code);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_library_gives_amds_records),
		cmocka_unit_test(the_command_prints_amds_tables),
		cmocka_unit_test(the_viewers_files_are_rocprofv3s),
		cmocka_unit_test(damaged_traces_decode_consistently),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
