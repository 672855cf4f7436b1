// SPDX-License-Identifier: MIT
/* The fake's samples through ROCr's own sampling API, with nothing of the library's between. */
#include <dlfcn.h>

#include <hsa/hsa.h>

#include "tests/support/hardware.h"
#include "tests/support/rocm.h"

#define assert_hsa(call) assert_int_equal(call, HSA_STATUS_SUCCESS)

enum method {
	HOST_TRAP,
	STOCHASTIC
}; /* and their units: microseconds, cycles */

typedef hsa_status_t copy_samples(void *source, size_t size, void *destination);
typedef void samples_ready(void *user, size_t size, size_t lost, copy_samples *copy, void *source);
typedef hsa_status_t create_sampler(hsa_agent_t agent, int method, int unit, size_t interval,
				    size_t latency, size_t buffer_size, samples_ready *ready,
				    void *user, uint64_t *sampler);

struct delivery {
	uint64_t entry;
	uint64_t delivered, lost, elsewhere;
};

static void take_samples(void *user, size_t size, size_t lost, copy_samples *copy, void *source)
{
	auto_free uint64_t *words = malloc(size + 1);
	struct delivery *delivery = user;

	if (!words || copy(source, size, words))
		abort();
	for (size_t at = 0; at < size / 8; at += 8)
		delivery->elsewhere += words[at] != delivery->entry;
	delivery->delivered += size / 64;
	delivery->lost += lost;
}

static hsa_status_t keep_last(hsa_agent_t agent, void *last)
{
	*(hsa_agent_t *)last = agent;
	return HSA_STATUS_SUCCESS;
}

static void control(const char *verb, uint64_t sampler)
{
	hsa_status_t (*call)(uint64_t) = dlsym(RTLD_DEFAULT, text_of("hsa_ven_amd_pcs_%s", verb));

	assert_hsa(call(sampler));
}

/* Samples @ticks times on each of @cus CUs, always at the kernel's entry. */
static struct delivery sample(enum method method, size_t buffer_size, uint64_t ticks, uint32_t cus)
{
	create_sampler *create = dlsym(RTLD_DEFAULT, "hsa_ven_amd_pcs_create");
	uint64_t interval = method == HOST_TRAP ? 10 : 16384, sampler, kernel;
	struct delivery delivery = { 0 };
	struct raw_queue *queue;
	hsa_agent_t agent;
	uint32_t mhz;

	assert_hsa(hsa_init());
	assert_hsa(hsa_iterate_agents(keep_last, &agent));
	assert_hsa(hsa_agent_get_info(agent, 0xa003 /* the clock */, &mhz));
	queue = raw_queue_open(0);
	kernel = raw_kernel(queue, "saxpy");
	delivery.entry = kernel + ((const int64_t *)kernel)[2];
	assert_int_equal(fakekfd_hw_weigh_instruction("saxpy", 0, 1), 0);
	assert_int_equal(fakekfd_kernel_set_duration("*", ticks * interval * 1000 /
								  (method == HOST_TRAP ? 1 : mhz)),
			 0);

	assert_hsa(create(agent, method, method, interval, 1000, buffer_size, take_samples,
			  &delivery, &sampler));
	control("start", sampler);
	raw_dispatch(queue, .kernel = kernel, .grid = { 256 * cus });
	raw_finish(queue);
	control("stop", sampler);
	control("flush", sampler);
	control("destroy", sampler);
	raw_queue_close(queue);
	assert_hsa(hsa_shut_down());

	assert_int_equal(fakekfd_hw_tally().samples_produced, ticks * cus);
	assert_int_equal(delivery.elsewhere, 0);
	return delivery;
}

static void check_method(enum method method)
{
	struct delivery delivery;

	/* Some thirty halves, each swapped out at its watermark. */
	fakekfd_hw_reset();
	fakekfd_hw_keep_samples(true);
	delivery = sample(method, 1 << 17, 100, 300);
	assert_int_equal(delivery.delivered, 30000);
	assert_int_equal(delivery.lost, 0);

	/* A half holds 64, which one tick overflows. */
	fakekfd_hw_reset();
	delivery = sample(method, 8192, 1, 300);
	assert_int_equal(delivery.delivered, 64);
	assert_int_equal(delivery.lost, 236);
	assert_int_equal(fakekfd_hw_tally().samples_lost, 236);
}

TEST(delivered_plus_lost_is_produced)
{
	need_rocr(ROCR_OF_ROCM_6_3);
	check_method(HOST_TRAP);
	if (rocr_version() >= ROCR_OF_ROCM_7_0)
		check_method(STOCHASTIC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(delivered_plus_lost_is_produced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
