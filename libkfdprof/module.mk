# SPDX-License-Identifier: MIT
KFDPROF_PKGS := libdrm libelf libdw yaml-0.1
KFDPROF_LIBS  = $(call pkg_libs,$(KFDPROF_PKGS)) -ldl -lm
KFDPROF_OBJS := $(call objects_in,libkfdprof)

PART_CPPFLAGS += $(call pkg_cflags,$(KFDPROF_PKGS))
LIBRARIES     += $(LIB)/libkfdprof.so $(LIB)/libkfdprof.a
PC_FILES      += libkfdprof/kfdprof.pc.in

# Never unloaded: the fork handlers and the table of holds must last as long as the process.
$(LIB)/libkfdprof.so.$(VERSION): $(KFDPROF_OBJS) libkfdprof/libkfdprof.map
	$(call link_library,-z nodelete $(KFDPROF_LIBS))

$(LIB)/libkfdprof.a: $(KFDPROF_OBJS)
	$(call say,AR,$@) rm -f $@ && $(AR) qcs $@ $^

include $(wildcard libkfdprof/*/*.mk)
