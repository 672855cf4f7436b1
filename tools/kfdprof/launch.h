/* SPDX-License-Identifier: MIT */
/* Running APP with tools/inject loaded into each of its processes that starts ROCr. */
#pragma once

#include <argp.h>

#include "common/util.h"
#include "tools/shared/run.h"

struct launch {
	/* From the command line. */
	const char *directory; /* -o; NULL means the current folder */
	const char *gpus;      /* --gpu */
	const char *kernel;    /* --kernel */
	char **command;	       /* NULL if there was none, which the command must check */

	/* Set by the command. */
	const char *mode; /* the name of a struct inject_mode */
	/* Hears every inject_report() and file once APP has ended: the first field is the kind. */
	void (*report)(void *context, char **fields, size_t count);
	void *context;

	/* Set by launch_run(). */
	size_t processes; /* that loaded the tool */
	bool failed;	  /* one of them could not collect, and has said why */
	bool interrupted; /* by a signal, or APP could not be started: do not run it again */
};

/*
 * A child parser for -o, --gpu, --kernel and APP. Its input is a struct launch. Parse with
 * ARGP_IN_ORDER, so that APP's options are its own even without "--".
 */
extern const struct argp launch_argp;

/* Sets what inject_setting(@key) will give; a NULL @value unsets it. */
void launch_set(const char *key, const char *value);
void launch_set_number(const char *key, uint64_t value);

/*
 * Runs the command, passing signals on, then gathers the reports and prints the caveats. May be
 * called again. Returns the exit status: APP's, or 1 if that was 0 and collecting failed.
 */
int launch_run(struct launch *launch);
