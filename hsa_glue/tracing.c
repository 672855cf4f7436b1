// SPDX-License-Identifier: MIT
/* Thread traces: streams around each kernel, or on a private queue from start to stop. */
#include <kfdprof/hsa_trace.h>

#include "hsa_glue/binding.h"

#define DEFAULT_WAIT_MS 10000

struct traced_agent {
	const struct kfdprof_hsa_agent *agent; /* NULL if it is not the context's */
	pthread_mutex_t lock;		       /* over the rest */
	bool failed;
	struct kfdprof_queue *queue;
	struct kfdprof_tracer *tracer;

	/* For dispatches. Choosing a target is slow, and a mask seldom changes. */
	struct kfdprof_claim *claim;
	const struct kfdprof_trace_program *program;
	struct kfdprof_queue_mask program_mask;

	/* For the whole device. */
	bool running;
	struct kfdprof_code_marker *present;
	size_t present_count, present_capacity;
};

struct tracing {
	struct kfdprof_hsa_trace_opts opts;
	struct kfdprof_trace_opts trace_opts;
	struct kfdprof_claim_opts claim_opts;
	size_t agent_count;
	struct traced_agent agents[];
};

static void give_up(const struct tracing *tracing, struct traced_agent *state,
		    const struct kfdprof_error *error)
{
	if (!state->failed && tracing->opts.failed)
		tracing->opts.failed(tracing->opts.user, state->agent, error);
	state->failed = true;
}

static int open_tracer(const struct tracing *tracing, struct traced_agent *state,
		       struct kfdprof_error *error)
{
	const struct kfdprof_hsa_agent *agent = state->agent;
	struct kfdprof_trace_opts opts = tracing->trace_opts;
	struct kfdprof_queue_mask mask;
	int err;

	if (state->tracer)
		return 0;
	if (!agent->gpu)
		return failure(error, -ENODEV, "KFD does not know this %s", agent->name);
	err = state->queue ? 0 : kfdprof_hsa_queue_open(agent, &state->queue, error);
	if (err)
		return err;
	mask = kh_allowed_cus(agent);
	opts.queue_mask = tracing->opts.whole_device ? &mask : NULL;
	return kfdprof_tracer_create(agent->gpu, state->queue, &opts, &state->tracer, error);
}

static struct kfdprof_code_marker marker_of(const struct kfdprof_hsa_code_object *code,
					    enum kfdprof_code_event event)
{
	return (struct kfdprof_code_marker){
		.id = code->id,
		.load_address = code->load_delta,
		.size = code->load_base - code->load_delta + code->load_size,
		.event = event,
	};
}

static int claim(const struct tracing *tracing, struct traced_agent *state,
		 struct kfdprof_error *error)
{
	int err;

	if (state->claim)
		return 0;
	err = kfdprof_claim_acquire(state->agent->gpu, &tracing->claim_opts, &state->claim, error);
	if (err)
		return err;
	kh_agent(state->agent)->dispatch_tracers++;
	if (tracing->opts.claimed)
		tracing->opts.claimed(tracing->opts.user, state->agent,
				      kfdprof_claim_info(state->claim));
	return 0;
}

static int choose_program(struct traced_agent *state, const struct kh_job *job,
			  struct kfdprof_error *error)
{
	struct kfdprof_queue_mask mask;
	int err = kh_job_queue_mask(job, &mask, error);

	if (err || (state->program && !memcmp(&mask, &state->program_mask, sizeof(mask))))
		return err;
	err = kfdprof_tracer_program(state->tracer, &mask, &state->program, error);
	if (!err)
		state->program_mask = mask;
	return err;
}

static int wrap_kernel(struct traced_agent *state, struct kh_job *job, struct kfdprof_error *error)
{
	const struct kfdprof_hsa_code_object *code = job->dispatch->kernel->code_object;
	struct kfdprof_code_marker marker;

	job->data = (void *)state->program;
	job->value = kfdprof_claim_info(state->claim)->caveats;
	job->before[job->before_count++] = state->program->start;
	job->after[job->after_count++] = state->program->stop;
	if (!code)
		return 0;
	marker = marker_of(code, KFDPROF_CODE_PRESENT);
	return kfdprof_tracer_marker(state->tracer, &marker, &job->before[job->before_count++],
				     error);
}

