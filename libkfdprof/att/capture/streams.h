/* SPDX-License-Identifier: MIT */
/* The PM4 that starts, marks and stops a trace, and the memory that it writes to. */
#pragma once

#include <kfdprof/tracer.h>

#include "libkfdprof/gfx/trace_hw.h"
#include "libkfdprof/pm4/emit.h"

/* An array of these is the control buffer. */
struct kp_trace_record {
	uint32_t status, counter, write_pointer, status2; /* of the SE with this index */
	uint64_t start_clock, stop_clock;		  /* of the XCC with this index */
};

struct kp_trace_setup {
	const struct kp_trace_hw *hw;
	const struct kfdprof_gpu_info *gpu;
	const struct kfdprof_trace_params *params;
	uint64_t control, data; /* GPU addresses */
};

/* The SEs' regions follow each other in the data buffer. One that is not traced has a page. */
static inline uint64_t kp_trace_region_offset(const struct kfdprof_trace_params *params,
					      uint32_t se)
{
	uint64_t traced = __builtin_popcountll(params->se_mask & low_bits(se));

	return traced * params->se_buffer_size + (se - traced) * KP_TRACE_PAGE;
}

void kp_trace_emit_start(struct kp_pm4 *pm4, const struct kp_trace_setup *setup);
void kp_trace_emit_stop(struct kp_pm4 *pm4, const struct kp_trace_setup *setup);
void kp_trace_emit_marker(struct kp_pm4 *pm4, const struct kp_trace_hw *hw,
			  const struct kfdprof_code_marker *marker);
