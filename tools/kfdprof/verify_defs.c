// SPDX-License-Identifier: MIT
#include "tools/kfdprof/verify_defs.h"

#include <err.h>

#include "common/util.h"

#define MAX_ERRORS 10

static bool is_from(const struct kfdprof_counter_def *def, const struct name_list *files)
{
	for (size_t i = 0; i < files->count; i++)
		if (!strcmp(def->source, files->names[i]))
			return true;
	return false;
}

/* A block that kfdprof cannot count is not the file's fault. */
static bool is_wrong(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs, const char *name)
{
	struct kfdprof_plan *plan = NULL;
	struct kfdprof_error error;
	int err = kfdprof_plan_for_gpu(gpu, defs, &name, 1, &plan, &error);

	kfdprof_plan_destroy(plan);
	if (err != -EINVAL && err != -ENOENT)
		return false;
	warnx("%s", error.message);
	return true;
}

void counter_defs_verify(struct kfdprof_defs *defs, const struct name_list *files,
			 const struct gpu_selection *gpus)
{
	size_t errors = 0;

	for (size_t i = 0; i < gpus->count; i++) {
		uint32_t target = kfdprof_gpu_info(gpus->gpus[i])->target;
		const struct kfdprof_counter_def *def = NULL;

		if (!gpus_first_of_kind(gpus, i))
			continue;
		while (errors < MAX_ERRORS && (def = kfdprof_defs_next(defs, target, def)))
			if (def->expression && is_from(def, files))
				errors += is_wrong(gpus->gpus[i], defs, def->name);
	}
	if (errors)
		exit(EXIT_FAILURE);
}
