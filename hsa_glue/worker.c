// SPDX-License-Identifier: MIT
/*
 * The thread that follows one queue's flights, in order. ROCr's own signal thread will not do: it
 * also runs the application's handlers, which may wait for the very kernel that we are holding.
 */
#include <hsa/amd_hsa_signal.h>
#include <sys/prctl.h>

#include "hsa_glue/code.h"
#include "hsa_glue/context.h"
#include "hsa_glue/rewriter.h"

#define FIRST_PROGRESS (INT64_C(1) << 62)
#define GATE_OPEN 0
#define GATE_SHUT (-1)

#define SLICE_MS 50	 /* between looks at `closing` */
#define SHORT_SLICE_MS 5 /* between looks at a kernel; ROCr spins through the last millisecond */
#define NAPS 8
#define NAP_NS 10000
#define FIRST_POLL_NS 50000
#define LAST_POLL_NS (2 * NS_PER_MS)
#define DELIVERY_TIMEOUT_NS (10 * NS_PER_S) /* for the callbacks of one finished kernel */

_Thread_local bool kh_inside_rewriter;

static bool kernel_done(const struct kh_flight *flight)
{
	return rocr.hsa_signal_load_scacquire(flight->kernel_done) < 1;
}

/* These waits last as long as the application's own work does, or until the queue goes. */
static bool await_check_in(struct kfdprof_hsa_rewriter *rewriter, hsa_signal_value_t value)
{
	/*
	 * ROCr spins for 200 us before it sleeps, which starves a process that is short of CPUs. A
	 * yield would cost a whole time slice whenever the application spins too.
	 */
	for (int i = 0; i < NAPS && rocr.hsa_signal_load_scacquire(rewriter->progress) > value; i++)
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
	while (!rewriter->closing)
		if (kh_signal_wait(rewriter->progress, value, SLICE_MS))
			return true;
	return rocr.hsa_signal_load_scacquire(rewriter->progress) <= value;
}

/*
 * A flight that holds nobody up raises no interrupt: a process has only 4,096 events, and a barrier
 * would stop kernels from overlapping. If a later flight checks in, that ends the wait at once.
 */
static bool poll_kernel(struct kh_flight *flight)
{
	struct kfdprof_hsa_rewriter *rewriter = flight->rewriter;

	for (uint64_t pause = FIRST_POLL_NS;; pause = MIN(2 * pause, LAST_POLL_NS)) {
		hsa_signal_value_t progress = rocr.hsa_signal_load_scacquire(rewriter->progress);
		bool check_in_due;

		if (kernel_done(flight))
			return true;
		pthread_mutex_lock(&rewriter->lock);
		check_in_due = rewriter->last_finish < progress;
		if (!check_in_due && !rewriter->closing)
			kh_wait_until(&rewriter->work, &rewriter->lock, monotonic_ns() + pause);
		pthread_mutex_unlock(&rewriter->lock);
		if (rewriter->closing)
			return kernel_done(flight);
		if (check_in_due)
			kh_signal_wait(rewriter->progress, progress - 1, SHORT_SLICE_MS);
	}
}

static void tell_contexts(struct kh_flight *flight,
			  void (*tell)(struct kfdprof_hsa_context *context, struct kh_job *job))
{
	for (enum kh_kind kind = 0; kind < KH_KINDS; kind++)
		if (flight->contexts[kind])
			tell(flight->contexts[kind], &flight->jobs[kind]);
}

static bool admit(struct kh_flight *flight)
{
	struct kfdprof_hsa_rewriter *rewriter = flight->rewriter;

	if (!await_check_in(rewriter, flight->arrived) ||
	    !kh_turn_take(&rewriter->agent->turns, &flight->turn, &rewriter->closing))
		return false;
	atomic_load(
		&flight->placed); /* orders us after on_marker() without going through the GPU */
	tell_contexts(flight, kh_context_admitted);
	rocr.hsa_signal_store_screlease(rewriter->gate, GATE_OPEN);
	return true;
}

static void read_times(struct kh_flight *flight)
{
	hsa_agent_t agent = { flight->dispatch.agent->handle };
	hsa_amd_profiling_dispatch_time_t time;

	if (rocr.hsa_amd_profiling_get_dispatch_time(agent, flight->kernel_done, &time))
		return;
	flight->dispatch.start_ns = kh_ticks_to_ns(time.start);
	flight->dispatch.end_ns = kh_ticks_to_ns(time.end);
}

