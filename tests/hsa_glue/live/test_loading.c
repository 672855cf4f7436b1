// SPDX-License-Identifier: MIT
/* The ways into ROCr. Each test starts it and shuts it down again. */
#include "tests/hsa_glue/live/live.h"

#include <kfdprof/hsa_text.h>

#include "hsa_glue/api_table.h"
#include "tests/support/machine.h"

static int start_error(void)
{
	struct kfdprof_hsa_context *context = new_context(0);
	int err = kfdprof_hsa_context_start(context, &error);

	kfdprof_hsa_context_destroy(context);
	return err;
}

/* Counts the dispatches of one kernel that a context sees on @queue. */
static unsigned int seen_on(hsa_queue_t *queue)
{
	struct log log = { 0 };
	struct kfdprof_hsa_context *context = started(new_context(0, LOG_TO(log)));

	launch(queue, 0, EMPTY, NO_SIGNAL);
	drain(queue);
	kfdprof_hsa_context_destroy(context);
	return log.count;
}

TEST(it_says_when_it_was_never_loaded_or_asked_too_late)
{
	unsetenv("HSA_TOOLS_LIB");
	live_open(0);
	assert_int_equal(start_error(), -ENOLINK);
	assert_contains(error.message, "HSA_TOOLS_LIB=libkfdprof-hsa.so");
	assert_int_equal(kfdprof_hsa_request_load(&error), -EALREADY);
	assert_int_equal(start_error(), -EALREADY);
	assert_contains(error.message, "too late");
	live_close();
}

TEST(it_comes_back_at_every_hsa_init)
{
	for (int round = 0; round < 3; round++) {
		hsa_queue_t *queue;

		assert_ok(kfdprof_hsa_request_load(&error), error);
		assert_null(strchr(getenv("HSA_TOOLS_LIB"), ' '));
		live_open(0);
		assert_ok(kfdprof_hsa_request_load(&error), error);
		queue = new_queue(0);
		assert_int_equal(seen_on(queue), 1);
		check(hsa_queue_destroy(queue));
		live_close();
	}
}

TEST(an_agent_that_the_topology_does_not_show_is_an_ordinary_result)
{
	const struct kfdprof_hsa_agent *agent;

	unsetenv("HSA_TOOLS_LIB");
	check(hsa_init());
	fake_fault(text_of("hide=%u", fake_state(0).node));
	live_open(0);
	agent = kfdprof_hsa_agent_at(hsa, 0);
	assert_string_equal(agent->name, "gfx90a");
	assert_null(agent->gpu);
	live_close();
	check(hsa_shut_down());
}

static union kh_packet written[16];
static size_t written_count;

static void keep_packets(const void *packets, uint64_t count)
{
	assert_in_range(count, 1, ARRAY_SIZE(written));
	memcpy(written, packets, count * sizeof(*written));
	written_count = count;
}

