// SPDX-License-Identifier: MIT
/* The fake as the trap handler, read back through the library's decoder. */
#include <math.h>

#include <kfdprof/sample.h>

#include "tests/support/hardware.h"

#define ITEMS (2000 * 256)
#define GROUP 256
#define CAPACITY 40000
#define TICKS 20
#define TRAP_US 512
#define STOCHASTIC_CYCLES 4096

static const struct way {
	const char *machine;
	enum kfdprof_sample_method method;
} ways[] = {
	{ "mi210", KFDPROF_SAMPLE_HOST_TRAP },	 { "mi300x", KFDPROF_SAMPLE_STOCHASTIC },
	{ "mi355x", KFDPROF_SAMPLE_STOCHASTIC }, { "mi450", KFDPROF_SAMPLE_STOCHASTIC },
	{ "mi450", KFDPROF_SAMPLE_HOST_TRAP },	 { "rx9070xt", KFDPROF_SAMPLE_HOST_TRAP },
};

static struct kfdprof_sample samples[CAPACITY];

static struct rig *boot_sampler(struct way way)
{
	return rig_boot(.machine = way.machine, .driver = "dkms-1.23");
}

/* Makes one dispatch last TICKS intervals. */
static struct trap_buffer **start(const struct rig *rig, struct way way, uint32_t capacity,
				  unsigned int buffers)
{
	bool trap = way.method == KFDPROF_SAMPLE_HOST_TRAP;
	uint64_t ns =
		trap ? TICKS * TRAP_US * 1000 : TICKS * STOCHASTIC_CYCLES * 1000 / rig->clock_mhz;

	assert_int_equal(fakekfd_kernel_set_duration("*", ns), 0);
	return rig_start_sampling(rig, way.method, trap ? TRAP_US : STOCHASTIC_CYCLES, capacity,
				  buffers);
}

static size_t decode(const struct rig *rig, struct way way, const struct trap_buffer *buffer)
{
	struct kfdprof_sample_code code = { 1, rig->queue->code_address, BIT(20),
					    rig->queue->code_address };
	struct kfdprof_packet_place place = { .queue_size = 64 };
	struct kfdprof_sample_decoder *decoder;
	struct kfdprof_error error;
	size_t count;

	assert_ok(kfdprof_sample_decoder_create(rig->info->target, way.method, &decoder, &error),
		  error);
	assert_ok(kfdprof_sample_decoder_add_code(decoder, &code, &error), error);
	assert_ok(kfdprof_sample_decoder_add_dispatch(decoder, &place, 42, &error), error);
	count = kfdprof_sample_decode(decoder, buffer->records, buffer->halves[0].completed,
				      samples);
	kfdprof_sample_decoder_destroy(decoder);
	return count;
}

static size_t sample(const struct rig *rig, struct way way, uint32_t items)
{
	struct trap_buffer *buffer = start(rig, way, CAPACITY, 1)[0];

	rig_dispatch(rig, items, GROUP);
	return decode(rig, way, buffer);
}

/* The address of the kernel's first instruction at or after @address. */
static uint64_t boundary_from(const struct rig *rig, uint64_t address)
{
	struct kfdprof_insn insn;
	uint64_t at;

	for (at = rig->kernel->address; at < address; at += insn.size)
		assert_int_equal(kfdprof_code_insn(rig->code, at, &insn), 0);
	return at;
}

static void check_sample(const struct rig *rig, const struct kfdprof_sample *it, bool stochastic)
{
	unsigned int cu = rig->info->simd_per_cu == 2 ? 2 * it->cu + it->simd / 2 : it->cu;

	assert_int_equal(it->dispatch_id, 42);
	assert_ptr_equal(kfdprof_code_symbol(rig->code, it->offset), rig->kernel);
	assert_int_equal(boundary_from(rig, it->offset), it->offset);
	assert_true(fakekfd_active_cus(0, it->chiplet, it->shader_engine, it->shader_array) &
		    BIT(cu));
	assert_int_equal(it->exec_mask, low_bits(rig->wave_size));
	assert_true(it->workgroup[0] < ITEMS / GROUP && !it->workgroup[1] && !it->workgroup[2]);
	assert_true(it->wave_in_group < GROUP / rig->wave_size);
	if (!stochastic)
		return;
	assert_int_not_equal(it->wave_count, 0);
	assert_int_equal(it->issued, it->issue_type != KFDPROF_ISSUE_NO_INST);
	assert_true(!it->issued || it->pipes_issued);
}

