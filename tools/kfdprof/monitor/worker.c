// SPDX-License-Identifier: MIT
#include "tools/kfdprof/monitor/worker.h"

#include <poll.h>
#include <sys/socket.h>

#include "tools/kfdprof/monitor/station.h"

#define RETRY_NS (5 * NS_PER_S) /* for a partition that could not start with the others */

struct worker {
	const struct worker_job *job;
	struct station *stations;
	uint64_t retry_at;
	bool ending;
};

#define for_each_station(each, worker)                     \
	for (struct station * (each) = (worker)->stations; \
	     (each) < (worker)->stations + (worker)->job->gpu_count; (each)++)

static void tell(struct worker *worker, const struct news *news)
{
	size_t size = news_size(news->kind == NEWS_SAMPLE ? worker->job->options->names.count : 0);

	if (send(worker->job->socket, news, size, MSG_NOSIGNAL) < 0)
		worker->ending = true;
}

static void tell_start(struct worker *worker, const struct station *station)
{
	struct news refusal = { .kind = NEWS_REFUSED, .gpu = station->news->gpu };

	tell(worker, station->news);
	for (; refusal.name < worker->job->options->names.count; refusal.name++) {
		refusal.error = station->refusals[refusal.name];
		if (refusal.error.code && station_counts(station))
			tell(worker, &refusal);
	}
}

/* After a hang or a reset, only a new process gets working queues. */
static void give_up(struct worker *worker, const struct station *station)
{
	tell(worker, station->news);
	worker->ending = true;
}

static void start_stations(struct worker *worker, bool wait)
{
	bool any = false;

	for_each_station(station, worker) {
		if (station->news->kind == NEWS_FAILED) {
			station_start(station, wait);
			tell_start(worker, station);
			/* Whoever has the card's lock has it for every partition. */
			wait &= station_counts(station) || station->news->error.code != -EBUSY;
		}
		any |= station_counts(station);
	}
	worker->ending |= !any;
	worker->retry_at = monotonic_ns() + RETRY_NS;
}

static uint64_t next_wrap_check(const struct worker *worker)
{
	for_each_station(station, worker)
		if (station_counts(station) && kfdprof_meter_read_interval_ms(station->meter))
			return monotonic_ns() +
			       kfdprof_meter_read_interval_ms(station->meter) * NS_PER_MS;
	return UINT64_MAX;
}

/* Returns early, with true, if there is something to read on the socket. */
static bool wait_until(struct worker *worker, uint64_t deadline)
{
	struct pollfd socket = { .fd = worker->job->socket, .events = POLLIN };

	while (!worker->ending) {
		if (poll(&socket, 1, ms_until(MIN(deadline, next_wrap_check(worker)))) > 0)
			return true;
		if (monotonic_ns() >= deadline)
			break;
		for_each_station(station, worker)
			if (!worker->ending && station_counts(station) &&
			    !station_catch_wraps(station))
				give_up(worker, station);
	}
	return false;
}

/* The partitions of a card are of one target, so they have the same passes. */
static size_t count_passes(const struct worker *worker)
{
	for_each_station(station, worker)
		if (station_counts(station))
			return kfdprof_passes_count(station->passes);
	return 0;
}

/* The passes get equal shares of the time until @deadline. */
static void take_sample(struct worker *worker, uint64_t deadline)
{
	size_t passes = count_passes(worker);

	for_each_station(station, worker)
		if (!worker->ending && station->news->kind == NEWS_STARTED &&
		    !station_restart_clock(station))
			give_up(worker, station);
	for (size_t pass = 0; pass < passes; pass++) {
		uint64_t now = monotonic_ns();

		/* No order comes during a sample, so the socket has closed. */
		if (wait_until(worker, now + (MAX(deadline, now) - now) / (passes - pass)))
			worker->ending = true;
		for_each_station(station, worker)
			if (!worker->ending && station_counts(station) &&
			    !station_end_pass(station, pass))
				give_up(worker, station);
	}
	for_each_station(station, worker)
		if (!worker->ending && station_counts(station))
			tell(worker, station->news);
}

static void follow_orders(struct worker *worker)
{
	const struct news done = { .kind = NEWS_DONE };
	uint64_t deadline;

	start_stations(worker, true);
	while (!worker->ending) {
		tell(worker, &done);
		if (!wait_until(worker, UINT64_MAX) ||
		    recv(worker->job->socket, &deadline, sizeof(deadline), 0) != sizeof(deadline))
			return;
		if (monotonic_ns() >= worker->retry_at)
			start_stations(worker, false);
		take_sample(worker, deadline);
	}
}

void worker_run(const struct worker_job *job)
{
	struct worker worker = {
		.job = job,
		.stations = monitor_allocate(job->gpu_count, sizeof(struct station)),
	};
	size_t names = job->options->names.count;
	struct queue_source source = {};

	for (size_t i = 0; i < job->gpu_count; i++) {
		worker.stations[i] = (struct station){
			.options = job->options,
			.source = &source,
			.gpu = kfdprof_gpu_at(job->handle, job->gpus[i]),
			.news = monitor_allocate(1, news_size(names)),
			.refusals = monitor_allocate(names, sizeof(struct kfdprof_error)),
			.name_of = monitor_allocate(names, sizeof(size_t)),
		};
		worker.stations[i].news->gpu = job->gpus[i];
		worker.stations[i].news->kind = NEWS_FAILED;
	}
	follow_orders(&worker);
	for_each_station(station, &worker) {
		station_close(station);
		free(station->news);
		free(station->refusals);
		free(station->name_of);
	}
	queue_source_finish(&source);
	free(worker.stations);
}
