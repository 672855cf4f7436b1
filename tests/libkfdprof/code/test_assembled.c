// SPDX-License-Identifier: MIT
/* The walker on code that LLVM has assembled or compiled. */
#include <kfdprof/code.h>

#include "tests/libkfdprof/code/mnemonic.h"
#include "tests/support/rocm.h"

static size_t check_with_text(const char *path)
{
	const struct kfdprof_code_info *info;
	const struct kfdprof_code_range *text;
	struct kfdprof_insn ours, theirs;
	struct kfdprof_error error;
	struct kfdprof_code *code;

	assert_ok(kfdprof_code_open(path, &code, &error), error);
	info = kfdprof_code_info(code);
	text = info->ranges;
	for (size_t at = 0; at < text->size; at += ours.size) {
		struct llvm_insn llvm =
			llvm_disassemble(info->target, text->bytes + at, text->size - at);

		theirs = expect_from_text(info->target, &llvm);
		assert_int_equal(kfdprof_code_insn(code, text->address + at, &ours), 0);
		if (memcmp(&ours, &theirs, sizeof(ours)) != 0)
			fail_msg("%s: the walker is wrong about %s", path, llvm.text);
	}
	kfdprof_code_close(code);
	return assert_lengths_agree(path);
}

TEST(gfx1250_assembly)
{
	const char *source = read_whole_file(source_path("tests/libkfdprof/code/gfx1250.s"), NULL);

	assert_int_equal(check_with_text(llvm_build("gfx1250", "-x assembler", source)), 49);
}

/* LLVM cannot find the opcodes of these by trial: some of their bits are fixed. */
TEST(cache_controls_and_scaled_matrices)
{
	static const char *const programs[][2] = {
		{ "gfx950",
		  "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[20:23], v24, v25\n"
		  "v_mfma_ld_scale_b32 v0, v1\nv_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, a[0:3]\n"
		  "buffer_wbl2 sc1\nbuffer_inv sc0 sc1\nglobal_load_lds_dwordx4 v[2:3], off\n" },
		{ "gfx900", "buffer_store_lds_dword s[4:7], s8 lds\nexp mrt0 v0, v0, v0, v0\n" },
		{ "gfx1030",
		  "s_waitcnt_vscnt null, 5\nbuffer_gl0_inv\n"
		  "image_sample v[0:3], [v4, v6, v8], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_3D\n" },
		{ "gfx1100",
		  "s_waitcnt_vscnt null, 5\nlds_param_load v1, attr0.x\ns_sendmsg_rtn_b32 s0, 128\n" },
		{ "gfx1200",
		  "global_inv\nglobal_wb\nglobal_wbinv\nds_param_load v1, attr0.x\n"
		  "global_atomic_ordered_add_b64 v0, v[2:3], s[0:1]\ns_waitcnt vmcnt(3)\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		assert_true(check_with_text(llvm_build(programs[i][0], "-x assembler",
						       programs[i][1])) > 1);
}

TEST(compiled_kernels)
{
	static const char *const targets[] = { "gfx90a",  "gfx942",  "gfx950", "gfx1030",
					       "gfx1100", "gfx1201", "gfx1250" };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		assert_true(check_with_text(kernels_path(targets[i])) > 100);
}

TEST(short_and_unknown_input)
{
	static const uint32_t with_literal[] = { 0xbe8000ff, 1234 }, nothing = 0xfc000000;
	struct kfdprof_insn insn;

	assert_int_equal(kfdprof_insn_decode(90402, with_literal, 8, &insn), 0);
	for (size_t size = 0; size < 8; size++)
		assert_int_equal(kfdprof_insn_decode(90402, with_literal, size, &insn), -ENODATA);
	assert_int_equal(kfdprof_insn_decode(130000, with_literal, 8, &insn), -EOPNOTSUPP);
	assert_int_equal(kfdprof_insn_decode(90402, &nothing, 4, &insn), 0);
	assert_string_equal(kfdprof_insn_class_name(insn.kind), "unknown");
	assert_int_equal(insn.size, 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gfx1250_assembly),
		cmocka_unit_test(cache_controls_and_scaled_matrices),
		cmocka_unit_test(compiled_kernels),
		cmocka_unit_test(short_and_unknown_input),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
