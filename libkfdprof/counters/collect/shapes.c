// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/collect/shapes.h"

#include <kfdprof/counter_pass.h>

#include "common/api.h"

static int shape_of_units(const struct kp_units *units, struct kfdprof_shape *shape,
			  struct kfdprof_error *error)
{
	struct kfdprof_coords *coords;
	uint32_t count = 0;

	if (!units->existing)
		return failure(error, -ENODATA, "the GPU has no active %s", units->block->name);
	coords = calloc(units->existing, sizeof(*coords));
	if (!coords)
		return no_memory(error);
	for (uint32_t i = 0; i < units->first[KP_MAX_XCCS]; i++)
		if (units->list[i].exists)
			coords[count++] = kp_unit_coords(units, &units->list[i]);
	*shape = (struct kfdprof_shape){
		.dims = units->dims, .count = count, .coords = coords, .padding = units->padding
	};
	return 0;
}

static int shape_of_event(void *context, const struct kfdprof_event *event,
			  struct kfdprof_shape *shape, struct kfdprof_error *error)
{
	struct kp_shapes *shapes = context;
	const struct kp_block *block;
	struct kfdprof_shape *known;
	struct kp_units units;
	int err;

	err = kp_block_find(shapes->gpu, shapes->hw, event, &block, error);
	if (err)
		return err;
	known = &shapes->of_block[block - shapes->hw->blocks];
	if (!known->coords) {
		err = kp_units_find(shapes->gpu, shapes->hw, block, &units, error)
			      ?: shape_of_units(&units, known, error);
		free(units.list);
	}
	*shape = *known;
	return err;
}

static int property_of_gpu(void *context, const char *name, uint64_t *value)
{
	const struct kp_shapes *shapes = context;

	return kfdprof_gpu_property(shapes->gpu, name, value);
}

int kp_shapes_plan(struct kp_shapes *shapes, const char *const *names, size_t count,
		   struct kfdprof_plan **out, struct kfdprof_error *error)
{
	struct kfdprof_plan_opts opts = {
		.size = sizeof(opts),
		.target = kfdprof_gpu_info(shapes->gpu)->target,
		.names = names,
		.name_count = count,
		.shape = shape_of_event,
		.property = property_of_gpu,
		.context = shapes,
	};

	return kp_counter_hw_find(shapes->gpu, &shapes->hw, error)
		       ?: kfdprof_plan_create(shapes->defs, &opts, out, error);
}

void kp_shapes_clear(struct kp_shapes *shapes)
{
	for (size_t i = 0; i < KP_MAX_BLOCKS; i++)
		free((void *)shapes->of_block[i].coords);
}

int kfdprof_plan_for_gpu(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs,
			 const char *const *names, size_t count, struct kfdprof_plan **out,
			 struct kfdprof_error *error)
{
	struct kp_shapes shapes = { .gpu = gpu, .defs = defs };
	int err = kp_shapes_plan(&shapes, names, count, out, error);

	kp_shapes_clear(&shapes);
	return err;
}
