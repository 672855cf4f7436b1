# SPDX-License-Identifier: MIT
# Every test_*.c and bench_*.c is a program. Other sources in its folder are linked into it.
TEST_SOURCES  := $(call find_files,tests,test_*.c)
BENCH_SOURCES := $(call find_files,tests/bench,bench_*.c)
test_programs  = $(patsubst %.c,$(BUILD)/%,$(1))

REFERENCE_TESTS := $(call test_programs,$(filter tests/reference/%,$(TEST_SOURCES)))
ROCM7_TESTS     := $(call test_programs,$(filter tests/rocm7/%,$(TEST_SOURCES)))
ALL_TESTS       := $(call test_programs,$(TEST_SOURCES))
TESTS           := $(filter-out $(REFERENCE_TESTS) $(ROCM7_TESTS),$(ALL_TESTS))
BENCHES         := $(call test_programs,$(BENCH_SOURCES))

# ONLY=WORDS narrows any of the targets below to the programs whose path contains one of them.
only = $(if $(ONLY),$(sort $(foreach t,$(1),$(foreach w,$(ONLY),$(if $(findstring $(w),$(t)),$(t))))),$(1))

# Fragments add built inputs (kernels, client programs) to FIXTURES, and settings to TEST_ENV.
FIXTURES := $(EXAMPLES)
TEST_ENV  = TEST_BUILD=$(abspath $(BUILD)) TEST_SOURCE=$(CURDIR) REFERENCE=$(abspath $(REFERENCE))
include $(filter-out tests/module.mk,$(call find_files,tests,*.mk))

$(BUILD)/tests/libsupport.a: $(call objects_in,tests/support)
	$(call say,AR,$@) rm -f $@ && $(AR) qcs $@ $^

# Tests of the library's insides link its archive. All others use it as users do.
TEST_KFDPROF = -lkfdprof
$(BUILD)/tests/libkfdprof/%: private TEST_KFDPROF = $(LIB)/libkfdprof.a $(KFDPROF_LIBS)

neighbours = $(call objects,$(filter-out $(TEST_SOURCES) $(BENCH_SOURCES),$(wildcard $(dir $(1))*.c)))

.SECONDEXPANSION:
$(ALL_TESTS) $(BENCHES): $(BUILD)/%: $(OBJ)/%.o $$(call neighbours,$$*) \
		$(BUILD)/tests/libsupport.a $(LIB)/libkfdprof.a | $(LIBRARIES)
	$(call link_program,-Xlinker -rpath=$(abspath $(LIB)) $(BUILD)/tests/libsupport.a $(TEST_LIBS) \
		$(TEST_KFDPROF) -lfakekfd $(call pkg_libs,cmocka json-c zlib) -ldl -lm)

.PHONY: check test check-reference bench run-bench packages
packages:
	@scripts/need-packages build test

# A second make, because flags and fixtures depend on what has just been installed.
check: packages
	@$(MAKE) --no-print-directory -j$(shell nproc) test

test: all $(FIXTURES) $(call only,$(TESTS))
	@$(TEST_ENV) tests/run $(call only,$(TESTS))

check-reference: all $(FIXTURES) $(call only,$(REFERENCE_TESTS))
	@test -d '$(REFERENCE)' || { echo 'usage: make $@ REFERENCE=FOLDER' >&2; exit 2; }
	@$(TEST_ENV) tests/run $(call only,$(REFERENCE_TESTS))

bench: packages
	@$(MAKE) --no-print-directory -j$(shell nproc) run-bench

run-bench: REFERENCE ?= $(wildcard ../shared/data)
run-bench: all $(FIXTURES) $(call only,$(BENCHES))
	@$(TEST_ENV) tests/bench/run $(BUILD)/bench.tsv $(call only,$(BENCHES))
