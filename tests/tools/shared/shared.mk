# SPDX-License-Identifier: MIT
$(BUILD)/tests/tools/shared/test_shared: $(TOOLS_SHARED)
