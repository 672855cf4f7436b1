// SPDX-License-Identifier: MIT
/* Our counter streams against those of AMD's aqlprofile, for every case of the reference data. */
#include <glob.h>
#include <libgen.h>

#include "tests/support/counting.h"
#include "tests/support/machine.h"
#include "tests/support/pm4_effects.h"

#define AMD_RESULTS UINT64_C(0x7e1220000000)
#define MAX_COLUMNS 16

struct pmc_case {
	const char *stem; /* of its files */
	struct kfdprof_gpu *gpu;
	struct kfdprof_event events[32];
	size_t count;
};

/* Boots the machine that a folder named after a target, perhaps with "-cpx", is modelled on. */
static struct kfdprof_gpu *boot_model(const char *path)
{
	static const char *const machines[] = { "mi210",  "mi300x",    "mi300x-cpx",
						"mi355x", "rx7900xtx", "rx9070xt" };
	const char *folder = basename(dirname(text_of("%s", path)));

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct kfdprof_gpu *gpu = boot_gpu(.machine = machines[i], .gpus = 1,
						   .settings = "perf_level=profile_standard");
		const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);

		if (!strcmp(folder, text_of("%s%s", info->target_name,
					    info->partition_count > 1 ? "-cpx" : "")))
			return gpu;
	}
	fail_msg("no machine for %s", path);
	return NULL;
}

