// SPDX-License-Identifier: MIT
#include <linux/futex.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "fakekfd/gpu/queue.h"

/*
 * A doorbell is a plain store, so the engine has to poll. It spins briefly after work, then sleeps
 * for a fraction of the time that it has been idle. It never yields: behind a spinning client that
 * costs a whole time slice, whereas a thread that wakes from sleep runs at once.
 */
#define SPIN_NS 50000
#define SHORTEST_NAP_NS 10000
#define LONGEST_NAP_NS (2 * NS_PER_MS)
#define IDLE_TIME_PER_NAP 8

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint lock_waiters;

static struct {
	pthread_t thread;
	bool running;
	uint64_t due_ns;
	atomic_uint asleep; /* a futex */
} engine;

void fk_engine_lock(void)
{
	lock_waiters++;
	pthread_mutex_lock(&lock);
	lock_waiters--;
}

void fk_engine_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

void fk_engine_wake(void)
{
	if (engine.asleep && atomic_exchange(&engine.asleep, 0))
		syscall(SYS_futex, &engine.asleep, FUTEX_WAKE_PRIVATE, 1);
}

void fk_engine_due(uint64_t ns)
{
	engine.due_ns = MIN(engine.due_ns, ns);
}

/* Returns whether it was woken. */
static bool nap(uint64_t ns)
{
	struct timespec timeout = { .tv_nsec = (long)ns };
	bool woken;

	engine.asleep = 1;
	pthread_mutex_unlock(&lock);
	syscall(SYS_futex, &engine.asleep, FUTEX_WAIT_PRIVATE, 1, &timeout);
	woken = !atomic_exchange(&engine.asleep, 0);
	pthread_mutex_lock(&lock);
	return woken;
}

/* How long to sleep after a pass that got nowhere; 0 to spin. */
static uint64_t nap_length(uint64_t now, uint64_t idle_ns, uint64_t spin_ns)
{
	uint64_t until_due = engine.due_ns > now ? engine.due_ns - now : 0;
	uint64_t length = MAX(idle_ns / IDLE_TIME_PER_NAP, SHORTEST_NAP_NS);

	if (idle_ns < spin_ns || (until_due < SHORTEST_NAP_NS && idle_ns < SPIN_NS))
		return 0;
	return MIN(MIN(length, LONGEST_NAP_NS), MAX(until_due, SHORTEST_NAP_NS));
}

static bool has_one_cpu(void)
{
	cpu_set_t cpus;

	return !sched_getaffinity(0, sizeof(cpus), &cpus) && CPU_COUNT(&cpus) == 1;
}

static void *run_engine(void *argument unused_arg)
{
	uint64_t spin_ns = has_one_cpu() ? 0 : SPIN_NS;
	uint64_t idle_since = 0;

	prctl(PR_SET_NAME, "fakekfd-gpu");
	prctl(PR_SET_TIMERSLACK, 1000UL);
	fk_hardware_accesses(true);
	pthread_mutex_lock(&lock);
	while (engine.running && pthread_equal(engine.thread, pthread_self())) {
		uint64_t length = 0;

		engine.due_ns = UINT64_MAX;
		if (fk_queues_run()) {
			idle_since = 0;
		} else {
			uint64_t now = monotonic_ns();

			idle_since = idle_since ?: now;
			length = nap_length(now, now - idle_since, spin_ns);
		}
		/* A mutex is not fair, so whoever waits for it is given time to take it. */
		if ((length || lock_waiters) && nap(length ?: SHORTEST_NAP_NS))
			idle_since = 0;
	}
	pthread_mutex_unlock(&lock);
	fk_hardware_accesses(false);
	return NULL;
}

int fk_engine_start(void)
{
	if (!engine.running && fk_hardware_thread(&engine.thread, run_engine, NULL))
		return -ENOMEM;
	engine.running = true;
	fk_engine_wake();
	return 0;
}

void fk_engine_retire(void)
{
	pthread_t thread;
	bool ends;

	fk_engine_lock();
	thread = engine.thread;
	ends = engine.running && !fk_queues_exist();
	engine.running &= !ends;
	fk_engine_unlock();
	if (ends) {
		fk_engine_wake();
		pthread_join(thread, NULL);
	}
}

void fk_engine_forget(void)
{
	lock_waiters = 0;
	engine.running = false;
	engine.asleep = 0;
}

struct launch {
	void *(*run)(void *argument);
	void *argument;
	sem_t started;
};

static void *start_thread(void *shared)
{
	struct launch *launch = shared;
	void *(*run)(void *argument) = launch->run;
	void *argument = launch->argument;

	sem_post(&launch->started);
	return run(argument);
}

/*
 * Waits until the thread runs. A sanitizer takes locks of its own to start one, and a fork in the
 * meantime would leave them held in the child.
 */
int fk_hardware_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
	struct launch launch = { .run = run, .argument = argument };
	sigset_t all, before;
	int err;

	sigfillset(&all);
	/* A crash in a kernel's body still has to reach whoever reports crashes. */
	sigdelset(&all, SIGSEGV);
	sigdelset(&all, SIGBUS);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	sem_init(&launch.started, 0, 0);
	err = pthread_create(thread, NULL, start_thread, &launch);
	while (!err && sem_wait(&launch.started))
		continue;
	sem_destroy(&launch.started);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return -err;
}

/*
 * ThreadSanitizer cannot see a real GPU's accesses, nor the doorbells and signals in ROCr that
 * order them. If it saw the fake's, it would report races in correct programs.
 */
typedef void annotation(const char *file, int line);
extern annotation AnnotateIgnoreReadsBegin __attribute__((weak, visibility("default")));
extern annotation AnnotateIgnoreReadsEnd __attribute__((weak, visibility("default")));

void fk_hardware_accesses(bool begin)
{
	annotation *annotate = begin ? AnnotateIgnoreReadsBegin : AnnotateIgnoreReadsEnd;

	if (annotate)
		annotate(__FILE__, __LINE__);
}
