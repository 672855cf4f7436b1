// SPDX-License-Identifier: MIT
#include <kfdprof/claim.h>
#include <kfdprof/fakekfd_hw.h>

#include "libkfdprof/gfx/counter_blocks.h"
#include "tests/support/counting.h"
#include "tests/support/machine.h"
#include "tests/support/pm4_effects.h"

#define STABLE "perf_level=profile_standard "
#define WORKGROUPS 5000
#define AT(slot, dim) ((slot).coords.index[KFDPROF_DIM_##dim])

static uint64_t gathered_total(const struct built_program *built, uint32_t *caveats)
{
	auto_free uint64_t *raw = calloc(built->info->raw_count, sizeof(*raw));
	uint64_t total = 0;

	*caveats = kfdprof_program_gather(built->program, built->results.host, raw);
	for (size_t i = 0; i < built->info->raw_count; i++)
		total += raw[i];
	return total;
}

/* Counts one scripted event, which must come out whole. */
static void count_scripted(struct kfdprof_gpu *gpu, struct raw_queue *queue, const char *block)
{
	struct kfdprof_event event = { .event = 29 };
	struct built_program built;
	uint32_t caveats;

	strcpy(event.block, block);
	assert_int_equal(fakekfd_hw_set_event(NULL, block, event.event, 1234567), 0);
	built = build_program(gpu, &event, 1, queue, 0);
	count_workgroups(&built, queue, WORKGROUPS);
	if (gathered_total(&built, &caveats) != 1234567 || caveats)
		fail_msg("%s on %s: %ju, caveats %#x", block, kfdprof_gpu_info(gpu)->target_name,
			 (uintmax_t)gathered_total(&built, &caveats), caveats);
	free_program(&built);
}

