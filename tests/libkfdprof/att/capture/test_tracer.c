// SPDX-License-Identifier: MIT
/* Traces through the library alone, so that GPUs which no ROCr here knows are covered too. */
#include <kfdprof/decoder.h>
#include <kfdprof/fakekfd_gpu.h>
#include <kfdprof/fakekfd_hw.h>
#include <kfdprof/tracer.h>

#include "tests/support/machine.h"
#include "tests/support/raw_queue.h"
#include "tests/support/rocm.h"

#define CODE_ID (BIT(33) + 5) /* too long for the short form of a marker */
#define SMALL_BUFFER (8 << 20)

static struct kfdprof_error error;

static const struct kfdprof_claim_opts steady = {
	.size = sizeof(steady),
	.flags = KFDPROF_CLAIM_STABLE_POWER,
};

struct rig {
	struct raw_queue *queue;
	struct kfdprof_tracer *tracer;
	struct kfdprof_code *code;
	uint64_t kernel;
};

#define open_rig(handle, index, ...)                                                   \
	rig_of(handle, index,                                                          \
	       (struct kfdprof_trace_opts){ .size = sizeof(struct kfdprof_trace_opts), \
					    __VA_ARGS__ })

static struct rig rig_of(struct kfdprof *handle, unsigned int index, struct kfdprof_trace_opts opts)
{
	struct kfdprof_gpu *gpu = kfdprof_gpu_at(handle, index);
	struct rig rig = { .queue = raw_queue_open(index) };

	opts.buffer_size = opts.buffer_size ?: SMALL_BUFFER;
	rig.kernel = raw_kernel(rig.queue, "saxpy");
	assert_ok(kfdprof_code_open(kernels_path(kfdprof_gpu_info(gpu)->target_name), &rig.code,
				    &error),
		  error);
	assert_ok(kfdprof_tracer_create(gpu, &rig.queue->queue, &opts, &rig.tracer, &error), error);
	return rig;
}

static void close_rig(struct rig *rig)
{
	kfdprof_tracer_destroy(rig->tracer);
	kfdprof_code_close(rig->code);
	raw_queue_close(rig->queue);
}

static const struct kfdprof_trace *trace_kernel(struct rig *rig, uint32_t workgroups)
{
	const struct kfdprof_code_marker marker = { CODE_ID, rig->queue->code_address, 1 << 20,
						    KFDPROF_CODE_PRESENT };
	const struct kfdprof_trace *trace;

	fakekfd_hw_reset();
	assert_ok(kfdprof_tracer_start(rig->tracer, &steady, &error), error);
	assert_ok(kfdprof_tracer_mark(rig->tracer, &marker, &error), error);
	raw_dispatch(rig->queue, .kernel = rig->kernel, .grid = { 256 * workgroups });
	assert_ok(kfdprof_tracer_stop(rig->tracer, &trace, &error), error);
	return trace;
}

static struct kfdprof_att_summary decode(const struct rig *rig, const struct kfdprof_se_trace *se)
{
	struct kfdprof_att_summary summary;
	struct kfdprof_decoder *decoder;

	assert_ok(kfdprof_decoder_create(NULL, &decoder, &error), error);
	assert_ok(kfdprof_decoder_add_code(decoder, rig->code, CODE_ID, 0, &error), error);
	assert_ok(kfdprof_decoder_feed(decoder, se->header, se->header_size, &error), error);
	assert_ok(kfdprof_decoder_feed(decoder, se->data, se->size, &error), error);
	assert_ok(kfdprof_decoder_finish(decoder, &error), error);
	summary = *kfdprof_decoder_summary(decoder);
	kfdprof_decoder_destroy(decoder);
	return summary;
}

