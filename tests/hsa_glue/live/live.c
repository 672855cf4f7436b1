// SPDX-License-Identifier: MIT
#include "tests/hsa_glue/live/live.h"

#include <dlfcn.h>

#include <kfdprof/fakekfd.h>

#include "hsa_glue/lock.h"
#include "tests/support/rocm.h"

struct kfdprof_hsa *hsa;
struct gpu *gpus;
struct kfdprof_error error;

static void *arguments[64];
static atomic_uint held;
static atomic_bool holding;

void live_boot(unsigned int cards)
{
	const struct fakekfd_opts opts = { sizeof(opts), .machine = "mi210", .gpus = cards };

	assert_ok(fakekfd_reset(&opts, &error), error);
}

void live_open(uint32_t flags)
{
	const struct kfdprof_hsa_opts opts = { sizeof(opts), flags };

	app = (struct app){
		.kernels = { "empty", "saxpy", "reduce", "_Z5scalePfPKffj" },
		.kernel_count = 4,
		.code_folder = build_path("tests/kernels"),
	};
	gpus = open_gpus();
	for (size_t i = 0; i < app.gpus; i++)
		arguments[i] = allocate(&gpus[i], gpus[i].system, 4096);
	assert_ok(kfdprof_hsa_open(&opts, &hsa, &error), error);
}

void live_close(void)
{
	for (size_t i = 0; i < app.gpus; i++)
		check(hsa_amd_memory_pool_free(arguments[i]));
	kfdprof_hsa_close(hsa);
	close_gpus(gpus);
}

int live_set_up(void **state unused_arg)
{
	assert_ok(kfdprof_hsa_request_load(&error), error);
	live_open(0);
	return 0;
}

int live_tear_down(void **state unused_arg)
{
	live_close();
	return 0;
}

hsa_queue_t *new_queue(unsigned int gpu)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	hsa_queue_t *queue;

	/* ROCr adds to its list of an agent's queues without a lock. */
	hold_lock(&lock);
	check(hsa_queue_create(gpus[gpu].agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0,
			       &queue));
	return queue;
}

void ***api_table(void)
{
	void *tool = dlopen(other_tool(), RTLD_NOW | RTLD_NOLOAD);
	void ***(*table)(void) = dlsym(tool, "other_tool_table");

	assert_non_null(tool);
	dlclose(tool);
	return table();
}

static void *intercept_call(unsigned int which)
{
	bool after_5_2 = dlsym(RTLD_DEFAULT, "hsa_amd_memory_async_copy_on_engine");

	return api_table()[3][(after_5_2 ? 39 : 37) + which];
}

hsa_queue_t *new_intercept_queue(unsigned int gpu, uint32_t size)
{
	__typeof__(hsa_queue_create) *create = intercept_call(0);
	hsa_queue_t *queue;

	check(create(gpus[gpu].agent, size, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
	return queue;
}

void add_interceptor(hsa_queue_t *queue, __typeof__(kfdprof_hsa_rewrite) *handler, void *data)
{
	hsa_status_t (*add)(hsa_queue_t *, __typeof__(handler), void *) = intercept_call(1);

	check(add(queue, handler, data));
}

union kh_packet kernel_packet(unsigned int gpu, enum live_kernel kernel, hsa_signal_t done)
{
	return (union kh_packet){ .dispatch = {
					  .header = HSA_PACKET_TYPE_KERNEL_DISPATCH,
					  .setup = 2,
					  .workgroup_size_x = APP_GROUP_SIZE,
					  .workgroup_size_y = 1,
					  .workgroup_size_z = 1,
					  .grid_size_x = 2 * APP_GROUP_SIZE,
					  .grid_size_y = 3,
					  .grid_size_z = 1,
					  .group_segment_size = gpus[gpu].kernels[kernel].lds_bytes,
					  .kernel_object = gpus[gpu].kernels[kernel].object,
					  .kernarg_address = arguments[gpu],
					  .completion_signal = done,
				  } };
}

/* ThreadSanitizer cannot see ROCr hand a slot back and forth. */
__attribute__((no_sanitize("thread"))) void place_packet(hsa_queue_t *queue, uint64_t index,
							 const union kh_packet *packet)
{
	union kh_packet *slot = (union kh_packet *)queue->base_address + index % queue->size;
	union kh_packet unready = *packet;

	unready.header = HSA_PACKET_TYPE_INVALID;
	*slot = unready;
	atomic_signal_fence(memory_order_seq_cst);
	*(volatile uint32_t *)slot->words = packet->words[0];
}

void send_packet(hsa_queue_t *queue, union kh_packet packet)
{
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);

	while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
		usleep(100);
	place_packet(queue, index, &packet);
	hsa_signal_store_screlease(queue->doorbell_signal, index);
}

void drain(hsa_queue_t *queue)
{
	union kh_packet barrier = { .header = HSA_PACKET_TYPE_BARRIER_AND |
					      1 << HSA_PACKET_HEADER_BARRIER };

	barrier.completion_signal = new_signal(1);
	send_packet(queue, barrier);
	wait_for_zero(barrier.completion_signal);
	check(hsa_signal_destroy(barrier.completion_signal));
}

struct kfdprof_hsa_context *create_context(uint64_t gpu_mask, struct kfdprof_hsa_context_opts opts)
{
	const struct kfdprof_hsa_agent *agents[64];
	struct kfdprof_hsa_context *context;
	struct kfdprof_error why;

	opts.size = sizeof(opts);
	opts.agents = agents;
	for_each_set_bit(gpu, gpu_mask)
		agents[opts.agent_count++] = kfdprof_hsa_agent_at(hsa, gpu);
	if (!opts.serialization_timeout_ms)
		opts.serialization_timeout_ms = PATIENT_MS;
	assert_ok(kfdprof_hsa_context_create(hsa, &opts, &context, &why), why);
	return context;
}

struct kfdprof_hsa_context *started(struct kfdprof_hsa_context *context)
{
	assert_ok(kfdprof_hsa_context_start(context, &error), error);
	return context;
}

void flush(struct kfdprof_hsa_context *context)
{
	assert_ok(kfdprof_hsa_context_flush(context, PATIENT_MS, &error), error);
}

struct fakekfd_gpu_activity activity_of(unsigned int gpu)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(kfdprof_hsa_agent_at(hsa, gpu)->gpu);
	struct fakekfd_gpu_activity activity;

	assert_int_equal(fakekfd_gpu_activity(info->gpu_id, &activity), 0);
	return activity;
}

void log_dispatch(void *data, const struct kfdprof_hsa_dispatch *dispatch)
{
	struct log *log = data;
	unsigned int place = log->count++;

	if (place < ARRAY_SIZE(log->dispatches))
		log->dispatches[place] = *dispatch;
}

static void linger(const struct fakekfd_dispatch *dispatch unused_arg, void *data unused_arg)
{
	held++;
	while (holding)
		usleep(200);
	held--;
}

void hold_saxpy(void)
{
	holding = true;
	assert_int_equal(fakekfd_kernel_set_body("saxpy", linger, NULL), 0);
}

void await_held(unsigned int count)
{
	while (held != count)
		usleep(200);
}

void let_go(void)
{
	fakekfd_kernel_reset();
	holding = false;
	await_held(0);
}
