# SPDX-License-Identifier: MIT
# The instruction walker needs only libc, so fakekfd can link it privately.
WALKER_OBJS := $(call objects,libkfdprof/code/insn.c $(addprefix libkfdprof/gfx/,isa.c generation.c))
