// SPDX-License-Identifier: MIT
/* The fake's trap handler and the decoder read the layouts separately, and have to agree. */
#include <kfdprof/sample.h>

#include "tests/support/hardware.h"

#define CAPACITY 32768
#define DISPATCHES 300 /* more than the queue holds */

static struct kfdprof_sample samples[CAPACITY];
static struct kfdprof_error error;

static void run_dispatches(const struct rig *rig, struct kfdprof_sample_decoder *decoder)
{
	struct kfdprof_packet_place place = { rig->queue->doorbell_id, RAW_RING_BYTES / 64, 0 };
	uint64_t start, end;

	for (uint64_t id = 1; id <= DISPATCHES; id++) {
		place.index = rig->queue->written;
		assert_ok(kfdprof_sample_decoder_add_dispatch(decoder, &place, id, &error), error);
		/* The number of workgroups gives a dispatch away. */
		rig_dispatch(rig, 256 * (20 + id % 7), 256);
		raw_last_times(rig->queue, &start, &end);
		assert_int_equal(kfdprof_sample_decoder_end_dispatch(decoder, &place, end), 0);
	}
}

static void check_places(const struct rig *rig, size_t count)
{
	unsigned int cus_per_unit = rig->info->target / 100 == 1200 ? 2 : 1;
	uint32_t chiplets = 0;

	for (const struct kfdprof_sample *s = samples; s < samples + count; s++) {
		assert_int_equal(s->code_id, 1);
		assert_ptr_equal(kfdprof_code_symbol(rig->code, s->offset), rig->kernel);
		assert_true(s->workgroup[0] < 20 + s->dispatch_id % 7);
		assert_true(s == samples || s->dispatch_id - s[-1].dispatch_id <= 1);
		assert_true(fakekfd_active_cus(0, s->chiplet, s->shader_engine, s->shader_array) &
			    BIT(s->cu * cus_per_unit));
		chiplets |= BIT(s->chiplet);
	}
	assert_int_equal(samples[0].dispatch_id, 1);
	assert_int_equal(samples[count - 1].dispatch_id, DISPATCHES);
	assert_int_equal(chiplets, low_bits(rig->info->xcc_count));
}

static size_t sample(const char *machine, enum kfdprof_sample_method method, uint64_t interval)
{
	struct rig *rig = rig_boot(.machine = machine, .driver = "dkms-1.23");
	const struct kfdprof_sample_code code = { 1, rig->queue->code_address,
						  kfdprof_code_info(rig->code)->load_size,
						  rig->queue->code_address };
	struct trap_buffer *buffer = *rig_start_sampling(rig, method, interval, CAPACITY, 1);
	struct kfdprof_sample_decoder *decoder;
	size_t count;

	if (method == KFDPROF_SAMPLE_HOST_TRAP)
		assert_int_equal(fakekfd_kernel_set_duration("*", interval * 1000), 0);
	assert_int_equal(fakekfd_hw_script("invalid 10; stall * none 1; stall * waitcnt 3"), 0);
	assert_ok(kfdprof_sample_decoder_create(rig->info->target, method, &decoder, &error),
		  error);
	assert_ok(kfdprof_sample_decoder_add_code(decoder, &code, &error), error);
	run_dispatches(rig, decoder);
	count = kfdprof_sample_decode(decoder, buffer->records, buffer->halves[0].completed,
				      samples);
	assert_int_equal(kfdprof_sample_decoder_totals(decoder)->invalid,
			 fakekfd_hw_tally().samples_invalid);
	assert_int_equal(count + fakekfd_hw_tally().samples_invalid,
			 fakekfd_hw_tally().samples_produced);
	check_places(rig, count);
	kfdprof_sample_decoder_destroy(decoder);
	return count;
}

TEST(host_trap)
{
	static const char *const machines[] = { "mi210", "mi355x", "mi450" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		sample(machines[i], KFDPROF_SAMPLE_HOST_TRAP, 512);
}

static size_t sample_stochastic(const char *machine)
{
	size_t count = sample(machine, KFDPROF_SAMPLE_STOCHASTIC, 16384), waiting = 0;

	for (size_t i = 0; i < count; i++) {
		assert_true(samples[i].issued || samples[i].stall_reason == KFDPROF_STALL_WAITCNT);
		waiting += !samples[i].issued;
	}
	assert_in_range(100 * waiting, 72 * count, 78 * count);
	return count;
}

TEST(stochastic_on_gfx9)
{
	sample_stochastic("mi300x");
	sample_stochastic("mi355x");
}

TEST(stochastic_on_gfx1250)
{
	size_t count = sample_stochastic("mi450");

	for (size_t i = 0; i < count; i++)
		assert_int_equal(samples[i].sampled_slot, samples[i].wave_slot);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(host_trap),
		cmocka_unit_test(stochastic_on_gfx9),
		cmocka_unit_test(stochastic_on_gfx1250),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
