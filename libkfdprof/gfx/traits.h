/* SPDX-License-Identifier: MIT */
/* What the driver-facing code needs to know about each generation. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "libkfdprof/gfx/generation.h"

/* Which queues the device lock switches counting on in. */
enum kp_lock_reach {
	KP_LOCK_REACHES_ALL_QUEUES,
	KP_LOCK_REACHES_NEW_QUEUES,
	KP_LOCK_REACHES_NO_QUEUE,
};

#define KP_PCS_VERSION(major, minor) ((major) << 16 | (minor))

struct kp_traits {
	/* 2 where CUs pair into WGPs: in queue masks, in harvesting and as trace targets. */
	uint8_t cus_per_unit;
	/* The kernel's 4x4 CU table moves SEs 4 and up this many columns to the right. */
	uint8_t fold_stride;
	bool single_die;   /* never partitioned */
	bool gates_clocks; /* counters and traces need a stable power state */
	bool dispatch_log;
	enum kp_lock_reach lock_reach;
	uint32_t counter_min_mec; /* counting can reset a GPU with older firmware */
	/* The driver's PC sampling version from which a method is sound; 0 if none is known. */
	uint32_t host_trap_since;
	uint32_t stochastic_since;
};

const struct kp_traits *kp_traits_of(uint32_t target);

/* The oldest firmware that AMD's guide allows PC sampling on. Published for few products. */
struct kp_sampling_firmware {
	uint32_t host_trap_min_sos;
	uint32_t stochastic_min_mec;
};

const struct kp_sampling_firmware *kp_sampling_firmware_of(uint16_t pci_device_id);

bool kp_is_virtual_function_id(uint16_t pci_device_id);
