// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "tools/kfdprof/decode/viewer.h"
#include "tools/shared/csv.h"

struct snapshots {
	const char *folder;
	struct json_object *tree; /* by the names in a file's path */
	struct json_object *seen;
	unsigned int count;
};

static void file_in_tree(struct json_object *tree, const char *path, const char *copy)
{
	auto_free char *names = or_exit(strdup(path));
	char *rest, *name = strtok_r(names, "/", &rest);

	if (path[0] == '/')
		tree = viewer_member(tree, "/");
	for (char *next; (next = strtok_r(NULL, "/", &rest)); name = next)
		tree = viewer_member(tree, name);
	json_object_object_add(tree, name, json_object_new_string(copy));
}

static void take_snapshot(struct snapshots *snapshots, const char *path)
{
	auto_free char *name = NULL;
	auto_close int source = -1;
	struct stat status;
	FILE *copy;
	ssize_t sent;

	if (!path || json_object_object_get_ex(snapshots->seen, path, NULL))
		return;
	json_object_object_add(snapshots->seen, path, NULL);
	if (stat(path, &status) || !S_ISREG(status.st_mode) ||
	    (source = open(path, O_RDONLY | O_CLOEXEC)) < 0)
		return;
	name = format_or_exit("source_%u_%.200s", snapshots->count++, basename(path));
	copy = viewer_create(snapshots->folder, name);
	for (off_t left = status.st_size; left > 0; left -= sent) {
		sent = sendfile(fileno(copy), source, NULL, left);
		if (sent < 0)
			err(EXIT_FAILURE, "cannot copy %s to %s", path, snapshots->folder);
		if (!sent)
			break;
	}
	viewer_close(copy, snapshots->folder, name);
	file_in_tree(snapshots->tree, path, name);
}

static struct json_object *describe_line(struct listing *listing, const struct line *line)
{
	auto_free char *text = line_text(listing, line);
	auto_free char *source = line_source(line);
	const uint64_t numbers[] = {
		line->pc.code_id,   line->pc.address, line->cost.hits,
		line->cost.latency, line->cost.stall, line->cost.idle,
	};
	struct json_object *row = json_object_new_array();

	json_object_array_add(row, json_object_new_string(text));
	json_object_array_add(row, json_object_new_int(0));
	json_object_array_add(row, json_object_new_uint64(line->number));
	json_object_array_add(row, json_object_new_string(source));
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		json_object_array_add(row, json_object_new_uint64(numbers[i]));
	return row;
}

void viewer_write_code(const char *folder, struct listing *listing)
{
	struct snapshots snapshots = { folder, json_object_new_object(), json_object_new_object(),
				       0 };
	struct json_object *file = json_object_new_object(), *rows = json_object_new_array();

	list_for_each(line, &listing->lines) {
		json_object_array_add(rows, describe_line(listing, *line));
		take_snapshot(&snapshots, line_file(*line));
	}
	json_object_object_add(file, "code", rows);
	json_object_object_add(file, "header",
			       json_object_new_string("ISA, _, LineNumber, Source, Codeobj, Vaddr, "
						      "Hit, Latency, Stall, Idle"));
	json_object_object_add(file, "version", json_object_new_string(VIEWER_VERSION));
	viewer_write_json(folder, "code.json", file);
	if (snapshots.count)
		viewer_write_json(folder, "snapshots.json", snapshots.tree);
	else
		json_object_put(snapshots.tree);
	json_object_put(snapshots.seen);
}

void viewer_write_stats(const char *path, struct listing *listing)
{
	struct csv csv = { .fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) };

	if (csv.fd < 0)
		err(EXIT_FAILURE, "cannot create %s", path);
	csv_header(&csv, "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source");
	listing_sort(listing);
	list_for_each(item, &listing->lines) {
		const struct line *line = *item;
		auto_free char *text = line_text(listing, line);
		auto_free char *source = line_source(line);

		csv_number(&csv, line->pc.code_id);
		csv_number(&csv, line->pc.address);
		csv_text(&csv, text);
		csv_number(&csv, line->cost.hits);
		csv_number(&csv, line->cost.latency);
		csv_number(&csv, line->cost.stall);
		csv_number(&csv, line->cost.idle);
		csv_text(&csv, source);
		csv_end_row(&csv);
	}
	errno = -csv_close(&csv);
	if (errno)
		err(EXIT_FAILURE, "cannot write %s", path);
}