static bool begin(void *data, struct kh_job *job)
{
	struct tracing *tracing = data;
	struct traced_agent *state = &tracing->agents[job->dispatch->agent->index];
	struct kfdprof_error error;

	hold_lock(&state->lock);
	if (!state->failed &&
	    (open_tracer(tracing, state, &error) || choose_program(state, job, &error) ||
	     claim(tracing, state, &error) || wrap_kernel(state, job, &error)))
		give_up(tracing, state, &error);
	return !state->failed;
}

/* A copy, so that other threads can go on submitting while the user writes the data out. */
struct trace_copy {
	struct kfdprof_trace trace;
	struct kfdprof_se_trace ses[KFDPROF_TRACE_MAX_SES];
};

static void read_job(struct traced_agent *state, const struct kh_job *job, struct trace_copy *copy)
{
	hold_lock(&state->lock);
	copy->trace = *kfdprof_tracer_read(state->tracer, job->data);
	copy->trace.ses =
		memcpy(copy->ses, copy->trace.ses, copy->trace.se_count * sizeof(*copy->ses));
	copy->trace.caveats |= job->value;
}

static void complete(void *data, struct kh_job *job)
{
	const struct kfdprof_hsa_dispatch *dispatch = job->dispatch;
	struct tracing *tracing = data;
	struct trace_copy copy;

	if (dispatch->flags & KFDPROF_HSA_DISPATCH_ABANDONED)
		return;
	read_job(&tracing->agents[dispatch->agent->index], job, &copy);
	tracing->opts.traced(tracing->opts.user, dispatch->agent, dispatch, &copy.trace);
}

static void release(void *data)
{
	struct tracing *tracing = data;

	for (struct traced_agent *state = tracing->agents;
	     state < tracing->agents + tracing->agent_count; state++) {
		hold_lock(&state->lock);
		if (state->claim)
			kh_agent(state->agent)->dispatch_tracers--;
		kfdprof_claim_release(state->claim);
		state->claim = NULL;
		state->failed = false;
	}
}

static void destroy(void *data)
{
	struct tracing *tracing = data;

	for (struct traced_agent *state = tracing->agents;
	     state < tracing->agents + tracing->agent_count; state++) {
		kfdprof_tracer_destroy(state->tracer);
		kfdprof_hsa_queue_close(state->queue);
		free(state->present);
		pthread_mutex_destroy(&state->lock);
	}
	free(tracing);
}

static const struct kh_service dispatch_service = {
	.kind = KH_KIND_TRACING,
	.serialization = KFDPROF_HSA_SERIALIZE_WANTED,
	.release = release,
	.destroy = destroy,
	.begin = begin,
	.complete = complete,
};

static void mark_now(const struct tracing *tracing, struct traced_agent *state,
		     struct kfdprof_code_marker marker)
{
	struct kfdprof_error error;

	if (state->running && kfdprof_tracer_mark(state->tracer, &marker, &error))
		give_up(tracing, state, &error);
}

static void code_loaded(void *data, const struct kfdprof_hsa_code_object *code)
{
	struct tracing *tracing = data;
	struct traced_agent *state = &tracing->agents[code->agent->index];

	hold_lock(&state->lock);
	if (!array_reserve(state->present, state->present_capacity, state->present_count + 1))
		state->present[state->present_count++] = marker_of(code, KFDPROF_CODE_PRESENT);
	mark_now(tracing, state, marker_of(code, KFDPROF_CODE_LOADED));
}

static void code_unloading(void *data, const struct kfdprof_hsa_code_object *code)
{
	struct tracing *tracing = data;
	struct traced_agent *state = &tracing->agents[code->agent->index];

	hold_lock(&state->lock);
	for (size_t i = 0; i < state->present_count; i++)
		if (state->present[i].id == code->id)
			state->present[i] = state->present[--state->present_count];
	mark_now(tracing, state, marker_of(code, KFDPROF_CODE_UNLOADED));
}

/* A context that has stopped still traces its dispatches in flight, with the same registers. */
static int await_dispatch_tracers(const struct tracing *tracing,
				  const struct kfdprof_hsa_agent *agent,
				  struct kfdprof_error *error)
{
	uint32_t wait_ms = tracing->opts.wait_ms ?: DEFAULT_WAIT_MS;

	for (uint32_t waited = 0; kh_agent(agent)->dispatch_tracers; waited++) {
		if (waited == wait_ms || tracing->opts.claim_flags & KFDPROF_CLAIM_NO_WAIT)
			return failure(error, -EBUSY, "traced dispatches are still running on %s",
				       agent->name);
		usleep(1000);
	}
	return 0;
}

static int start_device(const struct tracing *tracing, struct traced_agent *state,
			struct kfdprof_error *error)
{
	int err = await_dispatch_tracers(tracing, state->agent, error);

