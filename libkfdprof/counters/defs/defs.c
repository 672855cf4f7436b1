// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/defs/defs.h"

#include <search.h>

#include <kfdprof/target.h>

struct name {
	const char *text;
	uint32_t id;
	const struct kp_def *event; /* if the name is BLOCK:EVENT */
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct name *)a)->text, ((const struct name *)b)->text);
}

/* Returns NULL when out of memory or of ids. */
static struct name *intern_name(struct kfdprof_defs *defs, const char *text)
{
	struct name key = { .text = text, .id = defs->name_count + 1 };
	struct name **found = tfind(&key, &defs->name_tree, compare_names);
	struct name *name;

	if (found)
		return *found;
	key.text = kp_pool_text(&defs->pool, text, strlen(text));
	name = kp_pool_copy(&defs->pool, &key, sizeof(key));
	if (!key.text || !name || key.id > KFDPROF_COUNTER_ID_MAX ||
	    array_reserve(defs->names, defs->name_capacity, key.id) ||
	    !tsearch(name, &defs->name_tree, compare_names))
		return NULL;
	defs->names[defs->name_count++] = name->text;
	return name;
}

const char *kfdprof_defs_name(struct kfdprof_defs *defs, uint32_t id)
{
	const char *name;

	pthread_mutex_lock(&defs->lock);
	name = id && id <= defs->name_count ? defs->names[id - 1] : NULL;
	pthread_mutex_unlock(&defs->lock);
	return name;
}

int kp_def_blame(const struct kp_def *def, uint32_t column, int code, struct kfdprof_error *error)
{
	struct kfdprof_error cause;
	char line[16] = "";

	if (!error)
		return code;
	cause = *error;
	if (def->line)
		snprintf(line, sizeof(line), ":%u", def->line);
	return failure(error, code, "%s%s: column %u of the expression of %s: %s",
		       def->public.source, line, column, def->public.name, cause.message);
}

int kp_defs_make(struct kfdprof_defs *defs, const struct kp_def *def, const struct kp_def **out,
		 struct kfdprof_error *error)
{
	struct kp_def *copy = kp_pool_copy(&defs->pool, def, sizeof(*def));
	const struct name *name = intern_name(defs, def->public.name);
	const char *expression = def->public.expression;
	uint32_t column;
	int err;

	if (!copy || !name)
		return no_memory(error);
	copy->public.id = name->id;
	copy->public.name = name->text;
	if (expression) {
		copy->public.expression = kp_pool_text(&defs->pool, expression, strlen(expression));
		if (!copy->public.expression)
			return no_memory(error);
		err = kp_expression_parse(expression, &defs->pool, &copy->expression, &column,
					  error);
		if (err)
			return kp_def_blame(copy, column, err, error);
	}
	*out = copy;
	return 0;
}

int kp_event_parse(const char *block, size_t block_length, const char *number,
		   struct kfdprof_event *event, struct kfdprof_error *error)
{
	bool hex = !strncasecmp(number, "0x", 2);
	const char *digits = hex ? number + 2 : number;
	uint64_t value = strtoull(digits, NULL, hex ? 16 : 10);

	if (!block_length || kp_name_length(block) != block_length ||
	    block_length >= sizeof(event->block))
		return failure(error, -EINVAL, "'%.*s' is not the name of a block",
			       (int)MIN(block_length, 64), block);
	*event = (struct kfdprof_event){ .event = (uint32_t)value };
	for (size_t i = 0; i < block_length; i++)
		event->block[i] = (char)(block[i] >= 'a' ? block[i] - 'a' + 'A' : block[i]);
	/* AMD's files may carry the accumulate mode in the upper half. */
	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")] ||
	    value >> 32 > (strcmp(event->block, "SQ") ? 0 : KFDPROF_ACCUMULATE_HIGH_RES))
		return failure(error, -EINVAL, "'%.64s' is not an event number", number);
	event->accumulate = value >> 32;
	return 0;
}

static int find_event(struct kfdprof_defs *defs, const char *text, const char *colon,
		      const struct kp_def **out, struct kfdprof_error *error)
{
	char spelling[64];
	struct kp_def def = {
		.public = { .name = spelling,
			    .description = "An event given by its number",
			    .source = KP_BUILT_IN },
	};
	struct kfdprof_event *event = &def.public.event;
	int err = kp_event_parse(text, colon - text, colon + 1, event, error);
	struct name *name;

	if (err)
		return err;
	if (event->accumulate)
		return failure(error, -EINVAL, "'%.64s' is not an event number", colon + 1);
	snprintf(spelling, sizeof(spelling), "%s:%u", event->block, event->event);
	pthread_mutex_lock(&defs->lock);
	name = intern_name(defs, spelling);
	if (!name)
		err = no_memory(error);
	else if (!name->event)
		err = kp_defs_make(defs, &def, &name->event, error);
	if (!err)
		*out = name->event;
	pthread_mutex_unlock(&defs->lock);
	return err;
}

int kfdprof_defs_find(struct kfdprof_defs *defs, uint32_t target, const char *name,
		      const struct kfdprof_counter_def **def, struct kfdprof_error *error)
{
	const struct kp_entry *entry = kp_table_find(&defs->table, target, name);
	const char *colon = strchr(name, ':');
	char target_name[KFDPROF_TARGET_NAME_SIZE];

	if (entry) {
		*def = &entry->def->public;
		return 0;
	}
	if (colon) {
		const struct kp_def *event;
		int err = find_event(defs, name, colon, &event, error);

		if (!err)
			*def = &event->public;
		return err;
	}
	if (!kfdprof_defs_next(defs, target, NULL))
		return failure(error, -EOPNOTSUPP, "no counters are defined for %s",
			       kfdprof_target_name(target, target_name));
	return kp_no_such_counter(&defs->table, target, name, error);
}

int kfdprof_defs_create(struct kfdprof_defs **out, struct kfdprof_error *error)
{
	struct kfdprof_defs *defs = calloc(1, sizeof(*defs));
	int err;

	if (!defs)
		return no_memory(error);
	pthread_mutex_init(&defs->lock, NULL);
	err = kp_defs_add_builtin(defs, error);
	if (err) {
		kfdprof_defs_destroy(defs);
		return err;
	}
	*out = defs;
	return 0;
}

void kfdprof_defs_destroy(struct kfdprof_defs *defs)
{
	if (!defs)
		return;
	tdestroy(defs->name_tree, kp_pool_keep);
	free(defs->names);
	free(defs->table.entries);
	kp_pool_free(&defs->pool);
	pthread_mutex_destroy(&defs->lock);
	free(defs);
}
