// SPDX-License-Identifier: MIT
#include <kfdprof/fakekfd_hw.h>
#include <kfdprof/meter.h>

#include "tests/support/counting.h"
#include "tests/support/machine.h"

#define THREE_PASSES "SQ_WAVES,TA:1,TA:2,TA:3,TA:4,TA:5"

/* A meter on one queue, and a job on another. */
static struct {
	struct kfdprof_gpu *gpu;
	struct raw_queue *own, *job;
	struct kfdprof_passes *passes;
	struct kfdprof_meter *meter;
} rig;

static struct kfdprof_error error;

#define set_up(gpu, names, ...)                                                            \
	set_up_rig(gpu, names,                                                             \
		   (struct kfdprof_meter_opts){ .size = sizeof(struct kfdprof_meter_opts), \
						__VA_ARGS__ })

static void set_up_rig(struct kfdprof_gpu *gpu, const char *names, struct kfdprof_meter_opts opts)
{
	rig.gpu = gpu;
	rig.own = raw_queue_open(0);
	rig.job = raw_queue_open(0);
	rig.passes = passes_of(gpu, names);
	assert_ok(kfdprof_meter_create(rig.passes, &rig.own->queue, &opts, &rig.meter, &error),
		  error);
}

static void tear_down(void)
{
	kfdprof_meter_destroy(rig.meter);
	kfdprof_passes_destroy(rig.passes);
	raw_queue_close(rig.job);
	raw_queue_close(rig.own);
	fakekfd_hw_reset();
	assert_int_equal(fake_state(0).lock_owner, 0);
	assert_int_equal(fake_state(0).ptl_holds, 0);
}

static void start(void)
{
	assert_ok(kfdprof_meter_start(rig.meter, &error), error);
}

static const struct kfdprof_reading *take(typeof(kfdprof_meter_read) *read)
{
	const struct kfdprof_reading *reading;

	assert_ok(read(rig.meter, &reading, &error), error);
	return reading;
}

static uint64_t total_after(uint32_t workgroups, typeof(kfdprof_meter_read) *read)
{
	run_workgroups(rig.job, workgroups);
	return total_of(take(read), 0);
}

TEST(totals_run_from_start_reset_or_lap)
{
	const struct kfdprof_reading *reading;

	set_up(boot_gpu(), "SQ_WAVES");
	assert_int_equal(kfdprof_meter_read(rig.meter, &reading, NULL), -EINVAL);
	run_workgroups(rig.job, 7);
	start();
	assert_int_equal(kfdprof_meter_start(rig.meter, NULL), -EALREADY);
	assert_int_equal(total_after(100, kfdprof_meter_read), 400);
	assert_int_equal(total_after(10, kfdprof_meter_lap), 440);
	assert_int_equal(total_after(5, kfdprof_meter_read), 20);
	assert_ok(kfdprof_meter_reset(rig.meter, &error), error);
	assert_int_equal(total_after(1, kfdprof_meter_read), 4);
	reading = take(kfdprof_meter_read);
	assert_true(reading->whole_device && reading->elapsed_ns && !reading->caveats);
	assert_int_equal(kfdprof_meter_read_interval_ms(rig.meter), 0);
	assert_ok(kfdprof_meter_stop(rig.meter, &error), error);
	assert_null(kfdprof_meter_claim(rig.meter));
	start();
	assert_int_equal(total_after(2, kfdprof_meter_read), 8);
	tear_down();
}

TEST(ptl_is_held_once_across_all_passes)
{
	set_up(boot_gpu(.ptl = true), THREE_PASSES);
	assert_int_equal(kfdprof_passes_count(rig.passes), 3);
	start();
	for (size_t i = 1; i < 10; i++) {
		assert_ok(kfdprof_meter_select(rig.meter, i % 3, &error), error);
		assert_ptr_equal(take(kfdprof_meter_read)->pass,
				 kfdprof_passes_at(rig.passes, i % 3));
		assert_false(fake_state(0).ptl_running);
	}
	assert_int_equal(kfdprof_meter_select(rig.meter, 3, NULL), -EINVAL);
	assert_ok(kfdprof_meter_stop(rig.meter, &error), error);
	assert_true(fake_state(0).ptl_running);
	assert_int_equal(fake_state(0).ptl_transitions, 2);
	tear_down();
}

