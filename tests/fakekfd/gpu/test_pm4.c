// SPDX-License-Identifier: MIT
/* The PM4 interpreter and the register file, in literal packets. */
#include "tests/fakekfd/gpu/gpu.h"

#define SCRATCH_REG 0xc040 /* SCRATCH_REG0, which has no behaviour of its own */
#define BROADCAST 0xe0000000

#define SET(reg, value) 0xc0017900, (reg) - 0xc000, value
#define SELECT(index) SET(0xc200, index)
#define READ(reg, to) 0xc0044000, 0x500, reg, 0, ADDRESS(to)
#define WRITE(to, value) 0xc0033700, 0x00100200, ADDRESS(to), value
#define ON_XCCS(mask, dwords) 0xc0002300, (uint32_t)(mask) << 24 | (dwords)
#define CALL(buffer, dwords) 0xc0023f00, ADDRESS(buffer), 1 << 23 | (dwords)
#define ADD_ONE(to) 0xc0071e00, 0x0f, ADDRESS(to), 1, 0, 0, 0, 0

#define run(queue, ...)                                                             \
	do {                                                                        \
		struct kfdprof_error error_;                                        \
		assert_ok(raw_run_pm4(queue, WORDS(__VA_ARGS__), &error_), error_); \
	} while (0)

static uint32_t *place(struct raw_queue *queue, const uint32_t *words, size_t count)
{
	return memcpy(raw_alloc(queue, count * sizeof(*words)), words, count * sizeof(*words));
}

static void start(struct raw_queue *queue, const uint32_t *words, size_t count)
{
	uint32_t *buffer = place(queue, words, count);

	raw_send_packet(queue, (uint32_t[16]){ 0x00010000, CALL(buffer, count), 10 });
}

static bool selects(uint32_t index, unsigned int se, unsigned int sa, unsigned int instance)
{
	return (index & BIT(31) || bit_field(index, 23, 16) == se) &&
	       (index & BIT(29) || bit_field(index, 15, 8) == sa) &&
	       (index & BIT(30) || bit_field(index, 7, 0) == instance);
}

/* Eight XCCs of two SEs of two arrays, and three instances. */
#define COPIES 96
#define XCC_OF(copy) ((copy) / 12)
#define SE_OF(copy) ((copy) / 6 % 2)
#define SA_OF(copy) ((copy) / 3 % 2)
#define INDEX_OF(copy) (SE_OF(copy) << 16 | SA_OF(copy) << 8 | (copy) % 3)

TEST(each_copy_of_a_register_holds_the_last_write_that_selected_it)
{
	struct raw_queue *queue = fresh_queue("mi450");
	uint32_t *got = raw_alloc(queue, PAGE), *reads = raw_alloc(queue, 2 * PAGE);
	uint32_t expected[COPIES] = { 0 };
	uint64_t seed = 4;

	for (size_t copy = 0; copy < COPIES; copy++)
		memcpy(&reads[11 * copy],
		       ((uint32_t[]){ ON_XCCS(1U << XCC_OF(copy), 9), SELECT(INDEX_OF(copy)),
				      READ(SCRATCH_REG, &got[copy]) }),
		       11 * sizeof(*reads));
	for (int round = 0; round < 100; round++) {
		uint32_t xccs = random_below(&seed, 256), value = random_below(&seed, 3);
		uint32_t some = random_below(&seed, COPIES);
		uint32_t index = INDEX_OF(some) | (random_next(&seed) & BROADCAST);

		for (unsigned int copy = 0; copy < COPIES; copy++)
			if (xccs & BIT(XCC_OF(copy)) &&
			    selects(index, SE_OF(copy), SA_OF(copy), copy % 3))
				expected[copy] = value;
		run(queue, SELECT(index), ON_XCCS(xccs, 3), SET(SCRATCH_REG, value),
		    CALL(reads, 11 * COPIES));
		assert_memory_equal(got, expected, sizeof(expected));
	}
}

static int write_in_child(void *context unused_arg)
{
	struct raw_queue *queue = raw_queue_open(0);
	int err = raw_run_pm4(queue, WORDS(SET(SCRATCH_REG, 77), 0xc0017600, 0x240, 5), NULL);

	raw_queue_close(queue);
	return err;
}

