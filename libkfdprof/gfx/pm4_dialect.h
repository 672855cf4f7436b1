/* SPDX-License-Identifier: MIT */
/* The parts of PM4 packets that differ between generations. */
#pragma once

#include "libkfdprof/gfx/generation.h"

struct kp_pm4_dialect {
	uint32_t register_to_memory; /* COPY_DATA control words */
	uint32_t immediate_to_register;
	uint32_t coherency_control; /* ACQUIRE_MEM has this on gfx9, */
	uint32_t cache_control;	    /* and this, in one more dword, later */
};

/* NULL for a generation whose packets are not known. */
const struct kp_pm4_dialect *kp_pm4_dialect_of(enum kp_generation generation);
