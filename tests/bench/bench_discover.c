// SPDX-License-Identifier: MIT
/*
 * Listing and identifying 64 GPUs, against libhsakmt's open and node queries. Each side is timed in
 * fresh processes, since libhsakmt keeps what it has read. It reads caches and links up front
 * too; we leave those until someone asks.
 */
#include <hsakmt.h>
#include <math.h>
#include <sys/mman.h>

#include "tests/support/bench.h"
#include "tests/support/machine.h"

#define ROUNDS 15

struct trial {
	uint64_t ns;
	uint64_t gpus, checksum;
};

static void count_gpu(struct trial *trial, uint32_t location, uint32_t minor, uint32_t simds)
{
	trial->gpus++;
	trial->checksum += (uint64_t)location * minor + simds;
}

static int discover_with_kfdprof(void *context)
{
	uint64_t start = monotonic_ns();
	struct trial *trial = context;
	struct kfdprof *handle;

	if (kfdprof_open(NULL, &handle, NULL))
		return 1;
	for (size_t i = 0; i < kfdprof_gpu_count(handle); i++) {
		const struct kfdprof_gpu_info *info = kfdprof_gpu_info(kfdprof_gpu_at(handle, i));

		count_gpu(trial, info->location_id, info->render_minor,
			  info->cu_count * info->simd_per_cu);
	}
	trial->ns = monotonic_ns() - start;
	return 0;
}

static int discover_with_libhsakmt(void *context)
{
	uint64_t start = monotonic_ns();
	struct trial *trial = context;
	HsaSystemProperties system;

	if (hsaKmtOpenKFD() || hsaKmtAcquireSystemProperties(&system))
		return 1;
	for (uint32_t i = 0; i < system.NumNodes; i++) {
		HsaNodeProperties node;

		if (hsaKmtGetNodeProperties(i, &node))
			return 1;
		if (node.NumFComputeCores)
			count_gpu(trial, node.LocationId, node.DrmRenderMinor,
				  node.NumFComputeCores);
	}
	trial->ns = monotonic_ns() - start;
	return 0;
}

int main(void)
{
	struct trial *trials = mmap(NULL, 2 * sizeof(*trials), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	double ours = INFINITY, theirs = INFINITY;

	boot(.machine = "mi300x-cpx");
	for (int round = 0; round < ROUNDS; round++) {
		memset(trials, 0, 2 * sizeof(*trials));
		assert_int_equal(exit_status_of(discover_with_kfdprof, &trials[0]), 0);
		assert_int_equal(exit_status_of(discover_with_libhsakmt, &trials[1]), 0);
		assert_int_equal(trials[0].gpus, 64);
		assert_int_equal(trials[0].checksum, trials[1].checksum);
		ours = fmin(ours, (double)trials[0].ns);
		theirs = fmin(theirs, (double)trials[1].ns);
	}
	bench_report("discover", 0.1, "64 GPUs of mi300x-cpx, against libhsakmt", ours, theirs);
	return 0;
}
