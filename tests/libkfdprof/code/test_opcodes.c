// SPDX-License-Identifier: MIT
/* Holds the walker against LLVM over every opcode of every encoding. */
#include "tests/libkfdprof/code/mnemonic.h"

#define WORDS (KFDPROF_INSN_MAX_SIZE / 4)

/* What is set beside the opcode, in the first three words. */
typedef uint32_t operands[3];

/* clang-format off */
static const operands scalar_sources[] = { { 0 }, { 0xff }, { 0xfe } };
static const operands two_scalar_sources[] = {
	{ 0 }, { 0xff }, { 0xfe }, { 0xff00 }, { 0xfe00 }, { 0xffff },
};
static const operands immediates[] = { { 0 }, { 0x7fff }, { 0x8000 }, { 0xfffe }, { 0x1234 } };
static const operands vector_sources[] = {
	{ 0 }, { 0x100 }, { 0x1ff }, { 0xff }, { 0xfe }, { 0xf9, 0x06060600 }, { 0xf9, 0x00060600 },
	{ 0xfa, 0xff00e400 }, { 0xe9 }, { 0xea },
};
static const operands three_sources[] = {
	{ 0 }, { 0, 0x04020100 }, { 0, 0x00020100 }, { 0, 0xff }, { 0, 0xff << 9 }, { 0, 0xff << 18 },
	{ 0, 0x000200fa, 0xff00e400 }, { 0, 0x040200e9 }, { 0x4000, 0x1c020100 },
	{ 0x4000, 0x180200ff }, { 0x807c, 0x04020100 },
	{ 0, 0x00020100, 0xd3ad0000 }, { 0, 0x00020100, 0xd3ae0000 }, { 0, 0x04020100, 0xcc330000 },
	{ 0, 0x04020100, 0xcc880000 },
};
static const operands dual_sources[] = { { 0 }, { 0xff }, { 0, 0xff }, { 0x100, 0x100 } };
/* No address, atomics that return, image dimensions and lists of addresses, cache scopes */
static const operands memory[] = {
	{ 0 }, { 0, 0x007c0000 }, { 0, 0x007d0000 }, { 0, 0x007f0000 }, { 0x7c }, { 0x7c, 0x00100000 },
	{ 0, 0x00800000 }, { 0, 0x00900000 }, { 0x10000 }, { 0x4000 }, { 0x100 }, { 0x2100 },
	{ 0x4100 }, { 0x10a }, { 0x114 }, { 0x105 }, { 0x9f01 }, { 0x8f80 }, { 0x8f81 },
};
static const operands gfx12_memory[] = {
	{ 0 }, { 0, 0x00100000 }, { 0x7c }, { 0x7c, 0x00100000 }, { 0, 0x00800000 },
	{ 0, 0x00900000 }, { 0x400000 }, { 0x400000, 0x00100000 }, { 0x3c00010 },
	{ 0x400001, 0x7c000000, 0x7c7c0000 },
};

#define WITH(list) list, ARRAY_SIZE(list)

/* Those of all generations, each tried on every target. */
static const struct space {
	uint32_t word;
	unsigned int high, low;
	const operands *operands;
	size_t operand_count;
} spaces[] = {
	{ 0x00000000, 30, 25, WITH(vector_sources) },	  /* VOP2 */
	{ 0x7c000000, 24, 17, WITH(vector_sources) },	  /* VOPC */
	{ 0x7e000000, 16, 9, WITH(vector_sources) },	  /* VOP1 */
	{ 0x80000000, 29, 23, WITH(two_scalar_sources) }, /* SOP2, SOPK */
	{ 0xb07c0000, 27, 23, WITH(immediates) },	  /* SOPK */
	{ 0xbe800000, 15, 8, WITH(scalar_sources) },	  /* SOP1 */
	{ 0xbf000000, 22, 16, WITH(two_scalar_sources) }, /* SOPC */
	{ 0xbf800000, 22, 16, WITH(immediates) },	  /* SOPP */
	{ 0xc8000000, 25, 17, WITH(dual_sources) },	  /* VOPD, VINTRP */
	{ 0xcf000000, 23, 12, WITH(dual_sources) },	  /* VOPD3 */
	{ 0xcc000000, 25, 16, WITH(three_sources) },	  /* VOP3P, VINTERP, LDSDIR */
	{ 0xd0000000, 26, 16, WITH(three_sources) },	  /* VOP3 */
	{ 0xc0000000, 26, 18, WITH(memory) },		  /* SMEM, EXP */
	{ 0xd8000000, 26, 18, WITH(memory) },		  /* DS, FLAT */
	{ 0xdc004000, 24, 18, WITH(memory) },		  /* scratch, global */
	{ 0xdc008000, 24, 18, WITH(memory) },
	{ 0xdc020000, 24, 18, WITH(memory) },
	{ 0xe0000000, 28, 18, WITH(memory) },		  /* MUBUF, MTBUF, MIMG, SMEM, EXP */
	{ 0xe8000000, 18, 15, WITH(memory) },		  /* MTBUF */
	{ 0xf4000000, 18, 13, WITH(gfx12_memory) },	  /* SMEM */
	{ 0xc4000000, 21, 14, WITH(gfx12_memory) },	  /* VBUFFER */
	{ 0xd0000000, 21, 14, WITH(gfx12_memory) },	  /* VIMAGE */
	{ 0xe4000000, 21, 14, WITH(gfx12_memory) },	  /* VSAMPLE */
	{ 0xec000000, 21, 14, WITH(gfx12_memory) },	  /* VFLAT, VSCRATCH, VGLOBAL */
	{ 0xed000000, 21, 14, WITH(gfx12_memory) },
	{ 0xee000000, 21, 14, WITH(gfx12_memory) },
};
/* clang-format on */

