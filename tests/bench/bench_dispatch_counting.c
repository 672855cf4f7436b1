// SPDX-License-Identifier: MIT
/*
 * Many empty kernels through kfdprof counters, against the same program alone. Both times include
 * starting and the fake GPU's work. DISPATCHES sets how many; no row may be lost, and memory may
 * not grow with them.
 */
#include "tests/support/bench.h"
#include "tests/support/machine.h"
#include "tests/support/rocm.h"

#define FEW 5000
#define GROWTH_ALLOWED_KIB 256

struct run {
	double ns;
	long private_kib; /* the program's most */
};

/* The whole resident size would count the fake's record of calls, a shared ring of 4 MiB. */
static struct run run_app(const char *wrapper, unsigned long dispatches)
{
	const char *watch = "while grep -s RssAnon /proc/$!/status; do sleep 0.02; done; wait $!";
	uint64_t start = monotonic_ns();
	struct outcome outcome =
		run_shell("FAKEKFD_DURATIONS='*=1us' %s sh -c '%s -k empty -w 1 -n %lu & %s'",
			  wrapper, hsa_app(), dispatches, watch);
	struct run run = { .ns = (double)(monotonic_ns() - start) };

	assert_exit(outcome, 0);
	for (const char *at = outcome.out; (at = strstr(at, "RssAnon:")); at++)
		run.private_kib = MAX(run.private_kib, strtol(at + strlen("RssAnon:"), NULL, 10));
	return run;
}

static struct run run_counted(unsigned long dispatches)
{
	const char *folder = scratch_dir();
	struct run run = run_app(text_of("kfdprof counters -e SQ_WAVES,VALUBusy -o %s --", folder),
				 dispatches);
	const char *right =
		"$16 == \"\\\"SQ_WAVES\\\"\" && $17 == 4 && $2 == n + 1 { n++ } END { print n, NR }";

	assert_string_equal(run_shell("awk -F, '%s' %s/*.csv", right, folder).out,
			    text_of("%lu %lu\n", dispatches, 2 * dispatches + 1));
	return run;
}

int main(void)
{
	unsigned long count = MAX(strtoul(getenv("DISPATCHES") ?: "50000", NULL, 10), 2 * FEW);
	const char *machine = rocr_knows("mi300x") ? "mi300x" : "mi210";
	struct run few, many;
	double alone_ns;

	boot(.machine = machine);
	few = run_counted(FEW);
	many = run_counted(count);
	alone_ns = run_app("", count).ns;
	bench_report("counted_dispatch", 0,
		     text_of("%lu dispatches on %s; private memory %ld KiB, and %ld KiB for %d",
			     count, machine, many.private_kib, few.private_kib, FEW),
		     many.ns / (double)count, alone_ns / (double)count);
	return many.private_kib - few.private_kib > GROWTH_ALLOWED_KIB;
}
