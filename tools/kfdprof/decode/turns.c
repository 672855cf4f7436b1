// SPDX-License-Identifier: MIT
#include "tools/kfdprof/decode/turns.h"

#include <pthread.h>
#include <sched.h>

#include "tools/shared/memory.h"

#define MAX_THREADS 32
#define AHEAD_PER_THREAD 4 /* results that may be waiting for their turn */

struct turns {
	const struct turns_plan *plan;
	size_t max_ahead;
	pthread_mutex_t lock;
	pthread_cond_t advanced;
	size_t started, used;
	bool *has_run;
};

void turns_await(struct turns *turns, size_t job)
{
	pthread_mutex_lock(&turns->lock);
	while (turns->used < job)
		pthread_cond_wait(&turns->advanced, &turns->lock);
	pthread_mutex_unlock(&turns->lock);
}

/* With the lock held. Whoever ran the job whose turn it is also uses those that wait behind it. */
static void use_from(struct turns *turns, size_t job)
{
	for (; job == turns->used && turns->has_run[job]; job++) {
		pthread_mutex_unlock(&turns->lock);
		turns->plan->use(turns->plan->context, job);
		pthread_mutex_lock(&turns->lock);
		turns->used++;
		pthread_cond_broadcast(&turns->advanced);
	}
}

static void *work(void *argument)
{
	struct turns *turns = argument;

	pthread_mutex_lock(&turns->lock);
	while (turns->started < turns->plan->count) {
		size_t job = turns->started++;

		while (job >= turns->used + turns->max_ahead)
			pthread_cond_wait(&turns->advanced, &turns->lock);
		pthread_mutex_unlock(&turns->lock);
		turns->plan->run(turns->plan->context, job, turns);
		pthread_mutex_lock(&turns->lock);
		turns->has_run[job] = true;
		use_from(turns, job);
	}
	pthread_mutex_unlock(&turns->lock);
	return NULL;
}

static unsigned int cpu_count(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? MAX_THREADS : CPU_COUNT(&cpus);
}

void turns_run(const struct turns_plan *plan)
{
	size_t threads = MIN(plan->threads ?: cpu_count(), MIN(plan->count, MAX_THREADS));
	struct turns turns = {
		.plan = plan,
		.max_ahead = threads * AHEAD_PER_THREAD,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.advanced = PTHREAD_COND_INITIALIZER,
		.has_run = or_exit(calloc(plan->count + 1, sizeof(bool))),
	};
	pthread_t helpers[MAX_THREADS];
	size_t helper_count = 0;

	while (helper_count + 1 < threads &&
	       !pthread_create(&helpers[helper_count], NULL, work, &turns))
		helper_count++;
	work(&turns);
	while (helper_count)
		pthread_join(helpers[--helper_count], NULL);
	free(turns.has_run);
}
