// SPDX-License-Identifier: MIT
/* Opening device nodes. Each open is a real one, of a file that belongs to this run alone. */
#include <fcntl.h>

#include "fakekfd/driver/descriptors.h"
#include "fakekfd/driver/driver.h"

const struct fk_gpu *fk_gpu_by_minor(uint32_t render_minor)
{
	const struct fk_machine *machine = &fk_run->machine;

	for (uint32_t i = 0; fk_has_kfd(machine) && i < machine->gpu_count; i++)
		if (machine->gpus[i].render_minor == render_minor)
			return &machine->gpus[i];
	return NULL;
}

const struct fk_gpu *fk_render_gpu(int fd, uint32_t *open_id)
{
	struct fk_descriptor descriptor = fk_guess_descriptor(fd);

	if (descriptor.kind != FK_FD_DRM)
		return NULL;
	if (open_id)
		*open_id = descriptor.id;
	return fk_gpu_by_minor(descriptor.index);
}

static uint32_t render_minor_of(struct fk_mark mark)
{
	return mark.index + (mark.kind == FK_FILE_CARD ? FK_FIRST_RENDER_MINOR : 0);
}

bool fk_device_denied(struct fk_mark mark)
{
	const struct fk_gpu *gpu;

	if (mark.kind != FK_FILE_RENDER && mark.kind != FK_FILE_CARD)
		return mark.kind == FK_FILE_KFD && fk_run->machine.host.kfd_node == FK_DENIED;
	gpu = fk_gpu_by_minor(render_minor_of(mark));
	return gpu && fk_card_of(gpu)->render_nodes == FK_DENIED;
}

static int open_node(const char *name, struct fk_mark mark, int flags)
{
	int access = (flags & O_ACCMODE) == O_RDONLY ? O_RDONLY : O_RDWR;
	int fd = fk_open_run_file(access | (flags & (O_CLOEXEC | O_NONBLOCK)), "dev/%s", name);

	if (fd >= 0)
		fk_set_mark(fd, mark);
	return fd;
}

static int open_kfd(int flags)
{
	struct fk_mark mark = { FK_FILE_KFD, 0 };
	int fd, err;

	if (fk_device_denied(mark))
		return -EACCES;
	if (!fk_run->machine.gpu_count || fk_run->machine.host.resetting)
		return -EINVAL;
	fd = fk_open_process() ?: open_node("kfd", mark, flags);
	if (fd < 0)
		return fd;
	err = fk_hold_by_descriptor(fd, fk_self.id);
	if (err) {
		close(fd);
		return err;
	}
	return fk_track(fd, (struct fk_descriptor){ fk_self.id, 0, FK_FD_KFD });
}

int fk_open_kfd(int flags)
{
	struct fk_call call;
	int fd;

	fk_catch_up();
	fk_begin_call(&call, "open.kfd", -1);
	fd = fk_injected_error(call.name) ?: open_kfd(flags);
	fk_log_call(&call, 0, fd);
	return fd;
}

static int open_drm(struct fk_mark mark, int flags)
{
	const struct fk_gpu *gpu = fk_gpu_by_minor(render_minor_of(mark));
	uint32_t id = ++fk_run->last_id;
	char name[32];
	int fd;

	/* The node of a partition that the present mode does not have. */
	if (!gpu)
		return -ENOENT;
	if (fk_device_denied(mark))
		return -EACCES;
	if (fk_node_hidden(gpu->node))
		return -EPERM;
	snprintf(name, sizeof(name), "dri/%s%u", mark.kind == FK_FILE_CARD ? "card" : "renderD",
		 mark.index);
	fd = open_node(name, mark, flags);
	if (fd >= 0)
		lseek(fd, id, SEEK_SET);
	return fk_track(fd, (struct fk_descriptor){ id, gpu->render_minor, FK_FD_DRM });
}

int fk_open_drm(struct fk_mark mark, int flags)
{
	struct fk_call call;
	int fd;

	fk_begin_call(&call, mark.kind == FK_FILE_CARD ? "open.card" : "open.render", -1);
	fk_describe(&call, "minor=%u", mark.index);
	fd = fk_injected_error(call.name) ?: open_drm(mark, flags);
	fk_log_call(&call, 0, fd);
	return fd;
}

int fk_open_dxg(int flags)
{
	return fk_track(open_node("dxg", (struct fk_mark){ FK_FILE_DXG, 0 }, flags),
			(struct fk_descriptor){ .kind = FK_FD_DXG });
}
