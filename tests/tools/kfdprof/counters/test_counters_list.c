// SPDX-License-Identifier: MIT
#include <json.h>

#include "tests/support/machine.h"
#include "tests/tools/kfdprof/counters/rows.h"

static const char extra[] =
	"rocprofiler-sdk:\n  counters:\n"
	"  - {name: Mine, description: 'a \"b\"', definitions: [{architectures: [gfx942], expression: SQ_WAVES*2}]}\n";
static const char mismatched[] =
	"  - {name: MineBad, definitions: [{architectures: [gfx942], expression: SQ_WAVES/TCC_HIT}]}\n";

static struct outcome list(const char *arguments)
{
	return run_shell("ROCM_PATH=%s kfdprof list %s", scratch_dir(), arguments);
}

static const char *json_at(const char *text, const char *pointer)
{
	struct json_object *root = json_tokener_parse(text), *found;
	const char *value;

	assert_int_equal(json_pointer_get(root, pointer, &found), 0);
	value = text_of("%s", json_object_get_string(found) ?: "null");
	json_object_put(root);
	return value;
}

TEST(a_pattern_is_part_of_a_name_or_a_wildcard)
{
	boot(.machine = "mi300x");
	assert_contains(list("").out, "VALUBusy");
	assert_contains(list("tcc_hit").out, "TCC_HIT      TCC:17      128  L2 hits\nTCC_HIT_sum");
	assert_null(strstr(list("'*_hit'").out, "TCC_HIT_sum"));
	assert_exit(list("SQ_WAEVS"), 1);
	assert_contains(list("SQ_WAEVS").out, "did you mean SQ_WAVES");
	assert_exit(list("a b"), 2);
	assert_exit(list("--gpu 99"), 1);
}

TEST(json_has_the_definition_and_the_shape)
{
	const char *text;

	boot(.machine = "mi300x");
	text = list(text_of("--json --defs %s mine", input_file("extra.yaml", extra))).out;
	assert_string_equal(json_at(text, "/gpus/0/target"), "gfx942");
	assert_string_equal(json_at(text, "/gpus/0/counters/0/description"), "a \"b\"");
	assert_string_equal(json_at(text, "/gpus/0/counters/0/expression"), "SQ_WAVES*2");
	assert_string_equal(json_at(text, "/gpus/0/counters/0/instances"), "32");
	assert_string_equal(json_at(text, "/gpus/0/counters/0/dimensions/xcc"), "8");
	assert_string_equal(json_at(text, "/gpus/0/counters/0/unavailable"), "null");
}

TEST(a_mismatch_fails_the_users_file_with_its_position)
{
	const char *path = input_file("extra.yaml", text_of("%s%s", extra, mismatched));
	struct outcome outcome;

	boot(.machine = "mi300x");
	outcome = list(text_of("--defs %s", path));
	assert_exit(outcome, 1);
	assert_contains(outcome.err, "extra.yaml:4: column 9 of the expression of MineBad");
	assert_exit(run_counters("--dry-run -e Mine --defs %s", path), 1);
	boot(.machine = "mi210");
	assert_exit(list(text_of("--defs %s", path)), 0);
}

TEST(all_64_gpus_agree_on_a_counters_id)
{
	const char *text;

	boot(.machine = "mi300x-cpx");
	text = list("--json 'SQ_WAVE[S]'").out;
	assert_string_equal(json_at(text, "/gpus/63/counters/0/id"),
			    json_at(text, "/gpus/0/counters/0/id"));
	assert_string_equal(json_at(text, "/gpus/63/counters/0/instances"), "4");
	assert_contains(list("SQ_WAVES").out, "(the first of 64)");
}

TEST(a_gpu_without_counters_does_not_hide_the_others)
{
	struct outcome outcome;

	boot(.machine = "mixed");
	outcome = list("SQ_WAVES");
	assert_exit(outcome, 0);
	assert_contains(outcome.out, "no counters are defined for");
	assert_contains(outcome.out, "gfx1250 at node");
	assert_contains(outcome.out, "SQ:4");
}

TEST(an_installed_rocm_adds_counters_and_cannot_break_the_list)
{
	const char *root = scratch_dir();
	const char *path = text_of("%s/share/rocprofiler-sdk/counter_defs.yaml", root);
	struct outcome outcome;

	boot(.machine = "mi300x");
	write_text_file(path, text_of("%s%s", extra, mismatched));
	assert_contains(run_shell("ROCM_PATH=%s kfdprof list", root).out, "cannot be counted: ");
	write_text_file(path, "{");
	outcome = run_shell("ROCM_PATH=%s kfdprof list", root);
	assert_exit(outcome, 0);
	assert_contains(outcome.err, "ignoring the installed");
	assert_exit(list(text_of("--defs %s", path)), 1);
}

TEST(the_example_evaluates_its_own_readings)
{
	assert_string_equal(run_shell("%s", build_path("examples/derived_counter")).out,
			    "L2CacheHit = 75\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pattern_is_part_of_a_name_or_a_wildcard),
		cmocka_unit_test(json_has_the_definition_and_the_shape),
		cmocka_unit_test(a_mismatch_fails_the_users_file_with_its_position),
		cmocka_unit_test(all_64_gpus_agree_on_a_counters_id),
		cmocka_unit_test(a_gpu_without_counters_does_not_hide_the_others),
		cmocka_unit_test(an_installed_rocm_adds_counters_and_cannot_break_the_list),
		cmocka_unit_test(the_example_evaluates_its_own_readings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
