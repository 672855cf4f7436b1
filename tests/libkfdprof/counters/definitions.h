/* SPDX-License-Identifier: MIT */
/* Definitions written in a test. */
#pragma once

#include <kfdprof/counter_defs.h>

#include "tests/support/repeated.h"

#define GFX942 90402
#define YAML_TOP "rocprofiler-sdk:\n  counters:\n"

/* One line of the list of counters, for gfx942. */
char *yaml_counter(const char *name, const char *expression);

struct kfdprof_defs *built_in_defs(void);

/* Loads @yaml from a file called user.yaml. */
int load_text(struct kfdprof_defs *defs, const char *yaml, struct kfdprof_error *error);
