/* SPDX-License-Identifier: MIT */
/* Where each generation's trap handler and snapshot hardware put the fields of a PC sample. */
#pragma once

#include <kfdprof/sample.h>

struct kp_raw_sample {
	uint64_t pc;
	uint64_t exec_mask;
	uint32_t workgroup[3];
	uint32_t wave;
	uint32_t hw_id;
	uint32_t snapshot[3];
	uint64_t timestamp;
	uint64_t correlation; /* 41:32 the doorbell, 24:0 the packet's slot */
} __attribute__((packed, may_alias));

_Static_assert(sizeof(struct kp_raw_sample) == KFDPROF_RAW_SAMPLE_SIZE, "the handler's record");

/* Up to 8 bits of a raw record, and the byte of struct kfdprof_sample that gets them. */
struct kp_sample_field {
	uint8_t to;
	uint8_t width; /* 0 ends a list */
	uint16_t from; /* in bits */
};

#define KP_SAMPLED_SLOT_SHIFT 9

struct kp_snapshot_layout {
	const struct kp_sample_field *fields;
	uint32_t valid_mask, valid; /* on the first snapshot word */
	uint32_t slot_mask; /* there too: valid only if these bits are the wave's own slot */
	uint32_t mid_macro; /* in the second: the PC is past the first half of a macro */
	/* From the hardware's numbers to ours. */
	const uint8_t *issue_types;   /* 16 */
	const uint8_t *stall_reasons; /* 8 */
	const uint16_t *pipes;	      /* 8 masks */
};

struct kp_sample_layout {
	const struct kp_sample_field *fields;
	const struct kp_snapshot_layout *snapshot; /* NULL without stochastic sampling */
	uint32_t buffer_mib;
};

/* NULL if @target has no PC sampling. */
const struct kp_sample_layout *kp_sample_layout_of(uint32_t target);
