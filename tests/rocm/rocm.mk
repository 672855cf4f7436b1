# SPDX-License-Identifier: MIT
# The ROCm that tests and client programs run on. Empty means the system's ROCr, without HIP.
ROCM ?= $(shell scripts/find-rocm)
override ROCM := $(abspath $(ROCM))

# A folder of unpacked packages (scripts/unpack-rocm7) has its own C library and loader.
ROCM_LOADER := $(if $(ROCM),$(wildcard $(ROCM)/usr/lib64/ld-linux-x86-64.so.2))
ROCM_LIBDIR := $(if $(ROCM),$(if $(ROCM_LOADER),$(ROCM)/usr/lib/x86_64-linux-gnu,$(ROCM)/lib))
HIP_LIBRARY := $(if $(ROCM),$(notdir $(firstword $(wildcard $(ROCM_LIBDIR)/libamdhip64.so.?))))

# Programs name their ROCm themselves, so they run the same whoever starts them, and system
# programs around them are left alone. What a preload needs too must come from that ROCm first.
ifneq ($(ROCM),)
ROCM_LDFLAGS := -Xlinker --disable-new-dtags -Xlinker -rpath=$(ROCM_LIBDIR) \
	-Xlinker --allow-shlib-undefined
endif
ifneq ($(ROCM_LOADER),)
ROCM_LDFLAGS += -Xlinker --dynamic-linker=$(ROCM_LOADER) \
	-Xlinker --no-as-needed -lm $(call pkg_libs,libdrm libelf) -Xlinker --as-needed
ROCM_RUN := $(ROCM_LOADER) --library-path $(ROCM_LIBDIR)
else
ROCM_RUN := env $(if $(ROCM),LD_LIBRARY_PATH=$(ROCM_LIBDIR))
endif

# Add one of these to TEST_LIBS to put a test on that ROCm.
ROCR_LIBS := $(ROCM_LDFLAGS) $(if $(ROCM),$(ROCM_LIBDIR)/libhsa-runtime64.so.1,-lhsa-runtime64)
HIP_LIBS  := $(ROCM_LDFLAGS) $(ROCM_LIBDIR)/$(HIP_LIBRARY)

ROCMINFO  := $(or $(if $(ROCM),$(firstword $(wildcard $(ROCM)/bin/rocminfo $(ROCM)/usr/bin/rocminfo))),\
	$(shell command -v rocminfo))
ROCR_FILE := $(realpath $(if $(ROCM),$(ROCM_LIBDIR)/libhsa-runtime64.so.1,\
	$(shell $(CC) -print-file-name=libhsa-runtime64.so.1 2>/dev/null)))
TEST_ENV  += TEST_ROCM='$(ROCM)' TEST_ROCR='$(ROCR_FILE)' TEST_HIP='$(HIP_LIBRARY)' \
	TEST_ROCM_RUN='$(ROCM_RUN)' TEST_ROCMINFO='$(ROCMINFO)'

# Another ROCm means linking again.
ROCM_STAMP := $(BUILD)/rocm-in-use
ifneq ($(file <$(ROCM_STAMP)),ROCM=$(ROCM))
.PHONY: $(ROCM_STAMP)
endif
$(ROCM_STAMP):
	@mkdir -p $(@D) && echo 'ROCM=$(ROCM)' >$@
$(ALL_TESTS) $(BENCHES): $(ROCM_STAMP)

$(BUILD)/tests/rocm/% $(BUILD)/tests/rocm7/%: private TEST_LIBS += $(ROCR_LIBS)
$(OBJ)/tests/rocm7/%: private PART_CPPFLAGS += -idirafter $(ROCM)/usr/include -idirafter $(ROCM)/include

.PHONY: rocm check-rocm
packages: rocm
rocm:
	@$(if $(ROCM),,scripts/find-rocm --fetch >/dev/null)

# The whole suite and tests/rocm7, on ROCm 7: make check-rocm ROCM=FOLDER
.SECONDEXPANSION:
check-rocm: all $$(FIXTURES) $(call only,$(TESTS) $(ROCM7_TESTS))
	@$(TEST_ENV) tests/run $(call only,$(TESTS) $(ROCM7_TESTS))

ifneq ($(ROCM),)
ifeq ($(ROCR_FILE),)
$(error $(ROCM) holds no libhsa-runtime64.so.1)
endif
endif

# One code object for each GPU, built with no ROCm library.
KERNEL_CC      ?= clang-22
KERNEL_TARGETS := gfx90a gfx942 gfx950 gfx1030 gfx1036 gfx1100 gfx1201 gfx1250
KERNELS        := $(KERNEL_TARGETS:%=$(BUILD)/tests/kernels/%.hsaco)
FIXTURES       += $(KERNELS)

# ROCr 5.2 loads nothing newer than version 4, and knows only the older GPUs.
code_object_version = $(if $(filter gfx90a gfx1030,$(1)),4,5)

compile_kernels = $(call say,CL,$@) $(KERNEL_CC) -target amdgcn-amd-amdhsa -mcpu=$(1) -nogpulib \
	-cl-no-stdinc -mcode-object-version=$(call code_object_version,$(1)) -O2 -g -Wall \
	-mllvm -amdgpu-internalize-symbols -o $@ $<

$(BUILD)/tests/kernels/%.hsaco: tests/kernels/kernels.cl
	$(call compile_kernels,$*)

FIXTURES += $(BUILD)/tests/kernels/hip_names.hsaco
$(BUILD)/tests/kernels/hip_names.hsaco: tests/kernels/hip_names.cl
	$(call compile_kernels,gfx942)

# Ordinary ROCm programs that know nothing of this project. A profiler's APP in tests and the demo.
CLIENT_OBJ := $(OBJ)/tests/clients
HSA_APP    := $(BUILD)/tests/clients/hsa_app
HIP_APP    := $(BUILD)/tests/clients/hip_app
FIXTURES   += $(HSA_APP) $(HSA_APP)_system $(if $(HIP_LIBRARY),$(HIP_APP))

HSA_HELPERS  := $(addprefix $(CLIENT_OBJ)/,app.o hsa_gpu.o hsa_copies.o)
HSA_APP_OBJS := $(HSA_HELPERS) $(CLIENT_OBJ)/hsa_app.o

$(BUILD)/tests/rocm/test_runtime: $(HSA_HELPERS)

$(HSA_APP): $(HSA_APP_OBJS) $(ROCM_STAMP) | $(KERNELS)
	$(call link_program,$(ROCR_LIBS))

# The same on the system's ROCr, whichever ROCm the tests use.
$(HSA_APP)_system: $(HSA_APP_OBJS) | $(KERNELS)
	$(call link_program,-lhsa-runtime64)

$(HIP_APP): $(addprefix $(CLIENT_OBJ)/,app.o hip_app.o) $(ROCM_STAMP) | $(KERNELS)
	$(call link_program,$(HIP_LIBS) $(ROCR_LIBS))
