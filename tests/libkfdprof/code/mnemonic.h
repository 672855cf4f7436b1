/* SPDX-License-Identifier: MIT */
#pragma once

#include <kfdprof/insn.h>

#include "tests/support/llvm.h"

/* What the walker should say, worked out from LLVM's text alone. */
struct kfdprof_insn expect_from_text(uint32_t target, const struct llvm_insn *llvm);
