# SPDX-License-Identifier: MIT
# The tests again, under tools that watch memory and threads.
.PHONY: check-valgrind check-asan check-tsan

tests_in = $(filter $(addprefix $(BUILD)/tests/,$(1)),$(TESTS))

# A thread of the fake outlives main(), so what it points into counts as possibly lost.
VALGRIND := valgrind -q --error-exitcode=99 --fair-sched=yes --child-silent-after-fork=yes \
	--leak-check=full --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect \
	--suppressions=$(CURDIR)/tests/valgrind.supp

# Tests that mostly run LLVM, ROCr or other programs are left to the sanitizers.
VALGRIND_TESTS := $(filter-out %/test_opcodes %/test_disasm %/test_assembled %/test_clients, \
	$(call tests_in,libkfdprof/% fakekfd/% tools/shared/% hsa_glue/live/test_loading))

.SECONDEXPANSION:
check-valgrind: all $$(FIXTURES) $(call only,$(VALGRIND_TESTS))
	@$(TEST_ENV) TEST_WRAPPER='$(VALGRIND)' tests/run $(call only,$(VALGRIND_TESTS))
	@tests/valgrind-commands $(BUILD) $(VALGRIND)

comma     := ,
sanitized = $(MAKE) --no-print-directory BUILD=$(BUILD)/$(1) SANITIZE=$(2) CFLAGS='-O1 -g'

# HIP's compiler gives its threads signal stacks of its own, which ASan would try to unmap.
check-asan:
	+@ASAN_OPTIONS=use_sigaltstack=0 $(call sanitized,asan,address$(comma)undefined) test $(if $(REFERENCE),check-reference)

# ThreadSanitizer cannot follow ROCr in programs that were built without it.
THREADED := hsa_glue/live/ libkfdprof/kfd/test_holds test_counter_ids fakekfd/gpu/ test_decode_command
check-tsan:
	+@$(call sanitized,tsan,thread) test ONLY='$(THREADED)'
