// SPDX-License-Identifier: MIT
/* The sampling context, and the thread that delivers its GPUs' samples. */
#include <stdatomic.h>

#include <kfdprof/claim.h>
#include <kfdprof/hsa_tool.h>

#include "hsa_glue/binding.h"
#include "hsa_glue/lock.h"
#include "hsa_glue/rewriter.h"
#include "hsa_glue/sample/source.h"

#define BATCH_SAMPLES 2048
#define MAX_BUFFER_SIZE ((size_t)512 << 20) /* ROCr gives each half no more than 256 MiB */
#define DEFAULT_FLUSH_TIMEOUT_MS 10000
#define PAUSE_NS (10 * NS_PER_MS)

struct sampled_gpu {
	struct kh_source source;
	/*
	 * A queue is locked while its dispatch opens the session, and collecting locks queues, so
	 * opening has a lock of its own. Others leave the session alone until it is `open`.
	 */
	pthread_mutex_t opening;
	atomic_bool awaits_dispatch;
};

struct sampling {
	struct kfdprof_hsa *hsa;
	struct kfdprof_hsa_context *context;
	struct kfdprof_hsa_sample_opts opts;
	struct kh_pcs_calls calls;
	void *user;
	bool every_agent;

	pthread_mutex_t lock; /* for the sources, and for delivering */
	struct kfdprof_sample scratch[BATCH_SAMPLES];

	pthread_t collector;
	pthread_mutex_t pause_lock;
	pthread_cond_t wake;
	bool stopping;

	struct sampled_gpu *end;
	struct sampled_gpu gpus[]; /* by agent; one that is not the context's stays zero */
};

static void report_failure(struct sampling *sampling, const struct kh_source *source,
			   const struct kfdprof_error *error)
{
	if (sampling->opts.failed)
		sampling->opts.failed(sampling->user, source->agent, error);
}

/* The caller has the lock. */
static int collect(struct sampling *sampling, struct kh_source *source, struct kfdprof_error *error)
{
	struct kh_records records = { 0 };
	int err = source->open ? kh_buffer_flush(source->session.buffer, &records, error) : 0;

	/* Dispatches that share a slot are told apart by their ends, so those must be in. */
	if (records.count)
		kh_rewriters_flush(sampling->hsa, sampling->context, 0);
	if (source->decoder)
		kh_source_deliver(source, records, sampling->opts.samples, sampling->user,
				  sampling->scratch, BATCH_SAMPLES);
	return err;
}

static void close_source(struct sampling *sampling, struct kh_source *source)
{
	struct kfdprof_error error;

	if (!source->open)
		return;
	kh_session_halt(&source->session);
	if (collect(sampling, source, &error) || kh_source_check_heard(source, &error))
		report_failure(sampling, source, &error);
	kh_session_close(&source->session);
	source->open = false;
}

static void collect_in_passing(struct sampling *sampling, struct kh_source *source)
{
	hold_lock(&sampling->lock);
	/* Closing tries once more, and reports. */
	if (collect(sampling, source, NULL))
		close_source(sampling, source);
}

/* Returns whether to go on. */
static bool pause_collector(struct sampling *sampling)
{
	hold_lock(&sampling->pause_lock);
	if (!sampling->stopping)
		kh_wait_until(&sampling->wake, &sampling->pause_lock, monotonic_ns() + PAUSE_NS);
	return !sampling->stopping;
}

static void *run_collector(void *data)
{
	struct sampling *sampling = data;

	pthread_setname_np(pthread_self(), "kfdprof-sample");
	while (pause_collector(sampling))
		for (struct sampled_gpu *gpu = sampling->gpus; gpu < sampling->end; gpu++)
			collect_in_passing(sampling, &gpu->source);
	return NULL;
}

static void stop_collector(struct sampling *sampling)
{
	pthread_mutex_lock(&sampling->pause_lock);
	sampling->stopping = true;
	pthread_cond_signal(&sampling->wake);
	pthread_mutex_unlock(&sampling->pause_lock);
	pthread_join(sampling->collector, NULL);
}

static int start_collector(struct sampling *sampling, struct kfdprof_error *error)
{
	int err;

	sampling->stopping = false;
	err = kh_start_thread(&sampling->collector, run_collector, sampling);
	return err ? failure(error, err, "cannot start a thread: %s", strerror(-err)) : 0;
}

