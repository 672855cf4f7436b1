// SPDX-License-Identifier: MIT
#include "libkfdprof/kfd/gpu.h"

#include <fcntl.h>

const struct kfdprof_gpu_info *kfdprof_gpu_info(const struct kfdprof_gpu *gpu)
{
	return &gpu->info;
}

int kfdprof_gpu_property(const struct kfdprof_gpu *gpu, const char *name, uint64_t *value)
{
	for (size_t i = 0; i < gpu->property_count; i++)
		if (!strcasecmp(gpu->properties[i].name, name))
			return kp_parse_number(gpu->properties[i].value, value) ? 0 : -EINVAL;
	return -ENOENT;
}

int kp_gpu_require_live(const struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	if (gpu->handle->captured)
		return failure(error, -ENODEV, "node %u is from a captured topology, not a device",
			       gpu->info.node);
	return 0;
}

int kp_gpu_read_pci(const struct kfdprof_gpu *gpu, const char *file, char *text, size_t size)
{
	if (gpu->handle->captured || !gpu->info.pci[0])
		return -ENODEV;
	return kp_sysfs_read(text, size, KP_PCI_DEVICES "/%s/%s", gpu->info.pci, file);
}

int kp_gpu_open_render_node(const struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	int fd, err = kp_gpu_require_live(gpu, error);
	char path[32];

	if (err)
		return err;
	if (!gpu->info.render_minor)
		return failure(error, -ENODEV, "node %u has no render node", gpu->info.node);
	snprintf(path, sizeof(path), "/dev/dri/renderD%u", gpu->info.render_minor);
	fd = TEMP_FAILURE_RETRY(open(path, O_RDWR | O_CLOEXEC));
	if (fd < 0)
		return failure(error, errno == ENOENT || errno == ENXIO ? -ENODEV : -errno,
			       "cannot open %s: %m", path);
	return fd;
}
