// SPDX-License-Identifier: MIT
#include <kfdprof/claim.h>
#include <kfdprof/fakekfd_hw.h>

#include "tests/support/counting.h"
#include "tests/support/machine.h"

static const struct kfdprof_reading *count_pass(struct kfdprof_readout *readout,
						struct raw_queue *queue, uint32_t workgroups)
{
	run_stream(queue, &kfdprof_readout_streams(readout)->start);
	run_workgroups(queue, workgroups);
	run_stream(queue, &kfdprof_readout_streams(readout)->finish);
	return kfdprof_readout_evaluate(readout);
}

/* Every built-in counter of the GPU, in as many passes as that takes. */
static void count_everything(struct kfdprof_gpu *gpu, struct raw_queue *queue)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	const struct kfdprof_counter_def *def = NULL;
	const struct kfdprof_pass *pass;
	struct kfdprof_passes *passes;
	struct kfdprof_error error;
	size_t count = 0, seen = 0;
	const char *names[512];

	while ((def = kfdprof_defs_next(built_in_defs(), info->target, def)))
		names[count++] = def->name;
	assert_ok(kfdprof_passes_create(gpu, built_in_defs(), names, count, &passes, &error),
		  error);
	for (size_t p = 0; (pass = kfdprof_passes_at(passes, p)); p++) {
		const struct kfdprof_reading *reading;
		struct kfdprof_readout *readout;

		assert_ok(kfdprof_readout_create(pass, &queue->queue, &readout, &error), error);
		reading = count_pass(readout, queue, 700);
		assert_int_equal(reading->caveats & ~KFDPROF_CAVEAT_HARVESTING_UNKNOWN, 0);
		for (size_t i = 0; i < pass->name_count; i++, seen++) {
			const char *name = names[pass->name_indices[i]];

			assert_string_equal(kfdprof_plan_output(pass->plan, i)->def->name, name);
			assert_true(total_of(reading, i) >= 0);
			if (!strcmp(name, "SQ_WAVES"))
				assert_int_equal(total_of(reading, i), 700 * 256 / info->wave_size);
		}
		kfdprof_readout_destroy(readout);
	}
	assert_int_equal(seen, count);
	kfdprof_passes_destroy(passes);
}

TEST(every_built_in_counter_can_be_collected)
{
	static const char *const machines[] = { "mi210",    "mi300x",	"mi355x",
						"rx7900xt", "rx9070xt", "mi450" };

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct kfdprof_gpu *gpu =
			boot_gpu(.machine = machines[i], .settings = "perf_level=profile_standard");
		struct raw_queue *queue = raw_queue_open(0);

		count_everything(gpu, queue);
		raw_queue_close(queue);
	}
}

/* Definitions for gfx942, given as NAME=EXPRESSION; Tn is TCC's event n, and Sn is SQ's. */
static struct kfdprof_defs *defs_with(const char *const *derived, size_t count)
{
	static const char entry[] = "%s  - name: %s\n    definitions:\n"
				    "    - architectures: [gfx942]\n      %s\n";
	const char *text = "rocprofiler-sdk:\n  counters-schema-version: 1\n  counters:\n";
	const char *path = text_of("%s/defs.yaml", scratch_dir());
	struct kfdprof_error error;
	struct kfdprof_defs *defs;

	for (int i = 0; i < 10; i++) {
		text = text_of(entry, text, text_of("T%d", i),
			       text_of("block: TCC\n      event: %d", 20 + i));
		text = text_of(entry, text, text_of("S%d", i),
			       text_of("block: SQ\n      event: %d", 20 + i));
	}
	for (size_t i = 0; i < count; i++)
		text = text_of(entry, text, text_of("%.1s", derived[i]),
			       text_of("expression: %s", derived[i] + 2));
	write_text_file(path, text);
	assert_ok(kfdprof_defs_create(&defs, &error), error);
	assert_ok(kfdprof_defs_load(defs, path, &error), error);
	return defs;
}

