// SPDX-License-Identifier: MIT
/* Where ROCm keeps its counter definitions. */
#include <glob.h>

#include <kfdprof/counter_defs.h>

#include "common/util.h"

#define SHARE "/share/rocprofiler-sdk"

static char *find_in(const char *root, const char *folder)
{
	static const char *const newest_first[] = { "config.yaml", "counter_defs.yaml" };

	for (size_t i = 0; root && *root && i < ARRAY_SIZE(newest_first); i++) {
		char *path;

		if (asprintf(&path, "%s%s/%s", root, folder, newest_first[i]) < 0)
			return NULL;
		if (!access(path, R_OK))
			return path;
		free(path);
	}
	return NULL;
}

static int compare_newest_first(const void *a, const void *b)
{
	return strverscmp(*(char *const *)b, *(char *const *)a);
}

static char *find_in_newest_release(void)
{
	char *path = NULL;
	glob_t roots;

	if (glob("/opt/rocm-*", GLOB_NOSORT, NULL, &roots))
		return NULL;
	qsort(roots.gl_pathv, roots.gl_pathc, sizeof(*roots.gl_pathv), compare_newest_first);
	for (size_t i = 0; !path && i < roots.gl_pathc; i++)
		path = find_in(roots.gl_pathv[i], SHARE);
	globfree(&roots);
	return path;
}

char *kfdprof_defs_find_installed(void)
{
	const char *chosen = secure_getenv("ROCM_PATH");
	char *path = find_in(secure_getenv("ROCPROFILER_METRICS_PATH"), "");

	/* Someone who has chosen one ROCm does not want the files of another. */
	if (path || (chosen && *chosen))
		return path ?: find_in(chosen, SHARE);
	return find_in("/opt/rocm", SHARE) ?: find_in_newest_release() ?: find_in("/usr", SHARE);
}
