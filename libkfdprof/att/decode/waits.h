/* SPDX-License-Identifier: MIT */
/* Which memory instructions each wait of one wave waited for. */
#pragma once

#include <kfdprof/decoder.h>

struct kp_steps {
	struct kfdprof_att_step *steps; /* oldest first */
	size_t count, capacity;
};

struct kp_waits {
	struct kp_steps outstanding[KFDPROF_WAIT_COUNTERS];
	/* flat_* raises DS and one of the first two counters, and a wait for either covers it. */
	struct kp_steps flat[KFDPROF_WAIT_STORE + 1];
	struct kp_steps released;
	uint16_t unordered; /* counters on which only a wait for 0 tells anything */
};

void kp_waits_reset(struct kp_waits *waits);
void kp_waits_free(struct kp_waits *waits);

/* Takes the next @count instructions of @wave, and reports their waits to @opts. */
int kp_waits_follow(struct kp_waits *waits, const struct kfdprof_decoder_opts *opts,
		    struct kfdprof_att_wave *wave, const struct kfdprof_att_inst *insts,
		    size_t count);
