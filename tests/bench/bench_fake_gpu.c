// SPDX-License-Identifier: MIT
/* What the fake's GPU costs a process: at rest, for each dispatch and for each PM4 packet. */
#include "tests/support/bench.h"
#include "tests/support/machine.h"
#include "tests/support/raw_queue.h"

#define DISPATCHES 100000
#define PACKETS 100000

static double cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return (double)used.tv_sec * 1e9 + (double)used.tv_nsec;
}

static void time_rest(void)
{
	struct raw_queue *queues[64];
	uint64_t start;
	double used;

	boot(.machine = "mi300x-cpx");
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		queues[i] = raw_queue_open(i);
	usleep(100000);
	start = monotonic_ns();
	used = cpu_ns();
	sleep(1);
	bench_report("fake_idle", 0.02, "CPU time of 64 idle queues / time passed", cpu_ns() - used,
		     (double)(monotonic_ns() - start));
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		raw_queue_close(queues[i]);
}

static void dispatch_many(void *context)
{
	struct raw_queue *queue = context;
	uint64_t kernel = raw_kernel(queue, "saxpy");

	for (int i = 0; i < DISPATCHES; i++)
		raw_dispatch(queue, .kernel = kernel, .grid = { 1 << 18 });
	raw_finish(queue);
}

struct stream_run {
	struct raw_queue *queue;
	struct kfdprof_stream stream;
};

static void run_stream(void *context)
{
	const struct stream_run *run = context;

	run->queue->queue.ops->submit(&run->queue->queue, &run->stream, NULL);
	raw_finish(run->queue);
}

static void read_clock_many(void *count)
{
	for (uintptr_t i = 0; i < (uintptr_t)count; i++)
		bench_keep((void *)monotonic_ns());
}

static void time_work(void)
{
	struct stream_run run;
	uint32_t *words;

	boot(.machine = "mi300x-cpx");
	run.queue = raw_queue_open(0);
	fakekfd_kernel_set_duration("*", 0);
	bench_compare("fake_dispatch", 0, "dispatches that take no time / clock_gettime",
		      (struct bench_side){ dispatch_many, run.queue },
		      (struct bench_side){ read_clock_many, (void *)DISPATCHES });

	words = raw_alloc(run.queue, PACKETS * 6UL * sizeof(*words) + 4);
	for (size_t i = 0; i < PACKETS; i++) {
		uint64_t to = (uintptr_t)&words[PACKETS * 6UL];

		memcpy(&words[6 * i], (uint32_t[]){ 0xc0044000, 0x500, 0xc040, 0, to, to >> 32 },
		       6 * sizeof(*words));
	}
	run.stream = (struct kfdprof_stream){ words, (uintptr_t)words, PACKETS * 6 };
	bench_compare("fake_pm4", 0, "COPY_DATA from a register / clock_gettime",
		      (struct bench_side){ run_stream, &run },
		      (struct bench_side){ read_clock_many, (void *)PACKETS });
	raw_queue_close(run.queue);
}

int main(void)
{
	time_rest();
	time_work();
	return 0;
}
