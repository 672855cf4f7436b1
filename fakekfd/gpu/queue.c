// SPDX-License-Identifier: MIT
/* Making, changing and destroying queues, under the checks of Linux 6.12 and later. */
#include "fakekfd/gpu/dispatch.h"
#include "fakekfd/gpu/events.h"

#define MAX_QUEUES 1024
#define PACKETS_PER_TURN 16
#define SILENT_DOORBELL UINT64_MAX
#define EOP_SIZE 4096
#define DEBUG_BYTES_PER_WAVE 32
#define KERNEL_ENOTSUPP 524

static struct fk_queue *queues[MAX_QUEUES];
static uint32_t id_end; /* above the highest in use */
static bool runtime_enabled;

struct fk_queue *fk_queue_by_id(uint32_t id)
{
	return id < id_end ? queues[id] : NULL;
}

bool fk_queues_exist(void)
{
	return id_end;
}

bool fk_runtime_is_enabled(void)
{
	return runtime_enabled;
}

static bool is_compute(const struct fk_queue *queue)
{
	return queue->type == KFD_QUEUE_AQL || queue->type == KFD_QUEUE_PM4;
}

/* The debugger's part of each XCC's save area. */
static uint64_t debug_area_size(const struct fk_gpu *gpu)
{
	uint32_t cus = gpu->cu_count / gpu->xcc_count;
	uint32_t waves = gpu->chip.target < 100100
				 ? MIN(cus * 40, gpu->chip.se_per_xcc * gpu->xcc_count * 512)
				 : cus * 32;

	return ROUND_UP((uint64_t)waves * DEBUG_BYTES_PER_WAVE, 64);
}

/* Each part of a queue must be one whole allocation, give or take an offset in its first page. */
static struct fk_buffer *whole_buffer(struct fk_device *device, uint64_t address, uint64_t size)
{
	struct fk_buffer *buffer = fk_buffer_at(device, address);
	uint64_t pages = size / FK_PAGE_SIZE;

	if (!buffer || buffer->whole || address - buffer->address >= FK_PAGE_SIZE ||
	    (pages && pages != buffer->size / FK_PAGE_SIZE))
		return NULL;
	return buffer;
}

static void hold(struct fk_queue *queue, enum fk_queue_buffer which, struct fk_buffer *buffer)
{
	if (queue->buffers[which])
		queue->buffers[which]->queue_count--;
	queue->buffers[which] = buffer;
	if (buffer)
		buffer->queue_count++;
}

static bool hold_whole(struct fk_queue *queue, enum fk_queue_buffer which, uint64_t address,
		       uint64_t size)
{
	hold(queue, which, whole_buffer(queue->device, address, size));
	return queue->buffers[which];
}

static uint64_t *hold_pointer(struct fk_queue *queue, enum fk_queue_buffer which, uint64_t address)
{
	if (address % sizeof(uint64_t) || !hold_whole(queue, which, address, FK_PAGE_SIZE))
		return NULL;
	return fk_gpu_memory(queue->device->gpu, address, sizeof(uint64_t));
}

static bool hold_compute_buffers(struct fk_queue *queue, const struct kfd_create_queue_args *args)
{
	const struct fk_gpu *gpu = queue->device->gpu;
	uint64_t total = ROUND_UP((args->save_area_size + debug_area_size(gpu)) * gpu->xcc_count,
				  FK_PAGE_SIZE);

	if (args->eop_address &&
	    (args->eop_size < EOP_SIZE ||
	     !hold_whole(queue, FK_EOP, args->eop_address, ROUND_UP(args->eop_size, FK_PAGE_SIZE))))
		return false;
	if (args->control_stack_size != gpu->ctl_stack_size ||
	    args->save_area_size < gpu->cwsr_size)
		return false;
	queue->save_area_address = args->save_area_address;
	return hold_whole(queue, FK_SAVE_AREA, args->save_area_address, total) ||
	       fk_svm_span_at(queue->device, args->save_area_address, total).size == total;
}

static bool are_valid_settings(uint32_t ring_size, uint32_t percentage, uint32_t priority)
{
	return powerof2(ring_size) && bit_field(percentage, 7, 0) <= KFD_MAX_QUEUE_PERCENTAGE &&
	       priority <= KFD_MAX_QUEUE_PRIORITY;
}

