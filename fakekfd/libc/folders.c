// SPDX-License-Identifier: MIT
/* Folders and symbolic links. A program never learns where the trees really are. */
#include <dirent.h>
#include <glob.h>

#include "fakekfd/libc/libc.h"

fk_export DIR *opendir(const char *path)
{
	return REAL(opendir)(REDIRECT(AT_FDCWD, path));
}

/* What the host's own folders gain, if the machine has it. */
static const char *const guests[][2] = {
	{ "/dev", "kfd" },	     { "/dev", "dri" },
	{ "/dev", "dxg" },	     { "/sys/class", "kfd" },
	{ "/sys/class", "drm" },     { "/sys/devices/virtual", "kfd" },
	{ "/sys/module", "amdgpu" }, { "/sys/bus/pci/drivers", "amdgpu" },
};

/* By descriptor: how many of those a listing has been through since the host's last entry. */
static atomic_uchar guests_listed[FK_MAX_DESCRIPTORS];

static struct dirent *next_guest(int fd)
{
	static __thread struct dirent entry;
	char folder[PATH_MAX];
	struct stat status;

	if (!fk_folder_of(fd, folder))
		return NULL;
	while (guests_listed[fd] < ARRAY_SIZE(guests)) {
		const char *const *guest = guests[guests_listed[fd]++];

		if (strcmp(guest[0], folder) != 0 || !fk_real_stat(fd, guest[1], &status, 0) ||
		    fstatat(fd, guest[1], &status, 0))
			continue;
		entry = (struct dirent){ .d_ino = status.st_ino,
					 .d_reclen = sizeof(entry),
					 .d_type = IFTODT(status.st_mode) };
		strcpy(entry.d_name, guest[1]);
		return &entry;
	}
	return NULL;
}

fk_export struct dirent *readdir(DIR *folder)
{
	struct dirent *entry = REAL(readdir)(folder);
	int fd = dirfd(folder), saved = errno;

	if (fd < 0 || fd >= FK_MAX_DESCRIPTORS)
		return entry;
	if (entry)
		atomic_store_explicit(&guests_listed[fd], 0, memory_order_relaxed);
	else
		entry = next_guest(fd);
	if (entry && entry->d_type == DT_REG &&
	    (!strncmp(entry->d_name, "renderD", 7) || !strncmp(entry->d_name, "card", 4)) &&
	    fk_mark_at(fd, entry->d_name, AT_SYMLINK_NOFOLLOW).kind > FK_FILE_ATTRIBUTE)
		entry->d_type = DT_CHR;
	errno = saved;
	return entry;
}
ALSO_NAMED(readdir, readdir64);

fk_export int scandirat(int dirfd, const char *path, struct dirent ***entries,
			int (*filter)(const struct dirent *),
			int (*compare)(const struct dirent **, const struct dirent **))
{
	return REAL(scandirat)(dirfd, REDIRECT(dirfd, path), entries, filter, compare);
}
ALSO_NAMED(scandirat, scandirat64);

fk_export int scandir(const char *path, struct dirent ***entries,
		      int (*filter)(const struct dirent *),
		      int (*compare)(const struct dirent **, const struct dirent **))
{
	return scandirat(AT_FDCWD, path, entries, filter, compare);
}
ALSO_NAMED(scandir, scandir64);

static void *open_for_glob(const char *path)
{
	return opendir(path);
}

static struct dirent *read_for_glob(void *folder)
{
	return readdir(folder);
}

static void close_for_glob(void *folder)
{
	closedir(folder);
}

/* glibc's inner calls bypass the wrappers, but glob() can be handed them. */
fk_export int glob(const char *pattern, int flags, int (*on_error)(const char *, int),
		   glob_t *found)
{
	int result;

	if (flags & GLOB_ALTDIRFUNC)
		return REAL(glob)(pattern, flags, on_error, found);
	found->gl_opendir = open_for_glob;
	found->gl_readdir = read_for_glob;
	found->gl_closedir = close_for_glob;
	found->gl_stat = stat;
	found->gl_lstat = lstat;
	result = REAL(glob)(pattern, flags | GLOB_ALTDIRFUNC, on_error, found);
	if (!result)
		found->gl_flags &= ~GLOB_ALTDIRFUNC;
	return result;
}
ALSO_NAMED(glob, glob64);

fk_export int chdir(const char *path)
{
	return REAL(chdir)(REDIRECT(AT_FDCWD, path));
}

fk_export char *getcwd(char *buffer, size_t size)
{
	char path[PATH_MAX];

	/* The name that the program sees may fit where the real one does not. */
	if (buffer && REAL(getcwd)(path, sizeof(path)) && strlen(fk_unredirect(path)) < size)
		return strcpy(buffer, path);
	return fk_unredirect(REAL(getcwd)(buffer, size));
}

fk_export char *realpath(const char *path, char *resolved)
{
	return fk_unredirect(REAL(realpath)(REDIRECT(AT_FDCWD, path), resolved));
}

char *__realpath_chk(const char *path, char *resolved, size_t room);
fk_export char *__realpath_chk(const char *path, char *resolved, size_t room)
{
	return fk_unredirect(REAL(__realpath_chk)(REDIRECT(AT_FDCWD, path), resolved, room));
}

fk_export char *canonicalize_file_name(const char *path)
{
	return realpath(path, NULL);
}

fk_export ssize_t readlinkat(int dirfd, const char *path, char *buffer, size_t size)
{
	char target[PATH_MAX] = "fakekfd";
	const char *real = REDIRECT(dirfd, path);
	ssize_t length;

	if (real != path || !size || strncmp(path, "/proc/", 6) != 0)
		return REAL(readlinkat)(dirfd, real, buffer, size);
	/* The links in /proc name open files and working folders. */
	if (strcmp(path, FK_PRESENCE_PATH) != 0) {
		length = REAL(readlink)(path, target, sizeof(target) - 1);
		if (length < 0)
			return length;
		target[length] = '\0';
	}
	fk_unredirect(target);
	length = MIN(size, strlen(target));
	memcpy(buffer, target, length);
	return length;
}

fk_export ssize_t readlink(const char *path, char *buffer, size_t size)
{
	return readlinkat(AT_FDCWD, path, buffer, size);
}
ALSO_NAMED(readlink, __readlink_chk);
ALSO_NAMED(readlinkat, __readlinkat_chk);
