// SPDX-License-Identifier: MIT
/*
 * An id is alive while some open file holds a read lock on that byte of the run's /dev/kfd. Such a
 * lock lasts as long as any descriptor or mapping of the open does, in any process. That is how the
 * real kernel counts references too, so exit, SIGKILL, exec and fork need no code of ours.
 */
#include <fcntl.h>
#include <sys/mman.h>

#include "fakekfd/driver/driver.h"

static int lock_byte(int fd, int command, short type, uint32_t id)
{
	struct flock byte = { .l_type = type, .l_whence = SEEK_SET, .l_start = id, .l_len = 1 };

	return fcntl(fd, command, &byte) ? -errno : byte.l_type;
}

int fk_hold_by_descriptor(int fd, uint32_t id)
{
	int result = lock_byte(fd, F_OFD_SETLK, F_RDLCK, id);

	return MIN(result, 0);
}

void *fk_hold_by_mapping(uint32_t id)
{
	auto_close int fd = fk_open_run_file(O_RDONLY | O_CLOEXEC, "dev/kfd");
	void *mapping;

	if (fd < 0 || fk_hold_by_descriptor(fd, id))
		return NULL;
	mapping = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	return mapping == MAP_FAILED ? NULL : mapping;
}

void fk_drop_mapping(void *mapping)
{
	munmap(mapping, 1);
}

bool fk_still_held(uint32_t id)
{
	auto_close int fd = fk_open_run_file(O_RDONLY | O_CLOEXEC, "dev/kfd");

	return fd < 0 || lock_byte(fd, F_OFD_GETLK, F_WRLCK, id) != F_UNLCK;
}
