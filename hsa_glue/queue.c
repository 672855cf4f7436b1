// SPDX-License-Identifier: MIT
/* The library's queue interface on ROCr. */
#include "hsa_glue/binding.h"
#include "hsa_glue/ring.h"

#define SLICE_MS 50 /* between looks at `fault` */

struct rocr_queue {
	struct kfdprof_queue base; /* first */
	struct kh_agent *agent;
	hsa_amd_memory_pool_t cached_pool;
	hsa_amd_memory_pool_t uncached_pool;
	hsa_queue_t *queue;
	hsa_signal_t done; /* counts down from 0, once for each stream */
	hsa_signal_value_t submitted;
	bool stuck; /* the last wait failed */
	atomic_int fault;
};

static hsa_status_t consider_pool(hsa_amd_memory_pool_t pool, void *data)
{
	struct rocr_queue *queue = data;
	uint32_t flags = 0;

	if (rocr.hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags))
		return HSA_STATUS_SUCCESS;
	if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
		queue->uncached_pool = pool;
	else if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
		queue->cached_pool = pool;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t consider_agent(hsa_agent_t agent, void *data)
{
	struct rocr_queue *queue = data;
	hsa_device_type_t type;

	if (!rocr.hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type) &&
	    type == HSA_DEVICE_TYPE_CPU)
		rocr.hsa_amd_agent_iterate_memory_pools(agent, consider_pool, queue);
	return queue->uncached_pool.handle ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

/* Host memory, near the GPU if ROCr can say where that is. */
static bool find_pools(struct rocr_queue *queue)
{
	hsa_agent_t gpu = { queue->agent->public.handle }, cpu;

	if (rocr.hsa_agent_get_info(gpu, (hsa_agent_info_t)KH_AGENT_INFO_NEAREST_CPU, &cpu) ||
	    !consider_agent(cpu, queue))
		rocr.hsa_iterate_agents(consider_agent, queue);
	if (!queue->cached_pool.handle)
		queue->cached_pool = queue->uncached_pool;
	return queue->uncached_pool.handle;
}

static int allocate(struct kfdprof_queue *base, enum kfdprof_memory_use use, size_t size,
		    struct kfdprof_buffer *buffer, struct kfdprof_error *error)
{
	struct rocr_queue *queue = (struct rocr_queue *)base;
	hsa_agent_t gpu = { queue->agent->public.handle };
	hsa_amd_memory_pool_t pool =
		use == KFDPROF_MEMORY_TRACE ? queue->cached_pool : queue->uncached_pool;
	void *memory;
	int err =
		kh_check_owner(queue->agent->hsa, error) ?: kh_check_allocation(use, &size, error);

	if (err)
		return err;
	/* A ROCr that refuses the flag is from the time when all memory was executable. */
	if (use != KFDPROF_MEMORY_COMMANDS ||
	    rocr.hsa_amd_memory_pool_allocate(pool, size, KH_POOL_EXECUTABLE, &memory))
		err = rocr_call(error, hsa_amd_memory_pool_allocate, pool, size, 0, &memory);
	if (err)
		return err;
	err = rocr_call(error, hsa_amd_agents_allow_access, 1, &gpu, NULL, memory);
	if (err) {
		rocr.hsa_amd_memory_pool_free(memory);
		return err;
	}
	/* ROCr recycles only small blocks; large ones come zeroed from the kernel. */
	if (size <= 2 << 20)
		memset(memory, 0, size);
	*buffer = (struct kfdprof_buffer){ memory, (uintptr_t)memory, size };
	return 0;
}

static void destroy_hardware_queue(struct rocr_queue *queue)
{
	if (queue->queue)
		rocr.hsa_queue_destroy(queue->queue);
	if (queue->done.handle)
		rocr.hsa_signal_destroy(queue->done);
	queue->queue = NULL;
	queue->done.handle = 0;
	queue->submitted = 0;
	queue->stuck = false;
	queue->fault = 0;
}

static void release(struct kfdprof_queue *base, struct kfdprof_buffer *buffer)
{
	struct rocr_queue *queue = (struct rocr_queue *)base;

	if (buffer->host && !queue->agent->hsa->inherited) {
		/* If the GPU touched the memory later, ROCr would abort the process. */
		if (queue->stuck)
			destroy_hardware_queue(queue);
		rocr.hsa_amd_memory_pool_free(buffer->host);
	}
	*buffer = (struct kfdprof_buffer){ 0 };
}

