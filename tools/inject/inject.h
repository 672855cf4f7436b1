/* SPDX-License-Identifier: MIT */
/* The library that kfdprof has ROCr load into APP. Each command has a mode in a file of its own. */
#pragma once

#include <kfdprof/claim.h>
#include <kfdprof/hsa_context.h>

#include "common/api.h"
#include "tools/shared/run.h"

struct inject_mode {
	const char *name;
	uint32_t hsa_flags; /* enum kfdprof_hsa_flag */
	/*
	 * Makes the mode's context, which is then started. @opts has the GPUs and --kernel, and may
	 * be added to. This comes again if APP starts ROCr again.
	 */
	int (*create)(struct kfdprof_hsa *hsa, struct kfdprof_hsa_context_opts *opts,
		      struct kfdprof_hsa_context **out, struct kfdprof_error *error);
	/* May be NULL. The context has stopped and been flushed, and can still be asked things. */
	void (*stopped)(struct kfdprof_hsa_context *context);
	/* Follows every create(), even a failed one, once the context is gone; never in a child. */
	void (*finish)(void);
};

extern const struct inject_mode inject_counters, inject_sample, inject_trace;

/* What launch_set() gave, or NULL; what launch_set_number() gave, or 0. */
const char *inject_setting(const char *key);
uint64_t inject_number(const char *key);

/* Any thread may call the rest. */

/* Sends tab-separated fields to the command's report callback. The first names the kind. */
printf_like(1, 2) void inject_report(const char *format, ...);

/* The launcher explains each enum kfdprof_caveat once, however many processes had it. */
void inject_caveats(uint32_t caveats);

/* A line on stderr. inject_fail() also makes kfdprof fail; APP runs on. */
printf_like(1, 2) void inject_warn(const char *format, ...);
#define inject_fail(...) (inject_warn(__VA_ARGS__), inject_report(RUN_REPORT_FAILED))

/* A context's `claimed` callback: says what the claim changed on the machine. */
void inject_claimed(void *user, const struct kfdprof_hsa_agent *agent,
		    const struct kfdprof_claim_info *claim);

/*
 * Creates PID_@name in the output folder, inject_setting("DIRECTORY"), and reports it as a file.
 * Returns a descriptor or a negative errno.
 */
int inject_create_file(const char *name, struct kfdprof_error *error);
