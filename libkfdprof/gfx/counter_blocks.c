// SPDX-License-Identifier: MIT
/* From the kernel's GC register headers, and aqlprofile's account of how many of each there are. */
#include "libkfdprof/gfx/counter_blocks.h"

#include "common/util.h"

/* clang-format off */
#define BY_1(r) { (r), (r) + 1, (r) + 2, (r) + 3, (r) + 4, (r) + 5, (r) + 6, (r) + 7 }
#define BY_2(r) { (r), (r) + 2, (r) + 4, (r) + 6, (r) + 8, (r) + 10, (r) + 12, (r) + 14 }

#define SQ       KP_BLOCK_SQ
#define SQ32     (KP_BLOCK_SQ | KP_BLOCK_32_BITS)
#define SQG      KP_BLOCK_SQG
#define TEXTURE  KP_BLOCK_TEXTURE
#define HI_FIRST KP_BLOCK_HI_FIRST
#define EACH_CU  KP_BLOCK_EACH_CU
#define CU_TEX   (KP_BLOCK_TEXTURE | KP_BLOCK_EACH_CU)
#define WIDE     KP_BLOCK_FAMILY_WIDE
#define WIDE_TEX (KP_BLOCK_TEXTURE | KP_BLOCK_FAMILY_WIDE)
#define HALVES   (KP_BLOCK_TEXTURE | KP_BLOCK_TWO_HALVES)

/* Name, level, instances, counters, event bits, flags, select registers, LO registers. */
static const struct kp_block gfx9_blocks[] = {
	{ "CPC",  KP_PER_XCC,  1, 2, 10, 0,        { 0xd809, 0xd803 }, { 0xd006, 0xd004 } },
	{ "CPF",  KP_PER_XCC,  1, 2, 10, 0,        { 0xd807, 0xd805 }, { 0xd00a, 0xd008 } },
	{ "GRBM", KP_PER_XCC,  1, 2,  6, 0,        BY_1(0xd840), { 0xd040, 0xd043 } },
	{ "SPI",  KP_PER_SE,   1, 6, 10, HI_FIRST, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989 },
	  BY_2(0xd181) },
	{ "SQ",   KP_PER_SE,   1, 8,  9, SQ,       BY_1(0xd9c0), BY_2(0xd1c0) },
	{ "TA",   KP_PER_CU,  16, 2,  8, TEXTURE,  BY_2(0xdac0), BY_2(0xd2c0) },
	{ "TCA",  KP_PER_XCC, 32, 4, 10, WIDE_TEX, { 0xdb90, 0xdb92, 0xdb94, 0xdb95 }, BY_2(0xd390) },
	{ "TCC",  KP_PER_XCC, 16, 4, 10, TEXTURE,  { 0xdb80, 0xdb82, 0xdb84, 0xdb85 }, BY_2(0xd380) },
	{ "TCP",  KP_PER_CU,  16, 4, 10, TEXTURE,  { 0xdb40, 0xdb42, 0xdb44, 0xdb45 }, BY_2(0xd340) },
	{ "TD",   KP_PER_CU,  16, 2,  8, TEXTURE,  BY_2(0xdb00), BY_2(0xd300) },
};