TEST(counters_of_64_bits_may_wrap)
{
	set_up(boot_gpu(), "SQ_WAVES");
	fakekfd_hw_start_near_wrap(20);
	start();
	assert_int_equal(total_after(1000, kfdprof_meter_read), 4000);
	assert_int_equal(take(kfdprof_meter_read)->caveats, 0);
	tear_down();
}

TEST(counters_of_32_bits_add_up_past_their_range)
{
	const uint64_t each = 48 * (UINT64_C(3) << 30); /* three quarters of each WGP's range */

	set_up(boot_gpu(.machine = "rx7900xtx"), "SQ:62",
	       .claim_flags = KFDPROF_CLAIM_STABLE_POWER);
	fakekfd_hw_set_event(NULL, "SQ", 62, each);
	start();
	assert_int_not_equal(kfdprof_meter_read_interval_ms(rig.meter), 0);
	for (uint64_t i = 1; i <= 5; i++)
		assert_int_equal(total_after(9600, kfdprof_meter_read), i * each);
	tear_down();
	assert_string_equal(fake_state(0).perf_level, "auto");
}

static bool late_lap_is_marked(uint32_t workgroups)
{
	if (workgroups)
		run_workgroups(rig.job, workgroups);
	usleep(kfdprof_passes_at(rig.passes, 0)->wrap_ns / 1000 + 1);
	return take(kfdprof_meter_lap)->caveats & KFDPROF_CAVEAT_MAY_HAVE_WRAPPED;
}

TEST(a_late_read_marks_its_own_lap_unless_the_gpu_was_idle)
{
	set_up(boot_gpu(.machine = "rx7900xtx"), "SQ_WAVE_CYCLES",
	       .claim_flags = KFDPROF_CLAIM_STABLE_POWER);
	start();
	assert_true(late_lap_is_marked(100));
	assert_false(late_lap_is_marked(0));
	tear_down();
}

TEST(gated_clocks_are_named_and_left_alone)
{
	static const char *const machines[] = { "rx7900xtx", "rx9070xt", "mi450" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		set_up(boot_gpu(.machine = machines[i]), "GL2C_HIT");
		start();
		assert_int_equal(total_after(100, kfdprof_meter_read), 0);
		assert_true(take(kfdprof_meter_read)->caveats & KFDPROF_CAVEAT_CLOCK_GATED);
		tear_down();

		set_up(rig.gpu, "GL2C_HIT", .claim_flags = KFDPROF_CLAIM_STABLE_POWER);
		start();
		assert_int_not_equal(total_after(100, kfdprof_meter_read), 0);
		assert_false(take(kfdprof_meter_read)->caveats & KFDPROF_CAVEAT_CLOCK_GATED);
		tear_down();
	}
}

static void switch_counting_on(struct raw_queue *queue)
{
	void *memory = raw_alloc(queue, 256);
	const struct kfdprof_buffer commands = { memory, (uintptr_t)memory, 256 };
	struct kfdprof_stream stream;

	assert_ok(kfdprof_queue_counting_stream(rig.gpu, true, &commands, &stream, &error), error);
	run_stream(queue, &stream);
}

static void check_without_lock(struct kfdprof_gpu *gpu, int why)
{
	set_up(gpu, "SQ_WAVES", .no_device_lock = !why);
	start();
	assert_int_equal(kfdprof_meter_claim(rig.meter)->lock_error.code, why);
	assert_int_equal(total_after(100, kfdprof_meter_read), 0);
	assert_false(take(kfdprof_meter_read)->whole_device);
	assert_true(take(kfdprof_meter_read)->caveats & KFDPROF_CAVEAT_NO_DEVICE_LOCK);
	switch_counting_on(rig.job);
	assert_int_equal(total_after(100, kfdprof_meter_read),
			 100 * 256 / kfdprof_gpu_info(gpu)->wave_size);
	tear_down();
}

TEST(without_the_lock_only_queues_that_opt_in_are_seen)
{
	check_without_lock(boot_gpu(), 0);
	check_without_lock(boot_gpu(.unprivileged = true), -EPERM);
	check_without_lock(boot_gpu(.driver = "mainline-6.12"), -ENOTTY);
	check_without_lock(boot_gpu(.driver = "mainline-7.3"), -EDEADLK);
	check_without_lock(boot_gpu(.machine = "mi450"), -EOPNOTSUPP);
}

