// SPDX-License-Identifier: MIT
/*
 * Kernel, ROCr and HIP number GPUs differently. ROCr counts those whose render node opens, and
 * then applies ROCR_VISIBLE_DEVICES; HIP applies its own variable to the result.
 */
#include <inttypes.h>

#include "tools/probe/probe.h"

/* An item is a position, or a prefix of "GPU-" and the unique id. */
static bool names_gpu(const char *item, const struct kfdprof_gpu *gpu, int position)
{
	char uuid[24], *end;
	uint64_t id;

	if (strncasecmp(item, "GPU-", strlen("GPU-")) != 0)
		return strtol(item, &end, 0) == position && !*end;
	if (kfdprof_gpu_property(gpu, "unique_id", &id) || !id)
		return false;
	snprintf(uuid, sizeof(uuid), "GPU-%016" PRIx64, id);
	return strlen(item) > strlen("GPU-") && !strncasecmp(item, uuid, strlen(item));
}

struct lineup {
	const struct kfdprof_gpu **gpus;
	int count;
};

static int position_in(const struct lineup *lineup, const struct kfdprof_gpu *gpu)
{
	for (int i = 0; i < lineup->count; i++)
		if (lineup->gpus[i] == gpu)
			return i;
	return -1;
}

/* The list ends at the first item that names no GPU, several, or one already named. */
static void apply(const char *list, struct lineup *lineup)
{
	auto_free char *copy = list ? strdup(list) : NULL;
	auto_free const struct kfdprof_gpu **before = calloc(lineup->count + 1, sizeof(void *));
	int before_count = lineup->count;
	char *rest;

	if (!copy || !before)
		return;
	memcpy(before, lineup->gpus, before_count * sizeof(void *));
	lineup->count = 0;
	for (char *item = strtok_r(copy, ", \t", &rest); item;
	     item = strtok_r(NULL, ", \t", &rest)) {
		const struct kfdprof_gpu *named = NULL;
		int matches = 0;

		for (int i = 0; i < before_count; i++) {
			if (names_gpu(item, before[i], i)) {
				named = before[i];
				matches++;
			}
		}
		if (matches != 1 || position_in(lineup, named) >= 0)
			return;
		lineup->gpus[lineup->count++] = named;
	}
}

static const char *nonempty_env(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

struct device_numbers number_device(const struct survey *survey, const struct kfdprof_gpu *gpu)
{
	size_t total = kfdprof_gpu_count(survey->handle);
	auto_free const struct kfdprof_gpu **gpus = calloc(total, sizeof(void *));
	struct lineup lineup = { .gpus = gpus };
	struct device_numbers numbers;

	for (size_t i = 0; gpus && i < total; i++) {
		const struct kfdprof_gpu *each = kfdprof_gpu_at(survey->handle, i);

		if (kfdprof_report_gpu(survey->report, each)->access.status == KFDPROF_STATUS_YES)
			gpus[lineup.count++] = each;
	}
	if (!lineup.count ||
	    kfdprof_report_driver(survey->report)->access.status != KFDPROF_STATUS_YES)
		return (struct device_numbers){ -1, -1 };
	apply(getenv("ROCR_VISIBLE_DEVICES"), &lineup);
	numbers.rocr = position_in(&lineup, gpu);
	apply(nonempty_env("HIP_VISIBLE_DEVICES") ?: nonempty_env("CUDA_VISIBLE_DEVICES"), &lineup);
	numbers.hip = position_in(&lineup, gpu);
	return numbers;
}
