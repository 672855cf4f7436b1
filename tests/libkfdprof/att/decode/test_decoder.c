// SPDX-License-Identifier: MIT
/* What all formats share: finding code, jumps, streaming, and traces that are damaged. */
#include <malloc.h>

#include "tests/support/att_mutation.h"
#include "tests/support/att_script.h"
#include "tests/support/repeated.h"

#define OTHER_BASE (SCRIPT_BASE + 0x200000)

static struct format {
	unsigned int gfx;
	const char *processor;
	struct script_code codes[2];
} formats[] = {
	{ .gfx = 9, .processor = "gfx942" },	 { .gfx = 10, .processor = "gfx1030" },
	{ .gfx = 11, .processor = "gfx1100" },	 { .gfx = 12, .processor = "gfx1200" },
	{ .gfx = 1250, .processor = "gfx1250" },
};

#define for_each_format(each) \
	for (struct format * (each) = formats; (each) < formats + ARRAY_SIZE(formats); (each)++)

/* The same code serves as both code objects. */
static int assemble(void **state unused_arg)
{
	for_each_format(format)
		format->codes[0] = format->codes[1] =
			script_assemble(format->processor, "s_mov_b32 s0, 0\n"		   /* 0 */
							   "loop: v_mov_b32 v0, 0\n"	   /* 4 */
							   "s_cbranch_scc1 loop\n"	   /* 8 */
							   "s_swappc_b64 s[2:3], s[4:5]\n" /* c */
							   "s_endpgm\n"			   /* 10 */
							   "v_mov_b32 v1, 0\n"		   /* 14 */
							   "s_setpc_b64 s[2:3]");	   /* 18 */
	return 0;
}

static void run_loop(struct script *script, unsigned int slot, unsigned int turns)
{
	script_run(script, slot, KFDPROF_ATT_SALU);
	while (turns--) {
		script_run(script, slot, KFDPROF_ATT_VALU);
		script_run(script, slot, turns ? KFDPROF_ATT_JUMP : KFDPROF_ATT_NEXT);
	}
}

static void jump(struct script *script, unsigned int slot)
{
	if (script->gfx == 9)
		script_issue(script, slot);
	script_inst(script, slot, script->gfx == 9 ? 7 : 5);
	script_at(script, script->time + 4);
}

static void end(struct script *script, unsigned int slot)
{
	if (script->gfx == 9)
		script_run(script, slot, KFDPROF_ATT_MESSAGE);
	script_end(script, 1, slot);
}

/* The function's PC comes after its first instruction, as it may. */
static void call_and_end(struct script *script, unsigned int slot, uint64_t entry, uint64_t callee)
{
	jump(script, slot);
	script_run(script, slot, KFDPROF_ATT_VALU);
	script_pc(script, slot, callee + entry + 0x14);
	jump(script, slot);
	script_pc(script, slot, SCRIPT_BASE + entry + 0x10);
	end(script, slot);
}

TEST(calls_are_followed_into_other_code_objects_and_past_unknown_ones)
{
	for_each_format(format) {
		for (size_t known = 1; known <= 2; known++) {
			struct script script = script_launch(format->gfx, 0, format->codes);
			struct transcript got;

			script_marker(&script, 2, OTHER_BASE, 0x10000, 0);
			run_loop(&script, 0, 2);
			call_and_end(&script, 0, format->codes->entry, OTHER_BASE);
			got = script_decode(&script, format->codes, known);
			assert_string_equal(got.sites, known == 2 ? "0 4 8 4 8 c 2:14 2:18 10"
								  : "0 4 8 4 8 c - - 10");
			assert_int_equal(got.problems, known == 2 ? 0 : BIT(KFDPROF_ATT_NO_CODE));
		}
	}
}

TEST(a_slot_and_an_address_are_reused_by_the_next_dispatch)
{
	for_each_format(format) {
		struct script script = script_launch(format->gfx, 0, format->codes);
		struct transcript got;

		script_walk(&script, 0, format->codes);
		script_marker(&script, 1, 0, 0, MARK_UNLOAD);
		script_marker(&script, 2, SCRIPT_BASE, 0x10000, 0);
		script_start(script_at(&script, 400), 1, 0, 0);
		script_walk(&script, 0, format->codes);
		got = script_decode(&script, format->codes, 2);
		assert_string_equal(got.sites, "0 4 8 c 10 2:0 2:4 2:8 2:c 2:10");
		assert_contains(got.occupancy, "+400 1.0 @2:0");
		assert_int_equal(got.summary.waves, 2);
	}
}

