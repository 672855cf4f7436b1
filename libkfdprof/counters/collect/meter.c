// SPDX-License-Identifier: MIT
#include <kfdprof/meter.h>

#include "common/api.h"
#include "libkfdprof/counters/collect/program.h"
#include "libkfdprof/counters/collect/readout.h"

#define DEFAULT_TIMEOUT_MS 5000
#define LAST_TRY_MS 100 /* to stop the counters of a GPU that has already failed to answer */

struct kfdprof_meter {
	struct kfdprof_meter_opts opts;
	struct kfdprof_gpu *gpu;
	struct kfdprof_queue *queue;
	pid_t owner;
	struct kfdprof_claim *claim; /* while started */
	bool queue_failed;
	bool lapped; /* the totals have been handed over, and start again at the next read */
	uint64_t zero_ns, read_ns;
	uint64_t *latest, *previous; /* the hardware's values; the totals are the readout's raw */
	size_t pass, pass_count;
	struct kfdprof_readout *readouts[];
};

static struct kfdprof_readout *current(const struct kfdprof_meter *meter)
{
	return meter->readouts[meter->pass];
}

static int prepare(struct kfdprof_meter *meter, const struct kfdprof_passes *passes,
		   struct kfdprof_error *error)
{
	size_t most = 1;

	for (size_t i = 0; i < meter->pass_count; i++) {
		const struct kfdprof_pass *pass = kfdprof_passes_at(passes, i);
		int err = kfdprof_readout_create(pass, meter->queue, &meter->readouts[i], error);

		if (err)
			return err;
		meter->gpu = pass->gpu;
		most = MAX(most, pass->program->info.raw_count);
	}
	meter->latest = calloc(most, sizeof(*meter->latest));
	meter->previous = calloc(most, sizeof(*meter->previous));
	return meter->latest && meter->previous ? 0 : no_memory(error);
}

int kfdprof_meter_create(const struct kfdprof_passes *passes, struct kfdprof_queue *queue,
			 const struct kfdprof_meter_opts *opts, struct kfdprof_meter **out,
			 struct kfdprof_error *error)
{
	size_t count = kfdprof_passes_count(passes);
	struct kfdprof_meter *meter = calloc(1, sizeof(*meter) + count * sizeof(void *));
	int err;

	if (!meter)
		return no_memory(error);
	meter->queue = queue;
	meter->owner = getpid();
	meter->pass_count = count;
	err = read_opts(&meter->opts, opts, error) ?: prepare(meter, passes, error);
	if (err) {
		kfdprof_meter_destroy(meter);
		return err;
	}
	*out = meter;
	return 0;
}

void kfdprof_meter_destroy(struct kfdprof_meter *meter)
{
	if (!meter)
		return;
	kfdprof_meter_stop(meter, NULL);
	kfdprof_claim_release(meter->claim); /* left only in a forked child */
	for (size_t i = 0; i < meter->pass_count; i++)
		kfdprof_readout_destroy(meter->readouts[i]);
	free(meter->latest);
	free(meter->previous);
	free(meter);
}

static int check_owner(const struct kfdprof_meter *meter, struct kfdprof_error *error)
{
	if (meter->owner != getpid())
		return failure(error, -ECHILD, "the meter belongs to the parent process");
	return 0;
}

static int check_started(const struct kfdprof_meter *meter, struct kfdprof_error *error)
{
	if (!meter->claim)
		return failure(error, -EINVAL, "the meter is not started");
	return check_owner(meter, error);
}

/* Runs @first, unless it is NULL, and then @last. */
static int run(struct kfdprof_meter *meter, const struct kfdprof_stream *first,
	       const struct kfdprof_stream *last, uint32_t timeout_ms, struct kfdprof_error *error)
{
	struct kfdprof_queue *queue = meter->queue;
	int err = first ? queue->ops->submit(queue, first, error) : 0;

	if (!err)
		err = queue->ops->submit(queue, last, error);
	if (!err)
		err = queue->ops->wait(queue, timeout_ms ?: DEFAULT_TIMEOUT_MS, error);
	meter->queue_failed = err;
	return err;
}

/* Reads the counters into meter->latest, after running @first unless it is NULL. */
static int sample(struct kfdprof_meter *meter, const struct kfdprof_stream *first,
		  struct kfdprof_error *error)
{
	struct kfdprof_readout *readout = current(meter);
	uint64_t *older = meter->previous;
	int err;

	err = run(meter, first, &readout->streams.sample, meter->opts.timeout_ms, error);
	if (err)
		return err;
	meter->previous = meter->latest;
	meter->latest = older;
	readout->reading.caveats |= kfdprof_program_gather(readout->reading.pass->program,
							   readout->results.host, meter->latest);
	return 0;
}

/* Totals are sums of differences, so counting starts from a first sample. */
static int count_from_zero(struct kfdprof_meter *meter, size_t pass, struct kfdprof_error *error)
{
	const struct kfdprof_claim_info *claim = kfdprof_claim_info(meter->claim);
	struct kfdprof_readout *readout = meter->readouts[pass];
	struct kfdprof_reading *reading = &readout->reading;
	int err;

	meter->pass = pass;
	meter->lapped = true;
	reading->caveats = kfdprof_plan_info(reading->pass->plan)->caveats | claim->caveats |
			   (claim->device_lock ? 0 : KFDPROF_CAVEAT_NO_DEVICE_LOCK);
	reading->whole_device = !(reading->caveats &
				  (KFDPROF_CAVEAT_NO_DEVICE_LOCK | KFDPROF_CAVEAT_EARLIER_QUEUES));
	err = sample(meter, &readout->streams.start, error);
	meter->zero_ns = meter->read_ns = monotonic_ns();
	return err;
}

