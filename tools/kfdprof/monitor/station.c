// SPDX-License-Identifier: MIT
#include "tools/kfdprof/monitor/station.h"

static void note_refusal(void *context, size_t name, const struct kfdprof_error *why)
{
	struct station *station = context;

	station->refusals[name] = *why;
}

/* On a machine with several kinds of GPU, each counts the names that it has. */
static bool plan_passes(struct station *station, struct kfdprof_error *error)
{
	const struct monitor_options *options = station->options;
	size_t count = 0;

	if (counter_passes_create(station->gpu, options->defs, &options->names, note_refusal,
				  station, &station->passes, error))
		return false;
	if (!station->passes)
		*error = station->refusals[0];
	for (size_t i = 0; i < options->names.count; i++)
		if (!station->refusals[i].code)
			station->name_of[count++] = i;
	return station->passes;
}

static int prepare(struct station *station, struct kfdprof_error *error)
{
	int err = 0;

	if (!station->queue)
		err = queue_source_open(station->source, station->gpu, &station->queue, error);
	if (!err && !station->meter)
		err = kfdprof_meter_create(station->passes, station->queue,
					   &station->options->meter, &station->meter, error);
	return err;
}

static enum news_kind failure_kind(int err)
{
	return err == -EOPNOTSUPP || err == -ENOPKG || err == -ELIBACC || err == -ELIBBAD
		       ? NEWS_HOPELESS
		       : NEWS_FAILED;
}

/*
 * The meter shares a claim that is taken first, which tells the driver's failures from the queue's:
 * firmware that refuses to switch PTL must not be asked again.
 */
static enum news_kind claim_and_start(struct station *station, bool wait)
{
	const struct kfdprof_meter_opts *meter = &station->options->meter;
	const struct kfdprof_claim_opts opts = {
		.size = sizeof(opts),
		.flags = meter->claim_flags | KFDPROF_CLAIM_COUNTERS |
			 (meter->no_device_lock ? 0 : KFDPROF_CLAIM_DEVICE_LOCK) |
			 (wait ? 0 : KFDPROF_CLAIM_NO_WAIT),
		.wait_ms = meter->wait_ms,
	};
	struct news *news = station->news;
	struct kfdprof_claim *claim;
	int err;

	err = kfdprof_claim_acquire(station->gpu, &opts, &claim, &news->error);
	if (err)
		return err == -EIO ? NEWS_HOPELESS : failure_kind(err);
	news->stable_power = kfdprof_claim_info(claim)->stable_power;
	news->error = kfdprof_claim_info(claim)->lock_error;
	err = kfdprof_meter_start(station->meter, &news->error);
	kfdprof_claim_release(claim);
	return err ? NEWS_FAILED : NEWS_STARTED;
}

void station_start(struct station *station, bool wait)
{
	struct news *news = station->news;
	int err;

	if (!station->passes && !plan_passes(station, &news->error)) {
		news->kind = NEWS_HOPELESS;
		return;
	}
	err = prepare(station, &news->error);
	news->kind = err ? failure_kind(err) : claim_and_start(station, wait);
}

static bool succeeded(struct station *station, int err)
{
	if (err)
		station->news->kind = NEWS_FAILED;
	return !err;
}

bool station_restart_clock(struct station *station)
{
	const struct kfdprof_reading *reading;

	return succeeded(station,
			 kfdprof_meter_lap(station->meter, &reading, &station->news->error));
}

bool station_catch_wraps(struct station *station)
{
	const struct kfdprof_reading *reading;

	return !kfdprof_meter_read_interval_ms(station->meter) ||
	       succeeded(station,
			 kfdprof_meter_read(station->meter, &reading, &station->news->error));
}

static void note_reading(struct station *station, const struct kfdprof_reading *reading)
{
	const struct kfdprof_pass *pass = reading->pass;

	for (size_t i = 0; i < pass->name_count; i++) {
		const struct kfdprof_plan_output *output = kfdprof_plan_output(pass->plan, i);

		station->news->measurements[station->name_of[pass->name_indices[i]]] =
			(struct measurement){
				.value = kfdprof_plan_total(output, reading->values),
				.window_ns = reading->elapsed_ns,
				.raw = !output->def->expression,
			};
	}
}

bool station_end_pass(struct station *station, size_t pass)
{
	size_t count = kfdprof_passes_count(station->passes);
	struct news *news = station->news;
	const struct kfdprof_reading *reading;

	if (!succeeded(station, kfdprof_meter_lap(station->meter, &reading, &news->error)))
		return false;
	news->kind = NEWS_SAMPLE;
	news->caveats = (pass ? news->caveats : 0) | reading->caveats;
	news->whole_device = reading->whole_device;
	note_reading(station, reading);
	if (count == 1 && !(reading->caveats & KFDPROF_CAVEAT_SELECTS_CHANGED))
		return true;
	return succeeded(station,
			 kfdprof_meter_select(station->meter, (pass + 1) % count, &news->error));
}

void station_close(struct station *station)
{
	kfdprof_meter_destroy(station->meter);
	queue_source_close(station->source, station->queue);
	kfdprof_passes_destroy(station->passes);
}
