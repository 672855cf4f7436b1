// SPDX-License-Identifier: MIT
/* An application that floods a queue which it has blocked itself, so that waiting cannot help. */
#include "hsa_glue/rewriter.h"
#include "tests/hsa_glue/live/live.h"

#define QUEUE_SIZE 64

static void flood(hsa_queue_t *queue)
{
	uint64_t before = activity_of(0).dispatches;
	hsa_signal_t gate = new_signal(1);

	send_packet(queue, (union kh_packet){ .barrier = { .header = HSA_PACKET_TYPE_BARRIER_AND,
							   .dep_signal = { gate } } });
	for (int i = 1; i < QUEUE_SIZE; i++)
		launch(queue, 0, EMPTY, NO_SIGNAL);
	assert_int_equal(activity_of(0).dispatches, before);
	hsa_signal_store_screlease(gate, 0);
	drain(queue);
	assert_int_equal(activity_of(0).dispatches - before, QUEUE_SIZE - 1);
	check(hsa_signal_destroy(gate));
}

TEST(a_launch_gives_up_waiting_for_room_and_nothing_is_lost)
{
	struct kfdprof_hsa_rewriter *rewriter;
	struct kfdprof_hsa_context *context;
	struct log log = { 0 };
	hsa_queue_t *queue;

	live_open(KFDPROF_HSA_OWN_INTERCEPTION);
	queue = new_intercept_queue(0, QUEUE_SIZE);
	assert_ok(
		kfdprof_hsa_rewriter_create(kfdprof_hsa_agent_at(hsa, 0), queue, &rewriter, &error),
		error);
	rewriter->throttle.timeout_ms = 1;
	add_interceptor(queue, kfdprof_hsa_rewrite, rewriter);

	flood(queue);
	flood(queue);
	context = started(new_context(0, LOG_TO(log), .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	flood(queue);
	flush(context);
	assert_int_equal(log.count, QUEUE_SIZE - 1);

	kfdprof_hsa_context_destroy(context);
	check(hsa_queue_destroy(queue));
	kfdprof_hsa_rewriter_destroy(rewriter);
	live_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_launch_gives_up_waiting_for_room_and_nothing_is_lost),
	};

	setenv("HSA_TOOLS_LIB", other_tool(), true);
	live_boot(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
