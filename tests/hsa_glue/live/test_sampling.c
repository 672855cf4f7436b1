// SPDX-License-Identifier: MIT
/* The fake's samples, through the real ROCr and the sampling context. */
#include <pthread.h>

#include <kfdprof/fakekfd_hw.h>
#include <kfdprof/hsa_sample.h>

#include "tests/hsa_glue/live/live.h"
#include "tests/support/machine.h"
#include "tests/support/rocm.h"

#define GPUS 2
#define BUSY_CUS 6 /* one for each workgroup of kernel_packet() */
#define DISPATCHES 1024
#define INTERVAL_US 10
#define INTERVAL_CYCLES 16384

static struct {
	struct {
		uint64_t entry; /* as an offset */
		uint32_t code_id;
		uint64_t samples;
	} dispatches[DISPATCHES]; /* by id */
	uint64_t by_gpu[GPUS], by_word[4], by_stall[KFDPROF_STALL_REASONS];
	uint64_t samples, invalid, lost, misplaced;
	struct kfdprof_error failure;
} seen;

static pthread_mutex_t callback_lock = PTHREAD_MUTEX_INITIALIZER;

static bool note_dispatch(void *user unused_arg, const struct kfdprof_hsa_dispatch *dispatch)
{
	const struct kfdprof_hsa_code_object *code = dispatch->kernel->code_object;

	seen.dispatches[dispatch->id % DISPATCHES].entry =
		dispatch->kernel->entry - code->load_delta;
	seen.dispatches[dispatch->id % DISPATCHES].code_id = code->id;
	return true;
}

/* All samples are scripted to fall in the first words of a kernel. */
static void note_samples(void *user unused_arg, const struct kfdprof_hsa_sample_batch *batch)
{
	pthread_mutex_lock(&callback_lock);
	for (const struct kfdprof_sample *s = batch->samples; s < batch->samples + batch->count;
	     s++) {
		__auto_type dispatch = &seen.dispatches[s->dispatch_id % DISPATCHES];
		uint64_t word = (s->offset - dispatch->entry) / 4;

		if (!s->dispatch_id || s->code_id != dispatch->code_id ||
		    word >= ARRAY_SIZE(seen.by_word))
			seen.misplaced++;
		else
			seen.by_word[word]++;
		dispatch->samples++;
		seen.by_stall[s->issued ? KFDPROF_STALL_NONE : s->stall_reason]++;
	}
	seen.by_gpu[batch->agent->index] += batch->count;
	seen.samples += batch->count;
	seen.invalid += batch->invalid;
	seen.lost += batch->lost;
	pthread_mutex_unlock(&callback_lock);
}

static void note_failure(void *user unused_arg, const struct kfdprof_hsa_agent *agent unused_arg,
			 const struct kfdprof_error *why)
{
	seen.failure = *why;
}

#define new_sampler(script, ...) create(script, (struct kfdprof_hsa_sample_opts){ __VA_ARGS__ })

static struct kfdprof_hsa_context *create(const char *script, struct kfdprof_hsa_sample_opts opts)
{
	const struct kfdprof_hsa_context_opts context_opts = { sizeof(context_opts),
							       .submitted = note_dispatch };
	struct kfdprof_hsa_context *context;

	memset(&seen, 0, sizeof(seen));
	fakekfd_hw_reset();
	assert_int_equal(fakekfd_hw_script(script), 0);
	opts.size = sizeof(opts);
	opts.samples = note_samples;
	opts.failed = note_failure;
	assert_ok(kfdprof_hsa_sample_create(hsa, &context_opts, &opts, &context, &error), error);
	return context;
}

static void run(hsa_queue_t *queue, unsigned int gpu, unsigned int count, uint64_t each_ns)
{
	assert_int_equal(fakekfd_kernel_set_duration("*", each_ns), 0);
	for (unsigned int i = 0; i < count; i++) {
		union kh_packet packet = kernel_packet(gpu, SAXPY + i % 3, NO_SIGNAL);

		packet.header |= 1 << HSA_PACKET_HEADER_BARRIER;
		send_packet(queue, packet);
	}
	drain(queue);
}

