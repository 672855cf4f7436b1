// SPDX-License-Identifier: MIT
/* As in kfd_ioctl() and drm_ioctl(), the number selects the call, and any size will do. */
#include <alloca.h>

#include "fakekfd/driver/driver.h"

#define DRM_TYPE 'd'
#define DKMS_FIRST 0x80
#define DKMS_LAST 0x87

static int get_version(struct fk_call *call)
{
	const struct fk_state *state = &fk_run->state;

	*(struct kfd_version_args *)call->args =
		(struct kfd_version_args){ 1, fk_run->machine.driver.kfd_minor };
	memcpy(call->detail, state->version_detail, sizeof(state->version_detail));
	call->detail_length = strlen(state->version_detail);
	return 0;
}

static int create_process(struct fk_call *call unused_arg)
{
	fk_fatal("ioctl 0x27 is CREATE_PROCESS on this driver: it would rebind the descriptor to a "
		 "secondary context, which is not modelled");
}

static const struct fk_ioctl own_ioctls[] = {
	{ .name = "get_version",
	  .request = KFD_IOC_GET_VERSION,
	  .fast = true,
	  .handle = get_version },
	{ .name = "create_process",
	  .request = _IO(KFD_IOC_TYPE, KFD_NR_CREATE_PROCESS),
	  .handle = create_process },
	{ 0 },
};

static const struct fk_ioctl *kfd_rows[_IOC_NRMASK + 1], *drm_rows[_IOC_NRMASK + 1];
static pthread_once_t rows_once = PTHREAD_ONCE_INIT;
static atomic_bool rows_ready;

static void add_rows(const struct fk_ioctl **table, const struct fk_ioctl *rows)
{
	for (; rows && rows->name; rows++)
		table[_IOC_NR(rows->request)] = rows;
}

static void index_rows(void)
{
	add_rows(kfd_rows, own_ioctls);
	kfd_rows[KFD_NR_SPM] = &fk_spm_ioctl;
	kfd_rows[KFD_NR_PC_SAMPLE] = &fk_pc_sample_ioctl;
	for (size_t i = 0; i < ARRAY_SIZE(fk_parts); i++) {
		add_rows(kfd_rows, fk_parts[i]->ioctls);
		add_rows(drm_rows, fk_parts[i]->drm_ioctls);
	}
	add_rows(drm_rows, fk_drm_ioctls);
	drm_rows[_IOC_NR(fk_drm_info_ioctl.request)] = &fk_drm_info_ioctl;
	drm_rows[_IOC_NR(fk_drm_context_ioctl.request)] = &fk_drm_context_ioctl;
	rows_ready = true;
}

static void prepare_rows(void)
{
	if (unlikely(!rows_ready))
		pthread_once(&rows_once, index_rows);
}

static bool row_matches(const struct fk_ioctl *row, bool (*matches)(const char *, const void *),
			const void *context)
{
	if (!row || !row->operations)
		return row && matches(row->name, context);
	for (const char *const *name = row->operations; *name; name++)
		if (matches(*name, context))
			return true;
	return false;
}

bool fk_any_call_name(bool (*matches)(const char *name, const void *context), const void *context)
{
	static const char *const others[] = { "open.kfd",    "open.render",	   "open.card",
					      "sysfs_write", FK_PTL_FIRMWARE_CALL, NULL };

	prepare_rows();
	if (row_matches(&(struct fk_ioctl){ .operations = others }, matches, context) ||
	    row_matches(&fk_profiler_ioctl, matches, context))
		return true;
	for (size_t nr = 0; nr < ARRAY_SIZE(kfd_rows); nr++)
		if (row_matches(kfd_rows[nr], matches, context) ||
		    row_matches(drm_rows[nr], matches, context))
			return true;
	return false;
}

