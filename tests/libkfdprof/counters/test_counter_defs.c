// SPDX-License-Identifier: MIT
#include "libkfdprof/gfx/counter_names.h"
#include "tests/libkfdprof/counters/definitions.h"
#include "tests/support/derived.h"

static struct kfdprof_defs *defs;
static struct kfdprof_error error;

static int create(void **state unused_arg)
{
	return kfdprof_defs_create(&defs, NULL);
}

static int destroy(void **state unused_arg)
{
	kfdprof_defs_destroy(defs);
	return 0;
}

static const struct kfdprof_counter_def *find(uint32_t target, const char *name)
{
	const struct kfdprof_counter_def *def;

	assert_ok(kfdprof_defs_find(defs, target, name, &def, &error), error);
	return def;
}

static void assert_not_found(uint32_t target, const char *name, int code, const char *message)
{
	const struct kfdprof_counter_def *def;

	assert_int_equal(kfdprof_defs_find(defs, target, name, &def, &error), code);
	assert_contains(error.message, message);
}

static void assert_refused(const char *yaml, int code, const char *message)
{
	assert_int_equal(load_text(defs, yaml, &error), code);
	assert_contains(error.message, message);
}

TEST(every_built_in_target_has_enough_and_it_compiles)
{
	for (const struct kp_family_member *gpu = kp_family_members; gpu->target; gpu++) {
		struct derived_case derived = derived_case_create(defs, gpu->target, true);
		const struct kfdprof_counter_def *def = NULL;
		size_t raw = 0;

		while ((def = kfdprof_defs_next(defs, gpu->target, def)))
			raw += !def->expression;
		assert_true(raw >= (gpu->target < 100000 ? 40 : 30));
		assert_true(kfdprof_plan_info(derived.plan)->output_count >= 15);
		derived_case_free(&derived);
	}
}

TEST(a_misspelt_name_gets_suggestions)
{
	assert_not_found(GFX942, "SQ_WAVE", -ENOENT, "did you mean SQ_WAVES");
	assert_not_found(GFX942, "SQ_WAEVS", -ENOENT, "did you mean SQ_WAVES");
	assert_not_found(GFX942, "valubusy", -ENOENT, "did you mean VALUBusy");
	assert_not_found(GFX942, "Occupancy", -ENOENT, "OccupancyPercent");
	assert_not_found(GFX942, "GL2C_HIT", -ENOENT, "other GPUs do");
	assert_not_found(GFX942, repeated("X", 100000), -ENOENT, "gfx942 has no counter");
	assert_null(strstr(error.message, "did you mean"));
}

TEST(a_gpu_without_definitions_says_so)
{
	assert_not_found(100306, "SQ_WAVES", -EOPNOTSUPP, "gfx1036");
	assert_null(kfdprof_defs_next(defs, 100306, NULL));
}

TEST(events_can_be_given_by_number)
{
	static const char *const bad[] = { "SQ:",	    ":4",
					   "SQ:-1",	    "SQ:4x",
					   "SQ:0x",	    "SQ:4:5",
					   "SQ:4294967296", "SQ:99999999999999999999999",
					   "S Q:4" };

	assert_ptr_equal(find(GFX942, "tcc:0x11"), find(90500, "TCC:017"));
	assert_string_equal(find(GFX942, "tcc:0x11")->name, "TCC:17");
	assert_int_equal(find(GFX942, "TCC:17")->event.event, 17);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_not_found(GFX942, bad[i], -EINVAL, "is not");
}

