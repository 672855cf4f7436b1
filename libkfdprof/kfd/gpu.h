/* SPDX-License-Identifier: MIT */
/* The inside of a handle and of its GPUs. */
#pragma once

#include <kfdprof/cu_mask.h>

#include "common/api.h"
#include "libkfdprof/gfx/traits.h"
#include "libkfdprof/kfd/sysfs.h"

#define KP_PCI_DEVICES "/sys/bus/pci/devices"

/* In the order in which a handle drops them: the lock last of those that keep PTL off. */
enum kp_hold_kind {
	KP_HOLD_PTL,
	KP_HOLD_LOCK,
	KP_HOLD_POWER,
	KP_HOLD_TURN,
	KP_HOLD_KINDS,
};

struct kfdprof_gpu {
	struct kfdprof *handle;
	struct kfdprof_gpu_info info;
	const struct kp_traits *traits;
	uint32_t card_location; /* location_id without the partition */
	char *property_text;	/* what the properties point into */
	struct kp_property *properties;
	size_t property_count;
	_Atomic(struct kfdprof_cu_map *) cu_map; /* read on first use */

	/* The references taken through this GPU. Under the process lock. */
	uint32_t refs[KP_HOLD_KINDS];
	uint64_t refs_epoch;
};

struct kfdprof {
	char *topology_dir;
	bool captured;
	uint32_t cu_bitmap_query;
	struct kfdprof_gpu *gpus;
	size_t gpu_count, gpu_capacity;
	struct kfdprof_skipped_node *skipped;
	size_t skipped_count, skipped_capacity;
};

/* Fills in the GPUs and skipped nodes from the topology folder. */
int kp_topology_read(struct kfdprof *handle, struct kfdprof_error *error);
void kp_topology_free(struct kfdprof *handle);

/* Refuses a GPU of a captured topology, with -ENODEV. */
int kp_gpu_require_live(const struct kfdprof_gpu *gpu, struct kfdprof_error *error);

/* Reads a file of the card's PCI device, as kp_sysfs_read() does. */
int kp_gpu_read_pci(const struct kfdprof_gpu *gpu, const char *file, char *text, size_t size);

/* Return: a descriptor; -ENODEV if the node is missing; -EACCES; -EPERM from the device cgroup. */
int kp_gpu_open_render_node(const struct kfdprof_gpu *gpu, struct kfdprof_error *error);
