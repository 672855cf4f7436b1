/* SPDX-License-Identifier: MIT */
/* The few helpers that C lacks. Header-only, so that every part can use them without linking. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h> /* MIN, MAX */
#include <time.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define DIV_ROUND_UP(n, d) (((n) + (d) - 1) / (d))
#define ROUND_UP(n, d) (DIV_ROUND_UP(n, d) * (d))
#define BIT(n) (UINT64_C(1) << (n))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define unused_arg __attribute__((unused))
#define printf_like(string, first) __attribute__((format(printf, string, first)))

#define EXIT_USAGE 2

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

/* A mask of the lowest @count bits, 0 to 64. */
static inline uint64_t low_bits(unsigned int count)
{
	return count < 64 ? BIT(count) - 1 : UINT64_MAX;
}

/* Bits @high:@low of @word, as hardware manuals write them. */
static inline uint64_t bit_field(uint64_t word, unsigned int high, unsigned int low)
{
	return (word >> low) & (UINT64_MAX >> (63 - (high - low)));
}

/* Declares @bit and steps it through the set bits of a 64-bit @mask, lowest first. */
#define for_each_set_bit(bit, mask)                                     \
	for (uint64_t bit##_left = (mask), bit;                         \
	     bit##_left && ((bit) = __builtin_ctzll(bit##_left), true); \
	     bit##_left &= bit##_left - 1)

static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_descriptor(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void close_stream(FILE **stream)
{
	if (*stream)
		fclose(*stream);
}

/* Release a local variable at the end of its scope. */
#define auto_free __attribute__((cleanup(free_pointer)))
#define auto_close __attribute__((cleanup(close_descriptor)))
#define auto_fclose __attribute__((cleanup(close_stream)))

/*
 * Makes room for @count elements in the heap array @array, whose size_t @capacity doubles as
 * needed. New elements are uninitialised. Evaluates to 0, or to -ENOMEM with the array intact.
 */
#define array_reserve(array, capacity, count)                                                    \
	({                                                                                       \
		size_t wanted_ = (count);                                                        \
		int err_ = 0;                                                                    \
		if (unlikely(wanted_ > (capacity))) {                                            \
			size_t room_ = MAX(wanted_, 2 * (capacity) + 8);                         \
			void *grown_ = reallocarray(array, room_, sizeof(__typeof__(*(array)))); \
			if (grown_) {                                                            \
				(array) = grown_;                                                \
				(capacity) = room_;                                              \
			} else {                                                                 \
				err_ = -ENOMEM;                                                  \
			}                                                                        \
		}                                                                                \
		err_;                                                                            \
	})
