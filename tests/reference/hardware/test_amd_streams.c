// SPDX-License-Identifier: MIT
/* The streams of AMD's aqlprofile, word for word and at their own addresses, run on the fake. */
#include <glob.h>
#include <libgen.h>

#include "tests/support/fake_trace.h"
#include "tests/support/pm4_effects.h"

#define OUT_ADDRESS 0x7e1220000000
#define CONTROL_ADDRESS 0x7e1230000000
#define TRACE_ADDRESS 0x7e1240000000
#define TRACE_SIZE 0x6000000
#define GROUP 256
#define GROUPS_PER_CU 4

static struct rig *boot_for(const char *stream_path)
{
	static const char *const machines[][2] = {
		{ "gfx90a", "mi210" },	{ "gfx942", "mi300x" },	    { "gfx942-cpx", "mi300x-cpx" },
		{ "gfx950", "mi355x" }, { "gfx1100", "rx7900xtx" }, { "gfx1201", "rx9070xt" },
	};
	const char *folder = basename(dirname(text_of("%s", stream_path)));

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (!strcmp(folder, machines[i][0]))
			return rig_boot(.machine = machines[i][1]);
	fail_msg("no machine stands for %s", folder);
	return NULL;
}

static void run_stream(const struct rig *rig, const char *name, const char *part)
{
	struct kfdprof_stream stream = pm4_load(text_of("%s.%s.txt", name, part));
	struct kfdprof_error error;

	assert_ok(raw_run_pm4(rig->queue, stream.host, stream.dwords, &error), error);
}

