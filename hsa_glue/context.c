// SPDX-License-Identifier: MIT
#include "hsa_glue/context.h"

#include "hsa_glue/code.h"
#include "hsa_glue/rewriter.h"

#define DEFAULT_SERIALIZATION_TIMEOUT_MS 10000

static const struct {
	const char *name;
	unsigned int excludes; /* besides its own kind */
} kinds[KH_KINDS] = {
	[KH_KIND_PLAIN] = { "plain", 0 },
	/* Counting turns off the clock gating that sampling relies on. */
	[KH_KIND_SAMPLING] = { "sampling", 1 << KH_KIND_COUNTING },
	[KH_KIND_COUNTING] = { "counting", 1 << KH_KIND_SAMPLING },
	[KH_KIND_TRACING] = { "tracing", 0 },
};

static int choose_agents(struct kfdprof_hsa_context *context, struct kfdprof_error *error)
{
	const struct kfdprof_hsa_context_opts *opts = &context->opts;

	memset(context->has_agent, !opts->agent_count, context->hsa->agent_count);
	for (size_t i = 0; i < opts->agent_count; i++) {
		const struct kfdprof_hsa_agent *agent = opts->agents ? opts->agents[i] : NULL;

		if (!agent || kfdprof_hsa_agent_at(context->hsa, agent->index) != agent)
			return failure(error, -EINVAL,
				       "agent %zu of the context is not one of ROCr's", i);
		context->has_agent[agent->index] = true;
	}
	return 0;
}

static int compile_filter(struct kfdprof_hsa_context *context, struct kfdprof_error *error)
{
	const char *text = context->opts.kernel_regex;
	char why[128];
	int code;

	if (!text)
		return 0;
	code = regcomp(&context->regex, text, REG_EXTENDED | REG_NOSUB);
	context->has_regex = !code;
	if (!code)
		return 0;
	regerror(code, &context->regex, why, sizeof(why));
	return failure(error, -EINVAL, "bad kernel expression '%.200s': %s", text, why);
}

static int configure(struct kfdprof_hsa_context *context,
		     const struct kfdprof_hsa_context_opts *theirs, struct kfdprof_error *error)
{
	struct kfdprof_hsa_context_opts *opts = &context->opts;
	int err = read_opts(opts, theirs, error);

	if (err)
		return err;
	if (opts->serialization > KFDPROF_HSA_SERIALIZE_ALL)
		return failure(error, -EINVAL, "unknown serialization %u", opts->serialization);
	opts->serialization = MAX(opts->serialization, context->service->serialization);
	if (!opts->serialization_timeout_ms)
		opts->serialization_timeout_ms = DEFAULT_SERIALIZATION_TIMEOUT_MS;
	err = choose_agents(context, error) ?: compile_filter(context, error);
	opts->agents = NULL;
	opts->kernel_regex = NULL;
	return err;
}

int kh_context_create(struct kfdprof_hsa *hsa, const struct kfdprof_hsa_context_opts *opts,
		      const struct kh_service *service, void *data,
		      struct kfdprof_hsa_context **out, struct kfdprof_error *error)
{
	struct kfdprof_hsa_context *context;
	int err = kh_check_owner(hsa, error);

	if (err)
		return err;
	context = calloc(1, sizeof(*context) + hsa->agent_count * sizeof(bool));
	if (!context)
		return no_memory(error);
	context->hsa = hsa;
	context->service = service;
	context->data = data;
	err = configure(context, opts, error);
	if (err) {
		free(context);
		return err;
	}
	pthread_mutex_init(&context->lifecycle, NULL);
	pthread_rwlock_init(&context->callbacks, NULL);
	*out = context;
	return 0;
}

int kfdprof_hsa_context_create(struct kfdprof_hsa *hsa, const struct kfdprof_hsa_context_opts *opts,
			       struct kfdprof_hsa_context **out, struct kfdprof_error *error)
{
	static const struct kh_service plain = { .kind = KH_KIND_PLAIN };

	return kh_context_create(hsa, opts, &plain, NULL, out, error);
}

static void free_context(struct kfdprof_hsa_context *context)
{
	if (context->service->destroy)
		context->service->destroy(context->data);
	if (context->has_regex)
		regfree(&context->regex);
	pthread_rwlock_destroy(&context->callbacks);
	pthread_mutex_destroy(&context->lifecycle);
	free(context);
}

void *kh_context_data(const struct kfdprof_hsa_context *context, const struct kh_service *service)
{
	return context->service == service ? context->data : NULL;
}

bool kh_context_has_agent(const struct kfdprof_hsa_context *context,
			  const struct kfdprof_hsa_agent *agent)
{
	return context->has_agent[agent->index];
}

bool kh_context_matches(const struct kfdprof_hsa_context *context,
			const struct kfdprof_hsa_kernel *kernel)
{
	return !context->has_regex || !regexec(&context->regex, kernel->name, 0, NULL, 0) ||
	       !regexec(&context->regex, kernel->symbol, 0, NULL, 0);
}

static int check_conflicts(const struct kfdprof_hsa_context *context, struct kfdprof_error *error)
{
	enum kh_kind ours = context->service->kind;

	for (size_t i = 0; i < context->hsa->agent_count; i++) {
		const struct kh_agent *agent = &context->hsa->agents[i];

		if (!context->has_agent[i])
			continue;
		for_each_set_bit(kind, kinds[ours].excludes | BIT(ours))
			if (agent->contexts[kind])
				return failure(error, -EBUSY,
					       "a %s context cannot start on agent %zu (%s): a %s "
					       "context is running there",
					       kinds[ours].name, i, agent->public.name,
					       kinds[kind].name);
	}
	return 0;
}

