/* SPDX-License-Identifier: MIT */
/*
 * The per-XCC CU bitmap query of DRM_IOCTL_AMDGPU_INFO, as posted to amd-gfx in November 2026.
 * No released kernel has it, and other patches claim the same number.
 */
#pragma once

#include <uapi/kfd.h>

#define AMDGPU_QUERY_CU_BITMAP 0x25

/* One 32-bit word for each array follows, by XCC, then SE, then array. */
struct amdgpu_cu_bitmap_header {
	uint32_t xcc_count;
	uint32_t se_count; /* in each XCC */
	uint32_t sa_count; /* in each SE */
	uint32_t xcc_mask; /* which of the card's logical XCCs these are */
};
UAPI_SIZE(amdgpu_cu_bitmap_header, 16);
UAPI_OFFSET(amdgpu_cu_bitmap_header, xcc_count, 0);
UAPI_OFFSET(amdgpu_cu_bitmap_header, se_count, 4);
UAPI_OFFSET(amdgpu_cu_bitmap_header, sa_count, 8);
UAPI_OFFSET(amdgpu_cu_bitmap_header, xcc_mask, 12);
