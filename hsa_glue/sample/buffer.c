// SPDX-License-Identifier: MIT
#include "hsa_glue/sample/buffer.h"

#include <semaphore.h>
#include <stdatomic.h>

#include "hsa_glue/lock.h"

#define UNUSED_LATENCY 1000
#define WAIT_SLICES 20 /* a process that is suspended for a while loses only one */

struct kh_buffer {
	struct kh_pcs_calls calls;
	uint64_t handle;
	uint32_t timeout_ms;
	bool overdue;

	pthread_t thread;
	sem_t asked, answered;
	atomic_bool closing;
	atomic_bool half_released; /* of its owner and its thread, the second frees it */

	/* The thread's, from being asked until it has answered. */
	hsa_status_t status;
	bool second_half;
	struct kh_records records;
	size_t capacity;
};

/* ROCr has one lock for all sampling, so while any buffer is overdue every call would block. */
static atomic_uint overdue_buffers;

static int stuck(struct kfdprof_error *error)
{
	return failure(error, -ETIMEDOUT,
		       "ROCr is stuck waiting for a sample buffer: a GPU may have hung");
}

static void take_records(void *data, size_t size, size_t lost, kh_pcs_copy *copy, void *rocr_data)
{
	struct kh_buffer *buffer = data;
	struct kh_records *records = &buffer->records;
	size_t count = size / KFDPROF_RAW_SAMPLE_SIZE;

	records->lost += lost;
	if (!count)
		return;
	if (array_reserve(records->list, buffer->capacity, records->count + count) ||
	    copy(rocr_data, size, records->list + records->count))
		records->lost += count;
	else
		records->count += count;
}

static void swap_halves(struct kh_buffer *buffer)
{
	buffer->records.count = 0;
	buffer->records.lost = 0;
	buffer->status = buffer->calls.flush(buffer->handle);
	buffer->second_half ^= !buffer->status;
}

static void free_buffer(struct kh_buffer *buffer)
{
	overdue_buffers -= buffer->overdue;
	sem_destroy(&buffer->asked);
	sem_destroy(&buffer->answered);
	free(buffer->records.list);
	free(buffer);
}

static void *serve(void *data)
{
	struct kh_buffer *buffer = data;

	pthread_setname_np(pthread_self(), "kfdprof-flush");
	while (!TEMP_FAILURE_RETRY(sem_wait(&buffer->asked)) && !buffer->closing) {
		swap_halves(buffer);
		sem_post(&buffer->answered);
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
		sem_post(&buffer->answered);
	return NULL;
}

static bool await_answer(struct kh_buffer *buffer)
{
	for (int slice = 0; slice < WAIT_SLICES && !overdue_buffers; slice++) {
		uint64_t end = monotonic_ns() + buffer->timeout_ms * NS_PER_MS / WAIT_SLICES;
		const struct timespec when = { end / NS_PER_S, end % NS_PER_S };

		if (!TEMP_FAILURE_RETRY(sem_clockwait(&buffer->answered, CLOCK_MONOTONIC, &when)))
			return true;
	}
	overdue_buffers += !buffer->overdue;
	buffer->overdue = true;
	return false;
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
	buffer->timeout_ms = opts->flush_timeout_ms;
	sem_init(&buffer->asked, 0, 0);
	sem_init(&buffer->answered, 0, 0);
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
	sem_post(&buffer->asked);
	if (!await_answer(buffer))
		return stuck(error);
	if (buffer->status)
		return kh_rocr_failure(error, "hsa_ven_amd_pcs_flush", buffer->status);
	*records = buffer->records;
	return 0;
}

void kh_buffer_destroy(struct kh_buffer *buffer)
{
	pthread_t thread;

	if (!buffer)
		return;
	thread = buffer->thread;
	buffer->closing = true;
	sem_post(&buffer->asked);
	await_answer(buffer);
	if (atomic_exchange(&buffer->half_released, true)) {
		pthread_join(thread, NULL);
		free_buffer(buffer);
	} else {
		pthread_detach(thread);
	}
}
