// SPDX-License-Identifier: MIT
/*
 * Many empty kernels through kfdprof counters, against the same program alone. Both times include
 * the fake GPU's. DISPATCHES sets how many; no row may be lost, and memory may not grow with them.
 */
#include <sys/resource.h>

#include "tests/support/bench.h"
#include "tests/support/rocm.h"

#define FEW 5000

/* The fake's record of calls fills up to 4 MiB, at a rate that depends on the host's load. */
#define GROWTH_ALLOWED_KIB 6144

static double time_run(const char *wrapper, unsigned long dispatches)
{
	uint64_t start = monotonic_ns();

	assert_exit(run_shell("FAKEKFD_DURATIONS='*=1us' %s %s -k empty -w 1 -n %lu", wrapper,
			      hsa_app(), dispatches),
		    0);
	return (double)(monotonic_ns() - start);
}

static double time_counting(unsigned long dispatches)
{
	const char *folder = scratch_dir();
	double ns = time_run(text_of("kfdprof counters -e SQ_WAVES,VALUBusy -o %s --", folder),
			     dispatches);
	const char *right =
		"$16 == \"\\\"SQ_WAVES\\\"\" && $17 == 4 && $2 == n + 1 { n++ } END { print n, NR }";

	assert_string_equal(run_shell("awk -F, '%s' %s/*.csv", right, folder).out,
			    text_of("%lu %lu\n", dispatches, 2 * dispatches + 1));
	return ns;
}

static long largest_child_kib(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return usage.ru_maxrss;
}

int main(void)
{
	unsigned long many = MAX(strtoul(getenv("DISPATCHES") ?: "50000", NULL, 10), 2 * FEW);
	double few_ns = time_counting(FEW);
	long few_kib = largest_child_kib();
	double counted_ns = time_counting(many) - few_ns;
	long many_kib = largest_child_kib();
	double alone_ns = time_run("", many) - time_run("", FEW);

	bench_report("counted_dispatch", 0,
		     text_of("%lu dispatches; peak %ld KiB, and %ld KiB for %d", many, many_kib,
			     few_kib, FEW),
		     counted_ns / (double)(many - FEW), alone_ns / (double)(many - FEW));
	return many_kib - few_kib > GROWTH_ALLOWED_KIB;
}