static const struct kp_block gfx11_blocks[] = {
	{ "CPC",  KP_PER_XCC,  1, 2, 10, 0,        { 0xd809, 0xd803 }, { 0xd006, 0xd004 } },
	{ "CPF",  KP_PER_XCC,  1, 2, 10, 0,        { 0xd807, 0xd805 }, { 0xd00a, 0xd008 } },
	{ "GCR",  KP_PER_XCC,  1, 2, 10, TEXTURE,  BY_2(0xdd60), BY_2(0xd520) },
	{ "GDS",  KP_PER_XCC,  1, 4, 10, 0,        BY_1(0xda80), BY_2(0xd280) },
	{ "GL1A", KP_PER_SA,   4, 4, 10, WIDE_TEX, { 0xddc0, 0xddc2, 0xddc3, 0xddc4 }, BY_2(0xd5c0) },
	{ "GL1C", KP_PER_SA,   4, 4, 10, TEXTURE,  { 0xdba0, 0xdba2, 0xdba3, 0xdba4 }, BY_2(0xd3a0) },
	{ "GL2A", KP_PER_XCC, 32, 4, 10, WIDE_TEX, { 0xdb90, 0xdb92, 0xdb94, 0xdb95 }, BY_2(0xd390) },
	{ "GL2C", KP_PER_XCC, 32, 4, 10, WIDE_TEX, { 0xdb80, 0xdb82, 0xdb84, 0xdb85 }, BY_2(0xd380) },
	{ "GRBM", KP_PER_XCC,  1, 2,  6, 0,        BY_1(0xd840), { 0xd040, 0xd043 } },
	{ "SPI",  KP_PER_SE,   1, 6, 10, HI_FIRST, { 0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989 },
	  BY_2(0xd181) },
	{ "SQ",   KP_PER_WGP,  1, 8,  9, SQ32,     BY_2(0xd9c0), BY_2(0xd1c0) },
	{ "SQG",  KP_PER_SE,   1, 8,  9, SQG,      BY_1(0xd9d0), BY_2(0xd1e4) },
	{ "TA",   KP_PER_SE,  16, 2, 10, CU_TEX,   BY_2(0xdac0), BY_2(0xd2c0) },
	{ "TCP",  KP_PER_SA,  16, 4, 10, EACH_CU,  { 0xdb40, 0xdb42, 0xdb44, 0xdb45 }, BY_2(0xd340) },
};

static const struct kp_block gfx12_blocks[] = {
	{ "CHA",      KP_PER_XCC,  1, 4, 10, TEXTURE,  BY_2(0xdde0), BY_2(0xd600) },
	{ "CHC",      KP_PER_XCC,  4, 4, 10, TEXTURE,  BY_2(0xdbc0), BY_2(0xd3c0) },
	{ "CPC",      KP_PER_XCC,  1, 2, 10, 0,        { 0xd809, 0xd803 }, { 0xd006, 0xd004 } },
	{ "CPF",      KP_PER_XCC,  1, 2, 10, 0,        { 0xd807, 0xd805 }, { 0xd00a, 0xd008 } },
	{ "CPG",      KP_PER_XCC,  1, 2, 10, 0,        { 0xd802, 0xd800 }, { 0xd002, 0xd000 } },
	{ "GCEA",     KP_PER_XCC, 36, 2, 10, WIDE,     BY_2(0xda00), BY_2(0xd260) },
	{ "GCEA_SE",  KP_PER_SE,   4, 2, 10, 0,        BY_2(0xda20), BY_2(0xd270) },
	{ "GCR",      KP_PER_XCC,  1, 2, 10, TEXTURE,  BY_2(0xdd60), BY_2(0xd520) },
	{ "GC_UTCL1", KP_PER_SE,   2, 4, 10, 0,        BY_1(0xdda0), BY_2(0xd5a0) },
	{ "GL1A",     KP_PER_SA,   1, 4, 10, TEXTURE,  BY_2(0xddc0), BY_2(0xd5c0) },
	{ "GL1C",     KP_PER_SA,   4, 4, 10, TEXTURE,  BY_2(0xdba0), BY_2(0xd3a0) },
	{ "GL2A",     KP_PER_XCC,  4, 4, 10, TEXTURE,  BY_2(0xdb90), BY_2(0xd390) },
	{ "GL2C",     KP_PER_XCC, 32, 4, 10, WIDE_TEX, BY_2(0xdb80), BY_2(0xd380) },
	{ "GRBM",     KP_PER_XCC,  1, 2, 10, 0,        BY_1(0xd840), { 0xd040, 0xd043 } },
	{ "GRBMH",    KP_PER_SE,   1, 2, 10, 0,        BY_1(0xd8f8), BY_2(0xd0fa) },
	{ "RLC",      KP_PER_XCC,  1, 2, 10, 0,        BY_1(0xdcc1), BY_2(0xd480) },
	{ "SPI",      KP_PER_SE,   1, 6, 10, HI_FIRST, BY_1(0xd980), BY_2(0xd181) },
	{ "SQ",       KP_PER_WGP,  1, 8,  9, SQ32,     BY_2(0xd9c0), BY_2(0xd1c0) },
	{ "SQG",      KP_PER_SE,   1, 8,  9, SQG,      BY_1(0xd9d0), BY_2(0xd1e4) },
	{ "TA",       KP_PER_WGP,  2, 2, 10, TEXTURE,  BY_2(0xdac0), BY_2(0xd2c0) },
	{ "TCP",      KP_PER_WGP,  2, 4, 10, TEXTURE,  { 0xdb40, 0xdb42, 0xdb44, 0xdb45 }, BY_2(0xd340) },
	{ "TD",       KP_PER_WGP,  2, 2, 10, TEXTURE,  BY_2(0xdb00), BY_2(0xd300) },
};

