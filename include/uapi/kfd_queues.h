/* SPDX-License-Identifier: MIT */
/*
 * /dev/kfd: user-mode queues and the trap handler.
 * Layouts follow include/uapi/linux/kfd_ioctl.h of Linux 7.3, for 64-bit little-endian machines.
 */
#pragma once

#include <uapi/kfd.h>

#define KFD_MIN_RING_SIZE 1024
#define KFD_MAX_QUEUE_PERCENTAGE 100
#define KFD_MAX_QUEUE_PRIORITY 15
#define KFD_DOORBELL_COUNT 1024 /* of 8 bytes, for each process and GPU */
#define KFD_RUNTIME_ENABLE 0x1

enum kfd_queue_type {
	KFD_QUEUE_PM4,
	KFD_QUEUE_SDMA,
	KFD_QUEUE_AQL,
	KFD_QUEUE_SDMA_XGMI,
	KFD_QUEUE_SDMA_BY_ENGINE,
};

/* Exception n is reported as bit n - 1. */
enum kfd_queue_exception {
	KFD_EXCEPTION_DIMENSIONS = 16,
	KFD_EXCEPTION_LDS_SIZE = 17,
	KFD_EXCEPTION_CODE = 18,
	KFD_EXCEPTION_PACKET = 20,
	KFD_EXCEPTION_WORKGROUP_SIZE = 21,
	KFD_EXCEPTION_VENDOR_PACKET = 23,
};

struct kfd_create_queue_args {
	uint64_t ring_address;
	uint64_t write_pointer_address;
	uint64_t read_pointer_address;
	uint64_t doorbell_offset; /* out */
	uint32_t ring_size;
	uint32_t gpu_id;
	uint32_t type;
	uint32_t percentage; /* in 7:0, and the XCC of a PM4 queue in 15:8 */
	uint32_t priority;
	uint32_t queue_id; /* out */
	uint64_t eop_address;
	uint64_t eop_size;
	uint64_t save_area_address;
	uint32_t save_area_size; /* for each XCC */
	uint32_t control_stack_size;
	uint32_t sdma_engine;
	uint32_t metadata_ring_size;
};
UAPI_SIZE(kfd_create_queue_args, 96);
UAPI_OFFSET(kfd_create_queue_args, ring_address, 0);
UAPI_OFFSET(kfd_create_queue_args, write_pointer_address, 8);
UAPI_OFFSET(kfd_create_queue_args, read_pointer_address, 16);
UAPI_OFFSET(kfd_create_queue_args, doorbell_offset, 24);
UAPI_OFFSET(kfd_create_queue_args, ring_size, 32);
UAPI_OFFSET(kfd_create_queue_args, gpu_id, 36);
UAPI_OFFSET(kfd_create_queue_args, type, 40);
UAPI_OFFSET(kfd_create_queue_args, percentage, 44);
UAPI_OFFSET(kfd_create_queue_args, priority, 48);
UAPI_OFFSET(kfd_create_queue_args, queue_id, 52);
UAPI_OFFSET(kfd_create_queue_args, eop_address, 56);
UAPI_OFFSET(kfd_create_queue_args, eop_size, 64);
UAPI_OFFSET(kfd_create_queue_args, save_area_address, 72);
UAPI_OFFSET(kfd_create_queue_args, save_area_size, 80);
UAPI_OFFSET(kfd_create_queue_args, control_stack_size, 84);
UAPI_OFFSET(kfd_create_queue_args, sdma_engine, 88);
UAPI_OFFSET(kfd_create_queue_args, metadata_ring_size, 92);

struct kfd_destroy_queue_args {
	uint32_t queue_id;
	uint32_t pad;
};
UAPI_SIZE(kfd_destroy_queue_args, 8);
UAPI_OFFSET(kfd_destroy_queue_args, queue_id, 0);
UAPI_OFFSET(kfd_destroy_queue_args, pad, 4);