static void set_on_agents(const struct kfdprof_hsa_context *context,
			  struct kfdprof_hsa_context *value)
{
	for (size_t i = 0; i < context->hsa->agent_count; i++) {
		struct kh_agent *agent = &context->hsa->agents[i];

		if (!context->has_agent[i])
			continue;
		hold_lock(&agent->lock);
		agent->contexts[context->service->kind] = value;
	}
}

/* Takes its agents all at once or not at all. Dispatches ignore it until it is `running`. */
static int reserve_agents(struct kfdprof_hsa_context *context, struct kfdprof_error *error)
{
	int err;

	hold_lock(&context->hsa->lock);
	err = check_conflicts(context, error);
	if (!err)
		set_on_agents(context, context);
	return err;
}

static void leave_agents(struct kfdprof_hsa_context *context)
{
	hold_lock(&context->hsa->lock);
	set_on_agents(context, NULL);
}

static void release_if_idle(struct kfdprof_hsa_context *context)
{
	if (context->holds || !context->acquired)
		return;
	context->acquired = false;
	if (context->service->release)
		context->service->release(context->data);
}

static int start_service(struct kfdprof_hsa_context *context, struct kfdprof_error *error)
{
	const struct kh_service *service = context->service;

	if (!context->acquired && service->acquire) {
		int err = service->acquire(context->data, error);

		if (err)
			return err;
	}
	context->acquired = true;
	if (!context->listens)
		kh_code_listen(context);
	context->listens = true;
	return service->start ? service->start(context->data, error) : 0;
}

int kfdprof_hsa_context_start(struct kfdprof_hsa_context *context, struct kfdprof_error *error)
{
	int err = context->service->interception_optional
			  ? kh_check_owner(context->hsa, error)
			  : kfdprof_hsa_intercepting(context->hsa, error);

	if (err)
		return err;

	hold_lock(&context->lifecycle);
	if (context->running)
		return 0;
	err = reserve_agents(context, error);
	if (err)
		return err;
	err = start_service(context, error);
	if (err) {
		leave_agents(context);
		release_if_idle(context);
		return err;
	}
	context->holds++;
	context->running = true;
	kh_epoch++;
	return 0;
}

void kfdprof_hsa_context_stop(struct kfdprof_hsa_context *context)
{
	if (context->hsa->inherited)
		return;

	hold_lock(&context->lifecycle);
	if (!context->running)
		return;
	context->running = false;
	kh_epoch++;
	if (context->service->stop)
		context->service->stop(context->data);
	leave_agents(context);
	context->holds--;
	release_if_idle(context);
}

bool kh_contexts_hold(struct kh_agent *agent, struct kfdprof_hsa_context *contexts[KH_KINDS])
{
	bool any = false;

	hold_lock(&agent->lock);
	for (enum kh_kind kind = 0; kind < KH_KINDS; kind++) {
		struct kfdprof_hsa_context *context = agent->contexts[kind];

		contexts[kind] = context && context->running ? context : NULL;
		if (contexts[kind]) {
			context->holds++;
			any = true;
		}
	}
	return any;
}

void kh_context_drop(struct kfdprof_hsa_context *context)
{
	unsigned long holds = context->holds;
	bool gone;

	while (holds > 1)
		if (atomic_compare_exchange_weak(&context->holds, &holds, holds - 1))
			return;

	pthread_mutex_lock(&context->lifecycle);
	gone = !--context->holds && context->ownerless;
	release_if_idle(context);
	pthread_mutex_unlock(&context->lifecycle);
	if (gone)
		free_context(context);
}

int kfdprof_hsa_context_flush(struct kfdprof_hsa_context *context, uint32_t timeout_ms,
			      struct kfdprof_error *error)
{
	unsigned long missed;
	bool finished;
	int err = kh_check_owner(context->hsa, error);

	if (err)
		return err;
	if (kh_inside_rewriter)
		return failure(error, -EDEADLK, "a dispatch callback cannot wait for completions");
	/* A dispatch taken just before a stop may not be in flight yet. */
	kh_rewriters_finish_launches(context->hsa);
	finished = kh_rewriters_flush(context->hsa, context, timeout_ms);
	err = context->service->flush ? context->service->flush(context->data, error) : 0;
	if (err)
		return err;
	missed = atomic_exchange(&context->missed, 0);
	if (missed)
		return failure(
			error, -ENOMEM,
			"%lu dispatches ran unwatched for lack of memory, signals or threads",
			missed);
	if (!finished)
		return failure(error, -ETIMEDOUT, "dispatches are still in flight after %u ms",
			       timeout_ms);
	return 0;
}

void kfdprof_hsa_context_destroy(struct kfdprof_hsa_context *context)
{
	bool gone;

	if (!context || context->hsa->inherited)
		return;
	kfdprof_hsa_context_stop(context);
	kfdprof_hsa_context_flush(context, 0, NULL);
	kh_context_silence(context);

	pthread_mutex_lock(&context->lifecycle);
	if (context->listens)
		kh_code_stop_listening(context);
	context->ownerless = true;
	gone = !context->holds;
	pthread_mutex_unlock(&context->lifecycle);
	if (gone)
		free_context(context);
}

unsigned int kfdprof_hsa_serializers(const struct kfdprof_hsa_agent *agent)
{
	struct kh_agent *state = kh_agent(agent);
	unsigned int count = 0;

	if (state->hsa->inherited)
		return 0;

	hold_lock(&state->lock);
	for (enum kh_kind kind = 0; kind < KH_KINDS; kind++) {
		const struct kfdprof_hsa_context *context = state->contexts[kind];

		count += context && context->running && context->opts.serialization;
	}
	return count;
}
