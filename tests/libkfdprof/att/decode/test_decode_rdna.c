// SPDX-License-Identifier: MIT
/* The timing and stitching rules of gfx10 and later. */
#include "libkfdprof/att/decode/rdna.h"
#include "tests/support/att_script.h"

#define SILENT_BARRIERS BIT(59)

enum {
	SALU = 0,
	TRAP = 6,
	VALU = 10,
	TRANSCENDENTAL = 11,
	LDS = 41,
	VMEM = 47,
	REPLAY = 79,
	RETURN = 117,
	BARRIER_SIGNAL = 122,
	DOUBLE = 146,
	SCALES = 183,
	MATRIX = 184,
};

static const unsigned int formats[] = { 10, 11, 12, 1250 };

static const struct script_code *plain_code(unsigned int gfx)
{
	static const char *const processors[] = { "gfx1030", "gfx1100", "gfx1200", "gfx1250" };
	static struct script_code codes[ARRAY_SIZE(formats)];
	size_t i = MIN(gfx - 10, 3);

	if (!codes[i].code)
		codes[i] = script_assemble(processors[i],
					   "v_mov_b32 v0, 0\n v_mov_b32 v1, 0\n s_endpgm");
	return &codes[i];
}

static struct transcript end_at(struct script *script, int64_t time, const struct script_code *code)
{
	script_end(script_at(script, time), 1, 0);
	return script_decode(script, code, !!code);
}

TEST(a_ready_token_starts_a_stall)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct script_code *code = plain_code(formats[i]);
		struct script script = script_launch(formats[i], 0, code);
		bool late = formats[i] < 12;
		struct transcript got;

		script_inst(script_at(&script, 110), 0, VALU);
		script_ready(script_at(&script, 120 + late), 0);
		script_inst(script_at(&script, 130), 0, TRANSCENDENTAL);
		got = end_at(&script, 150, code);
		assert_string_equal(got.insts,
				    "110 valu 0/1 @0; 120 valu 10/14 @4; 134 message 0/16 @8");
		assert_string_equal(got.timelines, "idle 10 exec 10 stall 10 exec 20");
		assert_int_equal(got.problems, 0);
	}
}

TEST(a_late_ready_token_overtakes_those_of_its_cycle)
{
	/* Also where the decoder's queue ends between the two. */
	for (unsigned int before = KP_RDNA_QUEUE - 8; before < KP_RDNA_QUEUE + 8; before++) {
		struct script script = script_begin(11, 0);

		script_start(&script, 1, 0, 0);
		for (unsigned int i = 0; i < before; i++)
			script_inst(script_at(&script, i), 1, VALU);
		script_inst(script_at(&script, 2000), 0, VALU);
		script_ready(&script, 0);
		assert_string_equal(end_at(&script, 2001, NULL).insts, "1999 valu 1/2 @-");
	}
}

TEST(wave64_and_the_headers_rates_scale_cycles)
{
	struct script script = script_begin(12, UINT64_C(6) << 28 | UINT64_C(1) << 33);

	script_start(&script, 1, 0, 0);
	script_raw(script_at(&script, 10), 3 | 1 << 6, 12);
	script_raw(script_at(&script, 20), 2 | 1 << 6 | TRANSCENDENTAL << 12, 20);
	script_inst(script_at(&script, 30), 0, DOUBLE);
	script_inst(script_at(&script, 70), 0, DOUBLE + 1);
	script_inst(script_at(&script, 71), 0, 80); /* the other SIMD's */
	assert_string_equal(end_at(&script, 134, NULL).insts,
			    "10 valu 0/2 @-; 20 valu 0/8 @-; 30 valu 0/32 @-; 70 valu 0/64 @-");
}

