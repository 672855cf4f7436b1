// SPDX-License-Identifier: MIT
/* Making queues, AQL barriers, and SDMA. */
#include <pthread.h>

#include <uapi/kfd_events.h>

#include "tests/fakekfd/gpu/gpu.h"

#define BARRIER_AND 3
#define BARRIER_OR 5

/* Changes one argument of a good CREATE_QUEUE. */
#define assert_refused(queue, change, expected)                      \
	do {                                                         \
		struct kfd_create_queue_args good_ = (queue)->args;  \
		(queue)->args.change;                                \
		assert_int_equal(raw_queue_create(queue), expected); \
		(queue)->args = good_;                               \
	} while (0)

TEST(create_queue_checks_what_the_kernel_checks)
{
	struct raw_queue *first = fresh_queue("mi300x"),
			 *queue = raw_queue_prepare(0, KFD_QUEUE_AQL);

	assert_refused(queue, ring_size = 3 * PAGE, -EINVAL);
	assert_refused(queue, ring_size /= 2, -EINVAL);
	assert_refused(queue, ring_size *= 2, -EINVAL);
	assert_refused(queue, ring_address += PAGE, -EINVAL);
	assert_refused(queue, read_pointer_address = UNMAPPED, -EINVAL);
	assert_refused(queue, write_pointer_address = (uintptr_t)queue->ring, -EINVAL);
	assert_refused(queue, save_area_size -= PAGE, -EINVAL);
	assert_refused(queue, save_area_size += PAGE, -EINVAL);
	assert_refused(queue, save_area_address = 0, -EINVAL);
	assert_refused(queue, control_stack_size += PAGE, -EINVAL);
	assert_refused(queue, eop_address = (uintptr_t)queue->control, -EINVAL);
	assert_refused(queue, percentage = 101, -EINVAL);
	assert_refused(queue, priority = 16, -EINVAL);
	assert_refused(queue, gpu_id++, -EINVAL);
	assert_refused(queue, type = 9, -524);
	assert_int_equal(fake_state(0).queues, 1);

	assert_int_equal(raw_queue_create(queue), 0);
	assert_int_not_equal(queue->id, first->id);
	assert_int_not_equal(queue->doorbell_id, first->doorbell_id);
	assert_int_equal(fake_state(0).queues, 2);
	raw_queue_close(queue);
	assert_int_equal(fake_state(0).queues, 1);
	assert_int_equal(kfd_call(first, KFD_IOC_DESTROY_QUEUE, (uint32_t[2]){ 1 }), EINVAL);
}

TEST(a_queue_at_zero_percent_rests)
{
	struct raw_queue *queue = fresh_queue("mi210");
	struct kfd_update_queue_args update = { (uintptr_t)queue->ring, queue->id, RAW_RING_BYTES,
						0, 0 };

	assert_int_equal(kfd_call(queue, KFD_IOC_UPDATE_QUEUE, &update), 0);
	raw_send_packet(queue, (uint32_t[16]){ BARRIER_AND });
	assert_blocked(queue);
	update.percentage = 100;
	assert_int_equal(kfd_call(queue, KFD_IOC_UPDATE_QUEUE, &update), 0);
	raw_finish(queue);
}

TEST(barriers_wait_for_all_or_any_and_hold_up_no_other_queue)
{
	struct raw_queue *queue = fresh_queue("mi300x"), *other = raw_queue_open(0);
	int64_t *a = raw_alloc(queue, PAGE), *b = a + 8;
	uint32_t lower_a[16] = { BARRIER_AND, [14] = ADDRESS(a) };
	uint32_t lower_b[16] = { BARRIER_AND, [14] = ADDRESS(b) };

	a[1] = b[1] = 1;
	raw_send_packet(queue, (uint32_t[16]){ BARRIER_OR, 0, 0, 0, ADDRESS(a), ADDRESS(b) });
	assert_blocked(queue);
	raw_send_packet(other, lower_b);
	raw_finish(queue);
	raw_send_packet(queue, (uint32_t[16]){ BARRIER_AND, 0, ADDRESS(b), [10] = ADDRESS(a) });
	assert_blocked(queue);
	raw_send_packet(other, lower_a);
	raw_finish(queue);

	/* Until (a & 0xf0) >= 0x20 */
	raw_send_packet(queue, (uint32_t[16]){ 0x20000, 0, ADDRESS(a), 0x20, 0, 0xf0, 0, 3 });
	__atomic_store_n(&a[1], 0x11f, __ATOMIC_RELEASE);
	assert_blocked(queue);
	__atomic_store_n(&a[1], 0x20, __ATOMIC_RELEASE);
	raw_finish(queue);
	raw_queue_close(other);
}

TEST(the_ring_wraps_many_times)
{
	struct raw_queue *queue = fresh_queue("rx7900xt");
	uint64_t kernel = raw_kernel(queue, "empty");

	for (int i = 0; i < 2000; i++)
		raw_dispatch(queue, .kernel = kernel);
	raw_finish(queue);
	assert_int_equal(raw_activity(queue).dispatches, 2000);
}

