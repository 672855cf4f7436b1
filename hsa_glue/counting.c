// SPDX-License-Identifier: MIT
/* Dispatch counting: a start stream before each kernel, and a read and stop after it. */
#include <kfdprof/hsa_counters.h>

#include "common/api.h"
#include "hsa_glue/lock.h"
#include "hsa_glue/service.h"

/* Kernels are serialized, so one set of buffers for each pass serves all of an agent's queues. */
struct buffers {
	const struct kfdprof_pass *pass;
	struct kfdprof_readout *readout;
};

struct counted_agent {
	const struct kfdprof_hsa_agent *agent; /* NULL if it is not the context's */
	struct kfdprof_passes *passes;	       /* of the names in the options */
	struct kfdprof_error unplanned;	       /* why there are none */

	pthread_mutex_t preparing;
	bool failed;
	struct kfdprof_claim *claim;
	struct kfdprof_queue *queue;
	struct buffers *buffers;
	size_t buffer_count, buffer_capacity;

	pthread_mutex_t reading; /* for kernels that overlap after a time-out */
};

struct counting {
	struct kfdprof_hsa_counters_opts opts;
	size_t agent_count;
	struct counted_agent agents[];
};

static int claim(const struct counting *counting, struct counted_agent *state,
		 struct kfdprof_error *error)
{
	const struct kfdprof_hsa_counters_opts *opts = &counting->opts;
	const struct kfdprof_claim_opts claim_opts = {
		.size = sizeof(claim_opts),
		.flags = opts->claim_flags | KFDPROF_CLAIM_COUNTERS,
		.wait_ms = opts->wait_ms,
	};
	int err;

	if (state->claim)
		return 0;
	err = kfdprof_claim_acquire(state->agent->gpu, &claim_opts, &state->claim, error);
	if (!err && opts->claimed)
		opts->claimed(opts->user, state->agent, kfdprof_claim_info(state->claim));
	return err;
}

static int find_readout(struct counted_agent *state, const struct kfdprof_pass *pass,
			struct kfdprof_readout **out, struct kfdprof_error *error)
{
	int err;

	for (size_t i = 0; i < state->buffer_count; i++) {
		if (state->buffers[i].pass == pass) {
			*out = state->buffers[i].readout;
			return 0;
		}
	}
	if (kfdprof_gpu_info(pass->gpu)->node != kfdprof_gpu_info(state->agent->gpu)->node)
		return failure(error, -EINVAL, "the chosen pass was made for another GPU");
	if (array_reserve(state->buffers, state->buffer_capacity, state->buffer_count + 1))
		return no_memory(error);
	err = state->queue ? 0 : kfdprof_hsa_queue_open(state->agent, &state->queue, error);
	err = err ?: kfdprof_readout_create(pass, state->queue, out, error);
	if (!err)
		state->buffers[state->buffer_count++] = (struct buffers){ pass, *out };
	return err;
}

/* With `preparing` held. Returns false. */
static bool give_up(const struct counting *counting, struct counted_agent *state,
		    const struct kfdprof_error *error)
{
	state->failed = true;
	if (counting->opts.failed)
		counting->opts.failed(counting->opts.user, state->agent, error);
	return false;
}

static bool begin(void *data, struct kh_job *job)
{
	struct counting *counting = data;
	const struct kfdprof_hsa_counters_opts *opts = &counting->opts;
	struct counted_agent *state = &counting->agents[job->dispatch->agent->index];
	const struct kfdprof_counter_streams *streams;
	const struct kfdprof_pass *pass;
	struct kfdprof_readout *readout;
	struct kfdprof_error error;

	hold_lock(&state->preparing);
	if (state->failed)
		return false;
	if (state->unplanned.code)
		return give_up(counting, state, &state->unplanned);
	pass = opts->choose ? opts->choose(opts->user, job->dispatch)
			    : kfdprof_passes_at(state->passes, 0);
	if (!pass)
		return false;
	if (claim(counting, state, &error) || find_readout(state, pass, &readout, &error))
		return give_up(counting, state, &error);
	streams = kfdprof_readout_streams(readout);
	job->before[job->before_count++] = streams->start;
	job->after[job->after_count++] = streams->finish;
	job->data = readout;
	job->value = kfdprof_claim_info(state->claim)->caveats;
	return true;
}

static void complete(void *data, struct kh_job *job)
{
	struct counting *counting = data;
	struct kfdprof_reading reading;

	if (job->dispatch->flags & KFDPROF_HSA_DISPATCH_ABANDONED)
		return;

	hold_lock(&counting->agents[job->dispatch->agent->index].reading);
	reading = *kfdprof_readout_evaluate(job->data);
	reading.caveats |= job->value;
	if (job->dispatch->end_ns - job->dispatch->start_ns > reading.pass->wrap_ns)
		reading.caveats |= KFDPROF_CAVEAT_MAY_HAVE_WRAPPED;
	counting->opts.counted(counting->opts.user, job->dispatch, &reading);
}