TEST(a_marker_may_come_long_after_the_wave_began)
{
	for_each_format(format) {
		struct script script = script_begin(format->gfx, 0);
		struct transcript got;

		script_program(&script, SCRIPT_BASE + format->codes->entry);
		script_start(&script, 1, 0, 0);
		run_loop(&script, 0, 2000);
		script_marker(&script, 1, SCRIPT_BASE, 0x10000, MARK_FROM_START);
		call_and_end(&script, 0, format->codes->entry, SCRIPT_BASE);
		got = script_decode(&script, format->codes, 1);
		assert_string_equal(got.sites, text_of("0 %sc 14 18 10", repeated("4 8 ", 2000)));
		assert_contains(got.occupancy, "+0 1.0 @0");
	}
}

TEST(sizes_with_two_equal_halves_are_read_again_where_there_is_code)
{
	struct script script = script_begin(9, 0);

	script_marker(&script, 7, OTHER_BASE, 0x800000008000, MARK_FROM_START);
	script_marker(&script, 1, SCRIPT_BASE, 0x900000009000, MARK_FROM_START);
	script_program(&script, SCRIPT_BASE + formats->codes->entry);
	script_start(&script, 1, 0, 0);
	script_walk(&script, 0, formats->codes);
	assert_string_equal(script_decode(&script, formats->codes, 1).sites, "0 4 8 c 10");
}

TEST(a_mismatch_skips_an_instruction_but_not_a_branch)
{
	for_each_format(format) {
		struct script script = script_launch(format->gfx, 0, format->codes);
		struct transcript got;

		script_run(&script, 0, KFDPROF_ATT_SALU);
		script_run(&script, 0, KFDPROF_ATT_JUMP);
		script_run(&script, 0, KFDPROF_ATT_VALU);
		script_run(&script, 0, KFDPROF_ATT_LDS);
		end(&script, 0);
		got = script_decode(&script, format->codes, 1);
		assert_string_equal(got.sites, "0 8 4 - -");
		assert_int_equal(got.problems, BIT(KFDPROF_ATT_WRONG_CODE));
		assert_int_equal(got.summary.problems[KFDPROF_ATT_WRONG_CODE].time, 112);
		assert_int_equal(got.summary.unstitched[KFDPROF_ATT_LDS].hits, 1);
	}
}

TEST(loss_marks_the_waves_that_were_running)
{
	for_each_format(format) {
		struct script script = script_launch(format->gfx, 0, format->codes);
		struct transcript got;

		script_start(&script, 1, 1, 0);
		script_end(script_at(&script, 120), 1, 0);
		script_lose(script_at(&script, 140));
		script_start(script_at(&script, 160), 1, 2, 0);
		script_end(script_at(&script, 180), 1, 1);
		script_end(&script, 1, 2);
		got = script_decode(&script, format->codes, 1);
		assert_string_equal(got.waves, "0 100-120; 1 100-180 lossy; 2 160-180");
		assert_int_equal(got.problems, BIT(KFDPROF_ATT_LOST));
		assert_int_equal(got.summary.problems[KFDPROF_ATT_LOST].time, 140);
	}
}

TEST(a_truncated_trace_says_where_it_stopped)
{
	for_each_format(format) {
		struct script script = script_launch(format->gfx, 0, format->codes);
		struct transcript got;
		size_t whole;

		run_loop(&script, 0, 1);
		whole = script.nibbles / 2;
		script_pc(&script, 0, SCRIPT_BASE);
		script.nibbles -= 6;
		got = script_decode(&script, format->codes, 1);
		assert_string_equal(got.sites, "0 4 8");
		assert_int_equal(got.problems,
				 BIT(KFDPROF_ATT_TRUNCATED) | BIT(KFDPROF_ATT_CUT_SHORT));
		assert_int_equal(got.summary.decoded, whole);
	}
}

TEST(damaged_traces_decode_consistently)
{
	for_each_format(format) {
		struct script script = script_launch(format->gfx, BIT(59), format->codes);

		for (unsigned int wave = 1; wave < 30; wave++) {
			script_start(&script, 1, wave % 8, 0);
			script_ready(&script, wave % 8);
			run_loop(&script, wave % 8, wave == 20 ? 1500 : wave);
			script_immediate(&script, 0);
			call_and_end(&script, wave % 8, format->codes->entry, SCRIPT_BASE);
		}
		assert_survives_mutation(script.bytes, script_size(&script), format->codes->code,
					 format->gfx, 100);
		free(script.bytes);
	}
}