/* Does to the application's signal what the GPU would have done. */
static void complete_their_signal(const struct kh_flight *flight)
{
	struct kfdprof_hsa *hsa = flight->rewriter->agent->hsa;
	const amd_signal_t *ours = (amd_signal_t *)flight->kernel_done.handle;
	amd_signal_t *theirs = (amd_signal_t *)flight->their_signal.handle;

	theirs->start_ts = ours->start_ts;
	theirs->end_ts = ours->end_ts;
	pthread_mutex_lock(&hsa->completing);
	rocr.hsa_signal_subtract_screlease(flight->their_signal, 1);
	pthread_mutex_unlock(&hsa->completing);
	rocr.hsa_signal_store_screlease(flight->rewriter->gate, GATE_OPEN);
}

/* ROCr changes a signal's value first and wakes its waiters second. One that spins is quicker. */
void kfdprof_hsa_signal_destroying(struct kfdprof_hsa *hsa)
{
	if (hsa->inherited)
		return;
	pthread_mutex_lock(&hsa->completing);
	pthread_mutex_unlock(&hsa->completing);
}

static void follow(struct kh_flight *flight)
{
	struct kh_turns *turns = &flight->rewriter->agent->turns;
	bool has_turn = flight->arrived && admit(flight);
	bool finished = flight->finished ? await_check_in(flight->rewriter, flight->finished)
					 : poll_kernel(flight);

	atomic_load(&flight->placed);
	if (finished)
		read_times(flight);
	else
		flight->dispatch.flags |= KFDPROF_HSA_DISPATCH_ABANDONED;
	if (has_turn && kh_turn_finish(turns, &flight->turn))
		flight->dispatch.flags |= KFDPROF_HSA_DISPATCH_OVERLAPPED;
	tell_contexts(flight, kh_context_complete);
	if (has_turn)
		kh_turn_give_back(turns, &flight->turn);

	for (enum kh_kind kind = 0; kind < KH_KINDS; kind++)
		if (flight->contexts[kind])
			kh_context_drop(flight->contexts[kind]);
	kh_kernel_drop(flight->dispatch.kernel);
	if (finished && flight->their_signal.handle)
		complete_their_signal(flight);
}

/* Puts @landed away, and returns the next flight, or NULL when it is time to stop. */
static struct kh_flight *next_flight(struct kfdprof_hsa_rewriter *rewriter,
				     struct kh_flight *landed)
{
	hold_lock(&rewriter->lock);
	if (landed) {
		STAILQ_REMOVE_HEAD(&rewriter->in_flight, link);
		STAILQ_INSERT_HEAD(&rewriter->spare, landed, link);
		pthread_cond_broadcast(&rewriter->landed);
	}
	/* Doze first, so that a stream of launches does not pay for a wake-up each. */
	if (STAILQ_EMPTY(&rewriter->in_flight) && !rewriter->closing)
		kh_wait_until(&rewriter->work, &rewriter->lock, monotonic_ns() + LAST_POLL_NS);
	rewriter->worker_asleep = true;
	while (STAILQ_EMPTY(&rewriter->in_flight) && !rewriter->closing)
		pthread_cond_wait(&rewriter->work, &rewriter->lock);
	rewriter->worker_asleep = false;
	return STAILQ_FIRST(&rewriter->in_flight);
}

static void *work(void *rewriter)
{
	struct kh_flight *flight = NULL;

	kh_inside_rewriter = true;
	pthread_setname_np(pthread_self(), "kfdprof-queue");
	prctl(PR_SET_TIMERSLACK, 1000UL);
	while ((flight = next_flight(rewriter, flight)))
		follow(flight);
	return NULL;
}

static bool have_signal(hsa_signal_t *signal, hsa_signal_value_t value, uint64_t attributes)
{
	return signal->handle || !rocr.hsa_amd_signal_create(value, 0, NULL, attributes, signal);
}

static bool start_worker(struct kfdprof_hsa_rewriter *rewriter)
{
	if (!have_signal(&rewriter->progress, FIRST_PROGRESS, 0) ||
	    !have_signal(&rewriter->gate, GATE_SHUT, HSA_AMD_SIGNAL_AMD_GPU_ONLY))
		return false;
	rewriter->last_check_in = rewriter->last_finish = FIRST_PROGRESS;
	rewriter->has_worker = !kh_start_thread(&rewriter->worker, work, rewriter);
	return rewriter->has_worker;
}

