// SPDX-License-Identifier: MIT
/* Copies that fail with EFAULT, as the kernel's do, without a signal handler. */
#include <sys/syscall.h>
#include <sys/uio.h>

#include "fakekfd/driver/driver.h"

static int checked_copy(void *to, const void *from, size_t size)
{
	struct iovec local = { to, size }, remote = { (void *)from, size };
	int saved = errno;
	long copied = syscall(SYS_process_vm_readv, gettid(), &local, 1UL, &remote, 1UL, 0UL);
	bool forbidden = copied < 0 && errno != EFAULT;

	errno = saved;
	/* Some sandboxes filter the system call out; only null is caught there. */
	if (forbidden && to && from) {
		memcpy(to, from, size);
		return 0;
	}
	return copied == (long)size ? 0 : -EFAULT;
}

int fk_copy_from_user(void *ours, uint64_t theirs, size_t size)
{
	return checked_copy(ours, (const void *)theirs, size);
}

int fk_copy_to_user(uint64_t theirs, const void *ours, size_t size)
{
	return checked_copy((void *)theirs, ours, size);
}