static void run_on_new_queue(unsigned int gpu, unsigned int count, uint64_t each_ns)
{
	hsa_queue_t *queue = new_queue(gpu);

	run(queue, gpu, count, each_ns);
	check(hsa_queue_destroy(queue));
}

static void assert_all_accounted_for(void)
{
	struct fakekfd_hw_tally tally = fakekfd_hw_tally();

	assert_int_equal(seen.samples + seen.invalid + seen.lost, tally.samples_produced);
	assert_int_equal(seen.lost, tally.samples_lost);
	assert_int_equal(seen.invalid, tally.samples_invalid);
	assert_int_equal(seen.misplaced, 0);
	assert_int_equal(seen.failure.code, 0);
}

static void assert_share(uint64_t count, uint64_t percent)
{
	assert_in_range(count * 100, seen.samples * (percent - 2), seen.samples * (percent + 2));
}

/* The kernel starts with an instruction of two words. */
#define WEIGHTS "lossless; weight * 0 3; weight * 8 1"

TEST(host_trap_recovers_the_weights)
{
	struct kfdprof_hsa_context *context;

	need_rocr(ROCR_OF_ROCM_6_3);
	context = started(new_sampler(WEIGHTS, .interval = INTERVAL_US));
	run_on_new_queue(0, 1, 30 * NS_PER_MS);
	kfdprof_hsa_context_destroy(context);
	assert_int_equal(seen.samples, 3000 * BUSY_CUS);
	assert_all_accounted_for();
	assert_share(seen.by_word[0], 75);
	assert_share(seen.by_word[2], 25);
}

TEST(stochastic_recovers_the_stalls_or_is_refused)
{
	const struct kfdprof_hsa_sample_opts opts = { sizeof(opts),
						      .method = KFDPROF_SAMPLE_STOCHASTIC };
	struct kfdprof_hsa_context *context;

	if (rocr_version() < ROCR_OF_ROCM_7_0) {
		assert_int_equal(kfdprof_hsa_sample_create(hsa, NULL, &opts, &context, &error),
				 -ELIBBAD);
		assert_contains(error.message, rocr_version() < ROCR_OF_ROCM_6_3
						       ? "no PC sampling"
						       : "no stochastic samples");
		return;
	}
	context = started(new_sampler(
		WEIGHTS "; invalid 20; stall * none 2; stall * waitcnt 7; stall * barrier 1",
		.interval = INTERVAL_CYCLES, .method = opts.method));
	run_on_new_queue(0, 1, 30 * NS_PER_MS);
	kfdprof_hsa_context_destroy(context);
	assert_true(seen.samples > 10000 && seen.invalid > 2000);
	assert_all_accounted_for();
	assert_share(seen.by_word[0], 75);
	assert_share(seen.by_stall[KFDPROF_STALL_NONE], 20);
	assert_share(seen.by_stall[KFDPROF_STALL_WAITCNT], 70);
	assert_share(seen.by_stall[KFDPROF_STALL_BARRIER_WAIT], 10);
}

/* Returns whether the code came back at the same address. */
static bool reload(struct gpu *gpu)
{
	uint64_t before = gpu->kernels[0].object;
	hsa_executable_symbol_t symbol;

	check(hsa_executable_destroy(gpu->executable));
	check(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
					NULL, &gpu->executable));
	check(hsa_executable_load_agent_code_object(gpu->executable, gpu->agent, gpu->reader, NULL,
						    NULL));
	check(hsa_executable_freeze(gpu->executable, NULL));
	for (unsigned int i = 0; i < app.kernel_count; i++) {
		check(hsa_executable_get_symbol_by_name(
			gpu->executable, text_of("%s.kd", app.kernels[i]), &gpu->agent, &symbol));
		check(hsa_executable_symbol_get_info(
			symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &gpu->kernels[i].object));
	}
	return gpu->kernels[0].object == before;
}

/* The queue stays full, so each slot is rewritten while its last kernel still runs. */
static void wrap_and_reload(struct kfdprof_hsa_context *context)
{
	hsa_queue_t *queue = new_queue(0);
	unsigned int reused = 0;

	for (int round = 0; round < 4; round++) {
		run(queue, 0, DISPATCHES / 4, 100000);
		reused += reload(&gpus[0]);
	}
	check(hsa_queue_destroy(queue));
	kfdprof_hsa_context_destroy(context);
	assert_true(reused > 0);
	assert_all_accounted_for();
}

