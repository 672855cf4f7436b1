# SPDX-License-Identifier: MIT
$(filter $(BUILD)/tests/tools/counters/%,$(ALL_TESTS)): $(OBJ)/tools/shared/csv.o
