// SPDX-License-Identifier: MIT
/* The settings are aqlprofile's, since no others are known to have run on hardware. */
#include "libkfdprof/gfx/trace_hw.h"

#include "common/util.h"

static const struct kp_trace_hw gfx9 = {
	.design = KP_TRACE_GCN,
	.reg = {
		.base = 0xc330,
		.size = 0xc331,
		.mask = 0xc332,
		.token_mask = 0xc333,
		.control = 0xc335,
		.base_high = 0xc337,
		.write_pointer = 0xc339,
		.status = 0xc33a,
		.counter = 0xc33c,
	},
	.mask = 0xc080, /* stall the shader rather than lose tokens */
	.simd_shift = 8,
	.token_mask = 0x000fbc6f,
	.flush_data = true,
	.poll_interval = 4,
	.share_limit = BIT(34),
	.status_error = BIT(28),
	.status_full = BIT(31),
	.pointer_bits = 30,
};

#define RDNA_REGISTERS                                                                    \
	.control = 0xd9ec, .mask = 0xd9ed, .token_mask = 0xd9ee, .write_pointer = 0xd9ef, \
	.status = 0xd9f4, .counter = 0xd9fa
#define RDNA_HW \
	.design = KP_TRACE_RDNA, .target_shift = 4, .status_error = BIT(24), .pointer_bits = 29

static const struct kp_trace_hw gfx11 = {
	RDNA_HW,
	.reg = { RDNA_REGISTERS, .base = 0xd9e8, .size = 0xd9e9 },
	.mask = 0x30000,
	.token_mask = 0x0c080683,
	.idle_token_mask = 0x0f0007ff,
	.control = 0xa0423940,
	.poll_interval = 16,
	.share_limit = BIT(29),
	.pointer_is_address = true,
};

#define GFX12_REGISTERS \
	RDNA_REGISTERS, .size = 0xd9e6, .base = 0xd9e7, .base_high = 0xd9e8, .event_control = 0xc448
#define GFX12_HW                                                                     \
	RDNA_HW, .privileged = true, .needs_finish_event = true, .poll_interval = 4, \
		.share_limit = BIT(34)

static const struct kp_trace_hw gfx12 = {
	GFX12_HW,
	.reg = { GFX12_REGISTERS },
	.mask = 0x30000,
	.token_mask = 0x8c1f4003,
	.idle_token_mask = 0x1f0007ff,
	.control = 0xa0405940,
};

static const struct kp_trace_hw gfx1250 = {
	GFX12_HW,
	.reg = { GFX12_REGISTERS, .status2 = 0xd9f5 },
	.mask = 0x10000,
	.token_mask = 0x8c1f0003,
	.control = 0x86b1d940,
	.flush_data = true,
	.status2_full = 0x3,
};

static const struct kp_trace_hw *const hardware[KP_GENERATION_COUNT] = {
	[KP_GFX9] = &gfx9,   [KP_GFX90A] = &gfx9, [KP_GFX942] = &gfx9,	   [KP_GFX950] = &gfx9,
	[KP_GFX11] = &gfx11, [KP_GFX12] = &gfx12, [KP_GFX1250] = &gfx1250,
};

const struct kp_trace_hw *kp_trace_hw_of(enum kp_generation generation)
{
	return hardware[generation];
}
