/* SPDX-License-Identifier: MIT */
/* What tests have asked of the hardware, and what it tells them back. */
#pragma once

#include <stdatomic.h>

#include <kfdprof/fakekfd_hw.h>

#include "fakekfd/gpu/hooks.h"

enum fk_rule_kind {
	FK_RULE_EVENT,	/* key: fk_event_key(); value: the total */
	FK_RULE_WEIGHT, /* key: the instruction's offset */
	FK_RULE_STALL,	/* key: enum fakekfd_stall */
	FK_RULE_REPLAY, /* value: the size of the data */
};

struct fk_rule {
	enum fk_rule_kind kind;
	uint32_t key;
	uint64_t value;
	char *pattern;
	void *data;
};

static inline uint32_t fk_event_key(unsigned int block, unsigned int event)
{
	return block << 16 | event;
}

/* Calls @apply for the rules of @kind that match @kernel, oldest first. It must not keep them. */
void fk_rules_apply(enum fk_rule_kind kind, const struct fk_kernel *kernel,
		    void (*apply)(const struct fk_rule *rule, void *context), void *context);

struct fk_settings {
	_Atomic uint64_t wrap_distance;
	_Atomic uint32_t invalid_percent;
	_Atomic bool lossless;
	_Atomic uint32_t patience_ms; /* how long lossless waits; 0 for the default */
};
extern struct fk_settings fk_settings;

extern struct fakekfd_hw_tally fk_tally;

/* Only the engine adds, so it needs no locked instruction. */
static inline void fk_tally_add(uint64_t *tally, uint64_t amount)
{
	__atomic_store_n(tally, __atomic_load_n(tally, __ATOMIC_RELAXED) + amount,
			 __ATOMIC_RELAXED);
}

/* Has the tallies appended to @path at exit. */
int fk_tally_report_to(const char *path);

/* Applies FAKEKFD_HW, the first time. A bad statement there stops the run. */
void fk_settings_load(void);
void fk_settings_forked(void);

/* Applies statements. Returns 0, or a negative errno and the reason. */
int fk_script_run(const char *statements, char *why, size_t why_size);
