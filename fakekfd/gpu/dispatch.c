// SPDX-License-Identifier: MIT
#include "fakekfd/gpu/dispatch.h"
#include "fakekfd/gpu/kernel.h"
#include "fakekfd/gpu/registers.h"

#define MAX_WORKGROUP_SIZE 1024

/* The time model: each SIMD runs its waves one after another, at a nanosecond per byte of code. */
#define LAUNCH_NS 1000
#define WAVE_NS 100

/* So that samples and traces come out while a long kernel runs. */
#define ADVANCE_EVERY_NS NS_PER_MS

static struct fk_loaded_kernel *kernel_of(const struct fk_queue *queue)
{
	return (struct fk_loaded_kernel *)queue->dispatch.kernel;
}

static bool read_shape(struct fk_queue *queue, const struct aql_dispatch *packet, bool extended,
		       uint32_t grid[3], uint32_t group_size[3])
{
	uint64_t clusters[] = { packet->clusters.count_x, packet->clusters.count_y,
				packet->clusters.count_z };
	unsigned int dimensions = packet->setup[extended] & 3;
	uint64_t items = 1;
	bool fits = true;

	for (unsigned int axis = 0; axis < 3; axis++) {
		uint64_t size = extended ? clusters[axis] * packet->clusters.size[axis] *
						   packet->group_size[axis]
					 : packet->grid[axis];

		fits &= size <= UINT32_MAX;
		grid[axis] = size;
		group_size[axis] = packet->group_size[axis];
		items *= group_size[axis];
	}
	if (!dimensions || !fits)
		fk_queue_error(queue, KFD_EXCEPTION_DIMENSIONS, "a dispatch has %s",
			       fits ? "no dimensions" : "a grid beyond 32 bits");
	else if (!items || items > MAX_WORKGROUP_SIZE)
		fk_queue_error(queue, KFD_EXCEPTION_WORKGROUP_SIZE,
			       "a workgroup of %u x %u x %u is not possible", group_size[0],
			       group_size[1], group_size[2]);
	else if (packet->lds_bytes > queue->device->gpu->chip.lds_kb * 1024)
		fk_queue_error(queue, KFD_EXCEPTION_LDS_SIZE,
			       "a dispatch asks for %u bytes of LDS, more than a CU has",
			       packet->lds_bytes);
	return !queue->halted;
}

static uint64_t duration_of(const struct fk_queue *queue, const struct fk_loaded_kernel *loaded)
{
	uint64_t rounds =
		DIV_ROUND_UP(queue->placement.most_waves, queue->device->gpu->chip.simd_per_cu);

	if (loaded->script.has_duration)
		return loaded->script.duration_ns;
	return LAUNCH_NS + (loaded->built_in ? 0 : rounds * (WAVE_NS + loaded->kernel.code_size));
}

static uint32_t counted_xccs(const struct fk_queue *queue)
{
	uint32_t xccs = 0;

	if (fk_queue_perfcount(queue->device->gpu, queue->birth))
		return queue->xccs;
	for_each_set_bit(xcc, queue->xccs)
		xccs |= (fk_queue_sh_register(queue, xcc, FK_COMPUTE_PERFCOUNT_ENABLE) & 1) << xcc;
	return xccs;
}

static enum fk_step run_built_in(struct fk_queue *queue, const struct fk_loaded_kernel *loaded,
				 uint64_t arguments_address)
{
	const struct fk_built_in *built_in = loaded->built_in;
	const void *arguments;

	if (!built_in->run)
		return fk_queue_error(queue, KFD_EXCEPTION_CODE,
				      "cannot emulate the runtime's built-in kernel %s",
				      loaded->kernel.name[0] ? loaded->kernel.name : "(unnamed)");
	arguments = fk_queue_readable(queue, arguments_address, built_in->argument_bytes);
	return arguments ? built_in->run(queue, arguments) : FK_BLOCKED;
}

