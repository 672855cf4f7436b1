// SPDX-License-Identifier: MIT
/* The timing and stitching rules of gfx9. */
#include "tests/support/att_script.h"

enum {
	SMEM = 0,
	SALU = 1,
	VMEM = 2,
	VALU = 5,
	LDS = 6,
	SET_PC = 7,
	MESSAGE = 15,
	VMEM_REPLAY = 21,
	TRAP = 29,
};

static struct script_code code;

static void run_at(struct script *script, int64_t time, unsigned int type)
{
	script_issue(script_at(script, time), 0);
	script_inst(script, 0, type);
}

static struct script launch(const char *source)
{
	code = script_assemble("gfx950", source);
	return script_launch(9, 0, &code);
}

static struct transcript end_at(struct script *script, int64_t time)
{
	run_at(script, time, MESSAGE);
	script_end(script_at(script, time + 8), 1, 0);
	return script_decode(script, &code, 1);
}

TEST(stalls_waits_and_barriers_are_timed)
{
	struct script script = launch("s_load_dword s0, s[0:1], 0\n s_waitcnt lgkmcnt(0)\n"
				      "v_mov_b32 v0, 0\n s_barrier\n s_endpgm");
	struct transcript got;

	run_at(&script, 120, SMEM);
	script_immediate(script_at(&script, 200), 0);
	script_ready(script_at(&script, 204), 0);
	run_at(&script, 220, VALU);
	run_at(&script, 224, MESSAGE);
	script_immediate(script_at(&script, 260), 0);
	got = end_at(&script, 300);
	assert_string_equal(got.insts,
			    "120 smem 0/4 @0; 124 immediate 80/80 @8; 204 valu 16/20 @c; "
			    "224 immediate 40/40 @10; 264 message 0/40 @14");
	assert_string_equal(got.timelines,
			    "idle 20 exec 4 wait 80 stall 16 exec 4 wait 40 wait 40 idle 4");
	assert_string_equal(got.waves, "0 100-308");
	assert_int_equal(got.problems, 0);
}

TEST(a_stalled_endpgm_is_stalled_throughout)
{
	struct script script = launch("s_mov_b32 s0, 0\n s_endpgm");
	struct transcript got;

	run_at(&script, 120, SALU);
	script_ready(script_at(&script, 140), 0);
	got = end_at(&script, 148);
	assert_contains(got.insts, "140 message 8/12 @4");
	assert_string_equal(got.timelines, "idle 20 exec 20 stall 0 stall 12 idle 4");
}

TEST(a_message_before_a_wait_is_not_a_barrier)
{
	struct script script = launch("s_mov_b32 m0, 0\n s_sendmsg sendmsg(MSG_INTERRUPT)\n"
				      "s_waitcnt lgkmcnt(0)\n s_endpgm");

	run_at(&script, 120, SALU);
	run_at(&script, 124, MESSAGE);
	script_immediate(script_at(&script, 160), 0);
	assert_string_equal(end_at(&script, 164).insts,
			    "120 salu 0/4 @0; 124 message 0/4 @4; 128 immediate 36/36 @8; "
			    "164 message 0/4 @c");
}

TEST(a_stall_before_a_wait_goes_to_the_next_instruction)
{
	struct script script = launch("s_mov_b32 s0, 0\n s_nop 0\n v_mov_b32 v0, 0\n s_endpgm");

	run_at(&script, 120, SALU);
	script_ready(script_at(&script, 124), 0);
	script_immediate(script_at(&script, 128), 0);
	run_at(&script, 140, VALU);
	assert_contains(end_at(&script, 144).insts, "124 immediate 8/8 @4; 132 valu 8/12 @8");
}

TEST(a_replay_stalls_the_original_and_adds_no_record)
{
	struct script script = launch("buffer_load_dword v0, off, s[0:3], 0\n v_mov_b32 v1, 0\n"
				      "v_mov_b32 v2, 0\n s_endpgm");

	run_at(&script, 120, VMEM);
	run_at(&script, 124, VALU);
	run_at(&script, 400, VMEM_REPLAY);
	run_at(&script, 404, VALU);
	assert_string_equal(end_at(&script, 408).insts,
			    "120 vmem 280/284 @0; 124 valu 0/4 @8; 404 valu 0/4 @c; "
			    "408 message 0/4 @10");
}

TEST(neighbours_in_the_wrong_order_are_swapped)
{
	struct script script = launch("s_mov_b32 s0, 0\n ds_write_b32 v0, v0\n v_mov_b32 v1, 0\n"
				      "s_endpgm");

	run_at(&script, 120, SALU);
	run_at(&script, 124, VALU);
	run_at(&script, 128, LDS);
	assert_string_equal(
		end_at(&script, 132).insts,
		"120 salu 0/4 @0; 128 lds 0/4 @4; 124 valu 0/4 @c; 132 message 0/4 @10");
}

TEST(a_scaled_mfma_takes_the_free_cycles_around_it)
{
	struct script script = launch(
		"s_mov_b32 s0, 0\n .rept 3\n v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], "
		"v[12:19], v[0:3], v20, v21\n .endr\n s_endpgm");

	run_at(&script, 120, SALU);
	run_at(&script, 140, VALU);
	run_at(&script, 160, VALU);
	run_at(&script, 164, VALU);
	assert_string_equal(
		end_at(&script, 168).insts,
		"120 salu 0/4 @0; 136 valu 0/12 @4; 156 valu 0/8 @14; 164 valu 0/4 @24; "
		"168 message 0/4 @34");
}

