// SPDX-License-Identifier: MIT
#include "hsa_glue/turn.h"

void kh_turns_init(struct kh_turns *turns)
{
	*turns = (struct kh_turns){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	TAILQ_INIT(&turns->waiting);
}

static bool wait_in_line(struct kh_turns *turns, struct kh_turn *turn, const atomic_bool *cancel)
{
	while (!*cancel) {
		uint64_t deadline = turns->held_since + turn->timeout_ms * NS_PER_MS;

		if (TAILQ_FIRST(&turns->waiting) != turn)
			pthread_cond_wait(&turns->changed, &turns->lock); /* the first times out */
		else if (turns->holder && monotonic_ns() < deadline)
			kh_wait_until(&turns->changed, &turns->lock, deadline);
		else
			return true;
	}
	return false;
}

/*
 * A holder that overstays may be waiting for a kernel in this very line, so it loses the turn.
 * It is then not waited for again: a persistent kernel costs one time-out, not one per dispatch.
 */
bool kh_turn_take(struct kh_turns *turns, struct kh_turn *turn, const atomic_bool *cancel)
{
	bool taken;

	hold_lock(&turns->lock);
	TAILQ_INSERT_TAIL(&turns->waiting, turn, link);
	taken = wait_in_line(turns, turn, cancel);
	TAILQ_REMOVE(&turns->waiting, turn, link);
	pthread_cond_broadcast(&turns->changed);
	if (!taken)
		return false;

	if (turns->holder) {
		turns->holder->overlapped = true;
		turns->stragglers++;
	}
	turn->overlapped = turns->stragglers > 0;
	turns->holder = turn;
	turns->held_since = monotonic_ns();
	return true;
}

bool kh_turn_finish(struct kh_turns *turns, const struct kh_turn *turn)
{
	hold_lock(&turns->lock);
	/* Reading the results gets a full time-out of its own. */
	if (turns->holder == turn)
		turns->held_since = monotonic_ns();
	return turn->overlapped;
}

void kh_turn_give_back(struct kh_turns *turns, struct kh_turn *turn)
{
	hold_lock(&turns->lock);
	if (turns->holder == turn)
		turns->holder = NULL;
	else
		turns->stragglers--;
	pthread_cond_broadcast(&turns->changed);
}

void kh_turns_wake(struct kh_turns *turns)
{
	hold_lock(&turns->lock);
	pthread_cond_broadcast(&turns->changed);
}
