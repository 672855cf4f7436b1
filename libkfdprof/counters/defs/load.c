// SPDX-License-Identifier: MIT
/* AMD's counter_defs.yaml and config.yaml, and users' files in their format. */
#include <kfdprof/target.h>

#include "common/yaml_file.h"
#include "libkfdprof/counters/defs/defs.h"

struct loader {
	struct yaml_file file;
	struct kfdprof_defs *defs;
	struct kp_table additions;
	struct kp_def counter; /* what the definitions of the current counter share */
};

static int read_event(struct loader *loader, const yaml_node_t *node, struct kfdprof_event *event)
{
	struct yaml_file *file = &loader->file;
	const char *block = yaml_text(yaml_child(file, node, "block"));
	const char *number = yaml_text(yaml_child(file, node, "event"));
	const char *name = loader->counter.public.name;
	struct kfdprof_error cause;

	if (!block || !number)
		return yaml_failure(file, node, "%s needs an expression, or a block and an event",
				    name);
	if (kp_event_parse(block, strlen(block), number, event, &cause))
		return yaml_failure(file, node, "%s: %s", name, cause.message);
	return 0;
}

static int read_meaning(struct loader *loader, const yaml_node_t *node, const struct kp_def **out)
{
	struct yaml_file *file = &loader->file;
	const yaml_node_t *expression = yaml_child(file, node, "expression");
	struct kp_def def = loader->counter;
	int err = 0;

	def.line = (expression ?: node)->start_mark.line + 1;
	def.public.expression = yaml_text(expression);
	if (!def.public.expression)
		err = read_event(loader, node, &def.public.event);
	else if (yaml_child(file, node, "event"))
		err = yaml_failure(file, node, "%s has both an expression and an event",
				   def.public.name);
	return err ?: kp_defs_make(loader->defs, &def, out, file->error);
}

static int add_for(struct loader *loader, const yaml_node_t *node, const char *architecture,
		   const struct kp_def *def)
{
	uint32_t target;

	if (!architecture || strncasecmp(architecture, "gfx", 3) != 0)
		return yaml_failure(&loader->file, node,
				    "%s: an architecture is a name such as gfx942",
				    def->public.name);
	/* AMD also lists families such as gfx11, which match no GPU. */
	target = kfdprof_target_parse(architecture);
	return target ? kp_table_add(&loader->additions, target, def, loader->file.error) : 0;
}

static int read_definition(struct loader *loader, const yaml_node_t *node)
{
	struct yaml_file *file = &loader->file;
	const yaml_node_t *list = yaml_child(file, node, "architectures"), *item;
	const struct kp_def *def;
	int err;

	if (!yaml_is(list, YAML_SEQUENCE_NODE))
		return yaml_failure(file, node, "a definition of %s needs a list of architectures",
				    loader->counter.public.name);
	err = read_meaning(loader, node, &def);
	for (size_t i = 0; !err && (item = yaml_item(file, list, i)); i++)
		err = add_for(loader, item, yaml_text(item), def);
	return err;
}

static int begin_counter(struct loader *loader, const yaml_node_t *node, const char *name)
{
	struct yaml_file *file = &loader->file;
	const char *description = yaml_text(yaml_child(file, node, "description")) ?: "";
	struct kfdprof_counter_def *counter = &loader->counter.public;

	if (!name || !*name)
		return yaml_failure(file, node, "a counter needs a name");
	if (name[kp_name_length(name)] || strlen(name) > KP_MAX_NAME_LENGTH)
		return yaml_failure(
			file, node,
			"'%.128s' is not a counter name: up to %d letters, digits and _", name,
			KP_MAX_NAME_LENGTH);
	counter->name = name;
	counter->description = kp_pool_text(&loader->defs->pool, description, strlen(description));
	return counter->description ? 0 : no_memory(file->error);
}

static int read_counter(struct loader *loader, const yaml_node_t *node)
{
	struct yaml_file *file = &loader->file;
	const yaml_node_t *list = yaml_child(file, node, "definitions"), *item;
	int err = begin_counter(loader, node, yaml_text(yaml_child(file, node, "name")));

	if (!err && !yaml_is(list, YAML_SEQUENCE_NODE))
		err = yaml_failure(file, node, "%s needs a list of definitions",
				   loader->counter.public.name);
	for (size_t i = 0; !err && (item = yaml_item(file, list, i)); i++)
		err = read_definition(loader, item);
	return err;
}

/* ROCm 6 keyed counters by name, and definitions by architectures joined with slashes. */
static int read_rocm6_counter(struct loader *loader, const char *name, const yaml_node_t *node)
{
	struct yaml_file *file = &loader->file;
	const yaml_node_t *map = yaml_child(file, node, "architectures"), *value;
	const char *key;
	int err;

	if (!yaml_is(map, YAML_MAPPING_NODE))
		return yaml_failure(file, node, "expected the key rocprofiler-sdk, not '%.64s'",
				    name);
	err = begin_counter(loader, node, name);
	for (size_t i = 0; !err && (value = yaml_pair(file, map, i, &key)); i++) {
		auto_free char *copy = strdup(key);
		const struct kp_def *def;
		char *rest = copy;

		err = copy ? read_meaning(loader, value, &def) : no_memory(file->error);
		while (!err && rest)
			err = add_for(loader, value, strsep(&rest, "/"), def);
	}
	return err;
}

static int read_document(struct loader *loader)
{
	struct yaml_file *file = &loader->file;
	const yaml_node_t *root = yaml_document_get_root_node(&file->document), *item;
	const yaml_node_t *top = yaml_child(file, root, "rocprofiler-sdk");
	const yaml_node_t *version = yaml_child(file, top, "counters-schema-version");
	const yaml_node_t *list = yaml_child(file, top, "counters");
	const char *key;
	int err = 0;

	if (!top && yaml_pair(file, root, 0, &key)) {
		for (size_t i = 0; !err && (item = yaml_pair(file, root, i, &key)); i++)
			err = read_rocm6_counter(loader, key, item);
		return err;
	}
	if (version && strcmp(yaml_text(version) ?: "", "1") != 0)
		return yaml_failure(file, version, "only counters-schema-version 1 is known");
	if (!yaml_is(list, YAML_SEQUENCE_NODE))
		return yaml_failure(file, top, "expected rocprofiler-sdk, with a list of counters");
	for (size_t i = 0; !err && (item = yaml_item(file, list, i)); i++)
		err = read_counter(loader, item);
	return err;
}

int kfdprof_defs_load(struct kfdprof_defs *defs, const char *path, struct kfdprof_error *error)
{
	struct loader loader = {
		.file = { .path = path, .error = error },
		.defs = defs,
		.counter.public.source = kp_pool_text(&defs->pool, path, strlen(path)),
	};
	int err = loader.counter.public.source ? yaml_file_load(&loader.file) : no_memory(error);

	if (err)
		return err;
	err = read_document(&loader) ?: kp_defs_merge(defs, &loader.additions, error);
	free(loader.additions.entries);
	yaml_document_delete(&loader.file.document);
	return err;
}
