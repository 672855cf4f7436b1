/* SPDX-License-Identifier: MIT */
/* Faults: errors, hidden nodes and foreign answers that a test asks for, and must then meet. */
#pragma once

#include <stdatomic.h>

#include <kfdprof/error.h>

#include "fakekfd/machine.h"

#define FK_MAX_FAULTS 64

enum fk_fault_kind {
	FK_FAULT_ERROR,
	FK_FAULT_HIDE,
	FK_FAULT_QUERY,
};

struct fk_fault {
	char spec[96]; /* an error's call is the part before "=" */
	enum fk_fault_kind kind;
	uint32_t value; /* the errno, the node or the answer */
	uint64_t first, last;
	atomic_ulong calls;
	atomic_bool fired;
};

struct fk_faults {
	atomic_uint count;
	struct fk_fault armed[FK_MAX_FAULTS];
};

int fk_arm_fault(const char *spec, struct kfdprof_error *error);

/* Returns how many never fired. With @strict, those fail the run. */
unsigned int fk_withdraw_faults(bool strict);

/* These take no lock, and fire the faults that decide their answers. */
int fk_injected_error(const char *call);
bool fk_node_hidden(uint32_t node);
enum fk_query_0x25 fk_query_answer(void);

/* Whether any node is hidden. Fires nothing. */
bool fk_hides_nodes(void);
