// SPDX-License-Identifier: MIT
#include <uapi/kfd_events.h>
#include <uapi/kfd_memory.h>

#include "fakekfd/gpu/kernel.h"
#include "fakekfd/gpu/queue.h"

/* With the whole user address space as its aperture, libhsakmt takes addresses from mmap. */
#define GPUVM_BASE (16 * FK_PAGE_SIZE)
#define GPUVM_LIMIT (BIT(47) - 1)
#define LDS_BASE BIT(48)
#define SCRATCH_BASE BIT(49)

static struct fk_device *devices[FK_MAX_GPUS];
static bool xnack;

struct fk_device *fk_device_of(const struct fk_gpu *gpu)
{
	struct fk_device **device = &devices[gpu->index];

	if (unlikely(!*device)) {
		*device = calloc(1, sizeof(**device));
		if (!*device)
			fk_fatal("out of memory");
		(*device)->gpu = gpu;
	}
	return *device;
}

struct fk_device *fk_device_by_id(uint32_t gpu_id)
{
	const struct fk_gpu *gpu = fk_gpu_by_id(gpu_id);

	return gpu ? fk_device_of(gpu) : NULL;
}

int fk_device_bind(uint32_t gpu_id, struct fk_device **device)
{
	*device = fk_device_by_id(gpu_id);
	if (!*device)
		return -EINVAL;
	return (*device)->has_vm ? 0 : -ENODEV;
}

int fk_device_bind_process(uint32_t gpu_id, struct fk_device **device)
{
	int err = fk_device_bind(gpu_id, device);

	return err == -ENODEV ? -ESRCH : err;
}

bool fk_any_device_maps(uint64_t address, uint64_t size)
{
	for (uint32_t i = 0; i < fk_machine()->gpu_count; i++)
		if (devices[i] && fk_buffer_in(devices[i], address, size))
			return true;
	return false;
}

void fk_devices_forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
		if (!devices[i])
			continue;
		fk_kernels_forget(devices[i]);
		fk_device_memory_forget(devices[i]);
		free(devices[i]);
		devices[i] = NULL;
	}
	xnack = false;
}

int fk_get_apertures(struct fk_call *call)
{
	const struct fk_machine *machine = fk_machine();
	struct kfd_apertures_args *args = call->args;
	struct kfd_aperture apertures[FK_MAX_GPUS];
	uint32_t count = 0;

	for (uint32_t i = 0; i < machine->gpu_count; i++)
		if (fk_gpu_by_id(machine->gpus[i].gpu_id))
			apertures[count++] = (struct kfd_aperture){
				.lds_base = LDS_BASE,
				.lds_limit = LDS_BASE + UINT32_MAX,
				.scratch_base = SCRATCH_BASE,
				.scratch_limit = SCRATCH_BASE + UINT32_MAX,
				.gpuvm_base = GPUVM_BASE,
				.gpuvm_limit = GPUVM_LIMIT,
				.gpu_id = machine->gpus[i].gpu_id,
			};
	if (!args->count) {
		args->count = count;
		return 0;
	}
	args->count = MIN(args->count, count);
	return fk_copy_to_user(args->apertures_address, apertures,
			       args->count * sizeof(apertures[0]));
}

int fk_acquire_vm(struct fk_call *call)
{
	const struct kfd_acquire_vm_args *args = call->args;
	struct fk_device *device = fk_device_by_id(args->gpu_id);
	uint32_t open_id = 0;
	const struct fk_gpu *render = fk_render_gpu((int)args->render_fd, &open_id);

	fk_describe(call, "gpu_id=%u", args->gpu_id);
	if (!device || !render)
		return -EINVAL;
	if (device->has_vm)
		return render == device->gpu && open_id == device->vm_open_id ? 0 : -EBUSY;
	if (render != device->gpu)
		return -EINVAL;
	device->has_vm = true;
	device->vm_open_id = open_id;
	fk_vm_acquired(device->gpu);
	return 0;
}

int fk_set_memory_policy(struct fk_call *call)
{
	const struct kfd_memory_policy_args *args = call->args;
	struct fk_device *device;

	if (args->default_policy > 1 || args->alternate_policy > 1)
		return -EINVAL;
	return fk_device_bind_process(args->gpu_id, &device);
}

int fk_set_scratch_backing(struct fk_call *call)
{
	const struct kfd_scratch_args *args = call->args;
	struct fk_device *device;

	return fk_device_bind(args->gpu_id, &device);
}

/* Tiling tables ended with gfx8. */
int fk_get_tile_config(struct fk_call *call)
{
	struct kfd_tile_config_args *args = call->args;

	if (!fk_gpu_by_id(args->gpu_id))
		return -EINVAL;
	args->tile_count = args->macro_tile_count = 0;
	args->address_config = args->bank_count = args->rank_count = 0;
	return 0;
}

int fk_set_trap_handler(struct fk_call *call)
{
	const struct kfd_trap_handler_args *args = call->args;
	struct fk_device *device;
	int err = fk_device_bind_process(args->gpu_id, &device);

	if (!err)
		device->trap_memory = args->memory_address;
	return err;
}

uint64_t fk_gpu_trap_memory(const struct fk_gpu *gpu)
{
	return fk_device_of(gpu)->trap_memory;
}

bool fk_xnack_enabled(void)
{
	return xnack;
}

/* Of the GPUs modelled, only these let a process choose. */
static bool all_gpus_have_xnack(void)
{
	const struct fk_machine *machine = fk_machine();

	for (uint32_t i = 0; i < machine->gpu_count; i++) {
		const struct fk_gpu *gpu = &machine->gpus[i];

		if (fk_gpu_by_id(gpu->gpu_id) &&
		    (gpu->chip.gc < FK_GC(9, 4, 2) || gpu->chip.gc >= FK_GC(10, 0, 0)))
			return false;
	}
	return true;
}

int fk_set_xnack_mode(struct fk_call *call)
{
	struct kfd_xnack_args *args = call->args;

	if (args->enabled < 0) {
		args->enabled = xnack;
		return 0;
	}
	if (fk_queues_exist())
		return -EBUSY;
	if (args->enabled && !all_gpus_have_xnack())
		return -EPERM;
	xnack = args->enabled;
	return 0;
}

/* One clock behind all three, so that a runtime's interpolation between them is exact. */
int fk_get_clock_counters(struct fk_call *call)
{
	struct kfd_clock_args *args = call->args;
	uint64_t now = monotonic_ns();

	args->gpu_ticks = fk_gpu_by_id(args->gpu_id) ? fk_gpu_ticks(now) : 0;
	args->cpu_ns = args->system_ticks = now;
	args->system_hz = NS_PER_S;
	return 0;
}

fk_export int fakekfd_gpu_activity(uint32_t gpu_id, struct fakekfd_gpu_activity *activity)
{
	const struct fk_gpu *gpu = fk_gpu_by_id(gpu_id);

	if (!gpu)
		return -ENODEV;
	fk_engine_lock();
	*activity = fk_device_of(gpu)->activity;
	fk_engine_unlock();
	return 0;
}
