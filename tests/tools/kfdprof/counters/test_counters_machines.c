// SPDX-License-Identifier: MIT
/* kfdprof counters on each kind of machine. Each dispatch has 1,024 groups of 256. */
#include <kfdprof/claim.h>

#include "tests/support/machine.h"
#include "tests/support/rocm.h"
#include "tests/tools/kfdprof/counters/rows.h"

#define WAVES "4096.000000 "
#define WAVES_OF_32 "8192.000000 "

TEST(all_64_partitions_are_counted)
{
	const char *agents;

	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.machine = "mi300x-cpx");
	assert_exit(run_counters("-e SQ_WAVES,CU_NUM -- %s -g 0 -n 1", hsa_app()), 0);
	assert_string_equal(values_of("SQ_WAVES"), repeated(WAVES, 64));
	assert_string_equal(values_of("CU_NUM"), repeated("38.000000 ", 64));
	agents = column_of("*", AGENT_ID);
	for (unsigned int gpu = 0; gpu < 64; gpu++)
		assert_contains(agents, text_of("Agent %u ", fake_state(gpu).node));
}

/* A harvested WGP reads as a live one, so using the other card's mask would count waves twice. */
TEST(each_gpu_is_read_by_its_own_harvesting)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.machine = "rx7900xt", .gpus = 2,
	     .settings =
		     "0:active_cus=0xfc,0xff,0x3f,0xff,0xf3,0xff,0xcf,0xff,0xfc,0xff,0xff,0x3f "
		     "1:active_cus=0xff,0x0f,0xff,0xf0,0xff,0xcf,0xff,0x3f,0x3c,0xf3,0xff,0x3f");
	assert_exit(run_counters("-e SQ_WAVES,CU_NUM -- %s -g 2 -n 2", hsa_app()), 0);
	assert_string_equal(values_of("SQ_WAVES"), repeated(WAVES_OF_32, 4));
	assert_contains(values_of("CU_NUM"), "84.0");
	assert_contains(values_of("CU_NUM"), "76.0");
}

TEST(a_mixed_machine_counts_where_it_can)
{
	struct outcome outcome;

	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.machine = "mi300x", .gpus = 3, .settings = "1:target=gfx90a 2:target=gfx1030");
	outcome = run_counters("-e SQ_WAVES,TCC_EA0_RDREQ -- %s -g 0 -n 1", hsa_app());
	assert_exit(outcome, 0);
	assert_contains(outcome.err, "TCC_EA0_RDREQ is left out on gfx90a");
	assert_contains(outcome.err, "kernels on gfx1030 are not counted");
	assert_string_equal(values_of("SQ_WAVES"), repeated(WAVES, 2));
	assert_contains(outcome.err, "3 rows");
}

TEST(every_driver_counts_without_privilege_or_lock)
{
	static const char *const drivers[] = { "mainline-6.12", "mainline-7.2", "mainline-7.3",
					       "mainline-next", "dkms-1.18",	"dkms-1.22",
					       "dkms-1.23" };

	need_rocr(ROCR_OF_ROCM_6_3);
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		struct outcome outcome;

		boot(.driver = drivers[i], .unprivileged = true);
		outcome = run_counters("-e SQ_WAVES -- %s -n 2", hsa_app());
		assert_exit(outcome, 0);
		assert_null(strstr(outcome.err, "warning"));
		assert_string_equal(values_of("SQ_WAVES"), repeated(WAVES, 2));
		assert_int_equal(fakekfd_count_calls(" lock=1"), 0);
	}
}

TEST(ptl_is_held_once_across_all_groups)
{
	const char *jobs = input_file("in.yaml", "jobs: [{pmc_groups: [[SQ_WAVES], [TCC_HIT]]}]");

	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.ptl = true);
	assert_exit(run_counters("-i %s -- %s -n 8", jobs, hsa_app()), 0);
	assert_int_equal(fake_state(0).ptl_transitions, 2);
	assert_true(fake_state(0).ptl_running);
}

