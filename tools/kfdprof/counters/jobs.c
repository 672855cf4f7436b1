// SPDX-License-Identifier: MIT
#include "tools/kfdprof/counters/jobs.h"

#include <err.h>

#include "common/api.h"

#define MAX_TEXT_SIZE (1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct job *jobs_add(struct jobs *jobs)
{
	if (array_reserve(jobs->items, jobs->capacity, jobs->count + 1))
		errx(EXIT_FAILURE, "out of memory");
	return memset(&jobs->items[jobs->count++], 0, sizeof(struct job));
}

struct name_list *job_add_group(struct job *job)
{
	if (array_reserve(job->groups, job->group_capacity, job->group_count + 1))
		errx(EXIT_FAILURE, "out of memory");
	return memset(&job->groups[job->group_count++], 0, sizeof(struct name_list));
}

void jobs_free(struct jobs *jobs)
{
	for (size_t i = 0; i < jobs->count; i++) {
		struct job *job = &jobs->items[i];

		for (size_t group = 0; group < job->group_count; group++)
			name_list_free(&job->groups[group]);
		free(job->groups);
		free(job->interval);
		free(job->include);
		free(job->exclude);
		free(job->iterations);
		free(job->directory);
		free(job->file_prefix);
	}
	free(jobs->items);
}

/* What follows "pmc:" on a line that starts with it, or NULL. */
static const char *after_keyword(const char *line)
{
	if (strncasecmp(line, "pmc", 3) != 0)
		return NULL;
	line += 3 + strspn(line + 3, " \t");
	return *line == ':' ? line + 1 : NULL;
}

static int read_line(struct jobs *jobs, const char *path, char *line, struct kfdprof_error *error)
{
	const char *names;
	struct job *job;

	line += strspn(line, " \t");
	*strchrnul(line, '#') = '\0';
	names = after_keyword(line);
	if (*line && !names)
		warnx("%s: ignoring '%.60s': only lines that start with pmc: are read", path, line);
	if (!names || !names[strspn(names, NAME_SEPARATORS)])
		return 0;
	job = jobs_add(jobs);
	snprintf(job->folder, sizeof(job->folder), "pmc_%zu", jobs->count);
	return name_list_add(job_add_group(job), names, NAME_SEPARATORS, error);
}

static int read_text(struct jobs *jobs, const char *path, struct kfdprof_error *error)
{
	auto_free char *text = calloc(MAX_TEXT_SIZE + 2, 1);
	auto_fclose FILE *stream = fopen(path, "re");
	size_t size = stream && text ? fread(text, 1, MAX_TEXT_SIZE + 1, stream) : 0;
	char *rest = text;
	int err = 0;

	if (!stream || !text || ferror(stream))
		return failure(error, -errno, "cannot read %s: %m", path);
	if (size > MAX_TEXT_SIZE)
		return failure(error, -E2BIG, "%s is larger than 1 MiB", path);
	if (strlen(text) != size)
		return failure(error, -EINVAL, "%s is not text in UTF-8", path);
	if (!strncmp(rest, BYTE_ORDER_MARK, 3))
		rest += 3;
	while (!err && rest)
		err = read_line(jobs, path, strsep(&rest, "\r\n"), error);
	return err;
}

int jobs_read(struct jobs *jobs, const char *path, struct kfdprof_error *error)
{
	const char *extension = strrchr(path, '.') ?: "";
	int err;

	/* JSON is a subset of YAML. */
	if (!strcasecmp(extension, ".yaml") || !strcasecmp(extension, ".yml") ||
	    !strcasecmp(extension, ".json"))
		err = jobs_read_yaml(jobs, path, error);
	else if (!strcasecmp(extension, ".txt"))
		err = read_text(jobs, path, error);
	else
		err = failure(error, -EINVAL,
			      "%s: an input file ends in .txt, .yaml, .yml or .json", path);
	if (!err && !jobs->count)
		err = failure(error, -EINVAL, "%s names no counters", path);
	return err;
}
