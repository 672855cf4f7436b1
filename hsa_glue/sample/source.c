// SPDX-License-Identifier: MIT
#include "hsa_glue/sample/source.h"

#include <inttypes.h>

#include "hsa_glue/lock.h"

/*
 * ROCr converts the times of samples and of dispatches at different moments, so they may disagree
 * a little. No queue comes round to the same slot again this quickly.
 */
#define CLOCK_SLACK_NS 20000

/* Kernels that have run for longer than both cannot have escaped every tick. */
#define SILENT_TICKS 100
#define SILENT_NS (10 * NS_PER_MS)

int kh_source_init(struct kh_source *source, const struct kfdprof_hsa_agent *agent,
		   enum kfdprof_sample_method method)
{
	uint32_t target = agent->gpu ? kfdprof_gpu_info(agent->gpu)->target : 0;
	int err;

	source->agent = agent;
	pthread_mutex_init(&source->noted_lock, NULL);
	err = kfdprof_sample_decoder_create(target, method, &source->decoder, NULL);
	return err == -EOPNOTSUPP ? 0 : err;
}

void kh_source_release(struct kh_source *source)
{
	if (!source->agent)
		return;
	kfdprof_sample_decoder_destroy(source->decoder);
	pthread_mutex_destroy(&source->noted_lock);
	free(source->noted.list);
	free(source->spare);
}

int kh_source_open(struct kh_source *source, const struct kh_pcs_calls *calls,
		   const struct kfdprof_hsa_sample_opts *opts, struct kfdprof_error *error)
{
	int err = kh_session_open(&source->session, calls, source->agent, opts, error);

	if (err)
		return err;
	source->interval = kfdprof_sampler_interval(source->session.sampler);
	source->longest_silence_ns =
		MAX(SILENT_TICKS * kh_tick_ns(source->session.sampler, opts->method), SILENT_NS);
	source->busy_ns = 0;
	source->heard = false;
	source->open = true;
	return 0;
}

int kh_source_check_heard(const struct kh_source *source, struct kfdprof_error *error)
{
	uint64_t busy_ns = source->busy_ns;

	if (source->heard || busy_ns <= source->longest_silence_ns)
		return 0;
	return failure(error, -ENODATA,
		       "kernels ran for %" PRIu64
		       " ms, yet no sample came: this ROCr or driver does not really sample %s",
		       busy_ns / NS_PER_MS, source->agent->name);
}

static struct kfdprof_packet_place place_of(const struct kh_job *job)
{
	return (struct kfdprof_packet_place){ job->doorbell_id, job->queue_size,
					      job->hardware_index };
}

/* A dispatch that is noted must also end, so the room for both is found now. */
void kh_source_note_placed(struct kh_source *source, struct kh_job *job)
{
	struct kh_dispatch_events *noted = &source->noted;

	hold_lock(&source->noted_lock);
	if (!source->decoder ||
	    array_reserve(noted->list, noted->capacity, noted->count + noted->owed + 2))
		return;
	noted->list[noted->count++] =
		(struct kh_dispatch_event){ place_of(job), job->dispatch->id, 0 };
	noted->owed++;
	job->value = true;
}

static uint64_t end_in_ticks(const struct kfdprof_hsa_dispatch *dispatch)
{
	uint64_t now = 0;

	if (dispatch->end_ns)
		return (unsigned __int128)(dispatch->end_ns + CLOCK_SLACK_NS) *
		       rocr.ticks_per_second / NS_PER_S;
	rocr.hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now);
	return now;
}

void kh_source_note_ended(struct kh_source *source, const struct kh_job *job)
{
	struct kh_dispatch_event event = { place_of(job), 0, end_in_ticks(job->dispatch) };

	if (job->dispatch->start_ns && job->dispatch->end_ns > job->dispatch->start_ns)
		source->busy_ns += job->dispatch->end_ns - job->dispatch->start_ns;

	hold_lock(&source->noted_lock);
	if (!job->value)
		return;
	source->noted.list[source->noted.count++] = event;
	source->noted.owed--;
}

/* Swaps the noted events with the spare list, and returns how many there are. */
static size_t take_noted(struct kh_source *source)
{
	struct kh_dispatch_events *noted = &source->noted, taken;

	hold_lock(&source->noted_lock);
	if (array_reserve(source->spare, source->spare_capacity, noted->owed))
		return 0;
	taken = *noted;
	*noted =
		(struct kh_dispatch_events){ source->spare, 0, source->spare_capacity, taken.owed };
	source->spare = taken.list;
	source->spare_capacity = taken.capacity;
	return taken.count;
}

/*
 * Returns the time up to which the latest flush has left no samples on the GPU: that of the ends
 * known before it. Queues report out of order, so it must also precede every end that is new.
 */
static uint64_t apply_noted(struct kh_source *source)
{
	uint64_t complete_until = source->last_end;
	size_t count = take_noted(source);

	for (size_t i = 0; i < count; i++) {
		const struct kh_dispatch_event *event = &source->spare[i];

		if (event->id) {
			kfdprof_sample_decoder_add_dispatch(source->decoder, &event->place,
							    event->id, NULL);
			continue;
		}
		kfdprof_sample_decoder_end_dispatch(source->decoder, &event->place, event->end);
		source->last_end = MAX(source->last_end, event->end);
		complete_until = MIN(complete_until, event->end - 1);
	}
	return complete_until;
}

void kh_source_deliver(struct kh_source *source, struct kh_records records,
		       void (*deliver)(void *user, const struct kfdprof_hsa_sample_batch *batch),
		       void *user, struct kfdprof_sample *scratch, size_t scratch_count)
{
	uint64_t complete_until = apply_noted(source);
	size_t done = 0;

	if (records.count)
		source->heard = true;
	kfdprof_sample_decoder_add_lost(source->decoder, records.lost);
	while (done < records.count || records.lost) {
		size_t count = MIN(records.count - done, scratch_count);
		struct kfdprof_hsa_sample_batch batch = { source->agent, scratch,
							  .lost = records.lost };

		if (count)
			batch.count = kfdprof_sample_decode(source->decoder, records.list + done,
							    count, scratch);
		batch.invalid = count - batch.count;
		if (deliver)
			deliver(user, &batch);
		done += count;
		records.lost = 0;
	}
	kfdprof_sample_decoder_forget(source->decoder, complete_until);
}
