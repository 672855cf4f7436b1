# SPDX-License-Identifier: MIT
$(filter $(BUILD)/tests/tools/kfdprof/counters/%,$(ALL_TESTS)): $(OBJ)/tools/shared/csv.o
