// SPDX-License-Identifier: MIT
#include "tools/kfdprof/decode/decoded.h"

#include <pthread.h>
#include <sched.h>

#define MAX_THREADS 32
/* How far decoding may run ahead of the trace whose turn it is, beyond one trace for each thread.
 */
#define MAX_TRACES_AHEAD 128
#define MAX_BYTES_AHEAD (32 << 20)

struct job {
	struct decoded decoded;
	unsigned int keep;
	bool done;
};

struct pool {
	const struct decode_plan *plan;
	struct job *jobs;
	size_t count, started, taken;
	uint64_t bytes_ahead;
	unsigned int threads;
	pthread_mutex_t lock;
	pthread_cond_t changed;
};

static struct kept_wave *kept(struct job *job, const struct kfdprof_att_wave *wave)
{
	while (job->decoded.waves.count <= wave->index)
		*list_add(&job->decoded.waves) = (struct kept_wave){};
	return &job->decoded.waves.items[wave->index];
}

static int keep_insts(void *job, struct kfdprof_att_wave *wave,
		      const struct kfdprof_att_inst *insts, size_t count)
{
	struct kept_wave *ours = kept(job, wave);

	memcpy(list_grow(&ours->insts, count), insts, count * sizeof(*insts));
	return 0;
}

static int keep_wait(void *job, struct kfdprof_att_wave *wave, const struct kfdprof_att_wait *wait)
{
	struct kept_wave *ours = kept(job, wave);

	*list_add(&ours->waits) = (struct kept_wait){ *wait->inst, wait->counter,
						      ours->released.count, wait->released_count };
	memcpy(list_grow(&ours->released, wait->released_count), wait->released,
	       wait->released_count * sizeof(*wait->released));
	return 0;
}

static int keep_wave(void *user, struct kfdprof_att_wave *wave)
{
	struct job *job = user;
	struct kept_wave *ours;

	if (wave->problems & BIT(KFDPROF_ATT_NO_CODE) && !wave->entry.code && wave->entry.address)
		job->decoded.missing_code = wave->entry;
	if (!(job->keep & KEEP_WAVES))
		return 0;
	ours = kept(job, wave);
	ours->wave = *wave;
	if (wave->timeline_count)
		memcpy(list_grow(&ours->timeline, wave->timeline_count), wave->timeline,
		       wave->timeline_count * sizeof(*wave->timeline));
	return 0;
}

static int keep_occupancy(void *user, const struct kfdprof_att_occupancy *events, size_t count)
{
	struct job *job = user;

	memcpy(list_grow(&job->decoded.occupancy, count), events, count * sizeof(*events));
	return 0;
}

static const struct kfdprof_code *find_code(void *job, uint64_t id)
{
	return inputs_find_code(((struct job *)job)->decoded.file, id);
}

static int compare_waves(const void *left, const void *right)
{
	const struct kfdprof_att_wave *a = left, *b = right;
	int places = (a->cu - b->cu) ?: (a->simd - b->simd) ?: (a->slot - b->slot);

	return compare_values(a->begin, b->begin) ?: places ?: compare_values(a->index, b->index);
}

/* rocprofv3 lists the waves that were already running first, the last found at the top. */
static void put_assumed_starts_first(struct decoded *decoded)
{
	list_of(struct kfdprof_att_occupancy) assumed = {};
	struct kfdprof_att_occupancy *events = decoded->occupancy.items;

	for (size_t i = decoded->occupancy.count; i--;) {
		if (events[i].assumed)
			*list_add(&assumed) = events[i];
		else
			events[i + assumed.count] = events[i];
	}
	if (assumed.count)
		memcpy(events, assumed.items, assumed.count * sizeof(*events));
	free(assumed.items);
}

