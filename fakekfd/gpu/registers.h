/* SPDX-License-Identifier: MIT */
/* Registers as PM4 reaches them, by absolute dword address. */
#pragma once

#include "fakekfd/gpu/queue.h"

#define FK_COMPUTE_PERFCOUNT_ENABLE 0x2e0b

/* A queue's exclusive use of its GPU's registers, for one run of packets. */
struct fk_registers {
	struct fk_queue *queue;
	struct fk_register_file *file; /* NULL until the first access */
};

/* These halt the queue if they fail. */
void fk_register_write(struct fk_registers *registers, uint32_t xccs, uint32_t reg, uint32_t value);
uint32_t fk_register_read(struct fk_registers *registers, unsigned int xcc, uint32_t reg);

void fk_registers_release(struct fk_registers *registers);