struct kh_flight *kh_flight_get(struct kfdprof_hsa_rewriter *rewriter)
{
	struct kh_flight *flight;

	if (!rewriter->has_worker && !start_worker(rewriter))
		return NULL;
	if (!rewriter->next_flight)
		rewriter->next_flight = calloc(1, sizeof(*flight));
	flight = rewriter->next_flight;
	if (!flight || !have_signal(&flight->kernel_done, 1, HSA_AMD_SIGNAL_AMD_GPU_ONLY))
		return NULL;
	flight->rewriter = rewriter;
	return flight;
}

void kh_flight_launch(struct kh_flight *flight)
{
	struct kfdprof_hsa_rewriter *rewriter = flight->rewriter;

	rocr.hsa_signal_store_screlease(flight->kernel_done, 1);
	kh_kernel_hold(flight->dispatch.kernel);

	hold_lock(&rewriter->lock);
	flight->number = ++rewriter->flights;
	rewriter->last_finish = rewriter->last_check_in;
	STAILQ_INSERT_TAIL(&rewriter->in_flight, flight, link);
	if (rewriter->worker_asleep || flight->finished)
		pthread_cond_signal(&rewriter->work);

	rewriter->next_flight = STAILQ_FIRST(&rewriter->spare);
	if (rewriter->next_flight)
		STAILQ_REMOVE_HEAD(&rewriter->spare, link);
}

static uint64_t last_flight_of(struct kfdprof_hsa_rewriter *rewriter,
			       const struct kfdprof_hsa_context *context)
{
	struct kh_flight *flight;
	uint64_t last = 0;

	if (!context)
		return rewriter->flights;
	STAILQ_FOREACH(flight, &rewriter->in_flight, link)
	if (flight->contexts[context->service->kind] == context)
		last = flight->number;
	return last;
}

bool kh_worker_flush(struct kfdprof_hsa_rewriter *rewriter,
		     const struct kfdprof_hsa_context *context, uint64_t deadline)
{
	uint64_t last, watched = 0, delivery_deadline = 0;
	struct kh_flight *oldest;

	if (kh_inside_rewriter)
		return false;

	hold_lock(&rewriter->lock);
	last = last_flight_of(rewriter, context);
	while ((oldest = STAILQ_FIRST(&rewriter->in_flight)) && oldest->number <= last) {
		uint64_t now = monotonic_ns(), limit = deadline;

		if (kernel_done(oldest)) {
			if (watched != oldest->number)
				delivery_deadline = now + DELIVERY_TIMEOUT_NS;
			watched = oldest->number;
			limit = MAX(deadline, delivery_deadline);
		}
		if (now >= limit)
			return false;
		pthread_cond_signal(&rewriter->work);
		kh_wait_until(&rewriter->landed, &rewriter->lock, limit);
	}
	return true;
}

void kh_worker_stop(struct kfdprof_hsa_rewriter *rewriter)
{
	if (!rewriter->has_worker)
		return;
	pthread_mutex_lock(&rewriter->lock);
	rewriter->closing = true;
	pthread_cond_signal(&rewriter->work);
	pthread_mutex_unlock(&rewriter->lock);
	kh_turns_wake(&rewriter->agent->turns);
	pthread_join(rewriter->worker, NULL);
}

static void destroy_signal(hsa_signal_t signal)
{
	if (signal.handle)
		rocr.hsa_signal_destroy(signal);
}

void kh_worker_destroy_signals(struct kfdprof_hsa_rewriter *rewriter)
{
	struct kh_flight *flight;

	if (rewriter->next_flight)
		destroy_signal(rewriter->next_flight->kernel_done);
	STAILQ_FOREACH(flight, &rewriter->spare, link)
	destroy_signal(flight->kernel_done);
	destroy_signal(rewriter->progress);
	destroy_signal(rewriter->gate);
}

void kh_flights_free(struct kfdprof_hsa_rewriter *rewriter)
{
	free(rewriter->next_flight);
	for (struct kh_flight *flight = STAILQ_FIRST(&rewriter->spare), *next; flight;
	     flight = next) {
		next = STAILQ_NEXT(flight, link);
		free(flight);
	}
}
