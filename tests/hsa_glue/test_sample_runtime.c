// SPDX-License-Identifier: MIT
/* What each version of ROCr is trusted with. Only two can be installed, so ROCr is a stub here. */
#include "hsa_glue/sample/runtime.h"
#include "tests/support/machine.h"

#define HIDDEN 0

struct kh_rocr rocr;
static uint16_t version;

static hsa_status_t get_version(hsa_system_info_t attribute unused_arg, void *value)
{
	if (version == HIDDEN)
		return HSA_STATUS_ERROR_INVALID_ARGUMENT;
	memcpy(value, &version, sizeof(version));
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t succeed(void)
{
	return HSA_STATUS_SUCCESS;
}

void *kh_rocr_symbol(const struct kfdprof_hsa *hsa unused_arg, const char *name unused_arg)
{
	return succeed;
}

TEST(versions_that_would_deliver_nothing_are_refused)
{
	static const struct {
		uint16_t version;
		bool overruns;
		const char *stochastic, *gfx12; /* the refusal, if any */
	} cases[] = {
		{ HIDDEN, true, "hides its version", "hides its version" },
		{ 6, true, "no stochastic samples: use ROCm 7.0", "no gfx1201 samples" },
		{ 8, true, "no stochastic samples", "no gfx1201 samples" },
		{ 11, false, NULL, "no gfx1201 samples: use ROCm 7.2" },
		{ 15, false, NULL, NULL },
		{ 99, false, NULL, NULL },
	};
	const struct fakekfd_opts machine = { sizeof(machine), .machine = "rx9070xt" };
	struct kfdprof_hsa_agent agent = { 0 };
	struct kfdprof_error error;
	struct kh_pcs_calls calls;
	struct kfdprof *handle;

	assert_ok(fakekfd_reset(&machine, &error), error);
	assert_ok(kfdprof_open(NULL, &handle, &error), error);
	agent.gpu = kfdprof_gpu_at(handle, 0);
	rocr.hsa_system_get_info = get_version;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		version = cases[i].version;
		assert_int_equal(kh_pcs_find(NULL, KFDPROF_SAMPLE_STOCHASTIC, &calls, &error),
				 cases[i].stochastic ? -ELIBBAD : 0);
		if (cases[i].stochastic)
			assert_contains(error.message, cases[i].stochastic);
		assert_ok(kh_pcs_find(NULL, KFDPROF_SAMPLE_HOST_TRAP, &calls, &error), error);
		assert_int_equal(kh_pcs_overruns(&calls), cases[i].overruns);
		assert_int_equal(kh_pcs_check_agent(&calls, &agent, &error),
				 cases[i].gfx12 ? -ELIBBAD : 0);
		if (cases[i].gfx12)
			assert_contains(error.message, cases[i].gfx12);
	}
	kfdprof_close(handle);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(versions_that_would_deliver_nothing_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