TEST(each_tick_samples_every_active_cu_on_an_instruction)
{
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		struct rig *rig = boot_sampler(ways[i]);
		uint64_t before = monotonic_ns() / 10;
		size_t count = sample(rig, ways[i], ITEMS);

		assert_int_equal(count, TICKS * rig->info->cu_count);
		assert_int_equal(count, fakekfd_hw_tally().samples_produced);
		assert_true(before <= samples[0].timestamp);
		assert_true(samples[0].timestamp < samples[count - 1].timestamp);
		assert_true(samples[count - 1].timestamp <= monotonic_ns() / 10);
		for (size_t n = 0; n < count; n += 7)
			check_sample(rig, &samples[n], ways[i].method == KFDPROF_SAMPLE_STOCHASTIC);
	}
}

TEST(a_small_grid_is_sampled_only_where_it_runs)
{
	struct rig *rig = boot_sampler(ways[0]);

	assert_int_equal(sample(rig, ways[0], 2 * GROUP + 5), 3 * TICKS);
	for (unsigned int n = 0; n < 3 * TICKS; n++) {
		assert_int_equal(samples[n].workgroup[0], n % 3);
		assert_int_equal(samples[n].exec_mask, n % 3 == 2 ? 0x1f : UINT64_MAX);
	}
}

/* Regular ticks would always find the first of these four kernels. */
TEST(a_loop_of_short_kernels_is_sampled_evenly)
{
	struct rig *rig = boot_sampler(ways[0]);
	struct trap_buffer *buffer =
		rig_start_sampling(rig, ways[0].method, 4 * RIG_KERNEL_NS / 1000, CAPACITY, 1)[0];
	unsigned int by_place[4] = { 0 };

	for (unsigned int i = 0; i < 4 * 40; i++)
		rig_launch(rig, rig->queue, GROUP, GROUP);
	raw_finish(rig->queue);
	assert_int_equal(buffer->claimed, 40);
	for (size_t n = 0; n < buffer->claimed; n++)
		by_place[buffer->records[n][14] % 4]++;
	for (size_t place = 0; place < 4; place++)
		assert_in_range(by_place[place], 8, 12);
}

static void assert_share(size_t part, size_t whole, double share)
{
	assert_true(fabs((double)part / whole - share) < 0.03);
}

TEST(weights_decide_instructions_and_stalls)
{
	for (size_t i = 1; i <= 3; i++) {
		struct rig *rig = boot_sampler(ways[i]);
		uint64_t entry = rig->kernel->address, hot = boundary_from(rig, entry + 40);
		size_t count, at_hot = 0, issued = 0;

		assert_int_equal(fakekfd_hw_weigh_instruction("reduce", 0, 1), 0);
		assert_int_equal(fakekfd_hw_weigh_instruction("reduce", hot - entry, 3), 0);
		assert_int_equal(fakekfd_hw_script("stall * none 1; stall * Barrier 9"), 0);
		count = sample(rig, ways[i], ITEMS);
		for (const struct kfdprof_sample *it = samples; it < samples + count; it++) {
			assert_true(it->offset == entry || it->offset == hot);
			assert_true(it->issued || it->stall_reason == KFDPROF_STALL_BARRIER_WAIT);
			at_hot += it->offset == hot;
			issued += it->issued;
		}
		assert_share(at_hot, count, 0.75);
		assert_share(issued, count, 0.1);
	}
}

TEST(every_stall_reason_has_its_code)
{
	for (size_t i = 2; i <= 3; i++) {
		struct rig *rig = boot_sampler(ways[i]);
		unsigned int absent =
			rig->wave_size == 64 ? FAKEKFD_STALL_SLEEP : FAKEKFD_STALL_EXECUTION;
		struct trap_buffer *buffer = start(rig, ways[i], CAPACITY, 1)[0];

		for (unsigned int reason = 1; reason < FAKEKFD_STALL_COUNT; reason++) {
			fakekfd_hw_reset();
			assert_int_equal(fakekfd_hw_weigh_stall(NULL, reason, 1), 0);
			rig_dispatch(rig, GROUP, GROUP);
			assert_int_equal(samples[decode(rig, ways[i], buffer) - 1].stall_reason,
					 reason == absent ? FAKEKFD_STALL_OTHER : reason);
		}
	}
}

TEST(the_decoder_rejects_exactly_the_spoilt_samples)
{
	for (size_t i = 1; i <= 3; i++) {
		struct rig *rig = boot_sampler(ways[i]);
		struct fakekfd_hw_tally tally;
		size_t valid;

		assert_int_equal(fakekfd_hw_spoil_samples(30), 0);
		valid = sample(rig, ways[i], ITEMS);
		tally = fakekfd_hw_tally();
		assert_int_equal(valid + tally.samples_invalid, tally.samples_produced);
		assert_share(tally.samples_invalid, tally.samples_produced, 0.3);
	}
}

