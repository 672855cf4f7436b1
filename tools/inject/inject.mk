# SPDX-License-Identifier: MIT
INJECT_OBJS := $(call objects_in,tools/inject) \
	$(call objects,$(addprefix tools/shared/,counter_options.c csv.c output.c ranges.c))

# Never unloaded: it has an exit handler, and ROCr may be started again.
LIBRARIES += $(LIB)/libkfdprof-inject.so
$(LIB)/libkfdprof-inject.so.$(VERSION): $(INJECT_OBJS) tools/inject/inject.map \
		$(LIB)/libkfdprof-hsa.so $(LIB)/libkfdprof.so
	$(call link_library,-z nodelete -lkfdprof-hsa -lkfdprof $(INJECT_LIBS))
