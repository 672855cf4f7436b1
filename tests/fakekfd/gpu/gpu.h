/* SPDX-License-Identifier: MIT */
/* What the tests of the fake GPU share. */
#pragma once

#include "tests/support/machine.h"
#include "tests/support/raw_queue.h"

#define PAGE 4096UL
#define LO(pointer) ((uint32_t)(uintptr_t)(pointer))
#define HI(pointer) ((uint32_t)((uintptr_t)(pointer) >> 32))
#define ADDRESS(pointer) LO(pointer), HI(pointer)
#define UNMAPPED 0x123456789000

/* Expands to an array of dwords and its length. */
#define WORDS(...) \
	(const uint32_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((const uint32_t[]){ __VA_ARGS__ }))

/* Resets the fake and gives a queue on its first GPU, which lasts until the next of these calls. */
struct raw_queue *fresh_queue(const char *machine);
struct raw_queue *fresh_queue_of(const char *machine, const char *driver, enum kfd_queue_type type);
int close_fresh_queue(void **state);

/* An ioctl of /dev/kfd. Returns 0 or errno. */
int kfd_call(const struct raw_queue *queue, unsigned long request, void *args);

/* The queue must halt with an error that mentions @cause. */
void assert_queue_error(struct raw_queue *queue, const char *cause);

/* The queue must be stuck without an error. */
void assert_blocked(struct raw_queue *queue);

/* Dispatches saxpy, and gives what its body was told. That lasts until the next call. */
#define observe(queue, ...) observe_dispatch(queue, (struct raw_dispatch){ __VA_ARGS__ })
const struct fakekfd_dispatch *observe_dispatch(struct raw_queue *queue,
						struct raw_dispatch dispatch);
