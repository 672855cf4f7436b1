// SPDX-License-Identifier: MIT
/* Paths are absolute throughout: the wrappers refuse relative writes inside a tree. */
#include "fakekfd/tree/writer.h"

#include <fcntl.h>
#include <inttypes.h>

int fk_set_mark(int fd, struct fk_mark mark)
{
	struct timespec times[] = { { .tv_nsec = UTIME_OMIT },
				    { .tv_sec = (time_t)mark.kind << FK_MARK_SHIFT | mark.index } };

	return futimens(fd, times);
}

static void note(struct fk_writer *writer, bool failed)
{
	if (failed && !writer->err)
		writer->err = errno ? -errno : -ENOSPC;
}

/* Adds to the sum. Returns whether to write as well. */
static bool sum_up(struct fk_writer *writer, const char *path, const void *bytes, size_t size)
{
	uint64_t shape[] = { writer->mark.kind, writer->mark.index, size };

	writer->sum = fk_hash(writer->sum, path, strlen(path) + 1);
	writer->sum = fk_hash(fk_hash(writer->sum, shape, sizeof(shape)), bytes, size);
	return *writer->root && !writer->err;
}

static int make_folders(char *path)
{
	char *slash = strrchr(path, '/');
	int failed;

	if (!mkdir(path, 0755) || errno == EEXIST)
		return 0;
	if (errno != ENOENT || !slash)
		return -1;
	*slash = '\0';
	failed = make_folders(path);
	*slash = '/';
	return failed ?: mkdir(path, 0755);
}

void fk_enter(struct fk_writer *writer, const char *format, ...)
{
	int length = snprintf(writer->folder, PATH_MAX, "%s/", writer->root);
	va_list args;

	va_start(args, format);
	length += vsnprintf(writer->folder + length, PATH_MAX - length, format, args);
	va_end(args);
	if (length < PATH_MAX && writer->folder[length - 1] == '/')
		writer->folder[length - 1] = '\0';
	writer->mark = (struct fk_mark){ FK_FILE_PLAIN, 0 };
	note(writer, sum_up(writer, writer->folder, "", 0) && make_folders(writer->folder));
}

void fk_enter_node(struct fk_writer *writer, uint32_t node, const char *format, ...)
{
	char below[NAME_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(below, sizeof(below), format, args);
	va_end(args);
	fk_enter(writer, FK_KFD_DIR "/topology/nodes/%u/%s", node, below);
	writer->mark = (struct fk_mark){ FK_FILE_OF_NODE, node };
}

void fk_put_bytes(struct fk_writer *writer, const char *name, const void *bytes, size_t size)
{
	char path[PATH_MAX + NAME_MAX];
	auto_close int fd = -1;

	snprintf(path, sizeof(path), "%s/%s", writer->folder, name);
	if (!sum_up(writer, path, bytes, size))
		return;
	errno = 0;
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_ISVTX | 0444);
	/* A capture may give two nodes one address; the first keeps it. */
	if (fd < 0 && errno == EEXIST)
		return;
	note(writer,
	     fd < 0 || write(fd, bytes, size) != (ssize_t)size || fk_set_mark(fd, writer->mark));
}

void fk_put(struct fk_writer *writer, const char *name, const char *format, ...)
{
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fk_put_bytes(writer, name, text, strlen(text));
}

void fk_put_special(struct fk_writer *writer, const char *name, enum fk_file_kind kind,
		    uint32_t index)
{
	struct fk_mark usual = writer->mark;

	writer->mark = (struct fk_mark){ kind, index };
	fk_put_bytes(writer, name, "", 0);
	writer->mark = usual;
}

void fk_link(struct fk_writer *writer, const char *name, const char *format, ...)
{
	const char *here = writer->folder + strlen(writer->root) + 1, *rest;
	char path[PATH_MAX + NAME_MAX], target[NAME_MAX], relative[2 * NAME_MAX], *end = relative;
	size_t shared = 0;
	va_list args;

	va_start(args, format);
	vsnprintf(target, sizeof(target), format, args);
	va_end(args);
	/* Climb to the nearest common parent, as sysfs does: readers rely on the last name. */
	for (size_t i = 0; target[i] && (here[i] ?: '/') == target[i]; i++) {
		if (target[i] == '/')
			shared = i + 1;
		if (!here[i])
			break;
	}
	for (rest = here + shared; rest <= here + strlen(here); rest = strchrnul(rest, '/') + 1)
		end = stpcpy(end, "../");
	strcpy(end, target + shared);
	snprintf(path, sizeof(path), "%s/%s", writer->folder, name);
	note(writer, sum_up(writer, path, relative, strlen(relative)) && symlink(relative, path) &&
			     errno != EEXIST);
}

void fk_put_properties(struct fk_writer *writer, const struct fk_property *rows, size_t count,
		       const char *tail)
{
	char text[4096] = "";
	size_t used = 0;

	for (size_t i = 0; i < count && used < sizeof(text); i++)
		if (rows[i].name)
			used += snprintf(text + used, sizeof(text) - used, "%s %" PRIu64 "\n",
					 rows[i].name, rows[i].value);
	fk_put(writer, "properties", "%s%s", text, tail);
}