TEST(the_trap_handler_is_one_record)
{
	struct script script = launch("v_mov_b32 v0, 0\n v_mov_b32 v1, 0\n s_endpgm");

	run_at(&script, 120, VALU);
	run_at(&script, 124, TRAP);
	run_at(&script, 140, SALU);
	script_immediate(script_at(&script, 180), 0);
	run_at(&script, 200, SET_PC);
	script_pc(&script, 0, SCRIPT_BASE + code.entry + 4);
	run_at(&script, 220, VALU);
	assert_string_equal(end_at(&script, 224).insts, "120 valu 0/4 @0; 124 context 0/80 @-; "
							"220 valu 0/4 @4; 224 message 0/4 @8");
}

TEST(a_wave_goes_on_after_a_context_switch)
{
	struct script script = launch("v_mov_b32 v0, 0\n v_mov_b32 v1, 0\n s_endpgm");
	struct transcript got;

	run_at(&script, 120, VALU);
	script_request_save(script_at(&script, 140));
	script_start(script_at(&script, 160), 1, 0, 66);
	run_at(&script, 180, VMEM);
	script_end(script_at(&script, 200), 1, 0);
	script_start(script_at(&script, 900), 1, 0, 68);
	run_at(&script, 960, SET_PC);
	script_pc(&script, 0, SCRIPT_BASE + code.entry + 4);
	run_at(&script, 980, VALU);
	got = end_at(&script, 984);
	assert_string_equal(got.insts, "120 valu 0/4 @0; 160 context 0/804 @-; 980 valu 0/4 @4; "
				       "984 message 0/4 @8");
	assert_string_equal(got.occupancy, "+100 1.0 @0; -992 1.0 @0");
}

TEST(a_cut_off_wave_keeps_its_last_issue)
{
	struct script script = launch("v_mov_b32 v0, 0\n v_mov_b32 v1, 0\n s_endpgm");
	struct transcript got;

	run_at(&script, 120, VALU);
	script_issue(script_at(&script, 140), 0);
	got = script_decode(&script, &code, 1);
	assert_string_equal(got.insts, "120 valu 0/4 @0; 140 unfinished 0/0 @-");
	assert_string_equal(got.waves, "0 100-144");
	assert_int_equal(got.problems, BIT(KFDPROF_ATT_CUT_SHORT));
}

TEST(a_wave_whose_start_is_missing_begins_at_its_first_token)
{
	struct script script = script_begin(9, 0);
	struct transcript got;

	run_at(&script, 120, VALU);
	run_at(&script, 124, SALU);
	script_end(script_at(&script, 140), 1, 0);
	got = script_decode(&script, NULL, 0);
	assert_string_equal(got.insts, "124 salu 0/4 @-");
	assert_string_equal(got.waves, "0 120-140");
}

TEST(a_time_reset_takes_the_time_token_that_follows)
{
	struct script script = script_begin(9, 0);

	for (uint64_t stamp = 5000; stamp <= 9000; stamp += 4000) {
		script_raw(script_at(&script, script.time + 40), 1 << 13, 16);
		script_start(&script, 2, stamp / 4000, 0);
		script_raw(&script, 1 | stamp << 16, 64);
	}
	assert_string_equal(script_decode(&script, NULL, 0).occupancy, "+36 2.1 @-; +4036 2.2 @-");
}

TEST(decoding_stops_at_a_slot_that_does_not_exist)
{
	for (int in_start = 0; in_start <= 1; in_start++) {
		struct script script = script_begin(9, 0);
		struct transcript got;
		size_t good;

		script_start(script_at(&script, 100), 1, 0, 0);
		run_at(&script, 120, VALU);
		good = script_size(&script);
		if (in_start)
			script_start(&script, 1, 12, 0);
		else
			script_inst(&script, 12, VALU);
		run_at(&script, 140, VALU);
		got = script_decode(&script, NULL, 0);
		assert_string_equal(got.insts, "120 valu 0/4 @-");
		assert_int_equal(got.summary.decoded, good);
		assert_int_equal(got.summary.problems[KFDPROF_ATT_GARBLED].offset, good);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stalls_waits_and_barriers_are_timed),
		cmocka_unit_test(a_stalled_endpgm_is_stalled_throughout),
		cmocka_unit_test(a_message_before_a_wait_is_not_a_barrier),
		cmocka_unit_test(a_stall_before_a_wait_goes_to_the_next_instruction),
		cmocka_unit_test(a_replay_stalls_the_original_and_adds_no_record),
		cmocka_unit_test(neighbours_in_the_wrong_order_are_swapped),
		cmocka_unit_test(a_scaled_mfma_takes_the_free_cycles_around_it),
		cmocka_unit_test(the_trap_handler_is_one_record),
		cmocka_unit_test(a_wave_goes_on_after_a_context_switch),
		cmocka_unit_test(a_cut_off_wave_keeps_its_last_issue),
		cmocka_unit_test(a_wave_whose_start_is_missing_begins_at_its_first_token),
		cmocka_unit_test(a_time_reset_takes_the_time_token_that_follows),
		cmocka_unit_test(decoding_stops_at_a_slot_that_does_not_exist),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