TEST(registers_are_device_wide_and_sh_registers_are_the_queues)
{
	struct raw_queue *queue, *sibling;
	uint32_t *got, *other;

	close_fresh_queue(NULL);
	boot(.machine = "mi308x-cpx");
	assert_int_equal(exit_status_of(write_in_child, NULL), 0);
	queue = raw_queue_open(0);
	sibling = raw_queue_open(1);
	got = raw_alloc(queue, PAGE);
	other = raw_alloc(sibling, PAGE);
	run(queue, 0xc0027600, 0x241, 8, 9);
	run(queue, READ(SCRATCH_REG, &got[0]), READ(0x2e40, &got[1]), READ(0x2e42, &got[2]),
	    READ(0xc200, &got[3]));
	assert_memory_equal(got, ((uint32_t[]){ 77, 0, 9, BROADCAST }), 16);
	*other = 1;
	run(sibling, READ(SCRATCH_REG, other));
	assert_int_equal(*other, 0);
	raw_queue_close(sibling);
	raw_queue_close(queue);
}

TEST(predicates_reach_into_nested_buffers)
{
	struct raw_queue *queue = fresh_queue("mi300a");
	uint32_t *count = raw_alloc(queue, PAGE);
	uint32_t *inner =
		place(queue, WORDS(ADD_ONE(&count[0]), ON_XCCS(0x6, 9), ADD_ONE(&count[1])));

	/* The last predicate overruns the buffer, as ROCr 6.3's does. */
	run(queue, ON_XCCS(0x3, 4), CALL(inner, 20), ADD_ONE(&count[2]), ON_XCCS(0xc0, 4),
	    CALL(inner, 20), 0x80000000, 0xffff1000, ON_XCCS(0x1, 19), ADD_ONE(&count[3]));
	assert_memory_equal(count, ((uint32_t[]){ 2, 1, 6, 1 }), 16);
	assert_int_equal(raw_activity(queue).streams, 1);
}

TEST(a_chained_buffer_does_not_return)
{
	struct raw_queue *queue = fresh_queue("mi210");
	uint32_t *word = raw_alloc(queue, PAGE), *next = place(queue, WORDS(WRITE(word, 1)));

	run(queue, CALL(next, 1 << 20 | 5), WRITE(word, 2));
	assert_int_equal(*word, 1);
	memcpy(next, ((uint32_t[]){ CALL(next, 1 << 20 | 4) }), 16);
	start(queue, next, 4);
	assert_blocked(queue);
}

TEST(rocrs_sample_flush_runs)
{
	struct raw_queue *queue = fresh_queue("mi300x"), *other = raw_queue_open(0);
	uint64_t *data = raw_alloc(queue, PAGE);

	data[0] = 0x1122334455;
	data[4] = 0xabcdef0123456789;
	start(queue, WORDS(ON_XCCS(1, 100), 0xc0071e00, 39, ADDRESS(data), 0, 0x80000000, 0, 0, 0,
			   0xc0044000, 0x00110206, 0, 0, ADDRESS(&data[1]), 0xc0053c00, 0x13,
			   ADDRESS(&data[2]), 3, 0xffffffff, 0x80000004, 0xc0055000, 0x60300000,
			   ADDRESS(&data[4]), ADDRESS(&data[3]), 7, WRITE(&data[2], 0)));
	assert_blocked(queue);
	run(other, WRITE(&data[2], 3));
	raw_finish(queue);
	assert_memory_equal(data, ((uint64_t[]){ BIT(63), 0x1122334455, 0, 0xcdef0123456789 }), 32);
	raw_queue_close(other);
}

