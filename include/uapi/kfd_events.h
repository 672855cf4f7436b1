/* SPDX-License-Identifier: MIT */
/*
 * /dev/kfd: events and clocks.
 * Layouts follow include/uapi/linux/kfd_ioctl.h of Linux 7.3, for 64-bit little-endian machines.
 */
#pragma once

#include <uapi/kfd.h>

#define KFD_SIGNAL_EVENT_LIMIT 4096
#define KFD_WAIT_FOREVER UINT32_MAX

enum kfd_event_type {
	KFD_EVENT_SIGNAL = 0,
	KFD_EVENT_HW_EXCEPTION = 3,
	KFD_EVENT_DEBUG = 5,
	KFD_EVENT_MEMORY = 8,
};

enum kfd_wait_result {
	KFD_WAIT_COMPLETE,
	KFD_WAIT_TIMEOUT,
	KFD_WAIT_FAIL,
};

struct kfd_create_event_args {
	uint64_t page_offset; /* in: the handle of an event page, once, out: for mmap */
	uint32_t trigger_data;
	uint32_t type;
	uint32_t auto_reset;
	uint32_t node;
	uint32_t event_id; /* out */
	uint32_t slot;	   /* out */
};
UAPI_SIZE(kfd_create_event_args, 32);
UAPI_OFFSET(kfd_create_event_args, page_offset, 0);
UAPI_OFFSET(kfd_create_event_args, trigger_data, 8);
UAPI_OFFSET(kfd_create_event_args, type, 12);
UAPI_OFFSET(kfd_create_event_args, auto_reset, 16);
UAPI_OFFSET(kfd_create_event_args, node, 20);
UAPI_OFFSET(kfd_create_event_args, event_id, 24);
UAPI_OFFSET(kfd_create_event_args, slot, 28);

struct kfd_event_args {
	uint32_t event_id;
	uint32_t pad;
};
UAPI_SIZE(kfd_event_args, 8);
UAPI_OFFSET(kfd_event_args, event_id, 0);
UAPI_OFFSET(kfd_event_args, pad, 4);

struct kfd_memory_exception {
	uint32_t not_present;
	uint32_t read_only;
	uint32_t no_execute;
	uint32_t imprecise;
	uint64_t address;
	uint32_t gpu_id;
	uint32_t ras_error;
};
UAPI_SIZE(kfd_memory_exception, 32);
UAPI_OFFSET(kfd_memory_exception, not_present, 0);
UAPI_OFFSET(kfd_memory_exception, read_only, 4);
UAPI_OFFSET(kfd_memory_exception, no_execute, 8);
UAPI_OFFSET(kfd_memory_exception, imprecise, 12);
UAPI_OFFSET(kfd_memory_exception, address, 16);
UAPI_OFFSET(kfd_memory_exception, gpu_id, 24);
UAPI_OFFSET(kfd_memory_exception, ras_error, 28);

struct kfd_hw_exception {
	uint32_t reset_type;
	uint32_t reset_cause;
	uint32_t memory_lost;
	uint32_t gpu_id;
};
UAPI_SIZE(kfd_hw_exception, 16);
UAPI_OFFSET(kfd_hw_exception, reset_type, 0);
UAPI_OFFSET(kfd_hw_exception, reset_cause, 4);
UAPI_OFFSET(kfd_hw_exception, memory_lost, 8);
UAPI_OFFSET(kfd_hw_exception, gpu_id, 12);

union kfd_event_detail {
	struct kfd_memory_exception memory;
	struct kfd_hw_exception hw;
	uint64_t age; /* of a signal event, in and out; 0 to do without */
};

struct kfd_event_data {
	union kfd_event_detail detail;
	uint64_t extension;
	uint32_t event_id;
	uint32_t pad;
};
UAPI_SIZE(kfd_event_data, 48);
UAPI_OFFSET(kfd_event_data, detail, 0);
UAPI_OFFSET(kfd_event_data, extension, 32);
UAPI_OFFSET(kfd_event_data, event_id, 40);
UAPI_OFFSET(kfd_event_data, pad, 44);

struct kfd_wait_args {
	uint64_t events_address; /* of an array of struct kfd_event_data */
	uint32_t event_count;
	uint32_t wait_for_all;
	uint32_t timeout_ms;
	uint32_t result;
};
UAPI_SIZE(kfd_wait_args, 24);
UAPI_OFFSET(kfd_wait_args, events_address, 0);
UAPI_OFFSET(kfd_wait_args, event_count, 8);
UAPI_OFFSET(kfd_wait_args, wait_for_all, 12);
UAPI_OFFSET(kfd_wait_args, timeout_ms, 16);
UAPI_OFFSET(kfd_wait_args, result, 20);

struct kfd_clock_args {
	uint64_t gpu_ticks;
	uint64_t cpu_ns;
	uint64_t system_ticks;
	uint64_t system_hz;
	uint32_t gpu_id;
	uint32_t pad;
};
UAPI_SIZE(kfd_clock_args, 40);
UAPI_OFFSET(kfd_clock_args, gpu_ticks, 0);
UAPI_OFFSET(kfd_clock_args, cpu_ns, 8);
UAPI_OFFSET(kfd_clock_args, system_ticks, 16);
UAPI_OFFSET(kfd_clock_args, system_hz, 24);
UAPI_OFFSET(kfd_clock_args, gpu_id, 32);
UAPI_OFFSET(kfd_clock_args, pad, 36);

#define KFD_IOC_GET_CLOCK_COUNTERS _IOWR(KFD_IOC_TYPE, 0x05, struct kfd_clock_args)
#define KFD_IOC_CREATE_EVENT _IOWR(KFD_IOC_TYPE, 0x08, struct kfd_create_event_args)
#define KFD_IOC_DESTROY_EVENT _IOW(KFD_IOC_TYPE, 0x09, struct kfd_event_args)
#define KFD_IOC_SET_EVENT _IOW(KFD_IOC_TYPE, 0x0a, struct kfd_event_args)
#define KFD_IOC_RESET_EVENT _IOW(KFD_IOC_TYPE, 0x0b, struct kfd_event_args)
#define KFD_IOC_WAIT_EVENTS _IOWR(KFD_IOC_TYPE, 0x0c, struct kfd_wait_args)
