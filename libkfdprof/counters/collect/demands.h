/* SPDX-License-Identifier: MIT */
/* What each name asks of the hardware, and so which pass it goes in. */
#pragma once

#include "libkfdprof/counters/collect/shapes.h"

/*
 * Sets @pass_of for each name. @whole is the plan of them all.
 * Return: the number of passes; -E2BIG if one name fits in none; another negative errno.
 */
int kp_assign_passes(struct kp_shapes *shapes, const struct kfdprof_plan *whole,
		     const char *const *names, size_t count, uint32_t *pass_of,
		     struct kfdprof_error *error);