/* Without a handler, ROCr would abort the process. */
static void note_fault(hsa_status_t status, hsa_queue_t *source unused_arg, void *data)
{
	((struct rocr_queue *)data)->fault = status;
}

static int create_hardware_queue(struct rocr_queue *queue, struct kfdprof_error *error)
{
	hsa_agent_t gpu = { queue->agent->public.handle };
	uint32_t smallest = 0;
	hsa_status_t status;

	if (!queue->done.handle) {
		int err = rocr_call(error, hsa_amd_signal_create, 0, 0, NULL, 0, &queue->done);

		if (err)
			return err;
	}
	rocr.hsa_agent_get_info(gpu, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &smallest);
	status = kh_create_private_queue(gpu, MAX(smallest, KH_RING_PACKETS), note_fault, queue,
					 &queue->queue);
	return status ? kh_rocr_failure(error, "hsa_queue_create", status) : 0;
}

/* Waits until at most @pending streams have yet to run. */
static int wait_for_pending(struct rocr_queue *queue, uint32_t pending, uint32_t timeout_ms,
			    struct kfdprof_error *error)
{
	uint64_t deadline = monotonic_ns() + timeout_ms * NS_PER_MS;

	queue->stuck = true;
	while (!queue->fault) {
		queue->stuck = !kh_signal_wait(queue->done, pending - queue->submitted,
					       MIN(timeout_ms, SLICE_MS));
		if (!queue->stuck)
			return 0;
		if (monotonic_ns() >= deadline)
			return kh_timed_out(timeout_ms, error);
	}
	return kh_rocr_failure(error, "queue", queue->fault);
}

static int submit(struct kfdprof_queue *base, const struct kfdprof_stream *stream,
		  struct kfdprof_error *error)
{
	struct rocr_queue *queue = (struct rocr_queue *)base;
	uint64_t index;
	int err = kh_check_owner(queue->agent->hsa, error);

	if (!err && !queue->queue)
		err = create_hardware_queue(queue, error);
	if (!err)
		err = wait_for_pending(queue, KH_RING_MOST_PENDING, KH_RING_FULL_TIMEOUT_MS, error);
	if (err)
		return err;
	index = rocr.hsa_queue_add_write_index_relaxed(queue->queue, 1);
	kh_ring_write(queue->queue->base_address, index % queue->queue->size, stream,
		      queue->done.handle);
	queue->submitted++;
	rocr.hsa_signal_store_screlease(queue->queue->doorbell_signal, index);
	return 0;
}

static int wait_for_all(struct kfdprof_queue *base, uint32_t timeout_ms,
			struct kfdprof_error *error)
{
	struct rocr_queue *queue = (struct rocr_queue *)base;
	int err = kh_check_owner(queue->agent->hsa, error);

	return err || !queue->queue ? err : wait_for_pending(queue, 0, timeout_ms, error);
}

int kfdprof_hsa_queue_open(const struct kfdprof_hsa_agent *agent, struct kfdprof_queue **out,
			   struct kfdprof_error *error)
{
	static const struct kfdprof_queue_ops ops = {
		.size = sizeof(ops),
		.allocate = allocate,
		.release = release,
		.submit = submit,
		.wait = wait_for_all,
	};
	struct rocr_queue *queue;
	int err;

	if (!agent)
		return failure(error, -EINVAL, "ROCr has no agent for this GPU");
	err = kh_check_owner(kh_agent(agent)->hsa, error);
	if (err)
		return err;
	queue = calloc(1, sizeof(*queue));
	if (!queue)
		return no_memory(error);
	queue->base.ops = &ops;
	queue->agent = kh_agent(agent);
	if (!find_pools(queue)) {
		free(queue);
		return failure(error, -EIO, "ROCr offers no host memory that the GPU can reach");
	}
	*out = &queue->base;
	return 0;
}

void kfdprof_hsa_queue_close(struct kfdprof_queue *queue)
{
	struct rocr_queue *own = (struct rocr_queue *)queue;

	if (!own || own->agent->hsa->inherited)
		return;
	destroy_hardware_queue(own);
	free(own);
}
