/* SPDX-License-Identifier: MIT */
#pragma once

#include <pthread.h>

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