static void for_each_file(const char *pattern, void (*check)(const char *path))
{
	glob_t found;

	assert_int_equal(glob(reference_path("pm4/*/%s", pattern), 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++)
		check(found.gl_pathv[i]);
	globfree(&found);
}

/* The second line of a stream lists its events as NAME=BLOCK:EVENT. */
static struct pmc_case load_case(const char *start_path)
{
	char *line = strstr(read_whole_file(start_path, NULL), "# counters:");
	struct pmc_case pmc = { .stem = text_of("%.*s", (int)(strlen(start_path) - 10),
						start_path) };

	pmc.gpu = boot_model(start_path);
	*strchrnul(line, '\n') = '\0';
	while ((line = strchr(line, '='))) {
		struct kfdprof_event *event = &pmc.events[pmc.count++];
		char *colon = strchrnul(line, ':');

		memcpy(event->block, line + 1, colon - line - 1);
		event->event = strtoul(colon + 1, &line, 10);
	}
	assert_int_not_equal(pmc.count, 0);
	return pmc;
}

static struct kfdprof_stream amd_stream_of(const struct pmc_case *pmc, const char *name)
{
	return pm4_load(text_of("%s.%s.txt", pmc->stem, name));
}

static void assert_like_amd(const struct pmc_case *pmc, const char *name,
			    struct kfdprof_stream ours)
{
	struct kfdprof_stream theirs = amd_stream_of(pmc, name);

	assert_same_effects(&ours, &theirs);
}

static void check_library(const char *path)
{
	struct pmc_case pmc = load_case(path);
	struct built_program ours =
		build_program(pmc.gpu, pmc.events, pmc.count, NULL, AMD_RESULTS);

	assert_like_amd(&pmc, "start", ours.streams.start);
	assert_like_amd(&pmc, "read", ours.streams.read);
	assert_like_amd(&pmc, "stop", ours.streams.stop);
	free_program(&ours);
}

TEST(streams_have_amds_effects_and_are_no_longer)
{
	for_each_file("pmc*.start.txt", check_library);
}

static void check_dry_run(const char *path)
{
	static const char *const sections[] = { "start", "read", "stop" };
	struct pmc_case pmc = load_case(path);
	const char *list = "";
	struct outcome run;

	for (size_t i = 0; i < pmc.count; i++)
		list = text_of("%s%s%s:%u", list, i ? "," : "", pmc.events[i].block,
			       pmc.events[i].event);
	run = run_shell("kfdprof counters --dry-run -e %s", list);
	assert_exit(run, 0);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		assert_like_amd(&pmc, sections[i], pm4_parse_section(run.out, sections[i]));
}

TEST(so_have_those_of_a_dry_run)
{
	for_each_file("pmc*.start.txt", check_dry_run);
}

/* Cuts the next line of @rest at its tabs. Returns false at the end. */
static bool next_row(char **rest, char *columns[MAX_COLUMNS])
{
	char *line = strsep(rest, "\n");

	for (size_t i = 0; i < MAX_COLUMNS; i++)
		columns[i] = strsep(&line, "\t") ?: "";
	return *columns[0];
}

static void assert_coordinate(struct kfdprof_slot slot, enum kfdprof_dim dim, const char *text)
{
	assert_int_equal(!!(slot.dims & BIT(dim)), *text != '-');
	assert_int_equal(slot.coords.index[dim], strtoul(text, NULL, 10));
}

static void check_slots(const char *path)
{
	enum {
		BLOCK = 2,
		EVENT,
		XCC = 5,
		SE,
		SA,
		WGP,
		INSTANCE,
		BITS
	};
	struct pmc_case pmc = load_case(path);
	struct built_program ours =
		build_program(pmc.gpu, pmc.events, pmc.count, NULL, AMD_RESULTS);
	char *rest = read_whole_file(text_of("%s.slots.tsv", pmc.stem), NULL), *row[MAX_COLUMNS];
	size_t count = 0;

	for (next_row(&rest, row); next_row(&rest, row); count++) {
		struct kfdprof_slot slot = slot_of(&ours, count);

		assert_string_equal(pmc.events[slot.event].block, row[BLOCK]);
		assert_int_equal(pmc.events[slot.event].event, strtoul(row[EVENT], NULL, 10));
		assert_int_equal(slot.bits, strtoul(row[BITS], NULL, 10));
		assert_coordinate(slot, KFDPROF_DIM_XCC, row[XCC]);
		assert_coordinate(slot, KFDPROF_DIM_SE, row[SE]);
		assert_coordinate(slot, KFDPROF_DIM_SA, row[SA]);
		assert_coordinate(slot, KFDPROF_DIM_WGP, row[WGP]);
		assert_coordinate(slot, KFDPROF_DIM_INSTANCE, row[INSTANCE]);
	}
	assert_int_equal(count, ours.info->slot_count);
	free_program(&ours);
}

TEST(slots_have_the_coordinates_that_amds_streams_read)
{
	for_each_file("pmc*.start.txt", check_slots);
}

/* Runs one of AMD's streams with its results moved to @results. */
static void run_amd_stream(const struct pmc_case *pmc, const char *name, struct raw_queue *queue,
			   const void *results)
{
	struct kfdprof_stream stream = amd_stream_of(pmc, name);
	uint32_t *words = (uint32_t *)stream.host;
	struct kfdprof_error error;

	for (uint32_t *p = words; p < words + stream.dwords; p += bit_field(*p, 29, 16) + 2) {
		uint32_t opcode = bit_field(*p, 15, 8), shift = opcode == 0x58 ? 8 : 0;
		uint64_t address;

		if (opcode != 0x40 && opcode != 0x58) /* COPY_DATA, ACQUIRE_MEM */
			continue;
		memcpy(&address, p + 4, sizeof(address));
		address += ((uintptr_t)results >> shift) - (AMD_RESULTS >> shift);
		memcpy(p + 4, &address, sizeof(address));
	}
	assert_ok(raw_run_pm4(queue, words, stream.dwords, &error), error);
}

static void check_values(const char *path)
{
	struct pmc_case pmc = load_case(path);
	struct raw_queue *queue = raw_queue_open(0);
	struct built_program ours = build_program(pmc.gpu, pmc.events, pmc.count, queue, 0);
	const uint64_t *theirs = raw_alloc(queue, ours.info->result_size);
	const uint64_t *slots = count_workgroups(&ours, queue, 1000);
	uint64_t counted = 0;

	run_amd_stream(&pmc, "start", queue, theirs);
	run_workgroups(queue, 1000);
	run_amd_stream(&pmc, "read", queue, theirs);
	run_amd_stream(&pmc, "stop", queue, theirs);
	for (size_t i = 0; i < ours.info->slot_count; i++) {
		uint32_t event = slot_of(&ours, i).event;

		/* GRBM_COUNT follows the wall clock. */
		if (strcmp(pmc.events[event].block, "GRBM") != 0 || pmc.events[event].event != 0)
			assert_int_equal(slots[i], theirs[i]);
		counted |= (uint64_t)(slots[i] && theirs[i]) << event;
	}
	assert_int_equal(counted, low_bits(pmc.count));
	free_program(&ours);
	raw_queue_close(queue);
}

TEST(amds_streams_give_our_values_on_the_fake)
{
	for_each_file("pmc*.start.txt", check_values);
}

static bool reads_into(const struct built_program *ours, uint32_t reg, uint64_t address)
{
	const uint32_t wanted[] = { reg, 0, address, address >> 32 };

	return memmem(ours->streams.read.host, ours->streams.read.dwords * sizeof(uint32_t), wanted,
		      sizeof(wanted));
}

static uint32_t next_register(char **list)
{
	return strtoul(strsep(list, ",") ?: "", NULL, 16);
}

/* Fills every counter of a block with its highest events. Returns false if we lack the block. */
static bool check_block(struct kfdprof_gpu *gpu, char *row[MAX_COLUMNS])
{
	enum {
		USED = 3,
		COUNTERS,
		BASE = 9,
		MASK,
		SELECT,
		LO = 13,
		HI
	};
	uint32_t count = strtoul(row[COUNTERS], NULL, 10), mask = strtoul(row[MASK], NULL, 16);
	struct kfdprof_event events[17] = {};
	struct kfdprof_program *program;
	struct built_program ours;
	size_t first = 0;

	for (uint32_t i = 0; i <= count; i++) {
		snprintf(events[i].block, sizeof(events[i].block), "%s", row[0]);
		events[i].event = mask - i;
	}
	if (kfdprof_program_create(gpu, events, count + 1, &program, NULL) == -EOPNOTSUPP)
		return false;
	assert_int_equal(kfdprof_program_create(gpu, events, count + 1, &program, NULL), -E2BIG);
	ours = build_program(gpu, events, count, NULL, AMD_RESULTS);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t select[] = { 0xc0017900, next_register(&row[SELECT]) - 0xc000,
					    strtoul(row[BASE], NULL, 16) | events[i].event };
		uint32_t high = next_register(&row[HI]);

		while (slot_of(&ours, first).event != i)
			first++;
		assert_non_null(memmem(ours.streams.start.host,
				       ours.streams.start.dwords * sizeof(uint32_t), select,
				       sizeof(select)));
		assert_true(reads_into(&ours, next_register(&row[LO]), AMD_RESULTS + 8 * first));
		assert_int_equal(slot_of(&ours, first).bits, high ? 64 : 32);
		assert_true(!high || reads_into(&ours, high, AMD_RESULTS + 8 * first + 4));
	}
	assert_int_equal(
		slot_of(&ours, ours.info->slot_count - 1).coords.index[KFDPROF_DIM_INSTANCE],
		strtoul(row[USED], NULL, 10) - 1);
	free_program(&ours);
	return true;
}