TEST(unknown_aql_packets_halt_their_queue_only)
{
	static const struct {
		uint32_t packet[16];
		const char *cause;
	} cases[] = {
		{ { 4 }, "packet type 4" },
		{ { 0x70000 }, "format 7" },
		{ { 0x10000, 0xc0021000 }, "in place of INDIRECT_BUFFER" },
		{ { 0x20000, [8] = 4 }, "condition 4" },
		{ { 2, 0x10001, 1, 1, 1, 1 }, "no dimensions" },
		{ { BARRIER_AND, 0, ADDRESS(UNMAPPED) }, "not mapped" },
		{ { BARRIER_AND, [14] = ADDRESS(UNMAPPED) }, "not mapped" },
	};
	struct raw_queue *healthy = fresh_queue("mi210");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct raw_queue *queue = raw_queue_open(0);

		raw_send_packet(queue, cases[i].packet);
		raw_dispatch(queue, .kernel = raw_kernel(queue, "empty"));
		assert_queue_error(queue, cases[i].cause);
		raw_queue_close(queue);
	}
	assert_int_equal(raw_activity(healthy).queue_errors, ARRAY_SIZE(cases));
	assert_int_equal(raw_activity(healthy).dispatches, 0);
	healthy->errors_before = ARRAY_SIZE(cases);
	raw_send_packet(healthy, (uint32_t[16]){ BARRIER_AND });
	raw_finish(healthy);
}

static int dispatch_in_child(void *context unused_arg)
{
	struct raw_queue *queue = raw_queue_prepare(0, KFD_QUEUE_AQL);
	bool fresh = !raw_activity(queue).dispatches;

#ifndef __SANITIZE_THREAD__ /* which allows no new thread in the child of a threaded process */
	fresh &= !raw_queue_create(queue) && !queue->id;
	raw_dispatch(queue, .kernel = raw_kernel(queue, "empty"));
	raw_finish(queue);
#endif
	raw_queue_close(queue);
	return !fresh;
}

TEST(a_forked_child_starts_afresh_while_work_goes_on)
{
	struct raw_queue *queue = fresh_queue("mi300x");
	uint64_t kernel = raw_kernel(queue, "saxpy");

	assert_int_equal(fakekfd_kernel_set_duration("saxpy", 100000), 0);
	for (int round = 0; round < 5; round++) {
		for (int i = 0; i < 50; i++)
			raw_dispatch(queue, .kernel = kernel);
		assert_int_equal(exit_status_of(dispatch_in_child, NULL), 0);
	}
	raw_finish(queue);
	assert_int_equal(raw_activity(queue).dispatches, 250);
}

TEST(a_gpu_reset_kills_queues_and_raises_an_exception)
{
	struct raw_queue *queue = fresh_queue("mi300x");
	struct kfd_create_event_args event = { .type = KFD_EVENT_HW_EXCEPTION };
	struct kfd_event_data data = { 0 };
	struct kfd_wait_args wait = { (uintptr_t)&data, 1, 0, KFD_WAIT_FOREVER, 0 };

	assert_int_equal(kfd_call(queue, KFD_IOC_CREATE_EVENT, &event), 0);
	data.event_id = event.event_id;
	assert_int_equal(fakekfd_reset_gpu(0), 0);
	assert_int_equal(kfd_call(queue, KFD_IOC_WAIT_EVENTS, &wait), 0);
	assert_int_equal(data.detail.hw.gpu_id, queue->gpu_id);
	raw_send_packet(queue, (uint32_t[16]){ BARRIER_AND });
	assert_blocked(queue);
}

TEST(sdma_polls_copies_fills_and_signals)
{
	struct raw_queue *queue = fresh_queue_of("mi300x", NULL, KFD_QUEUE_SDMA);
	uint64_t *data = raw_alloc(queue, PAGE), before = monotonic_ns() / 10;

	data[1] = 0x8877665544332211;
	data[5] = 1;
	raw_send_words(queue, WORDS(0xb0000008, ADDRESS(data), 1, 0xff, 0, /* until it is 1 */
				    0x1, 2, 0, ADDRESS(&data[1]), ADDRESS(&data[2]), /* 3 bytes */
				    0x00020000, 0xdead, 0xdead,			     /* padding */
				    0x8000000b, ADDRESS(&data[3]), 0xa1b2c3d4, 4,    /* 2 dwords */
				    0x5, ADDRESS(&data[4]), 9,			     /* a fence */
				    47 << 25 | 10, ADDRESS(&data[5]), ~0U, ~0U, 0, 0, 0, /* -1 */
				    0x20d, ADDRESS(&data[6]))); /* the clock */
	assert_blocked(queue);
	assert_int_equal(data[2], 0);
	__atomic_store_n(data, 0x101, __ATOMIC_RELEASE);
	raw_finish(queue);
	assert_memory_equal(&data[2], ((uint64_t[]){ 0x332211, 0xa1b2c3d4a1b2c3d4, 9, 0 }), 32);
	assert_in_range(data[6], before, monotonic_ns() / 10);

	raw_send_words(queue, WORDS(0x2, ADDRESS(data), 0, 0));
	assert_queue_error(queue, "unknown SDMA packet 0x2");
	queue = fresh_queue_of("mi300x", NULL, KFD_QUEUE_SDMA);
	raw_send_words(queue, WORDS(0x5, 0));
	assert_queue_error(queue, "past the doorbell");
}

/* As libhsakmt's does, this fork handler depends on the driver still answering. */
static void call_the_driver(void)
{
	assert_null(fakekfd_gpu_memory(0, 0, 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(create_queue_checks_what_the_kernel_checks),
		cmocka_unit_test(a_queue_at_zero_percent_rests),
		cmocka_unit_test(barriers_wait_for_all_or_any_and_hold_up_no_other_queue),
		cmocka_unit_test(the_ring_wraps_many_times),
		cmocka_unit_test(unknown_aql_packets_halt_their_queue_only),
		cmocka_unit_test(a_forked_child_starts_afresh_while_work_goes_on),
		cmocka_unit_test(a_gpu_reset_kills_queues_and_raises_an_exception),
		cmocka_unit_test(sdma_polls_copies_fills_and_signals),
	};

	pthread_atfork(call_the_driver, NULL, NULL);
	return cmocka_run_group_tests(tests, NULL, close_fresh_queue);
}