static const struct kp_block gfx1250_blocks[] = {
	{ "CHA",      KP_PER_XCC,   1, 4, 10, TEXTURE,  BY_2(0xdde0), BY_2(0xd600) },
	{ "CHC",      KP_PER_XCC,   2, 4, 10, TEXTURE,  BY_2(0xdbc0), BY_2(0xd3c0) },
	{ "CPC",      KP_PER_XCC,   1, 2, 10, 0,        { 0xd809, 0xd803 }, { 0xd006, 0xd004 } },
	{ "CPF",      KP_PER_XCC,   1, 2, 10, 0,        { 0xd807, 0xd805 }, { 0xd00a, 0xd008 } },
	{ "CPG",      KP_PER_XCC,   1, 2, 10, 0,        { 0xd802, 0xd800 }, { 0xd002, 0xd000 } },
	{ "GCEA_SE",  KP_PER_AID, 104, 2, 10, WIDE,     BY_2(0x64c8), BY_2(0x6490) },
	{ "GCR",      KP_PER_XCC,   1, 2, 10, TEXTURE,  BY_2(0xdd60), BY_2(0xd520) },
	{ "GC_CANE",  KP_PER_XCC,   1, 1, 10, TEXTURE,  { 0xde80 }, { 0xd6c0 } },
	{ "GC_UTCL1", KP_PER_SE,    6, 4, 10, 0,        { 0xdda0, 0xdda2, 0xdda4, 0xdda5 }, BY_2(0xd5a0) },
	{ "GL1A",     KP_PER_SE,    1, 4, 10, TEXTURE,  BY_2(0xddc0), BY_2(0xd5c0) },
	{ "GL1C",     KP_PER_SE,   12, 4, 10, TEXTURE,  BY_2(0xdba0), BY_2(0xd3a0) },
	{ "GL2A",     KP_PER_AID,  26, 4, 10, WIDE_TEX, BY_2(0x64f0), BY_2(0x64a8) },
	{ "GL2C",     KP_PER_AID, 104, 4, 10, WIDE_TEX, BY_2(0x64e8), BY_2(0x64a0) },
	{ "GLARBA",   KP_PER_XCC,   2, 4, 10, HALVES,   BY_2(0xdbe0), BY_2(0xd3e0) },
	{ "GLARBC",   KP_PER_XCC,  24, 4, 10, HALVES,   BY_2(0xdbf0), BY_2(0xd3f0) },
	{ "GRBM",     KP_PER_XCC,   1, 2, 10, 0,        BY_1(0xd840), { 0xd040, 0xd043 } },
	{ "GRBMA",    KP_PER_AID,   1, 2, 10, 0,        BY_1(0x64c0), BY_2(0x6480) },
	{ "GRBMH",    KP_PER_SE,    1, 2, 10, 0,        BY_1(0xd8f8), BY_2(0xd0f8) },
	{ "RLC",      KP_PER_XCC,   1, 2, 10, 0,        BY_1(0xdcc1), BY_2(0xd480) },
	{ "SPI",      KP_PER_SE,    1, 6, 10, HI_FIRST, BY_1(0xd980), BY_2(0xd181) },
	{ "SQ",       KP_PER_WGP,   1, 8, 10, SQ32,     BY_2(0xd9c0), BY_2(0xd1c0) },
	{ "SQG",      KP_PER_SE,    1, 8,  9, SQG,      BY_1(0xd9d0), BY_2(0xd1e4) },
	{ "TCP",      KP_PER_WGP,   2, 8, 10, TEXTURE,
	  { 0xdb40, 0xdb42, 0xdb44, 0xdb46, 0xdb4a, 0xdb4b, 0xdb4c, 0xdb4d }, BY_2(0xd340) },
};

