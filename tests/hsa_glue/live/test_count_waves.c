// SPDX-License-Identifier: MIT
/* A meter without the device lock, and a job that does or does not let it see its waves. */
#include "tests/hsa_glue/live/live.h"

#include <kfdprof/meter.h>

#define WAVES_PER_DISPATCH (512 * 3 / 64)

static uint64_t waves_seen(const char *setting)
{
	const struct kfdprof_meter_opts opts = { sizeof(opts), .no_device_lock = true };
	const struct kfdprof_hsa_agent *agent;
	const struct kfdprof_reading *reading;
	struct kfdprof_passes *passes;
	struct kfdprof_meter *meter;
	struct kfdprof_queue *queue;
	struct kfdprof_defs *defs;
	uint64_t waves;

	setenv("KFDPROF_COUNT_WAVES", setting, true);
	live_set_up(NULL);
	agent = kfdprof_hsa_agent_at(hsa, 0);
	assert_ok(kfdprof_defs_create(&defs, &error), error);
	assert_ok(kfdprof_passes_create(agent->gpu, defs, (const char *[]){ "SQ_WAVES_sum" }, 1,
					&passes, &error),
		  error);
	assert_ok(kfdprof_hsa_queue_open(agent, &queue, &error), error);
	assert_ok(kfdprof_meter_create(passes, queue, &opts, &meter, &error), error);
	assert_ok(kfdprof_meter_start(meter, &error), error);

	for (int i = 0; i < 2; i++) {
		hsa_queue_t *job = new_queue(0);

		drain(job);
		launch(job, 0, SAXPY, NO_SIGNAL);
		launch(job, 0, SAXPY, NO_SIGNAL);
		drain(job);
		check(hsa_queue_destroy(job));
	}
	assert_ok(kfdprof_meter_read(meter, &reading, &error), error);
	waves = reading->values[0];

	kfdprof_meter_destroy(meter);
	kfdprof_hsa_queue_close(queue);
	kfdprof_passes_destroy(passes);
	kfdprof_defs_destroy(defs);
	live_close();
	return waves;
}

TEST(waves_are_seen_only_if_the_job_switches_counting_on)
{
	assert_int_equal(waves_seen("0"), 0);
	assert_int_equal(waves_seen("1"), 4 * WAVES_PER_DISPATCH);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waves_are_seen_only_if_the_job_switches_counting_on),
	};

	live_boot(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
