/* SPDX-License-Identifier: MIT */
/*
 * The machine's GPUs. Nothing here opens /dev/kfd or a render node.
 *
 * A handle and its GPUs may be used from any number of threads, and a process may have any number
 * of handles. After fork() the child may go on using a handle, but holds nothing of its parent's.
 */
#ifndef KFDPROF_GPU_H
#define KFDPROF_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <kfdprof/error.h>
#include <kfdprof/target.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kfdprof;
struct kfdprof_gpu;

struct kfdprof_open_opts {
	size_t size; /* sizeof(*opts) */
	/* A captured topology folder to read instead of sysfs. No device is then ever touched. */
	const char *topology_dir;
	/* The number of the render node's CU bitmap query, which is not settled; 0 picks 0x25. */
	uint32_t cu_bitmap_query;
};

/** One KFD node that is a GPU or a partition of one. Owned by the library; grows at the end. */
struct kfdprof_gpu_info {
	uint32_t node;	       /* the kernel's node number */
	uint32_t gpu_id;       /* 0 if a capture lacks it */
	uint32_t render_minor; /* 0 if unknown */
	uint32_t target;       /* 0 if unknown */
	char target_name[KFDPROF_TARGET_NAME_SIZE];
	char pci[20]; /* the card's address, "0000:05:00.0"; empty if unknown */
	uint32_t pci_domain;
	uint32_t location_id; /* as KFD and HSA give it: the partition is in the low bits */
	uint16_t vendor_id;
	uint16_t device_id;
	uint32_t card;		  /* counts physical devices from 0; partitions share it */
	uint32_t partition;	  /* within the card */
	uint32_t partition_count; /* visible nodes of the card */
	/* Geometry; each is 0 if unknown. */
	uint32_t xcc_count;
	uint32_t se_per_xcc;
	uint32_t sa_per_se;
	uint32_t cu_per_sa; /* physical slots, harvested ones included */
	uint32_t cu_count;  /* active CUs of the whole node */
	uint32_t simd_per_cu;
	uint32_t wave_size;
	uint32_t mec_firmware; /* 0 if unknown */
};

/** kfdprof_version() - the library's version, such as "0.1.0" */
const char *kfdprof_version(void);

/**
 * kfdprof_open() - list the GPUs
 * @opts: NULL for this machine; not kept after the call
 * @out: release with kfdprof_close()
 *
 * Return: 0, even with no GPU; -ENODEV if there is no KFD topology; otherwise a negative errno.
 */
int kfdprof_open(const struct kfdprof_open_opts *opts, struct kfdprof **out,
		 struct kfdprof_error *error);

/**
 * kfdprof_close() - release a handle, its GPUs, and every hold still taken through them
 *
 * Objects made from its GPUs must be destroyed first. NULL is harmless.
 */
void kfdprof_close(struct kfdprof *handle);

/** kfdprof_topology_dir() - the folder that @handle was read from */
const char *kfdprof_topology_dir(const struct kfdprof *handle);

size_t kfdprof_gpu_count(const struct kfdprof *handle);

/** kfdprof_gpu_at() - a GPU, in node order, or NULL past the last. It lives as long as @handle. */
struct kfdprof_gpu *kfdprof_gpu_at(struct kfdprof *handle, size_t index);

/** kfdprof_gpu_by_id() - the GPU with this KFD gpu_id, or NULL */
struct kfdprof_gpu *kfdprof_gpu_by_id(struct kfdprof *handle, uint32_t gpu_id);

/**
 * kfdprof_gpu_matches() - test a GPU against what a user typed
 * @selector: node numbers or PCI addresses, separated by commas. An address may leave out the
 *	domain or the function, and selects every partition of its card.
 *
 * Return: 1 or 0; -EINVAL if @selector is malformed.
 */
int kfdprof_gpu_matches(const struct kfdprof_gpu *gpu, const char *selector,
			struct kfdprof_error *error);

/**
 * kfdprof_selector_check() - make sure that every item of a selector names some GPU
 *
 * Return: 0; -EINVAL if @selector is malformed; -ENOENT, naming the item.
 */
int kfdprof_selector_check(const struct kfdprof *handle, const char *selector,
			   struct kfdprof_error *error);

const struct kfdprof_gpu_info *kfdprof_gpu_info(const struct kfdprof_gpu *gpu);

/** kfdprof_gpu_property() - any topology property by name. Return: 0, -ENOENT or -EINVAL. */
int kfdprof_gpu_property(const struct kfdprof_gpu *gpu, const char *name, uint64_t *value);

/** A node that is listed but could not be read. */
struct kfdprof_skipped_node {
	uint32_t node;
	struct kfdprof_error error; /* its code is -EPERM if the device cgroup hides the node */
};

/** kfdprof_skipped_nodes() - point @nodes at them, for the life of @handle; returns how many */
size_t kfdprof_skipped_nodes(const struct kfdprof *handle,
			     const struct kfdprof_skipped_node **nodes);

#ifdef __cplusplus
}
#endif
#endif