/* Indented lists, folded text, a value on the next line and other keys, as in config.yaml. */
static const char newer_style[] = "rocprofiler-sdk:\n"
				  "  counters-schema-version: 1\n"
				  "  counters:\n"
				  "    - name: SQ_WAVES\n"
				  "      description: >-\n"
				  "        Two\n"
				  "        lines\n"
				  "      properties: []\n"
				  "      definitions:\n"
				  "        - architectures:\n"
				  "            - gfx11\n"
				  "            - gfx942\n"
				  "          block: SQ\n"
				  "          event: 77\n"
				  "    # a comment\n"
				  "        - architectures:\n"
				  "            - gfx1036\n"
				  "          expression: \n"
				  "            1 +\n"
				  "            2\n"
				  "    - name: Single\n"
				  "      description: ' From 0% (good)\n"
				  "        to: 100%'\n"
				  "      definitions:\n"
				  "        - architectures: [gfx1170, gfx12]\n"
				  "          block: GCEA\n"
				  "          event: 0\n"
				  "    - name: Plain\n"
				  "      description: Cycles, in all. \n"
				  "        {emulated, C1} A/B = C\n"
				  "      definitions:\n"
				  "        - architectures: [gfx1250]\n"
				  "          expression: reduce(SQ_WAVES, sum)\n"
				  "  fw-restriction-schema-version: 2\n"
				  "  firmware_restrictions:\n"
				  "    - affected_architectures:\n"
				  "        - gfx942\n"
				  "      min_version: 186\n";

TEST(a_file_replaces_definitions_only_on_its_targets)
{
	uint32_t id = find(GFX942, "SQ_WAVES")->id;

	assert_ok(load_text(defs, newer_style, &error), error);
	assert_int_equal(find(GFX942, "SQ_WAVES")->event.event, 77);
	assert_int_equal(find(GFX942, "SQ_WAVES")->id, id);
	assert_string_equal(find(GFX942, "SQ_WAVES")->description, "Two lines");
	assert_string_equal(find(100306, "SQ_WAVES")->expression, "1 + 2");
	assert_int_equal(find(110000, "SQ_WAVES")->event.event, 4);
	assert_string_equal(find(110700, "Single")->description, " From 0% (good) to: 100%");
	assert_string_equal(find(120500, "Plain")->description,
			    "Cycles, in all. {emulated, C1} A/B = C");
}

TEST(a_file_reads_the_same_however_it_was_saved)
{
	assert_ok(load_text(defs,
			    "\xef\xbb\xbf\r\nRocprofiler-SDK :\r\n\r\n  Counters:  \r\n"
			    "  - Name:   Mine \r\n    Definitions:\r\n"
			    "    - {Architectures: [GFX90A], Block: tcc, Event: 0x11}",
			    &error),
		  error);
	assert_string_equal(find(90010, "Mine")->event.block, "TCC");
	assert_int_equal(find(90010, "Mine")->event.event, 17);
}

TEST(the_format_of_rocm_6_loads)
{
	assert_ok(
		load_text(defs,
			  "Mine:\n  architectures:\n    gfx9/gfx90a/gfx950:\n      block: SQ\n"
			  "      event: 9\n    gfx942:\n      expression: 3\n  description: Old\n",
			  &error),
		error);
	assert_int_equal(find(90500, "Mine")->event.event, 9);
	assert_string_equal(find(GFX942, "Mine")->expression, "3");
	assert_string_equal(find(90010, "Mine")->description, "Old");
}