TEST(gfx950_may_be_caught_inside_a_scaled_mfma)
{
	static const uint32_t code[] = { 0xd3ac0000, 0x00020100, 0xd3ad0800, 0x04020100,
					 0xbf810000 };
	struct rig *rig = boot_sampler(ways[2]);
	struct trap_buffer *buffer = start(rig, ways[2], CAPACITY, 1)[0];
	uint64_t kernel = raw_kernel_from_code(rig->queue, code, sizeof(code), 64);
	size_t inside = 0;

	assert_int_equal(fakekfd_hw_weigh_instruction(NULL, 0, 1), 0);
	raw_dispatch(rig->queue, .kernel = kernel, .grid = { ITEMS });
	raw_finish(rig->queue);
	for (size_t n = 0; n < buffer->claimed; n++) {
		bool mid_macro = buffer->records[n][10] >> 31;

		assert_int_equal(buffer->records[n][0], (uint32_t)kernel + 256 + 8 * mid_macro);
		inside += mid_macro;
	}
	assert_share(inside, buffer->claimed, 0.5);
}

TEST(gfx1250_fills_its_own_fields)
{
	struct rig *rig = boot_sampler(ways[3]);
	size_t count = sample(rig, ways[3], ITEMS);
	struct kfdprof_sample any = { 0 };

	for (const struct kfdprof_sample *it = samples; it < samples + count; it++) {
		any.chiplet |= it->chiplet;
		any.sampling_lock_error |= it->sampling_lock_error;
		any.async_cnt |= it->async_cnt;
		any.tensor_cnt |= it->tensor_cnt;
		assert_int_equal(it->xnack_cnt, it->load_cnt + it->store_cnt);
	}
	assert_int_equal(any.chiplet, 7);
	assert_true(any.sampling_lock_error && any.async_cnt && any.tensor_cnt);
}

TEST(the_watermark_fires_and_the_excess_is_lost)
{
	struct rig *rig = boot_sampler(ways[1]);
	struct trap_buffer *buffer = start(rig, ways[1], 100, 1)[0];

	/* The signal fires when the count before a sample equals the watermark, here 80. */
	rig_dispatch(rig, 4 * GROUP, GROUP);
	assert_int_equal(buffer->halves[0].completed, 80);
	assert_int_equal(buffer->halves[0].signal[1], 1);
	rig_dispatch(rig, 4 * GROUP, GROUP);
	assert_int_equal(buffer->halves[0].signal[1], 0);
	assert_int_equal(buffer->halves[0].completed, 100);
	assert_int_equal(buffer->claimed, 160);
	assert_int_equal(fakekfd_hw_tally().samples_lost, 60);
	assert_int_equal(buffer->records[100][0], 0);

	buffer->claimed = BIT(63);
	rig_dispatch(rig, GROUP, GROUP);
	assert_int_equal(buffer->halves[1].completed, TICKS);
	assert_int_not_equal(buffer->records[100][0], 0);
}

TEST(lossless_gives_up_on_a_buffer_that_nobody_empties)
{
	struct rig *rig = boot_sampler(ways[0]);

	start(rig, ways[0], 5, 1);
	assert_int_equal(fakekfd_hw_script("lossless; patience 30"), 0);
	rig_dispatch(rig, GROUP, GROUP);
	assert_int_equal(fakekfd_hw_tally().samples_lost, TICKS - 5);
}

TEST(each_xcc_may_have_its_own_buffer)
{
	struct rig *rig = boot_sampler(ways[1]);
	struct trap_buffer **buffers = start(rig, ways[1], 1000, rig->info->xcc_count);
	size_t total = 0;

	rig_dispatch(rig, ITEMS, GROUP);
	for (unsigned int xcc = 0; xcc < rig->info->xcc_count; xcc++) {
		size_t count = decode(rig, ways[1], buffers[xcc]);

		for (size_t n = 0; n < count; n++)
			assert_int_equal(samples[n].chiplet, xcc);
		total += count;
	}
	assert_int_equal(total, TICKS * rig->info->cu_count);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_tick_samples_every_active_cu_on_an_instruction),
		cmocka_unit_test(a_small_grid_is_sampled_only_where_it_runs),
		cmocka_unit_test(a_loop_of_short_kernels_is_sampled_evenly),
		cmocka_unit_test(weights_decide_instructions_and_stalls),
		cmocka_unit_test(every_stall_reason_has_its_code),
		cmocka_unit_test(the_decoder_rejects_exactly_the_spoilt_samples),
		cmocka_unit_test(gfx950_may_be_caught_inside_a_scaled_mfma),
		cmocka_unit_test(gfx1250_fills_its_own_fields),
		cmocka_unit_test(the_watermark_fires_and_the_excess_is_lost),
		cmocka_unit_test(lossless_gives_up_on_a_buffer_that_nobody_empties),
		cmocka_unit_test(each_xcc_may_have_its_own_buffer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
