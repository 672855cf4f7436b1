// SPDX-License-Identifier: MIT
#include <kfdprof/disasm.h>

#include <dlfcn.h>
#include <glob.h>
#include <inttypes.h>

#include <kfdprof/target.h>

#include "common/api.h"
#include "libkfdprof/gfx/processor.h"

#define TRIPLE "amdgcn-amd-amdhsa"
#define NEWEST_LLVM 30
#define OLDEST_LLVM 14

struct kfdprof_disasm {
	uint32_t target;
	char *library; /* NULL if there is none */
	/* Writes the text of `code` and returns its length in bytes, or 0. */
	size_t (*print)(struct kfdprof_disasm *disasm);
	uint8_t code[KFDPROF_INSN_MAX_SIZE];
	size_t size;
	char text[KFDPROF_INSN_TEXT_SIZE];
	/* comgr's handle is a struct of one uint64_t, which is passed as a pointer is. */
	void *context;
	void (*dispose)(void *context);
	size_t (*llvm_print)(void *context, uint8_t *code, uint64_t size, uint64_t pc, char *text,
			     size_t text_size);
	int (*comgr_print)(void *context, uint64_t address, void *data, uint64_t *size);
};

static size_t print_with_llvm(struct kfdprof_disasm *disasm)
{
	return disasm->llvm_print(disasm->context, disasm->code, disasm->size, 0, disasm->text,
				  sizeof(disasm->text));
}

static unsigned int llvm_version(void *library)
{
	void (*get_version)(unsigned int *, unsigned int *, unsigned int *) =
		dlsym(library, "LLVMGetVersion");
	unsigned int major = OLDEST_LLVM;

	if (get_version)
		get_version(&major, NULL, NULL);
	else if (dlsym(library, "LLVMPointerTypeIsOpaque"))
		major = 15;
	return major;
}

static bool start_llvm(struct kfdprof_disasm *disasm, void *library, const char *processor)
{
	static const char *const initializers[] = { "LLVMInitializeAMDGPUTargetInfo",
						    "LLVMInitializeAMDGPUTargetMC",
						    "LLVMInitializeAMDGPUDisassembler" };
	void *(*create)(const char *, const char *, void *, int, void *, void *) =
		dlsym(library, "LLVMCreateDisasmCPU");
	unsigned int needed = kp_first_llvm(disasm->target);

	disasm->llvm_print = dlsym(library, "LLVMDisasmInstruction");
	disasm->dispose = dlsym(library, "LLVMDisasmDispose");
	/* LLVM cannot be asked about a processor: it ends the program if it does not know one. */
	if (!create || !disasm->llvm_print || !disasm->dispose || !needed ||
	    llvm_version(library) < needed)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(initializers); i++) {
		void (*initialize)(void) = dlsym(library, initializers[i]);

		if (!initialize)
			return false;
		initialize();
	}
	disasm->context = create(TRIPLE, processor, NULL, 0, NULL, NULL);
	disasm->print = print_with_llvm;
	return disasm->context;
}

static uint64_t comgr_read(uint64_t from, char *to, uint64_t size, void *data)
{
	const struct kfdprof_disasm *disasm = data;

	if (from >= disasm->size)
		return 0;
	size = MIN(size, disasm->size - from);
	memcpy(to, disasm->code + from, size);
	return size;
}

static void comgr_text(const char *text, void *data)
{
	struct kfdprof_disasm *disasm = data;

	snprintf(disasm->text, sizeof(disasm->text), "%s", text);
}

static void comgr_address(uint64_t address unused_arg, void *data unused_arg)
{
}

static size_t print_with_comgr(struct kfdprof_disasm *disasm)
{
	uint64_t size = 0;

	return disasm->comgr_print(disasm->context, 0, disasm, &size) ? 0 : size;
}

static bool start_comgr(struct kfdprof_disasm *disasm, void *library, const char *processor)
{
	int (*create)(const char *, __typeof__(comgr_read) *, __typeof__(comgr_text) *,
		      __typeof__(comgr_address) *, void **) =
		dlsym(library, "amd_comgr_create_disassembly_info");
	char isa[sizeof(TRIPLE "--") + KFDPROF_TARGET_NAME_SIZE];

	disasm->comgr_print = dlsym(library, "amd_comgr_disassemble_instruction");
	disasm->dispose = dlsym(library, "amd_comgr_destroy_disassembly_info");
	disasm->print = print_with_comgr;
	snprintf(isa, sizeof(isa), TRIPLE "--%s", processor);
	return create && disasm->comgr_print && disasm->dispose &&
	       create(isa, comgr_read, comgr_text, comgr_address, &disasm->context) == 0;
}

