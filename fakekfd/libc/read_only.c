// SPDX-License-Identifier: MIT
/* Like sysfs, the trees refuse to be changed, even by root: other runs are reading them. */
#include "fakekfd/libc/libc.h"

#define GUARD(function, touches_tree, parameters, ...)                                        \
	fk_export int function parameters                                                     \
	{                                                                                     \
		return (touches_tree) ? fk_libc_result(-EPERM) : REAL(function)(__VA_ARGS__); \
	}
#define AT(fd, path) fk_in_tree(fd, path)
#define HERE(path) fk_in_tree(AT_FDCWD, path)

/* clang-format off */
GUARD(unlink, HERE(path), (const char *path), path)
GUARD(remove, HERE(path), (const char *path), path)
GUARD(rmdir, HERE(path), (const char *path), path)
GUARD(unlinkat, AT(fd, path), (int fd, const char *path, int flags), fd, path, flags)
GUARD(mkdir, HERE(path), (const char *path, mode_t mode), path, mode)
GUARD(mkdirat, AT(fd, path), (int fd, const char *path, mode_t mode), fd, path, mode)
GUARD(chmod, HERE(path), (const char *path, mode_t mode), path, mode)
GUARD(truncate, HERE(path), (const char *path, off_t size), path, size)
GUARD(rename, HERE(from) || HERE(to), (const char *from, const char *to), from, to)
GUARD(symlink, HERE(path), (const char *target, const char *path), target, path)
GUARD(symlinkat, AT(fd, path), (const char *target, int fd, const char *path), target, fd, path)
GUARD(fchmodat, AT(fd, path),
      (int fd, const char *path, mode_t mode, int flags), fd, path, mode, flags)
GUARD(utimensat, AT(fd, path),
      (int fd, const char *path, const struct timespec times[2], int flags),
      fd, path, times, flags)
GUARD(renameat, AT(from_fd, from) || AT(to_fd, to),
      (int from_fd, const char *from, int to_fd, const char *to), from_fd, from, to_fd, to)
GUARD(renameat2, AT(from_fd, from) || AT(to_fd, to),
      (int from_fd, const char *from, int to_fd, const char *to, unsigned int flags),
      from_fd, from, to_fd, to, flags)
/* clang-format on */
ALSO_NAMED(truncate, truncate64);
