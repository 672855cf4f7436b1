// SPDX-License-Identifier: MIT
/* What one context is told, and what the application notices of it. */
#include "tests/hsa_glue/live/live.h"

#include <fcntl.h>
#include <malloc.h>

#include "tests/support/machine.h"
#include "tests/support/rocm.h"

TEST(a_record_describes_its_dispatch)
{
	struct log log = { 0 };
	struct kfdprof_hsa_context *context = started(new_context(0, LOG_TO(log)));
	const struct kfdprof_hsa_dispatch *first = log.dispatches, *second = first + 1;
	hsa_queue_t *queue = new_queue(1);

	fakekfd_kernel_set_duration("reduce", 3 * NS_PER_MS);
	drain(queue);
	launch(queue, 1, REDUCE, NO_SIGNAL);
	launch(queue, 1, SCALE, NO_SIGNAL);
	flush(context);

	assert_int_equal(log.count, 2);
	assert_ptr_equal(first->agent, kfdprof_hsa_agent_by_handle(hsa, gpus[1].agent.handle));
	assert_string_equal(first->kernel->name, "reduce");
	assert_memory_equal(first->grid, ((uint64_t[]){ 512, 3, 1 }), sizeof(first->grid));
	assert_memory_equal(first->workgroup, ((uint32_t[]){ 256, 1, 1 }),
			    sizeof(first->workgroup));
	assert_int_equal(first->group_segment_size, 1024);
	assert_int_equal(first->packet_index, 1);
	assert_int_equal(first->thread_id, gettid());
	assert_int_equal(first->flags, 0);
	assert_in_range(first->end_ns - first->start_ns, 2 * NS_PER_MS, 4 * NS_PER_MS);

	assert_int_equal(second->id, first->id + 1);
	assert_int_equal(second->queue_id, first->queue_id);
	assert_string_equal(second->kernel->symbol, "_Z5scalePfPKffj");
	assert_string_equal(second->kernel->name,
			    "scale(float*, float const*, float, unsigned int)");
	assert_int_equal(second->kernel->wave_size, 64);
	assert_in_range(second->kernel->kernarg_size, sizeof(struct kernel_arguments), 512);
	assert_in_range(second->kernel->entry - second->kernel->code_object->load_base, 1,
			second->kernel->code_object->load_size);

	fakekfd_kernel_reset();
	kfdprof_hsa_context_destroy(context);
	check(hsa_queue_destroy(queue));
}

TEST(the_application_s_signal_comes_after_the_callback_with_the_kernel_s_times)
{
	struct log log = { 0 };
	struct kfdprof_hsa_context *context = started(new_context(0, LOG_TO(log)));
	hsa_queue_t *queue = new_queue(0);
	hsa_amd_profiling_dispatch_time_t time;
	hsa_signal_t done = new_signal(3);
	uint64_t hz;

	check(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &hz));
	check(hsa_amd_profiling_set_profiler_enabled(queue, false));
	fakekfd_kernel_set_duration("*", 3 * NS_PER_MS);
	for (int i = 0; i < 3; i++)
		launch(queue, 0, SAXPY, done);
	/* A later packet must not overtake the signal, which the host completes. */
	drain(queue);
	assert_int_equal(hsa_signal_load_scacquire(done), 0);
	assert_int_equal(log.count, 3);
	check(hsa_amd_profiling_get_dispatch_time(gpus[0].agent, done, &time));
	assert_in_range((time.end - time.start) * NS_PER_S / hz, 2 * NS_PER_MS, 4 * NS_PER_MS);

	fakekfd_kernel_reset();
	kfdprof_hsa_context_destroy(context);
	check(hsa_signal_destroy(done));
	check(hsa_queue_destroy(queue));
}

static bool take_even_packets(void *log unused_arg, const struct kfdprof_hsa_dispatch *dispatch)
{
	return dispatch->packet_index % 2 == 0;
}

