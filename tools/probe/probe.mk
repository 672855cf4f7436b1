# SPDX-License-Identifier: MIT
PROGRAMS += $(BIN)/kfdprof-probe
$(BIN)/kfdprof-probe: $(call objects_in,tools/probe) $(LIB)/libkfdprof.so
	$(call link_program,$(QUEUE_LIBS) -lkfdprof $(call pkg_libs,json-c libpci))
