/* SPDX-License-Identifier: MIT */
/* Which of this process's descriptors stand for something, and for what. Takes no lock. */
#pragma once

#include <stdatomic.h>

#include "fakekfd/tree/tree.h"

#define FK_MAX_DESCRIPTORS (1 << 16)

enum fk_descriptor_kind {
	FK_FD_FOREIGN,
	FK_FD_KFD, /* id: the KFD process that opened it */
	FK_FD_DRM, /* index: the render minor; id: of this open */
	FK_FD_DXG,
	FK_FD_SHOW,   /* index: an attribute, being read */
	FK_FD_STORE,  /* index: an attribute, being written */
	FK_FD_DENIED, /* a file of a hidden node */
};

struct fk_descriptor {
	_Alignas(8) uint32_t id;
	uint16_t index;
	uint16_t kind;
};

extern _Atomic struct fk_descriptor fk_descriptors[FK_MAX_DESCRIPTORS];

/* Fast, but wrong if the program closed @fd behind libc's back and got the number again. */
static inline struct fk_descriptor fk_guess_descriptor(int fd)
{
	if ((unsigned int)fd >= FK_MAX_DESCRIPTORS)
		return (struct fk_descriptor){ .kind = FK_FD_FOREIGN };
	return atomic_load_explicit(&fk_descriptors[fd], memory_order_relaxed);
}

/* Checks a guess that is not "foreign", with one system call. */
struct fk_descriptor fk_descriptor(int fd);

/* Returns @fd, or an error that it was given. Past the table, closes @fd and gives -EMFILE. */
int fk_track(int fd, struct fk_descriptor descriptor);

/* Call before closing @fd, as afterwards the number may be another thread's. */
struct fk_descriptor fk_untrack(int fd);

/* Call after closing it. Returns 0, or why what was written to it has been refused. */
int fk_closed(struct fk_descriptor descriptor);

/* One past the highest descriptor that has ever been tracked. */
int fk_descriptor_limit(void);

/* Takes up the devices that came through exec. */
void fk_find_inherited_descriptors(void);

/* fstatat() as the real kernel answers it. */
int fk_real_stat(int dirfd, const char *path, struct stat *status, int flags);
struct fk_mark fk_mark_at(int dirfd, const char *path, int flags);