/* An @address of 0 takes the ring away. */
static bool set_ring(struct fk_queue *queue, uint64_t address, uint32_t size, uint32_t percentage)
{
	const struct fk_gpu *gpu = queue->device->gpu;
	struct fk_buffer *buffer;
	char *ring;

	size = MAX(size, KFD_MIN_RING_SIZE);
	buffer = whole_buffer(queue->device, address, size);
	ring = buffer ? fk_gpu_memory(gpu, address, size) : NULL;
	if (address && (!ring || address % 256))
		return false;
	hold(queue, FK_RING, buffer);
	queue->ring = ring;
	queue->ring_size = size;
	queue->active = ring && bit_field(percentage, 7, 0);
	queue->xccs = low_bits(gpu->xcc_count);
	/* Only AQL spreads over a node's XCCs. */
	if (queue->type == KFD_QUEUE_PM4 && gpu->xcc_count > 1)
		queue->xccs &= BIT(MIN(bit_field(percentage, 15, 8), FK_MAX_XCCS));
	return true;
}

static uint32_t free_doorbell(const struct fk_device *device)
{
	bool taken[KFD_DOORBELL_COUNT + 1] = { 0 };
	uint32_t id = 0;

	for (uint32_t i = 0; i < id_end; i++)
		if (queues[i] && queues[i]->device == device)
			taken[queues[i]->doorbell_id] = true;
	while (taken[id])
		id++;
	return id;
}

static int set_up_queue(struct fk_queue *queue, const struct kfd_create_queue_args *args)
{
	uint64_t *doorbells = fk_doorbells(queue->device);

	queue->read_pointer_address = args->read_pointer_address;
	queue->read_pointer = hold_pointer(queue, FK_READ_POINTER, args->read_pointer_address);
	queue->write_pointer = hold_pointer(queue, FK_WRITE_POINTER, args->write_pointer_address);
	if (!queue->read_pointer || !queue->write_pointer || !args->ring_address ||
	    !set_ring(queue, args->ring_address, args->ring_size, args->percentage) ||
	    (is_compute(queue) && !hold_compute_buffers(queue, args)))
		return -EINVAL;
	while (fk_queue_by_id(queue->id))
		queue->id++;
	if (queue->id == MAX_QUEUES || !doorbells)
		return -ENOMEM;
	queue->doorbell_id = free_doorbell(queue->device);
	queue->doorbell = &doorbells[queue->doorbell_id];
	*queue->doorbell = SILENT_DOORBELL;
	queue->placement.stale = true;
	return fk_engine_start();
}

static void free_queue(struct fk_queue *queue)
{
	for (enum fk_queue_buffer which = 0; which < FK_QUEUE_BUFFERS; which++)
		hold(queue, which, NULL);
	if (queue->device->gws_owner == queue)
		queue->device->gws_owner = NULL;
	free(queue);
}

int fk_create_queue(struct fk_call *call)
{
	struct kfd_create_queue_args *args = call->args;
	struct fk_device *device;
	struct fk_queue *queue;
	int err;

	fk_describe(call, "gpu_id=%u type=%u ring_size=%u", args->gpu_id, args->type,
		    args->ring_size);
	if (!are_valid_settings(args->ring_size, args->percentage, args->priority))
		return -EINVAL;
	if (args->type > KFD_QUEUE_SDMA_BY_ENGINE)
		return -KERNEL_ENOTSUPP;
	err = fk_device_bind_process(args->gpu_id, &device);
	if (err)
		return err;
	if (args->type == KFD_QUEUE_SDMA_BY_ENGINE &&
	    args->sdma_engine >= device->gpu->sdma_engines + device->gpu->sdma_xgmi_engines)
		return -EINVAL;
	queue = calloc(1, sizeof(*queue));
	if (!queue)
		return -ENOMEM;
	queue->device = device;
	queue->type = args->type;
	err = set_up_queue(queue, args);
	if (err) {
		free_queue(queue);
		return err;
	}
	queue->birth = fk_queue_added(device->gpu);
	queue->resets = fk_gpu_resets(device->gpu);
	queues[queue->id] = queue;
	id_end = MAX(id_end, queue->id + 1);
	args->queue_id = queue->id;
	args->doorbell_offset = fk_mmap_offset(KFD_MMAP_DOORBELL, args->gpu_id) |
				queue->doorbell_id * sizeof(uint64_t);
	return 0;
}

static void remove_queue(struct fk_queue *queue, bool forked)
{
	fk_dispatch_abandon(queue, forked);
	queues[queue->id] = NULL;
	while (id_end && !queues[id_end - 1])
		id_end--;
	free_queue(queue);
}

int fk_destroy_queue(struct fk_call *call)
{
	const struct kfd_destroy_queue_args *args = call->args;
	struct fk_queue *queue = fk_queue_by_id(args->queue_id);

	fk_describe(call, "queue_id=%u", args->queue_id);
	if (!queue)
		return -EINVAL;
	fk_queue_removed(queue->device->gpu);
	remove_queue(queue, false);
	return 0;
}

