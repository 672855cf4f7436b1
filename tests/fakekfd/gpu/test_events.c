// SPDX-License-Identifier: MIT
#include <pthread.h>

#include <uapi/kfd_events.h>

#include "tests/fakekfd/gpu/gpu.h"

static struct raw_queue *queue;

static uint32_t create(enum kfd_event_type type, bool auto_reset)
{
	struct kfd_create_event_args args = { .type = type, .auto_reset = auto_reset };

	assert_int_equal(kfd_call(queue, KFD_IOC_CREATE_EVENT, &args), 0);
	return args.event_id;
}

static int on_event(unsigned long request, uint32_t id)
{
	return kfd_call(queue, request, &(struct kfd_event_args){ .event_id = id });
}

static enum kfd_wait_result wait_for(struct kfd_event_data *events, uint32_t count, bool all,
				     uint32_t timeout_ms)
{
	struct kfd_wait_args args = { (uintptr_t)events, count, all, timeout_ms, 0 };

	kfd_call(queue, KFD_IOC_WAIT_EVENTS, &args);
	return args.result;
}

static bool is_set(uint32_t id)
{
	return wait_for(&(struct kfd_event_data){ .event_id = id }, 1, false, 0) ==
	       KFD_WAIT_COMPLETE;
}

TEST(events_reset_by_themselves_or_by_hand)
{
	uint32_t automatic, manual;

	queue = fresh_queue("mi210");
	automatic = create(KFD_EVENT_SIGNAL, true);
	manual = create(KFD_EVENT_SIGNAL, false);
	assert_int_not_equal(automatic, 0);
	assert_false(is_set(automatic));
	assert_int_equal(on_event(KFD_IOC_SET_EVENT, automatic), 0);
	assert_int_equal(on_event(KFD_IOC_SET_EVENT, manual), 0);
	assert_true(is_set(automatic) && !is_set(automatic));
	assert_true(is_set(manual) && is_set(manual));
	assert_int_equal(on_event(KFD_IOC_RESET_EVENT, manual), 0);
	assert_false(is_set(manual));
	assert_int_equal(on_event(KFD_IOC_SET_EVENT, create(KFD_EVENT_MEMORY, true)), EINVAL);
	assert_int_equal(on_event(KFD_IOC_SET_EVENT, create(KFD_EVENT_DEBUG, true)), EINVAL);
	assert_int_equal(on_event(KFD_IOC_DESTROY_EVENT, manual), 0);
	assert_int_equal(on_event(KFD_IOC_SET_EVENT, manual), EINVAL);
}

TEST(a_wait_is_for_any_or_all)
{
	struct kfd_event_data events[2] = { 0 };

	queue = fresh_queue("mi210");
	events[0].event_id = create(KFD_EVENT_SIGNAL, false);
	events[1].event_id = create(KFD_EVENT_SIGNAL, false);
	on_event(KFD_IOC_SET_EVENT, events[1].event_id);
	assert_int_equal(wait_for(events, 2, false, 2), KFD_WAIT_COMPLETE);
	assert_int_equal(wait_for(events, 2, true, 2), KFD_WAIT_TIMEOUT);
	on_event(KFD_IOC_SET_EVENT, events[0].event_id);
	assert_int_equal(wait_for(events, 2, true, 2), KFD_WAIT_COMPLETE);
	events[1].event_id = 4000;
	assert_int_equal(wait_for(events, 2, false, 2), KFD_WAIT_FAIL);
	assert_int_equal(wait_for(NULL, 2, false, 2), KFD_WAIT_FAIL);
}

TEST(an_age_shows_a_firing_that_another_waiter_took)
{
	struct kfd_event_data event = { .detail.age = 1 };

	queue = fresh_queue("mi210");
	event.event_id = create(KFD_EVENT_SIGNAL, true);
	on_event(KFD_IOC_SET_EVENT, event.event_id);
	assert_true(is_set(event.event_id));
	assert_int_equal(wait_for(&event, 1, false, 0), KFD_WAIT_COMPLETE);
	assert_int_equal(event.detail.age, 2);
	assert_int_equal(wait_for(&event, 1, false, 0), KFD_WAIT_TIMEOUT);
}

static void *wait_forever(void *id)
{
	struct kfd_event_data event = { .detail.age = 1, .event_id = *(uint32_t *)id };

	return (void *)(uintptr_t)wait_for(&event, 1, false, KFD_WAIT_FOREVER);
}