int kfdprof_meter_start(struct kfdprof_meter *meter, struct kfdprof_error *error)
{
	struct kfdprof_claim_opts opts = {
		.size = sizeof(opts),
		.flags = meter->opts.claim_flags | KFDPROF_CLAIM_COUNTERS |
			 (meter->opts.no_device_lock ? 0 : KFDPROF_CLAIM_DEVICE_LOCK),
		.wait_ms = meter->opts.wait_ms,
	};
	int err = check_owner(meter, error);

	if (err)
		return err;
	if (meter->claim)
		return failure(error, -EALREADY, "the meter is already started");
	err = kfdprof_claim_acquire(meter->gpu, &opts, &meter->claim, error);
	if (err)
		return err;
	err = count_from_zero(meter, 0, error);
	if (err)
		kfdprof_meter_stop(meter, NULL);
	return err;
}

/* Returns whether a counter went back, as 64 bits do only when someone else resets them. */
static bool add_differences(uint64_t *totals, const uint64_t *latest, const uint64_t *previous,
			    size_t count, uint64_t mask)
{
	bool restarted = false;

	for (size_t i = 0; i < count; i++) {
		uint64_t difference = (latest[i] - previous[i]) & mask;
		bool back = difference >> 63;

		totals[i] += back ? latest[i] : difference;
		restarted |= back;
	}
	return restarted;
}

/* The last two samples were @gap_ns apart. */
static void update_totals(struct kfdprof_meter *meter, uint64_t gap_ns)
{
	struct kfdprof_readout *readout = current(meter);
	struct kfdprof_reading *reading = &readout->reading;
	const struct kfdprof_program *program = reading->pass->program;

	if (meter->lapped) {
		memset(readout->raw, 0, program->info.raw_count * sizeof(*readout->raw));
		reading->caveats &= ~KFDPROF_CAVEAT_MAY_HAVE_WRAPPED;
	}
	meter->lapped = false;
	for (size_t i = 0, first = 0; i < program->event_count; i++) {
		const struct kp_bank *bank = program->events[i].bank;
		const uint64_t *latest = meter->latest + first, *previous = meter->previous + first;
		size_t count = bank->units.existing;

		if (add_differences(readout->raw + first, latest, previous, count,
				    low_bits(kp_bank_bits(bank))))
			reading->caveats |= KFDPROF_CAVEAT_SELECTS_CHANGED;
		/* Counters that have not moved belong to an idle GPU. */
		if (gap_ns > reading->pass->wrap_ns && kp_bank_bits(bank) == 32 &&
		    memcmp(latest, previous, count * sizeof(*latest)) != 0)
			reading->caveats |= KFDPROF_CAVEAT_MAY_HAVE_WRAPPED;
		first += count;
	}
}

int kfdprof_meter_read(struct kfdprof_meter *meter, const struct kfdprof_reading **reading,
		       struct kfdprof_error *error)
{
	struct kfdprof_readout *readout = current(meter);
	int err = check_started(meter, error) ?: sample(meter, NULL, error);
	uint64_t now = monotonic_ns();

	if (err)
		return err;
	readout->reading.elapsed_ns = now - meter->zero_ns;
	update_totals(meter, now - meter->read_ns);
	meter->read_ns = now;
	kfdprof_plan_evaluate(readout->reading.pass->plan, readout->raw, readout->values);
	*reading = &readout->reading;
	return 0;
}

int kfdprof_meter_lap(struct kfdprof_meter *meter, const struct kfdprof_reading **reading,
		      struct kfdprof_error *error)
{
	int err = kfdprof_meter_read(meter, reading, error);

	if (err)
		return err;
	meter->lapped = true;
	meter->zero_ns += (*reading)->elapsed_ns;
	return 0;
}

int kfdprof_meter_select(struct kfdprof_meter *meter, size_t pass, struct kfdprof_error *error)
{
	if (pass >= meter->pass_count)
		return failure(error, -EINVAL, "there is no pass %zu: there are %zu", pass,
			       meter->pass_count);
	return check_started(meter, error) ?: count_from_zero(meter, pass, error);
}

int kfdprof_meter_reset(struct kfdprof_meter *meter, struct kfdprof_error *error)
{
	return kfdprof_meter_select(meter, meter->pass, error);
}

int kfdprof_meter_stop(struct kfdprof_meter *meter, struct kfdprof_error *error)
{
	int err = check_owner(meter, error);

	if (err || !meter->claim)
		return err;
	err = run(meter, NULL, &current(meter)->streams.stop,
		  meter->queue_failed ? LAST_TRY_MS : meter->opts.timeout_ms, error);
	kfdprof_claim_release(meter->claim);
	meter->claim = NULL;
	return err;
}

const struct kfdprof_claim_info *kfdprof_meter_claim(const struct kfdprof_meter *meter)
{
	return meter->claim ? kfdprof_claim_info(meter->claim) : NULL;
}

uint32_t kfdprof_meter_read_interval_ms(const struct kfdprof_meter *meter)
{
	uint64_t wrap_ns = current(meter)->reading.pass->wrap_ns;

	/* Half, which leaves time for a read that is late. */
	return wrap_ns == UINT64_MAX ? 0 : wrap_ns / 2 / NS_PER_MS;
}
