// SPDX-License-Identifier: MIT
/* The rules between contexts, and serialization. */
#include "tests/hsa_glue/live/live.h"

#include <pthread.h>

#include <kfdprof/hsa_counters.h>

#define GPUS 8
#define THREADS 8
#define KERNEL_NS 200000

static unsigned int serializers(unsigned int gpu)
{
	return kfdprof_hsa_serializers(kfdprof_hsa_agent_at(hsa, gpu));
}

TEST(disjoint_contexts_run_together_and_overlapping_ones_conflict)
{
	struct log logs[2] = { 0 };
	struct kfdprof_hsa_context *low = started(
		new_context(0x3, LOG_TO(logs[0]), .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	struct kfdprof_hsa_context *high = started(new_context(0x4, LOG_TO(logs[1])));
	struct kfdprof_hsa_context *across = new_context(0xa), *all = new_context(0);

	assert_int_equal(kfdprof_hsa_context_start(across, &error), -EBUSY);
	assert_contains(error.message, "agent 1");
	assert_int_equal(kfdprof_hsa_context_start(all, &error), -EBUSY);
	started(low);
	assert_int_equal(serializers(1), 1);
	assert_int_equal(serializers(2), 0);

	for (unsigned int gpu = 0; gpu < 4; gpu++) {
		hsa_queue_t *queue = new_queue(gpu);

		launch(queue, gpu, EMPTY, NO_SIGNAL);
		drain(queue);
		check(hsa_queue_destroy(queue));
	}
	assert_int_equal(logs[0].count, 2);
	assert_int_equal(logs[1].count, 1);
	assert_int_equal(logs[1].dispatches[0].flags, 0);

	kfdprof_hsa_context_stop(low);
	assert_int_equal(serializers(1), 0);
	started(across);
	kfdprof_hsa_context_stop(low);
	assert_int_equal(kfdprof_hsa_context_start(low, &error), -EBUSY);
	kfdprof_hsa_context_destroy(all);
	kfdprof_hsa_context_destroy(across);
	kfdprof_hsa_context_destroy(high);
	kfdprof_hsa_context_destroy(low);
}

TEST(data_in_flight_survives_a_stop_and_goes_to_the_context_that_took_it)
{
	struct log logs[2] = { 0 };
	struct kfdprof_hsa_context *old = started(new_context(1, LOG_TO(logs[0])));
	struct kfdprof_hsa_context *new = new_context(1, LOG_TO(logs[1]));
	hsa_queue_t *queue = new_queue(0);

	hold_saxpy();
	launch(queue, 0, SAXPY, NO_SIGNAL);
	kfdprof_hsa_context_stop(old);
	launch(queue, 0, REDUCE, NO_SIGNAL);
	started(new);
	launch(queue, 0, EMPTY, NO_SIGNAL);
	await_held(1);
	assert_int_equal(kfdprof_hsa_context_flush(old, 1, &error), -ETIMEDOUT);
	let_go();
	flush(old);
	flush(new);
	assert_int_equal(logs[0].count, 1);
	assert_string_equal(logs[0].dispatches[0].kernel->name, "saxpy");
	assert_int_equal(logs[1].count, 1);
	assert_string_equal(logs[1].dispatches[0].kernel->name, "empty");
	kfdprof_hsa_context_destroy(old);
	kfdprof_hsa_context_destroy(new);
	check(hsa_queue_destroy(queue));
}

TEST(a_destroyed_context_is_silent_and_its_dispatches_still_finish)
{
	struct log log = { 0 };
	struct kfdprof_hsa_context *context =
		started(new_context(1, LOG_TO(log), .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	hsa_queue_t *queue = new_queue(0);
	hsa_signal_t done = new_signal(2);

	hold_saxpy();
	launch(queue, 0, SAXPY, done);
	launch(queue, 0, EMPTY, done);
	await_held(1);
	kfdprof_hsa_context_destroy(context);
	let_go();
	wait_for_zero(done);
	assert_int_equal(log.count, 0);
	check(hsa_signal_destroy(done));
	check(hsa_queue_destroy(queue));
}

/* Starts a kernel that does not end on GPU 0, and sends @second to another queue of @gpu. */
static void run_beside(unsigned int gpu, enum live_kernel second, bool gets_through)
{
	hsa_queue_t *queues[] = { new_queue(0), new_queue(gpu) };
	hsa_signal_t done = new_signal(1);

	hold_saxpy();
	launch(queues[0], 0, SAXPY, NO_SIGNAL);
	await_held(1);
	launch(queues[1], gpu, second, done);
	if (gets_through)
		wait_for_zero(done);
	else
		usleep(20000);
	assert_int_equal(hsa_signal_load_scacquire(done), !gets_through);
	let_go();
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
		drain(queues[i]);
		check(hsa_queue_destroy(queues[i]));
	}
	check(hsa_signal_destroy(done));
}

TEST(serialization_holds_back_only_what_it_should)
{
	struct kfdprof_hsa_context *context =
		started(new_context(0x3, .kernel_regex = "saxpy|reduce",
				    .serialization = KFDPROF_HSA_SERIALIZE_WANTED));

	run_beside(0, REDUCE, false);
	run_beside(0, EMPTY, true);
	run_beside(1, REDUCE, true);
	kfdprof_hsa_context_destroy(context);

	context = started(new_context(1, .kernel_regex = "saxpy",
				      .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	run_beside(0, EMPTY, false);
	kfdprof_hsa_context_stop(context);
	run_beside(0, EMPTY, true);
	kfdprof_hsa_context_destroy(context);
}

static void ignore_reading(void *user unused_arg,
			   const struct kfdprof_hsa_dispatch *dispatch unused_arg,
			   const struct kfdprof_reading *reading unused_arg)
{
}

TEST(a_service_that_stops_does_not_unserialize_another)
{
	struct kfdprof_hsa_counters_opts opts = { sizeof(opts),
						  .names = (const char *[]){ "SQ_WAVES" },
						  .name_count = 1, .counted = ignore_reading };
	struct kfdprof_hsa_context *plain =
		started(new_context(1, .serialization = KFDPROF_HSA_SERIALIZE_ALL));
	struct kfdprof_hsa_context *counting;

	assert_ok(kfdprof_defs_create(&opts.defs, &error), error);
	assert_ok(kfdprof_hsa_counters_create(hsa, NULL, &opts, &counting, &error), error);
	started(counting);
	assert_int_equal(serializers(0), 2);
	assert_int_equal(serializers(1), 1);
	kfdprof_hsa_context_stop(counting);
	kfdprof_hsa_context_stop(counting);
	assert_int_equal(serializers(0), 1);
	run_beside(0, EMPTY, false);
	kfdprof_hsa_context_destroy(counting);
	kfdprof_hsa_context_destroy(plain);
	kfdprof_defs_destroy(opts.defs);
}

TEST(kernels_that_need_each_other_time_out_and_are_marked)
{
	const uint32_t marked = KFDPROF_HSA_DISPATCH_SERIALIZED | KFDPROF_HSA_DISPATCH_OVERLAPPED;
	struct log log = { 0 };
	struct kfdprof_hsa_context *context =
		started(new_context(1, LOG_TO(log), .serialization = KFDPROF_HSA_SERIALIZE_ALL,
				    .serialization_timeout_ms = 5));

	run_beside(0, EMPTY, true);
	assert_int_equal(log.count, 2);
	assert_int_equal(log.dispatches[0].flags, marked);
	assert_int_equal(log.dispatches[1].flags, marked);
	kfdprof_hsa_context_destroy(context);
}

static struct kfdprof_hsa_context *stopped_by_callback;

static void stop_and_flush(void *result, const struct kfdprof_hsa_dispatch *dispatch unused_arg)
{
	kfdprof_hsa_context_stop(stopped_by_callback);
	*(atomic_int *)result = kfdprof_hsa_context_flush(stopped_by_callback, PATIENT_MS, NULL);
}

TEST(a_callback_may_stop_its_context_but_not_wait_for_itself)
{
	hsa_queue_t *queue = new_queue(0);
	atomic_int result = 0;

	stopped_by_callback = new_context(1, .user = &result, .completed = stop_and_flush,
					  .serialization = KFDPROF_HSA_SERIALIZE_ALL);
	started(stopped_by_callback);
	launch(queue, 0, EMPTY, NO_SIGNAL);
	flush(stopped_by_callback);
	assert_int_equal(result, -EDEADLK);
	assert_int_equal(serializers(0), 0);
	kfdprof_hsa_context_destroy(stopped_by_callback);
	check(hsa_queue_destroy(queue));
}

/* Each thread dispatches to every GPU, while starting and stopping contexts on random sets. */
struct player {
	pthread_t thread;
	uint64_t seed;
	uint64_t gpu_mask;
	atomic_uint taken, completed;
	unsigned int starts, conflicts;
};

static struct {
	struct player *_Atomic owner[GPUS];
	uint64_t last_end[GPUS];
	atomic_uint broken_rules;
} game;

static void expect(bool rule_holds)
{
	game.broken_rules += !rule_holds;
}

static bool on_submit(void *data, const struct kfdprof_hsa_dispatch *dispatch)
{
	struct player *player = data;

	expect(player->gpu_mask & BIT(dispatch->agent->index));
	player->taken++;
	return true;
}

static void on_completion(void *data, const struct kfdprof_hsa_dispatch *dispatch)
{
	struct player *player = data;
	unsigned int gpu = dispatch->agent->index;

	expect(dispatch->flags == KFDPROF_HSA_DISPATCH_SERIALIZED);
	/* ROCr refits its clock conversion as it goes, so allow for some of the kernel's length. */
	expect(dispatch->start_ns + KERNEL_NS / 2 >= game.last_end[gpu]);
	/* Unguarded: ThreadSanitizer objects if two completions on one GPU are ever unordered. */
	game.last_end[gpu] = dispatch->end_ns;
	player->completed++;
}

static void play_round(struct player *player, hsa_queue_t *const queues[GPUS])
{
	struct kfdprof_hsa_context *context;
	int err;

	player->gpu_mask = BIT(random_below(&player->seed, GPUS));
	player->gpu_mask |= BIT(random_below(&player->seed, GPUS));
	context =
		new_context(player->gpu_mask, .user = player, .submitted = on_submit,
			    .completed = on_completion, .serialization = KFDPROF_HSA_SERIALIZE_ALL);
	err = kfdprof_hsa_context_start(context, NULL);
	expect(!err || err == -EBUSY);
	player->starts += !err;
	player->conflicts += !!err;
	for_each_set_bit(gpu, err ? 0 : player->gpu_mask)
		expect(!atomic_exchange(&game.owner[gpu], player) && serializers(gpu) == 1);

	for (unsigned int gpu = 0; gpu < GPUS; gpu++)
		launch(queues[gpu], gpu, EMPTY, NO_SIGNAL);
	drain(queues[random_below(&player->seed, GPUS)]);

	for_each_set_bit(gpu, err ? 0 : player->gpu_mask)
		game.owner[gpu] = NULL;
	kfdprof_hsa_context_stop(context);
	expect(!kfdprof_hsa_context_flush(context, PATIENT_MS, NULL));
	kfdprof_hsa_context_destroy(context);
}

static unsigned int rounds(void)
{
	return strtoul(getenv("STRESS_ROUNDS") ?: "40", NULL, 10);
}

static void *play(void *player)
{
	hsa_queue_t *queues[GPUS];

	for (unsigned int gpu = 0; gpu < GPUS; gpu++)
		queues[gpu] = new_queue(gpu);
	for (unsigned int round = 0; round < rounds(); round++)
		play_round(player, queues);
	for (unsigned int gpu = 0; gpu < GPUS; gpu++) {
		drain(queues[gpu]);
		check(hsa_queue_destroy(queues[gpu]));
	}
	return NULL;
}

TEST(the_rules_hold_for_8_threads_on_8_gpus)
{
	static struct player players[THREADS];
	uint64_t before[GPUS], starts = 0, conflicts = 0, taken = 0, completed = 0;

	fakekfd_kernel_set_duration("empty", KERNEL_NS);
	for (unsigned int gpu = 0; gpu < GPUS; gpu++)
		before[gpu] = activity_of(gpu).dispatches;
	for (size_t i = 0; i < THREADS; i++) {
		players[i].seed = i;
		assert_int_equal(pthread_create(&players[i].thread, NULL, play, &players[i]), 0);
	}
	for (size_t i = 0; i < THREADS; i++) {
		pthread_join(players[i].thread, NULL);
		starts += players[i].starts;
		conflicts += players[i].conflicts;
		taken += players[i].taken;
		completed += players[i].completed;
	}
	print_message("%lu starts, %lu conflicts, %lu taken, %lu completed\n", starts, conflicts,
		      taken, completed);
	assert_int_equal(game.broken_rules, 0);
	assert_true(starts > 0 && completed >= starts);
	assert_int_equal(completed, taken);
	for (unsigned int gpu = 0; gpu < GPUS; gpu++) {
		assert_int_equal(activity_of(gpu).dispatches - before[gpu], THREADS * rounds());
		assert_int_equal(serializers(gpu), 0);
	}
	fakekfd_kernel_reset();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(disjoint_contexts_run_together_and_overlapping_ones_conflict),
		cmocka_unit_test(
			data_in_flight_survives_a_stop_and_goes_to_the_context_that_took_it),
		cmocka_unit_test(a_destroyed_context_is_silent_and_its_dispatches_still_finish),
		cmocka_unit_test(serialization_holds_back_only_what_it_should),
		cmocka_unit_test(a_service_that_stops_does_not_unserialize_another),
		cmocka_unit_test(kernels_that_need_each_other_time_out_and_are_marked),
		cmocka_unit_test(a_callback_may_stop_its_context_but_not_wait_for_itself),
		cmocka_unit_test(the_rules_hold_for_8_threads_on_8_gpus),
	};

	live_boot(GPUS);
	return cmocka_run_group_tests(tests, live_set_up, live_tear_down);
}
