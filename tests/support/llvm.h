/* SPDX-License-Identifier: MIT */
/* LLVM 22 as the witness for the instruction walker, and as the maker of test code. */
#pragma once

#include "tests/support/test.h"

struct llvm_insn {
	size_t size; /* 0 if LLVM does not know it */
	char text[256];
	char mnemonic[64];
};

/* LLVM alone decides how many of the @size bytes belong to the instruction. */
struct llvm_insn llvm_disassemble(uint32_t target, const void *bytes, size_t size);

/* Walks all the code of a file, asserting that each length is LLVM's. Returns how many there are.
 */
size_t assert_lengths_agree(const char *path);

/* Compiles and links @source, and returns the code object's path. @flags names the language. */
const char *llvm_build(const char *processor, const char *flags, const char *source);
