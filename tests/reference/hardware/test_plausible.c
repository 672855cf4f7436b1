// SPDX-License-Identifier: MIT
/* Every counter that AMD or the library defines, counted on the fake with nothing scripted. */
#include <math.h>
#include <regex.h>

#include "tests/support/hardware.h"

static bool is_percentage(const struct kfdprof_counter_def *def)
{
	regex_t times_hundred;
	bool matches;

	assert_int_equal(regcomp(&times_hundred, "^ *(100|400|6400) *\\*|\\* *100$", REG_EXTENDED),
			 0);
	matches = def->expression && !regexec(&times_hundred, def->expression, 0, NULL, 0);
	regfree(&times_hundred);
	return matches;
}

static void check_value(const struct rig *rig, const struct kfdprof_counter_def *def, double value)
{
	if (!isfinite(value) || value < 0 || (is_percentage(def) && (value == 0 || value > 100)))
		fail_msg("%s is %g on %s", def->name, value, rig->info->target_name);
}

static void check_machine(struct kfdprof_defs *defs, const char *machine)
{
	struct rig *rig = rig_boot(.machine = machine);
	const struct kfdprof_counter_def *def = NULL;
	unsigned int checked = 0;

	while ((def = kfdprof_defs_next(defs, rig->info->target, def))) {
		check_value(rig, def, rig_count(rig, defs, def->name, 256));
		check_value(rig, def, rig_count(rig, defs, def->name, 1 << 22));
		checked++;
	}
	assert_true(checked >= 10);
}

TEST(no_value_is_negative_and_percentages_lie_within_a_hundred)
{
	static const char *const machines[] = { "mi210",    "mi300x",	"mi355x",
						"rx7900xt", "rx9070xt", "mi450" };
	struct kfdprof_error error;
	struct kfdprof_defs *defs;

	assert_ok(kfdprof_defs_create(&defs, &error), error);
	assert_ok(kfdprof_defs_load(defs, reference_path("counters/counter_defs.yaml"), &error),
		  error);
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		check_machine(defs, machines[i]);
	kfdprof_defs_destroy(defs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_value_is_negative_and_percentages_lie_within_a_hundred),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