	hold_lock(&state->lock);
	err = err ?: open_tracer(tracing, state, error);
	err = err ?: kfdprof_tracer_start(state->tracer, &tracing->claim_opts, error);
	if (err)
		give_up(tracing, state, error);
	state->running = !err;
	for (size_t i = 0; i < state->present_count; i++)
		mark_now(tracing, state, state->present[i]);
	return err;
}

static int start_devices(void *data, struct kfdprof_error *error)
{
	struct kfdprof_error refusal = { -ENODEV, "ROCr shows no GPU" };
	struct tracing *tracing = data;
	bool any = false;

	for (size_t i = 0; i < tracing->agent_count; i++)
		if (tracing->agents[i].agent)
			any |= !start_device(tracing, &tracing->agents[i], &refusal);
	return any ? 0 : failure(error, refusal.code, "%s", refusal.message);
}

static const struct kfdprof_trace *stop_device(const struct tracing *tracing,
					       struct traced_agent *state)
{
	const struct kfdprof_trace *trace = NULL;
	struct kfdprof_error error;

	hold_lock(&state->lock);
	if (state->running && kfdprof_tracer_stop(state->tracer, &trace, &error))
		give_up(tracing, state, &error);
	state->running = false;
	return trace;
}

static void stop_devices(void *data)
{
	struct tracing *tracing = data;

	for (size_t i = 0; i < tracing->agent_count; i++) {
		const struct kfdprof_trace *trace = stop_device(tracing, &tracing->agents[i]);

		if (trace)
			tracing->opts.traced(tracing->opts.user, tracing->agents[i].agent, NULL,
					     trace);
	}
}

static bool take_no_dispatch(void *data unused_arg, struct kh_job *job unused_arg)
{
	return false;
}

static const struct kh_service device_service = {
	.kind = KH_KIND_TRACING,
	.interception_optional = true,
	.start = start_devices,
	.stop = stop_devices,
	.release = release,
	.destroy = destroy,
	.begin = take_no_dispatch,
	.code_loaded = code_loaded,
	.code_unloading = code_unloading,
};

static int read_settings(struct tracing *tracing,
			 const struct kfdprof_hsa_context_opts *context_opts,
			 const struct kfdprof_hsa_trace_opts *opts, struct kfdprof_error *error)
{
	struct kfdprof_hsa_context_opts context;
	int err = read_opts(&tracing->opts, opts, error);

	err = err ?: read_opts(&tracing->trace_opts, tracing->opts.trace, error);
	err = err ?: read_opts(&context, context_opts, error);
	if (err)
		return err;
	if (!tracing->opts.traced)
		return failure(error, -EINVAL, "tracing needs traced()");
	if (tracing->opts.whole_device && (context.kernel_regex || context.submitted))
		return failure(error, -EINVAL,
			       "one context cannot trace both dispatches and whole devices");
	tracing->trace_opts.size = sizeof(tracing->trace_opts);
	tracing->claim_opts = (struct kfdprof_claim_opts){
		.size = sizeof(tracing->claim_opts),
		.flags = tracing->opts.claim_flags,
		.wait_ms = tracing->opts.wait_ms,
	};
	return 0;
}

int kfdprof_hsa_trace_create(struct kfdprof_hsa *hsa,
			     const struct kfdprof_hsa_context_opts *context_opts,
			     const struct kfdprof_hsa_trace_opts *opts,
			     struct kfdprof_hsa_context **out, struct kfdprof_error *error)
{
	size_t agent_count = kfdprof_hsa_agent_count(hsa);
	struct tracing *tracing =
		calloc(1, sizeof(*tracing) + agent_count * sizeof(*tracing->agents));
	const struct kh_service *service;
	int err;

	if (!tracing)
		return no_memory(error);
	tracing->agent_count = agent_count;
	for (size_t i = 0; i < agent_count; i++)
		pthread_mutex_init(&tracing->agents[i].lock, NULL);
	err = read_settings(tracing, context_opts, opts, error);
	service = tracing->opts.whole_device ? &device_service : &dispatch_service;
	err = err ?: kh_context_create(hsa, context_opts, service, tracing, out, error);
	if (err) {
		destroy(tracing);
		return err;
	}
	for (size_t i = 0; i < agent_count; i++)
		if (kh_context_has_agent(*out, kfdprof_hsa_agent_at(hsa, i)))
			tracing->agents[i].agent = kfdprof_hsa_agent_at(hsa, i);
	return 0;
}
