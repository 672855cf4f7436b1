/* SPDX-License-Identifier: MIT */
/* The made-up MI300X on which AMD's evaluator worked out every derived counter of gfx942. */
#pragma once

#include <kfdprof/counter_plan.h>

#include "tests/support/test.h"

struct derived_case {
	struct kfdprof_plan *plan;
	uint64_t *raw;
	double *values;
};

/* The built-in definitions under the reference data's counter_defs.yaml. */
struct kfdprof_defs *reference_defs(void);

/* Plans every derived counter of @target that is, or is not, @built_in, and evaluates them. */
struct derived_case derived_case_create(struct kfdprof_defs *defs, uint32_t target, bool built_in);
void derived_case_free(struct derived_case *derived);

/* Fails unless each value that AMD gave is the plan's, if it has that counter. Returns how many. */
size_t derived_case_check(const struct derived_case *derived);
