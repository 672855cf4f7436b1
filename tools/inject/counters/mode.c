// SPDX-License-Identifier: MIT
/* kfdprof counters, inside APP. */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

#include "tools/inject/filter.h"
#include "tools/inject/counters/rows.h"
#include "tools/shared/counter_options.h"

/* A GPU is planned for when it is first used: a process may see 64 and use one. */
struct planned_gpu {
	struct kfdprof_passes **groups; /* NULL for a group of which it can count nothing */
	uint64_t dispatches;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct state {
	struct kfdprof_defs *defs;
	struct name_list *groups; /* which take turns, @interval dispatches each */
	size_t group_count;
	uint64_t interval;
	size_t pass;
	struct kernel_filter filter;
	struct planned_gpu *gpus; /* by agent */
	size_t gpu_count;
	atomic_uint_fast64_t overlapped, too_long;
} state;

static void on_failed(void *user unused_arg, const struct kfdprof_hsa_agent *agent,
		      const struct kfdprof_error *error)
{
	inject_fail("not counting on node %u (%s): %s", kfdprof_gpu_info(agent->gpu)->node,
		    kfdprof_reason(error->code), error->message);
}

/* The launcher has named the counters that this kind of GPU lacks. */
static void plan_gpu(struct planned_gpu *planned, const struct kfdprof_hsa_agent *agent)
{
	struct kfdprof_error error;

	for (size_t i = 0; i < state.group_count; i++)
		if (counter_passes_create(agent->gpu, state.defs, &state.groups[i], NULL, NULL,
					  &planned->groups[i], &error))
			on_failed(NULL, agent, &error);
}

static const struct kfdprof_pass *choose(void *user unused_arg,
					 const struct kfdprof_hsa_dispatch *dispatch)
{
	struct planned_gpu *planned = &state.gpus[dispatch->agent->index];
	const struct kfdprof_passes *passes = NULL;

	pthread_mutex_lock(&lock);
	if (kernel_filter_takes(&state.filter, dispatch->kernel)) {
		if (!planned->dispatches)
			plan_gpu(planned, dispatch->agent);
		passes =
			planned->groups[planned->dispatches++ / state.interval % state.group_count];
	}
	pthread_mutex_unlock(&lock);
	return passes ? kfdprof_passes_at(passes, state.pass) : NULL;
}

static void on_counted(void *user unused_arg, const struct kfdprof_hsa_dispatch *dispatch,
		       const struct kfdprof_reading *reading)
{
	if (dispatch->flags & KFDPROF_HSA_DISPATCH_OVERLAPPED && !state.overlapped++)
		inject_warn(
			"warning: dispatch %" PRIu64
			" (%.200s) could not be run alone, so its counts include another kernel's",
			dispatch->id, dispatch->kernel->name);
	if (reading->caveats & KFDPROF_CAVEAT_MAY_HAVE_WRAPPED && !state.too_long++)
		inject_warn("warning: dispatch %" PRIu64
			    " (%.200s) is the first to run for over %" PRIu64
			    " ms, in which these counters can wrap",
			    dispatch->id, dispatch->kernel->name,
			    (uint64_t)(reading->pass->wrap_ns / NS_PER_MS));
	inject_caveats(reading->caveats);
	counter_rows_write(dispatch, reading);
}

static int read_groups(struct kfdprof_error *error)
{
	auto_free char *text = strdup(inject_setting("COUNTERS") ?: "");
	size_t count = 1;
	int err = 0;

	for (const char *at = text; at && *at; at++)
		count += *at == ';';
	state.groups = calloc(count, sizeof(*state.groups));
	if (!text || !state.groups)
		return no_memory(error);
	for (char *rest = text; !err && rest;)
		err = name_list_add(&state.groups[state.group_count++], strsep(&rest, ";"), ",",
				    error);
	return err;
}

static int read_definitions(struct kfdprof_error *error)
{
	struct name_list files = {};
	int err = name_list_add(&files, inject_setting("DEFS") ?: "", "\n", error)
			  ?: counter_defs_create(&files, &state.defs, NULL, error);

	name_list_free(&files);
	return err;
}

static int make_gpus(size_t count, struct kfdprof_error *error)
{
	state.gpus = calloc(count, sizeof(*state.gpus));
	if (!state.gpus)
		return no_memory(error);
	for (; state.gpu_count < count; state.gpu_count++) {
		struct planned_gpu *planned = &state.gpus[state.gpu_count];

		planned->groups = calloc(state.group_count, sizeof(struct kfdprof_passes *));
		if (!planned->groups)
			return no_memory(error);
	}
	return 0;
}

static int create(struct kfdprof_hsa *hsa, struct kfdprof_hsa_context_opts *context_opts,
		  struct kfdprof_hsa_context **out, struct kfdprof_error *error)
{
	const struct kfdprof_hsa_counters_opts opts = {
		.size = sizeof(opts),
		.claim_flags = inject_number("CLAIM_FLAGS"),
		.wait_ms = inject_number("WAIT_MS"),
		.choose = choose,
		.counted = on_counted,
		.claimed = inject_claimed,
		.failed = on_failed,
	};
	int err;

	state = (struct state){
		.interval = inject_number("INTERVAL") ?: 1,
		.pass = inject_number("PASS"),
	};
	context_opts->serialization_timeout_ms = inject_number("KERNEL_TIMEOUT_MS");
	err = read_groups(error) ?: read_definitions(error);
	err = err ?: kernel_filter_init(&state.filter, error);
	err = err ?: make_gpus(kfdprof_hsa_agent_count(hsa), error);
	return err ?: kfdprof_hsa_counters_create(hsa, context_opts, &opts, out, error);
}

static void finish(void)
{
	if (state.overlapped > 1)
		inject_warn("warning: %" PRIu64 " dispatches in all could not be run alone",
			    (uint64_t)state.overlapped);
	counter_rows_close();
	for (size_t gpu = 0; gpu < state.gpu_count; gpu++) {
		for (size_t i = 0; i < state.group_count; i++)
			kfdprof_passes_destroy(state.gpus[gpu].groups[i]);
		free(state.gpus[gpu].groups);
	}
	free(state.gpus);
	for (size_t i = 0; i < state.group_count; i++)
		name_list_free(&state.groups[i]);
	free(state.groups);
	kernel_filter_free(&state.filter);
	kfdprof_defs_destroy(state.defs);
}

const struct inject_mode inject_counters = {
	.name = "counters",
	.hsa_flags = KFDPROF_HSA_NO_CODE_IMAGES,
	.create = create,
	.finish = finish,
};
