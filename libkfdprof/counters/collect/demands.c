// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/collect/demands.h"

#include "common/api.h"
#include "libkfdprof/counters/collect/packing.h"

#define MAX_EVENT_BITS 10

/* The uses that one event can have for a counter. The first three are kfdprof_accumulate's. */
enum use {
	USE_PLAIN,
	USE_LOW_RES,
	USE_HIGH_RES,
	USE_SECOND_FEED, /* an event accumulated both ways must be counted twice */
	USE_COUNT,
};

struct survey {
	struct kp_shapes *shapes;
	struct kp_packing packing;
	bool low_res[1 << MAX_EVENT_BITS];		     /* SQ events accumulated that way */
	uint32_t (*need_of)[1 << MAX_EVENT_BITS][USE_COUNT]; /* by block; one more than the need */
	uint8_t *block_of_need;
	uint32_t *needs; /* of all demands, end to end */
	size_t used, room;
};

static int add_need(struct survey *survey, size_t block, uint32_t event, enum use use, size_t first)
{
	uint32_t *need = &survey->need_of[block][event][use];

	if (!*need) {
		survey->block_of_need[survey->packing.need_count] = block;
		*need = ++survey->packing.need_count;
	}
	for (size_t i = first; i < survey->used; i++)
		if (survey->needs[i] == *need - 1)
			return 0;
	if (array_reserve(survey->needs, survey->room, survey->used + 1))
		return -ENOMEM;
	survey->needs[survey->used++] = *need - 1;
	return 0;
}

static int add_event(struct survey *survey, const struct kfdprof_event *event, size_t first,
		     struct kfdprof_error *error)
{
	const struct kp_counter_hw *hw = survey->shapes->hw;
	bool second =
		event->accumulate == KFDPROF_ACCUMULATE_HIGH_RES && survey->low_res[event->event];
	const struct kp_block *block;
	int err;

	err = kp_block_find(survey->shapes->gpu, hw, event, &block, error);
	if (err)
		return err;
	if (add_need(survey, block - hw->blocks, event->event, second ? USE_SECOND_FEED : USE_PLAIN,
		     first) ||
	    (event->accumulate &&
	     add_need(survey, block - hw->blocks, event->event, event->accumulate, first)))
		return no_memory(error);
	return 0;
}

static int check_fit(const struct survey *survey, const char *name, size_t first,
		     struct kfdprof_error *error)
{
	const struct kp_counter_hw *hw = survey->shapes->hw;
	uint32_t wanted[KP_MAX_BLOCKS] = {};

	for (size_t i = first; i < survey->used; i++)
		wanted[survey->block_of_need[survey->needs[i]]]++;
	for (size_t i = 0; i < hw->block_count; i++)
		if (wanted[i] > hw->blocks[i].counters)
			return failure(error, -E2BIG,
				       "%s needs %u counters of %s at once, but there are only %u",
				       name, wanted[i], hw->blocks[i].name, hw->blocks[i].counters);
	return 0;
}

static int add_demand(struct survey *survey, const char *name, struct kfdprof_error *error)
{
	const struct kfdprof_plan_input *input;
	size_t first = survey->used;
	struct kfdprof_plan *plan;
	int err;

	err = kp_shapes_plan(survey->shapes, &name, 1, &plan, error);
	if (err)
		return err;
	for (size_t i = 0; !err && (input = kfdprof_plan_input(plan, i)); i++)
		err = add_event(survey, &input->event, first, error);
	kfdprof_plan_destroy(plan);
	survey->packing.demands[survey->packing.demand_count++].need_count = survey->used - first;
	return err ?: check_fit(survey, name, first, error);
}

static int survey_and_pack(struct survey *survey, const char *const *names, size_t count,
			   struct kfdprof_error *error)
{
	struct kp_packing *packing = &survey->packing;
	int passes;

	for (size_t i = 0; i < count; i++) {
		int err = add_demand(survey, names[i], error);

		if (err)
			return err;
	}
	for (size_t i = 0, first = 0; i < count; first += packing->demands[i++].need_count)
		packing->demands[i].needs = survey->needs + first;
	for (size_t i = 0; i < survey->shapes->hw->block_count; i++)
		packing->capacity[i] = survey->shapes->hw->blocks[i].counters;
	passes = kp_pack(packing);
	return passes < 0 ? no_memory(error) : passes;
}

int kp_assign_passes(struct kp_shapes *shapes, const struct kfdprof_plan *whole,
		     const char *const *names, size_t count, uint32_t *pass_of,
		     struct kfdprof_error *error)
{
	struct survey survey = { .shapes = shapes };
	size_t inputs = kfdprof_plan_info(whole)->input_count;
	auto_free void *need_of = calloc(shapes->hw->block_count, sizeof(*survey.need_of));
	auto_free uint8_t *block_of_need = calloc(2 * inputs, sizeof(*block_of_need));
	auto_free struct kp_demand *demands = calloc(count, sizeof(*demands));
	int passes;

	if (!need_of || !block_of_need || !demands)
		return no_memory(error);
	survey.need_of = need_of;
	survey.packing.block_of_need = survey.block_of_need = block_of_need;
	survey.packing.demands = demands;
	for (size_t i = 0; i < inputs; i++) {
		const struct kfdprof_event *event = &kfdprof_plan_input(whole, i)->event;

		survey.low_res[event->event] |= event->accumulate == KFDPROF_ACCUMULATE_LOW_RES;
	}
	passes = survey_and_pack(&survey, names, count, error);
	free(survey.needs);
	for (size_t i = 0; i < count; i++)
		pass_of[i] = demands[i].pass;
	return passes;
}
