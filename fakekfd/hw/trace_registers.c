// SPDX-License-Identifier: MIT
#include "fakekfd/hw/trace_registers.h"

#define PAGE_SHIFT 12

/* In the order of enum fk_trace_register; 0 where there is none. */
static const uint16_t gfx9_addresses[FK_TT_REGISTERS] = {
	0xc330, 0xc337, 0xc331, 0xc332, 0xc333, 0xc335, 0xc336, 0xc339, 0xc33a, 0, 0xc33c, 0,
};
static const uint16_t gfx11_addresses[FK_TT_REGISTERS] = {
	0xd9e8, 0, 0xd9e9, 0xd9ed, 0xd9ee, 0xd9ec, 0, 0xd9ef, 0xd9f4, 0xd9f5, 0xd9fa, 0x2e1e,
};
static const uint16_t gfx12_addresses[FK_TT_REGISTERS] = {
	0xd9e7, 0xd9e8, 0xd9e6, 0xd9ed, 0xd9ee, 0xd9ec, 0, 0xd9ef, 0xd9f4, 0xd9f5, 0xd9fa, 0x2e1e,
};

/* A bit of TOKEN_MASK, and the tokens that it governs. */
struct mask_bit {
	uint8_t bit;
	uint16_t tokens;
};

/* gfx9 has a bit to include each type of token. Later chips have bits to exclude. */
static const struct mask_bit gfx9_includes[] = {
	{ 2, FK_TOKENS_REGISTER },	    { 3, FK_TOKENS_WAVE_START },
	{ 6, FK_TOKENS_WAVE_END },	    { 10, FK_TOKENS_INSTRUCTION },
	{ 11, FK_TOKENS_NEW_PC },	    { 13, FK_TOKENS_IMMEDIATE | FK_TOKENS_STALL },
	{ 15, FK_TOKENS_COMPUTE_REGISTER }, { 0 },
};
static const struct mask_bit rdna_excludes[] = {
	{ 2, FK_TOKENS_VALU },
	{ 3, FK_TOKENS_STALL },
	{ 4, FK_TOKENS_WAVE_START | FK_TOKENS_WAVE_END },
	{ 5, FK_TOKENS_IMMEDIATE },
	{ 6, FK_TOKENS_REGISTER | FK_TOKENS_COMPUTE_REGISTER },
	{ 8, FK_TOKENS_INSTRUCTION | FK_TOKENS_NEW_PC },
	{ 14, FK_TOKENS_BARRIER_WAIT },
	{ 0 },
};

enum fk_trace_register fk_trace_register_at(enum fk_generation generation, uint32_t address)
{
	const uint16_t *addresses = fk_is_gfx9(generation)   ? gfx9_addresses
				    : generation == FK_GFX11 ? gfx11_addresses
							     : gfx12_addresses;
	enum fk_trace_register reg = 0;

	while (reg < FK_TT_REGISTERS && (!address || addresses[reg] != address))
		reg++;
	return reg;
}

unsigned int fk_trace_mode(enum fk_generation generation, const uint32_t *registers)
{
	if (fk_is_gfx9(generation))
		return bit_field(registers[FK_TT_MODE], 22, 21);
	return bit_field(registers[FK_TT_CTRL], 1, 0);
}

bool fk_trace_streams(enum fk_generation generation, const uint32_t *registers)
{
	if (fk_is_gfx9(generation))
		return registers[FK_TT_MODE] & BIT(31);
	return registers[FK_TT_CTRL] & BIT(5);
}

static unsigned int tokens_of(const struct mask_bit *bits, uint32_t included)
{
	unsigned int tokens = 0;

	for (; bits->tokens; bits++)
		if (included & BIT(bits->bit))
			tokens |= bits->tokens;
	return tokens;
}

static struct fk_trace_setup gfx9_setup(const uint32_t *registers)
{
	uint32_t mask = registers[FK_TT_MASK];
	uint64_t page = bit_field(registers[FK_TT_BASE_HIGH], 3, 0) << 32 | registers[FK_TT_BASE];

	return (struct fk_trace_setup){
		.address = page << PAGE_SHIFT,
		.size = bit_field(registers[FK_TT_SIZE], 21, 0) << PAGE_SHIFT,
		.cu = bit_field(mask, 4, 0),
		.sa = bit_field(mask, 5, 5),
		.simds = bit_field(mask, 11, 8),
		.tokens = tokens_of(gfx9_includes, registers[FK_TT_TOKEN_MASK]),
		.compute = bit_field(registers[FK_TT_MODE], 20, 18),
	};
}

static struct fk_trace_setup rdna_setup(enum fk_generation generation, const uint32_t *registers)
{
	uint32_t mask = registers[FK_TT_MASK], size = registers[FK_TT_SIZE];
	bool gfx11 = generation == FK_GFX11;
	uint64_t high = gfx11 ? bit_field(size, 3, 0) : registers[FK_TT_BASE_HIGH];

	return (struct fk_trace_setup){
		.address = (high << 32 | registers[FK_TT_BASE]) << PAGE_SHIFT,
		.size = (gfx11 ? bit_field(size, 29, 8) : bit_field(size, 21, 0)) << PAGE_SHIFT,
		.cu = bit_field(mask, 7, 4),
		.sa = bit_field(mask, 9, 9),
		.simds = BIT(bit_field(mask, 1, 0)),
		.tokens = tokens_of(rdna_excludes, ~registers[FK_TT_TOKEN_MASK]) |
			  (gfx11 ? FK_TOKENS_BARRIER_WAIT : 0),
		.compute = mask & BIT(16) && registers[FK_TT_ENABLE] & 1,
	};
}

struct fk_trace_setup fk_trace_setup_of(enum fk_generation generation, const uint32_t *registers)
{
	return fk_is_gfx9(generation) ? gfx9_setup(registers) : rdna_setup(generation, registers);
}
