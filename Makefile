# SPDX-License-Identifier: MIT
VERSION   := 0.1.0
SOVERSION := 0

BUILD  ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man

BIN := $(BUILD)/bin
LIB := $(BUILD)/lib
OBJ := $(BUILD)/obj

# Programs find their libraries relative to themselves, in the build tree and once installed.
LIBDIR_FROM_BINDIR := $(shell realpath -ms --relative-to=$(BINDIR) $(LIBDIR))

CFLAGS   ?= -O3 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef
SANITIZER = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

pkg_cflags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1) 2>/dev/null))
pkg_libs   = $(shell pkg-config --libs $(1))

# Each part appends to PART_CPPFLAGS what its sources need, so that the linters see it too.
PART_CPPFLAGS :=
ALL_CPPFLAGS = -D_GNU_SOURCE -DKFDPROF_BUILD_VERSION='"$(VERSION)"' \
	-DLIBDIR_FROM_BINDIR='"$(LIBDIR_FROM_BINDIR)"' -Iinclude -I. $(PART_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS   = -std=gnu11 -fPIC -fno-semantic-interposition -pthread $(WARNINGS) $(SANITIZER) $(CFLAGS)
ALL_LDFLAGS  = -pthread -Wl,--as-needed -L$(LIB) $(SANITIZER) $(LDFLAGS)
PROGRAM_RPATH := -Wl,-rpath,'$$ORIGIN/../lib:$$ORIGIN/$(LIBDIR_FROM_BINDIR)'

find_files = $(sort $(shell find $(wildcard $(1)) /dev/null -name '$(2)'))
objects    = $(patsubst %.c,$(OBJ)/%.o,$(1))
objects_in = $(call objects,$(call find_files,$(1),*.c))

say = $(if $(or $(V),$(findstring s,$(firstword -$(MAKEFLAGS)))),,@printf '  %-6s %s\n' '$(1)' '$(2)';) mkdir -p $(@D) &&

# $(call link_program,LIBRARIES)
link_program = $(call say,LD,$@) $(CC) $(ALL_LDFLAGS) $(PROGRAM_RPATH) -o $@ $(filter %.o,$^) $(1)

# $(call link_library,LIBRARIES): builds NAME.so.VERSION from the objects and the .map in $^.
soname = $(@F:.$(VERSION)=.$(SOVERSION))
link_library = $(call say,LD,$@) $(CC) -shared $(ALL_LDFLAGS) -Wl,-z,defs -Wl,-rpath,'$$ORIGIN' \
	-Wl,-soname,$(soname) -Wl,--version-script=$(filter %.map,$^) -o $@ $(filter %.o,$^) $(1)

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean
all:

# What the parts add to: built by `make`, and installed.
PROGRAMS  :=
LIBRARIES :=
PC_FILES  :=

include libkfdprof/module.mk
include $(filter-out libkfdprof/% tests/%,$(wildcard */module.mk))
include tests/module.mk
include scripts/demo.mk scripts/install.mk scripts/lint.mk

all: $(PROGRAMS) $(LIBRARIES)

$(OBJ)/%.o: %.c
	$(call say,CC,$<) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(LIB)/%.so: $(LIB)/%.so.$(VERSION)
	@ln -sf $(<F) $@.$(SOVERSION) && ln -sf $(<F) $@

clean:
	rm -rf $(BUILD)

-include $(call find_files,$(OBJ),*.d)
