// SPDX-License-Identifier: MIT
/* SET_CU_MASK, in literal bytes, and the CUs that its bits stand for. */
#include "tests/fakekfd/gpu/gpu.h"

#define SET_CU_MASK 0x40104b1a

static int set_mask(const struct raw_queue *queue, uint32_t queue_id, uint32_t bits,
		    const void *mask)
{
	unsigned char args[16];

	memcpy(args, &queue_id, 4);
	memcpy(args + 4, &bits, 4);
	memcpy(args + 8, &mask, 8);
	return kfd_call(queue, SET_CU_MASK, args);
}

TEST(checks_come_in_the_kernels_order)
{
	const struct raw_queue *queue = fresh_queue("rx7900xtx");
	uint32_t pairs[32] = { 0x33 }, lone[32] = { 0x1 };

	assert_int_equal(set_mask(queue, 99, 33, NULL), EINVAL);
	assert_int_equal(set_mask(queue, 99, 0, NULL), EINVAL);
	assert_int_equal(set_mask(queue, queue->id, 32, NULL), EFAULT);
	assert_int_equal(set_mask(queue, 99, 32, lone), EFAULT);
	assert_int_equal(set_mask(queue, queue->id, 32, lone), EINVAL);
	assert_int_equal(set_mask(queue, queue->id, 32, pairs), 0);
	/* More bits than the kernel takes are cut, so their words are not read. */
	assert_int_equal(set_mask(queue, queue->id, 1U << 30, pairs), 0);
	pairs[31] = 0x40000000;
	assert_int_equal(set_mask(queue, queue->id, 1024, pairs), EINVAL);

	fake_set("debugger=yes");
	assert_int_equal(set_mask(queue, queue->id, 32, lone), EBUSY);
	fake_set("debugger=no");
	assert_int_equal(fakekfd_reset_gpu(0), 0);
	assert_int_equal(set_mask(queue, queue->id, 32, pairs), EACCES);
}

TEST(pairing_follows_the_generation_and_the_driver)
{
	static const struct {
		const char *machine, *driver;
		int result;
	} cases[] = {
		{ "mi210", NULL, 0 },
		{ "mi300x", NULL, 0 },
		{ "rx9070xt", NULL, EINVAL },
		{ "mi450", "mainline-7.3", EINVAL },
		{ "mi450", "mainline-next", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct raw_queue *queue =
			fresh_queue_of(cases[i].machine, cases[i].driver, KFD_QUEUE_AQL);

		assert_int_equal(set_mask(queue, queue->id, 32, "\x01\0\0"), cases[i].result);
	}
}

static unsigned int rank_of(const struct fakekfd_cu_load *cu)
{
	uint32_t active = fakekfd_active_cus(0, cu->xcc, cu->se, cu->sa);

	assert_true(active & BIT(cu->cu));
	return __builtin_popcount(active & low_bits(cu->cu));
}

/* Checks which CUs, as "xcc.se.sa.rank ", get waves with mask bits @first to @last set. */
static void assert_enables(struct raw_queue *queue, unsigned int first, unsigned int last,
			   const char *expected)
{
	const struct fakekfd_dispatch *seen;
	uint32_t mask[16] = { 0 };
	const char *text = "";

	for (unsigned int bit = first; bit <= last; bit++)
		mask[bit / 32] |= 1U << bit % 32;
	assert_int_equal(set_mask(queue, queue->id, 512, mask), 0);
	seen = observe(queue, .grid = { 256 * 16 });
	for (const struct fakekfd_cu_load *cu = seen->cus; cu < seen->cus + seen->cu_count; cu++)
		text = text_of("%s%u.%u.%u.%u ", text, cu->xcc, cu->se, cu->sa, rank_of(cu));
	assert_string_equal(text, expected);
}

TEST(bits_walk_xccs_then_engines_then_arrays)
{
	struct raw_queue *queue = fresh_queue("mi210");

	assert_enables(queue, 7, 8, "0.0.0.1 0.7.0.0 ");
	queue = fresh_queue("rx7900xtx");
	assert_enables(queue, 8, 9, "0.4.0.0 0.4.0.1 ");
	assert_enables(queue, 12, 13, "0.0.1.0 0.0.1.1 ");
	assert_enables(queue, 24, 25, "0.0.0.2 0.0.0.3 ");
	assert_enables(queue, 94, 95, "0.5.1.6 0.5.1.7 ");
	queue = fresh_queue("mi300x");
	assert_enables(queue, 7, 8, "7.0.0.0 0.1.0.0 ");
	assert_enables(queue, 32, 32, "0.0.0.1 ");
	queue = fresh_queue_of("mi450", "mainline-next", KFD_QUEUE_AQL);
	assert_enables(queue, 1, 1, "1.0.0.0 ");
	assert_enables(queue, 8, 8, "0.1.0.0 ");
	assert_enables(queue, 16, 16, "0.0.1.0 ");
	assert_enables(queue, 32, 32, "0.0.0.1 ");
}

TEST(ranks_skip_harvested_cus)
{
	struct raw_queue *queue = fresh_queue("mi308x-cpx");
	uint32_t mask = BIT(17);
	const struct fakekfd_dispatch *seen;

	assert_int_equal(fakekfd_active_cus(0, 0, 1, 0), 0x2f);
	assert_int_equal(set_mask(queue, queue->id, 32, &mask), 0);
	seen = observe(queue, .grid = { 1024 });
	assert_int_equal(seen->cu_count, 1);
	assert_int_equal(seen->cus[0].se, 1);
	assert_int_equal(seen->cus[0].cu, 5);
	assert_int_equal(seen->cus[0].waves, 16);
}

TEST(random_masks_enable_as_many_cus_as_bits)
{
	struct raw_queue *queue = fresh_queue("mi355x");
	uint64_t seed = 1;

	for (int round = 0; round < 20; round++) {
		uint64_t mask[4] = { 0 };
		unsigned int words = 1 + random_below(&seed, 4), count = 0;

		for (unsigned int i = 0; i < words; i++)
			count += __builtin_popcountll(mask[i] = random_next(&seed));
		assert_int_equal(set_mask(queue, queue->id, 64 * words, mask), 0);
		assert_int_equal(observe(queue, .grid = { 256 * 256 })->cu_count, count);
	}
}

TEST(a_queue_without_cus_hangs_until_it_has_some)
{
	struct raw_queue *queue = fresh_queue("mi210");

	assert_int_equal(set_mask(queue, queue->id, 32, "\0\0\0"), 0);
	raw_dispatch(queue, .kernel = raw_kernel(queue, "empty"));
	assert_blocked(queue);
	assert_int_equal(set_mask(queue, queue->id, 32, "\1\0\0"), 0);
	raw_finish(queue);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(checks_come_in_the_kernels_order),
		cmocka_unit_test(pairing_follows_the_generation_and_the_driver),
		cmocka_unit_test(bits_walk_xccs_then_engines_then_arrays),
		cmocka_unit_test(ranks_skip_harvested_cus),
		cmocka_unit_test(random_masks_enable_as_many_cus_as_bits),
		cmocka_unit_test(a_queue_without_cus_hangs_until_it_has_some),
	};

	return cmocka_run_group_tests(tests, NULL, close_fresh_queue);
}
