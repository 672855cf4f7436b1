// SPDX-License-Identifier: MIT
/* What waits wait for. The numbers are places in the straight code, from 0. */
#include "tests/support/att_script.h"

static const char *waits_of(unsigned int gfx, const char *processor, const char *source)
{
	struct script_code code = script_assemble(processor, text_of("%s\n s_endpgm", source));
	struct script script = script_launch(gfx, 0, &code);
	struct transcript got;

	script_walk(&script, 0, &code);
	got = script_decode(&script, &code, 1);
	assert_int_equal(got.problems, 0);
	return got.waits;
}

TEST(gfx9_releases_in_order_unless_scalar_or_flat_is_outstanding)
{
	assert_string_equal(waits_of(9, "gfx942",
				     "global_load_dword v0, v[2:3], off\n"
				     "global_store_dword v[2:3], v1, off\n"
				     "buffer_load_dword v4, off, s[0:3], 0\n"
				     "s_waitcnt vmcnt(1)\n"
				     "ds_read_b32 v5, v0\n"
				     "s_buffer_load_dword s4, s[0:3], 0\n"
				     "s_waitcnt lgkmcnt(1)\n"
				     "s_waitcnt lgkmcnt(0)\n"
				     "flat_load_dword v6, v[2:3]\n"
				     "s_waitcnt vmcnt(1)\n"
				     "s_waitcnt vmcnt(0) lgkmcnt(0)"),
			    "3 vmcnt 0,1; 7 lgkmcnt 4,5; 10 lgkmcnt 8; 10 vmcnt 2");
}

TEST(gfx10_counts_stores_and_silent_atomics_apart)
{
	assert_string_equal(waits_of(10, "gfx1030",
				     "global_store_dword v[2:3], v1, off\n"
				     "global_atomic_add v[2:3], v1, off\n"
				     "global_atomic_add v0, v[2:3], v1, off glc\n"
				     "image_load v[4:7], v0, s[0:7] dmask:0xf dim:SQ_RSRC_IMG_1D\n"
				     "s_waitcnt_vscnt null, 1\n"
				     "s_waitcnt vmcnt(0)\n"
				     "s_waitcnt_vscnt null, 0"),
			    "4 vscnt 0; 5 vmcnt 2,3; 6 vscnt 1");
}

TEST(gfx11_counts_a_returning_message_twice_and_releases_a_lone_flat_store)
{
	assert_string_equal(waits_of(11, "gfx1100",
				     "s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_REALTIME)\n"
				     "ds_load_b32 v0, v1\n"
				     "s_waitcnt lgkmcnt(1)\n"
				     "s_waitcnt lgkmcnt(0)\n"
				     "flat_store_b32 v[2:3], v0\n"
				     "s_waitcnt lgkmcnt(0)"),
			    "2 lgkmcnt 0,0; 3 lgkmcnt 1; 5 lgkmcnt 4");
}

TEST(gfx12_splits_combined_waits_and_idle_takes_everything)
{
	assert_string_equal(
		waits_of(12, "gfx1200",
			 ".rept 3\n global_load_b32 v0, v[2:3], off\n ds_load_b32 v1, v4\n .endr\n"
			 "s_wait_loadcnt_dscnt 0x201\n"
			 "global_store_b32 v[2:3], v0, off\n"
			 "global_wb\n"
			 "s_wait_storecnt_dscnt 0x100\n"
			 "image_sample v[4:7], v0, s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_1D\n"
			 "s_wait_samplecnt 0\n"
			 "s_prefetch_data s[0:1], 0, null, 1\n"
			 "s_load_b32 s0, s[0:1], 0\n"
			 "flat_load_b32 v0, v[2:3]\n"
			 "s_wait_idle"),
		"6 loadcnt 0; 6 dscnt 1,3; 9 storecnt 7; 9 dscnt 5; 11 samplecnt 10; "
		"15 kmcnt 13; 15 storecnt 8; 15 loadcnt 14,2,4");
}

TEST(gfx1250_has_async_tensor_and_translation_counters)
{
	assert_string_equal(waits_of(1250, "gfx1250",
				     "global_load_async_to_lds_b32 v1, v[2:3], off\n"
				     "global_store_async_from_lds_b32 v[2:3], v1, off\n"
				     "cluster_load_async_to_lds_b32 v1, v[2:3], off\n"
				     "tensor_load_to_lds s[0:3], s[4:11]\n"
				     "tensor_store_from_lds s[0:3], s[4:11]\n"
				     "cluster_load_b32 v0, v[2:3], off\n"
				     "global_prefetch_b8 v[2:3], off\n"
				     "s_wait_asynccnt 2\n"
				     "s_wait_xcnt 1\n"
				     "s_wait_tensorcnt 1\n"
				     "s_wait_loadcnt 0\n"
				     "s_wait_xcnt 0\n"
				     "s_wait_idle"),
			    "7 asynccnt 0; 8 xcnt 1,2; 9 tensorcnt 3; 10 loadcnt 5; "
			    "12 tensorcnt 4; 12 asynccnt 1,2");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gfx9_releases_in_order_unless_scalar_or_flat_is_outstanding),
		cmocka_unit_test(gfx10_counts_stores_and_silent_atomics_apart),
		cmocka_unit_test(
			gfx11_counts_a_returning_message_twice_and_releases_a_lone_flat_store),
		cmocka_unit_test(gfx12_splits_combined_waits_and_idle_takes_everything),
		cmocka_unit_test(gfx1250_has_async_tensor_and_translation_counters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
