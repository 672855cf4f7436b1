# SPDX-License-Identifier: MIT
# An example that defines OnLoad is a tool library for HSA_TOOLS_LIB; the others are programs.
EXAMPLE_TOOL_SOURCES := $(shell grep -lw OnLoad examples/*.c)
EXAMPLE_TOOLS    := $(patsubst %.c,$(BUILD)/%.so,$(EXAMPLE_TOOL_SOURCES))
EXAMPLE_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter-out $(EXAMPLE_TOOL_SOURCES),$(wildcard examples/*.c)))
EXAMPLES         := $(EXAMPLE_TOOLS) $(EXAMPLE_PROGRAMS)

# Each keeps only those of our libraries that it uses.
link_example = $(call link_program,$(1) $(patsubst $(LIB)/lib%.so,-l%,$(filter $(LIB)/libkfdprof%.so,$(LIBRARIES))) $(EXAMPLE_LIBS))

$(EXAMPLE_TOOLS): $(BUILD)/%.so: $(OBJ)/%.o | all
	$(call link_example,-shared -z defs)

$(EXAMPLE_PROGRAMS): $(BUILD)/%: $(OBJ)/%.o | all
	$(call link_example)

.PHONY: examples
examples: $(EXAMPLES)
