/* SPDX-License-Identifier: MIT */
/* The kernel descriptor of code objects from version 3 on, as LLVM's AMDGPU guide gives it. */
#pragma once

#include <kfdprof/hsa_dispatch.h>

struct kh_descriptor {
	uint32_t group_segment_size;
	uint32_t private_segment_size;
	uint32_t kernarg_size;
	uint32_t reserved0;
	int64_t entry_offset;
	uint32_t reserved1[5];
	uint32_t rsrc3;
	uint32_t rsrc1;
	uint32_t rsrc2;
	uint16_t properties;
	uint16_t reserved2[3];
};

_Static_assert(sizeof(struct kh_descriptor) == 64, "a descriptor has 64 bytes");

/* Fills in the wave size and the register counts. */
void kh_descriptor_resources(const struct kh_descriptor *descriptor, uint32_t target,
			     struct kfdprof_hsa_kernel *kernel);
