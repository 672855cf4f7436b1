// SPDX-License-Identifier: MIT
/* The life of a rewriter. */
#include "hsa_glue/rewriter.h"

#include <kfdprof/counter_program.h>

#include "hsa_glue/context.h"

#define COUNT_WAVES_BYTES 256

static _Atomic uint64_t last_queue_id;

/* ROCr may call these until the process ends, because their queues were never destroyed. */
static TAILQ_HEAD(, kfdprof_hsa_rewriter) retired = TAILQ_HEAD_INITIALIZER(retired);

/* Returns whether `count_waves` is ready, which it never is on a GPU without counters. */
static bool prepare_count_waves(struct kh_agent *agent)
{
	struct kfdprof_buffer *buffer = &agent->count_waves_buffer;

	if (agent->count_waves.dwords)
		return true;
	if (!agent->public.gpu ||
	    (!agent->memory && kfdprof_hsa_queue_open(&agent->public, &agent->memory, NULL)))
		return false;
	if (!buffer->host && agent->memory->ops->allocate(agent->memory, KFDPROF_MEMORY_COMMANDS,
							  COUNT_WAVES_BYTES, buffer, NULL))
		return false;
	return !kfdprof_queue_counting_stream(agent->public.gpu, true, buffer, &agent->count_waves,
					      NULL);
}

static uint32_t doorbell_id(hsa_queue_t *queue)
{
	uint64_t address = 0;

	if (rocr.hsa_amd_queue_get_info)
		rocr.hsa_amd_queue_get_info(queue, KH_QUEUE_INFO_DOORBELL, &address);
	return bit_field(address, 12, 3);
}

int kh_rewriter_create(struct kh_agent *agent, hsa_queue_t *queue, bool hooked,
		       struct kfdprof_hsa_rewriter **out, struct kfdprof_error *error)
{
	struct kfdprof_hsa *hsa = agent->hsa;
	struct kfdprof_hsa_rewriter *rewriter;
	/* The hardware reads this when it maps the queue, so it cannot wait for a context. */
	int err = kh_check_owner(hsa, error)
			  ?: rocr_call(error, hsa_amd_profiling_set_profiler_enabled, queue, true);

	if (err)
		return err;
	rewriter = calloc(1, sizeof(*rewriter));
	if (!rewriter)
		return no_memory(error);
	rewriter->agent = agent;
	rewriter->queue = queue;
	rewriter->hooked = hooked;
	rewriter->doorbell_id = doorbell_id(queue);
	rewriter->references = 1;
	kh_cu_mask_init(rewriter);
	kh_throttle_init(&rewriter->throttle, queue);
	pthread_mutex_init(&rewriter->submitting, NULL);
	pthread_mutex_init(&rewriter->lock, NULL);
	pthread_cond_init(&rewriter->work, NULL);
	pthread_cond_init(&rewriter->landed, NULL);
	STAILQ_INIT(&rewriter->in_flight);
	STAILQ_INIT(&rewriter->spare);

	hold_lock(&hsa->lock);
	rewriter->must_enable_counting =
		hsa->flags & KFDPROF_HSA_COUNT_WAVES && prepare_count_waves(agent);
	rewriter->id = ++last_queue_id;
	TAILQ_INSERT_TAIL(&hsa->rewriters, rewriter, link);
	*out = rewriter;
	return 0;
}

int kfdprof_hsa_rewriter_create(const struct kfdprof_hsa_agent *agent, void *hsa_queue,
				struct kfdprof_hsa_rewriter **out, struct kfdprof_error *error)
{
	if (!agent || !hsa_queue)
		return failure(error, -EINVAL, "a rewriter needs a GPU agent and a queue");
	if (!kh_agent(agent)->hsa->inherited && kh_rewriter_find(kh_agent(agent)->hsa, hsa_queue))
		return failure(error, -EEXIST,
			       "kfdprof is loaded as a tool and rewrites this queue already");
	return kh_rewriter_create(kh_agent(agent), hsa_queue, false, out, error);
}

