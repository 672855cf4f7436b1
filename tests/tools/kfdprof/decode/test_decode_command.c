// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <json.h>

#include "tests/support/att_script.h"
#include "tests/support/llvm.h"

static struct script_code loads, moves;
static const char *folder;

static void write_trace(const char *name, const struct script_code *code, unsigned int waves)
{
	struct script script = script_launch(9, 0, code);

	for (unsigned int wave = 0; wave < waves; wave++) {
		if (wave)
			script_start(&script, 1, 0, 0);
		script_walk(&script, 0, code);
	}
	write_whole_file(text_of("%s/%s", folder, name), script.bytes, script_size(&script));
	free(script.bytes);
}

/* Two processes, each with its own code object 1, named as rocprofv3 names them. */
static int write_run(void **state unused_arg)
{
	folder = scratch_dir();
	loads = script_assemble("gfx942", "global_load_dword v0, v[2:3], off\n"
					  "global_load_dword v1, v[2:3], off\n"
					  "s_waitcnt vmcnt(0)\n s_endpgm");
	moves = script_assemble("gfx942", "v_mov_b32 v0, 0\n s_endpgm");
	write_trace("run/host/41_700_shader_engine_0_2.att", &loads, 1);
	write_trace("run/host/41_700_shader_engine_10_2.att", &loads, 2);
	write_trace("run/host/41_700_shader_engine_2_2.att", &loads, 1);
	write_trace("run/host/41_700_shader_engine_0_10.att", &loads, 1);
	write_trace("run/host/42_700_shader_engine_0_2.att", &moves, 1);
	write_trace("lone@trace", &loads, 1);
	return run_shell(
		       "cd %s/run/host && cp %s 41_gfx942_code_object_id_1.out && "
		       "cp %s 42_gfx942_code_object_id_1.out && echo > 41_gfx942_code_object_id_2.out",
		       folder, loads.path, moves.path)
		.status;
}

#define decode(...) run_shell("cd %s && kfdprof decode %s", folder, text_of(__VA_ARGS__))

static const char *output_of(struct outcome outcome)
{
	assert_exit(outcome, 0);
	assert_string_equal(outcome.err, "");
	return outcome.out;
}

TEST(a_folder_is_decoded_by_process_dispatch_and_shader_engine)
{
	const char *expected = "se\twave\tcu\tsimd\tslot\tbegin\tend\tinsts\tcapture\n"
			       "0\t0\t1\t0\t0\t100\t132\t4\t41_agent_700_dispatch_2\n"
			       "2\t0\t1\t0\t0\t100\t132\t4\t41_agent_700_dispatch_2\n"
			       "10\t0\t1\t0\t0\t100\t132\t4\t41_agent_700_dispatch_2\n"
			       "10\t1\t1\t0\t0\t132\t164\t4\t41_agent_700_dispatch_2\n"
			       "0\t0\t1\t0\t0\t100\t132\t4\t41_agent_700_dispatch_10\n"
			       "0\t0\t1\t0\t0\t100\t124\t2\t42_agent_700_dispatch_2\n";

	for (int jobs = 1; jobs <= 5; jobs += 2)
		assert_string_equal(output_of(decode("run --table waves -j %d", jobs)), expected);
}

/* Long enough to be printed in parts. Each pair of waves begins at once, the later slot first. */
TEST(long_traces_keep_their_order)
{
	const unsigned int pairs = 60000;
	struct script script = script_launch(9, 0, &moves);

	script_walk(&script, 0, &moves);
	for (unsigned int i = 0; i < pairs; i++) {
		script_start(&script, 1, 1, 0);
		script_start(&script, 1, 0, 0);
		script_walk(&script, 1, &moves);
		script_walk(&script, 0, &moves);
	}
	for (int se = 0; se < 2; se++)
		write_whole_file(text_of("%s/long/se%d.att", folder, se), script.bytes,
				 script_size(&script));
	free(script.bytes);
	assert_string_equal(
		output_of(decode("long --table waves -j 2 | awk -v n=%u 'NR > 1 { i = NR - 2; "
				 "good += $1 == int(i / n) && $2 == i %% n && "
				 "$5 == ($2 && $2 %% 2 == 0) } END { print good }'",
				 2 * pairs + 1)),
		text_of("%u\n", 2 * (2 * pairs + 1)));
}

TEST(stats_sum_shader_engines_and_use_each_process_s_code)
{
	const char *out = output_of(decode("run/ --dispatch 2"));

	assert_contains(out, text_of("1\t%" PRIx64 "\t4\t16\t16\t0\ts_waitcnt vmcnt(0)\t-\t41_",
				     loads.entry + 16));
	assert_contains(out, "\t1\t4\t0\t0\tv_mov_b32_e32 v0, 0\t-\t42_agent_700_dispatch_2\n");
	assert_null(strstr(out, "dispatch_10"));
}

TEST(waits_list_what_they_released)
{
	assert_string_equal(output_of(decode("run --se 2 --table waits")),
			    text_of("se\twave\ttime\tstall\toffset\tcounter\twaited_for\n"
				    "2\t0\t108\t4\t%" PRIx64 "\tvmcnt\t%" PRIx64 ",%" PRIx64 "\n",
				    loads.entry + 16, loads.entry, loads.entry + 8));
}

