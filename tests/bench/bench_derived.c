// SPDX-License-Identifier: MIT
/* Every derived counter of gfx942, against copying the readings that they need. */
#include "tests/support/bench.h"
#include "tests/support/derived.h"

static struct derived_case derived;
static size_t raw_size;

static void evaluate(void *context unused_arg)
{
	kfdprof_plan_evaluate(derived.plan, derived.raw, derived.values);
	bench_keep(derived.values);
}

static void copy(void *destination)
{
	memcpy(destination, derived.raw, raw_size);
	bench_keep(destination);
}

int main(void)
{
	auto_free void *destination = NULL;
	struct kfdprof_defs *defs;

	if (!bench_has_reference("derived"))
		return EXIT_SUCCESS;
	defs = reference_defs();
	derived = derived_case_create(defs, 90402, false);
	raw_size = kfdprof_plan_info(derived.plan)->raw_count * sizeof(*derived.raw);
	destination = malloc(raw_size);
	bench_compare("derived", 6.6,
		      text_of("%zu counters from %zu readings",
			      kfdprof_plan_info(derived.plan)->output_count,
			      kfdprof_plan_info(derived.plan)->raw_count),
		      (struct bench_side){ evaluate, NULL },
		      (struct bench_side){ copy, destination });
	assert_true(derived_case_check(&derived) > 0);
	derived_case_free(&derived);
	kfdprof_defs_destroy(defs);
	return EXIT_SUCCESS;
}
