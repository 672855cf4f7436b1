// SPDX-License-Identifier: MIT
/* Duplicating and closing: the table follows each descriptor that stands for something. */
#include "fakekfd/libc/libc.h"

/* Written to sysfs by stdio, and refused: only the close can still report it. */
static int after_close(struct fk_descriptor was, int result)
{
	int err = unlikely(was.kind != FK_FD_FOREIGN) ? fk_closed(was) : 0;

	return err ? fk_libc_result(err) : result;
}

fk_export int close(int fd)
{
	struct fk_descriptor was = fk_untrack(fd);

	return after_close(was, REAL(close)(fd));
}

fk_export int fclose(FILE *stream)
{
	int saved = errno;
	struct fk_descriptor was = fk_untrack(fileno(stream));

	errno = saved;
	return after_close(was, REAL(fclose)(stream));
}

static void close_tracked(unsigned int first, unsigned int last)
{
	for (unsigned int fd = first; fd <= last && fd < (unsigned int)fk_descriptor_limit(); fd++)
		if (fk_guess_descriptor(fd).kind != FK_FD_FOREIGN)
			close(fd);
}

fk_export int close_range(unsigned int first, unsigned int last, int flags)
{
	if (!flags)
		close_tracked(first, last);
	return REAL(close_range)(first, last, flags);
}

fk_export void closefrom(int first)
{
	close_tracked(MAX(first, 0), UINT_MAX);
	REAL(closefrom)(first);
}

static int duplicated(int from, int to)
{
	struct fk_descriptor source = fk_guess_descriptor(from), replaced;

	if (to < 0 || to == from)
		return to;
	replaced = fk_untrack(to);
	if (source.kind != FK_FD_FOREIGN)
		to = fk_libc_result(fk_track(to, source));
	fk_closed(replaced);
	return to;
}

fk_export int dup(int fd)
{
	return duplicated(fd, REAL(dup)(fd));
}

fk_export int dup2(int fd, int to)
{
	return duplicated(fd, REAL(dup2)(fd, to));
}

fk_export int dup3(int fd, int to, int flags)
{
	return duplicated(fd, REAL(dup3)(fd, to, flags));
}

fk_export int fcntl(int fd, int command, ...)
{
	void *argument;
	va_list args;
	int result;

	va_start(args, command);
	argument = va_arg(args, void *);
	va_end(args);
	result = REAL(fcntl)(fd, command, argument);
	return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? duplicated(fd, result) : result;
}
ALSO_NAMED(fcntl, fcntl64);
