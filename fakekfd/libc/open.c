// SPDX-License-Identifier: MIT
/* Opening files. Most are the tree's own; devices, attributes and hidden nodes are not. */
#include <sys/mman.h>

#include "fakekfd/libc/libc.h"

int fk_snapshot(const char *text, size_t size, int flags)
{
	int fd = memfd_create("fakekfd", flags & O_CLOEXEC ? MFD_CLOEXEC : 0), err;

	if (fd < 0 || pwrite(fd, text, size, 0) == (ssize_t)size)
		return fd < 0 ? -errno : fd;
	err = errno;
	close(fd);
	return -err;
}

void fk_refresh_attribute(int fd, uint32_t index)
{
	char text[FK_ATTRIBUTE_SIZE];

	fk_show_attribute(index, text);
	if (REAL(pwrite)(fd, text, strlen(text), 0) < 0 || ftruncate(fd, strlen(text)) ||
	    fchmod(fd, S_ISVTX | 0644) ||
	    fk_set_mark(fd, (struct fk_mark){ FK_FILE_ATTRIBUTE, index }))
		fk_fatal("cannot show %s: %m", fk_attribute_names[index % FK_ATTRIBUTE_COUNT]);
}

static int open_attribute(uint32_t index, int flags)
{
	int fd;

	if ((flags & O_ACCMODE) != O_RDONLY)
		return fk_track(fk_open_attribute_inbox(index, flags),
				(struct fk_descriptor){ 0, index, FK_FD_STORE });
	fd = fk_snapshot("", 0, flags);
	if (fd >= 0)
		fk_refresh_attribute(fd, index);
	return fk_track(fd, (struct fk_descriptor){ 0, index, FK_FD_SHOW });
}

/* The open succeeds and reads fail. Write-only, so that even a read that we miss does. */
static int open_denied(int flags)
{
	return fk_track(fk_open_run_file(O_WRONLY | (flags & O_CLOEXEC), "denied"),
			(struct fk_descriptor){ .kind = FK_FD_DENIED });
}

/* Spares most opens a look at the file's mark. */
static bool may_be_special(const char *path)
{
	static const char *const devices[] = { "kfd", "renderD", "card", "dxg", "pci-" };
	const char *name = basename(path);

	for (size_t i = 0; i < ARRAY_SIZE(devices); i++)
		if (!strncmp(name, devices[i], strlen(devices[i])))
			return true;
	for (size_t i = 0; i < FK_ATTRIBUTE_COUNT; i++)
		if (!strcmp(name, fk_attribute_names[i]))
			return true;
	return (!strcmp(name, "properties") || !strcmp(name, "gpu_id") || !strcmp(name, "name")) &&
	       fk_find_run() && fk_hides_nodes();
}

static int open_marked(struct fk_mark mark, int flags)
{
	if (mark.kind != FK_FILE_FOREIGN && (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL))
		return -EEXIST;
	switch (mark.kind) {
	case FK_FILE_KFD:
		return fk_open_kfd(flags);
	case FK_FILE_RENDER:
	case FK_FILE_CARD:
		return fk_open_drm(mark, flags);
	case FK_FILE_DXG:
		return fk_open_dxg(flags);
	case FK_FILE_ATTRIBUTE:
		return open_attribute(mark.index, flags);
	case FK_FILE_OF_NODE:
		if ((flags & O_ACCMODE) == O_RDONLY && fk_node_hidden(mark.index))
			return open_denied(flags);
		return FK_NOT_SPECIAL;
	default:
		return FK_NOT_SPECIAL;
	}
}

/* @real is @path, redirected. */
static int open_special(int dirfd, const char *path, const char *real, int flags)
{
	int saved = errno, fd;

	if (!path || flags & O_PATH)
		return FK_NOT_SPECIAL;
	fd = fk_open_identity(path, flags);
	if (fd == FK_NOT_SPECIAL && !(flags & O_DIRECTORY) && may_be_special(path) && fk_find_run())
		fd = open_marked(
			fk_mark_at(dirfd, real, flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0),
			flags);
	/* Trees are shared between runs, and modes would not keep root from writing to them. */
	if (fd == FK_NOT_SPECIAL && flags & (O_ACCMODE | O_CREAT | O_TRUNC) &&
	    fk_in_tree(dirfd, path))
		fd = !(flags & O_CREAT) && REAL(faccessat)(dirfd, real, F_OK, 0) ? -errno : -EACCES;
	errno = saved;
	return fd;
}

