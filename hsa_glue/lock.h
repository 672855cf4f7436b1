/* SPDX-License-Identifier: MIT */
#pragma once

#include <pthread.h>
#include <signal.h>

#include "common/util.h"

static inline void kh_unlock(pthread_mutex_t *const *mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Holds @mutex to the end of the scope. */
#define hold_lock(mutex)                                                            \
	pthread_mutex_t *const held_ __attribute__((cleanup(kh_unlock))) = (mutex); \
	pthread_mutex_lock(held_)

/* @deadline is on the clock of monotonic_ns(). */
static inline void kh_wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, uint64_t deadline)
{
	const struct timespec when = { deadline / NS_PER_S, deadline % NS_PER_S };

	pthread_cond_clockwait(cond, mutex, CLOCK_MONOTONIC, &when);
}

/* The application's signal handlers must not run on our threads. Returns 0 or a negative errno. */
static inline int kh_start_thread(pthread_t *thread, void *(*run)(void *data), void *data)
{
	sigset_t all, old;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(thread, NULL, run, data);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return -err;
}
