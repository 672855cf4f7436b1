// SPDX-License-Identifier: MIT
#include <elf.h>

#include <kfdprof/code.h>

#include "tests/support/llvm.h"
#include "tests/support/rocm.h"

static struct kfdprof_error error;

static struct kfdprof_code *open_code(const char *path)
{
	struct kfdprof_code *code;

	assert_ok(kfdprof_code_open(path, &code, &error), error);
	return code;
}

static const struct kfdprof_symbol *symbol_named(const struct kfdprof_code *code, const char *name)
{
	const struct kfdprof_code_info *info = kfdprof_code_info(code);

	for (size_t i = 0; i < info->symbol_count; i++)
		if (strcmp(info->symbols[i].name, name) == 0)
			return &info->symbols[i];
	fail_msg("no symbol %s", name);
	return NULL;
}

TEST(kernels_and_their_descriptors)
{
	struct kfdprof_code *code = open_code(kernels_path("gfx1250"));
	const struct kfdprof_symbol *saxpy = symbol_named(code, "saxpy");
	struct outcome nm = run_shell("env -u LD_PRELOAD llvm-nm-22 %s", kernels_path("gfx1250"));
	struct kfdprof_insn insn;

	assert_int_equal(kfdprof_code_info(code)->target, 120500);
	assert_contains(nm.out, text_of("%016zx T saxpy\n", (size_t)saxpy->address));
	assert_contains(nm.out, text_of("%016zx R saxpy.kd\n", (size_t)saxpy->descriptor));
	assert_ptr_equal(kfdprof_code_symbol(code, saxpy->address + saxpy->size - 1), saxpy);
	assert_ptr_not_equal(kfdprof_code_symbol(code, saxpy->address + saxpy->size), saxpy);
	assert_null(kfdprof_code_symbol(code, saxpy->descriptor));
	assert_int_equal(kfdprof_code_insn(code, saxpy->address + saxpy->size - 4, &insn), 0);
	assert_int_equal(insn.role, KFDPROF_ROLE_END);
	assert_int_equal(kfdprof_code_insn(code, saxpy->descriptor, &insn), -ENOENT);
	kfdprof_code_close(code);
}

static void compare_lines(const char *path)
{
	struct kfdprof_code *code = open_code(path);
	const struct kfdprof_code_range *text = kfdprof_code_info(code)->ranges;
	struct outcome theirs = run_shell(
		"seq %zu 4 %zu | xargs printf '0x%%x\\n' | env -u LD_PRELOAD llvm-addr2line-22 -e %s",
		(size_t)text->address, (size_t)text->address + text->size - 1, path);
	size_t known = 0;

	for (uint64_t at = text->address; at < text->address + text->size; at += 4) {
		const char *expected = strsep(&theirs.out, "\n");
		struct kfdprof_source_line line;
		int err = kfdprof_code_line(code, at, &line);

		assert_non_null(expected);
		assert_int_equal(err ? 0 : line.line,
				 strtoul(strrchr(expected, ':') + 1, NULL, 10));
		if (!err)
			assert_memory_equal(line.file, expected, strlen(line.file));
		known += !err;
	}
	assert_true(known > 5);
	kfdprof_code_close(code);
}

TEST(source_lines_are_llvms)
{
	static const char source[] = "kernel void twice(global int *x)\n{\n\tx[1] = 2 * x[0];\n}\n";

	compare_lines(kernels_path("gfx942"));
	compare_lines(llvm_build("gfx1100", "-x cl -cl-no-stdinc -O2 -gdwarf-4 -gz", source));
	compare_lines(llvm_build("gfx90a", "-x cl -cl-no-stdinc -O2 -gline-tables-only", source));
}

TEST(labels_without_sizes_and_no_lines)
{
	struct kfdprof_code *code = open_code(llvm_build(
		"gfx9-4-generic", "-x assembler",
		".globl first, second\nfirst: s_nop 0\nlocal: s_nop 1\nsecond: s_endpgm\n"));
	struct kfdprof_source_line line;

	assert_int_equal(kfdprof_code_info(code)->target, 90402);
	assert_int_equal(kfdprof_code_info(code)->symbol_count, 2);
	assert_int_equal(symbol_named(code, "first")->size, 8);
	assert_int_equal(symbol_named(code, "second")->size, 4);
	assert_int_equal(kfdprof_code_line(code, symbol_named(code, "first")->address, &line),
			 -ENOENT);
	kfdprof_code_close(code);
}