static void assert_whole(const struct rig *rig, const struct kfdprof_trace *trace)
{
	uint64_t waves = 0;

	assert_int_equal(trace->caveats, 0);
	assert_int_equal(trace->se_count, __builtin_popcountll(trace->params->se_mask));
	for (size_t i = 0; i < trace->se_count; i++) {
		struct kfdprof_att_summary summary = decode(rig, &trace->ses[i]);

		assert_true(summary.insts > 0);
		assert_int_equal(summary.stitched, summary.insts);
		assert_int_equal(summary.target_cu, trace->params->target_cu);
		for (size_t problem = 0; problem < KFDPROF_ATT_PROBLEMS; problem++)
			assert_int_equal(summary.problems[problem].count, 0);
		waves += summary.waves;
	}
	assert_int_equal(waves, fakekfd_hw_tally().traced_waves);
}

TEST(every_generation_traces_any_ses_again_and_again)
{
	static const struct {
		const char *machine;
		uint64_t se_mask;
	} cases[] = {
		{ "mi210", 0x83 },     { "mi300x", 0x80000013 }, { "mi355x", 0x106 },
		{ "rx7900xtx", 0x22 }, { "rx9070xt", 0x9 },	 { "mi450", 0x8007 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rig rig = open_rig(boot(.machine = cases[i].machine, .gpus = 1), 0,
					  .se_mask = cases[i].se_mask);

		assert_whole(&rig, trace_kernel(&rig, 2048));
		assert_whole(&rig, trace_kernel(&rig, 1024));
		close_rig(&rig);
		assert_string_equal(fake_state(0).perf_level, "auto");
	}
}

/* Returns how many SEs lack CU 1, each of which must be refused by name. */
static unsigned int trace_every_se(struct kfdprof *handle, unsigned int index)
{
	struct kfdprof_gpu *gpu = kfdprof_gpu_at(handle, index);
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	struct rig rig = open_rig(handle, index, .buffer_size = 1 << 20);
	unsigned int refused = 0;

	assert_whole(&rig, trace_kernel(&rig, 512));
	for (uint32_t se = 0; se < info->xcc_count * info->se_per_xcc; se++) {
		const struct kfdprof_trace_opts cu_1 = { sizeof(cu_1), BIT(se), .target_cu = 1,
							 .has_target_cu = true };
		struct kfdprof_tracer *tracer;

		if (fakekfd_active_cus(index, se / info->se_per_xcc, se % info->se_per_xcc, 0) &
		    BIT(1))
			continue;
		assert_int_equal(
			kfdprof_tracer_create(gpu, &rig.queue->queue, &cu_1, &tracer, &error),
			-EINVAL);
		assert_contains(error.message, "CU 1 is not active");
		kfdprof_tracer_destroy(rig.tracer);
		assert_ok(kfdprof_tracer_create(
				  gpu, &rig.queue->queue,
				  &(struct kfdprof_trace_opts){ sizeof(cu_1), BIT(se),
								.buffer_size = 1 << 20 },
				  &rig.tracer, &error),
			  error);
		assert_whole(&rig, trace_kernel(&rig, 512));
		refused++;
	}
	close_rig(&rig);
	return refused;
}

TEST(automatic_targets_yield_instructions_on_unevenly_harvested_gpus)
{
	static const char *const machines[] = { "mi355x", "mi308x-cpx" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct kfdprof *handle = boot(.machine = machines[i]);
		unsigned int refused = 0;

		for (unsigned int index = 0; index < kfdprof_gpu_count(handle); index++)
			refused += trace_every_se(handle, index);
		assert_true(refused > 0);
	}
}

TEST(a_small_buffer_fills_and_keeps_its_beginning)
{
	static const char *const machines[] = { "mi300x", "rx7900xtx", "rx9070xt", "mi450" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct rig rig = open_rig(boot(.machine = machines[i], .gpus = 1), 0,
					  .se_mask = 0xf, .buffer_size = 1 << 20);
		const struct kfdprof_trace *trace = trace_kernel(&rig, 200000);

		assert_int_equal(trace->caveats, KFDPROF_CAVEAT_BUFFER_FULL);
		assert_true(trace->ses[3].full && !trace->ses[3].faulted);
		assert_in_range(trace->ses[3].size, trace->params->se_buffer_size - 32,
				trace->params->se_buffer_size);
		assert_true(decode(&rig, &trace->ses[3]).stitched > 0);
		assert_whole(&rig, trace_kernel(&rig, 1024));
		close_rig(&rig);
	}
}

TEST(the_target_follows_the_queues_mask)
{
	struct kfdprof *handle = boot(.machine = "mi210", .gpus = 1);
	const struct kfdprof_queue_mask mask = { { 0, 1 << 5 } };
	struct rig rig = open_rig(handle, 0, .queue_mask = &mask);
	const struct kfdprof_trace_program *first, *again;
	const struct kfdprof_trace *trace;

	assert_ok(kfdprof_queue_mask_set(kfdprof_gpu_at(handle, 0), rig.queue->id, &mask, &error),
		  error);
	trace = trace_kernel(&rig, 2);
	assert_int_equal(trace->params->se_mask, BIT(5));
	assert_whole(&rig, trace);
	assert_int_equal(decode(&rig, &trace->ses[0]).waves, 8);
	assert_ok(kfdprof_tracer_program(rig.tracer, NULL, &first, &error), error);
	assert_ok(kfdprof_tracer_program(rig.tracer, &mask, &again, &error), error);
	assert_ptr_equal(first, again);
	close_rig(&rig);
}

TEST(markers_stay_put_as_more_are_made)
{
	struct rig rig = open_rig(boot(), 0);
	struct kfdprof_code_marker marker = { .id = 1 };
	struct kfdprof_stream first, stream;

	assert_ok(kfdprof_tracer_marker(rig.tracer, &marker, &first, &error), error);
	for (marker.id = 1000; marker.id; marker.id--) {
		assert_ok(kfdprof_tracer_marker(rig.tracer, &marker, &stream, &error), error);
		assert_int_equal(stream.host[stream.dwords - 1], marker.id << 2 | 2);
	}
	assert_int_equal(stream.gpu_address, first.gpu_address);
	assert_int_equal(kfdprof_tracer_marker(rig.tracer, &marker, &stream, NULL), -EINVAL);
	assert_whole(&rig, trace_kernel(&rig, 1024));
	close_rig(&rig);
}

static int meddle(void *tracer)
{
	const struct kfdprof_trace *trace;
	int err = kfdprof_tracer_stop(tracer, &trace, NULL);

	kfdprof_tracer_destroy(tracer);
	return -err;
}

TEST(only_the_owner_stops_a_trace_and_destroying_puts_everything_back)
{
	struct rig rig = open_rig(boot(.ptl = true), 0);
	const struct kfdprof_trace *trace;

	assert_int_equal(kfdprof_tracer_stop(rig.tracer, &trace, NULL), -EINVAL);
	fake_fault("profiler.ptl=EIO");
	fakekfd_hw_reset();
	assert_int_equal(kfdprof_tracer_start(rig.tracer, NULL, NULL), -EIO);
	assert_int_equal(fakekfd_hw_tally().register_writes, 0);
	assert_ok(kfdprof_tracer_start(rig.tracer, NULL, &error), error);
	assert_int_equal(kfdprof_tracer_start(rig.tracer, NULL, NULL), -EALREADY);
	assert_int_equal(exit_status_of(meddle, rig.tracer), ECHILD);
	assert_false(fake_state(0).ptl_running);
	close_rig(&rig);
	assert_true(fake_state(0).ptl_running);
	assert_int_equal(fakekfd_count_calls("profiler.pmc"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_generation_traces_any_ses_again_and_again),
		cmocka_unit_test(automatic_targets_yield_instructions_on_unevenly_harvested_gpus),
		cmocka_unit_test(a_small_buffer_fills_and_keeps_its_beginning),
		cmocka_unit_test(the_target_follows_the_queues_mask),
		cmocka_unit_test(markers_stay_put_as_more_are_made),
		cmocka_unit_test(only_the_owner_stops_a_trace_and_destroying_puts_everything_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
