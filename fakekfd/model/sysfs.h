/* SPDX-License-Identifier: MIT */
/* Reading the small text files of a captured topology. */
#pragma once

#include "common/util.h"

#define FK_MAX_ENTRIES 4096 /* caches or links of one node */

/* The folders of a node that hold numbered entries, ended by NULL. */
extern const char *const fk_entry_kinds[];

struct fk_text {
	size_t length;
	char bytes[8192];
};

/* Reads a file below @dirfd, without a byte-order mark or carriage returns. 0 or -errno. */
printf_like(3, 4) int fk_read_text(struct fk_text *text, int dirfd, const char *format, ...);

/* What follows @name on its line, or NULL. */
const char *fk_property_text(const struct fk_text *text, const char *name);

/* The number on the line "@name NUMBER", or @absent. */
uint64_t fk_property(const struct fk_text *text, const char *name, uint64_t absent);

/* Sets @present[n] for each entry of the folder that is a number n. 0, -E2BIG or -errno. */
int fk_list_numbers(int dirfd, const char *folder, bool *present, size_t limit);

/* These add to @hash so that it changes when the files do, without reading them. */
uint64_t fk_hash_file(uint64_t hash, int dirfd, const char *path);
uint64_t fk_hash_node(uint64_t hash, int topology, uint32_t number);
