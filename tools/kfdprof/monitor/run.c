// SPDX-License-Identifier: MIT
/* The monitor's clock and signals. */
#include <err.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "tools/kfdprof/monitor/fleet.h"
#include "tools/kfdprof/monitor/prometheus.h"

#define GRACE_NS NS_PER_S	   /* how long a daemon keeps the other cards waiting for one */
#define DROUGHT_NS (30 * NS_PER_S) /* how long a run with --count goes on without a sample */
#define RESCAN_MS 1000

enum wish {
	WISH_COUNT,
	WISH_PAUSE,
	WISH_STOP,
};

struct run {
	const struct monitor_options *options;
	struct ledger ledger;
	struct fleet fleet;
	int signals;
	enum wish wish;
	bool failed;
	bool metrics_failed;
};

void *monitor_allocate(size_t count, size_t size)
{
	void *memory = calloc(MAX(count, 1), size);

	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

/* Workers inherit the mask, so a signal to the whole group still ends them in good order. */
int monitor_catch_signals(void)
{
	struct sigaction hangup;
	sigset_t set;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGUSR1);
	sigaddset(&set, SIGUSR2);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (fd < 0)
		err(EXIT_FAILURE, "cannot catch signals");
	return fd;
}

static void take_signal(struct run *run)
{
	struct signalfd_siginfo info;

	if (read(run->signals, &info, sizeof(info)) == sizeof(info))
		run->wish = info.ssi_signo == SIGUSR1	? WISH_PAUSE
			    : info.ssi_signo == SIGUSR2 ? WISH_COUNT
							: WISH_STOP;
}

static void wait_for_signal(struct run *run, int timeout_ms)
{
	struct pollfd signals = { .fd = run->signals, .events = POLLIN };

	if (poll(&signals, 1, timeout_ms) > 0)
		take_signal(run);
}

/* Waits for one thing to happen. Returns false at @deadline, or if counting is to end. */
static bool step(struct run *run, uint64_t deadline)
{
	if (run->wish == WISH_COUNT && fleet_wait(&run->fleet, deadline, run->signals))
		take_signal(run);
	return run->wish == WISH_COUNT && monotonic_ns() < deadline;
}

/* A run of a set length is worth waiting for all cards. */
static uint64_t grace_after(const struct run *run, uint64_t time)
{
	return run->options->count ? UINT64_MAX : time + GRACE_NS;
}

static void fail(struct run *run, const char *message)
{
	warnx("%s", message);
	run->failed = true;
	run->wish = WISH_STOP;
}

static void publish(struct run *run, bool paused)
{
	struct kfdprof_error error;
	bool failed = run->options->prometheus &&
		      prometheus_write(run->options->prometheus, &run->ledger, paused, &error);

	if (failed && !run->metrics_failed)
		warnx("%s", error.message);
	run->metrics_failed = failed;
}

static void await_workers(struct run *run)
{
	uint64_t deadline = UINT64_MAX;

	while (step(run, deadline) && fleet_has(&run->fleet, CARD_STARTING))
		if (deadline == UINT64_MAX && fleet_has(&run->fleet, CARD_IDLE))
			deadline = grace_after(run, monotonic_ns());
}

static void await_sample(struct run *run, uint64_t deadline)
{
	fleet_order_sample(&run->fleet, deadline);
	while (step(run, deadline))
		;
	while (fleet_has(&run->fleet, CARD_SAMPLING) && step(run, grace_after(run, deadline)))
		;
}

static void sample_until_told(struct run *run)
{
	const struct monitor_options *options = run->options;
	uint64_t deadline = monotonic_ns(), last_sample = deadline;

	while (run->wish == WISH_COUNT) {
		/* Keep the beat, unless that would leave less than half an interval. */
		if (monotonic_ns() > deadline + options->interval_ns / 2)
			deadline = monotonic_ns();
		deadline += options->interval_ns;
		await_sample(run, deadline);
		if (run->wish != WISH_COUNT)
			return;
		publish(run, false);
		if (ledger_print_sample(&run->ledger))
			last_sample = monotonic_ns();
		if (run->ledger.rows.failed)
			fail(run, "cannot write to standard output");
		else if (options->count && run->ledger.samples == options->count)
			run->wish = WISH_STOP;
		else if (!fleet_has_hope(&run->fleet) ||
			 (options->count &&
			  monotonic_ns() > last_sample + 3 * options->interval_ns + DROUGHT_NS))
			fail(run, "no GPU can be counted any more");
	}
}

/* The first time, a machine that cannot be counted is an error. Later it may be just changing. */
static void count_until_told(struct run *run, bool first)
{
	struct kfdprof_error error;

	while (fleet_open(&run->fleet, run->options, &run->ledger, &error)) {
		if (first)
			fail(run, error.message);
		else
			wait_for_signal(run, RESCAN_MS);
		if (run->wish != WISH_COUNT)
			return;
	}
	await_workers(run);
	if (run->wish == WISH_COUNT) {
		size_t up = ledger_count_up(&run->ledger);

		if (up || !first)
			warnx("counting on %zu GPU%s", up, up == 1 ? "" : "s");
		else
			fail(run, "no GPU can be counted");
	}
	sample_until_told(run);
	fleet_close(&run->fleet);
}

static void pause_until_told(struct run *run)
{
	publish(run, true);
	warnx("paused, holding nothing; SIGUSR2 resumes");
	while (run->wish == WISH_PAUSE)
		wait_for_signal(run, -1);
}

int monitor_run(const struct monitor_options *options, int signals)
{
	struct run run = { .options = options, .signals = signals };
	struct kfdprof_error error;

	if (options->prometheus && prometheus_check(options->prometheus, &error)) {
		warnx("%s", error.message);
		return EXIT_FAILURE;
	}
	/* With SIGCHLD ignored, waitpid() would wait for every worker. */
	signal(SIGCHLD, SIG_DFL);
	ledger_open(&run.ledger, options);
	for (bool first = true; run.wish != WISH_STOP; first = false) {
		count_until_told(&run, first);
		if (run.wish == WISH_PAUSE)
			pause_until_told(&run);
	}
	ledger_close(&run.ledger);
	return run.failed || run.metrics_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
