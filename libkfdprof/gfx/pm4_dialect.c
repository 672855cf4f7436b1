// SPDX-License-Identifier: MIT
#include "libkfdprof/gfx/pm4_dialect.h"

#include <stddef.h>

/* COPY_DATA: source in 3:0, destination in 11:8, and their cache policies in 14:13 and 26:25. */
#define COPY(source, destination, policy) \
	((source) | (destination) << 8 | (policy) << 13 | (policy) << 25)

enum {
	REGISTER = 0,
	L2 = 2,
	MEMORY = 5,
	IMMEDIATE = 5
};
enum {
	LRU = 0,
	STREAM = 1,
	LAST_USE = 3
};

#define WRITE_BACK_AND_INVALIDATE_ALL 0x28c40000
#define WRITE_BACK_L2 0x18000

static const struct kp_pm4_dialect gfx9 = {
	.register_to_memory = COPY(REGISTER, MEMORY, STREAM),
	.immediate_to_register = COPY(IMMEDIATE, REGISTER, LRU),
	.coherency_control = WRITE_BACK_AND_INVALIDATE_ALL,
};

static const struct kp_pm4_dialect gfx11 = {
	.register_to_memory = COPY(REGISTER, L2, LRU),
	.immediate_to_register = COPY(IMMEDIATE, REGISTER, LRU),
	.cache_control = WRITE_BACK_L2,
};

static const struct kp_pm4_dialect gfx12 = {
	.register_to_memory = COPY(REGISTER, L2, LAST_USE),
	.immediate_to_register = COPY(IMMEDIATE, REGISTER, LAST_USE),
	.cache_control = WRITE_BACK_L2,
};

static const struct kp_pm4_dialect *const dialects[KP_GENERATION_COUNT] = {
	[KP_GFX9] = &gfx9,   [KP_GFX90A] = &gfx9, [KP_GFX942] = &gfx9,	 [KP_GFX950] = &gfx9,
	[KP_GFX11] = &gfx11, [KP_GFX12] = &gfx12, [KP_GFX1250] = &gfx12,
};

const struct kp_pm4_dialect *kp_pm4_dialect_of(enum kp_generation generation)
{
	return dialects[generation];
}
