/* SPDX-License-Identifier: MIT */
/* How APP's processes claim their GPUs. */
#pragma once

#include <argp.h>

#include <kfdprof/claim.h>

#define MAX_WAIT_MS 86400000

struct claim_options {
	uint32_t flags; /* enum kfdprof_claim_flag */
	uint32_t wait_ms;
};

/*
 * A child parser for --wait and --leave-power. Its input is a zeroed struct claim_options, to whose
 * flags the parent may add. After parsing they are the settings CLAIM_FLAGS and WAIT_MS.
 */
extern const struct argp claim_argp;
