// SPDX-License-Identifier: MIT
/* Definitions and expressions against AMD's file, AMD's evaluator and a real MI300X. */
#include <kfdprof/counter_pass.h>

#include "tests/support/derived.h"
#include "tests/support/machine.h"

#define GFX942 90402

static struct kfdprof_defs *amd, *built_in;

static int load(void **state unused_arg)
{
	amd = reference_defs();
	return kfdprof_defs_create(&built_in, NULL);
}

static int unload(void **state unused_arg)
{
	kfdprof_defs_destroy(amd);
	kfdprof_defs_destroy(built_in);
	return 0;
}

static size_t count_rows(const char *text)
{
	size_t lines = 0;

	for (; *text; text++)
		lines += *text == '\n';
	return lines - 1;
}

/* NULL unless AMD's file itself defines @name for @target. */
static const struct kfdprof_counter_def *amds(uint32_t target, const char *name)
{
	const struct kfdprof_counter_def *def;

	if (kfdprof_defs_find(amd, target, name, &def, NULL) || !strcmp(def->source, "built-in"))
		return NULL;
	return def;
}

TEST(every_value_is_exactly_that_of_amds_evaluator)
{
	const char *path = reference_path("counters/gfx942-derived-expected.csv");
	struct derived_case derived = derived_case_create(amd, GFX942, false);
	const struct kfdprof_plan_output *output;
	size_t values = 0;

	for (size_t i = 0; (output = kfdprof_plan_output(derived.plan, i)); i++)
		values += output->shape.count;
	assert_int_equal(values, count_rows(read_whole_file(path, NULL)));
	assert_int_equal(derived_case_check(&derived), values);
	derived_case_free(&derived);
}

TEST(built_in_formulas_give_amds_values)
{
	struct derived_case derived = derived_case_create(built_in, GFX942, true);

	assert_true(derived_case_check(&derived) > 100);
	derived_case_free(&derived);
}

static void assert_same_without_spaces(const char *name, const char *ours, const char *theirs)
{
	do {
		ours += strspn(ours, " ");
		theirs += strspn(theirs, " ");
		if (*ours != *theirs)
			fail_msg("%s: '%s' against '%s'", name, ours, theirs);
	} while (*ours++ && *theirs++);
}

/* What the built-in table takes from AMD's config.yaml, which came after the reference file. */
static bool is_newer(uint32_t target, const char *name)
{
	static const char *const on_radeons[] = { "SQ_INST_CYCLES_VALU", "TCP_REQ", "SQC_ICACHE_",
						  "GL2C_EA_RDREQ_256B" };

	for (size_t i = 0; target >= 110000 && i < ARRAY_SIZE(on_radeons); i++)
		if (strstr(name, on_radeons[i]) == name)
			return true;
	return !strcmp(name, "FETCH_SIZE") && (target == 90500 || target >= 120000);
}

TEST(built_in_definitions_are_amds)
{
	static const uint32_t targets[] = { 90010,  90400,  90401,  90402,  90500,
					    110000, 110001, 110002, 120000, 120001 };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		const struct kfdprof_counter_def *ours = NULL, *theirs;

		while ((ours = kfdprof_defs_next(built_in, targets[i], ours))) {
			theirs = amds(targets[i], ours->name);
			if (is_newer(targets[i], ours->name) || (!theirs && ours->expression))
				continue;
			if (!theirs)
				fail_msg("AMD has no %s for %u", ours->name, targets[i]);
			else if (ours->expression)
				assert_same_without_spaces(ours->name, ours->expression,
							   theirs->expression);
			else
				assert_memory_equal(&ours->event, &theirs->event,
						    sizeof(ours->event));
		}
	}
}

TEST(all_that_amd_defines_for_radeons_is_built_in)
{
	static const uint32_t targets[] = { 110000, 110001, 110002, 120000, 120001 };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		const struct kfdprof_counter_def *theirs = NULL, *ours;
		struct kfdprof_error error;

		while ((theirs = kfdprof_defs_next(amd, targets[i], theirs)))
			assert_ok(kfdprof_defs_find(built_in, targets[i], theirs->name, &ours,
						    &error),
				  error);
	}
}

TEST(every_definition_compiles_with_real_shapes)
{
	static const char *const machines[] = { "mi210",  "mi300a",    "mi300x",   "mi308x-cpx",
						"mi355x", "rx7900xtx", "rx7900xt", "rx9070xt" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct kfdprof_gpu *gpu = boot_gpu(.machine = machines[i]);
		const struct kfdprof_counter_def *def = NULL;
		size_t count = 0;

		while ((def = kfdprof_defs_next(amd, kfdprof_gpu_info(gpu)->target, def))) {
			struct kfdprof_error error;
			struct kfdprof_plan *plan;

			if (kfdprof_plan_for_gpu(gpu, amd, &def->name, 1, &plan, &error))
				fail_msg("%s: %s: %s", machines[i], def->name, error.message);
			kfdprof_plan_destroy(plan);
			count++;
		}
		assert_true(count >= 58);
	}
}

static void check_channels(struct kfdprof_gpu *gpu, char *row)
{
	const struct kfdprof_plan_info *info;
	struct kfdprof_error error;
	struct kfdprof_plan *plan;
	uint64_t channels[128];
	double reported, values[8];
	const char *name;

	strsep(&row, ",");
	name = text_of("%s_sum", strsep(&row, ","));
	reported = strtod(strsep(&row, ","), NULL);
	for (size_t i = 0; i < ARRAY_SIZE(channels); i++)
		channels[i] = strtoull(strsep(&row, ","), NULL, 10);
	assert_ok(kfdprof_plan_for_gpu(gpu, amd, &name, 1, &plan, &error), error);
	info = kfdprof_plan_info(plan);
	assert_true(info->raw_count == ARRAY_SIZE(channels) && info->value_count <= 8);
	kfdprof_plan_evaluate(plan, channels, values);
	assert_true(kfdprof_plan_total(kfdprof_plan_output(plan, 0), values) == reported);
	kfdprof_plan_destroy(plan);
}

TEST(sums_are_those_of_a_real_mi300x)
{
	char *rest = read_whole_file(reference_path("counters/mi300x-vcopy-tcc.csv"), NULL);
	struct kfdprof_gpu *gpu = boot_gpu(.machine = "mi300x");

	assert_true(count_rows(rest) > 0);
	strsep(&rest, "\n");
	while (rest && *rest)
		check_channels(gpu, strsep(&rest, "\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_value_is_exactly_that_of_amds_evaluator),
		cmocka_unit_test(built_in_formulas_give_amds_values),
		cmocka_unit_test(built_in_definitions_are_amds),
		cmocka_unit_test(all_that_amd_defines_for_radeons_is_built_in),
		cmocka_unit_test(every_definition_compiles_with_real_shapes),
		cmocka_unit_test(sums_are_those_of_a_real_mi300x),
	};

	return cmocka_run_group_tests(tests, load, unload);
}
