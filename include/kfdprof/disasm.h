/* SPDX-License-Identifier: MIT */
/*
 * Instruction text, for display. It comes from the newest LLVM or comgr that is installed and
 * knows the target. That is loaded into a child process, since a program may have its own copy,
 * and since both crash on some malformed instructions.
 */
#ifndef KFDPROF_DISASM_H
#define KFDPROF_DISASM_H

#include <kfdprof/error.h>
#include <kfdprof/insn.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KFDPROF_INSN_TEXT_SIZE 256

/** For one thread at a time, in the process that created it. */
struct kfdprof_disasm;

/**
 * kfdprof_disasm_create() - prepare to show one target's instructions
 * @out: release with kfdprof_disasm_destroy()
 *
 * The environment variable KFDPROF_DISASSEMBLER names the library to use, or is "none". The
 * child lasts until the destroy: a program that waits for all its children must do that first.
 *
 * Return: 0, also when there is no disassembler or @target is unknown; else a negative errno.
 */
int kfdprof_disasm_create(uint32_t target, struct kfdprof_disasm **out,
			  struct kfdprof_error *error);

/** kfdprof_disasm_destroy() - NULL is harmless */
void kfdprof_disasm_destroy(struct kfdprof_disasm *disasm);

/** kfdprof_disasm_library() - the library that gives the text, or NULL if none does */
const char *kfdprof_disasm_library(const struct kfdprof_disasm *disasm);

/**
 * kfdprof_disasm_text() - the instruction at @bytes, such as "s_waitcnt lgkmcnt(0)"
 * @size: how many bytes may be read
 *
 * An instruction that the disassembler does not know is shown as its class and its words, such as
 * "valu 0xd2340001 0x04120702".
 *
 * Return: its length by the walker, so that a listing stays in step; 0 only if @size is 0.
 */
size_t kfdprof_disasm_text(struct kfdprof_disasm *disasm, const void *bytes, size_t size,
			   char text[KFDPROF_INSN_TEXT_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
