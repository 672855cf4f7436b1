/* SPDX-License-Identifier: MIT */
/* -e and --defs. */
#pragma once

#include <kfdprof/counter_pass.h>

/* Strings in order, each once. A zeroed list is empty. */
struct name_list {
	const char **names;
	size_t count, capacity;
};

#define NAME_LIST_MAX 4096

/* What separates the names of -e. */
#define NAME_SEPARATORS ", \t\r\n"

/* Adds copies of the parts of @text. Returns 0, -ENOMEM or -E2BIG. */
int name_list_add(struct name_list *list, const char *text, const char *separators,
		  struct kfdprof_error *error);

void name_list_free(struct name_list *list);

/* The built-in definitions, an installed ROCm's unless that fills @ignored, then @files. */
int counter_defs_create(const struct name_list *files, struct kfdprof_defs **out,
			struct kfdprof_error *ignored, struct kfdprof_error *error);

/* The same for a command: it says what is wrong, and exits on failure. */
struct kfdprof_defs *counter_defs_load(const struct name_list *files);

/*
 * Plans as many of @names as @gpu can count, so that on a mixed machine each GPU gives what it has.
 * @refused, which may be NULL, hears of the others. *@out is NULL if none is left.
 */
typedef void counter_refused(void *context, size_t index, const struct kfdprof_error *why);
int counter_passes_create(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs,
			  const struct name_list *names, counter_refused *refused, void *context,
			  struct kfdprof_passes **out, struct kfdprof_error *error);
