# SPDX-License-Identifier: MIT
# FILES=PATH... narrows `make lint` and `make format` to some files or folders.
CLANG_FORMAT ?= clang-format-22
CLANG_TIDY   ?= clang-tidy-22
FILES        ?= common examples fakekfd hsa_glue include libkfdprof tests tools

LINT         := $(BUILD)/lint
LINT_SOURCES  = $(call find_files,$(FILES),*.c)
LINT_HEADERS  = $(call find_files,$(FILES),*.h)

.PHONY: lint lint-format format
lint: lint-format $(patsubst %.c,$(LINT)/%.tidy,$(LINT_SOURCES)) \
	$(patsubst %.c,$(LINT)/%.analyzed,$(filter-out tests/%,$(LINT_SOURCES)))

lint-format:
	@$(CLANG_FORMAT) --dry-run -Werror $(LINT_SOURCES) $(LINT_HEADERS)

format:
	@$(CLANG_FORMAT) -i $(LINT_SOURCES) $(LINT_HEADERS)

# Depending on the object brings in the headers that the source includes.
$(LINT)/%.tidy: %.c $(OBJ)/%.o .clang-tidy
	$(call say,TIDY,$<) $(CLANG_TIDY) --quiet $< -- $(ALL_CPPFLAGS) -std=gnu11 && touch $@

# GCC 12 calls every pointer stored in a growing array a leak; valgrind and ASan check for those.
ANALYZER := -Werror -fanalyzer -Wno-analyzer-malloc-leak

$(LINT)/%.analyzed: %.c $(OBJ)/%.o
	$(call say,ANALYZ,$<) $(CC) $(ALL_CPPFLAGS) -std=gnu11 $(WARNINGS) -O1 $(ANALYZER) -S -o $@ $<