void fk_name_operation(struct fk_call *call, const char *const *operations, uint32_t index)
{
	for (uint32_t i = 0; operations[i]; i++) {
		if (i == index) {
			call->name = operations[i];
			return;
		}
	}
	fk_describe(call, "op=%u", index);
}

static inline int copy(const struct fk_ioctl *row, void *to, const void *from, size_t size)
{
	if (!row->fast)
		return size ? fk_copy_from_user(to, (uintptr_t)from, size) : 0;
	if (size && (!to || !from))
		return -EFAULT;
	if (size == sizeof(uint64_t))
		memcpy(to, from, sizeof(uint64_t));
	else if (size)
		memcpy(to, from, size);
	return 0;
}

/* The arguments go back even when the handler fails, and a fault in that overrides its result. */
static inline int run_row(const struct fk_ioctl *row, struct fk_call *call, uint32_t direction)
{
	size_t room = MAX(call->size, _IOC_SIZE(row->request));
	uint64_t small[8] = { 0 };
	int err;

	call->args = room <= sizeof(small) ? small : memset(alloca(room), 0, room);
	if (direction & _IOC_WRITE && copy(row, call->args, call->user_args, call->size))
		return -EFAULT;
	if (row->decode)
		row->decode(call);
	if (unlikely(fk_run->faults.count) && (err = fk_injected_error(call->name))) {
		fk_describe(call, "injected");
		return err;
	}
	err = row->handle(call);
	if (direction & _IOC_READ && copy(row, call->user_args, call->args, call->size))
		return -EFAULT;
	return err;
}

static bool in_range(const struct fk_driver *driver, uint32_t nr)
{
	return (nr && nr <= driver->last_ioctl) ||
	       (driver->interface == FK_DKMS && nr >= DKMS_FIRST && nr <= DKMS_LAST);
}

static int dispatch_kfd(struct fk_call *call, uint32_t opener, uint32_t nr)
{
	const struct fk_driver *driver = &fk_run->machine.driver;
	const struct fk_ioctl *row =
		nr == driver->profiler_ioctl ? &fk_profiler_ioctl : kfd_rows[nr];

	if (unlikely(!fk_has_kfd(&fk_run->machine)))
		return -ENODEV;
	if (unlikely(!in_range(driver, nr)))
		return driver->unknown_is_einval ? -EINVAL : -ENOTTY;
	if (likely(row))
		call->name = row->name;
	if (unlikely(opener != fk_self.id))
		return -EBADF;
	if (unlikely(!row))
		return -EINVAL;
	/* A descriptor from before a boot serves as a new open. */
	if (unlikely(!fk_self.process->opened))
		fk_open_process();
	return run_row(row, call, _IOC_DIR(row->request));
}

static inline void begin(struct fk_call *call, const char *name, int fd, uint32_t request,
			 void *user_args)
{
	prepare_rows();
	fk_catch_up();
	fk_begin_call(call, name, fd);
	call->size = _IOC_SIZE(request);
	call->user_args = user_args;
}

int fk_kfd_ioctl(int fd, uint32_t opener, uint32_t request, void *user_args)
{
	struct fk_call call;
	int err;

	begin(&call, "kfd_unknown", fd, request, user_args);
	err = dispatch_kfd(&call, opener, _IOC_NR(request));
	fk_log_call(&call, request, err);
	return err;
}

int fk_drm_ioctl(int fd, uint32_t request, void *user_args)
{
	const struct fk_ioctl *row;
	struct fk_call call;
	int err;

	begin(&call, "drm_unknown", fd, request, user_args);
	row = drm_rows[_IOC_NR(request)];
	if (!fk_render_gpu(fd, NULL)) {
		err = -ENODEV;
	} else if (_IOC_TYPE(request) != DRM_TYPE) {
		err = -ENOTTY;
	} else if (!row) {
		err = -EINVAL;
	} else {
		call.name = row->name;
		err = run_row(row, &call, _IOC_DIR(row->request & request));
	}
	fk_log_call(&call, request, err);
	return err;
}
