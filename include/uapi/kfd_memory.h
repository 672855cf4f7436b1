/* SPDX-License-Identifier: MIT */
/*
 * /dev/kfd: a process's address space on each GPU, and the memory in it.
 * Layouts follow include/uapi/linux/kfd_ioctl.h of Linux 7.3, for 64-bit little-endian machines.
 */
#pragma once

#include <uapi/kfd.h>

#define KFD_MEMORY_VRAM (1U << 0)
#define KFD_MEMORY_GTT (1U << 1)
#define KFD_MEMORY_USERPTR (1U << 2)
#define KFD_MEMORY_DOORBELL (1U << 3)
#define KFD_MEMORY_MMIO (1U << 4)
#define KFD_MEMORY_UNCACHED (1U << 25)
#define KFD_MEMORY_COHERENT (1U << 26)
#define KFD_MEMORY_MAPPED_TWICE (1U << 27)
#define KFD_MEMORY_PUBLIC (1U << 29)
#define KFD_MEMORY_EXECUTABLE (1U << 30)
#define KFD_MEMORY_WRITABLE (1U << 31)

/* An mmap offset of /dev/kfd holds a type and a gpu_id. */
#define KFD_MMAP_TYPE_SHIFT 62
#define KFD_MMAP_GPU_SHIFT 46

enum kfd_mmap_type {
	KFD_MMAP_MMIO = 0,
	KFD_MMAP_EVENTS = 2,
	KFD_MMAP_DOORBELL = 3,
};

enum kfd_svm_op {
	KFD_SVM_SET,
	KFD_SVM_GET,
};

enum kfd_svm_attribute_type {
	KFD_SVM_PREFERRED_LOCATION,
	KFD_SVM_PREFETCH_LOCATION,
	KFD_SVM_ACCESS,
	KFD_SVM_ACCESS_IN_PLACE,
	KFD_SVM_NO_ACCESS,
	KFD_SVM_SET_FLAGS,
	KFD_SVM_CLEAR_FLAGS,
	KFD_SVM_GRANULARITY,
};

#define KFD_SVM_IN_SYSTEM_MEMORY 0
#define KFD_SVM_NO_LOCATION UINT32_MAX
#define KFD_SVM_FLAG_HOST_ACCESS 0x1
#define KFD_SVM_FLAG_COHERENT 0x2
#define KFD_SVM_FLAG_READ_ONLY 0x8

struct kfd_aperture {
	uint64_t lds_base;
	uint64_t lds_limit;
	uint64_t scratch_base;
	uint64_t scratch_limit;
	uint64_t gpuvm_base;
	uint64_t gpuvm_limit;
	uint32_t gpu_id;
	uint32_t pad;
};
UAPI_SIZE(kfd_aperture, 56);
UAPI_OFFSET(kfd_aperture, lds_base, 0);
UAPI_OFFSET(kfd_aperture, lds_limit, 8);
UAPI_OFFSET(kfd_aperture, scratch_base, 16);
UAPI_OFFSET(kfd_aperture, scratch_limit, 24);
UAPI_OFFSET(kfd_aperture, gpuvm_base, 32);
UAPI_OFFSET(kfd_aperture, gpuvm_limit, 40);
UAPI_OFFSET(kfd_aperture, gpu_id, 48);
UAPI_OFFSET(kfd_aperture, pad, 52);

struct kfd_apertures_args {
	uint64_t apertures_address;
	uint32_t count; /* in and out, 0 asks how many */
	uint32_t pad;
};
UAPI_SIZE(kfd_apertures_args, 16);
UAPI_OFFSET(kfd_apertures_args, apertures_address, 0);
UAPI_OFFSET(kfd_apertures_args, count, 8);
UAPI_OFFSET(kfd_apertures_args, pad, 12);

struct kfd_acquire_vm_args {
	uint32_t render_fd;
	uint32_t gpu_id;
};
UAPI_SIZE(kfd_acquire_vm_args, 8);
UAPI_OFFSET(kfd_acquire_vm_args, render_fd, 0);
UAPI_OFFSET(kfd_acquire_vm_args, gpu_id, 4);

struct kfd_memory_policy_args {
	uint64_t alternate_base;
	uint64_t alternate_size;
	uint32_t gpu_id;
	uint32_t default_policy; /* 0 coherent, 1 not */
	uint32_t alternate_policy;
	uint32_t process_flags;
};
UAPI_SIZE(kfd_memory_policy_args, 32);
UAPI_OFFSET(kfd_memory_policy_args, alternate_base, 0);
UAPI_OFFSET(kfd_memory_policy_args, alternate_size, 8);
UAPI_OFFSET(kfd_memory_policy_args, gpu_id, 16);
UAPI_OFFSET(kfd_memory_policy_args, default_policy, 20);
UAPI_OFFSET(kfd_memory_policy_args, alternate_policy, 24);
UAPI_OFFSET(kfd_memory_policy_args, process_flags, 28);

struct kfd_scratch_args {
	uint64_t address;
	uint32_t gpu_id;
	uint32_t pad;
};
UAPI_SIZE(kfd_scratch_args, 16);
UAPI_OFFSET(kfd_scratch_args, address, 0);
UAPI_OFFSET(kfd_scratch_args, gpu_id, 8);
UAPI_OFFSET(kfd_scratch_args, pad, 12);

