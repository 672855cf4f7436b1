// SPDX-License-Identifier: MIT
#include <malloc.h>

#include <kfdprof/sample.h>

#include "tests/support/test.h"

#define BATCH 100

static struct kfdprof_sample_decoder *decoder;
static struct kfdprof_error error;

struct record {
	uint64_t pc, exec_mask, unused[2];
	uint32_t hw_id, valid;
	uint64_t snapshot, time;
	uint32_t slot, doorbell;
};

static int create(void **state unused_arg)
{
	return kfdprof_sample_decoder_create(90402, KFDPROF_SAMPLE_STOCHASTIC, &decoder, NULL);
}

static int destroy(void **state unused_arg)
{
	kfdprof_sample_decoder_destroy(decoder);
	return 0;
}

static struct kfdprof_sample decode(struct record record)
{
	struct kfdprof_sample sample;

	record.valid = 1;
	assert_int_equal(kfdprof_sample_decode(decoder, &record, 1, &sample), 1);
	return sample;
}

#define dispatch_at(doorbell_, slot_, time_)                                                 \
	decode((struct record){ .doorbell = (doorbell_), .slot = (slot_), .time = (time_) }) \
		.dispatch_id
#define PLACE(...) (&(struct kfdprof_packet_place){ __VA_ARGS__ })
#define add_dispatch(id, ...) \
	kfdprof_sample_decoder_add_dispatch(decoder, PLACE(__VA_ARGS__), id, &error)
#define end_dispatch(time, ...) \
	kfdprof_sample_decoder_end_dispatch(decoder, PLACE(__VA_ARGS__), time)
#define add_code(...)                                                                          \
	kfdprof_sample_decoder_add_code(decoder, &(struct kfdprof_sample_code){ __VA_ARGS__ }, \
					&error)

TEST(a_slot_is_reused_while_its_kernel_still_runs)
{
	assert_ok(add_dispatch(1, 9, 64, 3), error);
	assert_ok(add_dispatch(2, 9, 64, 67), error);
	assert_int_equal(dispatch_at(9, 3, UINT64_MAX), 1);
	assert_int_equal(end_dispatch(1000, 9, 64, 3), 0);
	assert_int_equal(dispatch_at(9, 3, 1001), 2);
	assert_int_equal(dispatch_at(9, 3, 1000), 1);
	assert_int_equal(end_dispatch(2000, 9, 64, 67), 0);
	assert_int_equal(end_dispatch(2000, 9, 64, 67), -ENOENT);
	assert_int_equal(dispatch_at(9, 3, 5000), 2);
	kfdprof_sample_decoder_forget(decoder, 1999);
	assert_int_equal(dispatch_at(9, 3, 0), 2);
	kfdprof_sample_decoder_forget(decoder, 2000);
	assert_int_equal(dispatch_at(9, 3, 1500), 0);
}

TEST(a_batch_from_one_slot_is_split_where_its_dispatch_ends)
{
	struct kfdprof_sample samples[BATCH];
	struct record records[BATCH];

	for (uint32_t end = 0; end < BATCH; end++) {
		assert_ok(add_dispatch(1, 9, 128, end), error);
		assert_ok(add_dispatch(2, 9, 128, end), error);
		assert_int_equal(end_dispatch(1000 + end, 9, 128, end), 0);
		for (size_t i = 0; i < BATCH; i++)
			records[i] = (struct record){ .valid = 1,
						      .doorbell = 9,
						      .slot = end,
						      .time = 1000 + (end % 2 ? i : BATCH - i) };
		assert_int_equal(kfdprof_sample_decode(decoder, records, BATCH, samples), BATCH);
		for (size_t i = 0; i < BATCH; i++)
			assert_int_equal(samples[i].dispatch_id,
					 records[i].time <= 1000 + end ? 1 : 2);
	}
}

TEST(records_that_name_no_packet)
{
	assert_ok(add_dispatch(1, 9, 64, 0), error);
	assert_int_equal(dispatch_at(9, 0, 0), 1);
	assert_int_equal(dispatch_at(9, 64, 0), 0);
	assert_int_equal(dispatch_at(9, UINT32_MAX, 0), 0);
	assert_int_equal(dispatch_at(UINT32_MAX, 0, 0), 0);
	assert_int_equal(kfdprof_sample_decoder_totals(decoder)->no_dispatch, 3);

	assert_ok(add_dispatch(2, 9, 1 << 20, 64), error); /* a larger queue has the doorbell now */
	assert_int_equal(dispatch_at(9, 64, 0), 2);
	assert_int_equal(dispatch_at(9, 0, 0), 1);
	assert_int_equal(add_dispatch(3, 1024, 64, 0), -EINVAL);
	assert_int_equal(add_dispatch(3, 0, 0, 0), -EINVAL);
	assert_int_equal(add_dispatch(3, 0, 1 << 26, 0), -EINVAL);
	assert_int_equal(end_dispatch(0, 5, 64, 0), -ENOENT);
}

/* Dispatch n of queue q runs from 100 n + 1 to 100 n + 100, and has the id 4 n + q + 1. */
static void check_laps(uint64_t first, uint64_t last, uint64_t *seed)
{
	struct kfdprof_sample samples[BATCH];
	struct record records[BATCH];
	bool one_dispatch = random_below(seed, 2);
	size_t valid = 0, count;

	for (size_t i = 0; i < BATCH; i++) {
		uint64_t n = one_dispatch ? last : first + random_below(seed, last - first + 1);
		uint32_t queue = one_dispatch ? 0 : random_below(seed, 4);

		records[i] = (struct record){ .exec_mask = 4 * n + queue + 1,
					      .valid = random_below(seed, 4) != 0,
					      .time = 100 * n + 1 + random_below(seed, 100),
					      .slot = n % 8,
					      .doorbell = queue };
		valid += records[i].valid;
	}
	count = kfdprof_sample_decode(decoder, records, BATCH, samples);
	assert_int_equal(count, valid);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(samples[i].dispatch_id, samples[i].exec_mask);
}

