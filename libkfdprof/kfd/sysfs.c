// SPDX-License-Identifier: MIT
#include "libkfdprof/kfd/sysfs.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>

#define BLANKS " \t\r"
#define UTF8_BOM "\xef\xbb\xbf"

static size_t without_trailing_space(const char *text, size_t length)
{
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	return length;
}

static int read_trimmed(const char *path, char *text, size_t size)
{
	/* O_NONBLOCK, so that a FIFO in a captured folder cannot hang us. */
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	size_t start = 0;
	ssize_t length;

	if (fd < 0)
		return -errno;
	length = TEMP_FAILURE_RETRY(read(fd, text, size));
	if (length < 0)
		return -errno;
	if ((size_t)length == size)
		return -E2BIG;
	text[without_trailing_space(text, length)] = '\0';
	if (!strncmp(text, UTF8_BOM, strlen(UTF8_BOM)))
		start = strlen(UTF8_BOM);
	start += strspn(text + start, BLANKS "\n");
	length = strlen(text + start);
	memmove(text, text + start, length + 1);
	return length;
}

int kp_sysfs_read(char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	size_t length;

	va_start(args, format);
	length = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	text[0] = '\0';
	return length < sizeof(path) ? read_trimmed(path, text, size) : -ENAMETOOLONG;
}

bool kp_parse_number(const char *text, uint64_t *value)
{
	uint64_t number;
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (errno || *end)
		return false;
	*value = number;
	return true;
}

bool kp_next_property(char **cursor, struct kp_property *property)
{
	char *line;

	while ((line = strsep(cursor, "\r\n"))) {
		char *name;

		line[without_trailing_space(line, strlen(line))] = '\0';
		line += strspn(line, BLANKS);
		name = strsep(&line, BLANKS);
		if (!*name)
			continue;
		property->name = name;
		property->value = line ? line + strspn(line, BLANKS) : "";
		return true;
	}
	return false;
}
