// SPDX-License-Identifier: MIT
/* Lists a code object: each instruction's address, class, text and source line. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <kfdprof/code.h>
#include <kfdprof/disasm.h>

static void list_function(struct kfdprof_code *code, struct kfdprof_disasm *disasm,
			  const struct kfdprof_symbol *symbol)
{
	char *name = kfdprof_demangle(symbol->name), text[KFDPROF_INSN_TEXT_SIZE];
	struct kfdprof_source_line source;
	struct kfdprof_insn insn;

	printf("%s:\n", name ? name : symbol->name);
	free(name);
	for (uint64_t at = symbol->address;
	     at < symbol->address + symbol->size && !kfdprof_code_insn(code, at, &insn);
	     at += insn.size) {
		size_t size;
		const uint8_t *bytes = kfdprof_code_bytes(code, at, &size);

		kfdprof_disasm_text(disasm, bytes, size, text);
		printf("%8" PRIx64 "  %-9s  %s", at, kfdprof_insn_class_name(insn.kind), text);
		if (!kfdprof_code_line(code, at, &source))
			printf("  ; %s:%" PRIu32, source.file, source.line);
		putchar('\n');
	}
}

int main(int argc, char **argv)
{
	const struct kfdprof_code_info *info;
	struct kfdprof_disasm *disasm;
	struct kfdprof_error error;
	struct kfdprof_code *code;

	if (argc != 2)
		errx(2, "usage: list_code FILE");
	if (kfdprof_code_open(argv[1], &code, &error))
		errx(1, "%s", error.message);
	info = kfdprof_code_info(code);
	if (kfdprof_disasm_create(info->target, &disasm, &error))
		errx(1, "%s", error.message);
	for (size_t i = 0; i < info->symbol_count; i++)
		list_function(code, disasm, &info->symbols[i]);
	kfdprof_disasm_destroy(disasm);
	kfdprof_code_close(code);
	return 0;
}