static int open_sources(struct sampling *sampling, struct kfdprof_error *error)
{
	bool lazy =
		sampling->opts.on_first_dispatch && !kfdprof_hsa_intercepting(sampling->hsa, NULL);
	struct kfdprof_error cause = { -ENODEV, "ROCr shows no GPU" };
	bool any = false;

	hold_lock(&sampling->lock);
	for (struct sampled_gpu *gpu = sampling->gpus; gpu < sampling->end; gpu++) {
		if (!gpu->source.agent)
			continue;
		gpu->awaits_dispatch = lazy;
		if (lazy ||
		    !kh_source_open(&gpu->source, &sampling->calls, &sampling->opts, &cause)) {
			any = true;
		} else if (!sampling->every_agent || cause.code != -EOPNOTSUPP) {
			any = false;
			break;
		}
	}
	return any ? 0 : failure(error, cause.code, "%s", cause.message);
}

static void close_sources(struct sampling *sampling)
{
	hold_lock(&sampling->lock);
	for (struct sampled_gpu *gpu = sampling->gpus; gpu < sampling->end; gpu++) {
		pthread_mutex_lock(&gpu->opening);
		gpu->awaits_dispatch = false;
		pthread_mutex_unlock(&gpu->opening);
		close_source(sampling, &gpu->source);
	}
}

static int start(void *data, struct kfdprof_error *error)
{
	int err = open_sources(data, error) ?: start_collector(data, error);

	if (err)
		close_sources(data);
	return err;
}

static void stop(void *data)
{
	stop_collector(data);
	close_sources(data);
}

static int flush(void *data, struct kfdprof_error *error)
{
	struct sampling *sampling = data;
	int err = 0;

	hold_lock(&sampling->lock);
	for (struct sampled_gpu *gpu = sampling->gpus; gpu < sampling->end; gpu++)
		err = collect(sampling, &gpu->source, err ? NULL : error) ?: err;
	return err;
}

static void destroy(void *data)
{
	struct sampling *sampling = data;

	for (struct sampled_gpu *gpu = sampling->gpus; gpu < sampling->end; gpu++) {
		kh_source_release(&gpu->source);
		pthread_mutex_destroy(&gpu->opening);
	}
	pthread_cond_destroy(&sampling->wake);
	pthread_mutex_destroy(&sampling->pause_lock);
	pthread_mutex_destroy(&sampling->lock);
	free(sampling);
}

static struct sampled_gpu *gpu_of(void *data, const struct kfdprof_hsa_agent *agent)
{
	return &((struct sampling *)data)->gpus[agent->index];
}

static bool begin(void *data, struct kh_job *job)
{
	struct sampled_gpu *gpu = gpu_of(data, job->dispatch->agent);
	struct sampling *sampling = data;
	struct kfdprof_error error;

	if (likely(!gpu->awaits_dispatch))
		return true;

	hold_lock(&gpu->opening);
	if (gpu->awaits_dispatch &&
	    kh_source_open(&gpu->source, &sampling->calls, &sampling->opts, &error))
		report_failure(sampling, &gpu->source, &error);
	gpu->awaits_dispatch = false;
	return true;
}

static void placed(void *data, struct kh_job *job)
{
	kh_source_note_placed(&gpu_of(data, job->dispatch->agent)->source, job);
}

static void complete(void *data, struct kh_job *job)
{
	kh_source_note_ended(&gpu_of(data, job->dispatch->agent)->source, job);
}

static void code_loaded(void *data, const struct kfdprof_hsa_code_object *code)
{
	const struct kfdprof_sample_code range = { code->id, code->load_base, code->load_size,
						   code->load_delta };
	struct kh_source *source = &gpu_of(data, code->agent)->source;
	struct sampling *sampling = data;
	struct kfdprof_error error;

	hold_lock(&sampling->lock);
	if (source->decoder && code->load_size &&
	    kfdprof_sample_decoder_add_code(source->decoder, &range, &error))
		report_failure(sampling, source, &error);
}

/* The next code object may get the same addresses. */
static void code_unloading(void *data, const struct kfdprof_hsa_code_object *code)
{
	struct kh_source *source = &gpu_of(data, code->agent)->source;
	struct sampling *sampling = data;

	collect_in_passing(sampling, source);

	hold_lock(&sampling->lock);
	if (source->decoder)
		kfdprof_sample_decoder_remove_code(source->decoder, code->id);
}

