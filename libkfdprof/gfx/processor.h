/* SPDX-License-Identifier: MIT */
/* Targets as the compiler knows them. */
#pragma once

#include <stdint.h>

/* The target that an ELF header's e_flags name, or 0. */
uint32_t kp_target_of_elf(uint32_t flags);

/* The first major version of LLVM that disassembles @target, or 0 if none is known to. */
unsigned int kp_first_llvm(uint32_t target);
