// SPDX-License-Identifier: MIT
/* Counts on the whole of the first GPU for a tenth of a second, with no ROCr in the process. */
#include <stdio.h>
#include <unistd.h>

#include <kfdprof/kmt.h>
#include <kfdprof/meter.h>

static struct kfdprof_error error;

static int count(struct kfdprof_meter *meter, size_t passes)
{
	int err = kfdprof_meter_start(meter, &error);

	for (size_t pass = 0; !err && pass < passes; pass++) {
		const struct kfdprof_plan_output *output;
		const struct kfdprof_reading *reading;

		err = kfdprof_meter_select(meter, pass, &error);
		usleep(100000 / passes);
		if (!err)
			err = kfdprof_meter_read(meter, &reading, &error);
		for (size_t i = 0; !err && (output = kfdprof_plan_output(reading->pass->plan, i));
		     i++)
			printf("%s = %.0f%s\n", output->def->name,
			       kfdprof_plan_total(output, reading->values),
			       reading->whole_device ? ""
						     : " (other processes' waves are not seen)");
	}
	return err;
}

static int use_gpu(struct kfdprof_gpu *gpu)
{
	static const char *const names[] = { "GRBM_COUNT", "GRBM_GUI_ACTIVE", "SQ_WAVES" };
	struct kfdprof_passes *passes = NULL;
	struct kfdprof_queue *queue = NULL;
	struct kfdprof_meter *meter = NULL;
	struct kfdprof_defs *defs = NULL;
	int err = kfdprof_defs_create(&defs, &error);

	if (!err)
		err = kfdprof_passes_create(gpu, defs, names, 3, &passes, &error);
	if (!err)
		err = kfdprof_kmt_queue_open(gpu, &queue, &error);
	if (!err)
		err = kfdprof_meter_create(passes, queue, NULL, &meter, &error);
	if (!err)
		err = count(meter, kfdprof_passes_count(passes));
	/* This stops the counters, and gives back the lock and PTL. */
	kfdprof_meter_destroy(meter);
	kfdprof_kmt_queue_close(queue);
	kfdprof_passes_destroy(passes);
	kfdprof_defs_destroy(defs);
	return err;
}

int main(void)
{
	struct kfdprof *machine = NULL;
	int err = kfdprof_open(NULL, &machine, &error);

	if (!err && kfdprof_gpu_count(machine))
		err = use_gpu(kfdprof_gpu_at(machine, 0));
	else if (!err)
		puts("there is no GPU");
	if (err)
		fprintf(stderr, "meter: %s\n", error.message);
	kfdprof_close(machine);
	return err != 0;
}
