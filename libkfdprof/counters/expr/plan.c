// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/expr/compile.h"

static int add_output(struct kp_compiler *compiler, const struct kfdprof_counter_def *def)
{
	struct kfdprof_plan *plan = compiler->plan;
	struct kp_operand result;
	uint64_t *instances;
	int err = kp_compile(compiler, (const struct kp_def *)def, &result);

	if (err)
		return err;
	instances = kp_pool_alloc(&plan->pool, result.shape->public.count * sizeof(*instances));
	if (!instances)
		return no_memory(compiler->error);
	for (uint32_t i = 0; i < result.shape->public.count; i++)
		instances[i] = (uint64_t)def->id << KP_PLACE_BITS | result.shape->places[i];
	plan->outputs[plan->info.output_count++] =
		(struct kfdprof_plan_output){ def, result.shape->public, instances, result.offset };
	return 0;
}

static int add_outputs(struct kfdprof_plan *plan, struct kfdprof_defs *defs,
		       const struct kfdprof_plan_opts *opts, struct kfdprof_error *error)
{
	struct kp_compiler compiler = {
		.plan = plan,
		.table = &defs->table,
		.opts = opts,
		.shapes = { .pool = &plan->pool, .error = error },
		.error = error,
	};
	int err = 0;

	plan->outputs = calloc(opts->name_count, sizeof(*plan->outputs));
	if (!plan->outputs)
		return no_memory(error);
	for (size_t i = 0; !err && i < opts->name_count; i++) {
		const struct kfdprof_counter_def *def;

		err = kfdprof_defs_find(defs, opts->target, opts->names[i], &def, error)
			      ?: add_output(&compiler, def);
	}
	kp_compiler_finish(&compiler);
	return err;
}

int kfdprof_plan_create(struct kfdprof_defs *defs, const struct kfdprof_plan_opts *opts,
			struct kfdprof_plan **out, struct kfdprof_error *error)
{
	struct kfdprof_plan_opts ours;
	struct kfdprof_plan *plan;
	int err = read_opts(&ours, opts, error);

	if (err)
		return err;
	if (!ours.names || !ours.name_count || !ours.shape)
		return failure(error, -EINVAL, "a plan needs counter names and a shape callback");
	plan = calloc(1, sizeof(*plan));
	if (!plan)
		return no_memory(error);
	err = add_outputs(plan, defs, &ours, error);
	if (err) {
		kfdprof_plan_destroy(plan);
		return err;
	}
	*out = plan;
	return 0;
}

void kfdprof_plan_destroy(struct kfdprof_plan *plan)
{
	if (!plan)
		return;
	free(plan->inputs);
	free(plan->outputs);
	free(plan->steps);
	kp_pool_free(&plan->pool);
	free(plan);
}

const struct kfdprof_plan_info *kfdprof_plan_info(const struct kfdprof_plan *plan)
{
	return &plan->info;
}

const struct kfdprof_plan_input *kfdprof_plan_input(const struct kfdprof_plan *plan, size_t index)
{
	return index < plan->info.input_count ? &plan->inputs[index] : NULL;
}

const struct kfdprof_plan_output *kfdprof_plan_output(const struct kfdprof_plan *plan, size_t index)
{
	return index < plan->info.output_count ? &plan->outputs[index] : NULL;
}

void kfdprof_plan_evaluate(const struct kfdprof_plan *plan, const uint64_t *raw, double *values)
{
	kp_program_run(plan->steps, plan->step_count, raw, values);
}

double kfdprof_plan_total(const struct kfdprof_plan_output *output, const double *values)
{
	double total = 0;

	for (uint32_t i = 0; i < output->shape.count; i++)
		total += values[output->offset + i];
	return total;
}
