/* SPDX-License-Identifier: MIT */
/*
 * The PROFILER request, after kfd_ioctl.h of Linux 7.3 and of AMD's DKMS driver at KFD 1.22 and
 * 1.23. The payloads are the same; DKMS's union has a 64-bit member, which moves them by 4 bytes.
 */
#pragma once

#include <uapi/kfd_sampling.h>

enum kfd_profiler_op {
	KFD_PROFILER_PMC,
	KFD_PROFILER_PC_SAMPLE, /* DKMS only */
	KFD_PROFILER_VERSION,
	KFD_PROFILER_PTL,
	KFD_PROFILER_DLOG, /* DKMS, profiler version 6 */
};

struct kfd_pmc_args {
	uint32_t gpu_id;
	uint32_t lock;
	uint32_t perfcount_enable;
};
UAPI_SIZE(kfd_pmc_args, 12);
UAPI_OFFSET(kfd_pmc_args, gpu_id, 0);
UAPI_OFFSET(kfd_pmc_args, lock, 4);
UAPI_OFFSET(kfd_pmc_args, perfcount_enable, 8);

struct kfd_ptl_args {
	uint32_t gpu_id;
	uint32_t enable; /* 0 takes the hold that keeps PTL off */
};
UAPI_SIZE(kfd_ptl_args, 8);
UAPI_OFFSET(kfd_ptl_args, gpu_id, 0);
UAPI_OFFSET(kfd_ptl_args, enable, 4);

struct kfd_dlog_args {
	uint32_t op;
	uint32_t gpu_id;
	uint32_t target_pid;
	uint32_t flags;
	uint32_t buffer_size;
	int32_t stream_fd;
};
UAPI_SIZE(kfd_dlog_args, 24);
UAPI_OFFSET(kfd_dlog_args, op, 0);
UAPI_OFFSET(kfd_dlog_args, gpu_id, 4);
UAPI_OFFSET(kfd_dlog_args, target_pid, 8);
UAPI_OFFSET(kfd_dlog_args, flags, 12);
UAPI_OFFSET(kfd_dlog_args, buffer_size, 16);
UAPI_OFFSET(kfd_dlog_args, stream_fd, 20);

struct kfd_profiler_mainline_args {
	uint32_t op;
	union {
		uint32_t version;
		struct kfd_pmc_args pmc;
		struct kfd_ptl_args ptl;
	};
};
UAPI_SIZE(kfd_profiler_mainline_args, 16);
UAPI_OFFSET(kfd_profiler_mainline_args, op, 0);
UAPI_OFFSET(kfd_profiler_mainline_args, version, 4);

struct kfd_profiler_dkms_args {
	uint32_t op;
	uint32_t padding;
	union {
		uint32_t version;
		struct kfd_pmc_args pmc;
		struct kfd_ptl_args ptl;
		struct kfd_pcs_args pc_sample;
		struct kfd_dlog_args dlog;
	};
};
UAPI_SIZE(kfd_profiler_dkms_args, 40);
UAPI_OFFSET(kfd_profiler_dkms_args, op, 0);
UAPI_OFFSET(kfd_profiler_dkms_args, padding, 4);
UAPI_OFFSET(kfd_profiler_dkms_args, version, 8);

#define KFD_IOC_PROFILER_MAINLINE \
	_IOWR(KFD_IOC_TYPE, KFD_NR_PROFILER, struct kfd_profiler_mainline_args)
#define KFD_IOC_PROFILER_DKMS _IOWR(KFD_IOC_TYPE, KFD_NR_PROFILER, struct kfd_profiler_dkms_args)
#define KFD_IOC_PROFILER_DKMS_OLD \
	_IOWR(KFD_IOC_TYPE, KFD_NR_PROFILER_OLD, struct kfd_profiler_dkms_args)
_Static_assert(KFD_IOC_PROFILER_MAINLINE == 0xc0104b28, "mainline PROFILER");
_Static_assert(KFD_IOC_PROFILER_DKMS == 0xc0284b28, "DKMS PROFILER");
_Static_assert(KFD_IOC_PROFILER_DKMS_OLD == 0xc0284b86, "old DKMS PROFILER");
