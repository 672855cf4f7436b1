/* SPDX-License-Identifier: MIT */
/* The thread trace hardware of each generation. Registers are SQ_THREAD_TRACE_* dword addresses. */
#pragma once

#include <stdbool.h>

#include "libkfdprof/gfx/generation.h"

#define KP_TRACE_PAGE 4096 /* the unit of a buffer's base and size */

/* The two designs are started and stopped by different sequences. */
enum kp_trace_design {
	KP_TRACE_GCN,
	KP_TRACE_RDNA,
};

struct kp_trace_registers {
	uint16_t base, base_high; /* without base_high, those bits go in the size register */
	uint16_t size, mask, token_mask, control;
	uint16_t status, status2, counter, write_pointer;
	uint16_t event_control; /* SPI_SQG_EVENT_CTL, or 0 */
};

struct kp_trace_hw {
	enum kp_trace_design design;
	struct kp_trace_registers reg;

	uint32_t mask; /* without the target and the SIMD selection */
	uint8_t target_shift, simd_shift;
	uint32_t token_mask;
	uint32_t idle_token_mask; /* for an SE that is not traced; 0 if it is left alone */
	uint32_t control;	  /* with tracing off */
	bool privileged;	  /* the registers take COPY_DATA, not SET_UCONFIG_REG */
	bool needs_finish_event;
	bool flush_data;
	uint8_t poll_interval;

	uint64_t share_limit; /* one SE's buffer must be smaller */
	uint32_t status_error, status_full, status2_full;
	uint8_t pointer_bits;
	bool pointer_is_address; /* rather than an offset */
};

/* NULL for a generation that cannot be traced. */
const struct kp_trace_hw *kp_trace_hw_of(enum kp_generation generation);
