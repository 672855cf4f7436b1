// SPDX-License-Identifier: MIT
/* Counting contexts, as a profiler uses them. */
#include <kfdprof/fakekfd_hw.h>
#include <kfdprof/hsa_counters.h>

#include "tests/hsa_glue/live/live.h"
#include "tests/support/machine.h"

static struct kfdprof_defs *defs;

static struct heard {
	atomic_uint counted, claimed, failed;
	atomic_int code;
	double total;
	uint32_t caveats, instances;
	const char *name;
} heard;

static void on_counted(void *user unused_arg,
		       const struct kfdprof_hsa_dispatch *dispatch unused_arg,
		       const struct kfdprof_reading *reading)
{
	const struct kfdprof_plan_output *output = kfdprof_plan_output(reading->pass->plan, 0);

	heard.total = kfdprof_plan_total(output, reading->values);
	heard.instances = output->shape.count;
	heard.name = kfdprof_defs_name(defs, kfdprof_instance_decode(output->instances[0], NULL));
	heard.caveats = reading->caveats;
	heard.counted++;
}

static void on_claimed(void *user unused_arg, const struct kfdprof_hsa_agent *agent unused_arg,
		       const struct kfdprof_claim_info *claim unused_arg)
{
	heard.claimed++;
}

static void on_failed(void *user unused_arg, const struct kfdprof_hsa_agent *agent unused_arg,
		      const struct kfdprof_error *why)
{
	heard.code = why->code;
	heard.failed++;
}

static int create(struct kfdprof_hsa_counters_opts opts, struct kfdprof_hsa_context **out)
{
	opts.size = sizeof(opts);
	opts.defs = opts.names ? defs : NULL;
	opts.counted = on_counted;
	opts.claimed = on_claimed;
	opts.failed = on_failed;
	heard = (struct heard){};
	return kfdprof_hsa_counters_create(hsa, NULL, &opts, out, &error);
}

#define try_counting(out, ...) create((struct kfdprof_hsa_counters_opts){ __VA_ARGS__ }, out)
#define NAMES(...)                                \
	.names = (const char *[]){ __VA_ARGS__ }, \
	.name_count = ARRAY_SIZE(((const char *[]){ __VA_ARGS__ }))

static void run_kernels(unsigned int gpu, unsigned int count)
{
	hsa_queue_t *queue = new_queue(gpu);

	while (count--)
		launch(queue, gpu, SAXPY, NO_SIGNAL);
	drain(queue);
	check(hsa_queue_destroy(queue));
}

TEST(each_dispatch_starts_from_zero)
{
	struct kfdprof_hsa_context *context;

	assert_ok(try_counting(&context, NAMES("TCC_HIT")), error);
	assert_int_equal(fakekfd_hw_set_event("saxpy", "TCC", 17, 12345), 0);
	started(context);
	assert_int_equal(heard.claimed, 0);
	run_kernels(1, 30);
	assert_int_equal(heard.counted, 30);
	assert_int_equal(heard.claimed, 1);
	assert_true(heard.total == 12345);
	assert_int_equal(heard.instances, 32);
	assert_int_equal(heard.caveats, 0);
	assert_string_equal(heard.name, "TCC_HIT");
	kfdprof_hsa_context_destroy(context);
}

TEST(bad_requests_fail_at_creation)
{
	struct kfdprof_hsa_context *context = NULL;

	assert_int_equal(try_counting(&context, .wait_ms = 1), -EINVAL);
	assert_int_equal(try_counting(&context, NAMES("SQ_WAVS")), -ENOENT);
	assert_contains(error.message, "SQ_WAVES");
	assert_int_equal(try_counting(&context, NAMES("GRBM:0", "GRBM:2", "GRBM:3")), -E2BIG);
	assert_null(context);
}

TEST(ptl_is_given_back_after_the_last_dispatch_in_flight)
{
	hsa_queue_t *queue = new_queue(0);
	struct kfdprof_hsa_context *context;

	fake_set("ptl=on");
	assert_ok(try_counting(&context, NAMES("SQ_WAVES")), error);
	started(context);
	hold_saxpy();
	launch(queue, 0, SAXPY, NO_SIGNAL);
	await_held(1);
	kfdprof_hsa_context_stop(context);
	assert_false(fake_state(0).ptl_running);
	assert_true(fake_state(1).ptl_running);
	let_go();
	drain(queue);
	check(hsa_queue_destroy(queue));
	assert_int_equal(heard.counted, 1);
	assert_true(fake_state(0).ptl_running);
	kfdprof_hsa_context_destroy(context);
}

TEST(a_refused_gpu_is_reported_once_and_tried_again_after_a_restart)
{
	struct kfdprof_hsa_context *context;

	fake_set("ptl=on");
	assert_ok(try_counting(&context, NAMES("SQ_WAVES")), error);
	started(context);
	fake_fault("profiler.ptl=EIO");
	run_kernels(0, 3);
	run_kernels(1, 2);
	assert_int_equal(heard.failed, 1);
	assert_int_equal(heard.code, -EIO);
	assert_int_equal(heard.counted, 2);
	kfdprof_hsa_context_stop(context);
	started(context);
	run_kernels(0, 3);
	assert_int_equal(heard.counted, 5);
	kfdprof_hsa_context_destroy(context);
}

TEST(claiming_at_the_start_takes_every_gpu_or_none)
{
	struct kfdprof_hsa_context *context;

	fake_set("ptl=on");
	assert_ok(try_counting(&context, NAMES("SQ_WAVES"), .claim_at_start = true), error);
	fake_fault("profiler.ptl=EIO@2");
	assert_int_equal(kfdprof_hsa_context_start(context, &error), -EIO);
	assert_true(fake_state(0).ptl_running);
	started(context);
	assert_false(fake_state(0).ptl_running || fake_state(1).ptl_running);
	kfdprof_hsa_context_destroy(context);
}

static const struct kfdprof_pass *
choose_first(void *passes, const struct kfdprof_hsa_dispatch *dispatch unused_arg)
{
	return kfdprof_passes_at(passes, 0);
}

TEST(a_pass_for_another_gpu_is_refused)
{
	struct kfdprof_hsa_context *context;
	struct kfdprof_passes *passes;

	assert_ok(kfdprof_passes_create(kfdprof_hsa_agent_at(hsa, 0)->gpu, defs,
					(const char *[]){ "SQ_WAVES" }, 1, &passes, &error),
		  error);
	assert_ok(try_counting(&context, .choose = choose_first, .user = passes), error);
	started(context);
	run_kernels(0, 1);
	run_kernels(1, 1);
	assert_int_equal(heard.counted, 1);
	assert_int_equal(heard.code, -EINVAL);
	kfdprof_hsa_context_destroy(context);
	kfdprof_passes_destroy(passes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_dispatch_starts_from_zero),
		cmocka_unit_test(bad_requests_fail_at_creation),
		cmocka_unit_test(ptl_is_given_back_after_the_last_dispatch_in_flight),
		cmocka_unit_test(a_refused_gpu_is_reported_once_and_tried_again_after_a_restart),
		cmocka_unit_test(claiming_at_the_start_takes_every_gpu_or_none),
		cmocka_unit_test(a_pass_for_another_gpu_is_refused),
	};
	int failed;

	live_boot(2);
	assert_ok(kfdprof_defs_create(&defs, &error), error);
	failed = cmocka_run_group_tests(tests, live_set_up, live_tear_down);
	kfdprof_defs_destroy(defs);
	return failed;
}