static void run_job(const struct inputs *inputs, struct job *job)
{
	struct decoded *decoded = &job->decoded;
	struct kfdprof_decoder_opts opts = {
		.size = sizeof(opts),
		.user = job,
		.insts = job->keep & KEEP_INSTS ? keep_insts : NULL,
		.wait = job->keep & KEEP_WAITS ? keep_wait : NULL,
		.wave = keep_wave,
		.occupancy = job->keep & KEEP_OCCUPANCY ? keep_occupancy : NULL,
		.find_code = decoded->file->folder->code.count ? find_code : NULL,
		.timelines = job->keep & KEEP_TIMELINES,
	};

	if (kfdprof_decoder_create(&opts, &decoded->decoder, &decoded->error) ||
	    inputs_give_code(inputs, decoded->file, decoded->decoder, &decoded->error) ||
	    kfdprof_decoder_read(decoded->decoder, decoded->file->path, &decoded->error))
		return;
	decoded->summary = kfdprof_decoder_summary(decoded->decoder);
	decoded->se = decoded->file->se;
	if (decoded->se == UNNUMBERED)
		decoded->se = MAX(decoded->summary->se, 0);
	list_sort(&decoded->waves, compare_waves);
	put_assumed_starts_first(decoded);
}

static void free_decoded(struct decoded *decoded)
{
	list_for_each(wave, &decoded->waves) {
		free(wave->insts.items);
		free(wave->waits.items);
		free(wave->released.items);
		free(wave->timeline.items);
	}
	free(decoded->waves.items);
	free(decoded->occupancy.items);
	kfdprof_decoder_destroy(decoded->decoder);
}

/* Only kept records make a finished job large. */
static uint64_t weight(const struct job *job)
{
	return job->keep ? job->decoded.file->size : 0;
}

/* With the lock held: runs the next job if it may start. */
static bool try_job(struct pool *pool)
{
	size_t ahead = pool->started - pool->taken;
	struct job *job = &pool->jobs[pool->started];

	if (pool->started == pool->count || ahead >= MAX_TRACES_AHEAD ||
	    (ahead >= pool->threads && pool->bytes_ahead > MAX_BYTES_AHEAD))
		return false;
	pool->started++;
	pool->bytes_ahead += weight(job);
	pthread_mutex_unlock(&pool->lock);
	run_job(pool->plan->inputs, job);
	pthread_mutex_lock(&pool->lock);
	job->done = true;
	pthread_cond_broadcast(&pool->changed);
	return true;
}

static void *work(void *argument)
{
	struct pool *pool = argument;

	pthread_mutex_lock(&pool->lock);
	while (pool->started < pool->count)
		if (!try_job(pool))
			pthread_cond_wait(&pool->changed, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* The caller's thread decodes too whenever there is nothing to take. */
static void take_next(struct pool *pool)
{
	struct job *job = &pool->jobs[pool->taken];

	pthread_mutex_lock(&pool->lock);
	while (!job->done)
		if (!try_job(pool))
			pthread_cond_wait(&pool->changed, &pool->lock);
	pthread_mutex_unlock(&pool->lock);

	pool->plan->take(pool->plan->context, &job->decoded);
	free_decoded(&job->decoded);

	pthread_mutex_lock(&pool->lock);
	pool->taken++;
	pool->bytes_ahead -= weight(job);
	pthread_cond_broadcast(&pool->changed);
	pthread_mutex_unlock(&pool->lock);
}

static unsigned int cpu_count(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? MAX_THREADS : CPU_COUNT(&cpus);
}

void decode_all(const struct decode_plan *plan)
{
	size_t count = plan->inputs->traces.count, helper_count = 0;
	struct pool pool = {
		.plan = plan,
		.jobs = or_exit(calloc(count + 1, sizeof(*pool.jobs))),
		.count = count,
		.threads = MIN(plan->threads ?: cpu_count(), MIN(count, MAX_THREADS)),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	pthread_t helpers[MAX_THREADS];

	for (size_t i = 0; i < count; i++)
		pool.jobs[i] = (struct job){ .decoded.file = &plan->inputs->traces.items[i],
					     .keep = plan->keep };
	while (helper_count + 1 < pool.threads &&
	       !pthread_create(&helpers[helper_count], NULL, work, &pool))
		helper_count++;
	for (size_t i = 0; i < count; i++)
		take_next(&pool);
	while (helper_count)
		pthread_join(helpers[--helper_count], NULL);
	free(pool.jobs);
}