TEST(a_profiler_with_its_own_interception_calls_the_rewriter)
{
	struct log log = { 0 };
	struct kfdprof_hsa_rewriter *rewriter;
	struct kfdprof_hsa_context *context;
	hsa_queue_t *queue;

	setenv("HSA_TOOLS_LIB", other_tool(), true);
	live_open(KFDPROF_HSA_OWN_INTERCEPTION);
	queue = new_intercept_queue(0, 64);
	context = started(new_context(0, LOG_TO(log), .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	assert_ok(
		kfdprof_hsa_rewriter_create(kfdprof_hsa_agent_at(hsa, 0), queue, &rewriter, &error),
		error);
	add_interceptor(queue, kfdprof_hsa_rewrite, rewriter);

	launch(queue, 0, SAXPY, NO_SIGNAL);
	assert_ok(kfdprof_hsa_executable_frozen(hsa, gpus[0].executable.handle, &error), error);
	launch(queue, 0, SAXPY, NO_SIGNAL);
	flush(context);
	assert_string_equal(log.dispatches[0].kernel->name, "unknown");
	assert_string_equal(log.dispatches[1].kernel->name, "saxpy");

	kfdprof_hsa_context_destroy(context);
	check(hsa_queue_destroy(queue));
	kfdprof_hsa_rewriter_destroy(rewriter);
	kfdprof_hsa_executable_destroying(hsa, gpus[0].executable.handle);
	live_close();
}

TEST(an_extended_dispatch_asks_for_its_turn_only_once_its_dependency_is_met)
{
	/* 3x2x1 clusters of 4x1x1 workgroups of 256. */
	union kh_packet packet = { .words = { 0x02030000, 0x00010100, 1, 3, 0x00010002,
					      0x010104 } };
	struct log log = { 0 };
	struct kfdprof_hsa_rewriter *rewriter;
	struct kfdprof_hsa_context *context;
	char text[KFDPROF_HSA_PACKET_TEXT_SIZE];
	hsa_queue_t *queue;

	unsetenv("HSA_TOOLS_LIB");
	live_open(KFDPROF_HSA_OWN_INTERCEPTION);
	queue = new_queue(0);
	assert_ok(
		kfdprof_hsa_rewriter_create(kfdprof_hsa_agent_at(hsa, 0), queue, &rewriter, &error),
		error);
	context = started(new_context(0, LOG_TO(log), .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	packet.dispatch.kernel_object = gpus[0].kernels[EMPTY].object;
	packet.dispatch.kernarg_address =
		kernel_packet(0, EMPTY, NO_SIGNAL).dispatch.kernarg_address;
	packet.extended.dependency = new_signal(0);

	kfdprof_hsa_rewrite(&packet, 1, 5, rewriter, keep_packets);
	assert_int_equal(written_count, 4);
	assert_int_equal(written[0].barrier.dep_signal[0].handle,
			 packet.extended.dependency.handle);
	assert_contains(kfdprof_hsa_packet_text(&written[2], text), "extended_dispatch");
	for (size_t i = 0; i < written_count; i++)
		send_packet(queue, written[i]);
	flush(context);
	assert_int_equal(log.dispatches[0].flags,
			 KFDPROF_HSA_DISPATCH_EXTENDED | KFDPROF_HSA_DISPATCH_SERIALIZED);
	assert_memory_equal(log.dispatches[0].grid, ((uint64_t[]){ 3072, 2, 1 }), 24);
	assert_true(log.dispatches[0].end_ns > log.dispatches[0].start_ns);

	kfdprof_hsa_context_destroy(context);
	check(hsa_signal_destroy(packet.extended.dependency));
	check(hsa_queue_destroy(queue));
	kfdprof_hsa_rewriter_destroy(rewriter);
	live_close();
}

TEST(a_table_of_an_unknown_version_is_refused_untouched)
{
	struct kh_api_table *table;
	struct kfdprof_hsa *attached;

	setenv("HSA_TOOLS_LIB", other_tool(), true);
	live_open(0);
	table = (struct kh_api_table *)api_table();
	for (int i = 0; i < 3; i++) {
		struct kh_table_version *version =
			(struct kh_table_version *[]){ &table->version, table->core,
						       table->amd }[i];
		void *queue_create = api_table()[2][9];

		version->major += 10;
		assert_int_equal(kfdprof_hsa_attach(table, NULL, &attached, &error), -ELIBBAD);
		assert_contains(error.message, text_of("version %u", version->major));
		version->major -= 10;
		assert_ptr_equal(api_table()[2][9], queue_create);
	}
	assert_int_equal(start_error(), -ELIBBAD);
	assert_int_equal(kfdprof_hsa_attach(NULL, NULL, &attached, &error), -ELIBBAD);
	live_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_says_when_it_was_never_loaded_or_asked_too_late),
		cmocka_unit_test(it_comes_back_at_every_hsa_init),
		cmocka_unit_test(a_profiler_with_its_own_interception_calls_the_rewriter),
		cmocka_unit_test(
			an_extended_dispatch_asks_for_its_turn_only_once_its_dependency_is_met),
		cmocka_unit_test(a_table_of_an_unknown_version_is_refused_untouched),
		cmocka_unit_test(an_agent_that_the_topology_does_not_show_is_an_ordinary_result),
	};

	setenv("FAKEKFD_EXTENDED_DISPATCH", "1", true);
	live_boot(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
