/* SPDX-License-Identifier: MIT */
/* LLVM or comgr, loaded into the calling process for good. Both crash on some bad code. */
#pragma once

#include <limits.h>

#include <kfdprof/disasm.h>

#include "common/util.h"

#define KP_PRINTER_VARIABLE "KFDPROF_DISASSEMBLER"

struct kp_printer {
	uint32_t target;
	char library[PATH_MAX];
	/* Writes the text of `code` and returns its length in bytes, or 0. */
	size_t (*print)(struct kp_printer *printer);
	const uint8_t *code;
	size_t size;
	char text[KFDPROF_INSN_TEXT_SIZE];
	/* comgr's handle is a struct of one uint64_t, which is passed as a pointer is. */
	void *context;
	size_t (*llvm_print)(void *context, const uint8_t *code, uint64_t size, uint64_t pc,
			     char *text, size_t text_size);
	int (*comgr_print)(void *context, uint64_t address, void *data, uint64_t *size);
};

/* Set `target` first. Returns whether a library knows it. */
bool kp_printer_load(struct kp_printer *printer);

/* The text, valid until the next call; empty if the library does not know the instruction. */
const char *kp_printer_print(struct kp_printer *printer, const uint8_t *code, size_t size);
