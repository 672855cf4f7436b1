/* SPDX-License-Identifier: MIT */
/* The short form of `kfdprof decode`, for the end of a run. */
#pragma once

#include <stdio.h>

/*
 * Decodes the .att files in @paths with the code objects that lie beside them, and prints the @rows
 * instructions that cost most over all of them. Problems go to stderr. Returns an exit status.
 */
int print_hotspots(FILE *out, char *const *paths, size_t count, size_t rows);
