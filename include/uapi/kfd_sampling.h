/* SPDX-License-Identifier: MIT */
/* PC sampling and streaming counters (SPM). Layouts follow kfd_ioctl.h of AMD's DKMS driver. */
#pragma once

#include <uapi/kfd.h>

enum kfd_pcs_op {
	KFD_PCS_QUERY,
	KFD_PCS_CREATE,
	KFD_PCS_DESTROY,
	KFD_PCS_START,
	KFD_PCS_STOP,
};

#define KFD_PCS_QUERY_FULL 1 /* list every format, not only those in use */
#define KFD_PCS_POWER_OF_TWO 1
#define KFD_PCS_HOST_TRAP 1
#define KFD_PCS_STOCHASTIC 2
#define KFD_PCS_MICROSECONDS 0
#define KFD_PCS_CYCLES 1
#define KFD_PCS_INSTRUCTIONS 2

struct kfd_pcs_info {
	uint64_t interval;
	uint64_t interval_min;
	uint64_t interval_max;
	uint64_t flags;
	uint32_t method;
	uint32_t unit;
};
UAPI_SIZE(kfd_pcs_info, 40);
UAPI_OFFSET(kfd_pcs_info, interval, 0);
UAPI_OFFSET(kfd_pcs_info, interval_min, 8);
UAPI_OFFSET(kfd_pcs_info, interval_max, 16);
UAPI_OFFSET(kfd_pcs_info, flags, 24);
UAPI_OFFSET(kfd_pcs_info, method, 32);
UAPI_OFFSET(kfd_pcs_info, unit, 36);

struct kfd_pcs_args {
	uint64_t info_address;
	uint32_t info_count;
	uint32_t op;
	uint32_t gpu_id;
	uint32_t trace_id;
	uint32_t flags;
	uint32_t version; /* major << 16 | minor */
};
UAPI_SIZE(kfd_pcs_args, 32);
UAPI_OFFSET(kfd_pcs_args, info_address, 0);
UAPI_OFFSET(kfd_pcs_args, info_count, 8);
UAPI_OFFSET(kfd_pcs_args, op, 12);
UAPI_OFFSET(kfd_pcs_args, gpu_id, 16);
UAPI_OFFSET(kfd_pcs_args, trace_id, 20);
UAPI_OFFSET(kfd_pcs_args, flags, 24);
UAPI_OFFSET(kfd_pcs_args, version, 28);

enum kfd_spm_op {
	KFD_SPM_ACQUIRE,
	KFD_SPM_RELEASE,
	KFD_SPM_SET_BUFFER,
};

struct kfd_spm_args {
	uint64_t buffer_address;
	uint32_t buffer_size;
	uint32_t op;
	uint32_t timeout_ms;
	uint32_t gpu_id;
	uint32_t bytes_copied;
	uint32_t data_lost;
};
UAPI_SIZE(kfd_spm_args, 32);
UAPI_OFFSET(kfd_spm_args, buffer_address, 0);
UAPI_OFFSET(kfd_spm_args, buffer_size, 8);
UAPI_OFFSET(kfd_spm_args, op, 12);
UAPI_OFFSET(kfd_spm_args, timeout_ms, 16);
UAPI_OFFSET(kfd_spm_args, gpu_id, 20);
UAPI_OFFSET(kfd_spm_args, bytes_copied, 24);
UAPI_OFFSET(kfd_spm_args, data_lost, 28);

#define KFD_IOC_SPM _IOWR(KFD_IOC_TYPE, KFD_NR_SPM, struct kfd_spm_args)
#define KFD_IOC_PC_SAMPLE _IOWR(KFD_IOC_TYPE, KFD_NR_PC_SAMPLE, struct kfd_pcs_args)
_Static_assert(KFD_IOC_SPM == 0xc0204b84, "SPM");
_Static_assert(KFD_IOC_PC_SAMPLE == 0xc0204b85, "PC_SAMPLE");
