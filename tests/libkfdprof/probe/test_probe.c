// SPDX-License-Identifier: MIT
#include <signal.h>

#include <kfdprof/claim.h>
#include <kfdprof/hold.h>
#include <kfdprof/probe.h>

#include "tests/support/machine.h"

static struct kfdprof_error error;

static struct kfdprof_verdict verdict_on(struct kfdprof *handle, size_t gpu,
					 enum kfdprof_feature feature)
{
	struct kfdprof_verdict verdict;
	struct kfdprof_report *report;

	assert_ok(kfdprof_probe(handle, &report, &error), error);
	verdict = *kfdprof_report_feature(report, kfdprof_gpu_at(handle, gpu), feature);
	kfdprof_report_destroy(report);
	return verdict;
}

/* "yes", or the reason, for each feature in order. */
static const char *summary_of(struct kfdprof *handle, size_t gpu)
{
	struct kfdprof_report *report;
	const char *summary = NULL;

	assert_ok(kfdprof_probe(handle, &report, &error), error);
	for (enum kfdprof_feature feature = 0; kfdprof_feature_name(feature); feature++) {
		const struct kfdprof_verdict *verdict =
			kfdprof_report_feature(report, kfdprof_gpu_at(handle, gpu), feature);
		const char *word = verdict->reason ?: kfdprof_status_name(verdict->status);

		assert_true(verdict->detail[0]);
		summary = summary ? text_of("%s %s", summary, word) : word;
	}
	kfdprof_report_destroy(report);
	return summary;
}

#define DRIVER " not_in_driver"
#define GPU " not_on_gpu"

TEST(every_driver_is_read_rightly)
{
	static const char *const cases[][2] = {
		{ "mainline-6.12",
		  "not_in_driver" DRIVER " yes yes" DRIVER DRIVER " yes" DRIVER DRIVER },
		{ "mainline-7.2", "unsafe_driver yes yes yes" DRIVER DRIVER " yes" DRIVER DRIVER },
		{ "mainline-7.3", "unsafe_driver yes yes yes" DRIVER DRIVER " yes" DRIVER DRIVER },
		{ "mainline-next", "unsafe_driver yes yes yes" DRIVER DRIVER " yes" DRIVER DRIVER },
		{ "dkms-1.18", "yes" DRIVER " yes yes yes yes yes yes" DRIVER },
		{ "dkms-1.22", "yes yes yes yes yes yes yes yes" DRIVER },
		{ "dkms-1.23", "unsafe_driver yes yes yes yes yes yes yes" GPU },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(summary_of(boot(.driver = cases[i][0], .ptl = true), 0),
				    cases[i][1]);
}

TEST(a_gpu_without_ptl_is_normal_on_every_driver)
{
	static const char *const drivers[] = { "mainline-7.2", "mainline-7.3", "dkms-1.22" };

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		struct kfdprof_verdict verdict =
			verdict_on(boot(.driver = drivers[i]), 0, KFDPROF_FEATURE_PTL);

		assert_string_equal(verdict.reason, "not_on_gpu");
		assert_string_equal(verdict.fix, "");
	}
}

TEST(an_unknown_gpu_does_not_affect_its_neighbour)
{
	struct kfdprof *handle = boot(.gpus = 2, .settings = "0:target=gfx1300");

	assert_string_equal(verdict_on(handle, 0, KFDPROF_FEATURE_COUNTERS).reason, "not_on_gpu");
	assert_string_equal(verdict_on(handle, 0, KFDPROF_FEATURE_ATT).reason, "not_on_gpu");
	assert_string_equal(summary_of(handle, 1), "yes" GPU " yes yes yes yes yes yes" DRIVER);
}

