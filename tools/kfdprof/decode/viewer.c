// SPDX-License-Identifier: MIT
#include "tools/kfdprof/decode/viewer.h"

#include <inttypes.h>

#include "tools/kfdprof/decode/writer.h"
#include "tools/shared/output.h"

#define JSON_STYLE (JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE)
#define STATES (KFDPROF_ATT_STALLED + 1)
#define OCCUPANCY_FILE "occupancy.json"

/* When waves entered a state and when they left it, in no order. */
struct state_changes {
	list_of(int64_t) entries, exits;
};

struct viewer {
	char *folder;
	struct listing *listing;
	uint32_t family;
	struct json_object *wave_files; /* by SE, SIMD, slot and turn */
	list_of(struct kfdprof_att_pc) kernels;
	struct state_changes states[STATES];
	struct writer occupancy;
	struct writer file;
};

FILE *viewer_create(const char *folder, const char *name)
{
	auto_free char *path = format_or_exit("%s/%s", folder, name);
	FILE *stream = fopen(path, "we");

	if (!stream)
		err(EXIT_FAILURE, "cannot create %s", path);
	return stream;
}

void viewer_close(FILE *stream, const char *folder, const char *name)
{
	if (ferror(stream) || fclose(stream))
		err(EXIT_FAILURE, "cannot write %s/%s", folder, name);
}

void viewer_write_json(const char *folder, const char *name, struct json_object *object)
{
	FILE *stream = viewer_create(folder, name);

	fputs(json_object_to_json_string_ext(object, JSON_STYLE), stream);
	viewer_close(stream, folder, name);
	json_object_put(object);
}

struct json_object *viewer_member(struct json_object *parent, const char *key)
{
	struct json_object *member = json_object_object_get(parent, key);

	if (!json_object_is_type(member, json_type_object))
		json_object_object_add(parent, key, member = or_exit(json_object_new_object()));
	return member;
}

static struct json_object *numbered_member(struct json_object *parent, int64_t number)
{
	auto_free char *key = format_or_exit("%" PRId64, number);

	return viewer_member(parent, key);
}

static void close_writer(struct viewer *viewer, struct writer *writer, const char *name)
{
	writer_flush(writer);
	viewer_close(writer->stream, viewer->folder, name);
}

/* In the large arrays, each item is followed by a comma, of which the last becomes the bracket. */
static void put_key(struct writer *writer, const char *key)
{
	put_char(writer, '"');
	put_text(writer, key);
	put_text(writer, "\":");
}

static void put_member(struct writer *writer, const char *key, int64_t number)
{
	put_key(writer, key);
	put_number(writer, number, ',');
}

static void begin_array(struct writer *writer, const char *key, size_t count)
{
	put_key(writer, key);
	put_text(writer, count ? "[" : "null,");
}

static void end_array(struct writer *writer, size_t count)
{
	if (!count)
		return;
	put_instead(writer, ']');
	put_char(writer, ',');
}

static inline void put_numbers(struct writer *writer, const int64_t *numbers, size_t count)
{
	put_char(writer, '[');
	for (size_t i = 0; i < count; i++)
		put_number(writer, numbers[i], ',');
	end_array(writer, count);
}

#define put_row(writer, ...) \
	put_numbers(writer, (int64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((int64_t[]){ __VA_ARGS__ })))

struct viewer *viewer_begin(const char *folder, struct listing *listing)
{
	struct viewer *viewer = or_exit(calloc(1, sizeof(*viewer)));
	struct kfdprof_error error;