TEST(bad_files_are_refused_with_the_line)
{
	static const char *const cases[][2] = {
		{ "", "user.yaml:1: expected rocprofiler-sdk" },
		{ "jobs: []", "expected the key rocprofiler-sdk" },
		{ "a:\n\tb: 1", "not tabs" },
		{ "a: 1\na: 2", "user.yaml:2: the key 'a' is given twice" },
		{ "a: 1\n---\nb: 2", "user.yaml:3: a file holds one document" },
		{ "a: [", "user.yaml:2:1:" },
		{ "\xff\xff", "byte 0" },
		{ "rocprofiler-sdk: {counters-schema-version: 2}", "version 1" },
		{ YAML_TOP "  - 3", "user.yaml:3: a counter needs a name" },
		{ YAML_TOP "  - name: a b", "not a counter name" },
		{ YAML_TOP "  - name: A", "A needs a list of definitions" },
		{ YAML_TOP "  - {name: A, definitions: [{}]}", "list of architectures" },
		{ YAML_TOP "  - {name: A, definitions: [{architectures: []}]}",
		  "block and an event" },
		{ YAML_TOP "  - {name: A, definitions: [{architectures: [mi300], expression: 1}]}",
		  "such as gfx942" },
		{ YAML_TOP "  - {name: A, definitions: [{architectures: [], block: SQ, event: x}]}",
		  "'x' is not an event number" },
		{ YAML_TOP
		  "  - {name: A, definitions: [{architectures: [], expression: 1, event: 1}]}",
		  "both" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(cases[i][0], -EINVAL, cases[i][1]);
	assert_refused(repeated("[", 1000000), -E2BIG, "nested");
	assert_int_equal(kfdprof_defs_load(defs, scratch_dir(), &error), -EISDIR);
	assert_int_equal(kfdprof_defs_load(defs, text_of("%s/no", scratch_dir()), NULL), -ENOENT);
}

TEST(a_cycle_is_refused_and_changes_nothing)
{
	assert_refused(text_of(YAML_TOP "%s%s", yaml_counter("A", "1+B"), yaml_counter("B", "2*A")),
		       -EINVAL, "user.yaml:4: column 3 of the expression of B");
	assert_contains(error.message, "A -> B -> A");
	assert_not_found(GFX942, "A", -ENOENT, "no counter");
	assert_refused(text_of(YAML_TOP "%s", yaml_counter("CU_NUM", "VALUBusy")), -EINVAL,
		       "cycle");
	assert_string_equal(find(GFX942, "CU_NUM")->source, "built-in");
}

/* Counters are checked in the order of their names, so chains run both ways. */
static int load_chain(int length, int step)
{
	const char *yaml = text_of(YAML_TOP "%s", yaml_counter("C500", "1"));

	for (int i = 1; i <= length; i++)
		yaml = text_of("%s%s", yaml,
			       yaml_counter(text_of("C%d", 500 + i * step),
					    text_of("C%d", 500 + (i - 1) * step)));
	return load_text(defs, yaml, &error);
}

TEST(definitions_nest_64_deep)
{
	for (int step = -1; step <= 1; step += 2) {
		assert_ok(load_chain(64, step), error);
		assert_int_equal(load_chain(65, step), -E2BIG);
		assert_contains(error.message, "nested more than 64 deep");
	}
}

TEST(an_installed_rocm_is_found)
{
	const char *root = scratch_dir(), *share = text_of("%s/share/rocprofiler-sdk", root);
	const char *files[] = { text_of("%s/counter_defs.yaml", share),
				text_of("%s/config.yaml", share),
				text_of("%s/counter_defs.yaml", root) };

	setenv("ROCM_PATH", root, 1);
	setenv("ROCPROFILER_METRICS_PATH", root, 1);
	assert_null(kfdprof_defs_find_installed());
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		auto_free char *found = NULL;

		write_text_file(files[i], "");
		found = kfdprof_defs_find_installed();
		assert_string_equal(found, files[i]);
	}
}

#define with_defs(test) cmocka_unit_test_setup_teardown(test, create, destroy)

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_defs(every_built_in_target_has_enough_and_it_compiles),
		with_defs(a_misspelt_name_gets_suggestions),
		with_defs(a_gpu_without_definitions_says_so),
		with_defs(events_can_be_given_by_number),
		with_defs(a_file_replaces_definitions_only_on_its_targets),
		with_defs(a_file_reads_the_same_however_it_was_saved),
		with_defs(the_format_of_rocm_6_loads),
		with_defs(bad_files_are_refused_with_the_line),
		with_defs(a_cycle_is_refused_and_changes_nothing),
		with_defs(definitions_nest_64_deep),
		cmocka_unit_test(an_installed_rocm_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
