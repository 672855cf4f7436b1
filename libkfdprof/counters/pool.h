/* SPDX-License-Identifier: MIT */
/* Memory that never moves and is freed all at once. A zeroed pool is empty. */
#pragma once

#include <stddef.h>

struct kp_pool {
	struct kp_pool_chunk *newest;
	size_t room;
};

/* Each returns NULL when out of memory. */
void *kp_pool_alloc(struct kp_pool *pool, size_t size);
void *kp_pool_copy(struct kp_pool *pool, const void *data, size_t size);
char *kp_pool_text(struct kp_pool *pool, const char *text, size_t length);

void kp_pool_free(struct kp_pool *pool);

/* What tdestroy() should do with keys that live in a pool. */
static inline void kp_pool_keep(void *key)
{
	(void)key;
}
