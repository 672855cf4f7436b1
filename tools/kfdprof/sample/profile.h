/* SPDX-License-Identifier: MIT */
/*
 * Samples added up by kernel and by instruction, over all processes, GPUs and reloads. Its size
 * follows the code that was sampled, not the number of samples. Exits when out of memory.
 */
#pragma once

#include <regex.h>

#include <kfdprof/code.h>
#include <kfdprof/disasm.h>
#include <kfdprof/sample.h>

#include "tools/shared/memory.h"

struct tally {
	uint64_t samples;
	uint64_t issued;
	uint64_t stalls[KFDPROF_STALL_REASONS];
};

struct kernel {
	char *symbol; /* first, so that a kernel can be looked up by a pointer to one */
	char *name;
	bool selected;
	struct tally tally;
	char *json; /* for the row writer to keep */
};

struct site {
	uint64_t address;
	const struct kfdprof_symbol *function; /* may be NULL */
	struct kfdprof_source_line source;     /* its file may be NULL */
	char *text;
	struct tally tally;
	char *csv, *json; /* for the row writer to keep */
};

struct program {
	struct kfdprof_code *code;
	struct kfdprof_disasm *disasm;
	uint64_t first;	 /* the address of its first instruction */
	size_t words;	 /* from there to the end of its last */
	uint32_t *sites; /* by word: an index into the profile's sites plus one, or 0 */
};

struct profile {
	bool stochastic;
	const regex_t *filter; /* for kernels; may be NULL */

	struct tally tally;
	struct kfdprof_sample_totals totals;
	uint64_t filtered_out;
	uint32_t textless_target; /* one for which there is no disassembler, or 0 */

	list_of(struct kernel *) kernels;
	void *kernel_tree;
	list_of(struct site) sites;
	list_of(struct program *) programs;
};

void profile_release(struct profile *profile);

/* The program with these bytes, which is added if it is new. NULL and @error if they are bad. */
struct program *profile_program(struct profile *profile, const void *image, size_t size,
				struct kfdprof_error *error);

struct kernel *profile_kernel(struct profile *profile, const char *symbol);

/* NULL if @program has no instruction there. Valid until the next call. */
struct site *profile_site(struct profile *profile, struct program *program, uint64_t address);

void profile_count(struct profile *profile, const struct kfdprof_sample *sample,
		   struct kernel *kernel, struct site *site);

void tally_merge(struct tally *sum, const struct tally *part);