static const struct {
	uint32_t first_target, last_target;
	const char *block;
	uint32_t instances;
} exceptions[] = {
	{  90000,  90007, "TCA",      2 },
	{  90008,  90008, "TCC",     32 },
	{  90010,  90010, "TCC",     32 },
	{ 110500, 110599, "GL2A",     4 },
	{ 110500, 110599, "GL2C",     4 },
	{ 120000, 120000, "CHC",      2 },
	{ 120000, 120000, "GCEA",    18 },
	{ 120000, 120000, "GCEA_SE",  8 },
	{ 120000, 120000, "GL2C",    16 },
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(gfx1250_blocks) <= KP_MAX_BLOCKS, "the longest table fits");

#define BLOCKS(table) .blocks = (table), .block_count = ARRAY_SIZE(table)

#define GFX9(high_res)                       \
	{ BLOCKS(gfx9_blocks),               \
	  .sq_select = 0x0f0ff000,           \
	  .sq_stages = 0xffff0057,           \
	  .all_stages = 0xffff007f,          \
	  .stop = 0x2,                       \
	  .accumulate_low_res = 1,           \
	  .accumulate_high_res = (high_res), \
	  .gfx9_controls = true }

#define WITH_WGPS(table, stop_value)                                            \
	BLOCKS(table), .has_wgps = true, .sq_stages = 0x55, .all_stages = 0x55, \
		.stop = (stop_value), .accumulate_low_res = 1, .accumulate_high_res = 1

static const struct kp_counter_hw generations[KP_GENERATION_COUNT] = {
	[KP_GFX9] = GFX9(158),
	[KP_GFX90A] = GFX9(185),
	[KP_GFX942] = GFX9(184),
	[KP_GFX950] = GFX9(200),
	[KP_GFX11] = { WITH_WGPS(gfx11_blocks, 0x2) },
	[KP_GFX12] = { WITH_WGPS(gfx12_blocks, 0x402) },
	[KP_GFX1250] = { WITH_WGPS(gfx1250_blocks, 0x402), .xccs_per_aid = 4 },
};

const struct kp_counter_hw *kp_counter_hw_of(enum kp_generation generation)
{
	return generations[generation].blocks ? &generations[generation] : NULL;
}

uint32_t kp_block_instances(const struct kp_block *block, uint32_t target)
{
	for (size_t i = 0; i < ARRAY_SIZE(exceptions); i++)
		if (target >= exceptions[i].first_target && target <= exceptions[i].last_target &&
		    strcmp(block->name, exceptions[i].block) == 0)
			return exceptions[i].instances;
	return block->instances;
}

#define FASTEST_CYCLES_PER_NS 3

static uint32_t most_per_cycle(const char *name)
{
	static const char *const once[] = { "SQ_CYCLES", "SQ_BUSY_CYCLES", "SQ_WAVES" };

	for (size_t i = 0; i < ARRAY_SIZE(once); i++)
		if (!strcmp(name, once[i]))
			return 1;
	/* Four SIMDs, with up to two instructions each. Other events may count for all 64 waves. */
	return strncmp(name, "SQ_INSTS_", strlen("SQ_INSTS_")) ? 64 : 8;
}

uint64_t kp_sq_wrap_ns(const char *name)
{
	return BIT(32) / most_per_cycle(name) / FASTEST_CYCLES_PER_NS;
}
