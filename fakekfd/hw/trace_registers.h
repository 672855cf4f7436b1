/* SPDX-License-Identifier: MIT */
/* Where each generation keeps the SQ_THREAD_TRACE registers, and what their fields mean. */
#pragma once

#include "fakekfd/hw/trace.h"

enum fk_trace_register {
	FK_TT_BASE,
	FK_TT_BASE_HIGH,
	FK_TT_SIZE,
	FK_TT_MASK,
	FK_TT_TOKEN_MASK,
	FK_TT_CTRL,
	FK_TT_MODE,
	FK_TT_WPTR,
	FK_TT_STATUS,
	FK_TT_STATUS2,
	FK_TT_COUNTER,
	FK_TT_ENABLE, /* COMPUTE_THREAD_TRACE_ENABLE */
	FK_TT_REGISTERS,
};

/* FK_TT_REGISTERS for any other address. */
enum fk_trace_register fk_trace_register_at(enum fk_generation generation, uint32_t address);

/* The MODE field: 0 is off and 1 on. */
unsigned int fk_trace_mode(enum fk_generation generation, const uint32_t *registers);

/* Whether they ask for wrapping or a second buffer, which are not modelled. */
bool fk_trace_streams(enum fk_generation generation, const uint32_t *registers);

struct fk_trace_setup fk_trace_setup_of(enum fk_generation generation, const uint32_t *registers);
