// SPDX-License-Identifier: MIT
#include "libkfdprof/code/printer.h"

#include <dlfcn.h>
#include <glob.h>

#include <kfdprof/target.h>

#include "libkfdprof/gfx/processor.h"

#define TRIPLE "amdgcn-amd-amdhsa"
#define NEWEST_LLVM 30
#define OLDEST_LLVM 14

static size_t print_with_llvm(struct kp_printer *printer)
{
	return printer->llvm_print(printer->context, printer->code, printer->size, 0, printer->text,
				   sizeof(printer->text));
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

static bool start_llvm(struct kp_printer *printer, void *library, const char *processor)
{
	static const char *const initializers[] = { "LLVMInitializeAMDGPUTargetInfo",
						    "LLVMInitializeAMDGPUTargetMC",
						    "LLVMInitializeAMDGPUDisassembler" };
	void *(*create)(const char *, const char *, void *, int, void *, void *) =
		dlsym(library, "LLVMCreateDisasmCPU");
	unsigned int needed = kp_first_llvm(printer->target);

	printer->llvm_print = dlsym(library, "LLVMDisasmInstruction");
	/* LLVM cannot be asked about a processor: it ends the program if it does not know one. */
	if (!create || !printer->llvm_print || !needed || llvm_version(library) < needed)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(initializers); i++) {
		void (*initialize)(void) = dlsym(library, initializers[i]);

		if (!initialize)
			return false;
		initialize();
	}
	printer->context = create(TRIPLE, processor, NULL, 0, NULL, NULL);
	printer->print = print_with_llvm;
	return printer->context;
}

static uint64_t comgr_read(uint64_t from, char *to, uint64_t size, void *data)
{
	const struct kp_printer *printer = data;

	if (from >= printer->size)
		return 0;
	size = MIN(size, printer->size - from);
	memcpy(to, printer->code + from, size);
	return size;
}

static void comgr_text(const char *text, void *data)
{
	struct kp_printer *printer = data;

	snprintf(printer->text, sizeof(printer->text), "%s", text);
}

static void comgr_address(uint64_t address unused_arg, void *data unused_arg)
{
}

static size_t print_with_comgr(struct kp_printer *printer)
{
	uint64_t size = 0;

	return printer->comgr_print(printer->context, 0, printer, &size) ? 0 : size;
}

static bool start_comgr(struct kp_printer *printer, void *library, const char *processor)
{
	int (*create)(const char *, __typeof__(comgr_read) *, __typeof__(comgr_text) *,
		      __typeof__(comgr_address) *, void **) =
		dlsym(library, "amd_comgr_create_disassembly_info");
	char isa[sizeof(TRIPLE "--") + KFDPROF_TARGET_NAME_SIZE];

	printer->comgr_print = dlsym(library, "amd_comgr_disassemble_instruction");
	printer->print = print_with_comgr;
	snprintf(isa, sizeof(isa), TRIPLE "--%s", processor);
	return create && printer->comgr_print &&
	       create(isa, comgr_read, comgr_text, comgr_address, &printer->context) == 0;
}

static bool try_library(struct kp_printer *printer, const char *name)
{
	void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
	char processor[KFDPROF_TARGET_NAME_SIZE];

	kfdprof_target_name(printer->target, processor);
	snprintf(printer->library, sizeof(printer->library), "%s", name);
	return library && (start_llvm(printer, library, processor) ||
			   start_comgr(printer, library, processor));
}

static bool try_system_llvm(struct kp_printer *printer)
{
	unsigned int needed = kp_first_llvm(printer->target);
	char name[32];

	for (unsigned int version = NEWEST_LLVM; needed && version >= needed; version--) {
		if (version >= 18)
			snprintf(name, sizeof(name), "libLLVM.so.%u.1", version);
		else
			snprintf(name, sizeof(name), "libLLVM-%u.so", version);
		if (try_library(printer, name))
			return true;
	}
	return false;
}

/* The last match first, which is the newest release. */
static bool try_comgr_under(struct kp_printer *printer, const char *folders)
{
	auto_free char *pattern = NULL;
	bool found = false;
	glob_t matches;

	if (!folders || asprintf(&pattern, "%s/lib/libamd_comgr.so.[0-9]", folders) < 0 ||
	    glob(pattern, 0, NULL, &matches))
		return false;
	for (size_t i = matches.gl_pathc; !found && i--;)
		found = try_library(printer, matches.gl_pathv[i]);
	globfree(&matches);
	return found;
}

bool kp_printer_load(struct kp_printer *printer)
{
	const char *chosen = secure_getenv(KP_PRINTER_VARIABLE);

	if (chosen && *chosen)
		return try_library(printer, chosen);
	return try_system_llvm(printer) || try_comgr_under(printer, secure_getenv("ROCM_PATH")) ||
	       try_library(printer, "libamd_comgr.so.3") ||
	       try_library(printer, "libamd_comgr.so.2") || try_comgr_under(printer, "/opt/rocm*");
}

/* The library sees one instruction only, and is believed only if it takes all of it. */
const char *kp_printer_print(struct kp_printer *printer, const uint8_t *code, size_t size)
{
	char *start, *end;

	printer->code = code;
	printer->size = size;
	printer->text[0] = '\0';
	if (printer->print(printer) != size)
		return "";
	start = printer->text + strspn(printer->text, " \t");
	end = strchrnul(start, '\n');
	while (end > start && end[-1] == ' ')
		end--;
	*end = '\0';
	return start;
}
