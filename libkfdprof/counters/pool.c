// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/pool.h"

#include "common/util.h"

#define CHUNK_SIZE ((size_t)16384)

struct kp_pool_chunk {
	struct kp_pool_chunk *older;
	uint64_t data[];
};

void *kp_pool_alloc(struct kp_pool *pool, size_t size)
{
	size = ROUND_UP(size, sizeof(uint64_t));
	if (!pool->newest || size > pool->room) {
		size_t room = MAX(size, CHUNK_SIZE);
		struct kp_pool_chunk *chunk = malloc(sizeof(*chunk) + room);

		if (!chunk)
			return NULL;
		chunk->older = pool->newest;
		pool->newest = chunk;
		pool->room = room;
	}
	pool->room -= size;
	return (char *)pool->newest->data + pool->room;
}

void *kp_pool_copy(struct kp_pool *pool, const void *data, size_t size)
{
	void *copy = kp_pool_alloc(pool, size);

	return copy ? memcpy(copy, data, size) : NULL;
}

char *kp_pool_text(struct kp_pool *pool, const char *text, size_t length)
{
	char *copy = kp_pool_alloc(pool, length + 1);

	if (copy)
		*(char *)mempcpy(copy, text, length) = '\0';
	return copy;
}

void kp_pool_free(struct kp_pool *pool)
{
	while (pool->newest) {
		struct kp_pool_chunk *chunk = pool->newest;

		pool->newest = chunk->older;
		free(chunk);
	}
}