TEST(each_dispatch_gets_its_own_samples_over_wraps_and_reloads)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	wrap_and_reload(started(new_sampler(WEIGHTS, .interval = INTERVAL_US)));
	for (size_t i = 0; i < DISPATCHES; i++)
		assert_int_equal(seen.dispatches[i].samples, 10 * BUSY_CUS);
}

TEST(delivered_plus_lost_is_produced)
{
	struct kfdprof_hsa_sample_opts opts = { .interval = INTERVAL_US, .buffer_size = 500 };

	need_rocr(ROCR_OF_ROCM_6_3);
	for (int pass = 0; pass < 1 + (rocr_version() >= ROCR_OF_ROCM_7_0); pass++) {
		/* A half holds four, which every tick overflows. */
		wrap_and_reload(started(create("weight * 0 1; invalid 10", opts)));
		assert_true(seen.lost > seen.samples / 3 && seen.samples > 0);
		opts.method = KFDPROF_SAMPLE_STOCHASTIC;
		opts.interval = INTERVAL_CYCLES;
	}
}

/* With `lossless` the kernel ends only if the buffer is emptied while the callback is held up. */
TEST(a_slow_callback_costs_no_samples)
{
	struct kfdprof_hsa_context *context;
	hsa_queue_t *queue;

	need_rocr(ROCR_OF_ROCM_6_3);
	context = started(new_sampler(WEIGHTS, .interval = 100, .buffer_size = 4096));
	queue = new_queue(0);
	pthread_mutex_lock(&callback_lock);
	run(queue, 0, 1, 40 * NS_PER_MS);
	pthread_mutex_unlock(&callback_lock);
	check(hsa_queue_destroy(queue));
	kfdprof_hsa_context_destroy(context);
	assert_int_equal(seen.samples, 400 * BUSY_CUS);
}

static struct kfdprof_hsa_sample_status status_of(struct kfdprof_hsa_context *context, size_t gpu)
{
	struct kfdprof_hsa_sample_status status;

	assert_ok(
		kfdprof_hsa_sample_status(context, kfdprof_hsa_agent_at(hsa, gpu), &status, &error),
		error);
	return status;
}

TEST(several_gpus_stop_and_start_again)
{
	struct kfdprof_hsa_context *context;

	need_rocr(ROCR_OF_ROCM_6_3);
	context = new_sampler(WEIGHTS, 0);
	for (uint64_t round = 1; round <= 4; round++) {
		started(context);
		assert_int_equal(fake_state(1).host_trap.started, 1);
		assert_int_equal(status_of(context, 1).interval, 1000);
		run_on_new_queue(0, 1, 2 * NS_PER_MS);
		run_on_new_queue(1, 3, NS_PER_MS);
		if (round % 2) {
			flush(context);
			assert_int_equal(seen.samples, round * 5 * BUSY_CUS);
		}
		kfdprof_hsa_context_stop(context);
		assert_int_equal(fake_state(0).host_trap.handles + fake_state(1).host_trap.handles,
				 0);
		run_on_new_queue(0, 1, 2 * NS_PER_MS);
		assert_int_equal(seen.by_gpu[0], round * 2 * BUSY_CUS);
		assert_int_equal(status_of(context, 1).totals.decoded, round * 3 * BUSY_CUS);
		assert_false(status_of(context, 1).running);
	}
	kfdprof_hsa_context_destroy(context);
	assert_all_accounted_for();
}

TEST(a_gpu_can_be_left_alone_until_it_is_used)
{
	struct kfdprof_hsa_context *context;

	need_rocr(ROCR_OF_ROCM_6_3);
	context = started(new_sampler(WEIGHTS, .on_first_dispatch = true));
	run_on_new_queue(1, 1, 2 * NS_PER_MS);
	assert_int_equal(fake_state(0).host_trap.handles, 0);
	assert_true(status_of(context, 1).running);
	fake_fault("pc_sample.create=ENOMEM");
	run_on_new_queue(0, 1, 2 * NS_PER_MS);
	fakekfd_clear_faults();
	kfdprof_hsa_context_destroy(context);
	assert_int_equal(seen.failure.code, -ENOMEM);
	assert_int_equal(seen.samples, 2 * BUSY_CUS);
}

