// SPDX-License-Identifier: MIT
/* Which definition a name has on a target. */
#include "libkfdprof/counters/defs/defs.h"

#define MAX_ENTRIES 1000000

static int compare_key(uint32_t target, const char *name, const struct kp_entry *entry)
{
	if (target != entry->target)
		return target < entry->target ? -1 : 1;
	return strcmp(name, entry->def->public.name);
}

/* Newest first among equals. */
static int compare_entries(const void *left, const void *right)
{
	const struct kp_entry *a = left, *b = right;

	return compare_key(a->target, a->def->public.name, b) ?: (int)b->order - (int)a->order;
}

/* How many entries sort before the key or equal it. */
static size_t count_up_to(const struct kp_table *table, uint32_t target, const char *name)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_key(target, name, &table->entries[middle]) < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

const struct kp_entry *kp_table_find(const struct kp_table *table, uint32_t target,
				     const char *name)
{
	size_t count = count_up_to(table, target, name);

	if (!count || compare_key(target, name, &table->entries[count - 1]))
		return NULL;
	return &table->entries[count - 1];
}

const struct kfdprof_counter_def *kfdprof_defs_next(const struct kfdprof_defs *defs,
						    uint32_t target,
						    const struct kfdprof_counter_def *previous)
{
	const struct kp_table *table = &defs->table;
	size_t next = count_up_to(table, target, previous ? previous->name : "");

	if (next == table->count || table->entries[next].target != target)
		return NULL;
	return &table->entries[next].def->public;
}

int kp_table_add(struct kp_table *table, uint32_t target, const struct kp_def *def,
		 struct kfdprof_error *error)
{
	if (table->count == MAX_ENTRIES)
		return failure(error, -E2BIG, "more than %d definitions", MAX_ENTRIES);
	if (array_reserve(table->entries, table->capacity, table->count + 1))
		return no_memory(error);
	table->entries[table->count] = (struct kp_entry){ target, table->count + 1, def };
	table->count++;
	return 0;
}

static void sort_and_drop_replaced(struct kp_table *table)
{
	struct kp_entry *entries = table->entries;
	size_t kept = 0;

	qsort(entries, table->count, sizeof(*entries), compare_entries);
	for (size_t i = 0; i < table->count; i++)
		if (!kept || entries[i].target != entries[kept - 1].target ||
		    entries[i].def->public.id != entries[kept - 1].def->public.id)
			entries[kept++] = entries[i];
	table->count = kept;
}

int kp_defs_merge(struct kfdprof_defs *defs, struct kp_table *additions,
		  struct kfdprof_error *error)
{
	const struct kp_table old = defs->table;
	int err;

	if (!additions->count)
		return 0;
	if (array_reserve(additions->entries, additions->capacity, additions->count + old.count))
		return no_memory(error);
	for (size_t i = 0; i < old.count; i++)
		additions->entries[additions->count++] =
			(struct kp_entry){ old.entries[i].target, 0, old.entries[i].def };
	sort_and_drop_replaced(additions);
	err = kp_table_check(additions, error);
	if (err)
		return err;
	defs->table = *additions;
	*additions = old;
	return 0;
}
