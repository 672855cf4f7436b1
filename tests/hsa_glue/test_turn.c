// SPDX-License-Identifier: MIT
#include "tests/support/test.h"

#include "hsa_glue/turn.h"

#define PATIENT 600000

static struct kh_turns turns;
static atomic_bool never;

struct asker {
	pthread_t thread;
	atomic_bool cancel;
	int place; /* from 1, or 0 if it never got the turn */
};

static int served;

static void *ask(void *data)
{
	struct kh_turn turn = { .timeout_ms = PATIENT };
	struct asker *asker = data;

	if (kh_turn_take(&turns, &turn, &asker->cancel)) {
		asker->place = kh_turn_finish(&turns, &turn) ? -1 : ++served;
		kh_turn_give_back(&turns, &turn);
	}
	return NULL;
}

static size_t line_length(void)
{
	struct kh_turn *turn;
	size_t length = 0;

	hold_lock(&turns.lock);
	TAILQ_FOREACH(turn, &turns.waiting, link)
	length++;
	return length;
}

TEST(turns_go_in_order_and_a_waiter_may_leave)
{
	static const int places[] = { 0, 1, 2, 3, 4 };
	struct asker askers[ARRAY_SIZE(places)] = { 0 };
	struct kh_turn first = { .timeout_ms = PATIENT };

	kh_turns_init(&turns);
	assert_true(kh_turn_take(&turns, &first, &never));
	for (size_t i = 0; i < ARRAY_SIZE(askers); i++) {
		assert_int_equal(pthread_create(&askers[i].thread, NULL, ask, &askers[i]), 0);
		while (line_length() <= i)
			usleep(100);
	}
	askers[0].cancel = true;
	kh_turns_wake(&turns);
	pthread_join(askers[0].thread, NULL);
	assert_false(kh_turn_finish(&turns, &first));
	kh_turn_give_back(&turns, &first);
	for (size_t i = 1; i < ARRAY_SIZE(askers); i++)
		pthread_join(askers[i].thread, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(askers); i++)
		assert_int_equal(askers[i].place, places[i]);
}

static bool run_overlapped(uint32_t timeout_ms)
{
	struct kh_turn turn = { .timeout_ms = timeout_ms };
	bool overlapped;

	assert_true(kh_turn_take(&turns, &turn, &never));
	overlapped = kh_turn_finish(&turns, &turn);
	kh_turn_give_back(&turns, &turn);
	return overlapped;
}

TEST(a_holder_that_overstays_is_waited_for_once)
{
	struct kh_turn stuck = { .timeout_ms = PATIENT };

	kh_turns_init(&turns);
	assert_true(kh_turn_take(&turns, &stuck, &never));
	assert_true(run_overlapped(1));
	assert_true(run_overlapped(PATIENT));
	assert_true(kh_turn_finish(&turns, &stuck));
	kh_turn_give_back(&turns, &stuck);
	assert_false(run_overlapped(PATIENT));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(turns_go_in_order_and_a_waiter_may_leave),
		cmocka_unit_test(a_holder_that_overstays_is_waited_for_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