struct kfdprof_hsa_rewriter *kh_rewriter_find(struct kfdprof_hsa *hsa, const hsa_queue_t *queue)
{
	struct kfdprof_hsa_rewriter *rewriter;

	hold_lock(&hsa->lock);
	TAILQ_FOREACH(rewriter, &hsa->rewriters, link)
	if (queue && rewriter->queue == queue && rewriter->hooked)
		return rewriter;
	return NULL;
}

void kh_rewriter_forget_queue(struct kfdprof_hsa_rewriter *rewriter)
{
	/* Once the queue has gone, a finished kernel's last streams would never run. */
	kh_worker_flush(rewriter, NULL, 0);
	rewriter->throttle.cancelled = true;

	hold_lock(&rewriter->agent->hsa->lock);
	rewriter->queue = NULL;
}

static void drop(struct kfdprof_hsa_rewriter *rewriter)
{
	struct kfdprof_hsa *hsa = rewriter->agent->hsa;
	bool last;

	pthread_mutex_lock(&hsa->lock);
	last = !--rewriter->references;
	if (last)
		TAILQ_REMOVE(&hsa->rewriters, rewriter, link);
	pthread_mutex_unlock(&hsa->lock);
	if (!last)
		return;
	kh_worker_destroy_signals(rewriter);
	kh_throttle_free(&rewriter->throttle);
	kh_flights_free(rewriter);
	free(rewriter->output);
	free(rewriter);
}

void kfdprof_hsa_rewriter_destroy(struct kfdprof_hsa_rewriter *rewriter)
{
	if (!rewriter || rewriter->retired || rewriter->agent->hsa->inherited)
		return;
	kh_worker_stop(rewriter);
	drop(rewriter);
}

void kh_rewriters_retire(struct kfdprof_hsa *hsa)
{
	struct kfdprof_hsa_rewriter *rewriter;

	TAILQ_FOREACH(rewriter, &hsa->rewriters, link)
	{
		rewriter->throttle.cancelled = true;
		pthread_mutex_lock(&rewriter->submitting);
		rewriter->retired = true;
		pthread_mutex_unlock(&rewriter->submitting);
		kh_worker_stop(rewriter);
		kh_worker_destroy_signals(rewriter);
		kh_throttle_free(&rewriter->throttle);
	}
	TAILQ_CONCAT(&retired, &hsa->rewriters, link);
}

/* Steps through the list without keeping it locked, so that queues can come and go meanwhile. */
static struct kfdprof_hsa_rewriter *hold_next(struct kfdprof_hsa *hsa,
					      struct kfdprof_hsa_rewriter *previous)
{
	struct kfdprof_hsa_rewriter *next;

	pthread_mutex_lock(&hsa->lock);
	next = previous ? TAILQ_NEXT(previous, link) : TAILQ_FIRST(&hsa->rewriters);
	if (next)
		next->references++;
	pthread_mutex_unlock(&hsa->lock);
	if (previous)
		drop(previous);
	return next;
}

void kh_rewriters_finish_launches(struct kfdprof_hsa *hsa)
{
	struct kfdprof_hsa_rewriter *rewriter = NULL;

	while ((rewriter = hold_next(hsa, rewriter))) {
		pthread_mutex_lock(&rewriter->submitting);
		pthread_mutex_unlock(&rewriter->submitting);
	}
}

bool kh_rewriters_flush(struct kfdprof_hsa *hsa, const struct kfdprof_hsa_context *context,
			uint32_t timeout_ms)
{
	uint64_t deadline = monotonic_ns() + timeout_ms * NS_PER_MS;
	struct kfdprof_hsa_rewriter *rewriter = NULL;
	bool finished = true;

	while ((rewriter = hold_next(hsa, rewriter)))
		if (!context || kh_context_has_agent(context, &rewriter->agent->public))
			finished &= kh_worker_flush(rewriter, context, deadline);
	return finished;
}