static int open_file(int dirfd, const char *path, int flags, mode_t mode)
{
	const char *real = REDIRECT(dirfd, path);
	int fd = open_special(dirfd, path, real, flags);

	if (fd != FK_NOT_SPECIAL)
		return fk_libc_result(fd);
	fd = dirfd == AT_FDCWD ? REAL(open)(real, flags, mode)
			       : REAL(openat)(dirfd, real, flags, mode);
	fk_untrack(fd);
	return fd;
}

#define MODE_AFTER(flags)                                                    \
	({                                                                   \
		mode_t mode_ = 0;                                            \
		va_list args_;                                               \
		va_start(args_, flags);                                      \
		if ((flags) & O_CREAT || ((flags) & O_TMPFILE) == O_TMPFILE) \
			mode_ = va_arg(args_, mode_t);                       \
		va_end(args_);                                               \
		mode_;                                                       \
	})

fk_export int open(const char *path, int flags, ...)
{
	return open_file(AT_FDCWD, path, flags, MODE_AFTER(flags));
}
ALSO_NAMED(open, open64);
ALSO_NAMED(open, __open_2);
ALSO_NAMED(open, __open64_2);

fk_export int openat(int dirfd, const char *path, int flags, ...)
{
	return open_file(dirfd, path, flags, MODE_AFTER(flags));
}
ALSO_NAMED(openat, openat64);
ALSO_NAMED(openat, __openat_2);
ALSO_NAMED(openat, __openat64_2);

fk_export int creat(const char *path, mode_t mode)
{
	return open_file(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}
ALSO_NAMED(creat, creat64);

static ssize_t read_denied(void *cookie unused_arg, char *buffer unused_arg, size_t size unused_arg)
{
	return fk_libc_result(-EPERM);
}

static int close_denied(void *cookie)
{
	return close((intptr_t)cookie);
}

fk_export FILE *fdopen(int fd, const char *mode)
{
	cookie_io_functions_t denied = { .read = read_denied, .close = close_denied };

	if (fk_descriptor(fd).kind == FK_FD_DENIED)
		return fopencookie((void *)(intptr_t)fd, mode, denied);
	return REAL(fdopen)(fd, mode);
}

static int flags_of(const char *mode)
{
	int flags = *mode == 'r' ? 0 : O_CREAT;

	flags |= strchr(mode, '+') ? O_RDWR : flags ? O_WRONLY : O_RDONLY;
	return flags | (strchr(mode, 'e') ? O_CLOEXEC : 0);
}

fk_export FILE *fopen(const char *path, const char *mode)
{
	const char *real = REDIRECT(AT_FDCWD, path);
	int fd = open_special(AT_FDCWD, path, real, flags_of(mode));
	FILE *stream;

	if (fd == FK_NOT_SPECIAL)
		return REAL(fopen)(real, mode);
	stream = fk_libc_result(fd) < 0 ? NULL : fdopen(fd, mode);
	if (!stream && fd >= 0)
		close(fd);
	return stream;
}
ALSO_NAMED(fopen, fopen64);

fk_export FILE *freopen(const char *path, const char *mode, FILE *stream)
{
	const char *real = REDIRECT(AT_FDCWD, path);
	auto_close int fd = open_special(AT_FDCWD, path, real, flags_of(mode));

	if (fd != FK_NOT_SPECIAL && fk_libc_result(fd) < 0)
		return NULL;
	if (path)
		fk_closed(fk_untrack(fileno(stream)));
	stream = REAL(freopen)(fd < 0 ? real : "/dev/null", mode, stream);
	if (stream && fd >= 0)
		dup3(fd, fileno(stream), flags_of(mode) & O_CLOEXEC);
	return stream;
}
ALSO_NAMED(freopen, freopen64);