TEST(without_sections_the_segments_give_the_code)
{
	struct kfdprof_code *whole = open_code(kernels_path("gfx942")), *bare;
	uint64_t entry = symbol_named(whole, "reduce")->address;
	size_t size, left;
	Elf64_Ehdr *header = (void *)read_whole_file(kernels_path("gfx942"), &size);

	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	assert_ok(kfdprof_code_from_memory(header, size, &bare, &error), error);
	assert_memory_equal(kfdprof_code_bytes(bare, entry, &left),
			    kfdprof_code_bytes(whole, entry, &left), 64);
	assert_null(kfdprof_code_symbol(bare, entry));
	assert_int_equal(kfdprof_code_info(bare)->load_size, kfdprof_code_info(whole)->load_size);
	kfdprof_code_close(bare);
	kfdprof_code_close(whole);
}

static void assert_refused(const char *path, int code, const char *why)
{
	struct kfdprof_code *opened;

	assert_int_equal(kfdprof_code_open(path, &opened, &error), code);
	assert_contains(error.message, path);
	assert_contains(error.message, why);
}

TEST(other_files_are_refused)
{
	const char *folder = scratch_dir(), *path = text_of("%s/file", folder);

	assert_refused(path, -ENOENT, "No such file");
	assert_refused(folder, -EISDIR, "Is a directory");
	assert_refused("/dev/zero", -EINVAL, "not an ELF file");
	assert_refused(hsa_app(), -EINVAL, "not for an AMD GPU");
	write_text_file(path, "");
	assert_refused(path, -EINVAL, "not an ELF file");
	write_text_file(path, "__CLANG_OFFLOAD_BUNDLE__");
	assert_refused(path, -EINVAL, "offload bundle");
	for (size_t size = 10; size < 5000; size *= 4) {
		write_whole_file(path, read_whole_file(kernels_path("gfx942"), NULL), size);
		assert_refused(path, -EINVAL, "cut short");
	}
}

static void use_everything(struct kfdprof_code *code)
{
	const struct kfdprof_code_info *info = kfdprof_code_info(code);
	struct kfdprof_source_line line;
	struct kfdprof_insn insn;
	size_t left;

	for (size_t i = 0; i < info->symbol_count; i++) {
		const struct kfdprof_symbol *symbol = &info->symbols[i];

		assert_ptr_equal(kfdprof_code_symbol(code, symbol->address), symbol);
		assert_non_null(kfdprof_code_bytes(code, symbol->address, &left));
		assert_in_range(symbol->size, 1, left);
		assert_true(strlen(symbol->name) < info->image_size);
		kfdprof_code_insn(code, symbol->address + left - 1, &insn);
		kfdprof_code_line(code, symbol->address, &line);
	}
}

TEST(damaged_files_are_survived)
{
	size_t size, opened = 0;
	const char *image = read_whole_file(kernels_path("gfx942"), &size);
	auto_free uint8_t *damaged = malloc(size);
	uint64_t seed = 4;

	assert_non_null(damaged);
	for (int round = 0; round < 1500; round++) {
		struct kfdprof_code *code;

		memcpy(damaged, image, size);
		/* The headers are at both ends. */
		damaged[random_below(&seed, 600)] = random_next(&seed);
		for (int i = 0; i < 6; i++) {
			damaged[size - 1 - random_below(&seed, 3000)] = random_next(&seed);
			damaged[random_below(&seed, size)] = random_next(&seed);
		}
		if (kfdprof_code_from_memory(damaged, size - round % 2 * round, &code, &error)) {
			assert_int_equal(error.code, -EINVAL);
			continue;
		}
		use_everything(code);
		kfdprof_code_close(code);
		opened++;
	}
	assert_true(opened > 500);
}

TEST(names_are_demangled)
{
	static const char *const names[][2] = {
		{ "saxpy.kd", "saxpy" },
		{ "i", "i" },
		{ "_Zbroken", "_Zbroken" },
		{ "_Z5scalePfPKffj.kd", "scale(float*, float const*, float, unsigned int)" },
		{ "_Z4gemmIDF16_EvPKT_PDF16bS3_",
		  "void gemm<_Float16>(_Float16 const*, __bf16*, __bf16*)" },
		{ "_Z8getDF16_v", "getDF16_()" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		auto_free char *name = kfdprof_demangle(names[i][0]);

		assert_string_equal(name, names[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kernels_and_their_descriptors),
		cmocka_unit_test(source_lines_are_llvms),
		cmocka_unit_test(labels_without_sizes_and_no_lines),
		cmocka_unit_test(without_sections_the_segments_give_the_code),
		cmocka_unit_test(other_files_are_refused),
		cmocka_unit_test(damaged_files_are_survived),
		cmocka_unit_test(names_are_demangled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
