// SPDX-License-Identifier: MIT
/* How the GPU plugs into the driver. */
#include <amdgpu_drm.h>

#include "fakekfd/gpu/events.h"
#include "fakekfd/gpu/queue.h"

/* A child can only free what its parent had if no thread was in the middle of changing it. */
static void before_fork(void)
{
	fk_engine_lock();
	fk_events_lock();
	fk_svm_lock();
}

static void after_fork(void)
{
	fk_svm_unlock();
	fk_events_unlock();
	fk_engine_unlock();
}

/* First to register is last to prepare: after libhsakmt, whose lock is held around its ioctls. */
__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork, NULL);
}

static int under_lock(int (*handle)(struct fk_call *call), struct fk_call *call)
{
	int err;

	fk_engine_lock();
	err = handle(call);
	fk_engine_unlock();
	return err;
}

/* The calls that run with the engine held still. */
#define LOCKED_CALLS(X)                                        \
	X(create_queue, KFD_IOC_CREATE_QUEUE)                  \
	X(update_queue, KFD_IOC_UPDATE_QUEUE)                  \
	X(set_cu_mask, KFD_IOC_SET_CU_MASK)                    \
	X(alloc_queue_gws, KFD_IOC_ALLOC_QUEUE_GWS)            \
	X(runtime_enable, KFD_IOC_RUNTIME_ENABLE)              \
	X(set_trap_handler, KFD_IOC_SET_TRAP_HANDLER)          \
	X(create_event, KFD_IOC_CREATE_EVENT)                  \
	X(get_apertures, KFD_IOC_GET_APERTURES)                \
	X(acquire_vm, KFD_IOC_ACQUIRE_VM)                      \
	X(set_memory_policy, KFD_IOC_SET_MEMORY_POLICY)        \
	X(set_scratch_backing, KFD_IOC_SET_SCRATCH_BACKING_VA) \
	X(set_xnack_mode, KFD_IOC_SET_XNACK_MODE)              \
	X(alloc_memory, KFD_IOC_ALLOC_MEMORY)                  \
	X(free_memory, KFD_IOC_FREE_MEMORY)                    \
	X(map_memory, KFD_IOC_MAP_MEMORY)                      \
	X(unmap_memory, KFD_IOC_UNMAP_MEMORY)                  \
	X(available_memory, KFD_IOC_AVAILABLE_MEMORY)          \
	X(export_dmabuf, KFD_IOC_EXPORT_DMABUF)                \
	X(svm, KFD_IOC_SVM)

#define LOCKED_DRM_CALLS(X)                                 \
	X(prime_fd_to_handle, DRM_IOCTL_PRIME_FD_TO_HANDLE) \
	X(gem_mmap, DRM_IOCTL_AMDGPU_GEM_MMAP)              \
	X(gem_va, DRM_IOCTL_AMDGPU_GEM_VA)                  \
	X(gem_close, DRM_IOCTL_GEM_CLOSE)

#define DEFINE_LOCKED(name, request)                   \
	static int locked_##name(struct fk_call *call) \
	{                                              \
		return under_lock(fk_##name, call);    \
	}
LOCKED_CALLS(DEFINE_LOCKED)
LOCKED_DRM_CALLS(DEFINE_LOCKED)

static int destroy_queue(struct fk_call *call)
{
	int err = under_lock(fk_destroy_queue, call);

	fk_engine_retire();
	return err;
}

#define ROW(call, number, ...) { .name = #call, .request = (number), __VA_ARGS__ }
#define LOCKED_ROW(call, number) ROW(call, number, .handle = locked_##call),

static const struct fk_ioctl ioctls[] = {
	ROW(destroy_queue, KFD_IOC_DESTROY_QUEUE, .handle = destroy_queue),
	ROW(get_clock_counters, KFD_IOC_GET_CLOCK_COUNTERS, .handle = fk_get_clock_counters,
	    .fast = true),
	ROW(get_tile_config, KFD_IOC_GET_TILE_CONFIG, .handle = fk_get_tile_config),
	ROW(destroy_event, KFD_IOC_DESTROY_EVENT, .handle = fk_destroy_event),
	ROW(set_event, KFD_IOC_SET_EVENT, .handle = fk_set_event, .fast = true),
	ROW(reset_event, KFD_IOC_RESET_EVENT, .handle = fk_reset_event, .fast = true),
	ROW(wait_events, KFD_IOC_WAIT_EVENTS, .handle = fk_wait_events, .fast = true),
	LOCKED_CALLS(LOCKED_ROW){ 0 },
};

#define DRM_ROW(call, number) \
	{ .name = "drm." #call, .request = (number), .handle = locked_##call },

static const struct fk_ioctl drm_ioctls[] = { LOCKED_DRM_CALLS(DRM_ROW){ 0 } };

static int map(const struct fk_gpu *gpu, void **address, size_t length, int protection, int flags,
	       uint64_t offset)
{
	int err;

	fk_engine_lock();
	err = fk_memory_mmap(gpu, address, length, protection, flags, offset);
	fk_engine_unlock();
	return err;
}

static void forget(bool forked)
{
	fk_engine_lock();
	fk_events_forget(forked);
	fk_queues_forget(forked);
	fk_devices_forget();
	fk_memory_forget();
	fk_svm_forget();
	fk_engine_unlock();
}

static void forked(void)
{
	after_fork();
	fk_engine_forget();
	forget(true);
}

static void reset(void)
{
	forget(false);
	fk_engine_retire();
}

static void gpu_reset(const struct fk_gpu *gpu unused_arg)
{
	fk_engine_wake();
}

const struct fk_part fk_gpu_part = {
	.ioctls = ioctls,
	.drm_ioctls = drm_ioctls,
	.mmap = map,
	.unmapped = fk_svm_unmapped,
	.forked = forked,
	.reset = reset,
	.gpu_reset = gpu_reset,
};
