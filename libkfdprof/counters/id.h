/* SPDX-License-Identifier: MIT */
/*
 * The layout of an instance id. Below the counter id is the place: the dimensions in order, the
 * first in the highest bits, so that places sort as numbers.
 */
#pragma once

#include <kfdprof/counter_id.h>

#define KP_PLACE_BITS 40

/* The bits of a place that hold @dims, a mask of dimensions. */
uint64_t kp_place_mask(uint32_t dims);
