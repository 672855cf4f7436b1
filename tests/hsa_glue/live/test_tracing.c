// SPDX-License-Identifier: MIT
/* Tracing contexts, as a profiler uses them. */
#include <pthread.h>

#include <kfdprof/decoder.h>
#include <kfdprof/hsa_counters.h>
#include <kfdprof/hsa_trace.h>

#include "tests/hsa_glue/live/live.h"
#include "tests/support/machine.h"

#define GRID_WAVES 24 /* of kernel_packet() */

/* What the traces of each GPU held. */
static struct heard {
	atomic_uint traces, failures;
	uint64_t starts; /* in a code object: ROCr has kernels of its own, for copying */
	uint64_t insts, last_code_id;
	struct kfdprof_trace_params params;
} heard[2];

static int on_occupancy(void *user, const struct kfdprof_att_occupancy *events, size_t count)
{
	struct heard *gpu = user;

	for (size_t i = 0; i < count; i++) {
		if (!events[i].entry.code_id)
			continue;
		gpu->starts += events[i].start;
		gpu->last_code_id = events[i].entry.code_id;
	}
	return 0;
}

static void on_traced(void *user unused_arg, const struct kfdprof_hsa_agent *agent,
		      const struct kfdprof_hsa_dispatch *dispatch unused_arg,
		      const struct kfdprof_trace *trace)
{
	struct heard *gpu = &heard[agent->index];
	const struct kfdprof_decoder_opts opts = { sizeof(opts), gpu, .occupancy = on_occupancy };
	struct kfdprof_decoder *decoder;

	assert_int_equal(kfdprof_decoder_create(&opts, &decoder, NULL), 0);
	for (const struct kfdprof_se_trace *se = trace->ses; se < trace->ses + trace->se_count;
	     se++) {
		kfdprof_decoder_feed(decoder, se->header, se->header_size, NULL);
		kfdprof_decoder_feed(decoder, se->data, se->size, NULL);
		assert_int_equal(kfdprof_decoder_finish(decoder, NULL), 0);
		gpu->insts += kfdprof_decoder_summary(decoder)->insts;
	}
	kfdprof_decoder_destroy(decoder);
	gpu->params = *trace->params;
	gpu->traces++;
}

static void on_failed(void *user unused_arg, const struct kfdprof_hsa_agent *agent,
		      const struct kfdprof_error *why unused_arg)
{
	heard[agent->index].failures++;
}

enum scope {
	DISPATCHES,
	WHOLE_DEVICE,
};

static struct kfdprof_hsa_context *new_tracing(enum scope scope, uint64_t gpu_mask,
					       uint64_t se_mask)
{
	const struct kfdprof_hsa_agent *agents[ARRAY_SIZE(heard)];
	struct kfdprof_hsa_context_opts context_opts = { sizeof(context_opts), agents,
							 .serialization_timeout_ms = PATIENT_MS };
	const struct kfdprof_trace_opts trace = { sizeof(trace), se_mask, .buffer_size = 4 << 20 };
	const struct kfdprof_hsa_trace_opts opts = {
		.size = sizeof(opts),
		.trace = &trace,
		.wait_ms = 20,
		.whole_device = scope == WHOLE_DEVICE,
		.traced = on_traced,
		.failed = on_failed,
	};
	struct kfdprof_hsa_context *context;

	for_each_set_bit(gpu, gpu_mask)
		agents[context_opts.agent_count++] = kfdprof_hsa_agent_at(hsa, gpu);
	assert_ok(kfdprof_hsa_trace_create(hsa, &context_opts, &opts, &context, &error), error);
	return context;
}

#define ALL_SES 0xff

static int forget(void **state unused_arg)
{
	memset(heard, 0, sizeof(heard));
	return 0;
}

static void run_packet(unsigned int gpu, union kh_packet packet, unsigned int count)
{
	hsa_queue_t *queue = new_queue(gpu);

	while (count--)
		send_packet(queue, packet);
	drain(queue);
	check(hsa_queue_destroy(queue));
}

static void run_kernels(unsigned int gpu, unsigned int count)
{
	run_packet(gpu, kernel_packet(gpu, SAXPY, NO_SIGNAL), count);
}

