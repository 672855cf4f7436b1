// SPDX-License-Identifier: MIT
/* Machine, chip and driver files. The built-in ones take the same path as a user's. */
#include <sys/stat.h>
#include <yaml.h>

#include "fakekfd/model/model.h"

#define FORMAT_VERSION "1"
#define MAX_FILE_SIZE (1 << 20)
#define MAX_DEPTH 8
#define DEFAULT_DRIVER "dkms-1.22"

struct file {
	const char *name;
	char *text; /* of a user's file */
	size_t size;
	bool loaded;
	yaml_document_t document;
	yaml_node_t *root;
	struct kfdprof_error *error;
};

static void close_file(struct file *file)
{
	if (file->loaded)
		yaml_document_delete(&file->document);
	free(file->text);
}

#define auto_close_file __attribute__((cleanup(close_file)))

/* Puts the file's name and a line before the message of an error that has just been set. */
static int at_line(struct file *file, yaml_mark_t mark, int code)
{
	struct kfdprof_error cause;

	if (!code || !file->error)
		return code;
	cause = *file->error;
	return failure(file->error, code, "%s:%zu: %s", file->name, mark.line + 1, cause.message);
}

#define refuse(file, node, ...) \
	at_line(file, (node)->start_mark, failure((file)->error, -EINVAL, __VA_ARGS__))

static yaml_node_t *node_at(struct file *file, int index)
{
	return yaml_document_get_node(&file->document, index);
}