TEST(each_obstacle_has_its_own_advice)
{
	static const struct {
		const char *settings;
		enum kfdprof_feature feature;
		const char *reason, *fix;
	} cases[] = {
		{ "privileged=no", KFDPROF_FEATURE_LOCK, "permission", "setcap cap_perfmon" },
		{ "user_namespace=yes", KFDPROF_FEATURE_LOCK, "permission", "no user namespace" },
		{ "kfd_node=denied", KFDPROF_FEATURE_LOCK, "permission", "usermod -aG" },
		{ "kfd_node=missing", KFDPROF_FEATURE_SPM, "no_driver", "--device /dev/kfd" },
		{ "render_nodes=denied", KFDPROF_FEATURE_COUNTERS, "permission", "usermod -aG" },
		{ "render_nodes=missing", KFDPROF_FEATURE_ATT, "no_render_node",
		  "/dev/dri/renderD128" },
		{ "mec_firmware=177", KFDPROF_FEATURE_COUNTERS, "firmware", "update" },
		{ "sos_firmware=0x360258", KFDPROF_FEATURE_PC_HOST_TRAP, "firmware", "update" },
		{ "debugger=yes", KFDPROF_FEATURE_PC_STOCHASTIC, "busy", "debugger" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kfdprof_verdict verdict =
			verdict_on(boot(.settings = cases[i].settings), 0, cases[i].feature);

		assert_int_equal(verdict.status, KFDPROF_STATUS_NO);
		assert_string_equal(verdict.reason, cases[i].reason);
		assert_contains(verdict.fix, cases[i].fix);
	}
}

TEST(gated_clocks_are_named_with_their_file)
{
	struct kfdprof_verdict verdict =
		verdict_on(boot(.machine = "rx7900xtx"), 0, KFDPROF_FEATURE_COUNTERS);

	assert_int_equal(verdict.status, KFDPROF_STATUS_YES);
	assert_contains(verdict.detail, "'auto'");
	assert_contains(verdict.fix, "power_dpm_force_performance_level");
}

TEST(a_failed_question_is_unknown_rather_than_no)
{
	struct kfdprof *handle = boot(.ptl = true);

	fake_fault("pc_sample.query=ENOMEM");
	assert_int_equal(verdict_on(handle, 0, KFDPROF_FEATURE_PC_HOST_TRAP).status,
			 KFDPROF_STATUS_UNKNOWN);
	fake_fault("profiler.version=EIO");
	assert_int_equal(verdict_on(handle, 0, KFDPROF_FEATURE_LOCK).status,
			 KFDPROF_STATUS_UNKNOWN);
	fake_fault("profiler.pmc=EIO");
	assert_int_equal(verdict_on(handle, 0, KFDPROF_FEATURE_LOCK).status,
			 KFDPROF_STATUS_UNKNOWN);
}

TEST(probing_changes_nothing)
{
	static const char *const drivers[] = { "mainline-7.2", "mainline-next", "dkms-1.18",
					       "dkms-1.22", "dkms-1.23" };
	static const char *const forbidden[] = { "pc_sample.create", "pc_sample.start", "drm_ctx",
						 "4b27", " enable=0" };

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		summary_of(boot(.driver = drivers[i], .ptl = true), 0);
		for (size_t j = 0; j < ARRAY_SIZE(forbidden); j++)
			assert_int_equal(fakekfd_count_calls(forbidden[j]), 0);
		assert_int_equal(fakekfd_count_calls("profiler.pmc"), 1);
		assert_int_equal(
			fakekfd_count_calls("gpu_id=0 lock=1 perfcount_enable=1 -> EINVAL"), 1);
		assert_int_equal(fakekfd_count_calls(text_of("%d open.kfd", getpid())), 0);
		assert_int_equal(fake_state(0).ptl_transitions, 0);
		assert_int_equal(fake_state(0).kfd_processes, 0);
	}
}

TEST(probing_keeps_the_callers_holds_whatever_it_does_with_sigchld)
{
	struct kfdprof *handle = boot(.ptl = true);

	assert_ok(kfdprof_ptl_hold(kfdprof_gpu_at(handle, 0), &error), error);
	signal(SIGCHLD, SIG_IGN);
	assert_contains(verdict_on(handle, 0, KFDPROF_FEATURE_PTL).detail, "off now");
	signal(SIGCHLD, SIG_DFL);
	assert_int_equal(fake_state(0).ptl_transitions, 1);
}

TEST(a_collector_makes_the_gpu_busy_for_others_only)
{
	struct kfdprof *handle = boot();
	struct kfdprof_claim *claim;
	struct outcome other;

	assert_ok(kfdprof_claim_acquire(kfdprof_gpu_at(handle, 0), NULL, &claim, &error), error);
	assert_null(verdict_on(handle, 0, KFDPROF_FEATURE_COUNTERS).reason);
	other = run_shell("kfdprof-probe --require counters");
	kfdprof_claim_release(claim);
	assert_exit(other, 1);
	assert_contains(other.err, "counters (busy)");
}

TEST(another_driver_is_advised_only_where_it_would_help)
{
	struct kfdprof *handle = boot(.machine = "mi210", .driver = "mainline-6.12");

	assert_contains(verdict_on(handle, 0, KFDPROF_FEATURE_PC_HOST_TRAP).fix, "dkms");
	assert_string_equal(verdict_on(handle, 0, KFDPROF_FEATURE_PC_STOCHASTIC).fix, "");
	assert_string_equal(verdict_on(handle, 0, KFDPROF_FEATURE_DISPATCH_LOG).fix, "");
	assert_string_equal(verdict_on(handle, 0, KFDPROF_FEATURE_PTL).fix, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_driver_is_read_rightly),
		cmocka_unit_test(a_gpu_without_ptl_is_normal_on_every_driver),
		cmocka_unit_test(an_unknown_gpu_does_not_affect_its_neighbour),
		cmocka_unit_test(each_obstacle_has_its_own_advice),
		cmocka_unit_test(gated_clocks_are_named_with_their_file),
		cmocka_unit_test(a_failed_question_is_unknown_rather_than_no),
		cmocka_unit_test(probing_changes_nothing),
		cmocka_unit_test(probing_keeps_the_callers_holds_whatever_it_does_with_sigchld),
		cmocka_unit_test(a_collector_makes_the_gpu_busy_for_others_only),
		cmocka_unit_test(another_driver_is_advised_only_where_it_would_help),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
