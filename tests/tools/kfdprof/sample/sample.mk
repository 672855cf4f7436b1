# SPDX-License-Identifier: MIT
$(BUILD)/tests/tools/kfdprof/sample/test_spool: $(TOOLS_SHARED) \
	$(call objects,$(filter-out %/command.c,$(wildcard tools/kfdprof/sample/*.c)))
$(BUILD)/tests/tools/kfdprof/sample/test_spool: private TEST_LIBS += $(call pkg_libs,yaml-0.1)
