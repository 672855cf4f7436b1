# SPDX-License-Identifier: MIT
$(BUILD)/tests/bench/bench_discover: private TEST_LIBS = -lhsakmt
