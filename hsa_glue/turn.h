/* SPDX-License-Identifier: MIT */
/* Serialization: the queues of one agent take turns, in the order in which they ask. */
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "hsa_glue/lock.h"

struct kh_turn {
	TAILQ_ENTRY(kh_turn) link;
	uint32_t timeout_ms; /* how long it waits for any one holder */
	bool overlapped;
};

struct kh_turns {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	TAILQ_HEAD(, kh_turn) waiting;
	struct kh_turn *holder;
	uint64_t held_since;
	unsigned int stragglers; /* former holders that timed out and are still running */
};

void kh_turns_init(struct kh_turns *turns);

/* Returns false, without the turn, if @cancel is set and kh_turns_wake() called meanwhile. */
bool kh_turn_take(struct kh_turns *turns, struct kh_turn *turn, const atomic_bool *cancel);

/* Notes that the kernel has ended. Returns whether another one ran during @turn. */
bool kh_turn_finish(struct kh_turns *turns, const struct kh_turn *turn);

void kh_turn_give_back(struct kh_turns *turns, struct kh_turn *turn);
void kh_turns_wake(struct kh_turns *turns);
