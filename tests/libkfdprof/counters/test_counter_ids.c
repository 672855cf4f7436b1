// SPDX-License-Identifier: MIT
#include <pthread.h>

#include <kfdprof/counter_id.h>

#include "tests/libkfdprof/counters/definitions.h"

static const uint16_t room[KFDPROF_DIM_COUNT] = { 64, 16, 16384, 64, 16, 64 };

TEST(ids_decode_to_what_was_encoded)
{
	uint64_t seed = 1;

	for (int round = 0; round < 10000; round++) {
		uint32_t counter = random_below(&seed, KFDPROF_COUNTER_ID_MAX + 1);
		struct kfdprof_coords coords, decoded;
		uint64_t id;

		for (int dim = 0; dim < KFDPROF_DIM_COUNT; dim++)
			coords.index[dim] = round ? random_below(&seed, room[dim]) : room[dim] - 1U;
		assert_int_equal(kfdprof_instance_encode(counter, &coords, &id, NULL), 0);
		assert_int_equal(kfdprof_instance_decode(id, &decoded), counter);
		assert_memory_equal(&decoded, &coords, sizeof(coords));
	}
}

TEST(overflow_is_an_error)
{
	struct kfdprof_error error;
	uint64_t id = 7;

	for (int dim = 0; dim < KFDPROF_DIM_COUNT; dim++) {
		struct kfdprof_coords coords = {};

		coords.index[dim] = room[dim];
		assert_int_equal(kfdprof_instance_encode(1, &coords, &id, &error), -E2BIG);
		assert_contains(error.message, kfdprof_dim_name(dim));
	}
	assert_int_equal(kfdprof_instance_encode(KFDPROF_COUNTER_ID_MAX + 1,
						 &(struct kfdprof_coords){}, &id, NULL),
			 -E2BIG);
	assert_int_equal(id, 7);
}

TEST(a_name_has_one_id_on_every_target)
{
	struct kfdprof_defs *defs = built_in_defs();
	const struct kfdprof_counter_def *instinct, *radeon;

	assert_int_equal(kfdprof_defs_find(defs, GFX942, "SQ_INSTS_VALU", &instinct, NULL), 0);
	assert_int_equal(kfdprof_defs_find(defs, 120001, "SQ_INSTS_VALU", &radeon, NULL), 0);
	assert_int_equal(instinct->id, radeon->id);
	assert_int_not_equal(instinct->event.event, radeon->event.event);
	assert_string_equal(kfdprof_defs_name(defs, radeon->id), "SQ_INSTS_VALU");
	assert_null(kfdprof_defs_name(defs, 0));
	assert_null(kfdprof_defs_name(defs, UINT32_MAX));
	kfdprof_defs_destroy(defs);
}

/* Returns non-NULL on a wrong answer. Each look-up may add a name while others read. */
static void *look_up_events(void *defs)
{
	for (int event = 0; event < 2000; event++) {
		const struct kfdprof_counter_def *def;
		char name[16];

		snprintf(name, sizeof(name), "SQ:%d", event);
		if (kfdprof_defs_find(defs, GFX942, name, &def, NULL) ||
		    strcmp(kfdprof_defs_name(defs, def->id), name) != 0)
			return defs;
	}
	return NULL;
}

TEST(any_thread_finds_any_name)
{
	struct kfdprof_defs *defs = built_in_defs();
	pthread_t threads[4];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, look_up_events, defs);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		void *wrong;

		pthread_join(threads[i], &wrong);
		assert_null(wrong);
	}
	kfdprof_defs_destroy(defs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ids_decode_to_what_was_encoded),
		cmocka_unit_test(overflow_is_an_error),
		cmocka_unit_test(a_name_has_one_id_on_every_target),
		cmocka_unit_test(any_thread_finds_any_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
