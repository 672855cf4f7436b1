/* SPDX-License-Identifier: MIT */
/*
 * Code objects: the ELF files that hold GPU code. An address here is an ELF virtual address, which
 * is the GPU address less the load address. A code object may be used from any number of threads,
 * and what it returns lives as long as it does.
 */
#ifndef KFDPROF_CODE_H
#define KFDPROF_CODE_H

#include <stdbool.h>

#include <kfdprof/error.h>
#include <kfdprof/insn.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kfdprof_code;

/** A stretch of executable bytes. */
struct kfdprof_code_range {
	uint64_t address;
	size_t size;
	const uint8_t *bytes;
};

/** A function or a kernel. */
struct kfdprof_symbol {
	const char *name; /* as in the file; see kfdprof_demangle() */
	uint64_t address;
	uint64_t size;	     /* up to the next symbol where the file gives none */
	uint64_t descriptor; /* the address of a kernel's descriptor; 0 for other functions */
};

/** Owned by the code object; grows at the end. Both arrays are in address order. */
struct kfdprof_code_info {
	uint32_t target;    /* a generic one reads as its family's first; 0 if unknown */
	uint64_t load_size; /* where the last loadable segment ends */
	const void *image;  /* the whole file */
	size_t image_size;
	const struct kfdprof_code_range *ranges;
	size_t range_count;
	const struct kfdprof_symbol *symbols;
	size_t symbol_count;
};

/**
 * kfdprof_code_open() - read a code object from a file
 * @out: release with kfdprof_code_close()
 *
 * Return: 0; -EINVAL if it is not a sound AMD GPU ELF file; otherwise a negative errno.
 */
int kfdprof_code_open(const char *path, struct kfdprof_code **out, struct kfdprof_error *error);

/** kfdprof_code_from_memory() - the same from a file's bytes, which are copied */
int kfdprof_code_from_memory(const void *image, size_t size, struct kfdprof_code **out,
			     struct kfdprof_error *error);

/** kfdprof_code_close() - NULL is harmless */
void kfdprof_code_close(struct kfdprof_code *code);

const struct kfdprof_code_info *kfdprof_code_info(const struct kfdprof_code *code);

/** kfdprof_code_bytes() - the code at @address, and in @size how much follows; NULL if none */
const uint8_t *kfdprof_code_bytes(const struct kfdprof_code *code, uint64_t address, size_t *size);

/**
 * kfdprof_code_insn() - decode the instruction at @address
 *
 * Return: 0; -ENOENT if there is no code there; otherwise as kfdprof_insn_decode().
 */
int kfdprof_code_insn(const struct kfdprof_code *code, uint64_t address, struct kfdprof_insn *insn);

/** kfdprof_code_symbol() - the function that contains @address, or NULL */
const struct kfdprof_symbol *kfdprof_code_symbol(const struct kfdprof_code *code, uint64_t address);

struct kfdprof_source_line {
	const char *file;
	uint32_t line;
	uint32_t column; /* 0 if unknown */
};

/**
 * kfdprof_code_line() - where in the source @address comes from. The first call reads the DWARF.
 *
 * Return: 0; -ENOENT if the file does not say; -ENOMEM.
 */
int kfdprof_code_line(struct kfdprof_code *code, uint64_t address,
		      struct kfdprof_source_line *line);

/**
 * kfdprof_demangle() - a symbol's name as its author wrote it, without a descriptor's ".kd"
 *
 * Return: a string for the caller to free(), equal to @name if that is not mangled; NULL if out
 * of memory.
 */
char *kfdprof_demangle(const char *name);

#ifdef __cplusplus
}
#endif
#endif