TEST(data_moves_between_all_places)
{
	struct raw_queue *queue = fresh_queue("rx9070xt");
	uint64_t *data = raw_alloc(queue, PAGE), before = monotonic_ns() / 10;

	run(queue, 0xc0044000, 0x10005, 1, 2, SCRATCH_REG, 0,	    /* immediate to two registers */
	    0xc0044000, 0x10204, SCRATCH_REG, 0, ADDRESS(&data[0]), /* to memory */
	    0xc0044000, 0x501, ADDRESS(&data[0]), ADDRESS(&data[1]),	 /* one word of it */
	    0xc0055000, 0x40300000, 0x01020304, 0, ADDRESS(&data[2]), 8, /* a fill */
	    0xc0064900, 0x514, 2 << 29, ADDRESS(&data[3]), 5, 6, 0,	 /* a release */
	    0xc0044000, 0x10509, 0, 0, ADDRESS(&data[4]));		 /* the clock */
	assert_memory_equal(data, ((uint64_t[]){ 0x200000001, 1, 0x0102030401020304, 0x600000005 }),
			    32);
	assert_in_range(data[4], before, monotonic_ns() / 10);
}

TEST(a_pm4_queue_runs_on_one_xcc)
{
	struct raw_queue *aql = fresh_queue("mi300x"), *queue = raw_queue_prepare(0, KFD_QUEUE_PM4);
	uint32_t *got = raw_alloc(aql, PAGE);

	queue->args.percentage |= 5 << 8;
	assert_int_equal(raw_queue_create(queue), 0);
	/* Enough to wrap the ring in the middle of a packet. */
	for (int i = 0; i < 5; i++) {
		for (int j = 0; j < 100; j++)
			raw_send_words(queue, WORDS(ADD_ONE(got), SET(SCRATCH_REG, 9)));
		raw_finish(queue);
	}
	run(aql, ON_XCCS(0x20, 6), READ(SCRATCH_REG, &got[1]), ON_XCCS(0x1, 6),
	    READ(SCRATCH_REG, &got[2]));
	assert_memory_equal(got, ((uint32_t[]){ 500, 9, 0 }), 12);
	raw_send_words(queue, WORDS(ON_XCCS(1, 0)));
	assert_queue_error(queue, "only in an indirect buffer");
	raw_queue_close(queue);
}

static void assert_refused(const char *cause, const uint32_t *words, size_t count)
{
	struct raw_queue *queue = raw_queue_open(0);

	start(queue, words, count);
	assert_queue_error(queue, cause);
	raw_queue_close(queue);
}

TEST(bad_packets_are_queue_errors)
{
	struct raw_queue *queue = fresh_queue("mi300x");
	uint32_t *word = raw_alloc(queue, PAGE), *loop = raw_alloc(queue, PAGE);

	assert_refused("unknown PM4 packet 0xc0031500",
		       WORDS(0xc0031500, 1, 1, 1, 1, WRITE(word, 1)));
	assert_refused("unknown PM4 packet 0000000000", WORDS(0));
	assert_refused("too short", WORDS(0xc0004000, 0));
	assert_refused("past the end", WORDS(0xc0044000, 0));
	assert_refused("not mapped", WORDS(WRITE(UNMAPPED, 1), WRITE(word, 1)));
	assert_refused("not mapped", WORDS(CALL(UNMAPPED, 4)));
	assert_refused("not mapped", WORDS(CALL(word, PAGE)));
	assert_refused("not aligned", WORDS(WRITE((char *)word + 2, 1)));
	assert_refused("source 15", WORDS(0xc0044000, 0x50f, 0, 0, ADDRESS(word)));
	assert_refused("atomic operation 1", WORDS(0xc0071e00, 1, ADDRESS(word), 1, 0, 0, 0, 0));
	assert_refused("out of range", WORDS(0xc0017600, 0x400, 1));
	memcpy(loop, ((uint32_t[]){ CALL(loop, 4) }), 16);
	assert_refused("nest", loop, 4);
	assert_int_equal(*word, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_copy_of_a_register_holds_the_last_write_that_selected_it),
		cmocka_unit_test(registers_are_device_wide_and_sh_registers_are_the_queues),
		cmocka_unit_test(predicates_reach_into_nested_buffers),
		cmocka_unit_test(a_chained_buffer_does_not_return),
		cmocka_unit_test(rocrs_sample_flush_runs),
		cmocka_unit_test(data_moves_between_all_places),
		cmocka_unit_test(a_pm4_queue_runs_on_one_xcc),
		cmocka_unit_test(bad_packets_are_queue_errors),
	};

	return cmocka_run_group_tests(tests, NULL, close_fresh_queue);
}
