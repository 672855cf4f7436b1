/* SPDX-License-Identifier: MIT */
/* What the command processor reads on an AQL queue: packets, signals and the runtime's queue. */
#pragma once

#include "fakekfd/gpu/queue.h"

enum aql_type {
	AQL_VENDOR,
	AQL_INVALID,
	AQL_DISPATCH,
	AQL_BARRIER_AND,
	AQL_AGENT_DISPATCH,
	AQL_BARRIER_OR,
};

enum aql_vendor_format {
	AQL_PM4 = 1,
	AQL_BARRIER_VALUE,
	AQL_EXTENDED_DISPATCH,
};

struct aql_dispatch {
	uint16_t header;
	uint8_t setup[2]; /* the extended packet has its format first */
	uint16_t group_size[3];
	uint16_t reserved;
	union {
		uint32_t grid[3];
		struct {
			uint32_t count_x;
			uint16_t count_y, count_z;
			uint8_t size[3]; /* in workgroups */
		} clusters;
	};
	uint32_t scratch_bytes, lds_bytes;
	uint64_t kernel, arguments;
	uint64_t dependency; /* extended only */
};

union aql_packet {
	struct {
		uint8_t type, flags;
		uint8_t format;
		uint64_t body[6];
		uint64_t completion;
	};
	struct aql_dispatch dispatch;
	struct {
		uint64_t header, signal;
		int64_t reference, mask;
		uint32_t condition;
	} barrier_value;
	uint32_t dwords[16];
};
_Static_assert(sizeof(union aql_packet) == 64, "an AQL packet");
_Static_assert(offsetof(struct aql_dispatch, dependency) == 48, "an AQL dispatch");

struct amd_signal {
	int64_t kind, value;
	uint64_t mailbox_address;
	uint32_t event_id, reserved;
	uint64_t start_ticks, end_ticks;
};

/* The part of ROCr's amd_queue_t that starts at the read pointer. */
struct amd_queue_tail {
	uint64_t read_index;
	uint32_t
		read_index_offset; /* from the start of the whole, which is how firmware finds it */
	uint32_t scratch[10];
	uint32_t properties;
	uint64_t reserved;
	uint64_t inactive_signal;
};
_Static_assert(offsetof(struct amd_queue_tail, inactive_signal) == 64, "amd_queue_t");

#define AMD_QUEUE_READ_INDEX_OFFSET 128
#define AMD_QUEUE_PROFILING BIT(3)

/* NULL if the queue's read pointer is not part of an amd_queue_t. */
const struct amd_queue_tail *fk_amd_queue(const struct fk_queue *queue);