/* Loads the kernels again on the first GPU, runs one of the copy, and unloads it. */
static void *run_a_copy(void *unused unused_arg)
{
	union kh_packet packet = kernel_packet(0, SAXPY, NO_SIGNAL);
	hsa_executable_symbol_t symbol;
	hsa_executable_t copy;

	check(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
					NULL, &copy));
	check(hsa_executable_load_agent_code_object(copy, gpus[0].agent, gpus[0].reader, NULL,
						    NULL));
	check(hsa_executable_freeze(copy, NULL));
	check(hsa_executable_get_symbol_by_name(copy, "saxpy.kd", &gpus[0].agent, &symbol));
	check(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
					     &packet.dispatch.kernel_object));
	run_packet(0, packet, 1);
	check(hsa_executable_destroy(copy));
	return NULL;
}

TEST(each_start_begins_a_new_trace_of_each_device)
{
	struct kfdprof_hsa_context *context = new_tracing(WHOLE_DEVICE, 3, ALL_SES);

	for (unsigned int round = 1; round <= 3; round++) {
		forget(NULL);
		run_kernels(0, 1);
		started(context);
		run_kernels(0, round);
		kfdprof_hsa_context_stop(context);
		kfdprof_hsa_context_stop(context);
		assert_int_equal(heard[0].traces, 1);
		assert_int_equal(heard[0].starts, round * GRID_WAVES);
		assert_true(heard[0].insts > 0);
		assert_int_equal(heard[1].traces, 1);
		assert_int_equal(heard[1].starts, 0);
	}
	kfdprof_hsa_context_destroy(context);
}

/* Each copy is likely to take the address of the one before. */
TEST(code_that_comes_and_goes_keeps_its_own_id)
{
	struct kfdprof_hsa_context *context = started(new_tracing(WHOLE_DEVICE, 1, ALL_SES));
	uint64_t first_copy;

	run_a_copy(NULL);
	kfdprof_hsa_context_stop(context);
	first_copy = heard[0].last_code_id;
	run_a_copy(NULL);
	started(context);
	run_a_copy(NULL);
	run_a_copy(NULL);
	kfdprof_hsa_context_destroy(context);
	assert_int_equal(heard[0].starts, 3 * GRID_WAVES);
	assert_int_equal(heard[0].last_code_id, first_copy + 3);
}

TEST(code_may_be_loaded_while_a_trace_starts_and_stops)
{
	struct kfdprof_hsa_context *context = new_tracing(WHOLE_DEVICE, 1, ALL_SES);
	pthread_t loader;

	for (int round = 0; round < 5; round++) {
		assert_int_equal(pthread_create(&loader, NULL, run_a_copy, NULL), 0);
		for (int i = 0; i < 4; i++)
			kfdprof_hsa_context_stop(started(context));
		pthread_join(loader, NULL);
	}
	kfdprof_hsa_context_destroy(context);
	assert_int_equal(heard[0].traces, 20);
	assert_int_equal(heard[0].failures, 0);
}

TEST(tracing_contexts_conflict_only_on_a_shared_agent)
{
	struct kfdprof_hsa_context *device = started(new_tracing(WHOLE_DEVICE, 1, ALL_SES));
	struct kfdprof_hsa_context *both = new_tracing(DISPATCHES, 3, ALL_SES);
	struct kfdprof_hsa_context *other = started(new_tracing(DISPATCHES, 2, ALL_SES));

	assert_int_equal(kfdprof_hsa_context_start(both, &error), -EBUSY);
	run_kernels(0, 2);
	run_kernels(1, 2);
	kfdprof_hsa_context_destroy(both);
	kfdprof_hsa_context_destroy(other);
	kfdprof_hsa_context_destroy(device);
	assert_int_equal(heard[0].traces, 1);
	assert_int_equal(heard[1].traces, 2);
	assert_int_equal(heard[0].starts, 2 * GRID_WAVES);
	assert_int_equal(heard[1].starts, 2 * GRID_WAVES);
}

TEST(a_device_trace_leaves_a_traced_dispatch_in_flight_alone)
{
	struct kfdprof_hsa_context *dispatches = started(new_tracing(DISPATCHES, 1, ALL_SES));
	struct kfdprof_hsa_context *device = new_tracing(WHOLE_DEVICE, 1, ALL_SES);
	hsa_queue_t *queue = new_queue(0);

	hold_saxpy();
	launch(queue, 0, SAXPY, NO_SIGNAL);
	await_held(1);
	kfdprof_hsa_context_stop(dispatches);
	assert_int_equal(kfdprof_hsa_context_start(device, &error), -EBUSY);
	let_go();
	drain(queue);
	check(hsa_queue_destroy(queue));
	assert_int_equal(heard[0].starts, GRID_WAVES);
	kfdprof_hsa_context_destroy(dispatches);
	kfdprof_hsa_context_destroy(started(device));
}

