// SPDX-License-Identifier: MIT
/* Finding ROCr and matching its agents. This program is not linked to ROCr. */
#include <dlfcn.h>

#include <kfdprof/hsa_tool.h>
#include <kfdprof/kmt.h>

#include "tests/hsa_glue/queue_checks.h"
#include "tests/support/machine.h"
#include "tests/support/rocm.h"

static struct kfdprof_error error;

static int list_agents(void)
{
	const struct kfdprof_hsa_opts opts = { sizeof(opts), KFDPROF_HSA_LOAD_RUNTIME };
	const struct kfdprof_hsa_agent *agent;
	struct kfdprof_hsa *hsa;

	if (kfdprof_hsa_open(&opts, &hsa, &error))
		return puts(error.message), 1;
	for (size_t i = 0; (agent = kfdprof_hsa_agent_at(hsa, i)); i++) {
		if (agent->gpu && kfdprof_hsa_agent_by_gpu(hsa, agent->gpu) == agent)
			printf("%u ", kfdprof_gpu_info(agent->gpu)->node - fake_state(0).node);
		else
			printf("none ");
	}
	kfdprof_hsa_close(hsa);
	return 0;
}

/* Each agent's position among the machine's GPUs. */
static const char *agents_on(const char *environment, const char *machine)
{
	const char *rocm = scratch_dir();
	struct outcome outcome = run_shell("ln -s \"$(dirname '%s')\" %s/lib && "
					   "ROCM_PATH=%s %s fakekfd --machine %s -- %s list",
					   required_env("TEST_ROCR"), rocm, rocm, environment,
					   machine, build_path("tests/hsa_glue/test_binding"));

	assert_exit(outcome, 0);
	return outcome.out;
}

TEST(agents_match_under_visibility_and_in_containers)
{
	boot(.machine = "mi210", .gpus = 4);
	assert_string_equal(agents_on("ROCR_VISIBLE_DEVICES=3,1", "mi210 --gpus 4"), "3 1 ");
	assert_string_equal(agents_on("", text_of("mi210 --gpus 4 --set hidden=%u,%u",
						  fake_state(0).node, fake_state(2).node)),
			    "1 3 ");
}

TEST(agents_match_partitions)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	assert_string_equal(agents_on("ROCR_VISIBLE_DEVICES=9,2,15", "mi300x-cpx --gpus 2"),
			    "9 2 15 ");
}

TEST(a_rocr_that_comes_by_dlopen_is_found_and_may_be_closed_and_started_again)
{
	struct kfdprof_gpu *gpu = boot_gpu(.machine = "mi210");
	struct kfdprof_queue *queue;
	struct kfdprof_hsa *hsa;

	assert_int_equal(kfdprof_hsa_open(NULL, &hsa, &error), -ELIBACC);
	assert_ok(kfdprof_hsa_request_load(&error), error);
	for (int round = 0; round < 2; round++) {
		void *rocr = dlopen(required_env("TEST_ROCR"), RTLD_NOW | RTLD_LOCAL);

		assert_non_null(rocr);
		assert_ok(kfdprof_hsa_open(NULL, &hsa, &error), error);
		assert_ok(kfdprof_hsa_intercepting(hsa, &error), error);
		assert_int_equal(kfdprof_kmt_queue_open(gpu, &queue, &error), -EBUSY);

		assert_ok(
			kfdprof_hsa_queue_open(kfdprof_hsa_agent_by_gpu(hsa, gpu), &queue, &error),
			error);
		check_queue(queue);
		kfdprof_hsa_queue_close(queue);
		kfdprof_hsa_close(hsa);
		dlclose(rocr);
	}
}

int main(int argc, char **argv unused_arg)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agents_match_under_visibility_and_in_containers),
		cmocka_unit_test(agents_match_partitions),
		cmocka_unit_test(
			a_rocr_that_comes_by_dlopen_is_found_and_may_be_closed_and_started_again),
	};

	return argc > 1 ? list_agents() : cmocka_run_group_tests(tests, NULL, NULL);
}
