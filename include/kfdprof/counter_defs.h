/* SPDX-License-Identifier: MIT */
/*
 * Counter definitions: what a name means on each GPU target. A raw counter is an event of a
 * hardware block; a derived one is an expression over other counters and the GPU's properties.
 *
 * Loading must not overlap any other use of the same set. Everything else may be called from any
 * number of threads. Pointers into a set stay valid until it is destroyed.
 */
#ifndef KFDPROF_COUNTER_DEFS_H
#define KFDPROF_COUNTER_DEFS_H

#include <stddef.h>
#include <stdint.h>

#include <kfdprof/error.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kfdprof_defs;

enum kfdprof_accumulate {
	KFDPROF_ACCUMULATE_NONE,
	KFDPROF_ACCUMULATE_LOW_RES,
	KFDPROF_ACCUMULATE_HIGH_RES,
};

/** Something that the hardware can count. */
struct kfdprof_event {
	char block[24]; /* in capitals, as "SQ" */
	uint32_t event;
	uint32_t accumulate; /* enum kfdprof_accumulate */
};

/** One definition. Owned by its set; grows at the end. */
struct kfdprof_counter_def {
	uint32_t id; /* never 0; the same for this name on every target */
	const char *name;
	const char *description;
	const char *expression;	    /* NULL for a raw counter */
	struct kfdprof_event event; /* of a raw counter */
	const char *source;	    /* the file, or "built-in" */
};

/**
 * kfdprof_defs_create() - a set that holds the built-in definitions
 * @out: release with kfdprof_defs_destroy(), after everything made from it
 */
int kfdprof_defs_create(struct kfdprof_defs **out, struct kfdprof_error *error);

/** kfdprof_defs_destroy() - NULL is harmless */
void kfdprof_defs_destroy(struct kfdprof_defs *defs);

/**
 * kfdprof_defs_load() - add a file in the format of AMD's counter_defs.yaml or config.yaml
 *
 * For each target, its definitions replace earlier ones of the same name.
 *
 * Return: 0; -EINVAL for bad YAML, a bad expression or a cycle, and -E2BIG for one nested too
 * deeply, with the position; otherwise a negative errno. A failure leaves the set as it was.
 */
int kfdprof_defs_load(struct kfdprof_defs *defs, const char *path, struct kfdprof_error *error);

/**
 * kfdprof_defs_find_installed() - look for the definitions of an installed ROCm
 *
 * Tries the folder $ROCPROFILER_METRICS_PATH, then $ROCM_PATH. Only if that is not set, it goes on
 * to /opt/rocm, the newest /opt/rocm-VERSION, and /usr.
 *
 * Return: the file's path, which the caller frees, or NULL.
 */
char *kfdprof_defs_find_installed(void);

/**
 * kfdprof_defs_find() - what @name means on @target
 * @name: a counter's name, or BLOCK:EVENT with the event in decimal or 0x hex, as "SQ:4"
 *
 * Return: 0; -ENOENT, with suggestions in @error; -EOPNOTSUPP if nothing is defined for @target.
 */
int kfdprof_defs_find(struct kfdprof_defs *defs, uint32_t target, const char *name,
		      const struct kfdprof_counter_def **def, struct kfdprof_error *error);

/** kfdprof_defs_next() - a target's definitions in strcmp() order: the first after NULL */
const struct kfdprof_counter_def *kfdprof_defs_next(const struct kfdprof_defs *defs,
						    uint32_t target,
						    const struct kfdprof_counter_def *previous);

/** kfdprof_defs_name() - the name behind a counter id, or NULL */
const char *kfdprof_defs_name(struct kfdprof_defs *defs, uint32_t id);

#ifdef __cplusplus
}
#endif
#endif
