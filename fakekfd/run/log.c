// SPDX-License-Identifier: MIT
#include <fcntl.h>

#include "fakekfd/driver/driver.h"

#define LINE_SIZE 320
#define MESSAGE_SIZE 1024

int fk_open_log(const char *path, struct kfdprof_error *error)
{
	auto_free char *here = NULL;
	auto_close int fd = -1;

	if (!path)
		return 0;
	if (!strcmp(path, "-") || !strcmp(path, "/dev/stderr")) {
		strcpy(fk_run->log.path, "-");
		return 0;
	}
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd < 0 || (*path != '/' && !(here = getcwd(NULL, 0))))
		return failure(error, -errno, "%s: %m", path);
	if (snprintf(fk_run->log.path, PATH_MAX, "%s%s%s", here ?: "", here ? "/" : "", path) >=
	    PATH_MAX)
		return failure(error, -ENAMETOOLONG, "the log's path is too long");
	return 0;
}

static size_t format_entry(const struct fk_log_entry *entry, char line[LINE_SIZE])
{
	int name_length = strcspn(entry->text, " ");
	char request[24] = "";

	if (!entry->is_call)
		return snprintf(line, LINE_SIZE, "%d # %s\n", entry->pid, entry->text);
	if (entry->request)
		snprintf(request, sizeof(request), " request=%#x", entry->request);
	return snprintf(line, LINE_SIZE, "%d %.*s%s%s -> %s\n", entry->pid, name_length,
			entry->text, request, entry->text + name_length,
			entry->result ? strerrorname_np(-entry->result) ?: "?" : "0");
}

/* Opened for each line, since programs close descriptors that they do not know. */
static void append_to_file(const struct fk_log_entry *entry)
{
	static atomic_flag complained = ATOMIC_FLAG_INIT;
	const char *path = fk_run->log.path;
	char line[LINE_SIZE];
	ssize_t length = format_entry(entry, line);
	int saved = errno;
	int fd = strcmp(path, "-") ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
				   : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);

	if ((fd < 0 || write(fd, line, length) != length) &&
	    !atomic_flag_test_and_set(&complained)) {
		dprintf(STDERR_FILENO, "fakekfd: cannot write to the log %s: %m\n", path);
		fk_run->failures++;
	}
	close_descriptor(&fd);
	errno = saved;
}

static struct fk_log_entry *begin_entry(uint64_t *position)
{
	struct fk_log_entry *entry;

	*position = atomic_fetch_add_explicit(&fk_run->log.head, 1, memory_order_relaxed);
	entry = &fk_run->log.entries[*position % FK_LOG_ENTRIES];
	/* Orders our writes after those of the last lap. */
	atomic_load_explicit(&entry->stamp, memory_order_acquire);
	entry->pid = fk_self.pid;
	return entry;
}

static void end_entry(struct fk_log_entry *entry, uint64_t position)
{
	if (unlikely(*fk_run->log.path))
		append_to_file(entry);
	atomic_store_explicit(&entry->stamp, position + 1, memory_order_release);
}

void fk_log_call(const struct fk_call *call, uint32_t request, int result)
{
	uint64_t position;
	struct fk_log_entry *entry = begin_entry(&position);
	char *end = entry->text;

	entry->is_call = true;
	entry->request = request;
	entry->result = MIN(result, 0);
	for (size_t i = 0; call->name[i] && i < sizeof(entry->text) - sizeof(call->detail); i++)
		*end++ = call->name[i];
	*(char *)mempcpy(end, call->detail, call->detail_length) = '\0';
	end_entry(entry, position);
}

void fk_describe(struct fk_call *call, const char *format, ...)
{
	size_t used = call->detail_length + 1;
	va_list args;

	if (used >= sizeof(call->detail))
		return;
	call->detail[used - 1] = ' ';
	va_start(args, format);
	used += vsnprintf(call->detail + used, sizeof(call->detail) - used, format, args);
	va_end(args);
	call->detail_length = MIN(used, sizeof(call->detail) - 1);
}

printf_like(2, 0) static void report(bool aloud, const char *format, va_list args)
{
	char message[MESSAGE_SIZE];
	struct fk_log_entry *entry;
	uint64_t position;

	vsnprintf(message, sizeof(message), format, args);
	if (aloud)
		dprintf(STDERR_FILENO, "fakekfd: %s\n", message);
	if (!fk_run)
		return;
	entry = begin_entry(&position);
	entry->is_call = false;
	snprintf(entry->text, sizeof(entry->text), "%.*s", (int)sizeof(entry->text) - 1, message);
	end_entry(entry, position);
}

#define report_arguments(aloud, format)      \
	do {                                 \
		va_list args;                \
		va_start(args, format);      \
		report(aloud, format, args); \
		va_end(args);                \
	} while (0)

void fk_log(const char *format, ...)
{
	report_arguments(false, format);
}

void fk_warn(const char *format, ...)
{
	report_arguments(true, format);
}

void fk_fail_run(const char *format, ...)
{
	report_arguments(true, format);
	fk_run->failures++;
}

void fk_fatal(const char *format, ...)
{
	report_arguments(true, format);
	if (fk_run)
		fk_run->failures++;
	_exit(EXIT_FAILURE);
}

fk_export char *fakekfd_calls(void)
{
	struct fk_log *log = &fk_require_run()->log;
	uint64_t first = log->first, head = log->head;
	char *text, *end;

	if (head - first > FK_LOG_ENTRIES) {
		errno = EOVERFLOW;
		return NULL;
	}
	end = text = malloc((head - first) * LINE_SIZE + 1);
	if (!text)
		return NULL;
	*end = '\0';
	for (uint64_t position = first; position < head; position++) {
		const struct fk_log_entry *entry = &log->entries[position % FK_LOG_ENTRIES];

		if (entry->stamp == position + 1)
			end += format_entry(entry, end);
	}
	return text;
}

fk_export int fakekfd_count_calls(const char *text)
{
	auto_free char *calls = fakekfd_calls();
	char *rest = calls, *line;
	int count = 0;

	if (!calls)
		return -errno;
	while ((line = strsep(&rest, "\n")))
		count += *line && strstr(line, text);
	return count;
}

fk_export void fakekfd_clear_calls(void)
{
	struct fk_log *log = &fk_require_run()->log;

	log->first = log->head;
}