TEST(a_device_s_target_is_inside_hsa_cu_mask)
{
	setenv("HSA_CU_MASK", "1:21", 1);
	kfdprof_hsa_context_destroy(started(new_tracing(WHOLE_DEVICE, 3, 0)));
	unsetenv("HSA_CU_MASK");
	assert_int_equal(heard[0].params.se_mask, BIT(0));
	assert_int_equal(heard[1].params.se_mask, BIT(5));
}

TEST(a_dispatch_s_target_follows_its_queue_s_mask)
{
	struct kfdprof_hsa_context *context = started(new_tracing(DISPATCHES, 1, 0));
	hsa_queue_t *queue = new_queue(0);

	for (uint32_t se = 3; se <= 5; se++) {
		forget(NULL);
		check(hsa_amd_queue_cu_set_mask(queue, 32, (uint32_t[]){ BIT(16 + se) }));
		launch(queue, 0, SAXPY, NO_SIGNAL);
		drain(queue);
		flush(context);
		assert_int_equal(heard[0].params.se_mask, BIT(se));
		assert_true(heard[0].insts > 0);
	}
	check(hsa_queue_destroy(queue));
	kfdprof_hsa_context_destroy(context);
}

static void on_counted(void *waves, const struct kfdprof_hsa_dispatch *dispatch unused_arg,
		       const struct kfdprof_reading *reading)
{
	*(double *)waves +=
		kfdprof_plan_total(kfdprof_plan_output(reading->pass->plan, 0), reading->values);
}

TEST(counters_and_a_trace_share_a_gpu)
{
	double waves = 0;
	struct kfdprof_hsa_counters_opts opts = {
		.size = sizeof(opts),
		.names = (const char *[]){ "SQ_WAVES" },
		.name_count = 1,
		.user = &waves,
		.counted = on_counted,
	};
	struct kfdprof_hsa_context *counting;

	fake_set("ptl=on");
	assert_ok(kfdprof_defs_create(&opts.defs, &error), error);
	assert_ok(kfdprof_hsa_counters_create(hsa, NULL, &opts, &counting, &error), error);
	for (enum scope scope = DISPATCHES; scope <= WHOLE_DEVICE; scope++) {
		struct kfdprof_hsa_context *tracing = started(new_tracing(scope, 1, ALL_SES));

		started(counting);
		run_kernels(0, 3);
		kfdprof_hsa_context_stop(counting);
		assert_false(fake_state(0).ptl_running);
		kfdprof_hsa_context_destroy(tracing);
		assert_true(fake_state(0).ptl_running);
	}
	kfdprof_hsa_context_destroy(counting);
	kfdprof_defs_destroy(opts.defs);
	assert_true(waves == 6 * GRID_WAVES);
	assert_int_equal(heard[0].starts, 6 * GRID_WAVES);
}

TEST(a_refused_device_does_not_stop_the_other_and_is_tried_again)
{
	struct kfdprof_hsa_context *context = new_tracing(WHOLE_DEVICE, 3, 0);

	fake_set("ptl=on");
	fake_fault("profiler.ptl=EIO");
	kfdprof_hsa_context_stop(started(context));
	assert_int_equal(heard[0].failures, 1);
	assert_int_equal(heard[0].traces, 0);
	kfdprof_hsa_context_destroy(started(context));
	assert_int_equal(heard[0].traces, 1);
	assert_int_equal(heard[1].traces, 2);
}

#define tracing_test(name) cmocka_unit_test_setup(name, forget)

int main(void)
{
	const struct CMUnitTest tests[] = {
		tracing_test(each_start_begins_a_new_trace_of_each_device),
		tracing_test(code_that_comes_and_goes_keeps_its_own_id),
		tracing_test(code_may_be_loaded_while_a_trace_starts_and_stops),
		tracing_test(tracing_contexts_conflict_only_on_a_shared_agent),
		tracing_test(a_device_trace_leaves_a_traced_dispatch_in_flight_alone),
		tracing_test(a_device_s_target_is_inside_hsa_cu_mask),
		tracing_test(a_dispatch_s_target_follows_its_queue_s_mask),
		tracing_test(counters_and_a_trace_share_a_gpu),
		tracing_test(a_refused_device_does_not_stop_the_other_and_is_tried_again),
	};

	live_boot(2);
	return cmocka_run_group_tests(tests, live_set_up, live_tear_down);
}
