// SPDX-License-Identifier: MIT
#include "tests/support/bench.h"

#include <math.h>

#define BATCH_NS 100000.0
#define MIN_ROUNDS 7

static double time_per_call(struct bench_side side, uint64_t calls)
{
	uint64_t start = monotonic_ns();

	for (uint64_t i = 0; i < calls; i++)
		side.run(side.context);
	return (double)(monotonic_ns() - start) / (double)calls;
}

/* Enough calls to hide the cost of reading the clock. Warms the side up too. */
static uint64_t batch_size(struct bench_side side)
{
	uint64_t calls = 1;

	side.run(side.context);
	while (time_per_call(side, calls) * (double)calls < BATCH_NS)
		calls *= 2;
	return calls;
}

void bench_compare(const char *row, double limit, const char *work, struct bench_side ours,
		   struct bench_side yardstick)
{
	uint64_t our_calls = batch_size(ours), yardstick_calls = batch_size(yardstick);
	uint64_t end = monotonic_ns() + NS_PER_S;
	double ours_ns = INFINITY, yardstick_ns = INFINITY;

	for (unsigned int round = 0; round < MIN_ROUNDS || monotonic_ns() < end; round++) {
		ours_ns = fmin(ours_ns, time_per_call(ours, our_calls));
		yardstick_ns = fmin(yardstick_ns, time_per_call(yardstick, yardstick_calls));
	}
	bench_report(row, limit, work, ours_ns, yardstick_ns);
}

void bench_report(const char *row, double limit, const char *work, double ours_ns,
		  double yardstick_ns)
{
	printf("%s\t%.4g\t%s\t%.1f\t%.1f\t%s\n", row, ours_ns / yardstick_ns,
	       limit > 0 ? text_of("%g", limit) : "-", ours_ns, yardstick_ns, work);
	fflush(stdout);
}

void bench_leave_out(const char *rows, const char *why)
{
	printf("# %s (%s)\n", rows, why);
}

bool bench_has_reference(const char *rows)
{
	bool given = *(getenv("REFERENCE") ?: "");

	if (!given)
		bench_leave_out(rows, "no reference data; set REFERENCE=FOLDER");
	return given;
}
