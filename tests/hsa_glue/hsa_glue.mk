# SPDX-License-Identifier: MIT
$(BUILD)/tests/hsa_glue/%: private TEST_LIBS += -lkfdprof-hsa -lkfdprof-kmt
$(BUILD)/tests/hsa_glue/test_turn: $(OBJ)/hsa_glue/turn.o
$(BUILD)/tests/hsa_glue/test_descriptor: $(OBJ)/hsa_glue/descriptor.o