TEST(every_block_counts_on_every_machine)
{
	static const char cdna[] = "CPC CPF GRBM SPI SQ TA TCA TCC TCP TD";
	static const char *const cases[][2] = {
		{ "mi210", cdna },
		{ "mi300a", cdna },
		{ "mi300x", cdna },
		{ "mi308x-cpx", cdna },
		{ "mi355x", cdna },
		{ "rx7900xtx", "CPC CPF GL1A GL1C GL2A GL2C GRBM SPI SQ TA TCP" },
		{ "rx7900xt", "GL2C GRBM SPI SQ TA TCP" },
		{ "rx9070xt", "CHA CHC CPC CPF GL1A GL1C GL2A GL2C GRBM SPI SQ SQG TA TCP TD" },
		{ "mi450",
		  "CHA CHC CPC CPF GCEA_SE GL1A GL1C GL2A GL2C GRBM GRBMA SPI SQ SQG TCP" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kfdprof_gpu *gpu =
			boot_gpu(.machine = cases[i][0], .gpus = 1, .settings = STABLE);
		struct raw_queue *queue = raw_queue_open(0);

		for (char *blocks = text_of("%s", cases[i][1]); blocks;)
			count_scripted(gpu, queue, strsep(&blocks, " "));
		raw_queue_close(queue);
	}
	fakekfd_hw_reset();
}

/* A slot exists, and has counts, exactly where the fake has a CU. */
static void check_cu_slots(struct kfdprof *handle, unsigned int index)
{
	static const struct kfdprof_event busy = { "TA", 13, 0 };
	struct kfdprof_gpu *gpu = kfdprof_gpu_at(handle, index);
	struct raw_queue *queue = raw_queue_open(index);
	struct built_program built = build_program(gpu, &busy, 1, queue, 0);
	const uint64_t *slots = count_workgroups(&built, queue, WORKGROUPS);

	assert_int_equal(built.info->raw_count, kfdprof_gpu_info(gpu)->cu_count);
	assert_true(built.info->slot_count > built.info->raw_count);
	for (size_t i = 0; i < built.info->slot_count; i++) {
		struct kfdprof_slot slot = slot_of(&built, i);
		uint32_t cus = fakekfd_active_cus(index, AT(slot, XCC), AT(slot, SE), 0);

		assert_int_equal(slot.exists, cus >> AT(slot, INSTANCE) & 1);
		assert_int_equal(slot.exists, slots[i] != 0);
	}
	free_program(&built);
	raw_queue_close(queue);
}

TEST(absent_cus_are_read_but_left_out)
{
	struct kfdprof *handle = boot(.machine = "mi355x", .gpus = 2);

	fakekfd_hw_set_event(NULL, "TA", 13, 1000000);
	check_cu_slots(handle, 0);
	check_cu_slots(handle, 1);
	/* AMD would read six instances here, and miss the last CU. */
	check_cu_slots(boot(.machine = "mi308x-cpx", .gpus = 1,
			    .settings = "active_cus=0x20f,0x1f,0x3d,0x2f"),
		       0);
	fakekfd_hw_reset();
}

/* The counter after an SQ counter is there because skipping WGPs once shifted AMD's. */
TEST(wgps_with_holes_count_each_wave_once)
{
	static const struct kfdprof_event events[] = { { "SQ", 4, 0 }, { "GL2C", 42, 0 } };
	uint64_t seed = 3;

	fakekfd_hw_set_event(NULL, "GL2C", 42, 777);
	for (int round = 0; round < 12; round++) {
		const char *masks = "0xff";
		struct built_program built;
		struct kfdprof_gpu *gpu;
		struct raw_queue *queue;
		uint32_t caveats;

		for (int array = 1; array < 12; array++) {
			uint64_t wgps = random_next(&seed) & 0x55;

			masks = text_of("%s,0x%jx", masks, (uintmax_t)(wgps | wgps << 1));
		}
		gpu = boot_gpu(.machine = "rx7900xtx",
			       .settings = text_of(STABLE "active_cus=%s", masks));
		queue = raw_queue_open(0);
		built = build_program(gpu, events, ARRAY_SIZE(events), queue, 0);
		count_workgroups(&built, queue, WORKGROUPS);
		assert_int_equal(gathered_total(&built, &caveats), 8 * WORKGROUPS + 777);
		assert_int_equal(built.info->slot_count, kfdprof_gpu_info(gpu)->cu_count / 2 + 32);
		for (size_t i = 0; slot_of(&built, i).event == 0; i++) {
			struct kfdprof_slot slot = slot_of(&built, i);

			assert_true(fakekfd_active_cus(0, 0, AT(slot, SE), AT(slot, SA)) >>
					    2 * AT(slot, WGP) &
				    1);
		}
		free_program(&built);
		raw_queue_close(queue);
	}
	fakekfd_hw_reset();
}

TEST(unknown_harvesting_is_refused_for_wgps_and_marked_for_cus)
{
	static const struct kfdprof_event waves = { "SQ", 4, 0 }, busy = { "TA", 13, 0 };
	struct kfdprof_gpu *gpu =
		boot_gpu(.machine = "rx7900xt", .settings = "render_nodes=denied");
	struct kfdprof_open_opts opts = { .size = sizeof(opts), .topology_dir = scratch_dir() };
	struct kfdprof_program *program;
	struct built_program built;
	struct kfdprof_error error;
	struct kfdprof *handle;
	uint32_t caveats;

	assert_int_equal(kfdprof_program_create(gpu, &waves, 1, &program, &error), -ENODATA);
	assert_contains(error.message, "harvested");

	write_text_file(text_of("%s/nodes/0/properties", opts.topology_dir),
			"simd_count 416\nsimd_per_cu 4\narray_count 8\nsimd_arrays_per_engine 1\n"
			"cu_per_simd_array 14\ngfx_target_version 90010\n");
	assert_ok(kfdprof_open(&opts, &handle, &error), error);
	built = build_program(kfdprof_gpu_at(handle, 0), &busy, 1, NULL, 0);
	gathered_total(&built, &caveats);
	assert_int_equal(caveats, KFDPROF_CAVEAT_HARVESTING_UNKNOWN);
	free_program(&built);
	kfdprof_close(handle);
}

TEST(an_accumulator_follows_its_event_and_shares_it)
{
	static const struct kfdprof_event events[] = {
		{ "SQ", 4, 0 },
		{ "SQ", 6, KFDPROF_ACCUMULATE_HIGH_RES },
		{ "SQ", 7, KFDPROF_ACCUMULATE_LOW_RES },
		{ "SQ", 6, 0 },
	};
	static const struct {
		const char *machine;
		uint32_t high_res;
	} cases[] = { { "mi210", 185 }, { "mi300x", 184 }, { "mi355x", 200 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const uint32_t selects[] = { 4, 6, cases[i].high_res, 7, 1 };
		struct built_program built = build_program(boot_gpu(.machine = cases[i].machine),
							   events, ARRAY_SIZE(events), NULL, 0);
		uint32_t packets[ARRAY_SIZE(selects)][3];

		for (uint32_t n = 0; n < ARRAY_SIZE(selects); n++)
			memcpy(packets[n],
			       (uint32_t[]){ 0xc0017900, 0x19c0 + n, 0x0f0ff000 | selects[n] },
			       sizeof(packets[n]));
		assert_non_null(memmem(built.streams.start.host, built.streams.start.dwords * 4UL,
				       packets, sizeof(packets)));
		free_program(&built);
	}
}

TEST(selects_changed_by_another_mark_the_result)
{
	static const struct kfdprof_event ours[] = { { "SQ", 4, 0 }, { "TCP", 60, 0 } };
	static const struct kfdprof_event others[] = { { "SQ", 3, 0 }, { "TCP", 61, 0 } };
	struct kfdprof_gpu *gpu = boot_gpu();
	struct raw_queue *queue = raw_queue_open(0);
	struct built_program built = build_program(gpu, ours, ARRAY_SIZE(ours), queue, 0);
	uint32_t caveats;

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		struct built_program other = build_program(gpu, &others[i], 1, queue, 0);

		run_stream(queue, &built.streams.start);
		run_stream(queue, &other.streams.start);
		run_stream(queue, &built.streams.finish);
		gathered_total(&built, &caveats);
		assert_int_equal(caveats, KFDPROF_CAVEAT_SELECTS_CHANGED);
		count_workgroups(&built, queue, 1);
		gathered_total(&built, &caveats);
		assert_int_equal(caveats, 0);
		free_program(&other);
	}
	free_program(&built);
	raw_queue_close(queue);
}

/* On gfx1250, one XCC then needs more than a predicate can govern. */
TEST(a_program_with_every_counter_has_well_formed_streams)
{
	const struct kp_counter_hw *hw = kp_counter_hw_of(KP_GFX1250);
	struct kfdprof_event events[KP_MAX_BLOCKS * KP_MAX_BLOCK_COUNTERS] = {};
	const struct kfdprof_stream *read;
	struct built_program built;
	size_t count = 0, predicates = 0, copies = 0;

	for (const struct kp_block *block = hw->blocks; block < hw->blocks + hw->block_count;
	     block++)
		for (uint32_t i = 0; i < block->counters; i++)
			strcpy(events[count++].block, block->name);
	built = build_program(boot_gpu(.machine = "mi450"), events, count, NULL, 0);
	assert_null(pm4_difference(&built.streams.finish, &built.streams.finish));
	read = &built.streams.read;
	for (uint32_t at = 0, end = 0; at < read->dwords;
	     at += bit_field(read->host[at], 29, 16) + 2) {
		if (read->host[at] == 0xc0002300) {
			end = at + 2 + bit_field(read->host[at + 1], 23, 0);
			assert_in_range(end - at - 2, 1, 0x3fff);
			predicates++;
		}
		if (read->host[at] == 0xc0044000 && bit_field(read->host[at + 1], 11, 8) == 2) {
			assert_true(at < end);
			copies += read->host[at + 4] % 8 == 0;
		}
	}
	assert_int_equal(copies, built.info->slot_count);
	assert_true(predicates > 2 + 8);
	free_program(&built);
}

static void assert_refused(struct kfdprof_gpu *gpu, struct kfdprof_event event, size_t count,
			   int code, const char *message)
{
	const struct kfdprof_event events[] = { event, event, event, event, event };
	struct kfdprof_program *program;
	struct kfdprof_error error;

	assert_int_equal(kfdprof_program_create(gpu, events, count, &program, &error), code);
	assert_contains(error.message, message);
}

TEST(bad_requests_are_explained)
{
	struct kfdprof_gpu *gpu = boot_gpu();

	assert_refused(gpu, (struct kfdprof_event){ "GL2C", 1, 0 }, 1, -EOPNOTSUPP, "TCA TCC TCP");
	assert_refused(gpu, (struct kfdprof_event){ "GRBM", 64, 0 }, 1, -EINVAL, "end at 63");
	assert_refused(gpu, (struct kfdprof_event){ "TA", 1, 0 }, 3, -E2BIG, "only 2");
	assert_refused(gpu, (struct kfdprof_event){ "TA", 1, 1 }, 1, -EINVAL, "only SQ");
	assert_refused(gpu, (struct kfdprof_event){ "SQ", 1, 3 }, 1, -EINVAL, "accumulate");
	assert_refused(gpu, (struct kfdprof_event){ "SQ", 6, 1 }, 5, -E2BIG, "only 8");
	assert_refused(boot_gpu(.settings = "target=gfx1300"), (struct kfdprof_event){ "SQ", 4, 0 },
		       1, -EOPNOTSUPP, "gfx1300");
	assert_refused(boot_gpu(.machine = "mi450", .settings = "partition=cpx"),
		       (struct kfdprof_event){ "GL2C", 1, 0 }, 1, -EOPNOTSUPP, "partition");
}

TEST(small_buffers_are_refused)
{
	static const struct kfdprof_event waves = { "SQ", 4, 0 };
	struct built_program built = build_program(boot_gpu(), &waves, 1, NULL, 0);
	struct kfdprof_buffer *buffers[] = { &built.commands, &built.results };

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		buffers[i]->size--;
		assert_int_equal(kfdprof_program_build(built.program, &built.commands,
						       &built.results, &built.streams, NULL),
				 -EINVAL);
		buffers[i]->size++;
	}
	free_program(&built);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_block_counts_on_every_machine),
		cmocka_unit_test(absent_cus_are_read_but_left_out),
		cmocka_unit_test(wgps_with_holes_count_each_wave_once),
		cmocka_unit_test(unknown_harvesting_is_refused_for_wgps_and_marked_for_cus),
		cmocka_unit_test(an_accumulator_follows_its_event_and_shares_it),
		cmocka_unit_test(selects_changed_by_another_mark_the_result),
		cmocka_unit_test(a_program_with_every_counter_has_well_formed_streams),
		cmocka_unit_test(bad_requests_are_explained),
		cmocka_unit_test(small_buffers_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
