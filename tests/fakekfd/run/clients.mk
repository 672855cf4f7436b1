# SPDX-License-Identifier: MIT
$(BUILD)/tests/fakekfd/run/test_clients: private TEST_LIBS += -lhsakmt $(call pkg_libs,libdrm_amdgpu libdrm)
FIXTURES += $(BUILD)/examples/fake_test
