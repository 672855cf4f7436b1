/* SPDX-License-Identifier: MIT */
/* Instructions with their costs, summed over traces, and their text. */
#pragma once

#include <kfdprof/disasm.h>

#include "tools/kfdprof/decode/decoded.h"

#define LISTING_CACHE 4096

struct line {
	struct kfdprof_att_pc pc;
	struct kfdprof_att_cost cost;
	const struct kfdprof_symbol *heading; /* set on the line that names a function */
	size_t number;
};

/* Zero it, but for `whole_functions`. */
struct listing {
	bool whole_functions; /* when one instruction is needed, add all that its function has */
	list_of(struct line *) lines; /* by number, which is the order they were added in */
	struct kfdprof_att_cost unstitched[KFDPROF_ATT_CATEGORIES];
	void *tree;
	struct line *cache[LISTING_CACHE];
	struct kfdprof_disasm *disasm;
	uint32_t disasm_target;
};

struct line *listing_line(struct listing *listing, const struct kfdprof_att_pc *pc);
void listing_add_costs(struct listing *listing, const struct decoded *decoded);

/* Orders `lines` by code object and address. Their numbers stay. */
void listing_sort(struct listing *listing);

/* Leaves it empty, and ready for more. */
void listing_clear(struct listing *listing);
void listing_free(struct listing *listing);

/* The instruction, or "; " and the symbol. To be freed. */
char *line_text(struct listing *listing, const struct line *line);

/* FILE:LINE or nothing; for a heading, the name if demangling changes it. To be freed. */
char *line_source(const struct line *line);

/* The file alone, or NULL. */
const char *line_file(const struct line *line);