static const char *scalar(const yaml_node_t *node)
{
	return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_t *member(struct file *file, const yaml_node_t *map, const char *name)
{
	for (yaml_node_pair_t *pair = map->data.mapping.pairs.start;
	     pair < map->data.mapping.pairs.top; pair++)
		if (!strcasecmp(scalar(node_at(file, pair->key)), name))
			return node_at(file, pair->value);
	return NULL;
}

static int slurp(struct file *file, const char *kind)
{
	auto_fclose FILE *stream = fopen(file->name, "re");

	if (!stream && errno == ENOENT)
		return failure(file->error, -EINVAL,
			       "no %s named '%s', and no such file; see fakekfd --list", kind,
			       file->name);
	if (!stream)
		return failure(file->error, -errno, "%s: %m", file->name);
	file->text = malloc(MAX_FILE_SIZE + 1);
	if (!file->text)
		return no_memory(file->error);
	file->size = fread(file->text, 1, MAX_FILE_SIZE + 1, stream);
	if (ferror(stream))
		return failure(file->error, -errno, "%s: %m", file->name);
	if (file->size > MAX_FILE_SIZE)
		return failure(file->error, -E2BIG, "%s is larger than 1 MiB", file->name);
	return 0;
}

/* libyaml takes quadratic time over deep nesting, so look before loading. */
static bool too_deep(const char *text, size_t size)
{
	yaml_parser_t parser;
	yaml_event_t event;
	bool more = true;
	int depth = 0;

	if (!yaml_parser_initialize(&parser))
		return false;
	yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
	while (more && depth <= MAX_DEPTH && yaml_parser_parse(&parser, &event)) {
		depth += event.type == YAML_SEQUENCE_START_EVENT ||
			 event.type == YAML_MAPPING_START_EVENT;
		depth -= event.type == YAML_SEQUENCE_END_EVENT ||
			 event.type == YAML_MAPPING_END_EVENT;
		more = event.type != YAML_STREAM_END_EVENT;
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	return depth > MAX_DEPTH;
}

static int parse(struct file *file, const char *text, size_t size)
{
	yaml_parser_t parser;
	int err = 0;

	if (!yaml_parser_initialize(&parser))
		return no_memory(file->error);
	yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
	file->loaded = yaml_parser_load(&parser, &file->document);
	if (!file->loaded)
		err = at_line(file, parser.problem_mark,
			      failure(file->error, -EINVAL, "%s", parser.problem ?: "not YAML"));
	yaml_parser_delete(&parser);
	return err;
}

static const struct fk_builtin *find_builtin(const char *kind, const char *name)
{
	for (const struct fk_builtin *builtin = fk_builtins; builtin->name; builtin++)
		if (!strcmp(builtin->folder, kind) && !strcasecmp(builtin->name, name))
			return builtin;
	return NULL;
}

static int parse_users(struct file *file, const char *kind)
{
	int err = slurp(file, kind);

	if (err)
		return err;
	if (too_deep(file->text, file->size))
		return failure(file->error, -E2BIG, "%s is nested too deeply", file->name);
	return parse(file, file->text, file->size);
}

static int open_file(struct file *file, const char *kind)
{
	const struct fk_builtin *builtin = find_builtin(kind, file->name);
	const yaml_node_t *version;
	int err = builtin ? parse(file, builtin->text, strlen(builtin->text))
			  : parse_users(file, kind);

	if (err)
		return err;
	file->root = yaml_document_get_root_node(&file->document);
	if (!file->root || file->root->type != YAML_MAPPING_NODE ||
	    !(version = member(file, file->root, "version")))
		return failure(file->error, -EINVAL,
			       "%s is not a %s file: it lacks 'version: " FORMAT_VERSION "'",
			       file->name, kind);
	if (strcmp(scalar(version), FORMAT_VERSION) != 0)
		return refuse(file, version,
			      "version is '%.20s'; this fakekfd reads " FORMAT_VERSION,
			      scalar(version));
	return 0;
}

/* A list becomes its items with commas between, which is how a setting would give it. */
static int set_from_node(struct file *file, const struct fk_key *key, void *object,
			 const yaml_node_t *value)
{
	char list[4096] = "";
	size_t used = 0;

	if (value->type == YAML_SCALAR_NODE)
		return at_line(file, value->start_mark,
			       fk_set_key(key, object, scalar(value), file->error));
	if (value->type != YAML_SEQUENCE_NODE)
		return refuse(file, value, "%s must be a value or a list", key->name);
	for (yaml_node_item_t *item = value->data.sequence.items.start;
	     item < value->data.sequence.items.top; item++) {
		const char *text = scalar(node_at(file, *item));

		used += snprintf(list + used, sizeof(list) - used, "%s%s", used ? "," : "", text);
		if (!*text || used >= sizeof(list))
			return refuse(file, value, "%s must be a short list of values", key->name);
	}
	return at_line(file, value->start_mark, fk_set_key(key, object, list, file->error));
}

/* Sets every key of @map, apart from the @handled ones that the caller reads itself. */
static int apply(struct file *file, const yaml_node_t *map, enum fk_scope scope, void *object,
		 const char *const *handled)
{
	for (yaml_node_pair_t *pair = map->data.mapping.pairs.start;
	     pair < map->data.mapping.pairs.top; pair++) {
		const yaml_node_t *name = node_at(file, pair->key);
		const yaml_node_t *value = node_at(file, pair->value);
		const struct fk_key *key = fk_find_key(scalar(name));
		int err;

		if (member(file, map, scalar(name)) != value)
			return refuse(file, name, "%.60s is given twice", scalar(name));
		if (fk_choose("", handled, scalar(name), NULL) >= 0)
			continue;
		if (!key)
			return refuse(file, name, "unknown key '%.60s'", scalar(name));
		if (key->scope != scope)
			return refuse(file, name, "%s belongs to %s", key->name,
				      key->scope == FK_SCOPE_CARD ? "a card" : "the machine");
		err = set_from_node(file, key, object, value);
		if (err)
			return err;
	}
	return 0;
}

static const char *const header_keys[] = { "version", "description", NULL };

int fk_read_chip(struct fk_card *card, const char *source, struct kfdprof_error *error)
{
	auto_close_file struct file file = { .name = source, .error = error };

	return open_file(&file, "chip")
		       ?: apply(&file, file.root, FK_SCOPE_CARD, card, header_keys);
}

int fk_read_driver(struct fk_machine *machine, const char *source, struct kfdprof_error *error)
{
	auto_close_file struct file file = { .name = source ?: DEFAULT_DRIVER, .error = error };

	machine->driver = (struct fk_driver){ .hardware_scheduler = true };
	snprintf(machine->driver.name, FK_NAME_SIZE, "%s", basename(file.name));
	return open_file(&file, "driver")
		       ?: apply(&file, file.root, FK_SCOPE_MACHINE, machine, header_keys);
}

/* A path in a user's file is relative to that file. */
static const char *referred(const struct file *file, const char *kind, const yaml_node_t *node,
			    char path[PATH_MAX])
{
	const char *name = scalar(node);

	if (*name == '/' || find_builtin(kind, name))
		return name;
	snprintf(path, PATH_MAX, "%.*s%s", (int)(basename(file->name) - file->name), file->name,
		 name);
	return path;
}

static int read_cards(struct file *file, const yaml_node_t *map, struct fk_machine *machine)
{
	static const char *const handled[] = { "chip", "count", NULL };
	struct fk_card card = { 0 };
	const yaml_node_t *chip, *count;
	char path[PATH_MAX];
	uint64_t copies = 1;
	int err;

	if (map->type != YAML_MAPPING_NODE || !(chip = member(file, map, "chip")))
		return refuse(file, map, "a card needs a chip, as in '- chip: mi300x'");
	count = member(file, map, "count");
	if (count && (!fk_parse_number(scalar(count), &copies) || !copies))
		return refuse(file, count, "count is '%.60s', not a number above 0", scalar(count));
	if (copies > FK_MAX_CARDS - machine->card_count)
		return refuse(file, map, "a machine has at most %d cards", FK_MAX_CARDS);
	err = at_line(file, chip->start_mark,
		      fk_read_chip(&card, referred(file, "chip", chip, path), file->error))
		      ?: apply(file, map, FK_SCOPE_CARD, &card, handled);
	while (!err && copies--)
		machine->cards[machine->card_count++] = card;
	return err;
}

static int read_machine(struct file *file, struct fk_machine *machine, const char *driver)
{
	static const char *const handled[] = { "version", "description", "driver", "cards", NULL };
	const yaml_node_t *own_driver = member(file, file->root, "driver");
	const yaml_node_t *cards = member(file, file->root, "cards");
	char path[PATH_MAX];
	int err;

	if (!cards || cards->type != YAML_SEQUENCE_NODE)
		return refuse(file, cards ?: file->root, "a machine needs a list of cards");
	if (!driver && own_driver)
		driver = referred(file, "driver", own_driver, path);
	err = fk_read_driver(machine, driver, file->error)
		      ?: apply(file, file->root, FK_SCOPE_MACHINE, machine, handled);
	for (yaml_node_item_t *item = cards->data.sequence.items.start;
	     !err && item < cards->data.sequence.items.top; item++)
		err = read_cards(file, node_at(file, *item), machine);
	return err;
}

int fk_read_machine(struct fk_machine *machine, const char *source, const char *driver,
		    struct kfdprof_error *error)
{
	auto_close_file struct file file = { .name = source, .error = error };
	struct stat status;

	snprintf(machine->name, FK_NAME_SIZE, "%s", source);
	if (!find_builtin("machine", source) && !stat(source, &status) && S_ISDIR(status.st_mode))
		return fk_read_driver(machine, driver, error)
			       ?: fk_read_capture(machine, source, error);
	return open_file(&file, "machine") ?: read_machine(&file, machine, driver);
}