TEST(filters_choose_dispatches_and_ids_count_them_all)
{
	static const enum live_kernel kernels[] = {
		SCALE, SCALE, EMPTY, EMPTY, SAXPY, SAXPY, SCALE
	};
	struct log log = { 0 };
	struct kfdprof_hsa_context *context = started(new_context(
		0, LOG_TO(log), .kernel_regex = "^scale\\(|xpy$", .submitted = take_even_packets));
	hsa_queue_t *queue = new_queue(0);

	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++)
		launch(queue, 0, kernels[i], NO_SIGNAL);
	flush(context);
	assert_int_equal(log.count, 3);
	assert_int_equal(log.dispatches[1].id, log.dispatches[0].id + 4);
	assert_int_equal(log.dispatches[2].id, log.dispatches[0].id + 6);
	kfdprof_hsa_context_destroy(context);

	/* What the last context ignored is not remembered against the next. */
	context = started(new_context(0, LOG_TO(log), .kernel_regex = "empty"));
	launch(queue, 0, EMPTY, NO_SIGNAL);
	flush(context);
	assert_int_equal(log.count, 4);
	kfdprof_hsa_context_destroy(context);
	check(hsa_queue_destroy(queue));
}

TEST(bad_options_are_named)
{
	const struct kfdprof_hsa_agent copy = *kfdprof_hsa_agent_at(hsa, 0), *agent = &copy;
	struct kfdprof_hsa_context_opts opts = { sizeof(opts), .kernel_regex = "gemm(" };
	struct kfdprof_hsa_context *context;

	assert_int_equal(kfdprof_hsa_context_create(hsa, &opts, &context, &error), -EINVAL);
	assert_contains(error.message, "'gemm('");
	opts = (struct kfdprof_hsa_context_opts){ sizeof(opts), .agents = &agent,
						  .agent_count = 1 };
	assert_int_equal(kfdprof_hsa_context_create(hsa, &opts, &context, &error), -EINVAL);
	assert_contains(error.message, "agent 0");
	opts = (struct kfdprof_hsa_context_opts){ sizeof(opts), .serialization = 3 };
	assert_int_equal(kfdprof_hsa_context_create(hsa, &opts, &context, &error), -EINVAL);
}

static void check_order(void *next, const struct kfdprof_hsa_dispatch *dispatch)
{
	*(uint64_t *)next += dispatch->packet_index == *(uint64_t *)next;
}

TEST(a_full_hardware_queue_loses_and_reorders_nothing)
{
	enum {
		COUNT = 600
	};

	for (int serialization = 0; serialization < 2; serialization++) {
		uint64_t next = 0, seed = 7, before = activity_of(0).dispatches;
		struct kfdprof_hsa_context *context =
			started(new_context(1, .user = &next, .completed = check_order,
					    .serialization = serialization));
		hsa_queue_t *queue = new_queue(0);
		hsa_signal_t done = new_signal(0);

		for (int i = 0; i < COUNT; i++) {
			bool signalled = random_below(&seed, 8) == 0;

			hsa_signal_add_screlease(done, signalled);
			launch(queue, 0, EMPTY, signalled ? done : NO_SIGNAL);
		}
		drain(queue);
		flush(context);
		assert_int_equal(next, COUNT);
		assert_int_equal(hsa_signal_load_scacquire(done), 0);
		assert_int_equal(activity_of(0).dispatches - before, COUNT);
		kfdprof_hsa_context_destroy(context);
		check(hsa_signal_destroy(done));
		check(hsa_queue_destroy(queue));
	}
}

TEST(a_full_hardware_queue_is_survived_with_no_context_too)
{
	uint64_t before = activity_of(0).dispatches;
	hsa_queue_t *queue = new_queue(0);
	union kh_packet packet = kernel_packet(0, EMPTY, NO_SIGNAL);

	packet.header |= 1 << HSA_PACKET_HEADER_BARRIER;
	fakekfd_kernel_set_duration("empty", 50000);
	for (int i = 0; i < 1000; i++)
		send_packet(queue, packet);
	drain(queue);
	assert_int_equal(activity_of(0).dispatches - before, 1000);
	fakekfd_kernel_reset();
	check(hsa_queue_destroy(queue));
}

