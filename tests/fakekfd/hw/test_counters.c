// SPDX-License-Identifier: MIT
/* The fake's counters answer to the registers as written, mistakes included. */
#include <math.h>

#include "tests/fakekfd/hw/packets.h"

#define PERFMON 0xd808
#define RESET { PERFMON, 0 }
#define START { PERFMON, 1 }
#define STOP { PERFMON, 2 }
#define LATCH { PERFMON, 0x401 }
#define QUEUE_ENABLE 0x2e0b
#define SQ_CTRL 0xd9e0
#define SQ_MASK 0xd9e1
#define SQ_CTRL2 0xd9e2
#define SQ_SELECT 0xd9c0
#define SQ_LOW 0xd1c0
#define ALL_SIMDS 0x0f0ff000
#define SQ_WAVES 4
#define GRBM_CYCLES 0xd040
#define GRBM_ACTIVE 0xd043
#define L2_SELECT 0xdb80
#define L2_LOW 0xd380
#define TA_SELECT 0xdac0
#define TA_LOW 0xd2c0

/* Every CU gets some, and the last workgroup is short. */
#define ITEMS (1000 * 128 - 64)
#define GROUP 128

static const char *const machines[] = {
	"mi210", "mi300x", "mi355x", "rx7900xt", "rx9070xt", "mi450"
};

/* Counts SQ_WAVES, GRBM_COUNT and GRBM_GUI_ACTIVE. */
static void start(struct raw_queue *queue)
{
	set(queue, { SQ_SELECT, ALL_SIMDS | SQ_WAVES }, { SQ_CTRL, 0xffff0040 },
	    { SQ_MASK, UINT32_MAX }, { SQ_CTRL2, 0x1ffff }, { 0xd840, 0 }, { 0xd841, 2 },
	    { QUEUE_ENABLE, 1 }, RESET, START);
}

static void run(const struct rig *rig)
{
	rig_dispatch(rig, ITEMS, GROUP);
	set(rig->queue, LATCH);
}

static uint64_t sum_sq(const struct rig *rig, uint32_t reg)
{
	unsigned int step = rig->info->simd_per_cu == 2 ? 2 : 1;
	uint64_t sum = 0;

	for (unsigned int xcc = 0; xcc < rig->info->xcc_count; xcc++) {
		for (unsigned int se = 0; se < rig->info->se_per_xcc; se++) {
			for (unsigned int sa = 0; sa < rig->info->sa_per_se; sa++) {
				uint32_t cus = rig->wave_size == 64
						       ? 1
						       : fakekfd_active_cus(0, xcc, se, sa);

				for_each_set_bit(cu, cus)
					if (cu % step == 0)
						sum += get(rig->queue, xcc,
							   AT(se, sa, cu / step << 2), reg);
			}
		}
	}
	return sum;
}

TEST(waves_and_cycles_follow_from_the_dispatch)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct rig *rig = rig_boot(.machine = machines[i]);
		unsigned int last = rig->info->xcc_count - 1;

		start(rig->queue);
		run(rig);
		assert_int_equal(sum_sq(rig, SQ_LOW), ITEMS / rig->wave_size);
		assert_int_equal(get(rig->queue, last, 0, GRBM_ACTIVE),
				 rig_cycles(rig, RIG_KERNEL_NS));
		assert_true(get(rig->queue, last, 0, GRBM_CYCLES) >=
			    rig_cycles(rig, RIG_KERNEL_NS));
	}
}