TEST(many_laps_in_any_order_and_constant_memory)
{
	uint64_t seed = 1, placed = 0, ended = 0;
	size_t warm = 0;

	for (int round = 0; round < 2000; round++) {
		uint64_t first = ended, target = ended + (round ? random_below(&seed, 40) : 40);

		for (; placed <= target + 8; placed++)
			for (uint32_t queue = 0; queue < 4; queue++)
				assert_ok(add_dispatch(4 * placed + queue + 1, queue, 8, placed),
					  error);
		for (; ended < target; ended++)
			for (uint32_t queue = 0; queue < 4; queue++)
				assert_int_equal(end_dispatch(100 * ended + 100, queue, 8, ended),
						 0);
		check_laps(first, ended, &seed);
		kfdprof_sample_decoder_forget(decoder, 100 * ended);
		warm = warm ?: mallinfo2().uordblks;
	}
	assert_int_equal(mallinfo2().uordblks, warm);
}

TEST(bad_code_ranges_are_refused)
{
	assert_ok(add_code(1, 0x2000, 0x1000, 0x2000), error);
	assert_int_equal(add_code(2, 0x1000, 0x1001, 0), -EEXIST);
	assert_contains(error.message, "code object 2 overlaps code object 1");
	assert_int_equal(add_code(2, 0x2fff, 1, 0), -EEXIST);
	assert_int_equal(add_code(0, 0x4000, 1, 0), -EINVAL);
	assert_int_equal(add_code(2, 0x4000, 0, 0), -EINVAL);
	assert_int_equal(add_code(2, UINT64_MAX, 2, 0), -EINVAL);
	assert_ok(add_code(2, UINT64_MAX, 1, 0), error);
	assert_ok(add_code(3, 0, 0x2000, 0), error);
	assert_int_equal(decode((struct record){ .pc = UINT64_MAX }).code_id, 2);
	assert_int_equal(decode((struct record){ .pc = 0x1fff }).code_id, 3);
	assert_int_equal(kfdprof_sample_decoder_remove_code(decoder, 0), -ENOENT);
	assert_int_equal(kfdprof_sample_decoder_remove_code(decoder, 4), -ENOENT);
}

/* Cells are 256 MiB apart in pairs, so that their pages share hints. */
static uint64_t cell_base(uint64_t cell)
{
	return 0x7f0000000000 + (cell / 2 << 28) + cell % 2 * 0x1800;
}

TEST(addresses_are_reused)
{
	uint32_t loaded[16] = { 0 }, next_id = 1;
	uint64_t seed = 2, unknown = 0;

	for (int round = 0; round < 3000; round++) {
		uint64_t cell = random_below(&seed, ARRAY_SIZE(loaded));

		if (loaded[cell])
			assert_int_equal(kfdprof_sample_decoder_remove_code(decoder, loaded[cell]),
					 0);
		else
			assert_ok(add_code(next_id, cell_base(cell), 0x1800, cell_base(cell)),
				  error);
		loaded[cell] = loaded[cell] ? 0 : next_id++;
		for (int i = 0; i < 8; i++) {
			uint64_t at = random_below(&seed, ARRAY_SIZE(loaded));
			uint64_t offset = i % 2 ? random_below(&seed, 0x1800) : i / 2 % 2 * 0x17ffu;
			struct kfdprof_sample sample =
				decode((struct record){ .pc = cell_base(at) + offset });

			assert_int_equal(sample.code_id, loaded[at]);
			assert_int_equal(sample.offset, offset + (loaded[at] ? 0 : cell_base(at)));
			unknown += !loaded[at];
		}
	}
	assert_int_equal(kfdprof_sample_decoder_totals(decoder)->no_code, unknown);
}

TEST(any_bytes_are_accounted_for)
{
	const struct kfdprof_sample_totals *totals = kfdprof_sample_decoder_totals(decoder);
	uint64_t seed = 3, words[BATCH * 8], given = 0;
	struct kfdprof_sample samples[BATCH];

	for (size_t count = 0; count <= BATCH; count++) {
		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = random_next(&seed);
		kfdprof_sample_decode(decoder, words, count, samples);
		kfdprof_sample_decoder_add_lost(decoder, 2);
		given += count;
	}
	assert_int_equal(totals->decoded + totals->invalid, given);
	assert_in_range(totals->decoded, given / 5, given / 3);
	assert_int_equal(totals->no_code, totals->decoded);
	assert_int_equal(totals->lost, 2 * (BATCH + 1));
}

#define WITH_DECODER(test) cmocka_unit_test_setup_teardown(test, create, destroy)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_DECODER(a_slot_is_reused_while_its_kernel_still_runs),
		WITH_DECODER(a_batch_from_one_slot_is_split_where_its_dispatch_ends),
		WITH_DECODER(records_that_name_no_packet),
		WITH_DECODER(many_laps_in_any_order_and_constant_memory),
		WITH_DECODER(bad_code_ranges_are_refused),
		WITH_DECODER(addresses_are_reused),
		WITH_DECODER(any_bytes_are_accounted_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
