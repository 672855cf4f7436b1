// SPDX-License-Identifier: MIT
/* An AQL queue on libhsakmt. Unlike a PM4 queue, it reaches every XCC. */
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>

#include "hsa_glue/kmt/thunk.h"
#include "hsa_glue/ring.h"

#define FIRST_POLL_NS 10000
#define LAST_POLL_NS 1000000

/* The firmware finds the rest of the queue's description from the address of the read index. */
struct control {
	amd_queue_t queue;
	amd_signal_t done; /* counts down from 0, once for each stream */
};

struct kmt_queue {
	struct kfdprof_queue base; /* first */
	pid_t owner;
	const struct kfdprof_gpu_info *info;
	uint32_t node; /* libhsakmt's number */
	/* The kernel wants each of these to be a whole allocation. */
	struct kfdprof_buffer ring;
	struct kfdprof_buffer control;
	struct kmt_queue_resource resource;
	uint64_t submitted;
	bool stuck; /* the last wait failed */
};

static int check_owner(const struct kmt_queue *queue, struct kfdprof_error *error)
{
	if (queue->owner == getpid())
		return 0;
	return failure(error, -ECHILD, "the queue belongs to the process that forked this one");
}

static int allocate(struct kfdprof_queue *base, enum kfdprof_memory_use use, size_t size,
		    struct kfdprof_buffer *buffer, struct kfdprof_error *error)
{
	static const uint32_t flags[] = {
		[KFDPROF_MEMORY_COMMANDS] = KMT_NON_PAGED | KMT_UNCACHED | KMT_EXECUTABLE,
		[KFDPROF_MEMORY_RESULTS] = KMT_NON_PAGED | KMT_UNCACHED,
		[KFDPROF_MEMORY_TRACE] = 0,
	};
	struct kmt_queue *queue = (struct kmt_queue *)base;
	void *memory;
	int err = check_owner(queue, error) ?: kh_check_allocation(use, &size, error);

	if (err)
		return err;
	if (thunk.hsaKmtAllocMemory(KMT_HOST_NODE, size,
				    flags[use] | KMT_HOST_ACCESS | KMT_NO_NUMA_BIND, &memory))
		return failure(error, -ENOMEM, "cannot allocate %zu bytes for the GPU", size);
	err = thunk_call(error, hsaKmtMapMemoryToGPUNodes, memory, size, NULL, 0, 1, &queue->node);
	if (err) {
		thunk.hsaKmtFreeMemory(memory, size);
		return err;
	}
	*buffer = (struct kfdprof_buffer){ memory, (uintptr_t)memory, size };
	return 0;
}

static int create(struct kmt_queue *queue, struct kfdprof_error *error)
{
	hsa_kernel_dispatch_packet_t *ring = queue->ring.host;
	struct control *control = queue->control.host;
	int status;

	for (size_t i = 0; i < KH_RING_PACKETS; i++)
		ring[i].header = HSA_PACKET_TYPE_INVALID;
	*control = (struct control){
		.queue.hsa_queue = { .base_address = ring, .size = KH_RING_PACKETS },
		.queue.read_dispatch_id_field_base_byte_offset =
			offsetof(amd_queue_t, read_dispatch_id),
		.queue.queue_properties = AMD_QUEUE_PROPERTIES_IS_PTR64,
		.done.kind = AMD_SIGNAL_KIND_USER,
	};
	queue->resource.write_index = (uint64_t *)&control->queue.write_dispatch_id;
	queue->resource.read_index = (uint64_t *)&control->queue.read_dispatch_id;
	status = thunk.hsaKmtCreateQueue(queue->node, KMT_QUEUE_AQL, 100, KMT_PRIORITY_NORMAL, ring,
					 queue->ring.size, NULL, &queue->resource);
	if (!status)
		return 0;
	queue->resource.id = 0;
	return failure(error, -EIO, "libhsakmt cannot create a queue on node %u (%s): status %d",
		       queue->info->node, queue->info->target_name, status);
}

static void destroy(struct kmt_queue *queue)
{
	if (queue->resource.id)
		thunk.hsaKmtDestroyQueue(queue->resource.id);
	queue->resource.id = 0;
	queue->submitted = 0;
	queue->stuck = false;
}

