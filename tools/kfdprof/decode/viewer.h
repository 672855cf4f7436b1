/* SPDX-License-Identifier: MIT */
/*
 * The folder that ROCprof Compute Viewer opens, and the statistics beside it, as rocprofv3 writes
 * them. Every call says why and exits if it cannot write.
 */
#pragma once

#include <json.h>

#include "tools/kfdprof/decode/listing.h"

#define VIEWER_VERSION "3.0.0"
#define VIEWER_NEEDS (KEEP_WAVES | KEEP_INSTS | KEEP_WAITS | KEEP_TIMELINES | KEEP_OCCUPANCY)

struct viewer;

/* For one capture. Its instructions are numbered in @listing, which must list whole functions. */
struct viewer *viewer_begin(const char *folder, struct listing *listing);
void viewer_add_wave(struct viewer *viewer, int64_t se, const struct kept_wave *wave);
void viewer_add_trace(struct viewer *viewer, const struct decoded *decoded);

/* Writes what covers all the traces, and frees @viewer. */
void viewer_end(struct viewer *viewer);

/* code.json, and copies of the source files that it names. */
void viewer_write_code(const char *folder, struct listing *listing);

/* Sorts @listing. */
void viewer_write_stats(const char *path, struct listing *listing);

/* For the parts of the viewer. */
FILE *viewer_create(const char *folder, const char *name);
void viewer_close(FILE *stream, const char *folder, const char *name);
void viewer_write_json(const char *folder, const char *name, struct json_object *object);

/* The object under @key in @parent, which is added if need be. */
struct json_object *viewer_member(struct json_object *parent, const char *key);
