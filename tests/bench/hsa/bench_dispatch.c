// SPDX-License-Identifier: MIT
/* What a launch costs the application's thread, against a bare ROCr intercept queue. */
#include "tests/hsa_glue/live/live.h"

#include <math.h>
#include <sched.h>

#include "tests/support/bench.h"

#define BATCH 500
#define QUEUE_SIZE 4096
#define ROUNDS 150

static void pass_on(const void *packets, uint64_t count, uint64_t index unused_arg,
		    void *data unused_arg, kfdprof_hsa_packet_writer writer)
{
	writer(packets, count);
}

/* A barrier holds the queue meanwhile, so that the fake's GPU is not part of the measurement. */
static double time_batch(hsa_queue_t *queue, hsa_signal_t gate)
{
	const union kh_packet kernel = kernel_packet(0, EMPTY, NO_SIGNAL);
	uint64_t start, elapsed;

	hsa_signal_store_screlease(gate, 1);
	send_packet(queue, (union kh_packet){ .barrier = { .header = HSA_PACKET_TYPE_BARRIER_AND,
							   .dep_signal = { gate } } });
	start = monotonic_ns();
	for (int i = 0; i < BATCH; i++)
		send_packet(queue, kernel);
	elapsed = monotonic_ns() - start;
	hsa_signal_store_screlease(gate, 0);
	drain(queue);
	return (double)elapsed / BATCH;
}

static void compare(const char *row, double limit, const char *work, hsa_queue_t *ours,
		    hsa_queue_t *bare, struct kfdprof_hsa_context *context)
{
	double ours_ns = INFINITY, bare_ns = INFINITY;
	hsa_signal_t gate = new_signal(1);

	started(context);
	for (int round = 0; round < ROUNDS; round++) {
		ours_ns = fmin(ours_ns, time_batch(ours, gate));
		flush(context);
		bare_ns = fmin(bare_ns, time_batch(bare, gate));
	}
	bench_report(row, limit, work, ours_ns, bare_ns);
	kfdprof_hsa_context_destroy(context);
	check(hsa_signal_destroy(gate));
}

/* On another CPU, the fake's polling of the queue would slow whichever side it happened to meet. */
static void stay_on_one_cpu(void)
{
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	assert_int_equal(sched_setaffinity(0, sizeof(here), &here), 0);
}

int main(void)
{
	struct kfdprof_hsa_rewriter *rewriter;
	hsa_queue_t *ours, *bare;
	struct log log = { 0 };

	stay_on_one_cpu();
	setenv("HSA_TOOLS_LIB", other_tool(), true);
	live_boot(2);
	live_open(KFDPROF_HSA_OWN_INTERCEPTION);
	fakekfd_kernel_set_duration("*", 100);
	bare = new_intercept_queue(0, QUEUE_SIZE);
	ours = new_intercept_queue(0, QUEUE_SIZE);
	assert_ok(
		kfdprof_hsa_rewriter_create(kfdprof_hsa_agent_at(hsa, 0), ours, &rewriter, &error),
		error);
	assert_ok(kfdprof_hsa_executable_frozen(hsa, gpus[0].executable.handle, &error), error);
	add_interceptor(ours, kfdprof_hsa_rewrite, rewriter);

	compare("passthrough_no_handler", 0,
		"as the next, against a queue that has no handler at all", ours, bare,
		new_context(2, LOG_TO(log)));
	add_interceptor(bare, pass_on, NULL);
	compare("passthrough", 1.1, "a dispatch while a context runs on another GPU", ours, bare,
		new_context(2, LOG_TO(log)));
	compare("passthrough_filtered", 1.1, "a dispatch that a context's expression rejects", ours,
		bare, new_context(1, LOG_TO(log), .kernel_regex = "gemm"));
	assert_int_equal(log.count, 0);
	compare("dispatch_recorded", 0, "a dispatch that a context takes", ours, bare,
		new_context(1, LOG_TO(log)));
	assert_int_equal(log.count, ROUNDS * BATCH);

	check(hsa_queue_destroy(bare));
	check(hsa_queue_destroy(ours));
	kfdprof_hsa_rewriter_destroy(rewriter);
	live_close();
	return 0;
}
