/* SPDX-License-Identifier: MIT */
/* GPU generations: the index of every table in this folder. */
#pragma once

#include <stdint.h>

enum kp_generation {
	KP_GFX_UNKNOWN,
	KP_GFX9, /* Vega and MI100 */
	KP_GFX90A,
	KP_GFX942,
	KP_GFX950,
	KP_GFX10,
	KP_GFX11,
	KP_GFX12,
	KP_GFX1250,
	KP_GENERATION_COUNT,
};

enum kp_generation kp_generation_of(uint32_t target);
