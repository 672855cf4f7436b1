// SPDX-License-Identifier: MIT
#include "libkfdprof/gfx/isa.h"

#include "libkfdprof/gfx/generation.h"

/* The tables read best as tables. */
/* clang-format off */
#define OPS(name) static const uint8_t name[KP_OPCODES]
#define OP(name) KP_OP_##name

/* The encoding whose first word starts with the top @bits of @word. */
#define TOP(bits, word) UINT32_MAX << (32 - (bits)), word
#define ENCODING(prefix, size_, tail_, usual_, ...) \
	{ prefix, .size = (size_), .tail = KP_TAIL_##tail_, .usual = OP(usual_), __VA_ARGS__ }
#define OPCODE(high, low, table) .opcode_high = (high), .opcode_low = (low), .ops = (table)
#define BITS(mask, match) mask, match

#define ALU_ENCODINGS(vop1, vop2, sopp, sopc, sop1, sopk, sop2)                 \
	ENCODING(TOP(7, 0x7e000000), 4, VECTOR, VALU, OPCODE(16, 9, vop1)),     \
	ENCODING(TOP(1, 0x00000000), 4, VECTOR, VALU, OPCODE(30, 25, vop2)),    \
	ENCODING(TOP(9, 0xbf800000), 4, NONE, IMMEDIATE, OPCODE(22, 16, sopp)), \
	ENCODING(TOP(9, 0xbf000000), 4, SCALAR2, SALU, OPCODE(22, 16, sopc)),   \
	ENCODING(TOP(9, 0xbe800000), 4, SCALAR1, SALU, OPCODE(15, 8, sop1)),    \
	ENCODING(TOP(4, 0xb0000000), 4, NONE, SALU, OPCODE(27, 23, sopk)),      \
	ENCODING(TOP(2, 0x80000000), 4, SCALAR2, SALU, OPCODE(29, 23, sop2))

/* scratch_*, global_* and flat_* share an encoding, with the segment at bit @low. */
#define FLAT_ENCODINGS(word, low, size, opcode, returns)                                     \
	ENCODING(BITS(0xfc000000 | 3 << (low), (word) | 1 << (low)), size, NONE, LOAD, opcode, \
		 .space = KP_SPACE_SCRATCH, .return_bit = (returns)),                          \
	ENCODING(BITS(0xfc000000 | 3 << (low), (word) | 2 << (low)), size, NONE, LOAD, opcode, \
		 .return_bit = (returns)),                                                     \
	ENCODING(TOP(6, word), size, NONE, LOAD, opcode,                                       \
		 .space = KP_SPACE_FLAT, .return_bit = (returns))

/* gfx9, with the additions of MI100 to MI355X, which reuse no opcode that matters here */

#define GFX9_SOPP                                                                              \
	[1] = OP(END), [2] = OP(GOTO), [4 ... 9] = OP(BRANCH), [10] = OP(BARRIER),             \
	[12] = OP(WAITCNT), [16 ... 17] = OP(MESSAGE), [18] = OP(TRAP), [23 ... 26] = OP(BRANCH), \
	[27] = OP(END), [28 ... 29] = OP(SALU), [30] = OP(END)

OPS(gfx9_sopp) = { GFX9_SOPP };
OPS(gfx9_sopc) = { [16] = OP(IMMEDIATE) };
OPS(gfx9_sopk) = { [16] = OP(BRANCH), [20] = OP(SALU_CONSTANT), [21] = OP(CALL) };
OPS(gfx9_sop1) = {
	[28] = OP(GET_PC), [29] = OP(SET_PC), [30] = OP(SWAP_PC), [31] = OP(SET_PC),
	[46] = OP(BRANCH_INDIRECT),
};
OPS(gfx9_sop2) = { [41] = OP(BRANCH_INDIRECT), [43] = OP(SET_PC) };
OPS(gfx9_vop2) = { [23 ... 24] = OP(VALU_CONSTANT), [36 ... 37] = OP(VALU_CONSTANT) };
OPS(gfx9_vop3p) = {
	[44] = OP(MFMA_SCALE), [45 ... 46] = OP(MATRIX_SCALED), [53 ... 87] = OP(MATRIX),
	[90 ... 127] = OP(MATRIX),
};
OPS(gfx9_smem) = {
	[0 ... 4] = OP(SCALAR_LOAD), [5 ... 7] = OP(SCALAR_SCRATCH_LOAD),
	[8 ... 12] = OP(SCALAR_LOAD), [21 ... 23] = OP(SCALAR_SCRATCH_STORE),
};
OPS(gfx9_flat) = { [24 ... 31] = OP(STORE), [64 ... 108] = OP(ATOMIC) };
OPS(gfx9_buffer) = {
	[4 ... 7] = OP(STORE), [12 ... 15] = OP(STORE), [24 ... 31] = OP(STORE), [39] = OP(STORE),
	[40 ... 41] = OP(QUERY), [61] = OP(STORE), [62 ... 63] = OP(QUERY),
	[64 ... 108] = OP(ATOMIC),
};
OPS(gfx9_image) = {
	[0 ... 5] = OP(LOAD), [8 ... 11] = OP(STORE), [14] = OP(QUERY), [15 ... 31] = OP(ATOMIC),
};

static const struct kp_encoding gfx9_encodings[] = {
	ALU_ENCODINGS(NULL, gfx9_vop2, gfx9_sopp, gfx9_sopc, gfx9_sop1, gfx9_sopk, gfx9_sop2),
	ENCODING(TOP(9, 0xd3800000), 8, NONE, VALU, OPCODE(22, 16, gfx9_vop3p)),
	ENCODING(TOP(6, 0xd0000000), 8, NONE, VALU),
	ENCODING(TOP(6, 0xd8000000), 8, NONE, LDS),
	ENCODING(TOP(6, 0xc0000000), 8, NONE, SCALAR_ACCESS, OPCODE(25, 18, gfx9_smem)),
	FLAT_ENCODINGS(0xdc000000, 14, 8, OPCODE(24, 18, gfx9_flat), 16),
	ENCODING(TOP(6, 0xe0000000), 8, NONE, LOAD, OPCODE(24, 18, gfx9_buffer), .return_bit = 14),
	ENCODING(TOP(6, 0xe8000000), 8, NONE, LOAD, OPCODE(18, 15, gfx9_buffer)),
	ENCODING(TOP(6, 0xf0000000), 8, NONE, SAMPLE, OPCODE(24, 18, gfx9_image), .return_bit = 13),
	ENCODING(TOP(6, 0xd4000000), 4, NONE, VALU),
	ENCODING(TOP(6, 0xc4000000), 8, NONE, EXPORT),
	{ 0 },
};

/* gfx10 */

OPS(gfx10_sopp) = {
	GFX9_SOPP, [31] = OP(CODE_END), [34] = OP(WAIT_IDLE), [35] = OP(WAITCNT_ALU),
	[36 ... 37] = OP(SALU),
};
OPS(gfx10_sopk) = {
	[1] = OP(IMMEDIATE), [21] = OP(SALU_CONSTANT), [22] = OP(CALL), [23] = OP(WAITCNT_STORE),
	[24] = OP(WAITCNT_LOAD), [25] = OP(WAITCNT_EXPORT), [26] = OP(WAITCNT_DS),
	[27 ... 28] = OP(SALU_LOOP),
};
OPS(gfx10_sop1) = { [31] = OP(GET_PC), [32] = OP(SET_PC), [33] = OP(SWAP_PC), [34] = OP(SET_PC) };

#define GFX11_VOP2 [44 ... 45] = OP(VALU_CONSTANT), [55 ... 56] = OP(VALU_CONSTANT)

OPS(gfx10_vop2) = { GFX11_VOP2, [32 ... 33] = OP(VALU_CONSTANT) };
OPS(gfx10_flat) = { [23 ... 31] = OP(STORE), [48 ... 96] = OP(ATOMIC) };
OPS(gfx10_buffer) = {
	[4 ... 7] = OP(STORE), [24 ... 31] = OP(STORE), [39] = OP(STORE), [48 ... 96] = OP(ATOMIC),
	[113 ... 114] = OP(QUERY), [132 ... 135] = OP(STORE),
};
OPS(gfx10_image_high) = { [0] = OP(LOAD), [102 ... 103] = OP(BVH) };

static const struct kp_encoding gfx10_encodings[] = {
	ALU_ENCODINGS(NULL, gfx10_vop2, gfx10_sopp, NULL, gfx10_sop1, gfx10_sopk, NULL),
	ENCODING(TOP(6, 0xd4000000), 8, VOP3, VALU),
	ENCODING(TOP(6, 0xcc000000), 8, VOP3, VALU),
	ENCODING(TOP(6, 0xd8000000), 8, NONE, LDS),
	ENCODING(TOP(6, 0xf4000000), 8, NONE, SCALAR_ACCESS, OPCODE(25, 18, gfx9_smem)),
	FLAT_ENCODINGS(0xdc000000, 14, 8, OPCODE(24, 18, gfx10_flat), 16),
	ENCODING(TOP(6, 0xe0000000), 8, NONE, LOAD, OPCODE(25, 18, gfx10_buffer), .return_bit = 14),
	ENCODING(TOP(6, 0xe8000000), 8, NONE, LOAD, OPCODE(18, 16, gfx10_buffer)),
	/* The top bit of an image opcode is bit 0. */
	ENCODING(BITS(0xfc000001, 0xf0000001), 8, NSA_WORDS, SAMPLE,
		 OPCODE(24, 18, gfx10_image_high)),
	ENCODING(TOP(6, 0xf0000000), 8, NSA_WORDS, SAMPLE, OPCODE(24, 18, gfx9_image),
		 .return_bit = 13),
	ENCODING(TOP(6, 0xc8000000), 4, NONE, VALU),
	ENCODING(TOP(6, 0xf8000000), 8, NONE, EXPORT),
	{ 0 },
};

/* gfx11 */

#define GFX11_SOPP                                                                          \
	[7] = OP(SILENT), [10] = OP(WAIT_IDLE), [16] = OP(TRAP), [17 ... 18] = OP(SALU),    \
	[31] = OP(CODE_END), [32] = OP(GOTO), [33 ... 42] = OP(BRANCH), [48 ... 50] = OP(END), \
	[54 ... 55] = OP(MESSAGE)
#define GFX11_STORES [24 ... 29] = OP(STORE), [36 ... 37] = OP(STORE)
#define GFX11_BUFFER                                                                  \
	GFX11_STORES, [4 ... 7] = OP(STORE), [12 ... 15] = OP(STORE), [39] = OP(STORE), \
	[43 ... 44] = OP(QUERY), [51 ... 97] = OP(ATOMIC)
#define GFX11_IMAGE                                                                         \
	[0 ... 5] = OP(LOAD), [6 ... 9] = OP(STORE), [10 ... 22] = OP(ATOMIC), [23] = OP(QUERY), \
	[25 ... 26] = OP(BVH)

OPS(gfx11_sopp) = { GFX11_SOPP, [8] = OP(WAITCNT_ALU), [9] = OP(WAITCNT), [61] = OP(BARRIER) };
OPS(gfx11_sopk) = {
	[1] = OP(IMMEDIATE), [19] = OP(SALU_CONSTANT), [20] = OP(CALL), [22 ... 23] = OP(SALU_LOOP),
	[24] = OP(WAITCNT_STORE), [25] = OP(WAITCNT_LOAD), [26] = OP(WAITCNT_EXPORT),
	[27] = OP(WAITCNT_DS),
};
OPS(gfx11_sop1) = { /* with those of gfx12 */
	[71] = OP(GET_PC), [72] = OP(SET_PC), [73] = OP(SWAP_PC), [74 ... 75] = OP(SET_PC),
	[76 ... 77] = OP(MESSAGE_RETURN), [78] = OP(IMMEDIATE), [79] = OP(BARRIER_FIRST),
	[80] = OP(BARRIER_STATE), [81 ... 82] = OP(IMMEDIATE), [87 ... 88] = OP(IMMEDIATE),
};
OPS(gfx11_sop2) = { [69 ... 70] = OP(SALU_CONSTANT) };
OPS(gfx11_vop2) = { GFX11_VOP2 };
OPS(gfx11_vop3p) = { [64 ... 69] = OP(MATRIX) };
OPS(gfx11_flat) = { GFX11_STORES, [41] = OP(STORE), [51 ... 86] = OP(ATOMIC) };
OPS(gfx11_buffer) = { GFX11_BUFFER };
OPS(gfx11_image) = { GFX11_IMAGE, [24] = OP(LOAD) };

static const struct kp_encoding gfx11_encodings[] = {
	ALU_ENCODINGS(NULL, gfx11_vop2, gfx11_sopp, NULL, gfx11_sop1, gfx11_sopk, gfx11_sop2),
	ENCODING(TOP(6, 0xd4000000), 8, VOP3, VALU),
	ENCODING(TOP(8, 0xcc000000), 8, VOP3, VALU, OPCODE(22, 16, gfx11_vop3p)),
	ENCODING(TOP(6, 0xc8000000), 8, VOPD, VALU),
	ENCODING(TOP(6, 0xd8000000), 8, NONE, LDS),
	ENCODING(TOP(6, 0xf4000000), 8, NONE, SCALAR_ACCESS, OPCODE(25, 18, gfx9_smem)),
	FLAT_ENCODINGS(0xdc000000, 16, 8, OPCODE(24, 18, gfx11_flat), 14),
	ENCODING(TOP(6, 0xe0000000), 8, NONE, LOAD, OPCODE(25, 18, gfx11_buffer), .return_bit = 14),
	ENCODING(TOP(6, 0xe8000000), 8, NONE, LOAD, OPCODE(18, 15, gfx11_buffer)),
	ENCODING(TOP(6, 0xf0000000), 8, NSA_WORD, SAMPLE, OPCODE(25, 18, gfx11_image),
		 .return_bit = 14),
	ENCODING(TOP(8, 0xcd000000), 8, NONE, VALU),
	ENCODING(TOP(8, 0xce000000), 4, NONE, LDS_PARAMETER),
	ENCODING(TOP(6, 0xf8000000), 8, NONE, EXPORT),
	{ 0 },
};

/* gfx12, with the additions of gfx1250 */

OPS(gfx12_sopp) = {
	GFX11_SOPP, [6] = OP(SILENT), [8] = OP(SILENT), [9] = OP(WAITCNT_IDLE),
	[20] = OP(BARRIER_WAIT), [62] = OP(SALU), [64] = OP(WAIT_LOAD), [65] = OP(WAIT_STORE),
	[66] = OP(WAIT_SAMPLE), [67] = OP(WAIT_BVH), [68] = OP(WAIT_EXPORT), [69] = OP(WAIT_XNACK),
	[70] = OP(WAIT_DS), [71] = OP(WAIT_KM), [72] = OP(WAIT_LOAD_DS), [73] = OP(WAIT_STORE_DS),
	[74] = OP(WAIT_ASYNC), [75] = OP(WAIT_TENSOR),
};
OPS(gfx12_vop1) = { [29] = OP(MOV_B64) };
OPS(gfx12_vop2) = { GFX11_VOP2, [35 ... 36] = OP(VALU_CONSTANT64) };
OPS(gfx12_vop3p) = {
	[51] = OP(MATRIX_SCALED), [53] = OP(WMMA_SCALE), [58] = OP(WMMA_SCALE),
	[64 ... 135] = OP(MATRIX), [136] = OP(MATRIX_SCALED),
};
OPS(gfx12_smem) = { [0 ... 27] = OP(SCALAR_LOAD), [36 ... 40] = OP(SCALAR_PREFETCH) };
OPS(gfx12_ds) = { [86] = OP(LDS_ASYNC), [224 ... 226] = OP(LDS_BVH) };
OPS(gfx12_flat) = {
	GFX11_STORES, [41] = OP(STORE), [43] = OP(QUERY), [44] = OP(STORE),
	[51 ... 78] = OP(ATOMIC), [79] = OP(STORE), [80 ... 82] = OP(ATOMIC), [84] = OP(STORE),
	[85 ... 86] = OP(ATOMIC), [89 ... 92] = OP(ATOMIC), [93] = OP(PREFETCH),
	[95 ... 98] = OP(ASYNC_LOAD), [99 ... 102] = OP(ASYNC_STORE),
	[106 ... 109] = OP(ASYNC_LOAD), [110 ... 111] = OP(TENSOR),
};
OPS(gfx12_buffer) = { GFX11_BUFFER, [132 ... 135] = OP(STORE), [140 ... 143] = OP(STORE) };
OPS(gfx12_image) = {
	GFX11_IMAGE, [128 ... 129] = OP(BVH), [131 ... 135] = OP(ATOMIC), [196] = OP(TENSOR_LOAD),
	[197] = OP(TENSOR),
};

#define GFX12_ENCODINGS                                                                          \
	ALU_ENCODINGS(gfx12_vop1, gfx12_vop2, gfx12_sopp, NULL, gfx11_sop1, gfx11_sopk,          \
		      gfx11_sop2),                                                               \
	ENCODING(TOP(16, 0xd59d0000), 8, VOP3, MOV_B64),                                         \
	ENCODING(TOP(6, 0xd4000000), 8, VOP3, VALU),                                             \
	ENCODING(TOP(8, 0xcc000000), 8, VOP3, VALU, OPCODE(23, 16, gfx12_vop3p)),                \
	ENCODING(TOP(6, 0xc8000000), 8, VOPD, VALU),                                             \
	ENCODING(TOP(6, 0xd8000000), 8, NONE, LDS, OPCODE(25, 18, gfx12_ds)),                    \
	ENCODING(TOP(6, 0xf4000000), 8, NONE, SCALAR_ACCESS, OPCODE(18, 13, gfx12_smem)),        \
	ENCODING(TOP(6, 0xc4000000), 12, NONE, LOAD, OPCODE(21, 14, gfx12_buffer),               \
		 .return_bit = 52),                                                              \
	ENCODING(TOP(6, 0xd0000000), 12, NONE, LOAD, OPCODE(21, 14, gfx12_image),                \
		 .return_bit = 52)

static const struct kp_encoding gfx12_encodings[] = {
	GFX12_ENCODINGS,
	/* global_atomic_ordered_add_b64, whose opcode is a load on gfx1250 */
	ENCODING(BITS(0xff3fc000, 0xee000000 | 115 << 14), 12, NONE, ATOMIC, .return_bit = 52),
	FLAT_ENCODINGS(0xec000000, 24, 12, OPCODE(21, 14, gfx12_flat), 52),
	ENCODING(TOP(6, 0xe4000000), 12, NONE, SAMPLE),
	ENCODING(TOP(8, 0xcd000000), 8, NONE, VALU),
	ENCODING(TOP(8, 0xce000000), 4, NONE, LDS_PARAMETER),
	ENCODING(TOP(6, 0xf8000000), 8, NONE, EXPORT),
	{ 0 },
};

static const struct kp_encoding gfx1250_encodings[] = {
	GFX12_ENCODINGS,
	FLAT_ENCODINGS(0xec000000, 24, 12, OPCODE(21, 14, gfx12_flat), 52),
	ENCODING(TOP(8, 0xcf000000), 12, NONE, VALU),
	{ 0 },
};

#define WAIT(name) KFDPROF_WAIT_##name
#define GFX9_COUNTERS [WAIT(LOAD)] = "vmcnt", [WAIT(DS)] = "lgkmcnt", [WAIT(EXPORT)] = "expcnt"
#define GFX12_COUNTERS                                                                 \
	[WAIT(LOAD)] = "loadcnt", [WAIT(STORE)] = "storecnt", [WAIT(DS)] = "dscnt", \
	[WAIT(KM)] = "kmcnt"

static const struct kp_isa gfx9 = {
	gfx9_encodings, .sdwa = true,
	.counter_names = { GFX9_COUNTERS },
	.counted_by = { [WAIT(KM)] = WAIT(DS) },
	.waitcnt = { { WAIT(LOAD), 0, 4, 14, 2 }, { WAIT(EXPORT), 4, 3, 0, 0 },
		     { WAIT(DS), 8, 4, 0, 0 } },
};

static const struct kp_isa gfx10 = {
	gfx10_encodings, .sdwa = true, .dpp8 = true,
	.counter_names = { GFX9_COUNTERS, [WAIT(STORE)] = "vscnt" },
	.counted_by = { [WAIT(KM)] = WAIT(DS) },
	.waitcnt = { { WAIT(LOAD), 0, 4, 14, 2 }, { WAIT(EXPORT), 4, 3, 0, 0 },
		     { WAIT(DS), 8, 6, 0, 0 } },
};

static const struct kp_isa gfx11 = {
	gfx11_encodings, .dpp8 = true,
	.counter_names = { GFX9_COUNTERS, [WAIT(STORE)] = "vscnt" },
	.counted_by = { [WAIT(KM)] = WAIT(DS) },
	.waitcnt = { { WAIT(LOAD), 10, 6, 0, 0 }, { WAIT(EXPORT), 0, 3, 0, 0 },
		     { WAIT(DS), 4, 6, 0, 0 } },
};

static const struct kp_isa gfx12 = {
	gfx12_encodings, .dpp8 = true,
	.counter_names = { GFX12_COUNTERS, [WAIT(EXPORT)] = "expcnt", [WAIT(SAMPLE)] = "samplecnt",
			   [WAIT(BVH)] = "bvhcnt" },
};

static const struct kp_isa gfx1250 = {
	gfx1250_encodings, .dpp8 = true, .literal64 = true,
	.counter_names = { GFX12_COUNTERS, [WAIT(ASYNC)] = "asynccnt", [WAIT(TENSOR)] = "tensorcnt",
			   [WAIT(XNACK)] = "xcnt" },
};
/* clang-format on */

const struct kp_isa *kp_isa_of(uint32_t target)
{
	static const struct kp_isa *const isas[KP_GENERATION_COUNT] = {
		[KP_GFX9] = &gfx9,   [KP_GFX90A] = &gfx9,     [KP_GFX942] = &gfx9,
		[KP_GFX950] = &gfx9, [KP_GFX10] = &gfx10,     [KP_GFX11] = &gfx11,
		[KP_GFX12] = &gfx12, [KP_GFX1250] = &gfx1250,
	};

	return isas[kp_generation_of(target)];
}