TEST(each_missing_enable_loses_the_waves)
{
	static const struct {
		const char *machine;
		struct setting mistake;
	} cases[] = {
		{ "mi210", { QUEUE_ENABLE, 0 } },
		{ "mi210", { SQ_CTRL, 0xffff003f } },
		{ "mi210", { SQ_CTRL, 0x40 } },
		{ "mi210", { SQ_MASK, 0 } },
		{ "mi210", { SQ_SELECT, SQ_WAVES } },
		{ "mi210", STOP },
		{ "mi210", RESET },
		{ "rx9070xt", { SQ_CTRL2, 1 } },
		{ "rx9070xt", { QUEUE_ENABLE, 0 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rig *rig = rig_boot(.machine = cases[i].machine);

		start(rig->queue);
		set(rig->queue, cases[i].mistake);
		run(rig);
		assert_int_equal(sum_sq(rig, SQ_LOW), 0);
	}
}

TEST(a_read_gives_what_was_last_latched)
{
	struct rig *rig = rig_boot(.machine = "mi210");

	start(rig->queue);
	rig_dispatch(rig, ITEMS, GROUP);
	assert_int_equal(sum_sq(rig, SQ_LOW), 0);
	run(rig);
	rig_dispatch(rig, ITEMS, GROUP);
	assert_int_equal(sum_sq(rig, SQ_LOW), 2 * ITEMS / 64);
	set(rig->queue, RESET, START);
	run(rig);
	assert_int_equal(sum_sq(rig, SQ_LOW), ITEMS / 64);
}

TEST(the_clock_runs_only_while_started)
{
	struct rig *rig = rig_boot(.machine = "mi210");
	uint32_t stopped_at;

	start(rig->queue);
	usleep(2000);
	set(rig->queue, { PERFMON, 0x402 });
	stopped_at = get(rig->queue, 0, 0, GRBM_CYCLES);
	assert_true(stopped_at >= rig_cycles(rig, 2 * NS_PER_MS) ||
		    get(rig->queue, 0, 0, GRBM_CYCLES + 1));
	assert_int_equal(get(rig->queue, 0, 0, GRBM_ACTIVE), 0);
	set(rig->queue, { PERFMON, 0x402 });
	assert_int_equal(get(rig->queue, 0, 0, GRBM_CYCLES), stopped_at);
}

/* The library's tables and the fake's are two readings of the same sources. */
TEST(the_library_finds_every_instance_of_every_block)
{
	static const char *const blocks[] = { "GRBM",	 "CPC",	   "CPF",     "SPI",	  "SQ",
					      "TA",	 "TD",	   "TCP",     "TCC",	  "TCA",
					      "GL1A",	 "GL1C",   "GL2A",    "GL2C",	  "CHA",
					      "CHC",	 "SQG",	   "GCEA_SE", "GDS",	  "GCR",
					      "CPG",	 "RLC",	   "GCEA",    "GC_UTCL1", "GRBMH",
					      "GC_CANE", "GLARBA", "GLARBC",  "GRBMA" };
	struct kfdprof_defs *defs;

	assert_int_equal(kfdprof_defs_create(&defs, NULL), 0);
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct rig *rig = rig_boot(.machine = machines[i]);
		unsigned int counted = 0;

		for (size_t n = 0; n < ARRAY_SIZE(blocks); n++) {
			double total;

			assert_int_equal(fakekfd_hw_set_event(NULL, blocks[n], 3, 1000000 + n), 0);
			total = rig_count(rig, defs, text_of("%s:3", blocks[n]), ITEMS);
			if (!isnan(total) && total != 1000000.0 + n)
				fail_msg("%s on %s adds up to %.0f", blocks[n], machines[i], total);
			counted += !isnan(total);
		}
		assert_true(counted >= 10);
	}
	kfdprof_defs_destroy(defs);
}

static uint64_t sum_l2(const struct rig *rig)
{
	uint64_t sum = 0;

	for (unsigned int xcc = 0; xcc < rig->info->xcc_count; xcc++)
		for (unsigned int channel = 0; channel < 16; channel++)
			sum += get(rig->queue, xcc, channel, L2_LOW) +
			       ((uint64_t)get(rig->queue, xcc, channel, L2_LOW + 1) << 32);
	return sum;
}

TEST(scripted_totals_add_up_however_long_the_kernel)
{
	struct rig *rig = rig_boot(.machine = "mi300a");
	uint64_t seed = 1;

	set(rig->queue, { L2_SELECT, 17 }, { SQ_SELECT + 1, ALL_SIMDS | 26 });
	for (unsigned int round = 0; round < 4; round++) {
		uint64_t hits = random_next(&seed) >> 8 * round,
			 valu = random_below(&seed, BIT(31));

		assert_int_equal(fakekfd_hw_set_event("red?ce", "tcc", 17, hits), 0);
		assert_int_equal(fakekfd_hw_set_event(NULL, "SQ", 26, valu), 0);
		assert_int_equal(fakekfd_hw_set_event("other", "SQ", 26, 5), 0);
		assert_int_equal(fakekfd_kernel_set_duration("*", 1 + round * NS_PER_MS), 0);
		start(rig->queue);
		run(rig);
		assert_int_equal(sum_l2(rig), hits);
		assert_int_equal(sum_sq(rig, SQ_LOW + 2), valu);
		assert_int_equal(sum_sq(rig, SQ_LOW), ITEMS / 64);
	}
}

TEST(each_instance_has_its_own_select)
{
	struct rig *rig = rig_boot(.machine = "mi210");

	assert_int_equal(fakekfd_hw_script("event * TCC:17 3200; event * TCC:19 64"), 0);
	set(rig->queue, { L2_SELECT, 17 }, { GRBM_GFX_INDEX, 0xa0000005 }, { L2_SELECT, 19 },
	    { GRBM_GFX_INDEX, EVERYWHERE }, START);
	run(rig);
	assert_int_equal(get(rig->queue, 0, 4, L2_LOW), 100);
	assert_int_equal(get(rig->queue, 0, 5, L2_LOW), 2);
	assert_int_equal(get(rig->queue, 0, 5, L2_SELECT), 19);
	assert_int_equal(get(rig->queue, 0, 32, L2_LOW), 0);
}

TEST(an_accumulator_sums_the_slot_before)
{
	struct rig *rig = rig_boot(.machine = "mi300a");

	assert_int_equal(fakekfd_hw_set_event(NULL, "SQ", 72, 777777), 0);
	set(rig->queue, { SQ_SELECT + 1, ALL_SIMDS | 72 }, { SQ_SELECT + 2, ALL_SIMDS | 184 });
	start(rig->queue);
	run(rig);
	assert_int_equal(sum_sq(rig, SQ_LOW + 4), 777777);
}

TEST(harvested_cus_count_nothing)
{
	struct rig *rig = rig_boot(.machine = "mi308x-cpx");

	set(rig->queue, { TA_SELECT, 13 }, START);
	run(rig);
	for (unsigned int se = 0; se < rig->info->se_per_xcc; se++)
		for (unsigned int cu = 0; cu < 16; cu++)
			assert_int_equal(get(rig->queue, 0, AT(se, 0, cu), TA_LOW) != 0,
					 fakekfd_active_cus(0, 0, se, 0) >> cu & 1);
}

TEST(harvested_wgps_echo_live_ones)
{
	struct rig *rig = rig_boot(.machine = "rx7900xt");
	uint64_t naive = 0;

	start(rig->queue);
	run(rig);
	for (unsigned int array = 0; array < 2 * rig->info->se_per_xcc; array++)
		for (unsigned int wgp = 0; wgp < rig->info->cu_per_sa / 2; wgp++)
			naive += get(rig->queue, 0, AT(array / 2, array % 2, wgp << 2), SQ_LOW);
	assert_true(naive > ITEMS / 32);
}

TEST(level_auto_gates_most_rdna_counters)
{
	struct rig *rig = rig_boot(.machine = "rx7900xtx", .settings = "perf_level=auto");

	set(rig->queue, { L2_SELECT, 42 }, { SQ_SELECT + 2, 62 });
	start(rig->queue);
	run(rig);
	assert_int_equal(sum_sq(rig, SQ_LOW), ITEMS / 32);
	assert_int_equal(get(rig->queue, 0, 0, GRBM_ACTIVE), rig_cycles(rig, RIG_KERNEL_NS));
	assert_int_equal(sum_sq(rig, SQ_LOW + 2) + sum_l2(rig), 0);

	write_text_file("/sys/class/drm/card0/device/power_dpm_force_performance_level",
			"profile_standard");
	run(rig);
	assert_int_not_equal(sum_sq(rig, SQ_LOW + 2), 0);
	assert_int_not_equal(sum_l2(rig), 0);
}

TEST(counters_wrap_at_their_width)
{
	struct rig *rig = rig_boot(.machine = "rx9070xt");
	uint32_t waves;

	start(rig->queue);
	run(rig);
	waves = get(rig->queue, 0, 0, SQ_LOW);
	fakekfd_hw_start_near_wrap(3);
	set(rig->queue, RESET, LATCH);
	assert_int_equal(get(rig->queue, 0, 0, SQ_LOW), UINT32_MAX - 2);
	assert_int_equal(get(rig->queue, 0, 0, GRBM_ACTIVE + 1), UINT32_MAX);
	run(rig);
	assert_int_equal(get(rig->queue, 0, 0, SQ_LOW), waves - 3);
	assert_int_equal(get(rig->queue, 0, 0, GRBM_ACTIVE), rig_cycles(rig, RIG_KERNEL_NS) - 3);
	assert_int_equal(get(rig->queue, 0, 0, GRBM_ACTIVE + 1), 0);
}

static int run_job(void *context unused_arg)
{
	struct raw_queue *queue = raw_queue_open(0);

	raw_dispatch(queue, .kernel = raw_kernel(queue, "saxpy"), .grid = { ITEMS });
	raw_finish(queue);
	raw_queue_close(queue);
	return 0;
}

TEST(a_monitor_sees_another_process_but_its_waves_only_under_the_lock)
{
	struct rig *rig = rig_boot(.machine = "mi210");

	set(rig->queue, { L2_SELECT, 17 });
	start(rig->queue);
	assert_int_equal(exit_status_of(run_job, NULL), 0);
	set(rig->queue, LATCH);
	assert_int_equal(get(rig->queue, 0, 0, GRBM_ACTIVE), rig_cycles(rig, RIG_KERNEL_NS));
	assert_int_not_equal(sum_l2(rig), 0);
	assert_int_equal(sum_sq(rig, SQ_LOW), 0);

	assert_int_equal(fakekfd_foreign_lock(0, true), 0);
	assert_int_equal(exit_status_of(run_job, NULL), 0);
	set(rig->queue, LATCH);
	assert_int_equal(sum_sq(rig, SQ_LOW), ITEMS / 64);
}

TEST(a_long_kernel_is_counted_as_it_runs)
{
	struct rig *rig = rig_boot(.machine = "mi210");
	struct raw_queue *job = raw_queue_open(0);

	assert_int_equal(fakekfd_kernel_set_duration("*", 3000 * NS_PER_S), 0);
	set(rig->queue, { L2_SELECT, 17 });
	start(rig->queue);
	rig_launch(rig, job, ITEMS, GROUP);
	for (unsigned int tries = 0; !get(rig->queue, 0, 0, L2_LOW); tries++) {
		assert_true(tries < 5000);
		set(rig->queue, LATCH);
	}
	assert_int_not_equal(get(rig->queue, 0, 0, GRBM_ACTIVE), 0);
	raw_queue_close(job);
}

TEST(gfx1250_counts_l2_on_its_own_dies)
{
	enum {
		REMOTE = 0x40000000,
		INDEX = REMOTE | 0x6011,
		CONTROL = REMOTE | 0x64c2
	};
	struct rig *rig = rig_boot(.machine = "mi450");

	assert_int_equal(fakekfd_hw_set_event(NULL, "GL2C", 7, 2 * 96 * 11), 0);
	set_on(rig->queue, 0x11, { INDEX, EVERYWHERE }, { REMOTE | 0x64e8, 7 });
	set_on(rig->queue, 0x10, { CONTROL, 1 });
	rig_dispatch(rig, ITEMS, GROUP);
	set_on(rig->queue, 0x11, { CONTROL, 0x401 }, { INDEX, 95 });
	assert_int_equal(get(rig->queue, 0, 0, REMOTE | 0x64a0), 0);
	assert_int_equal(get(rig->queue, 4, 0, REMOTE | 0x64a0), 11);
}

TEST(a_gpu_reset_clears_the_counters)
{
	struct rig *rig = rig_boot(.machine = "mi210");

	start(rig->queue);
	run(rig);
	assert_int_equal(fakekfd_reset_gpu(0), 0);
	raw_queue_close(rig->queue);
	rig->queue = raw_queue_open(0);
	assert_int_equal(get(rig->queue, 0, 0, SQ_SELECT), 0);
	assert_int_equal(sum_sq(rig, SQ_LOW), 0);
}

TEST(what_is_not_modelled_halts_the_queue)
{
	uint64_t out = (uintptr_t)raw_alloc(rig_boot(.machine = "mi210")->queue, 8);

	assert_contains(
		halt_reason((uint32_t[]){ 0xc0044000, 0x200, 0xd280, 0, out, out >> 32 }, 6),
		"no counter is modelled at 0xd280");
	assert_contains(halt_reason((uint32_t[]){ 0xc0017900, 0x19e1, 3 }, 3),
			"SQ_PERFCOUNTER_MASK");
	assert_contains(halt_reason((uint32_t[]){ 0xc0017900, 0x1808, 5 }, 3), "state 5");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waves_and_cycles_follow_from_the_dispatch),
		cmocka_unit_test(each_missing_enable_loses_the_waves),
		cmocka_unit_test(a_read_gives_what_was_last_latched),
		cmocka_unit_test(the_clock_runs_only_while_started),
		cmocka_unit_test(the_library_finds_every_instance_of_every_block),
		cmocka_unit_test(scripted_totals_add_up_however_long_the_kernel),
		cmocka_unit_test(each_instance_has_its_own_select),
		cmocka_unit_test(an_accumulator_sums_the_slot_before),
		cmocka_unit_test(harvested_cus_count_nothing),
		cmocka_unit_test(harvested_wgps_echo_live_ones),
		cmocka_unit_test(level_auto_gates_most_rdna_counters),
		cmocka_unit_test(counters_wrap_at_their_width),
		cmocka_unit_test(a_monitor_sees_another_process_but_its_waves_only_under_the_lock),
		cmocka_unit_test(a_long_kernel_is_counted_as_it_runs),
		cmocka_unit_test(gfx1250_counts_l2_on_its_own_dies),
		cmocka_unit_test(a_gpu_reset_clears_the_counters),
		cmocka_unit_test(what_is_not_modelled_halts_the_queue),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