/* Calls @check with the path of each case that matches, less its endings. */
static void for_each_case(const char *pattern, void (*check)(const char *name))
{
	glob_t found;

	assert_int_equal(glob(reference_path("pm4/*/%s.start.txt", pattern), 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		*strstr(found.gl_pathv[i], ".start.txt") = '\0';
		check(found.gl_pathv[i]);
	}
	globfree(&found);
}

struct counter {
	char name[64], block[16];
	unsigned int event;
	uint64_t sum;
};

/* Reads the counters of a case, and adds up their slots of @out. Returns how many there are. */
static size_t sum_slots(const char *name, const uint64_t *out, struct counter counters[16])
{
	char *rows = read_whole_file(text_of("%s.slots.tsv", name), NULL);
	size_t count = 0, slot = 0;

	strsep(&rows, "\n");
	for (char *row; (row = strsep(&rows, "\n")) && *row; slot++) {
		struct counter it = { 0 };
		char event[16];
		size_t i = 0;

		assert_int_equal(sscanf(row, "%*s %63s %15s %15s", it.name, it.block, event), 3);
		it.event = strtoul(event, NULL, 10);
		while (i < count && strcmp(counters[i].name, it.name) != 0)
			i++;
		if (i == count)
			counters[count++] = it;
		counters[i].sum += out[slot];
	}
	return count;
}

static uint64_t expected_sum(const struct rig *rig, const struct counter *counter)
{
	if (!strcmp(counter->name, "SQ_WAVES"))
		return rig->info->cu_count * GROUPS_PER_CU * GROUP / rig->wave_size;
	if (!strcmp(counter->block, "GRBM"))
		return rig->info->xcc_count * rig_cycles(rig, RIG_KERNEL_NS);
	return 1000003 * counter->event + counter->block[1];
}

static void check_counters(const char *name)
{
	struct rig *rig = boot_for(name);
	uint64_t *out = rig_alloc_at(rig, OUT_ADDRESS, 1 << 16);
	struct counter counters[16];
	size_t count = sum_slots(name, out, counters);

	for (struct counter *it = counters; it < counters + count; it++)
		if (strcmp(it->name, "SQ_WAVES") != 0 && strcmp(it->block, "GRBM") != 0)
			assert_int_equal(fakekfd_hw_set_event(NULL, it->block, it->event,
							      expected_sum(rig, it)),
					 0);
	/* The second time, whatever the first left behind must not show. */
	for (unsigned int time = 0; time < 2; time++) {
		run_stream(rig, name, "start");
		rig_dispatch(rig, rig->info->cu_count * GROUPS_PER_CU * GROUP, GROUP);
		run_stream(rig, name, "read");
		run_stream(rig, name, "stop");
	}
	sum_slots(name, out, counters);
	for (struct counter *it = counters; it < counters + count; it++) {
		uint64_t expected = expected_sum(rig, it);

		if (strcmp(it->name, "GRBM_COUNT") ? it->sum != expected : it->sum < expected)
			fail_msg("%s: %s is %zu, not %zu", name, it->name, (size_t)it->sum,
				 (size_t)expected);
	}
}

TEST(amds_counter_streams_give_the_right_values)
{
	for_each_case("pmc_*", check_counters);
}

struct se_control {
	uint32_t status, counter, write_pointer, reserved[5];
};

static size_t bytes_written(const struct rig *rig, const struct se_control *control, size_t offset)
{
	size_t bytes = (size_t)32 * control->write_pointer;

	assert_false(control->status & BIT(rig->wave_size == 64 ? 28 : 24));
	if (rig->info->target / 10000 == 11)
		return (bytes - TRACE_ADDRESS - offset) & low_bits(29);
	return bytes;
}

/* The cases trace CU 1 of the SEs in a mask, which is the digit that ends their names. */
static void check_trace(const char *name)
{
	struct rig *rig = boot_for(name);
	const struct se_control *control = rig_alloc_at(rig, CONTROL_ADDRESS, 4096);
	const char *trace = rig_alloc_at(rig, TRACE_ADDRESS, TRACE_SIZE);
	unsigned int engines = __builtin_popcount(name[strlen(name) - 1] - '0');
	size_t share = (TRACE_SIZE - (64 - engines) * 4096) / engines / 4096 * 4096;
	unsigned int simds = rig->wave_size == 64 ? 1 : rig->info->simd_per_cu;
	struct kfdprof_att_summary all = { 0 };
	uint64_t waves = 0;

	run_stream(rig, name, "start");
	rig_dispatch(rig, rig->info->cu_count * GROUPS_PER_CU * GROUP, GROUP);
	run_stream(rig, name, "stop");
	for (unsigned int se = 0; se < engines; se++) {
		size_t size = bytes_written(rig, &control[se], se * share);
		struct kfdprof_att_summary one = rig_decode(rig, trace + se * share, size, 1, NULL);

		assert_int_not_equal(one.occupancy, 0);
		all.waves += one.waves;
		all.insts += one.insts;
		all.stitched += one.stitched;
		for (unsigned int problem = 0; problem < KFDPROF_ATT_PROBLEMS; problem++)
			all.problems[problem].count += one.problems[problem].count;
		if (fakekfd_active_cus(0, 0, se, 0) & BIT(simds))
			waves += GROUPS_PER_CU * GROUP / rig->wave_size / simds;
	}
	assert_int_not_equal(waves, 0);
	assert_whole_trace(&all, waves);
}

TEST(amds_trace_streams_produce_a_trace)
{
	for_each_case("att_*", check_trace);
}

/* One real trace of each generation: what the decoder makes of it is checked elsewhere. */
TEST(real_traces_are_replayed_unchanged)
{
	static const char *const cases[][2] = { { "gfx950", "gfx950/runtime_blit" },
						{ "gfx1100", "gfx1100/plus" },
						{ "gfx1201", "gfx1200/plus" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *name = reference_path("pm4/%s/att_cu1_se1", cases[i][0]);
		const char *path = reference_path("att/%s/se0.att", cases[i][1]);
		struct rig *rig = boot_for(name);
		const struct se_control *control = rig_alloc_at(rig, CONTROL_ADDRESS, 4096);
		const char *trace = rig_alloc_at(rig, TRACE_ADDRESS, TRACE_SIZE);
		size_t size, header = rig->wave_size == 64 ? 8 : 0;
		const char *recorded = read_whole_file(path, &size);

		assert_int_equal(fakekfd_hw_replay_trace(NULL, path), 0);
		run_stream(rig, name, "start");
		rig_dispatch(rig, GROUP, GROUP);
		run_stream(rig, name, "stop");
		assert_int_equal(bytes_written(rig, control, 0), size - header);
		assert_memory_equal(trace, recorded + header, size - header);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(amds_counter_streams_give_the_right_values),
		cmocka_unit_test(amds_trace_streams_produce_a_trace),
		cmocka_unit_test(real_traces_are_replayed_unchanged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
