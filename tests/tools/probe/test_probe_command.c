// SPDX-License-Identifier: MIT
#include <json.h>
#include <json_pointer.h>

#include "tests/support/test.h"

/* The value at a JSON pointer in what @command printed, as JSON. */
static const char *json_at(const char *command, const char *pointer)
{
	struct outcome outcome = run_shell("%s", command);
	struct json_object *root = json_tokener_parse(outcome.out), *value;
	const char *text;

	assert_exit(outcome, 0);
	assert_int_equal(json_pointer_get(root, pointer, &value), 0);
	text = text_of("%s", json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN));
	json_object_put(root);
	return text;
}

static size_t count_of(const char *text, const char *part)
{
	size_t count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

TEST(json_has_the_documented_members)
{
	static const char *const cases[][2] = {
		{ "/driver/kfd_version", "\"1.22\"" },
		{ "/driver/dialect", "\"dkms\"" },
		{ "/gpus/0/target", "\"gfx942\"" },
		{ "/gpus/0/render_minor", "128" },
		{ "/gpus/0/cu_count", "304" },
		{ "/gpus/0/se_count", "32" },
		{ "/gpus/0/cu_mask/complete", "true" },
		{ "/gpus/0/cu_mask/arrays/31/xcc", "7" },
		{ "/gpus/0/cu_mask/arrays/31/se", "3" },
		{ "/gpus/0/features/lock/reason", "\"permission\"" },
		{ "/gpus/0/features/att/reason", "null" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(
			json_at("fakekfd --unprivileged -- kfdprof-probe --json", cases[i][0]),
			cases[i][1]);
	assert_contains(json_at("fakekfd --machine mi210 -- kfdprof-probe --json", "/gpus/0/name"),
			"MI210");
	assert_contains(json_at("fakekfd -- kfdprof-probe --json", "/gpus/0/name"), "MI300X");
}

TEST(alike_gpus_are_folded_even_when_the_advice_names_them)
{
	struct outcome outcome = run_shell(
		"fakekfd --machine mi300x-cpx --set render_nodes=missing -- kfdprof-probe");

	assert_exit(outcome, 0);
	assert_contains(outcome.out, "64 x gfx942");
	assert_contains(outcome.out, "/dev/dri/<render>");
	assert_int_equal(count_of(outcome.out, "pc_host_trap"), 1);
	assert_int_equal(
		count_of(run_shell("fakekfd --machine mixed -- kfdprof-probe").out, "pc_host_trap"),
		3);
}

TEST(the_map_shows_harvested_cus)
{
	assert_contains(
		run_shell(
			"fakekfd --machine mi308x-cpx --gpus 1 --set active_cus=0x2f,0x3d,0x1f,0x2f -- kfdprof-probe")
			.out,
		"####.#.... #.####.... #####..... ####.#....");
}

TEST(require_checks_the_selected_gpus)
{
	const char *probe = "fakekfd --gpus 2 --set 1:mec_firmware=100 -- kfdprof-probe";
	const char *first = json_at(text_of("%s --json", probe), "/gpus/0/pci");
	struct outcome outcome = run_shell("%s --require 'Lock, counters'", probe);

	assert_exit(outcome, 1);
	assert_contains(outcome.err, "lacks counters (firmware)");
	assert_exit(run_shell("%s --require lock,counters --gpu %s", probe, first), 0);
	assert_exit(run_shell("%s --gpu 99", probe), 1);
	assert_exit(run_shell("%s --gpu first", probe), 2);
	assert_exit(run_shell("%s --require lock,teleport", probe), 2);
	assert_exit(run_shell("%s --topology /no/such/folder", probe), 1);
	assert_exit(run_shell("%s >/dev/full", probe), 1);
}

TEST(no_gpu_is_explained)
{
	struct outcome outcome = run_shell("fakekfd --driver wsl -- kfdprof-probe");

	assert_exit(outcome, 0);
	assert_contains(outcome.out, "WSL");
	assert_contains(outcome.out, "fakekfd -- kfdprof-probe");
	assert_string_equal(json_at("fakekfd --driver none -- kfdprof-probe --json", "/gpus"),
			    "[]");
	assert_exit(run_shell("fakekfd --driver none -- kfdprof-probe --require lock"), 1);
}

TEST(visibility_variables_are_mapped)
{
	const char *probe =
		"ROCR_VISIBLE_DEVICES=3,1,9,0 HIP_VISIBLE_DEVICES=1 fakekfd --gpus 4 -- kfdprof-probe --json";

	assert_string_equal(json_at(probe, "/gpus/0/rocr_device"), "null");
	assert_string_equal(json_at(probe, "/gpus/1/rocr_device"), "1");
	assert_string_equal(json_at(probe, "/gpus/1/hip_device"), "0");
	assert_string_equal(json_at(probe, "/gpus/3/rocr_device"), "0");
	assert_string_equal(json_at(probe, "/gpus/3/hip_device"), "null");
}

TEST(a_capture_opens_as_a_topology_and_as_a_machine)
{
	const char *dir = scratch_dir(), *pointer = "/gpus/0/cu_mask/arrays";
	const char *live = json_at(
		text_of("cd %s && fakekfd --machine mi300a --gpus 1 -- kfdprof-probe --json --capture 'a: b.tgz' && tar xf './a: b.tgz'",
			dir),
		pointer);

	assert_string_equal(json_at(text_of("cat %s/report.json", dir), pointer), live);
	assert_string_equal(
		json_at(text_of("kfdprof-probe --json --topology %s/topology", dir), pointer),
		live);
	assert_string_equal(
		json_at(text_of("fakekfd --machine %s/topology -- kfdprof-probe --json", dir),
			pointer),
		live);
}

TEST(the_self_test_notices_a_failure)
{
	struct outcome outcome = run_shell("fakekfd --ptl -- kfdprof-probe --self-test");

	assert_exit(outcome, 0);
	assert_true(count_of(outcome.out, "passed") >= 5);
	assert_string_equal(
		json_at("fakekfd --machine rx9070xt -- kfdprof-probe --self-test --json",
			"/gpus/0/self_test/power_state/result"),
		"\"passed\"");
	outcome = run_shell("fakekfd --fault pc_sample.create=EIO -- kfdprof-probe --self-test");
	assert_exit(outcome, 1);
	assert_int_equal(count_of(outcome.out, "failed"), 1);
}

TEST(the_example_runs_on_every_driver)
{
	static const char *const drivers[] = { "mainline-6.12", "mainline-7.2", "mainline-7.3",
					       "mainline-next", "dkms-1.18",	"dkms-1.22",
					       "dkms-1.23" };

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		struct outcome outcome = run_shell("fakekfd --ptl --driver %s -- %s", drivers[i],
						   build_path("examples/holds"));

		assert_exit(outcome, 0);
		assert_contains(outcome.out, "put everything back");
	}
}

TEST(the_self_test_counts_or_says_why_not)
{
	struct outcome outcome;

	assert_string_equal(json_at("fakekfd -m mi210 -n 2 -- kfdprof-probe --self-test -j",
				    "/gpus/1/self_test/counting/result"),
			    "\"passed\"");
	outcome =
		run_shell("fakekfd -m mi210 --fault create_queue=EIO -- kfdprof-probe --self-test");
	assert_exit(outcome, 1);
	assert_contains(outcome.out, "counting        failed");
	outcome = run_shell("fakekfd -m mi450 -- kfdprof-probe --self-test");
	assert_exit(outcome, 0);
	assert_contains(outcome.out, "counting        skipped");
}

TEST(partitions_and_repeated_advice_are_folded)
{
	const char *denied = "fakekfd --set kfd_node=denied -- kfdprof-probe";

	assert_contains(run_shell("fakekfd --machine mi308x-cpx --gpus 1 -- kfdprof-probe").out,
			"4 x gfx942");
	assert_int_equal(count_of(run_shell("%s", denied).out, "as for lock"), 7);
	assert_string_equal(json_at(text_of("%s --json", denied), "/gpus/0/rocr_device"), "null");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_has_the_documented_members),
		cmocka_unit_test(alike_gpus_are_folded_even_when_the_advice_names_them),
		cmocka_unit_test(the_map_shows_harvested_cus),
		cmocka_unit_test(require_checks_the_selected_gpus),
		cmocka_unit_test(no_gpu_is_explained),
		cmocka_unit_test(visibility_variables_are_mapped),
		cmocka_unit_test(a_capture_opens_as_a_topology_and_as_a_machine),
		cmocka_unit_test(the_self_test_notices_a_failure),
		cmocka_unit_test(the_example_runs_on_every_driver),
		cmocka_unit_test(the_self_test_counts_or_says_why_not),
		cmocka_unit_test(partitions_and_repeated_advice_are_folded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
