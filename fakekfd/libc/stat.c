// SPDX-License-Identifier: MIT
/* stat() and access(): a marked file looks like the device or the attribute that it stands for. */
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "fakekfd/libc/libc.h"

#define VIDEO_GROUP 44 /* on Debian */
#define DXG_DEVICE makedev(10, 127)
#define DEVTMPFS makedev(0, 5)

static bool disguise(struct stat *status)
{
	struct fk_mark mark = fk_mark_of(status->st_mode, status->st_mtime);

	if (likely(mark.kind == FK_FILE_FOREIGN) || !fk_find_run())
		return false;
	status->st_mtim = status->st_ctim;
	status->st_uid = status->st_gid = 0;
	if (mark.kind <= FK_FILE_ATTRIBUTE) {
		status->st_mode = S_IFREG | (mark.kind == FK_FILE_ATTRIBUTE ? 0644 : 0444);
		status->st_size = 4096;
		return true;
	}
	status->st_mode = S_IFCHR | (fk_device_denied(mark) ? 0660 : 0666);
	status->st_gid = VIDEO_GROUP;
	status->st_rdev = mark.kind == FK_FILE_DXG   ? DXG_DEVICE
			  : mark.kind == FK_FILE_KFD ? makedev(FK_KFD_MAJOR, 0)
						     : makedev(FK_DRM_MAJOR, mark.index);
	/* The same by path and by descriptor, though those are different files. */
	status->st_dev = DEVTMPFS;
	status->st_ino = status->st_rdev;
	return true;
}

static int disguised(int result, struct stat *status)
{
	if (!result)
		disguise(status);
	return result;
}

fk_export int fstatat(int dirfd, const char *path, struct stat *status, int flags)
{
	return disguised(REAL(fstatat)(dirfd, REDIRECT(dirfd, path), status, flags), status);
}
ALSO_NAMED(fstatat, fstatat64);

fk_export int stat(const char *path, struct stat *status)
{
	return fstatat(AT_FDCWD, path, status, 0);
}
ALSO_NAMED(stat, stat64);

fk_export int lstat(const char *path, struct stat *status)
{
	return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
ALSO_NAMED(lstat, lstat64);

fk_export int fstat(int fd, struct stat *status)
{
	return disguised(fd < 0 ? fk_libc_result(-EBADF)
				: REAL(fstatat)(fd, "", status, AT_EMPTY_PATH),
			 status);
}
ALSO_NAMED(fstat, fstat64);

/* What programs call that were built before glibc 2.33. */
#define OLD_STAT(old, call, ...)                               \
	int old(int version, __VA_ARGS__);                     \
	fk_export int old(int version unused_arg, __VA_ARGS__) \
	{                                                      \
		return call;                                   \
	}                                                      \
	ALSO_NAMED(old, old##64)

OLD_STAT(__xstat, stat(path, status), const char *path, struct stat *status);
OLD_STAT(__lxstat, lstat(path, status), const char *path, struct stat *status);
OLD_STAT(__fxstat, fstat(fd, status), int fd, struct stat *status);
OLD_STAT(__fxstatat, fstatat(fd, path, status, flags), int fd, const char *path,
	 struct stat *status, int flags);

fk_export int statx(int dirfd, const char *path, int flags, unsigned int mask, struct statx *out)
{
	struct stat status = { 0 };

	if (REAL(statx)(dirfd, REDIRECT(dirfd, path), flags, mask | STATX_MODE | STATX_MTIME, out))
		return -1;
	status.st_mode = out->stx_mode;
	status.st_mtime = out->stx_mtime.tv_sec;
	status.st_dev = makedev(out->stx_dev_major, out->stx_dev_minor);
	status.st_ino = out->stx_ino;
	if (!disguise(&status))
		return 0;
	out->stx_mode = status.st_mode;
	out->stx_uid = status.st_uid;
	out->stx_gid = status.st_gid;
	out->stx_size = status.st_size;
	out->stx_ino = status.st_ino;
	out->stx_mtime = out->stx_ctime;
	out->stx_dev_major = major(status.st_dev);
	out->stx_dev_minor = minor(status.st_dev);
	out->stx_rdev_major = major(status.st_rdev);
	out->stx_rdev_minor = minor(status.st_rdev);
	return 0;
}

static bool permitted(struct fk_mark mark, int mode)
{
	if (mode & X_OK)
		return false;
	if (mark.kind > FK_FILE_ATTRIBUTE)
		return !fk_device_denied(mark);
	return !(mode & W_OK) ||
	       (mark.kind == FK_FILE_ATTRIBUTE && fk_run->machine.host.privileged);
}

fk_export int faccessat(int dirfd, const char *path, int mode, int flags)
{
	const char *real = REDIRECT(dirfd, path);

	if (mode != F_OK && real && (real != path || *real != '/')) {
		struct fk_mark mark = fk_mark_at(dirfd, real, flags & AT_SYMLINK_NOFOLLOW);

		if (mark.kind != FK_FILE_FOREIGN && fk_find_run())
			return permitted(mark, mode) ? 0 : fk_libc_result(-EACCES);
	}
	return mode == F_OK || flags || dirfd != AT_FDCWD
		       ? REAL(faccessat)(dirfd, real, mode, flags)
		       : REAL(access)(real, mode);
}

fk_export int access(const char *path, int mode)
{
	return faccessat(AT_FDCWD, path, mode, 0);
}

fk_export int eaccess(const char *path, int mode)
{
	return faccessat(AT_FDCWD, path, mode, AT_EACCESS);
}
ALSO_NAMED(eaccess, euidaccess);

/* ls -l asks for these, and complains of a file that is not there. */
fk_export ssize_t getxattr(const char *path, const char *name, void *value, size_t size)
{
	return REAL(getxattr)(REDIRECT(AT_FDCWD, path), name, value, size);
}

fk_export ssize_t lgetxattr(const char *path, const char *name, void *value, size_t size)
{
	return REAL(lgetxattr)(REDIRECT(AT_FDCWD, path), name, value, size);
}

fk_export ssize_t listxattr(const char *path, char *list, size_t size)
{
	return REAL(listxattr)(REDIRECT(AT_FDCWD, path), list, size);
}

fk_export ssize_t llistxattr(const char *path, char *list, size_t size)
{
	return REAL(llistxattr)(REDIRECT(AT_FDCWD, path), list, size);
}
