/* SPDX-License-Identifier: MIT */
/* The inside of a set of counter definitions. */
#pragma once

#include <pthread.h>

#include "common/api.h"
#include "libkfdprof/counters/expr/parse.h"

#define KP_MAX_NAME_LENGTH 128
#define KP_BUILT_IN "built-in"

struct kp_def {
	struct kfdprof_counter_def public;
	struct kp_expression expression;
	uint32_t line; /* in public.source; 0 if built in */
};

struct kp_entry {
	uint32_t target;
	uint32_t order; /* of arrival: the last of a target and name wins */
	const struct kp_def *def;
};

/* Sorted by target and name, except between kp_table_add() and kp_defs_merge(). */
struct kp_table {
	struct kp_entry *entries;
	size_t count, capacity;
};

struct kfdprof_defs {
	struct kp_table table;

	/* Looking up BLOCK:EVENT adds a name, so these change after loading too. */
	pthread_mutex_t lock;
	struct kp_pool pool;
	void *name_tree;
	const char **names; /* by id - 1 */
	size_t name_count, name_capacity;
};

/* Copies @def, but not its description and source, into the set; gives it an id and parses it. */
int kp_defs_make(struct kfdprof_defs *defs, const struct kp_def *def, const struct kp_def **out,
		 struct kfdprof_error *error);

int kp_table_add(struct kp_table *table, uint32_t target, const struct kp_def *def,
		 struct kfdprof_error *error);

/* Lays @additions over the definitions, if the result is sound. The caller frees them. */
int kp_defs_merge(struct kfdprof_defs *defs, struct kp_table *additions,
		  struct kfdprof_error *error);

const struct kp_entry *kp_table_find(const struct kp_table *table, uint32_t target,
				     const char *name);

/* Refuses cycles and long chains of definitions. */
int kp_table_check(const struct kp_table *table, struct kfdprof_error *error);

/* Explains that @target has no counter @name. Returns -ENOENT. */
int kp_no_such_counter(const struct kp_table *table, uint32_t target, const char *name,
		       struct kfdprof_error *error);

/* Puts the position in front of the message in @error. Returns @code. */
int kp_def_blame(const struct kp_def *def, uint32_t column, int code, struct kfdprof_error *error);

/* Reads a block's name, in any letter case, and an event number. */
int kp_event_parse(const char *block, size_t block_length, const char *number,
		   struct kfdprof_event *event, struct kfdprof_error *error);

int kp_defs_add_builtin(struct kfdprof_defs *defs, struct kfdprof_error *error);
