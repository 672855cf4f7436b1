/* SPDX-License-Identifier: MIT */
/* Reading a YAML or JSON file through libyaml, with limits and with positions in the errors. */
#pragma once

#include <yaml.h>

#include "common/api.h"

#define YAML_FILE_MAX_MIB 16
#define YAML_FILE_MAX_DEPTH 64

struct yaml_file {
	const char *path;
	yaml_document_t document;
	struct kfdprof_error *error;
};

struct yaml_source {
	yaml_parser_t parser;
	FILE *stream;
	size_t total;
	int failed;
};

/* libyaml takes quadratic time over nested brackets, so it is fed in sips and watched. */
static inline int yaml_source_read(void *data, unsigned char *buffer, size_t size, size_t *got)
{
	struct yaml_source *source = data;

	*got = fread(buffer, 1, MIN(size, 1024), source->stream);
	source->total += *got;
	if (ferror(source->stream))
		source->failed = errno;
	else if (source->total > (size_t)YAML_FILE_MAX_MIB << 20 ||
		 source->parser.flow_level > YAML_FILE_MAX_DEPTH)
		source->failed = E2BIG;
	return !source->failed;
}

static inline int yaml_source_failure(const struct yaml_source *source, struct yaml_file *file)
{
	const yaml_parser_t *parser = &source->parser;

	if (source->failed == E2BIG)
		return failure(file->error, -E2BIG,
			       "%s: larger than %d MiB, or nested more than %d deep", file->path,
			       YAML_FILE_MAX_MIB, YAML_FILE_MAX_DEPTH);
	if (source->failed)
		return failure(file->error, -source->failed, "cannot read %s: %s", file->path,
			       strerror(source->failed));
	if (!parser->problem)
		return no_memory(file->error);
	if (parser->error == YAML_READER_ERROR)
		return failure(file->error, -EINVAL, "%s: byte %zu: %s", file->path,
			       parser->problem_offset, parser->problem);
	return failure(file->error, -EINVAL, "%s:%zu:%zu: %s%s", file->path,
		       parser->problem_mark.line + 1, parser->problem_mark.column + 1,
		       parser->problem,
		       *parser->buffer.pointer == '\t' ? "; indent with spaces, not tabs" : "");
}

/* Fails with -EINVAL at the line of @node, which is NULL in an empty file. */
#define yaml_failure(file, node, format, ...)                            \
	failure((file)->error, -EINVAL, "%s:%zu: " format, (file)->path, \
		(node) ? (node)->start_mark.line + 1 : 1, ##__VA_ARGS__)

static inline bool yaml_is(const yaml_node_t *node, yaml_node_type_t type)
{
	return node && node->type == type;
}

/* NULL unless @node is a scalar. */
static inline const char *yaml_text(const yaml_node_t *node)
{
	return yaml_is(node, YAML_SCALAR_NODE) ? (const char *)node->data.scalar.value : NULL;
}

/* Item @index of a list; NULL past the last, or if @list is none. */
static inline yaml_node_t *yaml_item(struct yaml_file *file, const yaml_node_t *list, size_t index)
{
	if (!yaml_is(list, YAML_SEQUENCE_NODE) ||
	    index >= (size_t)(list->data.sequence.items.top - list->data.sequence.items.start))
		return NULL;
	return yaml_document_get_node(&file->document, list->data.sequence.items.start[index]);
}

/* The value of pair @index of a mapping, and its @key; NULL past the last, or if @map is none. */
static inline yaml_node_t *yaml_pair(struct yaml_file *file, const yaml_node_t *map, size_t index,
				     const char **key)
{
	const yaml_node_pair_t *pair;

	if (!yaml_is(map, YAML_MAPPING_NODE) ||
	    index >= (size_t)(map->data.mapping.pairs.top - map->data.mapping.pairs.start))
		return NULL;
	pair = &map->data.mapping.pairs.start[index];
	*key = yaml_text(yaml_document_get_node(&file->document, pair->key)) ?: "";
	return yaml_document_get_node(&file->document, pair->value);
}

/* The value of @wanted, in any letter case, or NULL. */
static inline yaml_node_t *yaml_child(struct yaml_file *file, const yaml_node_t *map,
				      const char *wanted)
{
	yaml_node_t *value;
	const char *key;

	for (size_t i = 0; (value = yaml_pair(file, map, i, &key)); i++)
		if (!strcasecmp(key, wanted))
			break;
	return value;
}

/* Of two files that were joined into one, the second would otherwise be silently ignored. */
static inline int yaml_check_single(struct yaml_source *source, struct yaml_file *file)
{
	const yaml_node_t *root = yaml_document_get_root_node(&file->document), *node;
	const char *first = "", *key;
	yaml_document_t next;
	int err = 0;

	yaml_pair(file, root, 0, &first);
	for (size_t i = 1; (node = yaml_pair(file, root, i, &key)); i++)
		if (!strcmp(key, first))
			return yaml_failure(file, node, "the key '%.64s' is given twice", key);
	if (!yaml_parser_load(&source->parser, &next))
		return yaml_source_failure(source, file);
	node = yaml_document_get_root_node(&next);
	if (node && !yaml_text(node))
		err = yaml_failure(file, node, "a file holds one document, and this is a second");
	yaml_document_delete(&next);
	return err;
}

/* On success, release with yaml_document_delete(&file->document). */
static inline int yaml_file_load(struct yaml_file *file)
{
	auto_fclose FILE *stream = fopen(file->path, "re");
	struct yaml_source source = { .stream = stream };
	int err;

	if (!stream)
		return failure(file->error, -errno, "cannot open %s: %m", file->path);
	if (!yaml_parser_initialize(&source.parser))
		return no_memory(file->error);
	yaml_parser_set_input(&source.parser, yaml_source_read, &source);
	if (!yaml_parser_load(&source.parser, &file->document))
		err = yaml_source_failure(&source, file);
	else if ((err = yaml_check_single(&source, file)))
		yaml_document_delete(&file->document);
	yaml_parser_delete(&source.parser);
	return err;
}
