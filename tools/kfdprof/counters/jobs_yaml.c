// SPDX-License-Identifier: MIT
/* The "jobs" list of a YAML or JSON input file. */
#include <err.h>
#include <regex.h>

#include "common/yaml_file.h"
#include "tools/kfdprof/counters/jobs.h"
#include "tools/shared/ranges.h"

#define MAX_JOBS 1024
#define MAX_GROUPS 1024
#define MAX_PREFIX_LENGTH 128

/* A key of a job, being read. */
struct field {
	struct yaml_file *file;
	const char *key;
	const yaml_node_t *value;
};

static bool is_null(const yaml_node_t *node)
{
	const char *text = yaml_text(node);

	return text && (!*text || (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
				   (!strcasecmp(text, "null") || !strcmp(text, "~"))));
}

/* Item @index of a list, in which a lone scalar counts as a list of one. */
static const yaml_node_t *item_or_self(const struct field *field, const yaml_node_t *node,
				       size_t index)
{
	if (yaml_is(node, YAML_SEQUENCE_NODE))
		return yaml_item(field->file, node, index);
	return index ? NULL : node;
}

static int read_group(const struct field *field, const yaml_node_t *node, struct job *job)
{
	struct name_list *names;
	const yaml_node_t *item;
	int err = 0;

	if (job->group_count == MAX_GROUPS)
		return yaml_failure(field->file, node, "more than %d groups", MAX_GROUPS);
	names = job_add_group(job);
	for (size_t i = 0; !err && (item = item_or_self(field, node, i)); i++)
		err = yaml_text(item) ? name_list_add(names, yaml_text(item), NAME_SEPARATORS,
						      field->file->error)
				      : yaml_failure(field->file, item,
						     "%s: expected a counter name", field->key);
	if (!err && !names->count)
		err = yaml_failure(field->file, node, "%s names no counters", field->key);
	return err;
}

static int read_counters(const struct field *field, struct job *job, bool grouped)
{
	const yaml_node_t *item;
	int err = 0;

	if (job->group_count)
		return yaml_failure(field->file, field->value,
				    "a job has one of pmc and pmc_groups, once");
	if (!grouped)
		return read_group(field, field->value, job);
	for (size_t i = 0; !err && (item = item_or_self(field, field->value, i)); i++)
		err = read_group(field, item, job);
	return err;
}

static int read_text(const struct field *field, char **out)
{
	if (!yaml_text(field->value))
		return yaml_failure(field->file, field->value, "%s takes one value", field->key);
	free(*out);
	*out = strdup(yaml_text(field->value));
	return *out ? 0 : no_memory(field->file->error);
}

static int check_regex(const struct field *field, const char *text)
{
	char reason[128];
	regex_t regex;
	int code = regcomp(&regex, text, REG_EXTENDED | REG_NOSUB);

	if (!code) {
		regfree(&regex);
		return 0;
	}
	regerror(code, &regex, reason, sizeof(reason));
	return yaml_failure(field->file, field->value, "%s: %s", field->key, reason);
}

static int check_interval(const struct field *field, const char *text)
{
	char *end;
	unsigned long long whole = strtoull(text, NULL, 10);

	if (strtod(text, &end) != (double)whole || *end || !whole)
		return yaml_failure(field->file, field->value, "%s takes a whole number from 1 up",
				    field->key);
	return 0;
}

static int check_prefix(const struct field *field, const char *text)
{
	if (strchr(text, '/') || strlen(text) > MAX_PREFIX_LENGTH)
		return yaml_failure(field->file, field->value,
				    "%s is the start of a file name: up to %d characters, and no /",
				    field->key, MAX_PREFIX_LENGTH);
	return 0;
}

/* Without quotes, YAML makes "[1, [8-12]]" into lists. */
static bool flatten(const struct field *field, const yaml_node_t *node, int depth, FILE *text)
{
	const yaml_node_t *item;

	if (!yaml_is(node, YAML_SEQUENCE_NODE))
		return yaml_text(node) && fprintf(text, "%s,", yaml_text(node)) > 0;
	for (size_t i = 0; (item = yaml_item(field->file, node, i)); i++)
		if (depth == 2 || !flatten(field, item, depth + 1, text))
			return false;
	return true;
}

