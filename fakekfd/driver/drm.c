// SPDX-License-Identifier: MIT
/* The calls of the DRM core that libdrm needs. */
#include <drm.h>

#include "fakekfd/driver/driver.h"

/* Copies what fits, with no terminator, and reports the whole length. */
static int give_string(char *buffer, __kernel_size_t *length, const char *text)
{
	size_t copied = MIN(*length, strlen(text));

	*length = strlen(text);
	return buffer && copied ? fk_copy_to_user((uintptr_t)buffer, text, copied) : 0;
}

static int version(struct fk_call *call)
{
	struct drm_version *args = call->args;

	args->version_major = 3;
	args->version_minor = fk_run->machine.driver.drm_minor;
	args->version_patchlevel = 0;
	return give_string(args->name, &args->name_len, "amdgpu")
		       ?: give_string(args->date, &args->date_len, "0")
				  ?: give_string(args->desc, &args->desc_len, "AMD GPU");
}

static int get_client(struct fk_call *call)
{
	struct drm_client *args = call->args;

	if (args->idx)
		return -EINVAL;
	*args = (struct drm_client){ .auth = 1, .pid = fk_self.pid };
	return 0;
}

const struct fk_ioctl fk_drm_ioctls[] = {
	{ .name = "drm.version", .request = DRM_IOCTL_VERSION, .handle = version },
	{ .name = "drm.get_client", .request = DRM_IOCTL_GET_CLIENT, .handle = get_client },
	{ 0 },
};
