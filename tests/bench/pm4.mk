# SPDX-License-Identifier: MIT
# Its yardstick, aqlprofile, is loaded from the tests' ROCm.
$(BUILD)/tests/bench/bench_pm4: private TEST_LIBS += $(ROCM_LDFLAGS)
