// SPDX-License-Identifier: MIT
#include "tools/queues/source.h"

#include <glob.h>
#include <sys/stat.h>

#include <kfdprof/kmt.h>

#include "common/api.h"

#define ROCR_FILE "/lib/libhsa-runtime64.so.1"

/* Sets ROCM_PATH to the newest folder that has ROCr and whose name is @start and then @pattern. */
static bool choose_from(const char *start, const char *pattern)
{
	const char *newest = NULL;
	char files[PATH_MAX];
	glob_t found;

	if (!start || !*start)
		return false;
	snprintf(files, sizeof(files), "%s%s" ROCR_FILE, start, pattern);
	if (glob(files, GLOB_NOSORT, NULL, &found))
		return false;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *path = found.gl_pathv[i];
		struct stat status;

		/* Under sudo, these variables may still name another user's files. */
		if (stat(path, &status) || (status.st_uid && status.st_uid != geteuid()))
			continue;
		path[strlen(path) - strlen(ROCR_FILE)] = '\0';
		if (!newest || strverscmp(path, newest) > 0)
			newest = path;
	}
	if (newest)
		setenv("ROCM_PATH", newest, true);
	globfree(&found);
	return newest;
}

/* A distribution's own ROCr is the last resort, because it is often too old for the GPU. */
static void choose_rocm(void)
{
	if (*(getenv("ROCM_PATH") ?: "") || !access("/opt/rocm" ROCR_FILE, R_OK))
		return;
	if (choose_from("/opt", "/rocm-*") || choose_from(secure_getenv("CONDA_PREFIX"), ""))
		return;
	/* Where scripts/find-rocm puts what it fetches. */
	if (!choose_from(secure_getenv("XDG_CACHE_HOME"), "/kfdprof/rocm-*"))
		choose_from(secure_getenv("HOME"), "/.cache/kfdprof/rocm-*");
}

static int load_rocr(struct queue_source *source, struct kfdprof_error *error)
{
	const struct kfdprof_hsa_opts opts = { .size = sizeof(opts),
					       .flags = KFDPROF_HSA_LOAD_RUNTIME };
	struct kfdprof_error why;

	choose_rocm();
	/* The monitor chooses its own GPUs, and runs no kernel for tools to see. */
	unsetenv("ROCR_VISIBLE_DEVICES");
	unsetenv("HSA_TOOLS_LIB");
	if (kfdprof_hsa_open(&opts, &source->hsa, &why))
		return failure(error, why.code, "%s; %s", source->kmt_error.message, why.message);
	return 0;
}

int queue_source_open(struct queue_source *source, struct kfdprof_gpu *gpu,
		      struct kfdprof_queue **queue, struct kfdprof_error *error)
{
	const struct kfdprof_hsa_agent *agent;

	if (!source->hsa) {
		int err = kfdprof_kmt_queue_open(gpu, queue, &source->kmt_error);

		source->kmt_in_use |= err != -ELIBACC && err != -ELIBBAD;
		if (source->kmt_in_use)
			return err ? failure(error, err, "%s", source->kmt_error.message) : 0;
		err = load_rocr(source, error);
		if (err)
			return err;
	}
	agent = kfdprof_hsa_agent_by_gpu(source->hsa, gpu);
	if (!agent)
		return failure(
			error, -EOPNOTSUPP,
			"%s; ROCr does not show the GPU either: set ROCM_PATH to a ROCm that knows it",
			source->kmt_error.message);
	return kfdprof_hsa_queue_open(agent, queue, error);
}

void queue_source_close(struct queue_source *source, struct kfdprof_queue *queue)
{
	if (source->hsa)
		kfdprof_hsa_queue_close(queue);
	else
		kfdprof_kmt_queue_close(queue);
}

void queue_source_finish(struct queue_source *source)
{
	kfdprof_hsa_close(source->hsa);
}
