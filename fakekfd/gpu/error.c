// SPDX-License-Identifier: MIT
/* Queue errors. Each is printed, and reaches the runtime by the way that it would on hardware. */
#include <inttypes.h>
#include <stdarg.h>

#include "fakekfd/gpu/aql.h"
#include "fakekfd/gpu/events.h"

/* What firmware puts in a queue's inactive signal, for runtimes that take no exceptions. */
static const int64_t inactive_codes[] = {
	[KFD_EXCEPTION_DIMENSIONS] = 2,
	[KFD_EXCEPTION_LDS_SIZE] = 4,
	[KFD_EXCEPTION_CODE] = 8,
	[KFD_EXCEPTION_PACKET] = 32,
	[KFD_EXCEPTION_WORKGROUP_SIZE] = 64,
	[KFD_EXCEPTION_VENDOR_PACKET] = 256,
};

/* Returns false if the queue had halted already. */
printf_like(2, 0) static bool halt(struct fk_queue *queue, const char *format, va_list args)
{
	struct fakekfd_gpu_activity *activity = &queue->device->activity;

	if (queue->halted)
		return false;
	queue->halted = true;
	activity->queue_errors++;
	vsnprintf(activity->last_error, sizeof(activity->last_error), format, args);
	fk_warn("queue error on node %u, queue %u: %s", queue->device->gpu->node, queue->id,
		activity->last_error);
	return true;
}

static bool report_in_save_area(const struct fk_queue *queue, enum kfd_queue_exception exception)
{
	const struct fk_gpu *gpu = queue->device->gpu;
	const struct kfd_save_area_header *header =
		fk_gpu_memory(gpu, queue->save_area_address, sizeof(*header));
	uint64_t status;

	if (!header || !fk_runtime_is_enabled() ||
	    fk_copy_from_user(&status, header->error_address, sizeof(status)))
		return false;
	status |= BIT(exception - 1);
	if (fk_copy_to_user(header->error_address, &status, sizeof(status)))
		return false;
	fk_event_set(header->error_event_id);
	return true;
}

static void report(const struct fk_queue *queue, enum kfd_queue_exception exception)
{
	const struct fk_gpu *gpu = queue->device->gpu;
	const struct amd_queue_tail *amd_queue = fk_amd_queue(queue);

	if (report_in_save_area(queue, exception))
		return;
	if (queue->type == KFD_QUEUE_AQL && amd_queue &&
	    fk_gpu_signal_store(gpu, amd_queue->inactive_signal, inactive_codes[exception]))
		return;
	/* An engine that has no way to complain hangs, and the driver resets it. */
	fk_events_raise(KFD_EVENT_HW_EXCEPTION,
			(union kfd_event_detail){ .hw.gpu_id = gpu->gpu_id });
}

enum fk_step fk_queue_error(struct fk_queue *queue, enum kfd_queue_exception exception,
			    const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (halt(queue, format, args))
		report(queue, exception);
	va_end(args);
	return FK_BLOCKED;
}

void fk_queue_unsupported(struct fk_queue *queue, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (halt(queue, format, args))
		report(queue, KFD_EXCEPTION_PACKET);
	va_end(args);
}

printf_like(3, 4) static void raise_fault(struct fk_queue *queue, struct kfd_memory_exception fault,
					  const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (halt(queue, format, args))
		fk_events_raise(KFD_EVENT_MEMORY, (union kfd_event_detail){ .memory = fault });
	va_end(args);
}

void fk_queue_fault(struct fk_queue *queue, uint64_t address, bool read_only)
{
	struct kfd_memory_exception fault = {
		.not_present = !read_only,
		.read_only = read_only,
		.address = address / FK_PAGE_SIZE * FK_PAGE_SIZE,
		.gpu_id = queue->device->gpu->gpu_id,
	};

	raise_fault(queue, fault, "address %#" PRIx64 " is %s on this GPU", address,
		    read_only ? "read-only" : "not mapped");
}