TEST(a_refused_start_writes_no_register)
{
	set_up(boot_gpu(), "SQ_WAVES", .wait_ms = 1);
	assert_int_equal(fakekfd_foreign_lock(0, true), 0);
	assert_int_equal(kfdprof_meter_start(rig.meter, NULL), -EBUSY);
	assert_int_equal(fakekfd_foreign_lock(0, false), 0);
	assert_int_equal(fakekfd_hw_tally().register_writes, 0);
	tear_down();

	set_up(boot_gpu(.settings = "mec_firmware=177"), "SQ_WAVES");
	assert_int_equal(kfdprof_meter_start(rig.meter, NULL), -ENOPKG);
	assert_int_equal(fakekfd_hw_tally().register_writes, 0);
	tear_down();
}

/* The second intruder selects our own event, so only the counters' going back gives it away. */
TEST(another_collector_marks_the_totals_until_a_reset)
{
	static const struct kfdprof_event intruders[] = { { "SQ", 3, 0 }, { "SQ", 4, 0 } };

	set_up(boot_gpu(), "SQ_WAVES");
	start();
	for (size_t i = 0; i < ARRAY_SIZE(intruders); i++) {
		struct built_program other = build_program(rig.gpu, &intruders[i], 1, rig.job, 0);

		assert_int_equal(total_after(100, kfdprof_meter_read), 400);
		assert_int_equal(take(kfdprof_meter_read)->caveats, 0);
		run_stream(rig.job, &other.streams.start);
		assert_int_equal(total_of(take(kfdprof_meter_read), 0), 400);
		assert_int_equal(take(kfdprof_meter_read)->caveats, KFDPROF_CAVEAT_SELECTS_CHANGED);
		assert_ok(kfdprof_meter_reset(rig.meter, &error), error);
		free_program(&other);
	}
	tear_down();
}

static int wait_briefly(struct kfdprof_queue *queue, uint32_t timeout_ms unused_arg,
			struct kfdprof_error *why)
{
	return raw_wait((struct raw_queue *)queue, 20, why);
}

TEST(a_gpu_reset_ends_in_an_error_and_holds_nothing)
{
	const struct kfdprof_reading *reading;
	struct kfdprof_queue_ops impatient;

	set_up(boot_gpu(), "SQ_WAVES");
	start();
	impatient = *rig.own->queue.ops;
	impatient.wait = wait_briefly;
	rig.own->queue.ops = &impatient;
	assert_int_equal(fakekfd_reset_gpu(0), 0);
	assert_true(kfdprof_meter_read(rig.meter, &reading, NULL) < 0);
	assert_true(kfdprof_meter_stop(rig.meter, NULL) < 0);
	tear_down();
}

static int use_in_child(void *context unused_arg)
{
	const struct kfdprof_reading *reading;
	bool refused = kfdprof_meter_read(rig.meter, &reading, NULL) == -ECHILD &&
		       kfdprof_meter_stop(rig.meter, NULL) == -ECHILD;

	kfdprof_meter_destroy(rig.meter);
	return !refused;
}

TEST(a_forked_child_leaves_the_parents_meter_alone)
{
	set_up(boot_gpu(), "SQ_WAVES");
	start();
	assert_int_equal(exit_status_of(use_in_child, NULL), 0);
	assert_int_equal(fake_state(0).lock_owner, getpid());
	assert_int_equal(total_after(3, kfdprof_meter_read), 12);
	tear_down();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(totals_run_from_start_reset_or_lap),
		cmocka_unit_test(ptl_is_held_once_across_all_passes),
		cmocka_unit_test(counters_of_64_bits_may_wrap),
		cmocka_unit_test(counters_of_32_bits_add_up_past_their_range),
		cmocka_unit_test(a_late_read_marks_its_own_lap_unless_the_gpu_was_idle),
		cmocka_unit_test(gated_clocks_are_named_and_left_alone),
		cmocka_unit_test(without_the_lock_only_queues_that_opt_in_are_seen),
		cmocka_unit_test(a_refused_start_writes_no_register),
		cmocka_unit_test(another_collector_marks_the_totals_until_a_reset),
		cmocka_unit_test(a_gpu_reset_ends_in_an_error_and_holds_nothing),
		cmocka_unit_test(a_forked_child_leaves_the_parents_meter_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
