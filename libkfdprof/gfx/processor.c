// SPDX-License-Identifier: MIT
#include "libkfdprof/gfx/processor.h"

#include "common/util.h"

/* Releases before 14 are not used. The generic processors come last, as their family's first. */
static const struct {
	uint32_t target;
	uint8_t machine; /* EF_AMDGPU_MACH */
	uint8_t llvm;
} processors[] = {
	{ 90000, 0x2c, 14 },  { 90002, 0x2d, 14 },  { 90004, 0x2e, 14 },  { 90006, 0x2f, 14 },
	{ 90008, 0x30, 14 },  { 90009, 0x31, 14 },  { 90010, 0x3f, 14 },  { 90012, 0x32, 14 },
	{ 90400, 0x40, 0 },   { 90401, 0x4b, 0 },   { 90402, 0x4c, 17 },  { 90500, 0x4f, 20 },
	{ 100100, 0x33, 14 }, { 100101, 0x34, 14 }, { 100102, 0x35, 14 }, { 100103, 0x42, 14 },
	{ 100300, 0x36, 14 }, { 100301, 0x37, 14 }, { 100302, 0x38, 14 }, { 100303, 0x39, 14 },
	{ 100304, 0x3e, 14 }, { 100305, 0x3d, 14 }, { 100306, 0x45, 15 }, { 110000, 0x41, 15 },
	{ 110001, 0x46, 15 }, { 110002, 0x47, 15 }, { 110003, 0x44, 15 }, { 110500, 0x43, 17 },
	{ 110501, 0x4a, 17 }, { 110502, 0x55, 19 }, { 110503, 0x58, 20 }, { 120000, 0x48, 18 },
	{ 120001, 0x4e, 18 }, { 120500, 0x49, 22 }, { 120501, 0x5a, 22 }, { 90000, 0x51, 0 },
	{ 90402, 0x5f, 0 },   { 100100, 0x52, 0 },  { 100300, 0x53, 0 },  { 110000, 0x54, 0 },
	{ 120000, 0x59, 0 },
};

uint32_t kp_target_of_elf(uint32_t flags)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++)
		if (processors[i].machine == bit_field(flags, 7, 0))
			return processors[i].target;
	return 0;
}

unsigned int kp_first_llvm(uint32_t target)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++)
		if (processors[i].target == target)
			return processors[i].llvm;
	return 0;
}