static void check_blocks(const char *path)
{
	char *rest = read_whole_file(path, NULL), *row[MAX_COLUMNS];
	struct kfdprof_gpu *gpu = boot_model(path);
	size_t known = 0;

	for (next_row(&rest, row); next_row(&rest, row);)
		known += check_block(gpu, row);
	assert_in_range(known, 10, 100);
}

TEST(every_block_has_amds_registers)
{
	for_each_file("blocks.tsv", check_blocks);
}

/* Whatever AMD defines for a GPU can be counted on it, all together. */
static void check_definitions(const char *path)
{
	const struct kfdprof_counter_def *def = NULL;
	const char *names[1024];
	struct kfdprof_gpu *gpu = boot_model(path);
	struct kfdprof_passes *passes;
	struct kfdprof_error error;
	struct kfdprof_defs *defs;
	size_t count = 0;

	assert_ok(kfdprof_defs_create(&defs, &error), error);
	assert_ok(kfdprof_defs_load(defs, reference_path("counters/counter_defs.yaml"), &error),
		  error);
	while ((def = kfdprof_defs_next(defs, kfdprof_gpu_info(gpu)->target, def)))
		names[count++] = def->name;
	assert_ok(kfdprof_passes_create(gpu, defs, names, count, &passes, &error), error);
	assert_in_range(kfdprof_passes_count(passes), 3, 19);
	kfdprof_passes_destroy(passes);
	kfdprof_defs_destroy(defs);
}

TEST(all_of_amds_counters_fit_into_passes)
{
	for_each_file("blocks.tsv", check_definitions);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(streams_have_amds_effects_and_are_no_longer),
		cmocka_unit_test(so_have_those_of_a_dry_run),
		cmocka_unit_test(slots_have_the_coordinates_that_amds_streams_read),
		cmocka_unit_test(amds_streams_give_our_values_on_the_fake),
		cmocka_unit_test(every_block_has_amds_registers),
		cmocka_unit_test(all_of_amds_counters_fit_into_passes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
