# SPDX-License-Identifier: MIT
PART_CPPFLAGS += $(call pkg_cflags,json-c libpci)
TOOLS_SHARED  := $(call objects_in,tools/shared)

PROGRAMS += $(BIN)/kfdprof
$(BIN)/kfdprof: $(call objects_in,tools/kfdprof) $(TOOLS_SHARED) $(LIB)/libkfdprof.so
	$(call link_program,-lkfdprof $(call pkg_libs,json-c yaml-0.1) -ldl -lm $(KFDPROF_COMMAND_LIBS))

include $(wildcard tools/*/*.mk)
