// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/defs/defs.h"
#include "libkfdprof/gfx/counter_names.h"

struct builder {
	struct kfdprof_defs *defs;
	struct kp_table table;
	struct kfdprof_error *error;
};

static int add(struct builder *builder, uint32_t families, struct kfdprof_counter_def counter)
{
	const struct kp_def *def;
	int err;

	counter.source = KP_BUILT_IN;
	err = kp_defs_make(builder->defs, &(struct kp_def){ .public = counter }, &def,
			   builder->error);
	for (const struct kp_family_member *gpu = kp_family_members; !err && gpu->target; gpu++)
		if (families & BIT(gpu->family))
			err = kp_table_add(&builder->table, gpu->target, def, builder->error);
	return err;
}

/* By AMD's convention, each counter of the memory path has a NAME_sum. */
static bool has_sum(const struct kp_raw_counter *row)
{
	static const char *const blocks[] = { "TA", "TD", "TCP", "TCC", "GL2C" };

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		if (!strcmp(row->block, blocks[i]))
			return true;
	return false;
}

static int add_sum(struct builder *builder, uint32_t families, const struct kp_raw_counter *row)
{
	char name[64], expression[64], text[128];
	struct kfdprof_counter_def counter = { .name = name, .expression = expression };

	snprintf(name, sizeof(name), "%s_sum", row->name);
	snprintf(expression, sizeof(expression), "reduce(%s, sum)", row->name);
	snprintf(text, sizeof(text), "%s, summed", row->description);
	counter.description = kp_pool_text(&builder->defs->pool, text, strlen(text));
	return counter.description ? add(builder, families, counter) : no_memory(builder->error);
}

static int add_raw(struct builder *builder, const struct kp_raw_counter *row)
{
	struct kfdprof_counter_def counter = { .name = row->name, .description = row->description };
	uint32_t families = 0;
	int err = 0;

	strcpy(counter.event.block, row->block);
	for (unsigned int family = 0; !err && family < KP_FAMILY_COUNT; family++) {
		if (row->events[family] == KP_NO_EVENT)
			continue;
		families |= BIT(family);
		counter.event.event = row->events[family];
		err = add(builder, BIT(family), counter);
	}
	return err || !has_sum(row) ? err : add_sum(builder, families, row);
}

int kp_defs_add_builtin(struct kfdprof_defs *defs, struct kfdprof_error *error)
{
	struct builder builder = { .defs = defs, .error = error };
	int err = 0;

	for (const struct kp_raw_counter *row = kp_raw_counters; !err && row->name; row++)
		err = add_raw(&builder, row);
	for (const struct kp_derived_counter *row = kp_derived_counters; !err && row->name; row++)
		err = add(&builder, row->families,
			  (struct kfdprof_counter_def){ .name = row->name,
							.description = row->description,
							.expression = row->expression });
	err = err ?: kp_defs_merge(defs, &builder.table, error);
	free(builder.table.entries);
	return err;
}
