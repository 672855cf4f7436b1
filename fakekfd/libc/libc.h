/* SPDX-License-Identifier: MIT */
/* The wrappers around libc: what they share. They exist only in the preloaded library. */
#pragma once

#include <alloca.h>
#include <fcntl.h>

#include "fakekfd/driver/descriptors.h"
#include "fakekfd/driver/driver.h"

/* The next definition of a function: libc's, or a sanitizer's. */
#define REAL(function)                                                               \
	({                                                                           \
		static _Atomic(void *) next_;                                        \
		void *found_ = atomic_load_explicit(&next_, memory_order_relaxed);   \
		if (unlikely(!found_)) {                                             \
			found_ = fk_next_definition(#function);                      \
			atomic_store_explicit(&next_, found_, memory_order_relaxed); \
		}                                                                    \
		(__typeof__(function) *)found_;                                      \
	})
void *fk_next_definition(const char *name);

/* Exports @function under another name too, as open64 is open on 64-bit machines. */
#define ALSO_NAMED(function, other) \
	__asm__(".globl " #other "; .type " #other ", %function; .set " #other ", " #function)

/* A result or a negative errno, as libc would return it. */
static inline long fk_libc_result(long result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

/* Where @path really is: itself, or a path into a tree that is written to @buffer. */
const char *fk_redirect(int dirfd, const char *path, char buffer[PATH_MAX]);

/* The same, with room that lasts until the caller returns. */
#define REDIRECT(dirfd, path) fk_redirect(dirfd, path, alloca(PATH_MAX))

/* The real path of an open folder, or of the working one. Leaves errno alone. */
bool fk_folder_of(int dirfd, char folder[PATH_MAX]);

/* If @path lies in a tree or among the run's nodes, turns it into what the program should see. */
char *fk_unredirect(char *path);

/* Whether @path lies in a tree, by its own name or that of the folder which it starts from. */
bool fk_in_tree(int dirfd, const char *path);

/* A symbolic link that exists only for programs which the wrappers reach. */
#define FK_PRESENCE_PATH "/proc/self/fakekfd"

/* A descriptor or a negative errno; FK_NOT_SPECIAL if the file is to be opened as it is. */
#define FK_NOT_SPECIAL INT_MIN
int fk_open_identity(const char *path, int flags);

/* A file in memory with @size bytes of @text, at position 0; or a negative errno. */
int fk_snapshot(const char *text, size_t size, int flags);

/* Brings an attribute that is open for reading up to date. */
void fk_refresh_attribute(int fd, uint32_t index);
