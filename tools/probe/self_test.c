// SPDX-License-Identifier: MIT
/* --self-test: really uses each feature that the probe said yes to, and checks what can be seen. */
#include <err.h>

#include <kfdprof/cu_mask.h>
#include <kfdprof/hold.h>

#include "common/api.h"
#include "tools/probe/probe.h"

static int expect(bool holds, const char *otherwise, struct kfdprof_error *error)
{
	return holds ? 0 : failure(error, -EPROTO, "%s", otherwise);
}

static int test_lock(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	return kfdprof_lock(gpu, NULL, error) ?: kfdprof_unlock(gpu, error);
}

static int test_ptl(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	enum kfdprof_ptl_state before = kfdprof_ptl_state(gpu), during;
	int err = kfdprof_ptl_hold(gpu, error);

	if (err)
		return err;
	during = kfdprof_ptl_state(gpu);
	err = kfdprof_ptl_release(gpu, error);
	err = err ?: expect(during != KFDPROF_PTL_ON, "PTL stayed on during the hold", error);
	return err ?: expect(kfdprof_ptl_state(gpu) == before, "PTL did not come back", error);
}

static int test_power(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	char before[KFDPROF_POWER_LEVEL_SIZE], after[KFDPROF_POWER_LEVEL_SIZE];
	int err = kfdprof_power_level(gpu, before, error) ?: kfdprof_power_hold(gpu, error);
	bool gated;

	if (err)
		return err;
	gated = kfdprof_clocks_gated(gpu);
	err = kfdprof_power_release(gpu, error) ?: kfdprof_power_level(gpu, after, error);
	err = err ?: expect(!gated, "the level did not change", error);
	return err ?: expect(!strcmp(before, after), "the level did not come back", error);
}

static int test_cu_routes(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	const struct kfdprof_cu_map *best;
	int err = kfdprof_cu_map(gpu, &best, error);

	for (enum kfdprof_cu_source source = KFDPROF_CU_SOURCE_CU_BITMAP;
	     !err && source <= KFDPROF_CU_SOURCE_SYSFS_CACHES; source++) {
		struct kfdprof_cu_map other;

		if (kfdprof_cu_map_read(gpu, source, &other, NULL))
			continue;
		for (size_t i = 0; i < KFDPROF_MAX_ARRAYS; i++)
			if (other.known[i] && other.active[i] != best->active[i])
				return failure(
					error, -EPROTO, "array %zu is %#x by %s but %#x by %s", i,
					best->active[i], kfdprof_cu_source_name(best->source),
					other.active[i], kfdprof_cu_source_name(source));
	}
	return err;
}

static int test_sampler(struct kfdprof_gpu *gpu, enum kfdprof_sample_method method,
			struct kfdprof_error *error)
{
	const struct kfdprof_sampler_opts opts = { .size = sizeof(opts), .method = method };
	struct kfdprof_sample_format format;
	struct kfdprof_sampler *sampler;
	int err = kfdprof_sampler_create(gpu, &opts, &sampler, error);

	if (err)
		return err;
	err = kfdprof_sampler_query(gpu, method, &format, error)
		      ?: expect(format.interval_in_use == kfdprof_sampler_interval(sampler),
				"the driver does not list the reservation", error);
	kfdprof_sampler_destroy(sampler);
	return err;
}

static int test_host_trap(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	return test_sampler(gpu, KFDPROF_SAMPLE_HOST_TRAP, error);
}

static int test_stochastic(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	return test_sampler(gpu, KFDPROF_SAMPLE_STOCHASTIC, error);
}

static const struct step {
	const char *name;
	enum kfdprof_feature needs;
	int (*run)(struct kfdprof_gpu *gpu, struct kfdprof_error *error);
	bool (*applies)(const struct kfdprof_gpu *gpu);
} steps[] = {
	{ "lock", KFDPROF_FEATURE_LOCK, test_lock, NULL },
	{ "ptl", KFDPROF_FEATURE_PTL, test_ptl, NULL },
	{ "power_state", KFDPROF_FEATURE_COUNTERS, test_power, kfdprof_clocks_gated },
	{ "cu_routes", KFDPROF_FEATURE_CU_MASK, test_cu_routes, NULL },
	{ "pc_host_trap", KFDPROF_FEATURE_PC_HOST_TRAP, test_host_trap, NULL },
	{ "pc_stochastic", KFDPROF_FEATURE_PC_STOCHASTIC, test_stochastic, NULL },
};

/* These return false if the step failed. @error is what came of it, if @verdict let it run. */
static bool record(struct json_object *results, const char *name,
		   const struct kfdprof_verdict *verdict, const struct kfdprof_error *error)
{
	struct json_object *result = json_object_new_object();
	bool tried = verdict->status == KFDPROF_STATUS_YES;
	bool skipped = !tried || error->code == STEP_LACKS_RUNTIME;

	add_text(result, "result", skipped ? "skipped" : error->code ? "failed" : "passed");
	add_text(result, "detail", tried ? error->message : verdict->detail);
	json_object_object_add(results, name, result);
	return skipped || !error->code;
}

static bool run_step(const struct survey *survey, struct kfdprof_gpu *gpu, const struct step *step,
		     struct json_object *results)
{
	static const struct kfdprof_verdict needless = { .detail = "not needed on this GPU now" };
	const struct kfdprof_verdict *verdict =
		kfdprof_report_feature(survey->report, gpu, step->needs);
	struct kfdprof_error error = {};

	if (step->applies && !step->applies(gpu))
		verdict = &needless;
	if (verdict->status == KFDPROF_STATUS_YES)
		step->run(gpu, &error);
	return record(results, step->name, verdict, &error);
}

bool run_self_test(const struct survey *survey, struct json_object *root)
{
	auto_free struct kfdprof_error *counting = calloc(survey->gpu_count + 1, sizeof(*counting));
	bool passed = survey->gpu_count > 0;

	if (!counting)
		errx(EXIT_FAILURE, "out of memory");
	test_counting(survey, counting);
	for (size_t i = 0; i < survey->gpu_count; i++) {
		struct json_object *results = json_object_new_object();
		struct kfdprof_gpu *gpu = survey->gpus[i];

		for (const struct step *step = steps; step < steps + ARRAY_SIZE(steps); step++)
			passed &= run_step(survey, gpu, step, results);
		passed &= record(
			results, "counting",
			kfdprof_report_feature(survey->report, gpu, KFDPROF_FEATURE_COUNTERS),
			&counting[i]);
		json_object_object_add(element(member(root, "gpus"), i), "self_test", results);
	}
	return passed;
}