/* The heap that a decoder holds after one wave has gone round its loop @turns times. */
static size_t heap_after(const struct format *format, unsigned int turns)
{
	struct script script = script_launch(format->gfx, 0, format->codes);
	struct kfdprof_decoder *decoder;
	size_t before, after;

	run_loop(&script, 0, turns);
	assert_int_equal(kfdprof_decoder_create(NULL, &decoder, NULL), 0);
	assert_int_equal(kfdprof_decoder_add_code(decoder, format->codes->code, 1, 0, NULL), 0);
	before = mallinfo2().uordblks + mallinfo2().hblkhd;
	assert_int_equal(kfdprof_decoder_feed(decoder, script.bytes, script_size(&script), NULL),
			 0);
	assert_int_equal(kfdprof_decoder_finish(decoder, NULL), 0);
	after = mallinfo2().uordblks + mallinfo2().hblkhd;
	assert_int_equal(kfdprof_decoder_summary(decoder)->stitched, 1 + 2 * turns);
	kfdprof_decoder_destroy(decoder);
	free(script.bytes);
	return after - before;
}

TEST(memory_does_not_follow_the_length_of_a_wave)
{
	for_each_format(format)
		assert_in_range(heap_after(format, 50000), 0, 32768);
}

static int refuse(void *user unused_arg, struct kfdprof_att_wave *wave unused_arg)
{
	return -ENOSPC;
}

TEST(errors_name_their_cause_and_leave_the_decoder_usable)
{
	struct kfdprof_decoder_opts opts = { .size = sizeof(opts), .wave = refuse };
	struct script script = script_launch(12, 0, formats[3].codes);
	const uint64_t newer = 0x11 | 9 << 7;
	struct kfdprof_decoder *decoder;
	struct kfdprof_error error;

	assert_ok(kfdprof_decoder_create(&opts, &decoder, &error), error);
	assert_int_equal(kfdprof_decoder_read(decoder, formats->codes->path, &error), -EINVAL);
	assert_contains(error.message, "not a thread trace");
	assert_int_equal(kfdprof_decoder_read(decoder, scratch_dir(), &error), -EISDIR);
	kfdprof_decoder_feed(decoder, &newer, sizeof(newer), NULL);
	assert_int_equal(kfdprof_decoder_finish(decoder, &error), -EOPNOTSUPP);
	kfdprof_decoder_feed(decoder, script.bytes, 5, NULL);
	assert_int_equal(kfdprof_decoder_finish(decoder, &error), -EINVAL);
	kfdprof_decoder_feed(decoder, script.bytes, script_size(&script), NULL);
	assert_int_equal(kfdprof_decoder_finish(decoder, &error), -ENOSPC);
	assert_ok(kfdprof_decoder_finish(decoder, &error), error);
	assert_int_equal(kfdprof_decoder_summary(decoder)->waves, 0);
	assert_ok(kfdprof_decoder_add_code(decoder, formats->codes->code, 3, 0, &error), error);
	assert_int_equal(kfdprof_decoder_add_code(decoder, formats->codes->code, 3, 0, NULL),
			 -EEXIST);
	kfdprof_decoder_destroy(decoder);
	free(script.bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(calls_are_followed_into_other_code_objects_and_past_unknown_ones),
		cmocka_unit_test(a_slot_and_an_address_are_reused_by_the_next_dispatch),
		cmocka_unit_test(a_marker_may_come_long_after_the_wave_began),
		cmocka_unit_test(sizes_with_two_equal_halves_are_read_again_where_there_is_code),
		cmocka_unit_test(a_mismatch_skips_an_instruction_but_not_a_branch),
		cmocka_unit_test(loss_marks_the_waves_that_were_running),
		cmocka_unit_test(a_truncated_trace_says_where_it_stopped),
		cmocka_unit_test(damaged_traces_decode_consistently),
		cmocka_unit_test(memory_does_not_follow_the_length_of_a_wave),
		cmocka_unit_test(errors_name_their_cause_and_leave_the_decoder_usable),
	};

	return cmocka_run_group_tests(tests, assemble, NULL);
}
