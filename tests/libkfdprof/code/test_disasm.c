// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <glob.h>
#include <signal.h>
#include <sys/wait.h>

#include <kfdprof/code.h>
#include <kfdprof/disasm.h>

#include "tests/support/llvm.h"
#include "tests/support/rocm.h"

static const uint32_t waitcnt = 0xbf8cc07f;
static char text[KFDPROF_INSN_TEXT_SIZE];

/* @library is a value for KFDPROF_DISASSEMBLER. */
static struct kfdprof_disasm *create(uint32_t target, const char *library)
{
	struct kfdprof_disasm *disasm;
	struct kfdprof_error error;

	setenv("KFDPROF_DISASSEMBLER", library, 1);
	assert_ok(kfdprof_disasm_create(target, &disasm, &error), error);
	return disasm;
}

static void assert_text(struct kfdprof_disasm *disasm, const void *bytes, size_t size,
			const char *expected)
{
	assert_int_equal(kfdprof_disasm_text(disasm, bytes, size, text), size);
	assert_string_equal(text, expected);
}

TEST(the_library_stays_out_of_this_process)
{
	struct kfdprof_disasm *first = create(90402, ""), *second = create(120500, "");

	assert_contains(kfdprof_disasm_library(first), "LLVM");
	assert_text(first, &waitcnt, 4, "s_waitcnt lgkmcnt(0)");
	assert_text(second, &(uint32_t){ 0xbfcb0001 }, 4, "s_wait_tensorcnt 0x1");
	assert_null(dlopen(kfdprof_disasm_library(first), RTLD_LAZY | RTLD_NOLOAD));
	kfdprof_disasm_destroy(first);
	kfdprof_disasm_destroy(second);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

/* The server is the only child. */
static void signal_server(int number)
{
	const char *children = text_of("/proc/self/task/%d/children", getpid());

	assert_int_equal(kill(strtol(read_whole_file(children, NULL), NULL, 10) ?: INT_MAX, number),
			 0);
}

TEST(the_program_may_fork_and_the_server_may_stop_or_die)
{
	struct kfdprof_disasm *disasm = create(90402, "");
	pid_t copy = fork();

	if (!copy) {
		kfdprof_disasm_destroy(disasm);
		_exit(0);
	}
	assert_int_equal(waitpid(copy, NULL, 0), copy);
	signal_server(SIGINT);
	assert_text(disasm, &waitcnt, 4, "s_waitcnt lgkmcnt(0)");
	signal_server(SIGSTOP);
	kfdprof_disasm_destroy(disasm);

	disasm = create(90402, "");
	signal_server(SIGKILL);
	assert_true(wait(NULL) > 0);
	assert_text(disasm, &waitcnt, 4, "immediate 0xbf8cc07f");
	kfdprof_disasm_destroy(disasm);
}

TEST(listings_with_jumps_match_llvm)
{
	struct kfdprof_disasm *disasm = create(90500, "");
	const struct kfdprof_code_range *range;
	struct kfdprof_error error;
	struct kfdprof_code *code;
	uint64_t seed = 6;

	assert_ok(kfdprof_code_open(kernels_path("gfx950"), &code, &error), error);
	range = kfdprof_code_info(code)->ranges;
	for (size_t at = 0, size; at < range->size; at += size) {
		struct llvm_insn llvm =
			llvm_disassemble(90500, range->bytes + at, range->size - at);

		size = kfdprof_disasm_text(disasm, range->bytes + at, range->size - at, text);
		assert_int_equal(size, llvm.size);
		assert_memory_equal(text, llvm.text, strlen(text));
		assert_true(strlen(text) >= strlen(llvm.mnemonic));
		if (!random_below(&seed, 200))
			assert_text(disasm, &waitcnt, 4, "s_waitcnt lgkmcnt(0)");
	}
	kfdprof_code_close(code);
	kfdprof_disasm_destroy(disasm);
}

TEST(what_llvm_does_not_know_or_crashes_on_is_shown_raw)
{
	static const uint32_t bad_select[] = { 0x452d74f9, 0xc750b73a },
			      gfx950[] = { 0xd2340001, 0x04120702 };
	struct kfdprof_disasm *disasm = create(90402, "");

	assert_text(disasm, gfx950, 8, "valu 0xd2340001 0x04120702");
	/* Valgrind would report LLVM's crash. */
	if (!getenv("TEST_WRAPPER"))
		assert_text(disasm, bad_select, 8, "valu 0x452d74f9 0xc750b73a");
	assert_text(disasm, gfx950, 4, "unknown 0xd2340001");
	assert_text(disasm, gfx950, 3, "unknown 0x00340001");
	assert_text(disasm, gfx950, 0, "unknown");
	assert_text(disasm, &waitcnt, 4, "s_waitcnt lgkmcnt(0)");
	kfdprof_disasm_destroy(disasm);
}

TEST(without_a_library_the_class_and_words_are_shown)
{
	static const char *const libraries[] = { "none", "no-such-library.so", "libm.so.6" };
	struct kfdprof_disasm *disasm;

	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++) {
		disasm = create(90402, libraries[i]);
		assert_null(kfdprof_disasm_library(disasm));
		assert_text(disasm, &waitcnt, 4, "immediate 0xbf8cc07f");
		kfdprof_disasm_destroy(disasm);
	}
	disasm = create(130000, "");
	assert_text(disasm, &waitcnt, 4, "unknown 0xbf8cc07f");
	kfdprof_disasm_destroy(disasm);
}

/* ROCm 6.3's comgr, and the LLVM 19 under it, know gfx942 and abort on gfx950. */
TEST(an_older_comgr_or_llvm_is_used_where_it_knows_the_target)
{
	const char *rocm = getenv("TEST_ROCM") ?: "";
	glob_t found;

	if (rocr_version() > ROCR_OF_ROCM_6_3)
		return;
	if (glob(text_of("%s/lib/lib{amd_comgr.so.2,LLVM.so.19.1}", rocm), GLOB_BRACE, NULL,
		 &found))
		skip_because("needs ROCm 6.3");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct kfdprof_disasm *old = create(90402, found.gl_pathv[i]);
		struct kfdprof_disasm *new = create(90500, found.gl_pathv[i]);

		assert_text(old, &waitcnt, 4, "s_waitcnt lgkmcnt(0)");
		assert_text(new, &waitcnt, 4, "immediate 0xbf8cc07f");
		kfdprof_disasm_destroy(old);
		kfdprof_disasm_destroy(new);
	}
	globfree(&found);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_library_stays_out_of_this_process),
		cmocka_unit_test(the_program_may_fork_and_the_server_may_stop_or_die),
		cmocka_unit_test(listings_with_jumps_match_llvm),
		cmocka_unit_test(what_llvm_does_not_know_or_crashes_on_is_shown_raw),
		cmocka_unit_test(without_a_library_the_class_and_words_are_shown),
		cmocka_unit_test(an_older_comgr_or_llvm_is_used_where_it_knows_the_target),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