struct tally {
	size_t compared, wrong;
};

static const char *summary(const struct kfdprof_insn *insn)
{
	return text_of("size %d class %d role %d flags %#x raises %#x waits %#x branch %d",
		       insn->size, insn->kind, insn->role, insn->flags, insn->raises, insn->waits,
		       insn->branch);
}

/* No assembler puts a literal in a source that the opcode lacks. LLVM overlooks one; we do not. */
static bool has_unused_literal(const struct llvm_insn *llvm, const struct kfdprof_insn *ours)
{
	if (strcmp(llvm->mnemonic, "s_set_gpr_idx_on") == 0) /* its second source is a mode */
		return ours->size > llvm->size;
	return ours->size > llvm->size && !strstr(llvm->text, "0x") && !strstr(llvm->text, "lit") &&
	       !strstr(llvm->text, "dpp") && !strstr(llvm->text, "sdwa") &&
	       (ours->kind == KFDPROF_INSN_VALU || ours->kind == KFDPROF_INSN_SALU ||
		ours->kind == KFDPROF_INSN_IMMEDIATE);
}

/* Words that the target does not have, and that LLVM decodes all the same or crashes on. */
static bool is_illegal(uint32_t target, const uint32_t words[WORDS])
{
	uint32_t sources = words[1], opcode = bit_field(words[0], 30, 25);
	bool vop3_literal = bit_field(sources, 8, 0) == 0xff || bit_field(sources, 17, 9) == 0xff ||
			    bit_field(sources, 26, 18) == 0xff;
	bool has_constant32 = words[0] >> 31 ? bit_field(words[0], 29, 23) - 69 < 2
					     : opcode - 44 < 2 || opcode - 55 < 2;

	if (target >= 120000 && words[0] >> 16 == 0xbe80 && bit_field(words[0], 15, 8) - 78 < 10)
		return bit_field(words[0], 7, 0) != 0; /* barriers take no literal */
	if (words[0] >> 26 == 0x34)		       /* VOP3 on gfx9, which takes no literal */
		return target < 100000 ? vop3_literal : target < 120000 || words[0] >> 23 == 0x1a7;
	if (words[0] >> 24 == 0xcf) /* nor does VOPD3 */
		return vop3_literal || bit_field(words[0], 8, 0) == 0xff;
	return target >= 120500 && has_constant32 &&
	       (bit_field(words[0], 7, 0) == 0xfe || bit_field(words[0], 15, 8) == 0xfe);
}

static void compare(uint32_t target, const uint32_t words[WORDS], bool plain, struct tally *tally)
{
	struct llvm_insn llvm = llvm_disassemble(target, words, KFDPROF_INSN_MAX_SIZE);
	struct kfdprof_insn ours, theirs;

	/* The text of a cascading atomic does not say whether it returns a value. */
	if (!llvm.size || strstr(llvm.text, "Invalid immediate") || strstr(llvm.text, "CASCADE"))
		return;
	assert_int_equal(kfdprof_insn_decode(target, words, KFDPROF_INSN_MAX_SIZE, &ours), 0);
	if (!plain && has_unused_literal(&llvm, &ours))
		return;
	theirs = expect_from_text(target, &llvm);
	tally->compared++;
	if (memcmp(&ours, &theirs, sizeof(ours)) != 0 && tally->wrong++ < 10)
		print_message("%08x %08x %s\n\tours: %s\n\tLLVM: %s\n", words[0], words[1],
			      llvm.text, summary(&ours), summary(&theirs));
}

static void sweep(uint32_t target, const struct space *space, struct tally *tally)
{
	for (uint32_t opcode = 0; opcode <= low_bits(space->high - space->low + 1); opcode++) {
		for (size_t i = 0; i < space->operand_count; i++) {
			const uint32_t *set = space->operands[i];
			uint32_t words[WORDS] = { space->word | opcode << space->low | set[0],
						  set[1], set[2], set[2] ? 0x04020100 : 0 };

			if (!is_illegal(target, words))
				compare(target, words, i == 0, tally);
		}
	}
}

/* Every value of every field of a wait, with the other bits clear and then set. */
static void sweep_waits(uint32_t target, struct tally *tally)
{
	for (uint32_t opcode = 0; opcode < 128; opcode++) {
		uint32_t words[WORDS] = { 0xbf800000 | opcode << 16 };

		if (!strstr(llvm_disassemble(target, words, 4).mnemonic, "cnt"))
			continue;
		for (uint32_t i = 0; i < 4 * 256; i++) {
			uint32_t value = (i % 256) << (i / 256 % 2 * 8);

			words[0] = 0xbf800000 | opcode << 16 | (uint16_t)(i < 512 ? value : ~value);
			compare(target, words, true, tally);
		}
	}
}

static void agrees_with_llvm(void **state)
{
	uint32_t target = (uintptr_t)*state;
	struct tally tally = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++)
		sweep(target, &spaces[i], &tally);
	sweep_waits(target, &tally);
	print_message("%zu instructions compared\n", tally.compared);
	assert_int_equal(tally.wrong, 0);
	assert_true(tally.compared > 10000);
}

#define ON_TARGET(name, target) { #name, agrees_with_llvm, .initial_state = (void *)(target) }

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_TARGET(gfx906, 90006),   ON_TARGET(gfx90a, 90010),	ON_TARGET(gfx942, 90402),
		ON_TARGET(gfx950, 90500),   ON_TARGET(gfx1010, 100100), ON_TARGET(gfx1030, 100300),
		ON_TARGET(gfx1100, 110000), ON_TARGET(gfx1151, 110501), ON_TARGET(gfx1201, 120001),
		ON_TARGET(gfx1250, 120500),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
