/* SPDX-License-Identifier: MIT */
/* Timing for `make bench`: our work against a yardstick, in one run, on one thread. */
#pragma once

#include "tests/support/test.h"

struct bench_side {
	void (*run)(void *context);
	void *context;
};

/*
 * Alternates batches of the two sides for about a second, takes the best batch of each, and prints
 * the row. A @limit of 0 means that the row has none.
 */
void bench_compare(const char *row, double limit, const char *work, struct bench_side ours,
		   struct bench_side yardstick);

/* Prints a row that was timed some other way. */
void bench_report(const char *row, double limit, const char *work, double ours_ns,
		  double yardstick_ns);

/* Says that @rows cannot be measured here, and why. */
void bench_leave_out(const char *rows, const char *why);

/* Whether AMD's reference data is at hand. If it is not, @rows are left out. */
bool bench_has_reference(const char *rows);

/* Stops the compiler from dropping work whose only result is behind @pointer. */
static inline void bench_keep(const void *pointer)
{
	__asm__ volatile("" : : "r"(pointer) : "memory");
}
