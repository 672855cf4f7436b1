// SPDX-License-Identifier: MIT
#include "hsa_glue/sample/buffer.h"

#include <stdatomic.h>

#include "hsa_glue/lock.h"

#define UNUSED_LATENCY 1000
#define FASTEST_CLOCK_GHZ 3
#define HEADROOM 4 /* flushes in the time that a half takes to fill */
#define SHORTEST_PAUSE_NS (NS_PER_MS / 10)
#define MAX_BACKLOG 65536 /* records; later ones wait on the GPU */
#define WAIT_SLICES 20	  /* a process that is suspended for a while loses only one */

struct kh_buffer {
	struct kh_pcs_calls calls;
	uint64_t handle;
	uint64_t pause_ns;
	uint32_t timeout_ms;
	bool overdue;

	pthread_t thread;
	pthread_mutex_t lock; /* for the two flags */
	pthread_cond_t changed;
	bool asked, answered;
	atomic_bool closing;
	atomic_bool half_released; /* of its owner and its thread, the second frees it */

	/* The thread's own. */
	bool second_half;
	struct kh_records backlog;

	/* Written by the thread, between being asked and answering. */
	hsa_status_t status;
	struct kh_records answer;
};

/* ROCr has one lock for all sampling, so while any buffer is overdue every call would block. */
static atomic_uint overdue_buffers;

static int stuck(struct kfdprof_error *error)
{
	return failure(error, -ETIMEDOUT,
		       "ROCr is stuck waiting for a sample buffer: a GPU may have hung");
}

static void set_flag(struct kh_buffer *buffer, bool *flag)
{
	hold_lock(&buffer->lock);
	*flag = true;
	pthread_cond_broadcast(&buffer->changed);
}

/* Waits up to @ns for @flag, and clears it. Returns whether it was set. */
static bool take_flag(struct kh_buffer *buffer, bool *flag, uint64_t ns)
{
	uint64_t deadline = monotonic_ns() + ns;
	bool was_set;

	hold_lock(&buffer->lock);
	while (!*flag && monotonic_ns() < deadline)
		kh_wait_until(&buffer->changed, &buffer->lock, deadline);
	was_set = *flag;
	*flag = false;
	return was_set;
}

static void take_records(void *data, size_t size, size_t lost, kh_pcs_copy *copy, void *rocr_data)
{
	struct kh_buffer *buffer = data;
	struct kh_records *records = &buffer->backlog;
	size_t count = size / KFDPROF_RAW_SAMPLE_SIZE;

	records->lost += lost;
	if (!count)
		return;
	/* Room for a whole backlog costs nothing until it is used, and saves moving it. */
	if (array_reserve(records->list, records->capacity,
			  MAX(records->count + count, (size_t)2 * MAX_BACKLOG)) ||
	    copy(rocr_data, size, records->list + records->count))
		records->lost += count;
	else
		records->count += count;
}

static hsa_status_t swap_halves(struct kh_buffer *buffer)
{
	hsa_status_t status = buffer->calls.flush(buffer->handle);

	buffer->second_half ^= !status;
	return status;
}

static void answer(struct kh_buffer *buffer)
{
	struct kh_records spare = { buffer->answer.list, .capacity = buffer->answer.capacity };

	buffer->status = swap_halves(buffer);
	if (!buffer->status) {
		buffer->answer = buffer->backlog;
		buffer->backlog = spare;
	}
	set_flag(buffer, &buffer->answered);
}

static void free_buffer(struct kh_buffer *buffer)
{
	overdue_buffers -= buffer->overdue;
	pthread_cond_destroy(&buffer->changed);
	pthread_mutex_destroy(&buffer->lock);
	free(buffer->backlog.list);
	free(buffer->answer.list);
	free(buffer);
}

static void *serve(void *data)
{
	struct kh_buffer *buffer = data;

	pthread_setname_np(pthread_self(), "kfdprof-flush");
	for (;;) {
		bool asked = take_flag(buffer, &buffer->asked, buffer->pause_ns);

		if (buffer->closing)
			break;
		if (asked)
			answer(buffer);
		else if (buffer->backlog.count < MAX_BACKLOG)
			swap_halves(buffer);
	}
	/*
	 * ROCr remembers the half from one session to the next, whose buffer starts at the first:
	 * it would wait for the wrong one for ever.
	 */
	if (buffer->second_half)
		swap_halves(buffer);
	buffer->calls.destroy(buffer->handle);
	if (atomic_exchange(&buffer->half_released, true))
		free_buffer(buffer);
	else
		set_flag(buffer, &buffer->answered);
	return NULL;
}