static void assert_wakes_all(uint32_t id, void (*wake)(uint32_t id), enum kfd_wait_result expected)
{
	pthread_t threads[4];
	void *result;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, wait_forever, &id);
	usleep(2000);
	wake(id);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], &result);
		assert_int_equal((uintptr_t)result, expected);
	}
}

static void destroy(uint32_t id)
{
	assert_int_equal(on_event(KFD_IOC_DESTROY_EVENT, id), 0);
}

static uint64_t *mailboxes;

static void complete_a_packet(uint32_t id)
{
	uint64_t *signal = raw_alloc(queue, PAGE);

	signal[2] = (uintptr_t)&mailboxes[id];
	signal[3] = id;
	raw_send_packet(queue, (uint32_t[16]){ 3, [14] = ADDRESS(signal) });
}

TEST(waiters_wake_on_completion_and_on_destruction)
{
	struct kfd_create_event_args args = { .auto_reset = true };
	uint64_t handle;

	queue = fresh_queue("mi210");
	mailboxes = raw_alloc(queue, 8 * PAGE);
	args.page_offset = handle = raw_handle(queue, mailboxes);
	assert_int_equal(kfd_call(queue, KFD_IOC_CREATE_EVENT, &args), 0);
	assert_wakes_all(args.event_id, complete_a_packet, KFD_WAIT_COMPLETE);
	assert_wakes_all(create(KFD_EVENT_SIGNAL, true), destroy, KFD_WAIT_FAIL);

	/* The event page is the process's for good, so the queue must not try to free it. */
	assert_int_equal(kfd_call(queue, KFD_IOC_FREE_MEMORY, &handle), EPERM);
	queue->buffer_count -= 2;
}

TEST(signal_events_run_out)
{
	struct kfd_create_event_args args = { 0 };

	queue = fresh_queue("mi210");
	for (int i = 1; i < KFD_SIGNAL_EVENT_LIMIT; i++)
		assert_int_equal(create(KFD_EVENT_SIGNAL, true), i);
	assert_int_equal(kfd_call(queue, KFD_IOC_CREATE_EVENT, &args), ENOSPC);
	destroy(77);
	assert_int_equal(create(KFD_EVENT_SIGNAL, true), 77);
}

TEST(a_fault_names_its_page)
{
	struct kfd_event_data event = { 0 };

	queue = fresh_queue("mi210");
	event.event_id = create(KFD_EVENT_MEMORY, true);
	raw_dispatch(queue, .kernel = UNMAPPED + 64);
	assert_int_equal(wait_for(&event, 1, false, KFD_WAIT_FOREVER), KFD_WAIT_COMPLETE);
	assert_int_equal(event.detail.memory.address, UNMAPPED);
	assert_int_equal(event.detail.memory.gpu_id, queue->gpu_id);
	assert_true(event.detail.memory.not_present);
}

TEST(the_clocks_bracket_a_packets_times)
{
	struct kfd_clock_args before, after;
	uint64_t start, end;

	queue = fresh_queue("mi210");
	before.gpu_id = after.gpu_id = queue->gpu_id;
	assert_int_equal(kfd_call(queue, 0xc0284b05, &before), 0);
	raw_dispatch(queue, .kernel = raw_kernel(queue, "saxpy"));
	raw_finish(queue);
	assert_int_equal(kfd_call(queue, 0xc0284b05, &after), 0);
	raw_last_times(queue, &start, &end);
	assert_true(before.gpu_ticks <= start && start < end && end <= after.gpu_ticks);
	assert_int_equal(after.system_hz, NS_PER_S);
	assert_int_equal(after.system_ticks / 10, after.gpu_ticks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_reset_by_themselves_or_by_hand),
		cmocka_unit_test(a_wait_is_for_any_or_all),
		cmocka_unit_test(an_age_shows_a_firing_that_another_waiter_took),
		cmocka_unit_test(waiters_wake_on_completion_and_on_destruction),
		cmocka_unit_test(signal_events_run_out),
		cmocka_unit_test(a_fault_names_its_page),
		cmocka_unit_test(the_clocks_bracket_a_packets_times),
	};

	return cmocka_run_group_tests(tests, NULL, close_fresh_queue);
}
