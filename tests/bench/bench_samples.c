// SPDX-License-Identifier: MIT
/* gfx942 samples with random fields: 32 dispatches on 4 queues, and 16 code objects. */
#include <kfdprof/sample.h>

#include "tests/support/bench.h"

#define DISPATCHES 32
#define QUEUES 4
#define CODE_OBJECTS 16
#define CODE_SIZE 0x10000
#define SMALL 4096
#define LARGE (4 << 20)

enum order {
	GROUPED,
	MIXED,
	HALF_INVALID,
	HALF_UNKNOWN,
};

struct work {
	struct kfdprof_sample_decoder *decoder;
	uint64_t (*records)[8];
	struct kfdprof_sample *samples;
	size_t count, decoded;
};

static uint64_t code_base(uint64_t code)
{
	return 0x7f3a00000000 + code * 0x1a3000;
}

static void register_all(struct kfdprof_sample_decoder *decoder)
{
	struct kfdprof_error error;

	for (uint32_t i = 0; i < CODE_OBJECTS; i++) {
		struct kfdprof_sample_code code = { i + 1, code_base(i), CODE_SIZE, code_base(i) };

		assert_ok(kfdprof_sample_decoder_add_code(decoder, &code, &error), error);
	}
	for (uint32_t i = 0; i < DISPATCHES; i++) {
		struct kfdprof_packet_place place = { i % QUEUES, 1024, i / QUEUES };

		assert_ok(kfdprof_sample_decoder_add_dispatch(decoder, &place, i + 1, &error),
			  error);
	}
}

/* The mask carries the right answers: the dispatch, the code object and the offset. */
static void make_record(uint64_t record[8], uint64_t dispatch, enum order order, uint64_t *seed)
{
	uint64_t code = random_below(seed, CODE_OBJECTS),
		 offset = random_below(seed, CODE_SIZE) & ~3;
	bool odd_one = random_below(seed, 2);

	for (int word = 2; word < 7; word++)
		record[word] = random_next(seed);
	record[0] = code_base(code) + offset;
	record[1] = (dispatch + 1) << 56 | (code + 1) << 48 | offset;
	record[4] = (record[4] | BIT(32)) & ~BIT(32 + 26);
	record[7] = dispatch % QUEUES << 32 | dispatch / QUEUES;
	if (odd_one && order == HALF_INVALID)
		record[4] &= ~BIT(32);
	if (odd_one && order == HALF_UNKNOWN) {
		record[1] = record[0] += CODE_SIZE;
		record[7] += BIT(38);
	}
}

static void decode(void *context)
{
	struct work *work = context;

	work->decoded =
		kfdprof_sample_decode(work->decoder, work->records, work->count, work->samples);
	bench_keep(work->samples);
}

static void copy(void *context)
{
	struct work *work = context;

	memcpy(work->samples, work->records, work->count * KFDPROF_RAW_SAMPLE_SIZE);
	bench_keep(work->samples);
}

static void check(struct work *work, bool stochastic)
{
	const struct kfdprof_sample *sample = work->samples;

	decode(work);
	for (size_t i = 0; i < work->count; i++) {
		const uint64_t *record = work->records[i];

		if (!(record[4] & BIT(32)))
			continue;
		assert_int_equal(sample->dispatch_id << 56 | (uint64_t)sample->code_id << 48 |
					 sample->offset,
				 record[1]);
		assert_int_equal(sample->timestamp, record[6]);
		assert_int_equal(sample->cu, bit_field(record[4], 11, 8));
		assert_int_equal(sample->wave_count, stochastic ? bit_field(record[5], 5, 0) : 0);
		sample++;
	}
	assert_int_equal(sample - work->samples, work->decoded);
}

static void run_row(const char *row, double limit, const char *what,
		    enum kfdprof_sample_method method, enum order order, size_t count)
{
	struct work work = { .count = count };
	struct kfdprof_error error;
	uint64_t seed = 5;

	work.records = aligned_alloc(4096, count * sizeof(*work.records));
	work.samples = aligned_alloc(4096, count * sizeof(*work.samples));
	assert_non_null(work.records);
	assert_non_null(work.samples);
	assert_ok(kfdprof_sample_decoder_create(90402, method, &work.decoder, &error), error);
	register_all(work.decoder);
	for (size_t i = 0; i < count; i++)
		make_record(work.records[i],
			    order == GROUPED ? i * DISPATCHES / count
					     : random_below(&seed, DISPATCHES),
			    order, &seed);
	check(&work, method == KFDPROF_SAMPLE_STOCHASTIC);
	bench_compare(row, limit, what, (struct bench_side){ decode, &work },
		      (struct bench_side){ copy, &work });
	kfdprof_sample_decoder_destroy(work.decoder);
	free(work.records);
	free(work.samples);
}

int main(void)
{
	const enum kfdprof_sample_method stochastic = KFDPROF_SAMPLE_STOCHASTIC;

	run_row("pc_host_trap", 5.7, "4,096 samples, grouped", KFDPROF_SAMPLE_HOST_TRAP, GROUPED,
		SMALL);
	run_row("pc_stochastic", 10, "4,096 samples, grouped", stochastic, GROUPED, SMALL);
	run_row("pc_mixed", 13, "4,096 samples, mixed", stochastic, MIXED, SMALL);
	run_row("pc_large", 2.4, "4 Mi samples, mixed", stochastic, MIXED, LARGE);
	run_row("pc_invalid", 13, "as pc_mixed, half invalid", stochastic, HALF_INVALID, SMALL);
	run_row("pc_unknown", 13, "as pc_mixed, half unattributed", stochastic, HALF_UNKNOWN,
		SMALL);
	return 0;
}