TEST(a_radeon_gets_stable_clocks_or_a_warning)
{
	const char *script = "FAKEKFD_HW='event * GL2C:42 640'";
	struct outcome outcome;

	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.machine = "rx7900xtx");
	outcome = run_counters_with(script, "-e GL2C_HIT -- %s -n 1", hsa_app());
	assert_contains(outcome.err, "stable clocks");
	assert_string_equal(values_of("GL2C_HIT"), "640.000000 ");
	assert_string_equal(fake_state(0).perf_level, "auto");
	outcome = run_counters_with(script, "--leave-power -e GL2C_HIT -- %s -n 1", hsa_app());
	assert_contains(outcome.err, kfdprof_caveat_text(KFDPROF_CAVEAT_CLOCK_GATED));
	assert_string_equal(values_of("GL2C_HIT"), "0.00000000e+00 ");
}

static bool warns_of_wrap(const char *machine, const char *counters)
{
	struct outcome outcome;

	boot(.machine = machine);
	outcome = run_counters_with("FAKEKFD_DURATIONS='*=30ms'", "-e %s -- %s -n 1", counters,
				    hsa_app());
	assert_exit(outcome, 0);
	return strstr(outcome.err, kfdprof_caveat_text(KFDPROF_CAVEAT_MAY_HAVE_WRAPPED));
}

TEST(a_kernel_long_enough_to_wrap_a_counter_is_marked)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	assert_true(warns_of_wrap("rx7900xtx", "OccupancyPercent"));
	assert_false(warns_of_wrap("rx7900xtx", "VALUInsts,GPUBusy"));
	assert_false(warns_of_wrap("mi300x", "OccupancyPercent"));
}

TEST(a_mean_is_over_the_cus_that_a_smaller_board_has)
{
	const char *script = "FAKEKFD_HW='event * TA:15 8400'";
	const char *marked = kfdprof_caveat_text(KFDPROF_CAVEAT_HARVESTING_UNKNOWN);

	need_rocr(ROCR_OF_ROCM_6_3);
	boot(.machine = "rx7900xt");
	assert_null(strstr(run_counters_with(script, "-e TA_BUSY_avr -- %s -n 1", hsa_app()).err,
			   marked));
	assert_string_equal(values_of("TA_BUSY_avr"), "100.000000 ");
	assert_contains(run_counters("-e TA_BUSY_min -- %s -n 1", hsa_app()).err, marked);
}

TEST(only_a_gpu_that_is_used_must_be_free)
{
	const char *tally = text_of("%s/tally", scratch_dir());
	struct kfdprof_claim *claim;
	struct outcome outcome;

	need_rocr(ROCR_OF_ROCM_6_3);
	assert_int_equal(
		kfdprof_claim_acquire(kfdprof_gpu_at(boot(.gpus = 2), 1), NULL, &claim, NULL), 0);
	assert_exit(run_counters("--wait 0 -e SQ_WAVES -- %s -g 1", hsa_app()), 0);
	outcome = run_counters_with(text_of("FAKEKFD_HW='tally %s'", tally),
				    "--wait 0 --gpu %u -e SQ_WAVES -- %s -g 2", fake_state(1).node,
				    hsa_app());
	kfdprof_claim_release(claim);
	assert_exit(outcome, 1);
	assert_contains(outcome.err, "(busy)");
	assert_contains(outcome.out, "8 dispatches on 2 GPUs");
	assert_string_equal(files_left(), "");
	assert_contains(read_whole_file(tally, NULL), "register_writes=0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_64_partitions_are_counted),
		cmocka_unit_test(each_gpu_is_read_by_its_own_harvesting),
		cmocka_unit_test(a_mixed_machine_counts_where_it_can),
		cmocka_unit_test(every_driver_counts_without_privilege_or_lock),
		cmocka_unit_test(ptl_is_held_once_across_all_groups),
		cmocka_unit_test(a_radeon_gets_stable_clocks_or_a_warning),
		cmocka_unit_test(a_kernel_long_enough_to_wrap_a_counter_is_marked),
		cmocka_unit_test(a_mean_is_over_the_cus_that_a_smaller_board_has),
		cmocka_unit_test(only_a_gpu_that_is_used_must_be_free),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
