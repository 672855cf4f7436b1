/* SPDX-License-Identifier: MIT */
/*
 * ROCr 6 clears four times the sample buffer that it allocates, which faults or wipes the
 * application's memory. It is harmless only if the three sizes that follow the buffer are free
 * parts of the same 2 MiB block of ROCr's allocator.
 */
#pragma once

#include "hsa_glue/rocr.h"

#define KH_OVERRUN_MAX_BUFFER ((size_t)496 << 10)
#define KH_OVERRUN_MAX_PLUGS 256

struct kh_plugs {
	void *memory[KH_OVERRUN_MAX_PLUGS];
	size_t count;
};

/* Fills the allocator's smaller holes, so that a buffer made next gets one with room to spare. */
int kh_plug_holes(const struct kfdprof_hsa_agent *agent, size_t buffer_size, struct kh_plugs *plugs,
		  struct kfdprof_error *error);
void kh_unplug_holes(struct kh_plugs *plugs);
