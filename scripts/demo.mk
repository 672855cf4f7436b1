# SPDX-License-Identifier: MIT
.PHONY: demo run-demo
# A second make, because flags depend on what has just been installed.
demo: rocm
	@scripts/need-packages build demo
	@$(MAKE) --no-print-directory -j$(shell nproc) run-demo

run-demo: all $(EXAMPLES) $(HSA_APP)
	@PATH='$(abspath $(BIN))':$$PATH scripts/demo $(BUILD) '$(ROCM)'
