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

int counter_defs_create(const struct name_list *files, struct kfdprof_defs **out,
			struct kfdprof_error *ignored, struct kfdprof_error *error)
{
	auto_free char *installed = kfdprof_defs_find_installed();
	struct kfdprof_defs *defs = NULL;
	int err = kfdprof_defs_create(&defs, error);

	if (!err && installed)
		kfdprof_defs_load(defs, installed, ignored);
	for (size_t i = 0; !err && i < files->count; i++)
		err = kfdprof_defs_load(defs, files->names[i], error);
	if (err)
		kfdprof_defs_destroy(defs);
	else
		*out = defs;
	return err;
}

struct kfdprof_defs *counter_defs_load(const struct name_list *files)
{
	struct kfdprof_error ignored = {}, error;
	struct kfdprof_defs *defs;

	if (counter_defs_create(files, &defs, &ignored, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	if (ignored.code)
		warnx("ignoring the installed counter definitions: %s", ignored.message);
	return defs;
}

int counter_passes_create(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs,
			  const struct name_list *names, counter_refused *refused, void *context,
			  struct kfdprof_passes **out, struct kfdprof_error *error)
{
	auto_free const char **kept = NULL;
	size_t count = 0;

	*out = NULL;
	if (!kfdprof_passes_create(gpu, defs, names->names, names->count, out, NULL))
		return 0;
	kept = calloc(names->count, sizeof(*kept));
	if (!kept)
		return no_memory(error);
	for (size_t i = 0; i < names->count; i++) {
		struct kfdprof_passes *alone = NULL;
		struct kfdprof_error why;

		if (!kfdprof_passes_create(gpu, defs, &names->names[i], 1, &alone, &why))
			kept[count++] = names->names[i];
		else if (refused)
			refused(context, i, &why);
		kfdprof_passes_destroy(alone);
	}
	return count ? kfdprof_passes_create(gpu, defs, kept, count, out, error) : 0;
}
