// SPDX-License-Identifier: MIT
/* Works out a derived counter from readings that came from elsewhere. Needs no GPU. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <kfdprof/counter_plan.h>
#include <kfdprof/target.h>

#define CHANNELS 4

static int shape_of(void *context, const struct kfdprof_event *event, struct kfdprof_shape *shape,
		    struct kfdprof_error *error)
{
	(void)context, (void)event, (void)error;
	*shape = (struct kfdprof_shape){ .count = CHANNELS };
	return 0;
}

int main(void)
{
	/* The plan's inputs come in order of first mention: TCC_HIT, then TCC_MISS. */
	static const uint64_t readings[2 * CHANNELS] = { 90, 60, 80, 70, 10, 40, 20, 30 };
	const struct kfdprof_plan_opts opts = {
		.size = sizeof(opts),
		.target = kfdprof_target_parse("gfx942"),
		.names = (const char *[]){ "L2CacheHit" },
		.name_count = 1,
		.shape = shape_of,
	};
	const struct kfdprof_plan_output *output;
	struct kfdprof_error error;
	struct kfdprof_defs *defs;
	struct kfdprof_plan *plan;
	double *values;

	if (kfdprof_defs_create(&defs, &error) || kfdprof_plan_create(defs, &opts, &plan, &error))
		errx(1, "%s", error.message);
	values = calloc(kfdprof_plan_info(plan)->value_count, sizeof(*values));
	if (!values)
		errx(1, "out of memory");

	kfdprof_plan_evaluate(plan, readings, values);
	output = kfdprof_plan_output(plan, 0);
	printf("%s = %g\n", output->def->name, values[output->offset]);

	free(values);
	kfdprof_plan_destroy(plan);
	kfdprof_defs_destroy(defs);
	return 0;
}
