/* SPDX-License-Identifier: MIT */
/* The inside of a counter program: which counter has which event, and where it is copied to. */
#pragma once

#include <kfdprof/counter_program.h>

#include "libkfdprof/counters/collect/units.h"
#include "libkfdprof/pm4/emit.h"

#define KP_NO_EVENT UINT32_MAX

struct kp_counter {
	uint32_t select; /* the register's value */
	uint32_t event;	 /* KP_NO_EVENT if it only feeds the accumulator after it */
};

/* The counters in use of one block. */
struct kp_bank {
	struct kp_units units;
	uint32_t used;
	struct kp_counter counters[KP_MAX_BLOCK_COUNTERS];
};

static inline uint32_t kp_bank_bits(const struct kp_bank *bank)
{
	return bank->units.block->flags & KP_BLOCK_32_BITS ? 32 : 64;
}

struct kp_program_event {
	const struct kp_bank *bank;
	uint32_t first_slot[KP_MAX_XCCS];
};

/* A select register that is read back. */
struct kp_check {
	const struct kp_bank *bank;
	const struct kp_unit *unit;
	uint32_t counter;
};

/* The results are the slots, then a dword for each check. */
struct kfdprof_program {
	struct kfdprof_program_info info;
	const struct kp_counter_hw *hw;
	const struct kp_pm4_dialect *dialect;
	uint32_t xcc_count;
	uint32_t block_flags; /* of all the banks */
	bool uses_aids;
	uint32_t caveats;
	struct kp_bank *banks;
	size_t bank_count;
	struct kp_check *checks;
	size_t check_count;
	size_t event_count;
	struct kp_program_event events[];
};

void kp_program_emit(const struct kfdprof_program *program, struct kp_pm4 *pm4, uint64_t results,
		     struct kfdprof_counter_streams *streams);