/* Gives each name's pass as a digit, or the error. */
static const char *divide(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs, const char *list)
{
	char *rest = text_of("%s", list), *digits = text_of("%*s", 32, "");
	const struct kfdprof_pass *pass;
	struct kfdprof_passes *passes;
	struct kfdprof_error error;
	const char *names[32];
	size_t count = 0;

	while (rest)
		names[count++] = strsep(&rest, " ");
	if (kfdprof_passes_create(gpu, defs, names, count, &passes, &error))
		return text_of("%s", error.message);
	for (size_t p = 0; (pass = kfdprof_passes_at(passes, p)); p++)
		for (size_t i = 0; i < pass->name_count; i++)
			digits[pass->name_indices[i]] = (char)('0' + p);
	digits[count] = '\0';
	kfdprof_passes_destroy(passes);
	return digits;
}

TEST(names_share_events_and_stay_whole)
{
	static const char *const derived[] = {
		"A=T0+T1",
		"B=T2+T3",
		"C=T0+T4+T5",
		"D=T2+T6+T7",
		"E=T0+T1+T2+T3+T4",
		"K=simd_count",
		"L=accumulate(S0,LOW_RES)",
		"H=accumulate(S0,HIGH_RES)",
		"M=accumulate(S1,HIGH_RES)",
	};
	struct kfdprof_defs *defs = defs_with(derived, ARRAY_SIZE(derived));
	struct kfdprof_gpu *gpu = boot_gpu();

	assert_string_equal(divide(gpu, defs, "A B T0 T3 K A"), "000000");
	assert_string_equal(divide(gpu, defs, "A B C D"), "0101");
	assert_string_equal(divide(gpu, defs, "T0 T1 T2 T3 T4 S0 K"), "0000100");
	assert_string_equal(divide(gpu, defs, "K"), "0");
	assert_string_equal(divide(gpu, defs, "L H M S0 S1 S2 S3"), "0000000");
	assert_string_equal(divide(gpu, defs, "L H M S0 S1 S2 S3 S4"), "00000001");
	assert_string_equal(divide(gpu, defs, "A E"),
			    "E needs 5 counters of TCC at once, but there are only 4");
	assert_contains(divide(gpu, defs, "A SQ_WAVEZ"), "SQ_WAVES");
	kfdprof_defs_destroy(defs);
}

TEST(averages_are_over_the_cus_that_exist)
{
	struct kfdprof_passes *passes = passes_of(boot_gpu(.machine = "mi300x"), "TA_BUSY_avr");
	const struct kfdprof_pass *pass = kfdprof_passes_at(passes, 0);
	struct raw_queue *queue = raw_queue_open(0);
	struct kfdprof_readout *readout;
	struct kfdprof_error error;

	fakekfd_hw_set_event(NULL, "TA", kfdprof_plan_input(pass->plan, 0)->event.event,
			     304 * 50UL);
	assert_ok(kfdprof_readout_create(pass, &queue->queue, &readout, &error), error);
	assert_int_equal(total_of(count_pass(readout, queue, 3040), 0), 50);
	kfdprof_readout_destroy(readout);
	raw_queue_close(queue);
	kfdprof_passes_destroy(passes);
	fakekfd_hw_reset();
}

TEST(requests_of_no_names_or_too_many_are_refused)
{
	static const char *names[2049];
	struct kfdprof_gpu *gpu = boot_gpu();
	struct kfdprof_passes *passes;

	assert_int_equal(kfdprof_passes_create(gpu, built_in_defs(), names, 0, &passes, NULL),
			 -EINVAL);
	assert_int_equal(kfdprof_passes_create(gpu, built_in_defs(), names, ARRAY_SIZE(names),
					       &passes, NULL),
			 -E2BIG);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_built_in_counter_can_be_collected),
		cmocka_unit_test(names_share_events_and_stay_whole),
		cmocka_unit_test(averages_are_over_the_cus_that_exist),
		cmocka_unit_test(requests_of_no_names_or_too_many_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
