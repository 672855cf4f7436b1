// SPDX-License-Identifier: MIT
/* A depth-first walk over what each definition refers to. */
#include <kfdprof/target.h>

#include "libkfdprof/counters/defs/defs.h"

#define ON_PATH UINT8_MAX

struct walk {
	const struct kp_table *table;
	uint8_t *heights; /* by entry: 0 if unvisited, else the longest chain that starts there */
	const struct kp_entry *path[KP_MAX_NESTING + 1];
	struct kfdprof_error *error;
};

static int report_cycle(const struct walk *walk, size_t depth, const struct kp_entry *again)
{
	char chain[256] = "", target[KFDPROF_TARGET_NAME_SIZE];
	size_t first = 0;

	while (walk->path[first] != again)
		first++;
	for (size_t i = first, used = 0; i <= depth && used < sizeof(chain); i++)
		used += snprintf(chain + used, sizeof(chain) - used, "%s -> ",
				 walk->path[i]->def->public.name);
	return failure(walk->error, -EINVAL, "the definitions for %s form a cycle: %s%s",
		       kfdprof_target_name(again->target, target), chain, again->def->public.name);
}

static int visit(struct walk *walk, const struct kp_entry *entry, size_t depth)
{
	const struct kp_def *def = entry->def;
	uint8_t *height = &walk->heights[entry - walk->table->entries];
	uint8_t tallest = 0;

	if (*height)
		return 0;
	*height = ON_PATH;
	walk->path[depth] = entry;
	for (size_t i = 0; i < def->expression.count; i++) {
		const struct kp_term *term = &def->expression.terms[i];
		const struct kp_entry *used;
		const uint8_t *below;
		int err;

		used = term->kind == KP_TERM_NAME
			       ? kp_table_find(walk->table, entry->target, term->name)
			       : NULL;
		if (!used)
			continue;
		below = &walk->heights[used - walk->table->entries];
		if (*below == ON_PATH)
			return kp_def_blame(def, term->column, report_cycle(walk, depth, used),
					    walk->error);
		if (depth + MAX(*below, 1) > KP_MAX_NESTING)
			return kp_def_blame(def, term->column,
					    failure(walk->error, -E2BIG,
						    "definitions are nested more than %d deep",
						    KP_MAX_NESTING),
					    walk->error);
		err = visit(walk, used, depth + 1);
		if (err)
			return err;
		tallest = MAX(tallest, *below);
	}
	*height = tallest + 1;
	return 0;
}

int kp_table_check(const struct kp_table *table, struct kfdprof_error *error)
{
	auto_free uint8_t *heights = calloc(table->count, 1);
	struct walk walk = { .table = table, .heights = heights, .error = error };
	int err = heights ? 0 : no_memory(error);

	for (size_t i = 0; !err && i < table->count; i++)
		err = visit(&walk, &table->entries[i], 0);
	return err;
}