struct kfd_tile_config_args {
	uint64_t tiles_address;
	uint64_t macro_tiles_address;
	uint32_t tile_count;
	uint32_t macro_tile_count;
	uint32_t gpu_id;
	uint32_t address_config;
	uint32_t bank_count;
	uint32_t rank_count;
};
UAPI_SIZE(kfd_tile_config_args, 40);
UAPI_OFFSET(kfd_tile_config_args, tiles_address, 0);
UAPI_OFFSET(kfd_tile_config_args, macro_tiles_address, 8);
UAPI_OFFSET(kfd_tile_config_args, tile_count, 16);
UAPI_OFFSET(kfd_tile_config_args, macro_tile_count, 20);
UAPI_OFFSET(kfd_tile_config_args, gpu_id, 24);
UAPI_OFFSET(kfd_tile_config_args, address_config, 28);
UAPI_OFFSET(kfd_tile_config_args, bank_count, 32);
UAPI_OFFSET(kfd_tile_config_args, rank_count, 36);

struct kfd_alloc_args {
	uint64_t address;
	uint64_t size;
	uint64_t handle;      /* out */
	uint64_t mmap_offset; /* in: the user pointer, out: for mmap */
	uint32_t gpu_id;
	uint32_t flags;
};
UAPI_SIZE(kfd_alloc_args, 40);
UAPI_OFFSET(kfd_alloc_args, address, 0);
UAPI_OFFSET(kfd_alloc_args, size, 8);
UAPI_OFFSET(kfd_alloc_args, handle, 16);
UAPI_OFFSET(kfd_alloc_args, mmap_offset, 24);
UAPI_OFFSET(kfd_alloc_args, gpu_id, 32);
UAPI_OFFSET(kfd_alloc_args, flags, 36);

struct kfd_free_args {
	uint64_t handle;
};
UAPI_SIZE(kfd_free_args, 8);
UAPI_OFFSET(kfd_free_args, handle, 0);

struct kfd_map_args {
	uint64_t handle;
	uint64_t gpu_ids_address;
	uint32_t gpu_count;
	uint32_t done; /* in and out: how many of them have been dealt with */
};
UAPI_SIZE(kfd_map_args, 24);
UAPI_OFFSET(kfd_map_args, handle, 0);
UAPI_OFFSET(kfd_map_args, gpu_ids_address, 8);
UAPI_OFFSET(kfd_map_args, gpu_count, 16);
UAPI_OFFSET(kfd_map_args, done, 20);

struct kfd_available_args {
	uint64_t bytes;
	uint32_t gpu_id;
	uint32_t pad;
};
UAPI_SIZE(kfd_available_args, 16);
UAPI_OFFSET(kfd_available_args, bytes, 0);
UAPI_OFFSET(kfd_available_args, gpu_id, 8);
UAPI_OFFSET(kfd_available_args, pad, 12);

struct kfd_export_dmabuf_args {
	uint64_t handle;
	uint32_t flags; /* O_CLOEXEC */
	uint32_t fd;	/* out */
};
UAPI_SIZE(kfd_export_dmabuf_args, 16);
UAPI_OFFSET(kfd_export_dmabuf_args, handle, 0);
UAPI_OFFSET(kfd_export_dmabuf_args, flags, 8);
UAPI_OFFSET(kfd_export_dmabuf_args, fd, 12);

struct kfd_svm_attribute {
	uint32_t type;
	uint32_t value;
};
UAPI_SIZE(kfd_svm_attribute, 8);
UAPI_OFFSET(kfd_svm_attribute, type, 0);
UAPI_OFFSET(kfd_svm_attribute, value, 4);

struct kfd_svm_args {
	uint64_t start;
	uint64_t size;
	uint32_t op;
	uint32_t attribute_count; /* they follow, and count towards the size in the request */
};
UAPI_SIZE(kfd_svm_args, 24);
UAPI_OFFSET(kfd_svm_args, start, 0);
UAPI_OFFSET(kfd_svm_args, size, 8);
UAPI_OFFSET(kfd_svm_args, op, 16);
UAPI_OFFSET(kfd_svm_args, attribute_count, 20);

struct kfd_xnack_args {
	int32_t enabled; /* negative asks */
};
UAPI_SIZE(kfd_xnack_args, 4);
UAPI_OFFSET(kfd_xnack_args, enabled, 0);

#define KFD_IOC_SET_MEMORY_POLICY _IOW(KFD_IOC_TYPE, 0x04, struct kfd_memory_policy_args)
#define KFD_IOC_SET_SCRATCH_BACKING_VA _IOWR(KFD_IOC_TYPE, 0x11, struct kfd_scratch_args)
#define KFD_IOC_GET_TILE_CONFIG _IOWR(KFD_IOC_TYPE, 0x12, struct kfd_tile_config_args)
#define KFD_IOC_GET_APERTURES _IOWR(KFD_IOC_TYPE, 0x14, struct kfd_apertures_args)
#define KFD_IOC_ACQUIRE_VM _IOW(KFD_IOC_TYPE, 0x15, struct kfd_acquire_vm_args)
#define KFD_IOC_ALLOC_MEMORY _IOWR(KFD_IOC_TYPE, 0x16, struct kfd_alloc_args)
#define KFD_IOC_FREE_MEMORY _IOW(KFD_IOC_TYPE, 0x17, struct kfd_free_args)
#define KFD_IOC_MAP_MEMORY _IOWR(KFD_IOC_TYPE, 0x18, struct kfd_map_args)
#define KFD_IOC_UNMAP_MEMORY _IOWR(KFD_IOC_TYPE, 0x19, struct kfd_map_args)
#define KFD_IOC_SVM _IOWR(KFD_IOC_TYPE, 0x20, struct kfd_svm_args)
#define KFD_IOC_SET_XNACK_MODE _IOWR(KFD_IOC_TYPE, 0x21, struct kfd_xnack_args)
#define KFD_IOC_AVAILABLE_MEMORY _IOWR(KFD_IOC_TYPE, 0x23, struct kfd_available_args)
#define KFD_IOC_EXPORT_DMABUF _IOWR(KFD_IOC_TYPE, 0x24, struct kfd_export_dmabuf_args)
