/* SPDX-License-Identifier: MIT */
/*
 * /dev/kfd: what all requests share, and the two small ones that profilers use.
 * Layouts follow include/uapi/linux/kfd_ioctl.h of Linux 7.3, for 64-bit little-endian machines.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

#define UAPI_SIZE(type, size) _Static_assert(sizeof(struct type) == (size), #type)
#define UAPI_OFFSET(type, field, offset) \
	_Static_assert(offsetof(struct type, field) == (offset), #type "." #field)

/* The driver selects a call by number alone and accepts any size. */
#define KFD_IOC_TYPE 'K'
#define KFD_NR_GET_VERSION 0x01
#define KFD_NR_SET_CU_MASK 0x1a
#define KFD_NR_CREATE_PROCESS 0x27 /* rebinds the descriptor: never send it */
#define KFD_NR_PROFILER 0x28
#define KFD_NR_SPM 0x84
#define KFD_NR_PC_SAMPLE 0x85
#define KFD_NR_PROFILER_OLD 0x86 /* DKMS up to KFD 1.22 */

struct kfd_version_args {
	uint32_t major;
	uint32_t minor;
};
UAPI_SIZE(kfd_version_args, 8);
UAPI_OFFSET(kfd_version_args, major, 0);
UAPI_OFFSET(kfd_version_args, minor, 4);

struct kfd_cu_mask_args {
	uint32_t queue_id;
	uint32_t bit_count;
	uint64_t mask_address;
};
UAPI_SIZE(kfd_cu_mask_args, 16);
UAPI_OFFSET(kfd_cu_mask_args, queue_id, 0);
UAPI_OFFSET(kfd_cu_mask_args, bit_count, 4);
UAPI_OFFSET(kfd_cu_mask_args, mask_address, 8);

#define KFD_IOC_GET_VERSION _IOR(KFD_IOC_TYPE, KFD_NR_GET_VERSION, struct kfd_version_args)
#define KFD_IOC_SET_CU_MASK _IOW(KFD_IOC_TYPE, KFD_NR_SET_CU_MASK, struct kfd_cu_mask_args)
_Static_assert(KFD_IOC_GET_VERSION == 0x80084b01, "GET_VERSION");
_Static_assert(KFD_IOC_SET_CU_MASK == 0x40104b1a, "SET_CU_MASK");