/* Neither library survives being unloaded. */
static bool try_library(struct kfdprof_disasm *disasm, const char *name)
{
	void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
	char processor[KFDPROF_TARGET_NAME_SIZE];

	if (!library)
		return false;
	kfdprof_target_name(disasm->target, processor);
	if (start_llvm(disasm, library, processor) || start_comgr(disasm, library, processor)) {
		disasm->library = strdup(name);
		if (!disasm->library)
			disasm->dispose(disasm->context);
	}
	dlclose(library);
	return disasm->library;
}

static bool try_system_llvm(struct kfdprof_disasm *disasm)
{
	unsigned int needed = kp_first_llvm(disasm->target);
	char name[32];

	for (unsigned int version = NEWEST_LLVM; needed && version >= needed; version--) {
		if (version >= 18)
			snprintf(name, sizeof(name), "libLLVM.so.%u.1", version);
		else
			snprintf(name, sizeof(name), "libLLVM-%u.so", version);
		if (try_library(disasm, name))
			return true;
	}
	return false;
}

/* The last match first, which is the newest release. */
static bool try_comgr_under(struct kfdprof_disasm *disasm, const char *folders)
{
	auto_free char *pattern = NULL;
	bool found = false;
	glob_t matches;

	if (!folders || asprintf(&pattern, "%s/lib/libamd_comgr.so.[0-9]", folders) < 0 ||
	    glob(pattern, 0, NULL, &matches))
		return false;
	for (size_t i = matches.gl_pathc; !found && i--;)
		found = try_library(disasm, matches.gl_pathv[i]);
	globfree(&matches);
	return found;
}

static bool find_library(struct kfdprof_disasm *disasm)
{
	const char *chosen = secure_getenv("KFDPROF_DISASSEMBLER");

	if (chosen && *chosen)
		return strcmp(chosen, "none") != 0 && try_library(disasm, chosen);
	return try_system_llvm(disasm) || try_comgr_under(disasm, secure_getenv("ROCM_PATH")) ||
	       try_library(disasm, "libamd_comgr.so.3") ||
	       try_library(disasm, "libamd_comgr.so.2") || try_comgr_under(disasm, "/opt/rocm*");
}

int kfdprof_disasm_create(uint32_t target, struct kfdprof_disasm **out, struct kfdprof_error *error)
{
	struct kfdprof_disasm *disasm = calloc(1, sizeof(*disasm));

	if (!disasm)
		return no_memory(error);
	disasm->target = target;
	if (target)
		find_library(disasm);
	*out = disasm;
	return 0;
}

void kfdprof_disasm_destroy(struct kfdprof_disasm *disasm)
{
	if (!disasm)
		return;
	if (disasm->library)
		disasm->dispose(disasm->context);
	free(disasm->library);
	free(disasm);
}

const char *kfdprof_disasm_library(const struct kfdprof_disasm *disasm)
{
	return disasm->library;
}

static void print_words(const struct kfdprof_insn *insn, const uint8_t *bytes, char *text)
{
	text = stpcpy(text, kfdprof_insn_class_name(insn->kind));
	for (size_t at = 0; at < insn->size; at += sizeof(uint32_t)) {
		uint32_t word = 0;

		memcpy(&word, bytes + at, MIN(sizeof(word), insn->size - at));
		text += sprintf(text, " 0x%08" PRIx32, word);
	}
}

/* The disassembler sees one instruction only, and is believed only if it takes all of it. */
static bool print_text(struct kfdprof_disasm *disasm, const void *bytes, size_t size, char *text)
{
	const char *start;
	size_t length;

	memcpy(disasm->code, bytes, size);
	disasm->size = size;
	disasm->text[0] = '\0';
	if (disasm->print(disasm) != size)
		return false;
	start = disasm->text + strspn(disasm->text, " \t");
	length = strcspn(start, "\n");
	while (length && start[length - 1] == ' ')
		length--;
	*(char *)mempcpy(text, start, length) = '\0';
	return length;
}

size_t kfdprof_disasm_text(struct kfdprof_disasm *disasm, const void *bytes, size_t size,
			   char text[KFDPROF_INSN_TEXT_SIZE])
{
	struct kfdprof_insn insn = { .size = MIN(size, 4), .kind = KFDPROF_INSN_UNKNOWN };

	kfdprof_insn_decode(disasm->target, bytes, size, &insn);
	if (!disasm->library || insn.kind == KFDPROF_INSN_UNKNOWN ||
	    !print_text(disasm, bytes, insn.size, text))
		print_words(&insn, bytes, text);
	return insn.size;
}
