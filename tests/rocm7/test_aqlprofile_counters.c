// SPDX-License-Identifier: MIT
/* AMD's aqlprofile, running here, against our streams and values. */
#include "tests/support/aqlprofile.h"
#include "tests/support/machine.h"
#include "tests/support/pm4_effects.h"

#define WORKGROUPS 1000

struct set {
	const struct kfdprof_event *events;
	size_t count;
};

/* An event of each block. None follows the wall clock, so two runs give the same values. */
static const struct kfdprof_event cdna[] = {
	{ "SQ", 4, 0 },	  { "SQ", 26, 0 }, { "GRBM", 2, 0 }, { "SPI", 52, 0 },
	{ "TA", 32, 0 },  { "TD", 25, 0 }, { "TCP", 60, 0 }, { "TCC", 17, 0 },
	{ "TCC", 19, 0 }, { "TCA", 2, 0 }, { "CPC", 25, 0 }, { "CPF", 23, 0 },
};
static const struct kfdprof_event rdna[] = {
	{ "SQ", 4, 0 },	 { "SQ", 3, 0 },  { "GRBM", 2, 0 },
	{ "TA", 15, 0 }, { "TCP", 9, 0 }, { "GL2C", 42, 0 },
};
static const struct kfdprof_event levels[] = {
	{ "SQ", 6, KFDPROF_ACCUMULATE_HIGH_RES },
	{ "SQ", 4, 0 },
	{ "SQ", 6, 0 },
	{ "SQ", 3, KFDPROF_ACCUMULATE_LOW_RES },
};

static void *allocate(void *queue, size_t size)
{
	return raw_alloc(queue, size);
}

static void run_packet(struct raw_queue *queue, uint32_t packet[16])
{
	packet[0] |= BIT(8); /* the barrier is the caller's to set */
	raw_send_packet(queue, packet);
	raw_finish(queue);
}

/* AMD's first copy goes to the start of its results. */
static uint64_t results_of(const struct kfdprof_stream *read)
{
	const uint32_t *packet = read->host;

	while (bit_field(packet[0], 15, 8) != 0x40)
		packet += bit_field(packet[0], 29, 16) + 2;
	return packet[4] | (uint64_t)packet[5] << 32;
}

static void compare_streams(struct kfdprof_gpu *gpu, struct set set, const struct amd_profile *amd)
{
	struct kfdprof_stream start = amd_stream(amd->packets.start);
	struct kfdprof_stream read = amd_stream(amd->packets.read);
	struct kfdprof_stream stop = amd_stream(amd->packets.stop);
	struct built_program ours =
		build_program(gpu, set.events, set.count, NULL, results_of(&read));

	assert_same_effects(&ours.streams.start, &start);
	assert_same_effects(&ours.streams.read, &read);
	assert_same_effects(&ours.streams.stop, &stop);
	free_program(&ours);
}

static void compare(const char *machine, struct set set)
{
	struct kfdprof_gpu *gpu =
		boot_gpu(.machine = machine, .gpus = 1, .settings = "perf_level=profile_standard");
	struct raw_queue *queue = raw_queue_open(0);
	struct built_program ours = build_program(gpu, set.events, set.count, queue, 0);
	struct amd_profile amd = { .allocate = allocate, .context = queue };
	const uint64_t *slots = count_workgroups(&ours, queue, WORKGROUPS);

	amd_profile_init(&amd, gpu, set.events, &ours);
	amd_profile_build(&amd);
	run_packet(queue, amd.packets.start);
	run_workgroups(queue, WORKGROUPS);
	run_packet(queue, amd.packets.read);
	run_packet(queue, amd.packets.stop);
	for (size_t event = 0; event < set.count; event++) {
		uint64_t total = 0;

		for (size_t i = 0; i < ours.info->slot_count; i++)
			total += slot_of(&ours, i).event == event ? slots[i] : 0;
		if (!total || total != amd_profile_total(&amd, &set.events[event]))
			fail_msg("%s %s:%u is %ju here and %ju there", machine,
				 set.events[event].block, set.events[event].event, (uintmax_t)total,
				 (uintmax_t)amd_profile_total(&amd, &set.events[event]));
	}
	/* With accumulators, aqlprofile sorts the events, and so gives them other counters. */
	if (set.events != levels)
		compare_streams(gpu, set, &amd);
	amd_profile_delete(&amd);
	free_program(&ours);
	raw_queue_close(queue);
}

TEST(all_ten_blocks_agree_on_instinct)
{
	static const char *const machines[] = { "mi210",      "mi300a",	    "mi300x",
						"mi300x-cpx", "mi308x-cpx", "mi355x" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		compare(machines[i], (struct set){ cdna, ARRAY_SIZE(cdna) });
		compare(machines[i], (struct set){ levels, ARRAY_SIZE(levels) });
	}
}

TEST(radeons_agree)
{
	compare("rx7900xtx", (struct set){ rdna, ARRAY_SIZE(rdna) });
	compare("rx9070xt", (struct set){ rdna, ARRAY_SIZE(rdna) });
}

static int load_aqlprofile(void **state unused_arg)
{
	if (!have_aqlprofile())
		print_error("this ROCm has no aqlprofile\n");
	return !have_aqlprofile();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_ten_blocks_agree_on_instinct),
		cmocka_unit_test(radeons_agree),
	};

	return cmocka_run_group_tests(tests, load_aqlprofile, NULL);
}
