// SPDX-License-Identifier: MIT
#include "tools/kfdprof/counters/preflight.h"

#include <err.h>

#include <kfdprof/claim.h>

#include "common/util.h"

/* What one kind of GPU makes of a group of names. */
struct verdict {
	struct kfdprof_gpu *gpu;
	struct kfdprof_passes *passes;	/* NULL if it refuses them all */
	struct kfdprof_error *refusals; /* by name; code 0 for those that it counts */
};

struct verdicts {
	const struct name_list *names;
	struct verdict *items;
	size_t count;
};

static void note_refusal(void *context, size_t index, const struct kfdprof_error *why)
{
	((struct verdict *)context)->refusals[index] = *why;
}

static void free_verdict(struct verdict *verdict)
{
	kfdprof_passes_destroy(verdict->passes);
	free(verdict->refusals);
}

static bool are_alike(const struct verdict *a, const struct verdict *b, size_t name_count)
{
	for (size_t i = 0; i < name_count; i++)
		if (a->refusals[i].code != b->refusals[i].code)
			return false;
	return kfdprof_gpu_info(a->gpu)->target == kfdprof_gpu_info(b->gpu)->target;
}

static void add_verdict(struct verdicts *verdicts, struct kfdprof_gpu *gpu,
			struct kfdprof_defs *defs)
{
	struct verdict verdict = { .gpu = gpu };
	struct kfdprof_error error;

	verdict.refusals = calloc(verdicts->names->count, sizeof(*verdict.refusals));
	if (!verdict.refusals)
		errx(EXIT_FAILURE, "out of memory");
	if (counter_passes_create(gpu, defs, verdicts->names, note_refusal, &verdict,
				  &verdict.passes, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	for (size_t i = 0; i < verdicts->count; i++) {
		if (are_alike(&verdicts->items[i], &verdict, verdicts->names->count)) {
			free_verdict(&verdict);
			return;
		}
	}
	verdicts->items[verdicts->count++] = verdict;
}

static bool is_counted_somewhere(const struct verdicts *verdicts, size_t name)
{
	for (size_t i = 0; i < verdicts->count; i++)
		if (!verdicts->items[i].refusals[name].code)
			return true;
	for (size_t i = 0; i < verdicts->count; i++)
		warnx("cannot count %.128s: %s", verdicts->names->names[name],
		      verdicts->items[i].refusals[name].message);
	if (strstr(verdicts->names->names[name], ":device="))
		warnx("rocprofv3's :device= is not read; choose GPUs with --gpu");
	return false;
}

static void warn_of_gaps(const struct verdict *verdict, const struct name_list *names)
{
	const char *target = kfdprof_gpu_info(verdict->gpu)->target_name;

	if (!verdict->passes)
		warnx("warning: kernels on %s are not counted: %s", target,
		      verdict->refusals[0].message);
	for (size_t i = 0; verdict->passes && i < names->count; i++)
		if (verdict->refusals[i].code)
			warnx("warning: %s is left out on %s: %s", names->names[i], target,
			      verdict->refusals[i].message);
}

static void explain_passes(const struct verdict *verdict, const char *remedy)
{
	const struct kfdprof_plan_output *output;
	const struct kfdprof_pass *pass;

	warnx("%s cannot count all of these at once; they need %zu passes. %s",
	      kfdprof_gpu_info(verdict->gpu)->target_name, kfdprof_passes_count(verdict->passes),
	      remedy);
	for (size_t i = 0; (pass = kfdprof_passes_at(verdict->passes, i)); i++) {
		fprintf(stderr, "  pass %zu:", i + 1);
		for (size_t j = 0; (output = kfdprof_plan_output(pass->plan, j)); j++)
			fprintf(stderr, "%c%s", j ? ',' : ' ', output->def->name);
		fputc('\n', stderr);
	}
}

static bool judge(const struct verdicts *verdicts, struct job *job, bool multi_pass)
{
	bool good = true;

	for (size_t i = 0; i < verdicts->names->count; i++)
		good &= is_counted_somewhere(verdicts, i);
	for (size_t i = 0; good && i < verdicts->count; i++) {
		const struct verdict *verdict = &verdicts->items[i];
		size_t passes = verdict->passes ? kfdprof_passes_count(verdict->passes) : 0;

		warn_of_gaps(verdict, verdicts->names);
		job->passes = MAX(job->passes, passes);
		good = passes <= 1 || (multi_pass && job->group_count == 1);
		if (!good)
			explain_passes(verdict,
				       job->group_count > 1
					       ? "Each of pmc_groups must fit in one."
					       : "--multi-pass runs the program once for each.");
	}
	return good;
}

bool preflight_job(struct job *job, struct kfdprof_defs *defs, const struct gpu_selection *gpus,
		   bool multi_pass)
{
	auto_free struct verdict *items = calloc(gpus->count, sizeof(*items));
	bool good = true;

	if (!items)
		errx(EXIT_FAILURE, "out of memory");
	for (size_t group = 0; good && group < job->group_count; group++) {
		struct verdicts verdicts = { .names = &job->groups[group], .items = items };

		for (size_t i = 0; i < gpus->count; i++)
			add_verdict(&verdicts, gpus->gpus[i], defs);
		good = judge(&verdicts, job, multi_pass);
		for (size_t i = 0; i < verdicts.count; i++)
			free_verdict(&items[i]);
	}
	return good;
}

bool preflight_firmware(const struct gpu_selection *gpus)
{
	struct kfdprof_error error = {};

	for (size_t i = 0; i < gpus->count; i++)
		if (!kfdprof_counters_firmware_check(gpus->gpus[i], &error))
			return true;
	warnx("cannot count (%s): %s; --force-firmware counts all the same",
	      kfdprof_reason(error.code), error.message);
	return false;
}