TEST(a_whole_ring_may_come_with_one_doorbell)
{
	uint64_t next = 0;
	struct kfdprof_hsa_context *context =
		started(new_context(1, .user = &next, .completed = check_order,
				    .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	hsa_queue_t *queue = new_queue(0);
	const union kh_packet packet = kernel_packet(0, EMPTY, NO_SIGNAL);

	for (uint64_t round = 1; round <= 3; round++) {
		while (hsa_queue_load_read_index_scacquire(queue) < (round - 1) * queue->size)
			usleep(100);
		for (uint32_t i = 0; i < queue->size; i++)
			place_packet(queue, i, &packet);
		hsa_queue_add_write_index_screlease(queue, queue->size);
		hsa_signal_store_screlease(queue->doorbell_signal, round * queue->size - 1);
	}
	drain(queue);
	flush(context);
	assert_int_equal(next, 3 * queue->size);
	kfdprof_hsa_context_destroy(context);
	check(hsa_queue_destroy(queue));
}

TEST(a_destroyed_queue_abandons_its_dispatches_and_frees_the_agent)
{
	struct log log = { 0 };
	struct kfdprof_hsa_context *context =
		started(new_context(1, LOG_TO(log), .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	hsa_queue_t *queue = new_queue(0), *other = new_queue(0);

	fakekfd_kernel_set_duration("saxpy", 1000 * NS_PER_S);
	launch(queue, 0, SAXPY, NO_SIGNAL);
	launch(queue, 0, EMPTY, NO_SIGNAL);
	while (!activity_of(0).running)
		usleep(200);
	check(hsa_queue_destroy(queue));
	assert_int_equal(log.count, 2);
	assert_true(log.dispatches[0].flags & log.dispatches[1].flags &
		    KFDPROF_HSA_DISPATCH_ABANDONED);

	launch(other, 0, EMPTY, NO_SIGNAL);
	flush(context);
	assert_int_equal(log.dispatches[2].flags, KFDPROF_HSA_DISPATCH_SERIALIZED);
	fakekfd_kernel_reset();
	kfdprof_hsa_context_destroy(context);
	check(hsa_queue_destroy(other));
}

/* ROCr offers no way to free that queue's wrapper alone. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:share_cooperative_queue\nleak:InterceptQueue::InterceptQueue\n"
	       "leak:hsa_amd_queue_intercept_register\n";
}

TEST(the_cooperative_queue_is_watched_until_its_last_user_goes)
{
	struct log log = { 0 };
	struct kfdprof_hsa_context *context = started(new_context(1, LOG_TO(log)));
	hsa_queue_t *queues[2];
	uint32_t count;

	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		check(hsa_queue_create(gpus[0].agent, 64, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL, 0,
				       0, &queues[i]));
	check(hsa_queue_destroy(queues[0]));
	launch(queues[1], 0, EMPTY, NO_SIGNAL);
	flush(context);
	assert_int_equal(log.count, 1);
	count = fake_state(0).queues;
	check(hsa_queue_destroy(queues[1]));
	assert_int_equal(fake_state(0).queues, count - 1);
	kfdprof_hsa_context_destroy(context);
}

struct code_log {
	struct log log; /* first */
	unsigned int loads, unloads, completed_at_unload;
	struct kfdprof_hsa_code_object last;
};

static void note_load(void *data, const struct kfdprof_hsa_code_object *code)
{
	struct code_log *log = data;

	log->loads++;
	log->last = *code;
}

static void note_unload(void *data, const struct kfdprof_hsa_code_object *code)
{
	struct code_log *log = data;

	log->unloads += code->id == log->last.id;
	log->completed_at_unload = log->log.count;
}

/* The reader, and with it ROCr's view of the file, is gone before the executable is frozen. */
static hsa_executable_t load_from_file(const char *path)
{
	auto_close int file = open(path, O_RDONLY);
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;

	check(hsa_code_object_reader_create_from_file(file, &reader));
	check(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
					NULL, &executable));
	check(hsa_executable_load_agent_code_object(executable, gpus[0].agent, reader, NULL, NULL));
	check(hsa_code_object_reader_destroy(reader));
	check(hsa_executable_freeze(executable, NULL));
	return executable;
}

TEST(code_objects_are_reported_as_they_come_and_go)
{
	struct code_log log = { 0 };
	struct kfdprof_hsa_context *context = started(new_context(
		1, LOG_TO(log), .code_loaded = note_load, .code_unloading = note_unload));
	hsa_queue_t *queue = new_queue(0);
	size_t size;
	const char *file = read_whole_file(kernels_path("gfx90a"), &size);

	assert_int_equal(log.loads, 1); /* this agent's, and not the other's */
	for (unsigned int round = 1; round <= 3; round++) {
		uint64_t last_id = log.last.id;
		hsa_executable_t executable = load_from_file(kernels_path("gfx90a"));
		union kh_packet packet = kernel_packet(0, EMPTY, NO_SIGNAL);
		hsa_executable_symbol_t symbol;

		assert_true(log.last.id > last_id);
		assert_contains(log.last.uri, "gfx90a.hsaco");
		assert_int_equal(log.last.image_size, size);
		assert_memory_equal(log.last.image, file, size);

		check(hsa_executable_get_symbol_by_name(executable, "gather.kd", &gpus[0].agent,
							&symbol));
		check(hsa_executable_symbol_get_info(symbol,
						     HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
						     &packet.dispatch.kernel_object));
		send_packet(queue, packet);
		drain(queue);
		if (round == 2) {
			flush(context);
			assert_string_equal(log.log.dispatches[1].kernel->name, "gather");
			assert_int_equal(log.log.dispatches[1].kernel->code_object->id,
					 log.last.id);
		}
		check(hsa_executable_destroy(executable));
		assert_int_equal(log.unloads, round);
		assert_int_equal(log.completed_at_unload, round);
	}
	kfdprof_hsa_context_destroy(context);
	check(hsa_queue_destroy(queue));
}

static int use_in_child(void *context)
{
	struct kfdprof_queue *queue;
	struct kfdprof_hsa *again;
	int wrong =
		(kfdprof_hsa_context_start(context, NULL) != -ECHILD) +
		(kfdprof_hsa_context_flush(context, PATIENT_MS, NULL) != -ECHILD) +
		(kfdprof_hsa_queue_open(kfdprof_hsa_agent_at(hsa, 0), &queue, NULL) != -ECHILD) +
		(kfdprof_hsa_open(NULL, &again, NULL) != -ECHILD);

	kfdprof_hsa_context_destroy(context);
	kfdprof_hsa_close(hsa);
	return wrong;
}

static size_t heap_in_use(void)
{
	return mallinfo2().uordblks;
}

TEST(a_warm_queue_takes_no_more_memory)
{
	struct log log = { 0 };
	struct kfdprof_hsa_context *context = started(new_context(1, LOG_TO(log)));
	hsa_queue_t *queue = new_queue(0);
	size_t warm = 0;

	for (int round = 0; round < 50; round++) {
		for (int i = 0; i < 20; i++)
			launch(queue, 0, i % 4, NO_SIGNAL);
		flush(context);
		if (!round)
			warm = heap_in_use();
	}
	/* A round may have up to 20 more in flight than the first, at 1 KiB each. */
	assert_true(heap_in_use() < warm + 64 * 1024);
	kfdprof_hsa_context_destroy(context);
	check(hsa_queue_destroy(queue));
}

TEST(a_forked_child_is_refused_and_disturbs_nothing)
{
	struct log log = { 0 };
	struct kfdprof_hsa_context *context =
		started(new_context(0, LOG_TO(log), .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	hsa_queue_t *queue = new_queue(0);

	hold_saxpy();
	launch(queue, 0, SAXPY, NO_SIGNAL);
	await_held(1);
	assert_int_equal(exit_status_of(use_in_child, context), 0);
	let_go();
	flush(context);
	assert_int_equal(log.count, 1);
	kfdprof_hsa_context_destroy(context);
	check(hsa_queue_destroy(queue));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_describes_its_dispatch),
		cmocka_unit_test(
			the_application_s_signal_comes_after_the_callback_with_the_kernel_s_times),
		cmocka_unit_test(filters_choose_dispatches_and_ids_count_them_all),
		cmocka_unit_test(bad_options_are_named),
		cmocka_unit_test(a_full_hardware_queue_loses_and_reorders_nothing),
		cmocka_unit_test(a_full_hardware_queue_is_survived_with_no_context_too),
		cmocka_unit_test(a_whole_ring_may_come_with_one_doorbell),
		cmocka_unit_test(a_destroyed_queue_abandons_its_dispatches_and_frees_the_agent),
		cmocka_unit_test(the_cooperative_queue_is_watched_until_its_last_user_goes),
		cmocka_unit_test(code_objects_are_reported_as_they_come_and_go),
		cmocka_unit_test(a_warm_queue_takes_no_more_memory),
		cmocka_unit_test(a_forked_child_is_refused_and_disturbs_nothing),
	};

	live_boot(2);
	return cmocka_run_group_tests(tests, live_set_up, live_tear_down);
}
