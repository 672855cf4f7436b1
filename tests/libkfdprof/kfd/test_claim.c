// SPDX-License-Identifier: MIT
#include <kfdprof/claim.h>

#include "tests/support/machine.h"

static struct kfdprof_error error;

static int try_claim(struct kfdprof_gpu *gpu, uint32_t flags, struct kfdprof_claim **claim)
{
	const struct kfdprof_claim_opts opts = { .size = sizeof(opts),
						 .flags = flags,
						 .wait_ms = 20 };

	return kfdprof_claim_acquire(gpu, &opts, claim, &error);
}

static struct kfdprof_claim *claim_of(struct kfdprof_gpu *gpu, uint32_t flags)
{
	struct kfdprof_claim *claim;

	assert_ok(try_claim(gpu, flags, &claim), error);
	return claim;
}

static uint32_t caveats_of(struct kfdprof_gpu *gpu, uint32_t flags)
{
	struct kfdprof_claim *claim = claim_of(gpu, flags);
	uint32_t caveats = kfdprof_claim_info(claim)->caveats;

	kfdprof_claim_release(claim);
	return caveats;
}

static int claim_elsewhere(void *gpu)
{
	struct kfdprof_claim *claim = NULL;
	int err = try_claim(gpu, 0, &claim);

	kfdprof_claim_release(claim);
	return -err;
}

static int release_in_child(void *claim)
{
	kfdprof_claim_release(claim);
	return 0;
}

TEST(processes_take_turns_per_partition_without_privilege)
{
	struct kfdprof *handle = boot(.machine = "mi308x-cpx", .gpus = 1, .unprivileged = true);
	struct kfdprof_gpu *gpu = kfdprof_gpu_at(handle, 0);
	struct kfdprof_claim *first = claim_of(gpu, 0), *second = claim_of(gpu, 0);

	assert_int_equal(exit_status_of(claim_elsewhere, kfdprof_gpu_at(handle, 1)), 0);
	kfdprof_claim_release(first);
	assert_int_equal(exit_status_of(release_in_child, second), 0);
	assert_int_equal(exit_status_of(claim_elsewhere, gpu), EBUSY);
	kfdprof_claim_release(second);
	assert_int_equal(exit_status_of(claim_elsewhere, gpu), 0);
	assert_int_equal(fakekfd_count_calls("profiler.pmc"), 0);
}

TEST(a_whole_card_switches_ptl_once_each_way)
{
	struct kfdprof *handle = boot(.machine = "mi308x-cpx", .gpus = 1, .ptl = true);
	struct kfdprof_claim *claims[4];

	for (size_t i = 0; i < ARRAY_SIZE(claims); i++) {
		claims[i] = claim_of(kfdprof_gpu_at(handle, i), KFDPROF_CLAIM_DEVICE_LOCK);
		assert_int_equal(kfdprof_claim_info(claims[i])->caveats,
				 i ? KFDPROF_CAVEAT_EARLIER_QUEUES : 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(claims); i++)
		kfdprof_claim_release(claims[i]);
	assert_int_equal(fake_state(0).ptl_transitions, 2);
	assert_int_equal(fake_state(0).lock_owner, 0);
}

TEST(what_cannot_be_had_becomes_a_caveat)
{
	const uint32_t lock = KFDPROF_CLAIM_DEVICE_LOCK;

	assert_int_equal(caveats_of(boot_gpu(), lock), 0);
	assert_int_equal(caveats_of(boot_gpu(.unprivileged = true), lock),
			 KFDPROF_CAVEAT_NO_DEVICE_LOCK);
	assert_int_equal(caveats_of(boot_gpu(.driver = "mainline-7.3"), lock),
			 KFDPROF_CAVEAT_NO_DEVICE_LOCK);
	assert_int_equal(caveats_of(boot_gpu(.machine = "mi450"), lock),
			 KFDPROF_CAVEAT_NO_DEVICE_LOCK | KFDPROF_CAVEAT_CLOCK_GATED);
	assert_int_equal(caveats_of(boot_gpu(.machine = "rx7900xtx"), 0),
			 KFDPROF_CAVEAT_CLOCK_GATED);
	assert_int_equal(caveats_of(boot_gpu(.ptl = true), lock | KFDPROF_CLAIM_LEAVE_PTL),
			 KFDPROF_CAVEAT_NO_DEVICE_LOCK | KFDPROF_CAVEAT_PTL_ON);
	assert_int_equal(fake_state(0).ptl_transitions, 0);
}

TEST(stable_power_is_taken_only_where_needed_and_lasts_for_every_claim)
{
	struct kfdprof_gpu *gpu = boot_gpu(.machine = "rx7900xtx");
	struct kfdprof_claim *first = claim_of(gpu, KFDPROF_CLAIM_STABLE_POWER);
	struct kfdprof_claim *second = claim_of(gpu, KFDPROF_CLAIM_STABLE_POWER);

	kfdprof_claim_release(first);
	assert_string_equal(fake_state(0).perf_level, "profile_standard");
	kfdprof_claim_release(second);
	assert_string_equal(fake_state(0).perf_level, "auto");
	assert_int_equal(caveats_of(boot_gpu(), KFDPROF_CLAIM_STABLE_POWER), 0);
	assert_int_equal(fakekfd_count_calls("drm_ctx"), 0);
}

TEST(old_firmware_is_refused_unless_forced)
{
	struct kfdprof_gpu *gpu = boot_gpu(.settings = "mec_firmware=185");
	struct kfdprof_claim *claim;

	assert_int_equal(try_claim(gpu, KFDPROF_CLAIM_COUNTERS, &claim), -ENOPKG);
	assert_int_equal(caveats_of(gpu, KFDPROF_CLAIM_COUNTERS | KFDPROF_CLAIM_FORCE_FIRMWARE),
			 KFDPROF_CAVEAT_OLD_FIRMWARE);
	assert_int_equal(
		caveats_of(boot_gpu(.settings = "mec_firmware=186"), KFDPROF_CLAIM_COUNTERS), 0);
}

TEST(a_failed_claim_holds_nothing)
{
	struct kfdprof_gpu *gpu = boot_gpu(.ptl = true);
	struct kfdprof_claim *claim;

	fake_fault("profiler.ptl=EIO");
	assert_int_equal(try_claim(gpu, KFDPROF_CLAIM_DEVICE_LOCK, &claim), -EIO);
	assert_int_equal(fakekfd_foreign_lock(0, true), 0);
	assert_int_equal(try_claim(gpu, KFDPROF_CLAIM_DEVICE_LOCK, &claim), -EBUSY);
	assert_int_equal(exit_status_of(claim_elsewhere, gpu), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(processes_take_turns_per_partition_without_privilege),
		cmocka_unit_test(a_whole_card_switches_ptl_once_each_way),
		cmocka_unit_test(what_cannot_be_had_becomes_a_caveat),
		cmocka_unit_test(stable_power_is_taken_only_where_needed_and_lasts_for_every_claim),
		cmocka_unit_test(old_firmware_is_refused_unless_forced),
		cmocka_unit_test(a_failed_claim_holds_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
