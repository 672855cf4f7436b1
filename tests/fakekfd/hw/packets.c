// SPDX-License-Identifier: MIT
#include "tests/fakekfd/hw/packets.h"

#define PRED_EXEC 0xc0002300
#define COPY_DATA 0xc0044000
#define IMMEDIATE_TO_REGISTER 0x005
#define REGISTER_TO_MEMORY 0x200
#define COPY_DWORDS 6

static uint32_t *put_copy(uint32_t *at, uint32_t control, uint32_t from, uint64_t to)
{
	const uint32_t packet[COPY_DWORDS] = { COPY_DATA, control, from, 0, to, to >> 32 };

	return mempcpy(at, packet, sizeof(packet));
}

static void run(struct raw_queue *queue, const uint32_t *pm4, const uint32_t *end)
{
	struct kfdprof_error error;

	assert_ok(raw_run_pm4(queue, pm4, end - pm4, &error), error);
}

void set_registers(struct raw_queue *queue, uint32_t xccs, const struct setting *settings,
		   size_t count)
{
	uint32_t pm4[256] = { PRED_EXEC, xccs << 24 | count * COPY_DWORDS }, *at = pm4 + 2;

	assert_true(2 + count * COPY_DWORDS <= ARRAY_SIZE(pm4));
	for (size_t i = 0; i < count; i++)
		at = put_copy(at, IMMEDIATE_TO_REGISTER, settings[i].value, settings[i].reg);
	run(queue, pm4, at);
}

uint32_t get(struct raw_queue *queue, unsigned int xcc, uint32_t gfx_index, uint32_t reg)
{
	uint32_t pm4[2 + 3 * COPY_DWORDS] = { PRED_EXEC, BIT(24 + xcc) | 3 * COPY_DWORDS };
	uint32_t *cell = raw_alloc(queue, sizeof(*cell)), value, *at = pm4 + 2;

	at = put_copy(at, IMMEDIATE_TO_REGISTER, gfx_index, GRBM_GFX_INDEX);
	at = put_copy(at, REGISTER_TO_MEMORY, reg, (uintptr_t)cell);
	at = put_copy(at, IMMEDIATE_TO_REGISTER, EVERYWHERE, GRBM_GFX_INDEX);
	run(queue, pm4, at);
	value = *cell;
	raw_free(queue, cell);
	return value;
}

const char *halt_reason(const uint32_t *pm4, size_t dwords)
{
	struct raw_queue *queue = raw_queue_open(0);
	struct kfdprof_error error;

	assert_int_equal(raw_run_pm4(queue, pm4, dwords, &error), -EIO);
	raw_queue_close(queue);
	return text_of("%s", error.message);
}