static int restart_agent(const struct counting *counting, struct counted_agent *state,
			 struct kfdprof_error *error)
{
	hold_lock(&state->preparing);
	state->failed = false;
	return counting->opts.claim_at_start && state->agent && !state->unplanned.code
		       ? claim(counting, state, error)
		       : 0;
}

static int start(void *data, struct kfdprof_error *error)
{
	struct counting *counting = data;
	int err = 0;

	for (size_t i = 0; !err && i < counting->agent_count; i++)
		err = restart_agent(counting, &counting->agents[i], error);
	return err;
}

static void release(void *data)
{
	struct counting *counting = data;

	for (size_t i = 0; i < counting->agent_count; i++) {
		kfdprof_claim_release(counting->agents[i].claim);
		counting->agents[i].claim = NULL;
	}
}

static void destroy(void *data)
{
	struct counting *counting = data;

	for (size_t i = 0; i < counting->agent_count; i++) {
		struct counted_agent *state = &counting->agents[i];

		for (size_t j = 0; j < state->buffer_count; j++)
			kfdprof_readout_destroy(state->buffers[j].readout);
		free(state->buffers);
		kfdprof_hsa_queue_close(state->queue);
		kfdprof_passes_destroy(state->passes);
		pthread_mutex_destroy(&state->preparing);
		pthread_mutex_destroy(&state->reading);
	}
	free(counting);
}

static const struct kh_service service = {
	.kind = KH_KIND_COUNTING,
	/* A kernel that is not counted would still add to the counts of one that is. */
	.serialization = KFDPROF_HSA_SERIALIZE_ALL,
	.start = start,
	.release = release,
	.destroy = destroy,
	.begin = begin,
	.complete = complete,
};

static int plan_agent(const struct kfdprof_hsa_counters_opts *opts, struct counted_agent *state)
{
	struct kfdprof_error *error = &state->unplanned;
	int err;

	if (!state->agent->gpu)
		return failure(error, -ENODEV, "KFD does not know this %s", state->agent->name);
	if (opts->choose)
		return 0;
	err = kfdprof_passes_create(state->agent->gpu, opts->defs, opts->names, opts->name_count,
				    &state->passes, error);
	if (!err && kfdprof_passes_count(state->passes) > 1)
		err = failure(error, -E2BIG, "these counters need %zu passes on %s",
			      kfdprof_passes_count(state->passes), state->agent->name);
	return err;
}

static int plan_agents(struct counting *counting, const struct kfdprof_hsa *hsa,
		       const struct kfdprof_hsa_context *context, struct kfdprof_error *error)
{
	static const struct kfdprof_error no_gpu = { -ENODEV, "ROCr shows no GPU" };
	const struct kfdprof_error *refusal = &no_gpu;
	bool any = false;

	for (size_t i = 0; i < counting->agent_count; i++) {
		struct counted_agent *state = &counting->agents[i];

		if (!kh_context_has_agent(context, kfdprof_hsa_agent_at(hsa, i)))
			continue;
		state->agent = kfdprof_hsa_agent_at(hsa, i);
		if (!plan_agent(&counting->opts, state))
			any = true;
		else if (refusal->code == -ENODEV || refusal->code == -EOPNOTSUPP)
			refusal = &state->unplanned;
	}
	return any ? 0 : failure(error, refusal->code, "%s", refusal->message);
}

int kfdprof_hsa_counters_create(struct kfdprof_hsa *hsa,
				const struct kfdprof_hsa_context_opts *context_opts,
				const struct kfdprof_hsa_counters_opts *opts,
				struct kfdprof_hsa_context **out, struct kfdprof_error *error)
{
	size_t agent_count = kfdprof_hsa_agent_count(hsa);
	struct kfdprof_hsa_counters_opts ours;
	struct kfdprof_hsa_context *context;
	struct counting *counting;
	int err = read_opts(&ours, opts, error);

	if (err)
		return err;
	if (!ours.counted || !ours.choose == !(ours.defs && ours.names))
		return failure(error, -EINVAL,
			       "counting needs counted(), and either defs and names or choose()");
	counting = calloc(1, sizeof(*counting) + agent_count * sizeof(*counting->agents));
	if (!counting)
		return no_memory(error);
	counting->opts = ours;
	counting->agent_count = agent_count;
	for (size_t i = 0; i < agent_count; i++) {
		pthread_mutex_init(&counting->agents[i].preparing, NULL);
		pthread_mutex_init(&counting->agents[i].reading, NULL);
	}
	err = kh_context_create(hsa, context_opts, &service, counting, &context, error);
	if (err) {
		destroy(counting);
		return err;
	}
	err = plan_agents(counting, hsa, context, error);
	if (err)
		kfdprof_hsa_context_destroy(context);
	else
		*out = context;
	return err;
}
