// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <sys/mman.h>

#include <uapi/kfd_events.h>

#include "common/api.h"
#include "tests/support/machine.h"
#include "tests/support/raw_queue.h"

#define PAGE 4096UL
#define DOORBELL_BYTES (KFD_DOORBELL_COUNT * sizeof(uint64_t))
#define PACKET_BYTES 64
#define INVALID_PACKET 1
#define PATIENCE_MS 120000

/* What firmware reads of ROCr's amd_queue_t, and an amd_signal_t. */
struct raw_control {
	uint64_t before_write[7], write_index;
	uint64_t before_read[8], read_index;
	uint32_t read_index_offset, before_properties[10], properties;
	_Alignas(256) int64_t signal_kind;
	int64_t pending;
	uint64_t mailbox, event_id, start_ticks, end_ticks;
};

struct raw_buffer {
	void *memory;
	size_t size;
	uint64_t handle;
};

#define must_ioctl(queue, request, args)                            \
	do {                                                        \
		if (ioctl((queue)->kfd, request, args))             \
			fail_msg(#request ": %s", strerror(errno)); \
	} while (0)

void *raw_alloc(struct raw_queue *queue, size_t size)
{
	struct kfd_alloc_args alloc = {
		.size = ROUND_UP(size, PAGE),
		.gpu_id = queue->gpu_id,
		.flags = KFD_MEMORY_GTT | KFD_MEMORY_WRITABLE | KFD_MEMORY_EXECUTABLE,
	};
	struct kfd_map_args map = { .gpu_ids_address = (uintptr_t)&queue->gpu_id, .gpu_count = 1 };
	void *memory = mmap(NULL, alloc.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	alloc.address = (uintptr_t)memory;
	must_ioctl(queue, KFD_IOC_ALLOC_MEMORY, &alloc);
	assert_ptr_equal(mmap(memory, alloc.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			      queue->render, (off_t)alloc.mmap_offset),
			 memory);
	map.handle = alloc.handle;
	must_ioctl(queue, KFD_IOC_MAP_MEMORY, &map);
	if (array_reserve(queue->buffers, queue->buffer_capacity, queue->buffer_count + 1))
		abort();
	queue->buffers[queue->buffer_count++] =
		(struct raw_buffer){ memory, alloc.size, map.handle };
	return memory;
}

static struct raw_buffer *find_buffer(const struct raw_queue *queue, const void *memory)
{
	for (size_t i = queue->buffer_count; i--;)
		if (queue->buffers[i].memory == memory)
			return &queue->buffers[i];
	abort();
}

uint64_t raw_handle(const struct raw_queue *queue, const void *memory)
{
	return find_buffer(queue, memory)->handle;
}

void raw_free(struct raw_queue *queue, void *memory)
{
	struct raw_buffer *buffer = find_buffer(queue, memory);
	struct kfd_map_args unmap = { buffer->handle, (uintptr_t)&queue->gpu_id, 1, 0 };

	must_ioctl(queue, KFD_IOC_UNMAP_MEMORY, &unmap);
	must_ioctl(queue, KFD_IOC_FREE_MEMORY, &(struct kfd_free_args){ buffer->handle });
	munmap(memory, buffer->size);
	*buffer = queue->buffers[--queue->buffer_count];
}

static int allocate(struct kfdprof_queue *queue, enum kfdprof_memory_use use unused_arg,
		    size_t size, struct kfdprof_buffer *buffer,
		    struct kfdprof_error *error unused_arg)
{
	void *memory = raw_alloc((struct raw_queue *)queue, size);

	*buffer = (struct kfdprof_buffer){ memory, (uintptr_t)memory, size };
	return 0;
}

static void release(struct kfdprof_queue *queue, struct kfdprof_buffer *buffer)
{
	raw_free((struct raw_queue *)queue, buffer->host);
}

static int submit(struct kfdprof_queue *queue, const struct kfdprof_stream *stream,
		  struct kfdprof_error *error unused_arg)
{
	uint32_t packet[16];

	kfdprof_stream_to_aql(stream, 0, packet);
	raw_send_packet((struct raw_queue *)queue, packet);
	return 0;
}

static int wait_for_queue(struct kfdprof_queue *queue, uint32_t timeout_ms,
			  struct kfdprof_error *error)
{
	return raw_wait((struct raw_queue *)queue, timeout_ms, error);
}

static const struct kfdprof_queue_ops ops = { sizeof(ops), allocate, release, submit,
					      wait_for_queue };

static uint32_t property(const char *properties, const char *name, uint32_t otherwise)
{
	const char *line = strstr(properties, text_of("\n%s ", name));

	return line ? strtoul(line + strlen(name) + 2, NULL, 10) : otherwise;
}

/* The sizes that the kernel insists on, which it publishes but for the debugger's part. */
static void add_save_area(struct raw_queue *queue, const char *properties)
{
	uint32_t xccs = property(properties, "num_xcc", 1);
	uint32_t cus = property(properties, "simd_count", 0) /
		       property(properties, "simd_per_cu", 1) / xccs;
	uint32_t engines = property(properties, "array_count", 0) /
			   property(properties, "simd_arrays_per_engine", 1);
	size_t waves = queue->target < 100100 ? MIN(cus * 40, engines * 512) : cus * 32;

	queue->args.save_area_size = property(properties, "cwsr_size", 0);
	queue->args.control_stack_size = property(properties, "ctl_stack_size", 0);
	queue->args.save_area_address = (uintptr_t)raw_alloc(
		queue, (queue->args.save_area_size + ROUND_UP(waves * 32, 64)) * xccs);
}

struct fakekfd_gpu_activity raw_activity(const struct raw_queue *queue)
{
	struct fakekfd_gpu_activity activity;

	assert_int_equal(fakekfd_gpu_activity(queue->gpu_id, &activity), 0);
	return activity;
}

static void open_device(struct raw_queue *queue, const struct fakekfd_gpu_state *gpu)
{
	struct kfd_acquire_vm_args vm = { .gpu_id = gpu->gpu_id };

	assert_true(fakekfd_active());
	queue->gpu_id = gpu->gpu_id;
	queue->kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	queue->render = open(text_of("/dev/dri/renderD%u", gpu->render_minor), O_RDWR | O_CLOEXEC);
	vm.render_fd = queue->render;
	/* Another queue, or ROCr, may have got there first. */
	if (ioctl(queue->kfd, KFD_IOC_ACQUIRE_VM, &vm) && errno != EBUSY)
		fail_msg("ACQUIRE_VM: %s", strerror(errno));
}

struct raw_queue *raw_queue_prepare(unsigned int gpu, enum kfd_queue_type type)
{
	struct fakekfd_gpu_state state = fake_state(gpu);
	const char *properties = read_whole_file(
		text_of("/sys/class/kfd/kfd/topology/nodes/%u/properties", state.node), NULL);
	struct raw_queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		abort();
	open_device(queue, &state);
	queue->queue.ops = &ops;
	queue->target = property(properties, "gfx_target_version", 0);
	queue->ring = raw_alloc(queue, RAW_RING_BYTES);
	for (size_t at = 0; type == KFD_QUEUE_AQL && at < RAW_RING_BYTES; at += PACKET_BYTES)
		queue->ring[at] = INVALID_PACKET;
	queue->control = raw_alloc(queue, PAGE);
	*queue->control = (struct raw_control){
		.read_index_offset = offsetof(struct raw_control, read_index),
		.properties = BIT(3), /* timestamps */
		.signal_kind = 1,
	};
	queue->args = (struct kfd_create_queue_args){
		.ring_address = (uintptr_t)queue->ring,
		.write_pointer_address = (uintptr_t)&queue->control->write_index,
		.read_pointer_address = (uintptr_t)&queue->control->read_index,
		.ring_size = RAW_RING_BYTES,
		.gpu_id = queue->gpu_id,
		.type = type,
		.percentage = KFD_MAX_QUEUE_PERCENTAGE,
	};
	add_save_area(queue, properties);
	queue->errors_before = raw_activity(queue).queue_errors;
	return queue;
}

int raw_queue_create(struct raw_queue *queue)
{
	uint64_t within;

	if (ioctl(queue->kfd, KFD_IOC_CREATE_QUEUE, &queue->args))
		return -errno;
	within = queue->args.doorbell_offset % DOORBELL_BYTES;
	queue->id = queue->args.queue_id;
	queue->doorbell_id = within / sizeof(uint64_t);
	queue->doorbells = mmap(NULL, DOORBELL_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
				queue->kfd, (off_t)(queue->args.doorbell_offset - within));
	assert_ptr_not_equal(queue->doorbells, MAP_FAILED);
	return 0;
}

struct raw_queue *raw_queue_open(unsigned int gpu)
{
	struct raw_queue *queue = raw_queue_prepare(gpu, KFD_QUEUE_AQL);

	assert_int_equal(raw_queue_create(queue), 0);
	return queue;
}

void raw_queue_close(struct raw_queue *queue)
{
	if (queue->doorbells) {
		must_ioctl(queue, KFD_IOC_DESTROY_QUEUE,
			   &(struct kfd_destroy_queue_args){ .queue_id = queue->id });
		munmap(queue->doorbells, DOORBELL_BYTES);
	}
	while (queue->buffer_count)
		raw_free(queue, queue->buffers[queue->buffer_count - 1].memory);
	close(queue->kfd);
	close(queue->render);
	free(queue->buffers);
	free(queue);
}

static void ring_doorbell(struct raw_queue *queue, uint64_t value)
{
	__atomic_store_n(&queue->control->write_index, queue->written, __ATOMIC_RELEASE);
	__atomic_store_n(&queue->doorbells[queue->doorbell_id], value, __ATOMIC_RELEASE);
}

static uint64_t read_index(const struct raw_queue *queue)
{
	return __atomic_load_n(&queue->control->read_index, __ATOMIC_ACQUIRE);
}

/* A wait for no events returns at once, but it makes the fake look at its doorbells. */
static void pause_for_gpu(const struct raw_queue *queue)
{
	ioctl(queue->kfd, KFD_IOC_WAIT_EVENTS, &(struct kfd_wait_args){ 0 });
	usleep(20);
}

static bool has_failed(const struct raw_queue *queue)
{
	return raw_activity(queue).queue_errors > queue->errors_before;
}

uint64_t raw_send_packet(struct raw_queue *queue, const uint32_t packet[16])
{
	uint64_t index = queue->written++, signal = (uintptr_t)&queue->control->signal_kind;
	uint32_t *slot = (uint32_t *)(queue->ring + index * PACKET_BYTES % RAW_RING_BYTES);

	while (index - read_index(queue) >= RAW_RING_BYTES / PACKET_BYTES) {
		assert_false(has_failed(queue));
		pause_for_gpu(queue);
	}
	memcpy(slot + 1, packet + 1, PACKET_BYTES - sizeof(*slot));
	if (!packet[14] && !packet[15]) {
		__atomic_fetch_add(&queue->control->pending, 1, __ATOMIC_RELAXED);
		memcpy(slot + 14, &signal, sizeof(signal));
	}
	__atomic_store_n(slot, packet[0], __ATOMIC_RELEASE);
	ring_doorbell(queue, index);
	return index;
}

uint64_t raw_send_dispatch(struct raw_queue *queue, const struct raw_dispatch *dispatch)
{
	enum {
		DISPATCH = 2,
		BARRIER = 1 << 8,
		EXTENDED = 3,
		DIMENSIONS = 3
	};
	uint32_t size[] = { dispatch->workgroup[0] ?: 256, dispatch->workgroup[1] ?: 1,
			    dispatch->workgroup[2] ?: 1 };
	uint32_t grid[] = { dispatch->grid[0] ?: 1, dispatch->grid[1] ?: 1,
			    dispatch->grid[2] ?: 1 };
	uint32_t packet[16] = {
		DISPATCH | BARRIER | DIMENSIONS << 16,
		size[0] | size[1] << 16,
		size[2],
		grid[0],
		grid[1],
		grid[2],
		0,
		dispatch->lds_bytes,
	};

	memcpy(&packet[8], &dispatch->kernel, sizeof(dispatch->kernel));
	memcpy(&packet[10], &dispatch->arguments, sizeof(dispatch->arguments));
	if (dispatch->extended) {
		packet[0] = BARRIER | EXTENDED << 16 | DIMENSIONS << 24;
		packet[3] = grid[0] / size[0];
		packet[4] = grid[1] / size[1] | grid[2] / size[2] << 16;
		packet[5] = 0x010101; /* clusters of one workgroup */
	}
	return raw_send_packet(queue, packet);
}

void raw_send_words(struct raw_queue *queue, const uint32_t *words, size_t count)
{
	size_t unit = queue->args.type == KFD_QUEUE_PM4 ? sizeof(*words) : 1;

	for (size_t i = 0; i < count; i++) {
		memcpy(queue->ring + queue->written * unit % RAW_RING_BYTES, &words[i],
		       sizeof(*words));
		queue->written += sizeof(*words) / unit;
	}
	ring_doorbell(queue, queue->written);
}

static bool is_idle(const struct raw_queue *queue)
{
	if (queue->args.type == KFD_QUEUE_PM4)
		return read_index(queue) == queue->written % (RAW_RING_BYTES / 4);
	return read_index(queue) == queue->written &&
	       !__atomic_load_n(&queue->control->pending, __ATOMIC_ACQUIRE);
}

int raw_wait(struct raw_queue *queue, uint32_t timeout_ms, struct kfdprof_error *error)
{
	uint64_t deadline = monotonic_ns() + timeout_ms * NS_PER_MS;

	for (pause_for_gpu(queue); !is_idle(queue); pause_for_gpu(queue)) {
		if (has_failed(queue))
			return failure(error, -EIO, "%s", raw_activity(queue).last_error);
		if (monotonic_ns() > deadline && !is_idle(queue))
			return failure(error, -ETIMEDOUT, "the queue is still busy");
	}
	return 0;
}

void raw_finish(struct raw_queue *queue)
{
	struct kfdprof_error error;

	assert_ok(raw_wait(queue, PATIENCE_MS, &error), error);
}

int raw_run_pm4(struct raw_queue *queue, const uint32_t *words, size_t count,
		struct kfdprof_error *error)
{
	uint32_t *buffer = memcpy(raw_alloc(queue, count * 4 + 4), words, count * 4);
	int err;

	submit(&queue->queue, &(struct kfdprof_stream){ buffer, (uintptr_t)buffer, count }, NULL);
	err = raw_wait(queue, PATIENCE_MS, error);
	raw_free(queue, buffer);
	return err;
}

void raw_last_times(const struct raw_queue *queue, uint64_t *start, uint64_t *end)
{
	*start = queue->control->start_ticks;
	*end = queue->control->end_ticks;
}