static bool await_answer(struct kh_buffer *buffer)
{
	for (int slice = 0; slice < WAIT_SLICES && !overdue_buffers; slice++)
		if (take_flag(buffer, &buffer->answered,
			      buffer->timeout_ms * NS_PER_MS / WAIT_SLICES))
			return true;
	overdue_buffers += !buffer->overdue;
	buffer->overdue = true;
	return false;
}

uint64_t kh_tick_ns(const struct kfdprof_sampler *sampler, enum kfdprof_sample_method method)
{
	uint64_t interval = kfdprof_sampler_interval(sampler);

	return method == KFDPROF_SAMPLE_STOCHASTIC ? interval / FASTEST_CLOCK_GHZ : interval * 1000;
}

/* A tick samples at most one wave of each CU. */
static uint64_t pause_for(size_t buffer_size, uint32_t cu_count, uint64_t tick_ns)
{
	double ticks = (double)buffer_size / (2 * KFDPROF_RAW_SAMPLE_SIZE) / MAX(cu_count, 1);

	return MIN(MAX(ticks * (double)tick_ns / HEADROOM, SHORTEST_PAUSE_NS), NS_PER_S);
}

static int adopt_sampler(struct kh_buffer *buffer, const struct kfdprof_hsa_agent *agent,
			 const struct kfdprof_sampler *sampler,
			 const struct kfdprof_hsa_sample_opts *opts, struct kfdprof_error *error)
{
	bool stochastic = opts->method == KFDPROF_SAMPLE_STOCHASTIC;
	hsa_status_t status = buffer->calls.create_from_id(
		kfdprof_sampler_trace_id(sampler), (hsa_agent_t){ agent->handle }, stochastic,
		stochastic ? KFDPROF_SAMPLE_CYCLES : KFDPROF_SAMPLE_MICROSECONDS,
		kfdprof_sampler_interval(sampler), UNUSED_LATENCY, opts->buffer_size, take_records,
		buffer, &buffer->handle);

	if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
		return failure(
			error, -EBUSY,
			"ROCr cannot sample node %u: another tool in this process does, or there is no room for a buffer of %zu bytes",
			kfdprof_gpu_info(agent->gpu)->node, opts->buffer_size);
	return status ? kh_rocr_failure(error, "hsa_ven_amd_pcs_create_from_id", status) : 0;
}

static int start_serving(struct kh_buffer *buffer, struct kfdprof_error *error)
{
	int err = kh_start_thread(&buffer->thread, serve, buffer);

	if (!err)
		return 0;
	buffer->calls.destroy(buffer->handle);
	return failure(error, err, "cannot start a thread: %s", strerror(-err));
}

int kh_buffer_create(const struct kh_pcs_calls *calls, const struct kfdprof_hsa_agent *agent,
		     const struct kfdprof_sampler *sampler,
		     const struct kfdprof_hsa_sample_opts *opts, struct kh_buffer **out,
		     struct kfdprof_error *error)
{
	struct kh_buffer *buffer;
	int err;

	if (overdue_buffers)
		return stuck(error);
	buffer = calloc(1, sizeof(*buffer));
	if (!buffer)
		return no_memory(error);
	buffer->calls = *calls;
	buffer->pause_ns = pause_for(opts->buffer_size, kfdprof_gpu_info(agent->gpu)->cu_count,
				     kh_tick_ns(sampler, opts->method));
	buffer->timeout_ms = opts->flush_timeout_ms;
	pthread_mutex_init(&buffer->lock, NULL);
	pthread_cond_init(&buffer->changed, NULL);
	err = adopt_sampler(buffer, agent, sampler, opts, error) ?: start_serving(buffer, error);
	if (err)
		free_buffer(buffer);
	else
		*out = buffer;
	return err;
}

int kh_buffer_flush(struct kh_buffer *buffer, struct kh_records *records,
		    struct kfdprof_error *error)
{
	if (buffer->overdue)
		return stuck(error);
	set_flag(buffer, &buffer->asked);
	if (!await_answer(buffer))
		return stuck(error);
	if (buffer->status)
		return kh_rocr_failure(error, "hsa_ven_amd_pcs_flush", buffer->status);
	*records = buffer->answer;
	return 0;
}

void kh_buffer_destroy(struct kh_buffer *buffer)
{
	pthread_t thread;

	if (!buffer)
		return;
	thread = buffer->thread;
	buffer->closing = true;
	set_flag(buffer, &buffer->asked);
	await_answer(buffer);
	if (atomic_exchange(&buffer->half_released, true)) {
		pthread_join(thread, NULL);
		free_buffer(buffer);
	} else {
		pthread_detach(thread);
	}
}
