// SPDX-License-Identifier: MIT
#include <uapi/amdgpu_cu_bitmap.h>

#include "libkfdprof/kfd/process.h"

#define SYSFS_TOPOLOGY "/sys/class/kfd/kfd/topology"

const char *kfdprof_version(void)
{
	return KFDPROF_BUILD_VERSION;
}

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

static int explain_missing_topology(struct kfdprof_error *error)
{
	const char *cause = "the amdgpu kernel module is not loaded";

	if (exists("/dev/dxg"))
		cause = "this is WSL, which reaches GPUs through /dev/dxg and has no KFD to profile with";
	else if (exists("/dev/kfd"))
		cause = "/dev/kfd is there but " SYSFS_TOPOLOGY
			" is not; mount /sys in this container";
	else if (exists("/sys/module/amdgpu"))
		cause = "amdgpu is loaded but its compute driver is not running; see dmesg";
	return failure(error, -ENODEV, "no KFD topology: %s", cause);
}

/* People name the folder that they unpacked as often as the topology folder inside it. */
static char *find_capture(const char *dir)
{
	char *inner;

	if (asprintf(&inner, "%s/topology", dir) < 0)
		return NULL;
	if (!exists(inner))
		inner[strlen(dir)] = '\0';
	return inner;
}

int kfdprof_open(const struct kfdprof_open_opts *user_opts, struct kfdprof **out,
		 struct kfdprof_error *error)
{
	struct kfdprof_open_opts opts;
	struct kfdprof *handle;
	int err = read_opts(&opts, user_opts, error);

	if (err)
		return err;
	if (!opts.topology_dir && !exists(SYSFS_TOPOLOGY))
		return explain_missing_topology(error);
	handle = calloc(1, sizeof(*handle));
	if (!handle)
		return no_memory(error);
	kp_process_attach();
	handle->captured = opts.topology_dir;
	handle->cu_bitmap_query = opts.cu_bitmap_query ?: AMDGPU_QUERY_CU_BITMAP;
	handle->topology_dir =
		handle->captured ? find_capture(opts.topology_dir) : strdup(SYSFS_TOPOLOGY);
	err = handle->topology_dir ? kp_topology_read(handle, error) : no_memory(error);
	if (err) {
		kfdprof_close(handle);
		return err;
	}
	*out = handle;
	return 0;
}

void kfdprof_close(struct kfdprof *handle)
{
	if (!handle)
		return;
	kp_process_detach(handle);
	kp_topology_free(handle);
	free(handle->topology_dir);
	free(handle);
}

const char *kfdprof_topology_dir(const struct kfdprof *handle)
{
	return handle->topology_dir;
}

size_t kfdprof_gpu_count(const struct kfdprof *handle)
{
	return handle->gpu_count;
}

struct kfdprof_gpu *kfdprof_gpu_at(struct kfdprof *handle, size_t index)
{
	return index < handle->gpu_count ? &handle->gpus[index] : NULL;
}

struct kfdprof_gpu *kfdprof_gpu_by_id(struct kfdprof *handle, uint32_t gpu_id)
{
	for (size_t i = 0; gpu_id && i < handle->gpu_count; i++)
		if (handle->gpus[i].info.gpu_id == gpu_id)
			return &handle->gpus[i];
	return NULL;
}

size_t kfdprof_skipped_nodes(const struct kfdprof *handle,
			     const struct kfdprof_skipped_node **nodes)
{
	*nodes = handle->skipped;
	return handle->skipped_count;
}
