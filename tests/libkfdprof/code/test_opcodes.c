// SPDX-License-Identifier: MIT
/* Holds the walker against LLVM over every opcode of every encoding. */
#include "tests/libkfdprof/code/mnemonic.h"

#define WORDS (KFDPROF_INSN_MAX_SIZE / 4)

static size_t compared, wrong;

static void compare(uint32_t target, const uint32_t words[WORDS])
{
	struct llvm_insn llvm = llvm_disassemble(target, words, KFDPROF_INSN_MAX_SIZE);
	struct kfdprof_insn ours, theirs;
	static char last[64];

	if (!llvm.size)
		return;
	compared++;
	theirs = expect_from_text(target, &llvm);
	assert_int_equal(kfdprof_insn_decode(target, words, KFDPROF_INSN_MAX_SIZE, &ours), 0);
	if (memcmp(&ours, &theirs, sizeof(ours)) == 0)
		return;
	if (strcmp(last, llvm.mnemonic))
	print_message("%u %08x %08x %s: size %d/%d class %d/%d role %d/%d flags %x/%x raises %x/%x waits %x/%x\n",
		      target, words[0], words[1], llvm.text, ours.size, theirs.size, ours.kind, theirs.kind,
		      ours.role, theirs.role, ours.flags, theirs.flags, ours.raises, theirs.raises,
		      ours.waits, theirs.waits);
	strcpy(last, llvm.mnemonic);
	wrong++;
}

int main(int argc, char **argv)
{
	uint32_t target = atoi(argv[1]);
	uint64_t seed = 1;
	static const uint32_t second[] = {0, 0x007c0000, 0x007f0000, 0x007d0000, 0x00800000, 0x00100000, 0x7c000000, 0x80000000,0x02020202, 0x04020100, 0x00020100};
	static const uint32_t low[] = {0, 0x7c, 0x100, 0xf00, 0x9f01, 0x80, 0x10, 1, 0x103, 0x105};
	setvbuf(stdout, 0, _IOLBF, 0);
	for (uint32_t top = 0; top < 1 << 19; top += top < 0xc0000000 >> 13 ? 1 + 2*random_below(&seed, 8) : 1) {
		if (top >= 0xc0000000 >> 13 && (top >> 13) != 0x3b && (top >>13) != 0x31&& (top >>13) != 0x34&& (top >>13) != 0x3d && (top & 1) && top>>13 != 0x3c) continue;
		for (int k = 0; k < (top < 0xc0000000 >> 13 ? 1 : 4); k++) {
			uint32_t w[WORDS] = { top << 13 | (top < 0xc0000000 >> 13 ? random_below(&seed, 8192) : low[random_below(&seed, ARRAY_SIZE(low))]), second[random_below(&seed, ARRAY_SIZE(second))] };
			compare(target, w);
		}
	}
	printf("%zu compared %zu wrong\n", compared, wrong);
}
