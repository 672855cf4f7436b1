# SPDX-License-Identifier: MIT
# Only HSA's headers are needed to build. The system's are used if there are any, else ROCm's.
ROCM_ROOTS    := $(ROCM_PATH) $(shell scripts/find-rocm)
in_rocm        = $(firstword $(wildcard $(addsuffix /$(1),$(ROCM_ROOTS))))
PART_CPPFLAGS += $(patsubst %/hsa/hsa.h,-idirafter %,$(call in_rocm,include/hsa/hsa.h))

KMT_OBJS := $(call objects_in,hsa_glue/kmt)
HSA_OBJS := $(filter-out $(KMT_OBJS),$(call objects_in,hsa_glue))

LIBRARIES += $(LIB)/libkfdprof-hsa.so $(LIB)/libkfdprof-kmt.so
PC_FILES  += hsa_glue/kfdprof-hsa.pc.in hsa_glue/kmt/kfdprof-kmt.pc.in

# Never unloaded: ROCr keeps pointers into the first, and the second remembers libhsakmt's state.
$(LIB)/libkfdprof-hsa.so.$(VERSION): $(HSA_OBJS) hsa_glue/libkfdprof-hsa.map $(LIB)/libkfdprof.so
	$(call link_library,-z nodelete -lkfdprof -ldl)

$(LIB)/libkfdprof-kmt.so.$(VERSION): $(KMT_OBJS) hsa_glue/kmt/libkfdprof-kmt.map $(LIB)/libkfdprof.so
	$(call link_library,-z nodelete -lkfdprof -ldl)

# ROCm ships libhsakmt only as an archive. Made into a shared object, it is loaded like any other.
HSAKMT_ARCHIVE ?= $(call in_rocm,lib/libhsakmt.a)
ifneq ($(HSAKMT_ARCHIVE),)
LIBRARIES += $(LIB)/libkfdprof-hsakmt.so
$(LIB)/libkfdprof-hsakmt.so.$(VERSION): $(HSAKMT_ARCHIVE) hsa_glue/kmt/libkfdprof-hsakmt.map
	$(call link_library,-Xlinker --whole-archive $< -Xlinker --no-whole-archive \
		$(call pkg_libs,libdrm libdrm_amdgpu) -l:libnuma.so.1 -ldl)
endif
