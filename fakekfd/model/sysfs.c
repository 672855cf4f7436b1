// SPDX-License-Identifier: MIT
#include "fakekfd/model/sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "fakekfd/model/model.h"

const char *const fk_entry_kinds[] = { "mem_banks", "caches", "io_links", "p2p_links", NULL };

static void clean(struct fk_text *text, size_t size)
{
	size_t start = size >= 3 && !memcmp(text->bytes, "\xef\xbb\xbf", 3) ? 3 : 0;

	for (size_t i = start; i < size; i++)
		if (text->bytes[i] != '\r')
			text->bytes[text->length++] = text->bytes[i];
	text->bytes[text->length] = '\0';
}

int fk_read_text(struct fk_text *text, int dirfd, const char *format, ...)
{
	auto_close int fd = -1;
	char path[PATH_MAX];
	va_list args;
	ssize_t size;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	text->length = 0;
	text->bytes[0] = '\0';
	fd = openat(dirfd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	size = fd < 0 ? -1 : read(fd, text->bytes, sizeof(text->bytes));
	if (size < 0)
		return -errno;
	clean(text, size < (ssize_t)sizeof(text->bytes) ? size : 0);
	return size < (ssize_t)sizeof(text->bytes) ? 0 : -EFBIG;
}

const char *fk_property_text(const struct fk_text *text, const char *name)
{
	size_t length = strlen(name);

	for (const char *line = text->bytes; *line; line = strchrnul(line, '\n')) {
		line += strspn(line, " \t\n");
		if (!strncasecmp(line, name, length) &&
		    (line[length] == ' ' || line[length] == '\t'))
			return line + length;
	}
	return NULL;
}

uint64_t fk_property(const struct fk_text *text, const char *name, uint64_t absent)
{
	const char *value = fk_property_text(text, name);
	uint64_t number;

	if (!value)
		return absent;
	value += strspn(value, " \t");
	return fk_scan(&value, "", 10, &number) ? number : absent;
}

int fk_list_numbers(int dirfd, const char *folder, bool *present, size_t limit)
{
	struct dirent **entries;
	int count = scandirat(dirfd, folder, &entries, NULL, NULL), err = 0;

	if (count < 0)
		return -errno;
	for (int i = 0; i < count; i++) {
		uint64_t number;

		if (fk_parse_number(entries[i]->d_name, &number)) {
			if (number < limit)
				present[number] = true;
			else
				err = -E2BIG;
		}
		free(entries[i]);
	}
	free(entries);
	return err;
}

uint64_t fk_hash_file(uint64_t hash, int dirfd, const char *path)
{
	struct stat status;

	if (fstatat(dirfd, path, &status, 0))
		return hash;
	return fk_hash(hash,
		       (uint64_t[]){ status.st_ino, status.st_size, status.st_ctim.tv_sec,
				     status.st_ctim.tv_nsec },
		       sizeof(uint64_t[4]));
}

static uint64_t hash_entries(uint64_t hash, int node, const char *kind)
{
	auto_close int folder = openat(node, kind, O_PATH | O_CLOEXEC);
	bool present[FK_MAX_ENTRIES] = { false };
	char path[32];

	if (folder < 0 || fk_list_numbers(folder, ".", present, FK_MAX_ENTRIES))
		return hash;
	for (uint32_t entry = 0; entry < FK_MAX_ENTRIES; entry++) {
		if (!present[entry])
			continue;
		snprintf(path, sizeof(path), "%u/properties", entry);
		hash = fk_hash_file(hash, folder, path);
	}
	return hash;
}

uint64_t fk_hash_node(uint64_t hash, int topology, uint32_t number)
{
	static const char *const files[] = { ".", "properties", "gpu_id", "name" };
	auto_close int node = -1;
	char path[32];

	snprintf(path, sizeof(path), "nodes/%u", number);
	node = openat(topology, path, O_PATH | O_CLOEXEC);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		hash = fk_hash_file(hash, node, files[i]);
	for (const char *const *kind = fk_entry_kinds; *kind; kind++)
		hash = hash_entries(hash, node, *kind);
	return hash;
}