TEST(tokens_that_only_take_time_keep_the_stream_in_step)
{
	/* Each has a delta of 1, and ones in the rest of its bits. */
	static const struct {
		unsigned int gfx, bits;
		uint64_t token;
	} others[] = {
		{ 10, 52, 0xfffffffffff26 },  { 10, 28, 0xfffff36 },
		{ 10, 20, 0xfff25 },	      { 10, 64, 0xfffffffffffffeb1 },
		{ 11, 48, 0xfffffffffeb1 },   { 11, 24, 0xfff961 },
		{ 11, 32, 0xfffff9e1 },	      { 11, 64, 0xfffffffffffffcf1 },
		{ 12, 56, 0xfffffffffffc86 }, { 12, 32, 0xfffffcc6 },
		{ 12, 24, 0xfffce6 },	      { 12, 48, 0xfffffffffe56 },
		{ 12, 24, 0xffff25 },	      { 1250, 24, 0xfffd26 },
		{ 1250, 16, 0x01a6 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		struct script script = script_begin(others[i].gfx, 0);

		script_raw(&script, others[i].token, others[i].bits);
		script_start(&script, 2, 3, 0);
		assert_string_equal(script_decode(&script, NULL, 0).occupancy, "+1 2.3 @-");
	}
}

/* The last bytes of a trace are read on another path than the rest. */
TEST(a_token_reads_the_same_wherever_it_lies)
{
	static const struct {
		unsigned int gfx, bits;
		uint64_t token;
		int delta;
	} tokens[] = {
		{ 10, 64, 0xffffffff1234ff59, 5 }, /* a register of no interest */
		{ 10, 24, 0xf6ffd1, 511 },	   /* every notice but a loss and a save */
		{ 10, 64, 0x1234001, 0x123 },
		{ 10, 64, 0x1238001, 0 }, /* real time */
		{ 11, 48, 0x123001, 0x123 },
		{ 12, 64, 0x123001, 0x123 },
		{ 1250, 24, 0xffefd1, 7 },
		{ 1250, 8, 0xfe, 16 },
		{ 1250, 24, 0x32, 3 }, /* bit 3 decides where an instruction's delta starts */
		{ 1250, 24, 0x3a, 7 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tokens); i++) {
		for (unsigned int padding = 0; padding < 24; padding++) {
			struct script script = script_begin(tokens[i].gfx, 0);
			struct transcript got;

			for (unsigned int n = 0; n < padding; n++)
				script_raw(&script, 0, tokens[i].gfx == 1250 ? 8 : 4);
			for (unsigned int n = 0; n < 3; n++)
				script_raw(&script, tokens[i].token, tokens[i].bits);
			script_start(&script, 2, 3, 0);
			got = script_decode(&script, NULL, 0);
			assert_string_equal(got.occupancy,
					    text_of("+%d 2.3 @-", 3 * tokens[i].delta));
			assert_int_equal(got.problems, 0);
		}
	}
}

TEST(a_start_follows_the_latest_program_address_and_markers)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct script_code *code = plain_code(formats[i]);
		struct script_code twice[] = { *code, *code };
		struct script script = script_launch(formats[i], 0, code);

		script_program(&script, SCRIPT_BASE + code->entry + 0x100);
		script_start(&script, 2, 1, 0);
		script_marker(&script, 1, 0, 0, MARK_UNLOAD);
		script_marker(&script, 2, SCRIPT_BASE, 0x10000, 0);
		script_start(&script, 2, 2, 0);
		assert_string_equal(script_decode(&script, twice, 2).occupancy,
				    "+100 1.0 @0; +100 2.1 @100; +100 2.2 @2:100");
	}
}

TEST(long_start_tokens_have_two_lengths)
{
	struct script script = script_begin(12, 0);

	script_raw(&script, 0x1c | 2 << 10 | 3 << 15, 40);
	script_raw(&script, 0x1c | 2 << 10 | 4 << 15 | UINT64_C(0xff) << 40, 48);
	script_start(script_at(&script, 8), 2, 5, 0);
	assert_string_equal(script_decode(&script, NULL, 0).occupancy,
			    "+0 2.3 @-; +0 2.4 @-; +8 2.5 @-");
}

TEST(the_trap_handler_is_one_record)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct script_code *code = plain_code(formats[i]);
		struct script script = script_launch(formats[i], 0, code);

		script_inst(script_at(&script, 110), 0, VALU);
		script_inst(script_at(&script, 120), 0, TRAP);
		script_pc(&script, 0, 0x7000000);
		script_inst(script_at(&script, 130), 0, SALU);
		script_inst(script_at(&script, 200), 0, RETURN);
		script_pc(&script, 0, SCRIPT_BASE + code->entry + 4);
		script_inst(script_at(&script, 210), 0, VALU);
		assert_string_equal(end_at(&script, 220, code).insts,
				    "110 valu 0/1 @0; 120 context 0/81 @-; 210 valu 0/1 @4; "
				    "211 message 0/9 @8");
	}
}

TEST(a_wave_goes_on_after_a_context_switch)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct script_code *code = plain_code(formats[i]);
		struct script script = script_launch(formats[i], 0, code);
		struct transcript got;

		script_inst(script_at(&script, 110), 0, VALU);
		script_request_save(script_at(&script, 120));
		script_inst(script_at(&script, 125), 0, VMEM);
		script_start(script_at(&script, 130), 1, 0, 66);
		script_start(script_at(&script, 900), 1, 0, 68);
		script_inst(script_at(&script, 950), 0, RETURN);
		script_pc(&script, 0, SCRIPT_BASE + code->entry + 4);
		script_inst(script_at(&script, 960), 0, VALU);
		got = end_at(&script, 970, code);
		assert_string_equal(got.insts, "110 valu 0/1 @0; 130 context 0/821 @-; "
					       "960 valu 0/1 @4; 961 message 0/9 @8");
		assert_string_equal(got.occupancy,
				    "+100 1.0 @0; -130 1.0 @0; +900 1.0 @0; -970 1.0 @0");
	}
}

TEST(the_last_unit_of_a_buffer_may_end_inside_a_register_write)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct script_code *code = plain_code(formats[i]);
		struct script script = script_launch(formats[i], 0, code);

		script_walk(&script, 0, code);
		while (script.nibbles % 64 != 60)
			script_raw(&script, 0, 4);
		script_raw(&script, 0x8209, 16);
		assert_int_equal(script_decode(&script, code, 1).problems, 0);
	}
}