TEST(a_single_trace_takes_its_code_and_its_number_from_options)
{
	const char *row = text_of("\n7\t0\t100\t3\t0\t4\t%" PRIx64 "\n", loads.entry);
	struct outcome bare = decode("lone@trace");

	assert_contains(output_of(decode("lone@trace --se 7 --table insts --code %s", loads.path)),
			row);
	assert_contains(output_of(decode("/dev/stdin --se 7 --table insts --code %s@%#" PRIx64
					 " < lone@trace",
					 loads.path, SCRIPT_BASE)),
			row);
	assert_exit(bare, 0);
	assert_contains(bare.out, "-\t-\t2\t8\t0\t0\tvmem\t-\n");
	assert_contains(bare.err, "4 of 4 instructions have no address: give code object 1");
}

TEST(the_viewer_gets_a_folder_for_each_capture)
{
	const char *ui = text_of("%s/ui/ui_output_41_agent_700_dispatch_2", folder);
	struct json_object *index, *name;

	output_of(decode("run --viewer ui"));
	index = json_object_from_file(text_of("%s/filenames.json", ui));
	assert_int_equal(json_pointer_get(index, "/wave_filenames/10/0/0/1/0", &name), 0);
	assert_contains(read_whole_file(text_of("%s/%s", ui, json_object_get_string(name)), NULL),
			"\"waitcnt\":[[3,[[1,0],[2,0]]]]");
	json_object_put(index);
	assert_contains(
		read_whole_file(
			text_of("%s/ui/stats_ui_output_42_agent_700_dispatch_2.csv", folder), NULL),
		"\"v_mov_b32_e32 v0, 0\",1,4,0,0,\"\"\n");
}

TEST(the_viewer_gets_the_source_files)
{
	const char *source = text_of("%s/a \"quoted\" name.cl", folder);
	struct script_code code = script_open(llvm_build(
		"gfx942", "-x cl -g -O2",
		text_of("#line 7 \"%s/a \\\"quoted\\\" name.cl\"\nkernel void k(void) {}\n",
			folder)));
	struct json_object *tree, *copy;

	write_text_file(source, "the source\n");
	write_trace("debug/se0.att", &code, 1);
	assert_contains(output_of(decode("debug --code %s --viewer debug/ui", code.path)),
			text_of("%s:7\n", source));
	tree = json_object_from_file(text_of("%s/debug/ui/snapshots.json", folder));
	assert_int_equal(json_pointer_getf(tree, &copy, "/~1%s", source), 0);
	assert_string_equal(
		read_whole_file(text_of("%s/debug/ui/%s", folder, json_object_get_string(copy)),
				NULL),
		"the source\n");
	json_object_put(tree);
}

TEST(a_bad_trace_fails_the_run_but_not_the_others)
{
	struct outcome got = run_shell("cd %s && mkdir bad && cp lone@trace bad/se0.att && "
				       "head -c 171 lone@trace > bad/se1.att && "
				       "echo not a trace > bad/se2.att && "
				       "kfdprof decode bad --table waves",
				       folder);

	assert_exit(got, 1);
	assert_contains(got.out, "\n0\t0\t1\t0\t0\t100\t132\t4\n1\t0\t1\t0\t0\t100\t");
	assert_contains(got.err, "se1.att: decoding stopped at byte 170 of 171");
	assert_contains(got.err, "se2.att: not a thread trace");
}

TEST(mistakes_are_explained)
{
	const struct {
		const char *arguments;
		int status;
		const char *message;
	} mistakes[] = {
		{ "", 2, "give a trace" },
		{ "run --table flames", 2, "no table 'flames'" },
		{ "run --code x@nowhere", 2, "load address" },
		{ "absent", 1, "absent: No such file" },
		{ "run --code absent", 1, "No such file" },
		{ "run --se 5", 1, "none of the 5 traces" },
		{ "/dev/null", 1, "the file is empty" },
		{ scratch_dir(), 1, "has no .att file" },
		{ "run --viewer lone@trace", 1, "lone@trace" },
		{ text_of("lone@trace --code %s", script_assemble("gfx1100", "s_endpgm").path), 1,
		  "from a gfx9 GPU, but the code is for gfx1100" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		struct outcome got = decode("%s", mistakes[i].arguments);

		assert_exit(got, mistakes[i].status);
		assert_contains(got.err, mistakes[i].message);
	}
}

TEST(the_example_finds_the_slowest_wait)
{
	assert_string_equal(
		output_of(run_shell("%s %s/lone@trace %s", build_path("examples/slowest_wait"),
				    folder, loads.path)),
		text_of("4 clocks at %#" PRIx64 ", for 2 accesses up to %#" PRIx64 "\n",
			loads.entry + 16, loads.entry + 8));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_folder_is_decoded_by_process_dispatch_and_shader_engine),
		cmocka_unit_test(long_traces_keep_their_order),
		cmocka_unit_test(stats_sum_shader_engines_and_use_each_process_s_code),
		cmocka_unit_test(waits_list_what_they_released),
		cmocka_unit_test(a_single_trace_takes_its_code_and_its_number_from_options),
		cmocka_unit_test(the_viewer_gets_a_folder_for_each_capture),
		cmocka_unit_test(the_viewer_gets_the_source_files),
		cmocka_unit_test(a_bad_trace_fails_the_run_but_not_the_others),
		cmocka_unit_test(mistakes_are_explained),
		cmocka_unit_test(the_example_finds_the_slowest_wait),
	};

	return cmocka_run_group_tests(tests, write_run, NULL);
}