static void start_body(struct fk_queue *queue, uint64_t arguments_address)
{
	const struct fk_dispatch *dispatch = &queue->dispatch;
	uint32_t declared = dispatch->kernel->descriptor[FK_DESCRIPTOR_ARGUMENT_BYTES];
	struct fk_span arguments = fk_span_at(queue->device, arguments_address, declared);

	arguments.size = MIN(arguments.size, declared);
	queue->body = fk_body_start(&kernel_of(queue)->script, dispatch, arguments);
	if (!queue->body)
		fk_fatal("cannot start a thread for the body of %s", dispatch->kernel->name);
}

static void launch(struct fk_queue *queue, struct fk_loaded_kernel *loaded,
		   const struct aql_dispatch *packet)
{
	struct fakekfd_gpu_activity *activity = &queue->device->activity;
	struct fk_dispatch *dispatch = &queue->dispatch;

	if (!loaded->built_in) {
		fk_script_refresh(&loaded->script, loaded->kernel.name);
		activity->dispatches++;
		activity->running++;
		activity->most_running = MAX(activity->most_running, activity->running);
	}
	dispatch->queue = queue;
	dispatch->gpu = queue->device->gpu;
	dispatch->kernel = &loaded->kernel;
	dispatch->queue_id = queue->id;
	dispatch->doorbell_id = queue->doorbell_id;
	dispatch->packet_id = queue->position;
	dispatch->packet_slot = queue->position & (queue->ring_size / sizeof(union aql_packet) - 1);
	dispatch->counted_xccs = counted_xccs(queue);
	dispatch->lds_bytes = packet->lds_bytes;
	dispatch->scratch_bytes = packet->scratch_bytes;
	dispatch->start_ns = monotonic_ns();
	dispatch->end_ns = dispatch->start_ns + duration_of(queue, loaded);
	memset(dispatch->hw, 0, sizeof(dispatch->hw));
	fk_hw_dispatch_begin(dispatch);
	if (loaded->script.body)
		start_body(queue, packet->arguments);
}

static bool start(struct fk_queue *queue, const struct aql_dispatch *packet, bool extended)
{
	struct fk_loaded_kernel *loaded;
	uint32_t grid[3], group_size[3];

	if (!read_shape(queue, packet, extended, grid, group_size))
		return false;
	/* A kernel that never reads its arguments may be given none. */
	if (packet->arguments && !fk_queue_readable(queue, packet->arguments, 1))
		return false;
	loaded = fk_kernel_get(queue, packet->kernel);
	if (!loaded)
		return false;
	if (!fk_place_waves(queue, grid, group_size, loaded->kernel.wave_size) ||
	    (loaded->built_in && run_built_in(queue, loaded, packet->arguments) != FK_DONE)) {
		fk_kernel_put(loaded);
		return false;
	}
	launch(queue, loaded, packet);
	return true;
}

static void finish(struct fk_queue *queue, bool forked)
{
	struct fk_loaded_kernel *loaded = kernel_of(queue);

	queue->device->activity.running -= !loaded->built_in;
	if (queue->body)
		fk_body_release(queue->body, forked);
	fk_kernel_put(loaded);
	queue->body = NULL;
	queue->dispatch.kernel = NULL;
}

enum fk_step fk_dispatch_step(struct fk_queue *queue, const struct aql_dispatch *packet,
			      bool extended)
{
	struct fk_dispatch *dispatch = &queue->dispatch;
	bool caught_up;
	uint64_t now;

	if (!dispatch->kernel && !start(queue, packet, extended))
		return FK_BLOCKED;
	now = monotonic_ns();
	caught_up = queue->hardware_done || fk_hw_dispatch_advance(dispatch, now);
	if (!caught_up || now < dispatch->end_ns) {
		fk_engine_due(MIN(dispatch->end_ns, now + ADVANCE_EVERY_NS));
		return FK_BLOCKED;
	}
	queue->hardware_done = queue->body && !fk_body_has_returned(queue->body);
	if (queue->hardware_done)
		return FK_BLOCKED;
	finish(queue, false);
	return FK_DONE;
}

void fk_dispatch_abandon(struct fk_queue *queue, bool forked)
{
	if (!queue->dispatch.kernel)
		return;
	if (!forked && !queue->hardware_done)
		fk_hw_dispatch_cancel(&queue->dispatch);
	finish(queue, forked);
}
