// SPDX-License-Identifier: MIT
#include "fakekfd/driver/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include "fakekfd/driver/driver.h"

_Atomic struct fk_descriptor fk_descriptors[FK_MAX_DESCRIPTORS];
static atomic_int limit;

int fk_real_stat(int dirfd, const char *path, struct stat *status, int flags)
{
	return syscall(SYS_newfstatat, dirfd, path, status, flags);
}

struct fk_mark fk_mark_at(int dirfd, const char *path, int flags)
{
	struct stat status = { 0 };

	fk_real_stat(dirfd, path, &status, flags);
	return fk_mark_of(status.st_mode, status.st_mtime);
}

struct fk_descriptor fk_descriptor(int fd)
{
	struct fk_descriptor descriptor = fk_guess_descriptor(fd);
	struct stat status;

	if (descriptor.kind == FK_FD_FOREIGN ||
	    (!fk_real_stat(fd, "", &status, AT_EMPTY_PATH) && S_ISREG(status.st_mode) &&
	     status.st_mode & S_ISVTX))
		return descriptor;
	fk_closed(fk_untrack(fd));
	return (struct fk_descriptor){ .kind = FK_FD_FOREIGN };
}

/* The child of vfork() shares our memory, but has descriptors of its own. */
static bool table_is_ours(void)
{
	return getpid() == fk_self.pid;
}

int fk_track(int fd, struct fk_descriptor descriptor)
{
	int known = limit;

	if (fd < 0 || !table_is_ours())
		return fd;
	if (fd >= FK_MAX_DESCRIPTORS) {
		close(fd);
		return -EMFILE;
	}
	while (known <= fd && !atomic_compare_exchange_weak(&limit, &known, fd + 1))
		continue;
	fk_descriptors[fd] = descriptor;
	return fd;
}

struct fk_descriptor fk_untrack(int fd)
{
	struct fk_descriptor none = { .kind = FK_FD_FOREIGN };

	if (fk_guess_descriptor(fd).kind == FK_FD_FOREIGN || !table_is_ours())
		return none;
	return atomic_exchange(&fk_descriptors[fd], none);
}

int fk_descriptor_limit(void)
{
	return limit;
}

static bool has_duplicate(uint32_t open_id)
{
	for (int fd = 0; fd < limit; fd++)
		if (fk_guess_descriptor(fd).kind == FK_FD_DRM &&
		    fk_guess_descriptor(fd).id == open_id)
			return true;
	return false;
}

int fk_closed(struct fk_descriptor descriptor)
{
	int saved = errno, err = 0;

	if (descriptor.kind == FK_FD_STORE)
		err = fk_deliver_attribute(descriptor.index);
	else if (descriptor.kind == FK_FD_DRM && !has_duplicate(descriptor.id))
		fk_render_closed(descriptor.id);
	errno = saved;
	return err;
}

void fk_find_inherited_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	const struct dirent *entry;
	uint64_t fd;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		struct fk_mark mark;

		if (!fk_parse_number(entry->d_name, &fd))
			continue;
		mark = fk_mark_at(fd, "", AT_EMPTY_PATH);
		/* A render node's file position is the id of its open. KFD's opener is gone. */
		if (mark.kind == FK_FILE_RENDER)
			fk_track(fd, (struct fk_descriptor){ lseek(fd, 0, SEEK_CUR), mark.index,
							     FK_FD_DRM });
		else if (mark.kind == FK_FILE_KFD)
			fk_track(fd, (struct fk_descriptor){ UINT32_MAX, 0, FK_FD_KFD });
	}
	closedir(folder);
}
