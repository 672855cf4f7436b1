/* SPDX-License-Identifier: MIT */
/*
 * The copies of a counter block on one GPU. Streams, slots and shapes are all laid out from this
 * one list, so they cannot disagree.
 */
#pragma once

#include <kfdprof/counter_defs.h>
#include <kfdprof/counter_id.h>
#include <kfdprof/gpu.h>

#include "libkfdprof/gfx/counter_blocks.h"

#define KP_MAX_XCCS 8 /* the bits of a predicate */

struct kp_unit {
	uint32_t grbm_index;
	uint8_t die; /* the XCC, or the AID */
	uint8_t instance, se, sa, wgp;
	bool exists;
};

struct kp_units {
	const struct kp_block *block;
	uint32_t dims;
	uint32_t instances;
	uint32_t existing;
	uint32_t padding; /* of those, as in struct kfdprof_shape */
	bool guessed;	  /* harvested CUs may be among those that are said to exist */
	/* By XCC, instance, SE, SA and WGP. XCC x reads list[first[x]] up to list[first[x + 1]]. */
	struct kp_unit *list;
	uint32_t first[KP_MAX_XCCS + 1];
};

/* Return: 0; -EOPNOTSUPP for an unknown GPU; -ENODATA if its topology lacks the geometry. */
int kp_counter_hw_find(const struct kfdprof_gpu *gpu, const struct kp_counter_hw **hw,
		       struct kfdprof_error *error);

/* The block that counts @event. Return: 0; -EOPNOTSUPP if there is none; -EINVAL if it cannot. */
int kp_block_find(const struct kfdprof_gpu *gpu, const struct kp_counter_hw *hw,
		  const struct kfdprof_event *event, const struct kp_block **block,
		  struct kfdprof_error *error);

/* Free units->list afterwards. */
int kp_units_find(struct kfdprof_gpu *gpu, const struct kp_counter_hw *hw,
		  const struct kp_block *block, struct kp_units *units,
		  struct kfdprof_error *error);

/* The GRBM_GFX_INDEX that reaches one instance in every SE. */
uint32_t kp_instance_index(const struct kp_units *units, uint32_t instance);

struct kfdprof_coords kp_unit_coords(const struct kp_units *units, const struct kp_unit *unit);

static inline uint32_t kp_units_in_xcc(const struct kp_units *units, uint32_t xcc)
{
	return units->first[xcc + 1] - units->first[xcc];
}