	if (output_make_folders(folder, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	viewer->folder = or_exit(strdup(folder));
	viewer->listing = listing;
	viewer->wave_files = json_object_new_object();
	*list_add(&viewer->kernels) = (struct kfdprof_att_pc){};
	viewer->occupancy.stream = viewer_create(folder, OCCUPANCY_FILE);
	put_char(&viewer->occupancy, '{');
	return viewer;
}

static int64_t line_number(struct viewer *viewer, const struct kfdprof_att_site *site)
{
	return site ? listing_line(viewer->listing, &site->pc)->number : 0;
}

static void put_insts(struct viewer *viewer, const struct kept_wave *wave)
{
	begin_array(&viewer->file, "instructions", wave->insts.count);
	list_for_each(inst, &wave->insts)
		put_row(&viewer->file, inst->time, inst->category, inst->stall, inst->duration,
			line_number(viewer, inst->site));
	end_array(&viewer->file, wave->insts.count);
}

static void put_timeline(struct viewer *viewer, const struct kept_wave *wave)
{
	int64_t time = wave->wave.begin;

	begin_array(&viewer->file, "timeline", wave->timeline.count);
	list_for_each(span, &wave->timeline) {
		put_row(&viewer->file, span->state, span->duration);
		*list_add(&viewer->states[span->state].entries) = time;
		time += span->duration;
		*list_add(&viewer->states[span->state].exits) = time;
	}
	end_array(&viewer->file, wave->timeline.count);
}

static void put_waits(struct viewer *viewer, const struct kept_wave *wave)
{
	struct writer *file = &viewer->file;

	begin_array(file, "waitcnt", wave->waits.count);
	list_for_each(wait, &wave->waits) {
		const struct kfdprof_att_step *steps = &wave->released.items[wait->first_released];

		put_char(file, '[');
		put_number(file, line_number(viewer, wait->inst.site), ',');
		put_char(file, '[');
		for (size_t i = 0; i < wait->released_count; i++)
			put_row(file, line_number(viewer, steps[i].site), 0);
		end_array(file, wait->released_count);
		end_array(file, 2);
	}
	end_array(file, wave->waits.count);
}

static void write_wave(struct viewer *viewer, const char *name, int64_t se, int turn,
		       const struct kept_wave *kept)
{
	const struct kfdprof_att_wave *wave = &kept->wave;
	struct writer *file = &viewer->file;

	file->stream = viewer_create(viewer->folder, name);
	put_char(file, '{');
	put_member(file, "duration", wave->end - wave->begin);
	put_text(file, "\"name\":\"SE");
	put_number(file, se, '"');
	put_char(file, ',');
	put_member(file, "num_insts", wave->insts);
	put_member(file, "num_stitched", wave->stitched);
	put_text(file, "\"wave\":{");
	put_member(file, "begin", wave->begin);
	put_member(file, "cu", wave->cu);
	put_member(file, "end", wave->end);
	put_member(file, "id", turn);
	put_insts(viewer, kept);
	put_member(file, "simd", wave->simd);
	put_member(file, "slot", wave->slot);
	put_timeline(viewer, kept);
	put_waits(viewer, kept);
	put_instead(file, '}');
	put_char(file, '}');
	close_writer(viewer, file, name);
}

static void add_wave(struct viewer *viewer, int64_t se, const struct kept_wave *kept)
{
	const struct kfdprof_att_wave *wave = &kept->wave;
	struct json_object *simd =
		numbered_member(numbered_member(viewer->wave_files, se), wave->simd);
	struct json_object *slot = numbered_member(simd, wave->slot),
			   *entry = json_object_new_array();
	int turn = json_object_object_length(slot);
	auto_free char *key = format_or_exit("%d", turn);
	auto_free char *name = format_or_exit("se%" PRId64 "_sm%u_sl%u_wv%d.json", se, wave->simd,
					      wave->slot, turn);

	json_object_array_add(entry, json_object_new_string(name));
	json_object_array_add(entry, json_object_new_int64(wave->begin));
	json_object_array_add(entry, json_object_new_int64(wave->end));
	json_object_object_add(slot, key, entry);
	write_wave(viewer, name, se, turn, kept);
}

void viewer_add_wave(struct viewer *viewer, int64_t se, const struct kept_wave *wave)
{
	if (wave->insts.count)
		add_wave(viewer, se, wave);
}

static int64_t kernel_number(struct viewer *viewer, const struct kfdprof_att_pc *entry)
{
	for (size_t i = viewer->kernels.count; i--;)
		if (!memcmp(&viewer->kernels.items[i], entry, sizeof(*entry)))
			return i;
	*list_add(&viewer->kernels) = *entry;
	return viewer->kernels.count - 1;
}

void viewer_add_trace(struct viewer *viewer, const struct decoded *decoded)
{
	auto_free char *key = format_or_exit("%" PRId64, decoded->se);

	viewer->family = decoded->summary->family;
	if (!decoded->occupancy.count)
		return;
	begin_array(&viewer->occupancy, key, decoded->occupancy.count);
	list_for_each(event, &decoded->occupancy)
		put_row(&viewer->occupancy, event->time, event->cu, event->simd, event->slot,
			event->start, kernel_number(viewer, &event->entry));
	end_array(&viewer->occupancy, decoded->occupancy.count);
}

static void end_occupancy(struct viewer *viewer)
{
	struct json_object *names = json_object_new_object();

	list_for_each(pc, &viewer->kernels) {
		const struct kfdprof_symbol *symbol =
			pc->code ? kfdprof_code_symbol(pc->code, pc->address) : NULL;
		auto_free char *key = format_or_exit("%td", pc - viewer->kernels.items);
		auto_free char *place =
			format_or_exit("%" PRIu64 " / 0x%" PRIx64, pc->code_id, pc->address);

		json_object_object_add(names, key,
				       json_object_new_string(symbol ? symbol->name : place));
	}
	put_key(&viewer->occupancy, "dispatches");
	put_text(&viewer->occupancy, json_object_to_json_string_ext(names, JSON_STYLE));
	put_text(&viewer->occupancy, ",\"version\":\"" VIEWER_VERSION "\"}");
	close_writer(viewer, &viewer->occupancy, OCCUPANCY_FILE);
	json_object_put(names);
}

static int compare_times(const void *left, const void *right)
{
	return compare_values(*(const int64_t *)left, *(const int64_t *)right);
}

/* For each time at which the state was entered or left: that time, or the waves in it after. */
static void put_changes(struct writer *file, const struct state_changes *changes, bool times)
{
	const int64_t *entries = changes->entries.items, *exits = changes->exits.items;
	size_t count = changes->entries.count, entered = 0, left = 0;

	begin_array(file, times ? "time" : "state", count);
	while (entered < count || left < count) {
		int64_t time = MIN(entered < count ? entries[entered] : INT64_MAX,
				   left < count ? exits[left] : INT64_MAX);

		while (entered < count && entries[entered] == time)
			entered++;
		while (left < count && exits[left] == time)
			left++;
		put_number(file, times ? time : (int64_t)(entered - left), ',');
	}
	end_array(file, count);
}

static void write_state(struct viewer *viewer, unsigned int state)
{
	auto_free char *name = format_or_exit("wstates%u.json", state);
	struct state_changes *changes = &viewer->states[state];
	struct writer *file = &viewer->file;

	list_sort(&changes->entries, compare_times);
	list_sort(&changes->exits, compare_times);
	file->stream = viewer_create(viewer->folder, name);
	put_text(file, "{\"name\":\"");
	put_text(file, name);
	put_text(file, "\",");
	put_changes(file, changes, false);
	put_changes(file, changes, true);
	put_instead(file, '}');
	close_writer(viewer, file, name);
}

/* The viewer knows a folder by this file, so it comes last. */
static void write_index(struct viewer *viewer)
{
	struct json_object *index = json_object_new_object();
	int major = viewer->family / 10000;

	json_object_object_add(index, "counter_names", json_object_new_array());
	json_object_object_add(index, "gfxip", json_object_new_int(major));
	json_object_object_add(index, "gfxv", json_object_new_string(major > 9 ? "navi" : "vega"));
	json_object_object_add(index, "global_begin_time", json_object_new_int(0));
	json_object_object_add(index, "version", json_object_new_string(VIEWER_VERSION));
	json_object_object_add(index, "wave_filenames", viewer->wave_files);
	viewer_write_json(viewer->folder, "filenames.json", index);
}

void viewer_end(struct viewer *viewer)
{
	end_occupancy(viewer);
	for (unsigned int state = 0; state < STATES; state++) {
		if (viewer->states[state].entries.count)
			write_state(viewer, state);
		free(viewer->states[state].entries.items);
		free(viewer->states[state].exits.items);
	}
	viewer_write_code(viewer->folder, viewer->listing);
	write_index(viewer);
	free(viewer->kernels.items);
	free(viewer->folder);
	free(viewer);
}
