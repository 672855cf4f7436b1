/* SPDX-License-Identifier: MIT */
/* Reads PM4 from text, and compares what two streams do. It shares no code with the library. */
#pragma once

#include <kfdprof/queue.h>

#include "tests/support/test.h"

/* Hex dwords, with '#' starting a comment. The streams live until the program exits. */
struct kfdprof_stream pm4_parse(const char *text);
#define pm4_load(path) pm4_parse(read_whole_file(path, NULL))

/* The packets under the first "# @name" line of a dry run. */
struct kfdprof_stream pm4_parse_section(const char *text, const char *name);

/*
 * The first way in which the streams' register effects differ, or NULL. For each XCC predicate,
 * GRBM_GFX_INDEX and register, they must leave the same last value and copy it to the same places.
 * Resets, starts, markers, waits and flushes must come in the same order, with each of those
 * accesses between the same two of them.
 */
const char *pm4_difference(const struct kfdprof_stream *ours, const struct kfdprof_stream *theirs);

/* Fails unless @ours has the effects of @theirs and is no longer. */
void assert_same_effects(const struct kfdprof_stream *ours, const struct kfdprof_stream *theirs);