TEST(a_gpu_is_opened_while_another_delivers)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	for (int round = 0; round < 6; round++) {
		struct kfdprof_hsa_context *context =
			started(new_sampler(WEIGHTS, .interval = INTERVAL_US, .buffer_size = 4096,
					    .on_first_dispatch = true));
		hsa_queue_t *busy = new_queue(0), *late = new_queue(1);

		assert_int_equal(fakekfd_kernel_set_duration("*", 2 * NS_PER_MS), 0);
		launch(busy, 0, SAXPY, NO_SIGNAL);
		usleep(200 * round);
		run(late, 1, 1, 100000);
		drain(busy);
		check(hsa_queue_destroy(busy));
		check(hsa_queue_destroy(late));
		kfdprof_hsa_context_destroy(context);
		assert_all_accounted_for();
	}
}

TEST(a_failed_start_leaves_nothing_behind)
{
	const struct kfdprof_sampler_opts other_opts = { sizeof(other_opts), .interval = 500 };
	struct kfdprof_hsa_context *context;
	struct kfdprof_sampler *other;

	need_rocr(ROCR_OF_ROCM_6_3);
	assert_ok(kfdprof_sampler_create(kfdprof_hsa_agent_at(hsa, 1)->gpu, &other_opts, &other,
					 &error),
		  error);
	context = new_sampler(WEIGHTS, .interval = 700);
	assert_int_equal(kfdprof_hsa_context_start(context, &error), -EEXIST);
	assert_contains(error.message, "every 500 microseconds");
	assert_int_equal(fake_state(0).host_trap.handles, 0);
	kfdprof_sampler_destroy(other);
	started(context);
	run_on_new_queue(0, 1, 7 * NS_PER_MS);
	kfdprof_hsa_context_destroy(context);
	assert_int_equal(seen.samples, 10 * BUSY_CUS);
}

TEST(bad_options_are_refused)
{
	const struct kfdprof_hsa_context_opts filter = { sizeof(filter), .kernel_regex = "gemm" };
	const struct kfdprof_hsa_sample_opts huge = { sizeof(huge), .buffer_size = SIZE_MAX };
	const struct kfdprof_hsa_sample_opts method = { sizeof(method), .method = 3 };
	struct kfdprof_hsa_context *context = new_context(1, 0);
	struct kfdprof_hsa_sample_status status;

	assert_int_equal(
		kfdprof_hsa_sample_status(context, kfdprof_hsa_agent_at(hsa, 0), &status, NULL),
		-EINVAL);
	kfdprof_hsa_context_destroy(context);
	assert_int_equal(kfdprof_hsa_sample_create(hsa, &filter, NULL, &context, NULL), -EINVAL);
	assert_int_equal(kfdprof_hsa_sample_create(hsa, NULL, &huge, &context, NULL), -EINVAL);
	assert_int_equal(kfdprof_hsa_sample_create(hsa, NULL, &method, &context, NULL), -EINVAL);
}

int main(void)
{
	const struct fakekfd_opts machine = { sizeof(machine), .gpus = GPUS,
					      .machine =
						      rocr_knows("mi300x") ? "mi300x" : "mi210" };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(host_trap_recovers_the_weights),
		cmocka_unit_test(stochastic_recovers_the_stalls_or_is_refused),
		cmocka_unit_test(each_dispatch_gets_its_own_samples_over_wraps_and_reloads),
		cmocka_unit_test(delivered_plus_lost_is_produced),
		cmocka_unit_test(a_slow_callback_costs_no_samples),
		cmocka_unit_test(several_gpus_stop_and_start_again),
		cmocka_unit_test(a_gpu_can_be_left_alone_until_it_is_used),
		cmocka_unit_test(a_gpu_is_opened_while_another_delivers),
		cmocka_unit_test(a_failed_start_leaves_nothing_behind),
		cmocka_unit_test(bad_options_are_refused),
	};

	assert_ok(fakekfd_reset(&machine, &error), error);
	return cmocka_run_group_tests(tests, live_set_up, live_tear_down);
}