static int read_iterations(const struct field *field, char **out)
{
	struct ranges ranges = {};
	size_t size;
	FILE *text;
	bool good;

	free(*out);
	*out = NULL;
	text = open_memstream(out, &size);
	if (!text)
		return no_memory(field->file->error);
	good = flatten(field, field->value, 0, text);
	good = !fclose(text) && good && !ranges_add(&ranges, *out);
	free(ranges.items);
	return good ? 0
		    : yaml_failure(field->file, field->value,
				   "%s takes numbers from 1 up and ranges, as in [1, 3, [8-12]]",
				   field->key);
}

static void check_formats(const struct field *field)
{
	const yaml_node_t *item;

	for (size_t i = 0; (item = item_or_self(field, field->value, i)); i++)
		if (strcasecmp(yaml_text(item) ?: "", "csv") != 0)
			warnx("%s:%zu: writing CSV, not '%.40s'", field->file->path,
			      item->start_mark.line + 1, yaml_text(item) ?: "");
}

static int read_field(const struct field *field, struct job *job)
{
	const char *key = field->key;

	if (!strcasecmp(key, "pmc") || !strcasecmp(key, "pmc_groups"))
		return read_counters(field, job, key[3]);
	if (!strcasecmp(key, "pmc_group_interval"))
		return read_text(field, &job->interval) ?: check_interval(field, job->interval);
	if (!strcasecmp(key, "kernel_include_regex"))
		return read_text(field, &job->include) ?: check_regex(field, job->include);
	if (!strcasecmp(key, "kernel_exclude_regex"))
		return read_text(field, &job->exclude) ?: check_regex(field, job->exclude);
	if (!strcasecmp(key, "kernel_iteration_range"))
		return read_iterations(field, &job->iterations);
	if (!strcasecmp(key, "output_directory"))
		return read_text(field, &job->directory);
	if (!strcasecmp(key, "output_file"))
		return read_text(field, &job->file_prefix) ?: check_prefix(field, job->file_prefix);
	if (!strcasecmp(key, "output_format"))
		check_formats(field);
	else
		warnx("%s:%zu: ignoring the key '%.40s'", field->file->path,
		      field->value->start_mark.line + 1, key);
	return 0;
}

static int read_job(struct yaml_file *file, const yaml_node_t *node, size_t number,
		    struct jobs *jobs)
{
	struct field field = { .file = file };
	struct job *job;
	int err = 0;

	if (number > MAX_JOBS)
		return yaml_failure(file, node, "more than %d jobs", MAX_JOBS);
	if (!yaml_is(node, YAML_MAPPING_NODE))
		return yaml_failure(file, node, "a job is a mapping with a key such as pmc");
	if (!yaml_child(file, node, "pmc") && !yaml_child(file, node, "pmc_groups")) {
		warnx("%s:%zu: skipping job %zu, which has no pmc", file->path,
		      node->start_mark.line + 1, number);
		return 0;
	}
	job = jobs_add(jobs);
	snprintf(job->folder, sizeof(job->folder), "pass_%zu", number);
	for (size_t i = 0; !err && (field.value = yaml_pair(file, node, i, &field.key)); i++)
		err = is_null(field.value) ? 0 : read_field(&field, job);
	if (!err && !job->group_count)
		err = yaml_failure(file, node, "job %zu names no counters", number);
	return err;
}

int jobs_read_yaml(struct jobs *jobs, const char *path, struct kfdprof_error *error)
{
	struct yaml_file file = { .path = path, .error = error };
	const yaml_node_t *root, *list, *item;
	int err = yaml_file_load(&file);

	if (err)
		return err;
	root = yaml_document_get_root_node(&file.document);
	list = yaml_child(&file, root, "jobs");
	if (!yaml_is(list, YAML_SEQUENCE_NODE))
		err = yaml_failure(&file, root, "expected the key jobs, with a list");
	for (size_t i = 0; !err && (item = yaml_item(&file, list, i)); i++)
		err = read_job(&file, item, i + 1, jobs);
	yaml_document_delete(&file.document);
	return err;
}
