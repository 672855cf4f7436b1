/* SPDX-License-Identifier: MIT */
/* From a PC to its code object. */
#pragma once

#include <kfdprof/sample.h>

#include "common/util.h"

/* A code object, or the gap between two with an id of 0, so that a miss is as quick as a hit. */
struct kp_code_span {
	uint64_t address;
	uint64_t last; /* its size less one */
	uint64_t load_address;
	uint32_t id;
	uint32_t unknown; /* !id, ready to be added up */
};

struct kp_code_map {
	struct kp_code_span *spans; /* in order, and covering every address */
	size_t count, capacity;
	size_t most; /* that `count` has been */
	/* The byte offset of the span last found for a page. Only a hint, so it may be stale. */
	uint32_t hints[UINT16_MAX + 1];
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

/*
 * Neighbouring pages get neighbouring hints. The odd sixty-first keeps code objects that lie a
 * large power of two apart from sharing theirs.
 */
static inline uint16_t kp_hint_index(uint64_t pc)
{
	return (pc >> 12) * (BIT(48) + BIT(48) / 61) >> 48;
}

/* @spans are the map's own, which the caller can keep in a register. */
static inline const struct kp_code_span *
kp_code_map_find(struct kp_code_map *map, const struct kp_code_span *spans, uint64_t pc)
{
	uint32_t *hint = &map->hints[kp_hint_index(pc)];
	const struct kp_code_span *span = (const void *)((const char *)spans + *hint);

	if (unlikely(pc - span->address > span->last)) {
		span = kp_code_map_search(map, pc);
		*hint = (const char *)span - (const char *)spans;
	}
	return span;
}