void fk_queues_forget(bool forked)
{
	while (id_end)
		remove_queue(queues[id_end - 1], forked);
	runtime_enabled = false;
}

int fk_update_queue(struct fk_call *call)
{
	const struct kfd_update_queue_args *args = call->args;
	struct fk_queue *queue = fk_queue_by_id(args->queue_id);

	if (!are_valid_settings(args->ring_size, args->percentage, args->priority))
		return -EINVAL;
	if (!queue || !set_ring(queue, args->ring_address, args->ring_size, args->percentage))
		return -EFAULT;
	return 0;
}

int fk_alloc_queue_gws(struct fk_call *call)
{
	struct kfd_queue_gws_args *args = call->args;
	struct fk_queue *queue = fk_queue_by_id(args->queue_id);

	if (!queue)
		return -EINVAL;
	if (!queue->device->gpu->chip.gws)
		return -ENODEV;
	if (args->count && queue->device->gws_owner)
		return -EBUSY;
	if (!args->count && !queue->device->gws_owner)
		return -EINVAL;
	queue->device->gws_owner = args->count ? queue : NULL;
	args->first = 0;
	return 0;
}

int fk_runtime_enable(struct fk_call *call)
{
	struct kfd_runtime_args *args = call->args;
	bool enable = args->mode & KFD_RUNTIME_ENABLE;

	if (enable && runtime_enabled)
		return -EBUSY;
	if (enable && fk_queues_exist())
		return -EEXIST;
	runtime_enabled = enable;
	return 0;
}

bool fk_queue_has_work(struct fk_queue *queue)
{
	uint64_t rung;

	if (queue->position < queue->limit)
		return true;
	if (__atomic_load_n(queue->doorbell, __ATOMIC_RELAXED) == SILENT_DOORBELL)
		return false;
	rung = __atomic_exchange_n(queue->doorbell, SILENT_DOORBELL, __ATOMIC_ACQUIRE);
	/* AQL producers ring in any order, and hardware sees every store where polling does not. */
	if (queue->type == KFD_QUEUE_AQL)
		rung = MAX(rung + 1, __atomic_load_n(queue->write_pointer, __ATOMIC_ACQUIRE));
	queue->limit = MAX(queue->limit, rung);
	return queue->position < queue->limit;
}

void fk_queue_advance(struct fk_queue *queue, uint64_t amount)
{
	/* PM4's read pointer alone is an offset into the ring. */
	uint64_t wrap = queue->type == KFD_QUEUE_PM4 ? queue->ring_size / 4 - 1 : UINT64_MAX;

	queue->position += amount;
	queue->started = false;
	__atomic_store_n(queue->read_pointer, queue->position & wrap, __ATOMIC_RELEASE);
}

void fk_ring_read(const struct fk_queue *queue, uint64_t offset, void *to, size_t size)
{
	uint64_t start = offset & (queue->ring_size - 1);
	size_t first = MIN(size, queue->ring_size - start);

	memcpy(to, queue->ring + start, first);
	memcpy((char *)to + first, queue->ring, size - first);
}

/* A reset of the GPU, by any process, leaves its queues dead. */
static void lose_queue(struct fk_queue *queue)
{
	queue->halted = true;
	fk_events_raise(KFD_EVENT_HW_EXCEPTION,
			(union kfd_event_detail){ .hw.memory_lost = 1,
						  .hw.gpu_id = queue->device->gpu->gpu_id });
}

static bool run_queue(struct fk_queue *queue)
{
	enum fk_step (*step)(struct fk_queue *queue) = queue->type == KFD_QUEUE_AQL ? fk_aql_step
						       : queue->type == KFD_QUEUE_PM4
							       ? fk_pm4_step
							       : fk_sdma_step;
	unsigned int done = 0;

	if (unlikely(queue->resets != fk_gpu_resets(queue->device->gpu)))
		lose_queue(queue);
	while (done < PACKETS_PER_TURN && !queue->halted && fk_queue_has_work(queue) &&
	       step(queue) == FK_DONE)
		done++;
	if (unlikely(queue->halted))
		fk_dispatch_abandon(queue, false);
	return done;
}

bool fk_queues_run(void)
{
	bool progress = false;

	for (uint32_t id = 0; id < id_end; id++)
		if (queues[id] && queues[id]->active && !queues[id]->halted)
			progress |= run_queue(queues[id]);
	return progress;
}
