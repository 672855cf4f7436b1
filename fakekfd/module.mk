# SPDX-License-Identifier: MIT
FAKE_DATA          := $(call find_files,fakekfd/data,*.yaml)
FAKE_WRAPPER_OBJS  := $(call objects_in,fakekfd/libc)
FAKE_LAUNCHER_OBJS := $(call objects_in,fakekfd/launcher)
FAKE_OBJS          := $(filter-out $(FAKE_WRAPPER_OBJS) $(FAKE_LAUNCHER_OBJS),$(call objects_in,fakekfd)) \
	$(OBJ)/fakekfd/builtins.o
FAKE_LIBS           = $(LIB)/libkfdprof.a -Xlinker --exclude-libs=ALL $(KFDPROF_LIBS)

PROGRAMS  += $(BIN)/fakekfd
LIBRARIES += $(LIB)/libfakekfd.so
PC_FILES  += fakekfd/fakekfd.pc.in

$(OBJ)/fakekfd/%.o: private ALL_CFLAGS += -fvisibility=hidden
# The wrappers define the very functions that these would turn into others. ThreadSanitizer
# calls some of them before it is ready for instrumented code.
$(FAKE_WRAPPER_OBJS): private ALL_CFLAGS += -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS \
	-fno-sanitize=thread -fno-lto -fno-delete-null-pointer-checks

# Cached file trees are named after the sources that shape them.
TREE_SOURCES  := $(wildcard fakekfd/tree/* fakekfd/machine.h fakekfd/model/sysfs.c)
TREE_CHECKSUM := -DFK_TREE_SOURCES='"$(shell cat $(TREE_SOURCES) | cksum)"'
$(OBJ)/fakekfd/tree/cache.o: $(TREE_SOURCES)
$(OBJ)/fakekfd/tree/cache.o: private ALL_CPPFLAGS += $(TREE_CHECKSUM)
$(BUILD)/lint/fakekfd/tree/cache.%: private ALL_CPPFLAGS += $(TREE_CHECKSUM)

$(OBJ)/fakekfd/builtins.o: $(FAKE_DATA) fakekfd/embed fakekfd/model/model.h
	$(call say,EMBED,fakekfd/data) fakekfd/embed $(FAKE_DATA) | \
		$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ -xc -

# In a program without the sanitizer, other libraries' constructors can call the wrappers before
# the runtime is up. An empty instrumented library that is initialised first starts it in time.
SANITIZER_STARTER := $(if $(SANITIZE),$(abspath $(OBJ))/fakekfd/sanitizer-starter.so)
%/sanitizer-starter.so:
	$(call say,LD,$@) $(CC) -shared -fPIC $(SANITIZER) -Wl,-z,initfirst -o $@ -xc /dev/null

# Never unloaded, since libc keeps its exit and fork handlers.
$(LIB)/libfakekfd.so.$(VERSION): $(FAKE_OBJS) $(FAKE_WRAPPER_OBJS) $(LIB)/libkfdprof.a fakekfd/libfakekfd.map \
		$(SANITIZER_STARTER)
	$(call link_library,-z nodelete $(FAKE_LIBS) -Xlinker --no-as-needed $(SANITIZER_STARTER) -Xlinker --as-needed)

$(BIN)/fakekfd: $(FAKE_LAUNCHER_OBJS) $(FAKE_OBJS) $(LIB)/libkfdprof.a | $(LIB)/libfakekfd.so
	$(call link_program,$(FAKE_LIBS))

$(BUILD)/examples/fake_test: private EXAMPLE_LIBS += -lfakekfd

include $(wildcard fakekfd/*/*.mk)
