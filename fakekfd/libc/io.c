// SPDX-License-Identifier: MIT
/* What can be done with a descriptor that stands for something: ioctl, mmap, read and write. */
#include <sys/mman.h>

#include "fakekfd/libc/libc.h"

static bool is_for_any_file(uint32_t request)
{
	return request == FIOCLEX || request == FIONCLEX || request == FIONBIO ||
	       request == FIOASYNC;
}

fk_export int ioctl(int fd, unsigned long request, ...)
{
	struct fk_descriptor descriptor = fk_guess_descriptor(fd);
	void *argument;
	va_list args;

	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);
	/* A KFD request confirms the guess well enough; anything else is worth a system call. */
	if (descriptor.kind != FK_FD_KFD || _IOC_TYPE(request) != KFD_IOC_TYPE)
		descriptor = is_for_any_file(request) ? fk_guess_descriptor(-1) : fk_descriptor(fd);
	if (descriptor.kind == FK_FD_KFD)
		return fk_libc_result(fk_kfd_ioctl(fd, descriptor.id, request, argument));
	if (descriptor.kind == FK_FD_DRM)
		return fk_libc_result(fk_drm_ioctl(fd, request, argument));
	return REAL(ioctl)(fd, request, argument);
}

static int map_device(struct fk_descriptor descriptor, void **address, size_t length,
		      int protection, int flags, uint64_t offset)
{
	const struct fk_gpu *gpu = NULL;

	fk_catch_up();
	if (descriptor.kind == FK_FD_KFD && descriptor.id != fk_self.id)
		return -EBADF;
	if (descriptor.kind == FK_FD_DRM)
		gpu = fk_gpu_by_minor(descriptor.index);
	if (descriptor.kind != FK_FD_KFD && !gpu)
		return -ENODEV;
	for (size_t i = 0; i < ARRAY_SIZE(fk_parts); i++)
		if (fk_parts[i]->mmap)
			return fk_parts[i]->mmap(gpu, address, length, protection, flags, offset);
	return -EINVAL;
}

/* A sanitizer may map memory before it can run instrumented code. */
fk_export __attribute__((no_sanitize_address)) void *
mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
	if (!(flags & MAP_ANONYMOUS) && fk_descriptor(fd).kind != FK_FD_FOREIGN)
		return fk_libc_result(map_device(fk_guess_descriptor(fd), &address, length,
						 protection, flags, offset))
			       ? MAP_FAILED
			       : address;
	return REAL(mmap)(address, length, protection, flags, fd, offset);
}
ALSO_NAMED(mmap, mmap64);

/* The parts hear first, since afterwards the addresses may be another thread's. */
fk_export int munmap(void *address, size_t length)
{
	fk_tell_parts(unmapped, (uintptr_t)address, length);
	return REAL(munmap)(address, length);
}

/* As in sysfs, reading from the start shows the present value. @position is -1 for the file's. */
static int before_read(int fd, off_t position)
{
	struct fk_descriptor descriptor = fk_descriptor(fd);

	if (descriptor.kind == FK_FD_SHOW && !(position < 0 ? lseek(fd, 0, SEEK_CUR) : position))
		fk_refresh_attribute(fd, descriptor.index);
	if (descriptor.kind == FK_FD_KFD)
		return fk_libc_result(-EINVAL);
	return descriptor.kind == FK_FD_DENIED ? fk_libc_result(-EPERM) : 0;
}

fk_export ssize_t read(int fd, void *buffer, size_t size)
{
	return before_read(fd, -1) ?: REAL(read)(fd, buffer, size);
}

fk_export ssize_t pread(int fd, void *buffer, size_t size, off_t position)
{
	return before_read(fd, position) ?: REAL(pread)(fd, buffer, size, position);
}
ALSO_NAMED(pread, pread64);

ssize_t __read_chk(int fd, void *buffer, size_t size, size_t room);
fk_export ssize_t __read_chk(int fd, void *buffer, size_t size, size_t room)
{
	return before_read(fd, -1) ?: REAL(__read_chk)(fd, buffer, size, room);
}

static ssize_t write_special(int fd, const void *buffer, size_t size)
{
	struct fk_descriptor descriptor = fk_guess_descriptor(fd);
	int err =
		descriptor.kind == FK_FD_SHOW || descriptor.kind == FK_FD_DENIED ? -EBADF : -EINVAL;

	if (descriptor.kind == FK_FD_STORE)
		err = size ? fk_store_attribute(descriptor.index, buffer, size) : 0;
	return fk_libc_result(err ?: (ssize_t)size);
}

fk_export ssize_t write(int fd, const void *buffer, size_t size)
{
	if (fk_descriptor(fd).kind != FK_FD_FOREIGN)
		return write_special(fd, buffer, size);
	return REAL(write)(fd, buffer, size);
}

fk_export ssize_t pwrite(int fd, const void *buffer, size_t size, off_t position)
{
	if (fk_descriptor(fd).kind != FK_FD_FOREIGN)
		return write_special(fd, buffer, size);
	return REAL(pwrite)(fd, buffer, size, position);
}
ALSO_NAMED(pwrite, pwrite64);
