// SPDX-License-Identifier: MIT
#include "tests/support/llvm.h"

#include <dlfcn.h>

#include <kfdprof/code.h>
#include <kfdprof/target.h>

static void *llvm_function(const char *name)
{
	static void *library;
	void *function;

	if (!library)
		library = dlopen("libLLVM.so.22.1", RTLD_LAZY);
	function = library ? dlsym(library, name) : NULL;
	if (!function)
		fail_msg("LLVM 22 is needed: %s", dlerror());
	return function;
}

static void *context_for(uint32_t target)
{
	static uint32_t current;
	static void *context;
	char name[KFDPROF_TARGET_NAME_SIZE];
	void *(*create)(const char *, const char *, void *, int, void *, void *);

	if (target == current)
		return context;
	((void (*)(void))llvm_function("LLVMInitializeAMDGPUTargetInfo"))();
	((void (*)(void))llvm_function("LLVMInitializeAMDGPUTargetMC"))();
	((void (*)(void))llvm_function("LLVMInitializeAMDGPUDisassembler"))();
	if (context)
		((void (*)(void *))llvm_function("LLVMDisasmDispose"))(context);
	create = llvm_function("LLVMCreateDisasmCPU");
	context =
		create("amdgcn-amd-amdhsa", kfdprof_target_name(target, name), NULL, 0, NULL, NULL);
	current = target;
	return context;
}

struct llvm_insn llvm_disassemble(uint32_t target, const void *bytes, size_t size)
{
	static size_t (*disassemble)(void *, const void *, uint64_t, uint64_t, char *, size_t);
	struct llvm_insn insn = { 0 };
	char text[sizeof(insn.text)] = "";

	if (!disassemble)
		disassemble = llvm_function("LLVMDisasmInstruction");
	insn.size = disassemble(context_for(target), bytes, size, 0, text, sizeof(text));
	if (insn.size) {
		*(strstr(text, " ;") ?: strchr(text, '\0')) = '\0';
		snprintf(insn.text, sizeof(insn.text), "%s", text + strspn(text, " \t"));
		sscanf(insn.text, "%63s", insn.mnemonic);
	}
	return insn;
}

static size_t check_range(uint32_t target, const struct kfdprof_code_range *range)
{
	struct kfdprof_insn insn;
	size_t count = 0;

	for (size_t at = 0; at < range->size; at += insn.size) {
		struct llvm_insn llvm =
			llvm_disassemble(target, range->bytes + at, range->size - at);

		assert_int_equal(
			kfdprof_insn_decode(target, range->bytes + at, range->size - at, &insn), 0);
		if (insn.size != llvm.size)
			fail_msg("at %#zx we have %d bytes, LLVM %zu: %s",
				 (size_t)range->address + at, insn.size, llvm.size, llvm.text);
		count++;
	}
	return count;
}

size_t assert_lengths_agree(const char *path)
{
	const struct kfdprof_code_info *info;
	struct kfdprof_error error;
	struct kfdprof_code *code;
	size_t count = 0;

	assert_ok(kfdprof_code_open(path, &code, &error), error);
	info = kfdprof_code_info(code);
	for (size_t i = 0; i < info->range_count; i++)
		count += check_range(info->target, &info->ranges[i]);
	kfdprof_code_close(code);
	return count;
}

const char *llvm_build(const char *processor, const char *flags, const char *source)
{
	const char *folder = scratch_dir();
	struct outcome built;

	write_text_file(text_of("%s/kernel.src", folder), source);
	built = run_shell(
		"cd %s && env -u LD_PRELOAD clang-22 -target amdgcn-amd-amdhsa -mcpu=%s -nogpulib %s kernel.src -o code.hsaco",
		folder, processor, flags);
	assert_exit(built, 0);
	return text_of("%s/code.hsaco", folder);
}
