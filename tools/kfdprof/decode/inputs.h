/* SPDX-License-Identifier: MIT */
/* The trace files that a command was given, and the code objects that go with them. */
#pragma once

#include <kfdprof/decoder.h>

#include "tools/shared/memory.h"

#define UNNUMBERED (-1)

struct code_file {
	char *path;
	char *process; /* as in struct trace_file */
	uint64_t id;   /* 0 if its name has none */
	uint64_t load_address;
	struct kfdprof_code *code;
	bool tried;
};

typedef list_of(struct code_file) code_files;

struct folder {
	struct folder *next;
	char *path;
	code_files code;
	bool is_input; /* all its traces were asked for */
};

/* A capture is the traces of one dispatch, one for each shader engine. */
struct trace_file {
	char *path;
	struct folder *folder;
	char *process; /* what comes before the agent in a name of rocprofv3's; else the stem */
	int64_t agent; /* these three may be UNNUMBERED */
	int64_t dispatch;
	int64_t se;
	uint64_t size;
	char *capture; /* a name that tells it from the other captures, and can be a file's */
	bool ends_capture;
};

/* Zero it, add to it, then call inputs_arrange(). */
struct inputs {
	list_of(struct trace_file) traces;
	struct folder *folders;
	code_files given;
	size_t capture_count;
};

/* These two say why and return false if they cannot read @path. Folders are searched in depth. */
bool inputs_add_traces(struct inputs *inputs, const char *path);
bool inputs_add_code(struct inputs *inputs, const char *path, uint64_t load_address);

/* Keeps the traces of @se and @dispatch, which may be UNNUMBERED, and sorts them into captures. */
void inputs_arrange(struct inputs *inputs, int64_t se, int64_t dispatch);

void inputs_free(struct inputs *inputs);

/* These two may be called from any thread. */
int inputs_give_code(const struct inputs *inputs, const struct trace_file *trace,
		     struct kfdprof_decoder *decoder, struct kfdprof_error *error);
const struct kfdprof_code *inputs_find_code(const struct trace_file *trace, uint64_t id);