TEST(a_barrier_wait_without_a_token_fills_the_gap)
{
	struct script_code code =
		script_assemble("gfx1200", "s_barrier_signal -1\n s_barrier_wait -1\n"
					   "s_mov_b32 s0, 0\n s_delay_alu 1\n s_endpgm");

	for (int has_token = 0; has_token <= 1; has_token++) {
		struct script script = script_launch(12, SILENT_BARRIERS, &code);
		struct transcript got;

		script_inst(script_at(&script, 110), 0, BARRIER_SIGNAL);
		if (has_token)
			script_immediate(script_at(&script, 149), 0);
		script_inst(script_at(&script, 150), 0, SALU);
		got = end_at(&script, 160, &code);
		assert_string_equal(got.insts,
				    text_of("110 message 0/1 @0; 111 immediate %d/39 @4; "
					    "150 salu 0/1 @8; 151 message 0/9 @10",
					    has_token ? 38 : 0));
		assert_string_equal(got.timelines, "idle 10 exec 1 wait 39 exec 10");
	}
}

TEST(an_immediate_token_may_stand_for_a_skipped_instruction)
{
	struct script_code code = script_assemble(
		"gfx1100",
		"s_mov_b32 exec_lo, 0\n v_mov_b32 v0, 0\n s_waitcnt vmcnt(0)\n s_endpgm");
	struct script script = script_launch(11, 0, &code);

	script_run(&script, 0, KFDPROF_ATT_SALU);
	script_run(&script, 0, KFDPROF_ATT_IMMEDIATE);
	script_run(&script, 0, KFDPROF_ATT_VALU);
	assert_string_equal(end_at(&script, 200, &code).sites, "0 4 8 c");
}

TEST(gfx1250_names_a_valu_wave_by_how_recently_it_issued)
{
	struct script script = script_begin(1250, 0);

	for (unsigned int slot = 0; slot < 3; slot++) {
		script_start(&script, 1, slot, 0);
		script_inst(&script, slot, VALU);
	}
	script_raw(&script, 3 | 0x90, 8); /* the third of 2 1 0, after 2 clocks */
	script_raw(&script, 3 | 0x40, 8); /* the second of 0 2 1, after 1 */
	script_raw(&script, 3 | 0x30, 8); /* the first of 2 0 1, after 4 */
	assert_string_equal(script_decode(&script, NULL, 0).insts,
			    "0 valu 0/1 @-; 2 valu 0/1 @-; 0 valu 0/1 @-; "
			    "0 valu 0/1 @-; 3 valu 0/1 @-; 7 valu 0/1 @-");
}

TEST(gfx1250_folds_scales_and_replays_into_one_record)
{
	struct script script = script_begin(1250, 0);

	script_start(&script, 1, 0, 0);
	script_inst(script_at(&script, 10), 0, SCALES);
	script_inst(script_at(&script, 11), 0, MATRIX);
	script_inst(script_at(&script, 20), 0, VMEM);
	script_immediate(script_at(&script, 25), 0);
	script_inst(script_at(&script, 30), 0, REPLAY);
	script_ready(script_at(&script, 80), 0);
	script_inst(script_at(&script, 90), 0, VMEM);
	script_inst(script_at(&script, 91), 0, LDS);
	assert_string_equal(end_at(&script, 92, NULL).insts,
			    "10 valu 0/5 @-; 19 vmem 71/72 @-; 91 lds 0/1 @-");
}

TEST(a_wave_that_was_already_running_starts_at_zero)
{
	struct script script = script_begin(12, 0);

	script_inst(script_at(&script, 40), 0, VALU);
	assert_string_equal(end_at(&script, 50, NULL).occupancy, "+0 1.0 @-; -50 1.0 @-");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ready_token_starts_a_stall),
		cmocka_unit_test(a_late_ready_token_overtakes_those_of_its_cycle),
		cmocka_unit_test(wave64_and_the_headers_rates_scale_cycles),
		cmocka_unit_test(tokens_that_only_take_time_keep_the_stream_in_step),
		cmocka_unit_test(a_token_reads_the_same_wherever_it_lies),
		cmocka_unit_test(a_start_follows_the_latest_program_address_and_markers),
		cmocka_unit_test(long_start_tokens_have_two_lengths),
		cmocka_unit_test(the_trap_handler_is_one_record),
		cmocka_unit_test(a_wave_goes_on_after_a_context_switch),
		cmocka_unit_test(the_last_unit_of_a_buffer_may_end_inside_a_register_write),
		cmocka_unit_test(a_barrier_wait_without_a_token_fills_the_gap),
		cmocka_unit_test(an_immediate_token_may_stand_for_a_skipped_instruction),
		cmocka_unit_test(gfx1250_names_a_valu_wave_by_how_recently_it_issued),
		cmocka_unit_test(gfx1250_folds_scales_and_replays_into_one_record),
		cmocka_unit_test(a_wave_that_was_already_running_starts_at_zero),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
