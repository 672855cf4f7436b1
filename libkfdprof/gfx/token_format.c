// SPDX-License-Identifier: MIT
#include "libkfdprof/gfx/token_format.h"

#include <kfdprof/decoder.h>

#include "common/util.h"

// clang-format off
#define BITS(high, low) { (low), (UINT64_C(2) << ((high) - (low))) - 1 }
#define TOKEN(pattern, name, length, ...) \
	{ .low_bits = (pattern), .token = KP_TOKEN_##name, .bits = (length), .delta = __VA_ARGS__ }
#define OPS(from, to, class, ...) \
	{ .first = (from), .last = (to), .category = KFDPROF_ATT_##class, .cycles = __VA_ARGS__ }
#define OP(code, ...) OPS(code, code, __VA_ARGS__)

static const struct kp_token_row gfx10_tokens[] = {
	TOKEN("",         UNKNOWN,     8, {}),
	TOKEN("0000",     TIME,        4, {}),		/* padding */
	TOKEN("1000",     TIME,        8, BITS(7, 4), .delta_bias = 4),
	TOKEN("010",      INST,       20, BITS(6, 4)),
	TOKEN("011",      VALU,       12, BITS(5, 3)),
	TOKEN("1101",     IMMEDIATE,  12, BITS(6, 4)),
	TOKEN("00100",    IMMEDIATES, 24, BITS(7, 5)),
	TOKEN("10100",    READY,      24, BITS(7, 5)),
	TOKEN("0100001",  NEW_PC,     64, BITS(10, 8)),
	TOKEN("01100",    START,      32, BITS(6, 5)),
	TOKEN("11100",    START,      48, BITS(6, 5)),
	TOKEN("10101",    END,        20, BITS(7, 5)),
	TOKEN("1001",     REGISTER,   64, BITS(6, 4)),
	TOKEN("1010001",  MISC,       24, BITS(15, 7)),
	TOKEN("0000001",  TIMESTAMP,  64, {}),
	TOKEN("0010001",  HEADER,     64, {}),
	TOKEN("00101",    TIME,       20, BITS(7, 5)),	/* wave allocation */
	TOKEN("00110",    TIME,       52, BITS(7, 5)),	/* shader data */
	TOKEN("10110",    TIME,       28, BITS(7, 5)),	/* short shader data */
	TOKEN("0110001",  TIME,       64, BITS(8, 7)),	/* utilisation */
	TOKEN("01100001", TIME,       24, BITS(10, 8)),	/* event */
	TOKEN("11100001", TIME,       32, BITS(10, 8)),	/* event synchronisation */
	TOKEN("1110001",  TIME,       64, BITS(9, 7)),	/* register initialisation */
	{},
};

static const struct kp_token_row gfx11_tokens[] = {
	TOKEN("0000001",  TIMESTAMP,  48, {}),
	TOKEN("0110001",  TIME,       48, BITS(8, 7)),	/* utilisation */
	TOKEN("1110",     TIME,        8, BITS(5, 4)),	/* an ALU instruction executes */
	TOKEN("1111",     TIME,        8, BITS(5, 4)),	/* a memory instruction executes */
	{},
};

static const struct kp_token_row gfx12_tokens[] = {
	TOKEN("010",      INST,       20, BITS(5, 3)),
	TOKEN("0100001",  NEW_PC,     72, BITS(10, 8)),
	TOKEN("11100",    LONG_START, 40, BITS(6, 5)),
	TOKEN("0000001",  TIMESTAMP,  64, {}),
	TOKEN("00101",    TIME,       24, BITS(7, 5)),	/* wave allocation */
	TOKEN("00110",    TIME,       56, BITS(9, 7)),	/* shader data */
	TOKEN("10110",    TIME,       32, BITS(9, 7)),	/* short shader data */
	TOKEN("1000110",  TIME,       32, BITS(9, 7)),	/* short shader data */
	TOKEN("1100110",  TIME,       24, BITS(9, 7)),	/* one count of active lanes */
	TOKEN("010110",   TIME,       48, BITS(8, 6)),	/* three of them */
	{},
};

static const struct kp_token_row gfx1250_tokens[] = {
	TOKEN("0000",     TIME,        8, {}),		/* padding */
	TOKEN("1000",     TIME,        8, BITS(7, 4), .delta_bias = 1),
	TOKEN("1110",     TIME,        8, BITS(7, 4), .delta_bias = 1),
	TOKEN("10100110", TIME,       16, BITS(15, 8)),
	TOKEN("0010",     INST,       24, BITS(5, 4)),
	TOKEN("1010",     INST,       24, BITS(5, 3)),
	TOKEN("011",      VALU,        8, {}),
	TOKEN("1101",     IMMEDIATE,  16, BITS(9, 7)),
	TOKEN("1000001",  END,        24, BITS(9, 7)),
	TOKEN("1010001",  MISC,       24, BITS(9, 7)),
	TOKEN("00100110", TIME,       24, BITS(9, 8)),	/* LDS configuration */
	TOKEN("10101",    UNKNOWN,     8, {}),
	TOKEN("1111",     UNKNOWN,     8, {}),
	{},
};

static const struct kp_operation_row common_operations[] = {
	OP(0, SALU, 1),
	OP(1, SMEM, 1),
	OP(2, SMEM, 1),
	OP(3, JUMP, 1),
	OP(4, NEXT, 1),
	OP(5, SALU, 1, .effect = KP_EFFECT_JUMP),
	OP(6, CONTEXT, 1, .effect = KP_EFFECT_TRAP),
	OP(7, SALU, 1),
	OP(8, CONTEXT, 1),	/* fatal halt */
	OP(9, MESSAGE, 1),
	OP(10, VALU, 1),
	OP(11, VALU, 4),	/* transcendental */
	OPS(12, 13, VALU, 1),
	OP(14, VALU, 4),
	OP(15, VALU, 16),
	OP(18, VALU, 1),	/* interpolation */
	OP(19, IMMEDIATE, 1),	/* barrier */
	OP(41, LDS, 1),		/* read */
	OPS(42, 46, LDS, 1),	/* write */
	OPS(47, 48, VMEM, 1),	/* buffer read */
	OPS(49, 54, VMEM, 1),	/* buffer write */
	OPS(55, 66, VMEM, 1),	/* image sample */
	OPS(68, 71, VMEM, 1),	/* image read */
	OPS(72, 78, VMEM, 2),	/* image write */
	OPS(103, 104, BVH, 8),
	OPS(105, 106, BVH, 11),
	OP(110, LDS, 1),	/* direct load */
	OP(111, LDS, 1),	/* parameter load */
	OP(117, NONE, 1, .effect = KP_EFFECT_RETURN),
	{},
};

static const struct kp_operation_row gfx10_operations[] = {
	OPS(12, 13, VALU, 1, .rate = KP_RATE_DOUBLE),
	OP(14, VALU, 4, .rate = KP_RATE_DOUBLE),
	OP(15, VALU, 16, .rate = KP_RATE_DOUBLE),
	OP(16, VALU, 1, .rate = KP_RATE_DOUBLE),
	OP(17, VALU, 1, .rate = KP_RATE_DOUBLE),
	OPS(30, 34, FLAT, 1),
	OP(35, VMEM, 1),	/* global read */
	OPS(36, 40, VMEM, 1),	/* global write */
	OP(112, SALU, 1),	/* subvector loop */
	OP(113, SALU, 1),
	{},
};

static const struct kp_operation_row since_gfx11_operations[] = {
	OPS(28, 32, FLAT, 2),
	OPS(33, 34, VMEM, 1),	/* global read */
	OPS(35, 40, VMEM, 1),	/* global write */
	OP(114, SALU, 1),	/* these three write EXEC */
	OPS(115, 116, VALU, 1),
	{},
};

static const struct kp_operation_row gfx11_operations[] = {
	OP(16, VALU, 1),
	OP(17, VALU, 1),
	OP(112, SALU, 1),	/* subvector loop */
	OP(113, SALU, 1),
	OP(118, LDS, 6),	/* BVH stack */
	{},
};

#define SINCE_GFX12_OPERATIONS                                   \
	OP(122, MESSAGE, 1),	/* barrier signal */             \
	OP(135, SALU, 1),	/* VGPR allocation */            \
	OP(136, SALU, 1),	/* lock */                       \
	OP(137, SALU, 1),	/* unlock */                     \
	OP(138, MESSAGE, 1),	/* barrier join */               \
	OP(150, SMEM, 1),	/* instruction prefetch */       \
	OP(151, SMEM, 1),	/* data prefetch */              \
	OP(152, SALU, 3),	/* floating point */             \
	OP(153, VALU, 1),	/* scalar transcendental */      \
	OP(155, SALU, 2),                                        \
	OP(156, SALU, 5),                                        \
	OPS(222, 255, VMEM, 1)	/* block store */

static const struct kp_operation_row gfx12_operations[] = {
	SINCE_GFX12_OPERATIONS,
	OP(118, BVH, 6),	/* BVH stack */
	OP(121, BVH, 10),
	OP(140, VALU, 8),	/* matrix */
	OP(141, VALU, 16),
	OP(142, VALU, 32),
	OP(143, VALU, 64),
	OP(146, VALU, 1, .rate = KP_RATE_DOUBLE),
	OP(147, VALU, 1, .rate = KP_RATE_DERATED),
	{},
};

static const struct kp_operation_row gfx1250_operations[] = {
	SINCE_GFX12_OPERATIONS,
	OP(11, VALU, 4, .rate = KP_RATE_TRANSCENDENTAL),
	OP(16, VALU, 32),
	OP(17, VALU, 8),
	OPS(26, 27, FLAT, 1),
	OP(79, NONE, 1, .effect = KP_EFFECT_REPLAY),
	OP(157, VMEM, 1),	/* multicast load */
	OP(158, VMEM, 1),
	OPS(159, 160, VMEM, 1),	/* asynchronous load */
	OPS(161, 162, VMEM, 2),	/* asynchronous store */
	OP(163, VMEM, 5),
	OP(169, VALU, 1),	/* with no lane active */
	OP(170, VMEM, 1),	/* prefetch */
	OP(171, VMEM, 1),	/* tensor */
	OP(173, LDS, 1),	/* asynchronous barrier */
	OP(174, MESSAGE, 1),	/* cluster barrier signal */
	OP(175, VALU, 16),
	OP(176, VALU, 32),
	OP(177, VALU, 16),	/* matrix */
	OP(178, VALU, 8),
	OP(179, VALU, 16),
	OP(180, VALU, 1),
	OP(181, VALU, 4),
	OP(182, VALU, 2),
	OP(183, NONE, 1, .effect = KP_EFFECT_SCALE),
	OP(184, VALU, 4),
	OP(187, VALU, 32),
	{},
};

#define HEADER_PLACE(unit_high) { BITS(19, 19), BITS(unit_high, 15), BITS(14, 13), {} }

#define GFX10_FIELDS                                                          \
	.header = HEADER_PLACE(17),                                           \
	.start = { BITS(7, 7), BITS(12, 10), BITS(9, 8), BITS(17, 13) },      \
	.end = { BITS(8, 8), BITS(13, 11), BITS(10, 9), BITS(19, 15) },       \
	.start_pipe = BITS(23, 21),                                           \
	.inst_fields = 7,                                                     \
	.operation_bits = 7,                                                  \
	.has_wave64 = true,                                                   \
	.immediate_slot = BITS(11, 7),                                        \
	.misc_save = BITS(19, 19),                                            \
	.pc_bits = 46,                                                        \
	.ready_is_late = true

#define GFX12_FIELDS                                                          \
	.start = { BITS(7, 7), BITS(13, 10), BITS(9, 8), BITS(19, 15) },      \
	.start_pipe = BITS(22, 20),                                           \
	.inst_fields = 6,                                                     \
	.timestamp = BITS(63, 12),                                            \
	.timestamp_advances = { 0x80, 0 },                                    \
	.timestamp_lost = { 0x180, 0x100 },                                   \
	.pc_bits = 55

static const struct kp_token_format gfx10 = {
	.family = 100100,
	.tokens = { gfx10_tokens },
	.operations = { common_operations, gfx10_operations },
	GFX10_FIELDS,
	.double_rate = BITS(31, 28),
	.misc_lost = BITS(16, 16),
	.timestamp = BITS(63, 16),
	.timestamp_advances = { 0xc000, 0x4000 },
	.timestamp_lost = { 0, 1 },
	.markers_are_compute = true,
};

static const struct kp_token_format gfx11 = {
	.family = 110000,
	.tokens = { gfx10_tokens, gfx11_tokens },
	.operations = { common_operations, since_gfx11_operations, gfx11_operations },
	GFX10_FIELDS,
	.timestamp = BITS(47, 12),
	.timestamp_advances = { 0x200, 0 },
	.timestamp_lost = { 0x300, 0x100 },
};

static const struct kp_token_format gfx12 = {
	.family = 120000,
	.tokens = { gfx10_tokens, gfx11_tokens, gfx12_tokens },
	.operations = { common_operations, since_gfx11_operations, gfx12_operations },
	GFX12_FIELDS,
	.header = HEADER_PLACE(17),
	.end = { BITS(8, 8), BITS(14, 11), BITS(10, 9), BITS(19, 15) },
	.operation_bits = 8,
	.has_wave64 = true,
	.immediate_slot = BITS(11, 7),
	.double_rate = BITS(30, 28),
	.silent_barriers = BITS(59, 59),
	.misc_save = BITS(19, 19),
};

static const struct kp_token_format gfx1250 = {
	.family = 120500,
	.tokens = { gfx10_tokens, gfx11_tokens, gfx12_tokens, gfx1250_tokens },
	.operations = { common_operations, since_gfx11_operations, gfx1250_operations },
	GFX12_FIELDS,
	.header = HEADER_PLACE(18),
	.end = { BITS(10, 10), BITS(16, 13), BITS(12, 11), BITS(21, 17) },
	.operation_bits = 9,
	.immediate_slot = BITS(14, 10),
	.misc_save = BITS(12, 12),
	.names_recent_waves = true,
};
// clang-format on

const struct kp_token_format *kp_token_format(unsigned int version)
{
	static const struct kp_token_format *const formats[] = {
		[1] = &gfx10, [2] = &gfx10, [3] = &gfx11, [4] = &gfx12, [5] = &gfx1250,
	};

	return version < ARRAY_SIZE(formats) ? formats[version] : NULL;
}
