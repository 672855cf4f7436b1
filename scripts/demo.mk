# SPDX-License-Identifier: MIT
.PHONY: demo run-demo
# A second make, because flags depend on what has just been installed.
demo:
	@scripts/need-packages build demo
	@$(MAKE) --no-print-directory -j$(shell nproc) run-demo

# Debian's ROCr knows no GPU after the MI210.
run-demo: all $(EXAMPLES) $(HSA_APP)
	@PATH='$(abspath $(BIN))':$$PATH scripts/demo $(BUILD) $(if $(ROCM),mi300x,mi210)
