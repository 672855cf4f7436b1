/* SPDX-License-Identifier: MIT */
/* How public functions report failure and read their options. */
#pragma once

#include <stdarg.h>

#include <kfdprof/error.h>

#include "common/util.h"

printf_like(3, 4) static inline void describe_failure(struct kfdprof_error *error, int code,
						      const char *format, ...)
{
	va_list args;

	if (!error)
		return;
	error->code = code;
	va_start(args, format);
	vsnprintf(error->message, sizeof(error->message), format, args);
	va_end(args);
}

/* Fills @error, which may be NULL, and evaluates to @code. The format may use %m. */
#define failure(error, code, ...)                            \
	({                                                   \
		int code_ = (code);                          \
		if (code_ >= 0)                              \
			code_ = -EIO;                        \
		describe_failure(error, code_, __VA_ARGS__); \
		code_;                                       \
	})

#define no_memory(error) failure(error, -ENOMEM, "out of memory")

static inline int read_sized(void *ours, size_t our_size, const void *theirs,
			     struct kfdprof_error *error)
{
	const unsigned char *bytes = theirs;
	size_t their_size;

	memset(ours, 0, our_size);
	if (!theirs)
		return 0;
	their_size = *(const size_t *)theirs;
	if (their_size < sizeof(size_t) || their_size > 4096)
		return failure(error, -EINVAL,
			       "the options' size field is %zu; set it to their sizeof",
			       their_size);
	for (size_t i = our_size; i < their_size; i++)
		if (bytes[i])
			return failure(error, -E2BIG,
				       "an option is set that this library does not know");
	memcpy(ours, theirs, MIN(our_size, their_size));
	return 0;
}

/*
 * Copies a caller's size-first struct into *@ours. NULL and fields that an older caller lacks read
 * as zero; fields from a newer caller are accepted while they are zero.
 */
#define read_opts(ours, theirs, error) read_sized(ours, sizeof(*(ours)), theirs, error)