struct kfd_update_queue_args {
	uint64_t ring_address;
	uint32_t queue_id;
	uint32_t ring_size;
	uint32_t percentage;
	uint32_t priority;
};
UAPI_SIZE(kfd_update_queue_args, 24);
UAPI_OFFSET(kfd_update_queue_args, ring_address, 0);
UAPI_OFFSET(kfd_update_queue_args, queue_id, 8);
UAPI_OFFSET(kfd_update_queue_args, ring_size, 12);
UAPI_OFFSET(kfd_update_queue_args, percentage, 16);
UAPI_OFFSET(kfd_update_queue_args, priority, 20);

struct kfd_queue_gws_args {
	uint32_t queue_id;
	uint32_t count;
	uint32_t first; /* out */
	uint32_t pad;
};
UAPI_SIZE(kfd_queue_gws_args, 16);
UAPI_OFFSET(kfd_queue_gws_args, queue_id, 0);
UAPI_OFFSET(kfd_queue_gws_args, count, 4);
UAPI_OFFSET(kfd_queue_gws_args, first, 8);
UAPI_OFFSET(kfd_queue_gws_args, pad, 12);

struct kfd_save_area_header {
	uint32_t control_stack_offset;
	uint32_t control_stack_size;
	uint32_t wave_state_offset;
	uint32_t wave_state_size;
	uint32_t debug_offset;
	uint32_t debug_size;
	uint64_t error_address; /* where exceptions of the queue are reported */
	uint32_t error_event_id;
	uint32_t reserved;
};
UAPI_SIZE(kfd_save_area_header, 40);
UAPI_OFFSET(kfd_save_area_header, control_stack_offset, 0);
UAPI_OFFSET(kfd_save_area_header, control_stack_size, 4);
UAPI_OFFSET(kfd_save_area_header, wave_state_offset, 8);
UAPI_OFFSET(kfd_save_area_header, wave_state_size, 12);
UAPI_OFFSET(kfd_save_area_header, debug_offset, 16);
UAPI_OFFSET(kfd_save_area_header, debug_size, 20);
UAPI_OFFSET(kfd_save_area_header, error_address, 24);
UAPI_OFFSET(kfd_save_area_header, error_event_id, 32);
UAPI_OFFSET(kfd_save_area_header, reserved, 36);

struct kfd_trap_handler_args {
	uint64_t code_address;
	uint64_t memory_address;
	uint32_t gpu_id;
	uint32_t pad;
};
UAPI_SIZE(kfd_trap_handler_args, 24);
UAPI_OFFSET(kfd_trap_handler_args, code_address, 0);
UAPI_OFFSET(kfd_trap_handler_args, memory_address, 8);
UAPI_OFFSET(kfd_trap_handler_args, gpu_id, 16);
UAPI_OFFSET(kfd_trap_handler_args, pad, 20);

struct kfd_runtime_args {
	uint64_t debug_address;
	uint32_t mode;
	uint32_t capabilities;
};
UAPI_SIZE(kfd_runtime_args, 16);
UAPI_OFFSET(kfd_runtime_args, debug_address, 0);
UAPI_OFFSET(kfd_runtime_args, mode, 8);
UAPI_OFFSET(kfd_runtime_args, capabilities, 12);

#define KFD_IOC_CREATE_QUEUE _IOWR(KFD_IOC_TYPE, 0x02, struct kfd_create_queue_args)
#define KFD_IOC_DESTROY_QUEUE _IOWR(KFD_IOC_TYPE, 0x03, struct kfd_destroy_queue_args)
#define KFD_IOC_UPDATE_QUEUE _IOW(KFD_IOC_TYPE, 0x07, struct kfd_update_queue_args)
#define KFD_IOC_SET_TRAP_HANDLER _IOW(KFD_IOC_TYPE, 0x13, struct kfd_trap_handler_args)
#define KFD_IOC_ALLOC_QUEUE_GWS _IOWR(KFD_IOC_TYPE, 0x1e, struct kfd_queue_gws_args)
#define KFD_IOC_RUNTIME_ENABLE _IOWR(KFD_IOC_TYPE, 0x25, struct kfd_runtime_args)
