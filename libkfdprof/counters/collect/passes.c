// SPDX-License-Identifier: MIT
#include <kfdprof/counter_pass.h>

#include "common/api.h"
#include "libkfdprof/counters/collect/demands.h"
#include "libkfdprof/counters/collect/program.h"

#define MAX_NAMES 2048

struct kfdprof_passes {
	size_t count;
	size_t *name_indices; /* of all passes, end to end */
	struct kfdprof_pass list[];
};

static int program_for_plan(struct kfdprof_gpu *gpu, const struct kfdprof_plan *plan,
			    struct kfdprof_program **program, struct kfdprof_error *error)
{
	size_t count = kfdprof_plan_info(plan)->input_count;
	auto_free struct kfdprof_event *events = calloc(count + 1, sizeof(*events));

	if (!events)
		return no_memory(error);
	for (size_t i = 0; i < count; i++)
		events[i] = kfdprof_plan_input(plan, i)->event;
	return kfdprof_program_create(gpu, events, count, program, error);
}

/* Passes with their names, but with no plans or programs yet. */
static struct kfdprof_passes *new_passes(struct kfdprof_gpu *gpu, size_t count,
					 const uint32_t *pass_of, size_t name_count)
{
	struct kfdprof_passes *passes =
		calloc(1, sizeof(*passes) + count * sizeof(passes->list[0]));
	size_t *next = calloc(name_count, sizeof(*next));

	if (!passes || !next) {
		free(passes);
		free(next);
		return NULL;
	}
	passes->count = count;
	passes->name_indices = next;
	for (size_t number = 0; number < count; number++) {
		struct kfdprof_pass *pass = &passes->list[number];

		pass->gpu = gpu;
		pass->name_indices = next;
		for (size_t i = 0; i < name_count; i++)
			if (pass_of[i] == number)
				next[pass->name_count++] = i;
		next += pass->name_count;
	}
	return passes;
}

static uint64_t soonest_wrap_ns(const struct kfdprof_pass *pass)
{
	const struct kfdprof_plan_input *input;
	uint64_t soonest = UINT64_MAX;

	for (size_t i = 0; (input = kfdprof_plan_input(pass->plan, i)); i++)
		if (kp_bank_bits(pass->program->events[i].bank) == 32)
			soonest = MIN(soonest,
				      kp_sq_wrap_ns(input->event.accumulate ? "" : input->name));
	return soonest;
}

static int compile_pass(struct kp_shapes *shapes, const char *const *all_names,
			struct kfdprof_pass *pass, struct kfdprof_error *error)
{
	auto_free const char **names = calloc(pass->name_count + 1, sizeof(*names));
	struct kfdprof_program *program = NULL;
	struct kfdprof_plan *plan = NULL;
	int err;

	if (!names)
		return no_memory(error);
	for (size_t i = 0; i < pass->name_count; i++)
		names[i] = all_names[pass->name_indices[i]];
	err = kp_shapes_plan(shapes, names, pass->name_count, &plan, error)
		      ?: program_for_plan(shapes->gpu, plan, &program, error);
	pass->plan = plan;
	pass->program = program;
	if (!err)
		pass->wrap_ns = soonest_wrap_ns(pass);
	return err;
}

static int compile_passes(struct kp_shapes *shapes, const char *const *names, size_t name_count,
			  const uint32_t *pass_of, size_t count, struct kfdprof_passes **out,
			  struct kfdprof_error *error)
{
	*out = new_passes(shapes->gpu, count, pass_of, name_count);
	if (!*out)
		return no_memory(error);
	for (size_t i = 0; i < count; i++) {
		int err = compile_pass(shapes, names, &(*out)->list[i], error);

		if (err)
			return err;
	}
	return 0;
}

/* May leave something in *@passes to destroy, even on failure. */
static int divide(struct kp_shapes *shapes, const char *const *names, size_t count,
		  struct kfdprof_passes **passes, struct kfdprof_error *error)
{
	auto_free uint32_t *pass_of = calloc(count, sizeof(*pass_of));
	const struct kfdprof_plan *whole;
	int result;

	if (!pass_of)
		return no_memory(error);
	result = compile_passes(shapes, names, count, pass_of, 1, passes, error);
	whole = *passes ? (*passes)->list[0].plan : NULL;
	if (result != -E2BIG || !whole)
		return result;

	result = kp_assign_passes(shapes, whole, names, count, pass_of, error);
	if (result < 0)
		return result;
	kfdprof_passes_destroy(*passes);
	return compile_passes(shapes, names, count, pass_of, result, passes, error);
}

int kfdprof_passes_create(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs,
			  const char *const *names, size_t count, struct kfdprof_passes **out,
			  struct kfdprof_error *error)
{
	struct kp_shapes shapes = { .gpu = gpu, .defs = defs };
	struct kfdprof_passes *passes = NULL;
	struct kfdprof_error cause;
	int err;

	if (!count)
		return failure(error, -EINVAL, "no counter is named");
	if (count > MAX_NAMES)
		return failure(error, -E2BIG, "%zu counters are named; the limit is %d", count,
			       MAX_NAMES);
	err = divide(&shapes, names, count, &passes, &cause);
	kp_shapes_clear(&shapes);
	if (err) {
		kfdprof_passes_destroy(passes);
		return failure(error, err, "%s", cause.message);
	}
	*out = passes;
	return 0;
}

void kfdprof_passes_destroy(struct kfdprof_passes *passes)
{
	if (!passes)
		return;
	for (size_t i = 0; i < passes->count; i++) {
		kfdprof_program_destroy((struct kfdprof_program *)passes->list[i].program);
		kfdprof_plan_destroy((struct kfdprof_plan *)passes->list[i].plan);
	}
	free(passes->name_indices);
	free(passes);
}

size_t kfdprof_passes_count(const struct kfdprof_passes *passes)
{
	return passes->count;
}

const struct kfdprof_pass *kfdprof_passes_at(const struct kfdprof_passes *passes, size_t index)
{
	return index < passes->count ? &passes->list[index] : NULL;
}
