// SPDX-License-Identifier: MIT
/* What the fake's profiling hardware costs, which bounds how large a test of the library can be. */
#include "tests/support/bench.h"
#include "tests/support/hardware.h"

#define TICKS 1000
#define INTERVAL 256
#define ITEMS (1 << 20)

struct sampling {
	struct rig *rig;
	struct trap_buffer *buffer;
	size_t count;
};

static void sample(void *context)
{
	struct sampling *sampling = context;

	sampling->buffer->claimed = sampling->buffer->halves[0].completed = 0;
	rig_dispatch(sampling->rig, ITEMS, 256);
	assert_int_equal(sampling->buffer->halves[0].completed / sampling->count, 1);
}

static void copy_records(void *context)
{
	struct sampling *sampling = context;
	struct trap_buffer *buffer = sampling->buffer;

	bench_keep(
		memcpy(buffer->records + buffer->capacity, buffer->records, 64 * sampling->count));
}

int main(void)
{
	struct sampling sampling = { .rig = rig_boot(.machine = "mi300x") };

	sampling.count = (size_t)TICKS * sampling.rig->info->cu_count;
	sampling.buffer = rig_start_sampling(sampling.rig, KFDPROF_SAMPLE_STOCHASTIC, INTERVAL,
					     2 * sampling.count, 1)[0];
	fakekfd_kernel_set_duration("*", (TICKS + 1) * INTERVAL * 1000 / sampling.rig->clock_mhz);
	bench_compare("fake_samples", 0, "304,000 stochastic samples written; memcpy of them",
		      (struct bench_side){ sample, &sampling },
		      (struct bench_side){ copy_records, &sampling });
	return 0;
}