static const struct kh_service service = {
	.kind = KH_KIND_SAMPLING,
	.interception_optional = true,
	.start = start,
	.stop = stop,
	.destroy = destroy,
	.flush = flush,
	.begin = begin,
	.placed = placed,
	.complete = complete,
	.code_loaded = code_loaded,
	.code_unloading = code_unloading,
};

static int configure(struct sampling *sampling, const struct kfdprof_hsa_context_opts *theirs,
		     const struct kfdprof_hsa_sample_opts *their_opts, struct kfdprof_error *error)
{
	struct kfdprof_hsa_sample_opts *opts = &sampling->opts;
	struct kfdprof_hsa_context_opts context;
	int err = read_opts(&context, theirs, error) ?: read_opts(opts, their_opts, error);

	if (err)
		return err;
	opts->method = opts->method ?: KFDPROF_SAMPLE_HOST_TRAP;
	opts->flush_timeout_ms = opts->flush_timeout_ms ?: DEFAULT_FLUSH_TIMEOUT_MS;
	if (opts->method > KFDPROF_SAMPLE_STOCHASTIC)
		return failure(error, -EINVAL, "there is no sampling method %u", opts->method);
	if (opts->buffer_size > MAX_BUFFER_SIZE)
		return failure(error, -EINVAL, "the sample buffer may have at most %zu bytes",
			       MAX_BUFFER_SIZE);
	if (context.kernel_regex)
		return failure(
			error, -EINVAL,
			"the GPU samples every kernel: filter the samples, not the dispatches");
	sampling->user = context.user;
	sampling->every_agent = !context.agent_count;
	return kh_pcs_find(sampling->hsa, opts->method, &sampling->calls, error);
}

static int add_sources(struct sampling *sampling, struct kfdprof_error *error)
{
	for (size_t i = 0; sampling->gpus + i < sampling->end; i++) {
		const struct kfdprof_hsa_agent *agent = kfdprof_hsa_agent_at(sampling->hsa, i);

		if (kh_context_has_agent(sampling->context, agent) &&
		    kh_source_init(&sampling->gpus[i].source, agent, sampling->opts.method))
			return no_memory(error);
	}
	return 0;
}

int kfdprof_hsa_sample_create(struct kfdprof_hsa *hsa,
			      const struct kfdprof_hsa_context_opts *context_opts,
			      const struct kfdprof_hsa_sample_opts *opts,
			      struct kfdprof_hsa_context **out, struct kfdprof_error *error)
{
	size_t count = kfdprof_hsa_agent_count(hsa);
	struct sampling *sampling = calloc(1, sizeof(*sampling) + count * sizeof(*sampling->gpus));
	int err;

	if (!sampling)
		return no_memory(error);
	sampling->hsa = hsa;
	sampling->end = sampling->gpus + count;
	pthread_mutex_init(&sampling->lock, NULL);
	pthread_mutex_init(&sampling->pause_lock, NULL);
	pthread_cond_init(&sampling->wake, NULL);
	for (struct sampled_gpu *gpu = sampling->gpus; gpu < sampling->end; gpu++)
		pthread_mutex_init(&gpu->opening, NULL);
	err = kh_check_owner(hsa, error) ?: configure(sampling, context_opts, opts, error);
	if (!err)
		err = kh_context_create(hsa, context_opts, &service, sampling, &sampling->context,
					error);
	if (err) {
		destroy(sampling);
		return err;
	}
	err = add_sources(sampling, error);
	if (err)
		kfdprof_hsa_context_destroy(sampling->context);
	else
		*out = sampling->context;
	return err;
}

int kfdprof_hsa_sample_status(struct kfdprof_hsa_context *context,
			      const struct kfdprof_hsa_agent *agent,
			      struct kfdprof_hsa_sample_status *status, struct kfdprof_error *error)
{
	struct sampling *sampling = kh_context_data(context, &service);
	const struct kh_source *source;
	int err;

	if (!sampling || !kh_context_has_agent(context, agent))
		return failure(error, -EINVAL, "the context does not sample agent %u",
			       agent->index);
	err = kh_check_owner(sampling->hsa, error);
	if (err)
		return err;
	source = &gpu_of(sampling, agent)->source;

	hold_lock(&sampling->lock);
	*status = (struct kfdprof_hsa_sample_status){
		.interval = source->interval,
		.running = source->open,
	};
	if (source->decoder)
		status->totals = *kfdprof_sample_decoder_totals(source->decoder);
	if (status->totals.lost)
		status->caveats = KFDPROF_CAVEAT_SAMPLES_LOST;
	return 0;
}
