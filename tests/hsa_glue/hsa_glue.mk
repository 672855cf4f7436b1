# SPDX-License-Identifier: MIT
GLUE_TESTS := $(BUILD)/tests/hsa_glue

$(GLUE_TESTS)/% $(BUILD)/tests/bench/hsa/%: private TEST_LIBS += -lkfdprof-hsa -lkfdprof-kmt $(ROCR_LIBS)
$(GLUE_TESTS)/test_turn: $(OBJ)/hsa_glue/turn.o
$(GLUE_TESTS)/test_descriptor: $(OBJ)/hsa_glue/descriptor.o
$(GLUE_TESTS)/test_sample_runtime: $(OBJ)/hsa_glue/sample/runtime.o

# ROCm 6 copes with a full queue by itself, so this takes the system's ROCr unless it has ROCm 7.
ifeq ($(ROCM_LOADER),)
$(GLUE_TESTS)/live/test_full_queue: private ROCR_LIBS := -lhsa-runtime64
endif

# These are HSA programs themselves, and borrow the client's code for that.
HSA_CLIENT_OBJS := $(OBJ)/tests/clients/app.o $(OBJ)/tests/clients/hsa_gpu.o
$(filter $(GLUE_TESTS)/live/%,$(ALL_TESTS)): $(HSA_CLIENT_OBJS)
$(filter $(BUILD)/tests/bench/hsa/%,$(BENCHES)): $(HSA_CLIENT_OBJS) $(OBJ)/tests/hsa_glue/live/live.o

FIXTURES += $(GLUE_TESTS)/tools/other_tool.so
$(GLUE_TESTS)/tools/%.so: $(OBJ)/tests/hsa_glue/tools/%.o
	$(call link_program,-shared)

TEST_ENV += TSAN_OPTIONS="suppressions=$(CURDIR)/tests/hsa_glue/rocr.tsan $${TSAN_OPTIONS:-}"