static void release(struct kfdprof_queue *base, struct kfdprof_buffer *buffer)
{
	struct kmt_queue *queue = (struct kmt_queue *)base;

	if (buffer->host && !check_owner(queue, NULL)) {
		/* If the GPU touched the memory later, the kernel would stop all our queues. */
		if (queue->stuck)
			destroy(queue);
		thunk.hsaKmtUnmapMemoryToGPU(buffer->host);
		thunk.hsaKmtFreeMemory(buffer->host, buffer->size);
	}
	*buffer = (struct kfdprof_buffer){ 0 };
}

/* Waits until at most @pending streams have yet to run. They take microseconds, so it polls. */
static int wait_for_pending(struct kmt_queue *queue, uint32_t pending, uint32_t timeout_ms,
			    struct kfdprof_error *error)
{
	const struct control *control = queue->control.host;
	uint64_t deadline = monotonic_ns() + timeout_ms * NS_PER_MS;
	struct timespec pause = { .tv_nsec = FIRST_POLL_NS };
	bool late = false;

	while (queue->submitted + __atomic_load_n(&control->done.value, __ATOMIC_ACQUIRE) >
	       pending) {
		queue->stuck = late;
		if (late)
			return kh_timed_out(timeout_ms, error);
		nanosleep(&pause, NULL);
		pause.tv_nsec = MIN(2 * pause.tv_nsec, LAST_POLL_NS);
		late = monotonic_ns() >= deadline;
	}
	queue->stuck = false;
	return 0;
}

static int submit(struct kfdprof_queue *base, const struct kfdprof_stream *stream,
		  struct kfdprof_error *error)
{
	struct kmt_queue *queue = (struct kmt_queue *)base;
	struct control *control = queue->control.host;
	uint64_t index = queue->submitted;
	int err = check_owner(queue, error);

	if (!err && !queue->resource.id)
		err = create(queue, error);
	if (!err)
		err = wait_for_pending(queue, KH_RING_MOST_PENDING, KH_RING_FULL_TIMEOUT_MS, error);
	if (err)
		return err;
	kh_ring_write(queue->ring.host, index % KH_RING_PACKETS, stream, (uintptr_t)&control->done);
	__atomic_store_n(queue->resource.write_index, ++queue->submitted, __ATOMIC_SEQ_CST);
	__atomic_store_n(queue->resource.doorbell, index, __ATOMIC_RELEASE);
	return 0;
}

static int wait_for_all(struct kfdprof_queue *base, uint32_t timeout_ms,
			struct kfdprof_error *error)
{
	struct kmt_queue *queue = (struct kmt_queue *)base;
	int err = check_owner(queue, error);

	return err || !queue->resource.id ? err : wait_for_pending(queue, 0, timeout_ms, error);
}

int kfdprof_kmt_queue_open(struct kfdprof_gpu *gpu, struct kfdprof_queue **out,
			   struct kfdprof_error *error)
{
	static const struct kfdprof_queue_ops ops = {
		.size = sizeof(ops),
		.allocate = allocate,
		.release = release,
		.submit = submit,
		.wait = wait_for_all,
	};
	struct kmt_queue *queue = calloc(1, sizeof(*queue));
	int err;

	if (!queue)
		return no_memory(error);
	queue->base.ops = &ops;
	queue->owner = getpid();
	queue->info = kfdprof_gpu_info(gpu);
	err = kmt_thunk_open(gpu, &queue->node, error);
	if (!err)
		err = allocate(&queue->base, KFDPROF_MEMORY_COMMANDS,
			       KH_RING_PACKETS * sizeof(hsa_kernel_dispatch_packet_t), &queue->ring,
			       error);
	if (!err)
		err = allocate(&queue->base, KFDPROF_MEMORY_RESULTS, sizeof(struct control),
			       &queue->control, error);
	if (!err)
		err = create(queue, error);
	if (err)
		kfdprof_kmt_queue_close(&queue->base);
	else
		*out = &queue->base;
	return err;
}

void kfdprof_kmt_queue_close(struct kfdprof_queue *queue)
{
	struct kmt_queue *own = (struct kmt_queue *)queue;

	if (!own)
		return;
	if (!check_owner(own, NULL))
		destroy(own);
	release(queue, &own->control);
	release(queue, &own->ring);
	free(own);
}
