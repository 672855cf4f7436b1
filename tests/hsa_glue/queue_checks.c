// SPDX-License-Identifier: MIT
#include "tests/hsa_glue/queue_checks.h"

#include "tests/support/machine.h"

#define STREAMS 200 /* several times round the ring */

static struct kfdprof_error error;

static struct kfdprof_buffer allocate(struct kfdprof_queue *queue, enum kfdprof_memory_use use,
				      size_t size)
{
	struct kfdprof_buffer buffer;

	assert_ok(queue->ops->allocate(queue, use, size, &buffer, &error), error);
	assert_true(buffer.size >= size);
	assert_int_equal((buffer.gpu_address | buffer.size) % 4096, 0);
	assert_int_equal(((uint8_t *)buffer.host)[size - 1], 0);
	return buffer;
}

/* Each stream has 8 dwords of room. */
static void submit(struct kfdprof_queue *queue, const struct kfdprof_buffer *commands, size_t place,
		   const uint32_t *packet, uint32_t dwords)
{
	const struct kfdprof_stream stream = { (uint32_t *)commands->host + 8 * place,
					       commands->gpu_address + 32 * place, dwords };

	memcpy((void *)stream.host, packet, dwords * sizeof(*packet));
	assert_ok(queue->ops->submit(queue, &stream, &error), error);
}

static int submit_in_child(void *data)
{
	struct kfdprof_queue *queue = data;

	return queue->ops->submit(queue, &(struct kfdprof_stream){ 0 }, NULL) != -ECHILD;
}

static void check_streams(struct kfdprof_queue *queue)
{
	struct kfdprof_buffer commands = allocate(queue, KFDPROF_MEMORY_COMMANDS, 32 * STREAMS);
	struct kfdprof_buffer out[] = { allocate(queue, KFDPROF_MEMORY_RESULTS, 4 * STREAMS),
					allocate(queue, KFDPROF_MEMORY_TRACE, 3 << 20) };
	struct kfdprof_buffer none;

	assert_ok(queue->ops->wait(queue, 0, &error), error);
	for (uint32_t i = 0; i < STREAMS; i++) {
		uint64_t address = out[i % 2].gpu_address + 4 * i;
		const uint32_t write_data[] = { 0xc0033700, 0x00100500, address, address >> 32,
						~i };

		submit(queue, &commands, i, write_data, ARRAY_SIZE(write_data));
	}
	assert_int_equal(exit_status_of(submit_in_child, queue), 0);
	assert_ok(queue->ops->wait(queue, 120000, &error), error);
	for (uint32_t i = 0; i < STREAMS; i++)
		assert_int_equal(((uint32_t *)out[i % 2].host)[i], ~i);

	assert_int_equal(queue->ops->allocate(queue, KFDPROF_MEMORY_TRACE, 0, &none, NULL),
			 -EINVAL);
	assert_int_equal(queue->ops->allocate(queue, KFDPROF_MEMORY_TRACE, SIZE_MAX, &none, NULL),
			 -EINVAL);
	queue->ops->release(queue, &commands);
	queue->ops->release(queue, &out[0]);
	queue->ops->release(queue, &out[1]);
}

static void check_hang(struct kfdprof_queue *queue)
{
	struct kfdprof_buffer commands = allocate(queue, KFDPROF_MEMORY_COMMANDS, 64);
	uint64_t never_set = commands.gpu_address + 32;

	submit(queue, &commands, 0,
	       (uint32_t[]){ 0xc0053c00 /* WAIT_REG_MEM */, 0x13, never_set, never_set >> 32, 1, 1,
			     4 },
	       7);
	assert_int_equal(queue->ops->wait(queue, 5, &error), -ETIMEDOUT);
	assert_contains(error.message, "5 ms");
	queue->ops->release(queue, &commands);
}

void check_queue(struct kfdprof_queue *queue)
{
	for (int round = 0; round < 2; round++) {
		check_streams(queue);
		check_hang(queue);
	}
}
