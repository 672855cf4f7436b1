// SPDX-License-Identifier: MIT
#include "tools/shared/counter_options.h"

#include <err.h>

#include "common/api.h"

static int add_name(struct name_list *list, const char *name, size_t length,
		    struct kfdprof_error *error)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strncmp(list->names[i], name, length) && !list->names[i][length])
			return 0;
	if (list->count == NAME_LIST_MAX)
		return failure(error, -E2BIG, "more than %d names", NAME_LIST_MAX);
	if (array_reserve(list->names, list->capacity, list->count + 1))
		return no_memory(error);
	list->names[list->count] = strndup(name, length);
	if (!list->names[list->count])
		return no_memory(error);
	list->count++;
	return 0;
}

int name_list_add(struct name_list *list, const char *text, const char *separators,
		  struct kfdprof_error *error)
{
	int err = 0;

	while (!err && *(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);

		err = add_name(list, text, length, error);
		text += length;
	}
	return err;
}

void name_list_free(struct name_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free((char *)list->names[i]);
	free(list->names);
	*list = (struct name_list){};
}

static int load_each(struct kfdprof_defs *defs, const struct name_list *files,
		     struct kfdprof_error *error)
{
	int err = 0;

	for (size_t i = 0; !err && i < files->count; i++)
		err = kfdprof_defs_load(defs, files->names[i], error);
	return err;
}

struct kfdprof_defs *counter_defs_load(const struct name_list *files)
{
	auto_free char *installed = kfdprof_defs_find_installed();
	struct kfdprof_error error;
	struct kfdprof_defs *defs;

	if (kfdprof_defs_create(&defs, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	if (installed && kfdprof_defs_load(defs, installed, &error))
		warnx("ignoring the installed counter definitions: %s", error.message);
	if (load_each(defs, files, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	return defs;
}

int counter_defs_load_files(const struct name_list *files, struct kfdprof_defs **out,
			    struct kfdprof_error *error)
{
	struct kfdprof_defs *defs = NULL;
	int err = kfdprof_defs_create(&defs, error) ?: load_each(defs, files, error);

	if (err)
		kfdprof_defs_destroy(defs);
	else
		*out = defs;
	return err;
}
