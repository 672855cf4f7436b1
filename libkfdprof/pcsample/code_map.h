/* SPDX-License-Identifier: MIT */
/* From a PC to its code object. */
#pragma once

#include <kfdprof/sample.h>

#include "common/util.h"

#define KP_CODE_HINT_BITS 12

/* A code object, or the gap between two with an id of 0, so that a miss is as quick as a hit. */
struct kp_code_span {
	uint64_t address;
	uint64_t last; /* its size less one */
	uint64_t load_address;
	uint32_t id;
};

struct kp_code_map {
	struct kp_code_span *spans; /* in order, and covering every address */
	size_t count, capacity;
	/* The span last found for a page. Only a hint, so it need not be right, just in range. */
	const struct kp_code_span *hints[1 << KP_CODE_HINT_BITS];
};

int kp_code_map_init(struct kp_code_map *map);
void kp_code_map_release(struct kp_code_map *map);
int kp_code_map_add(struct kp_code_map *map, const struct kfdprof_sample_code *code,
		    struct kfdprof_error *error);
int kp_code_map_remove(struct kp_code_map *map, uint32_t id);

/* Free of branches that depend on @pc. */
static inline struct kp_code_span *kp_code_map_search(const struct kp_code_map *map, uint64_t pc)
{
	struct kp_code_span *span = map->spans;

	for (size_t left = map->count; left > 1; left -= left / 2)
		span = span[left / 2].address <= pc ? span + left / 2 : span;
	return span;
}

static inline const struct kp_code_span *kp_code_map_find(struct kp_code_map *map, uint64_t pc)
{
	uint32_t page = pc >> 12;
	const struct kp_code_span **hint = &map->hints[page * 0x9e3779b1 >> (32 - KP_CODE_HINT_BITS)];
	const struct kp_code_span *span = *hint;

	if (unlikely(pc - span->address > span->last))
		*hint = span = kp_code_map_search(map, pc);
	return span;
}
