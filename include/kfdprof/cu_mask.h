/* SPDX-License-Identifier: MIT */
/*
 * Which CUs exist, and which of them a queue may use. The two are numbered differently: a CU map
 * is physical, with holes where CUs are harvested, while a queue mask has no holes and is
 * interleaved over XCCs, shader engines (SEs) and shader arrays (SAs).
 */
#ifndef KFDPROF_CU_MASK_H
#define KFDPROF_CU_MASK_H

#include <kfdprof/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

enum kfdprof_cu_source {
	KFDPROF_CU_SOURCE_CU_BITMAP = 1, /* the render node's per-XCC query */
	KFDPROF_CU_SOURCE_DEV_INFO,	 /* the render node's device information */
	KFDPROF_CU_SOURCE_SYSFS_CACHES,	 /* the topology's first-level cache entries */
};

#define KFDPROF_MAX_ARRAYS 128

/** The active CUs of one GPU node. */
struct kfdprof_cu_map {
	enum kfdprof_cu_source source;
	bool complete; /* every array is known, and the CUs add up to cu_count */
	uint32_t target;
	uint32_t xcc_count;
	uint32_t se_per_xcc;
	uint32_t sa_per_se;
	uint32_t cu_per_sa;
	uint32_t cu_count; /* as the topology states it */
	/* Both are indexed by kfdprof_cu_array(). An array that is not known reads as 0. */
	uint32_t active[KFDPROF_MAX_ARRAYS];
	bool known[KFDPROF_MAX_ARRAYS];
};

static inline uint32_t kfdprof_cu_array(const struct kfdprof_cu_map *map, uint32_t xcc, uint32_t se,
					uint32_t sa)
{
	return (xcc * map->se_per_xcc + se) * map->sa_per_se + sa;
}

/** A physical CU. @se counts within the XCC. */
struct kfdprof_cu {
	uint32_t xcc, se, sa, cu;
};

#define KFDPROF_QUEUE_MASK_BITS 1024

/** A mask as SET_CU_MASK and HSA take it. Bit n is words[n / 32] >> n % 32. */
struct kfdprof_queue_mask {
	uint32_t words[KFDPROF_QUEUE_MASK_BITS / 32];
};

/** kfdprof_cu_source_name() - "cu_bitmap", "dev_info" or "sysfs_caches" */
const char *kfdprof_cu_source_name(enum kfdprof_cu_source source);

/**
 * kfdprof_cu_map() - the active CUs, by the best route that is right for this GPU
 * @out: lives as long as the GPU. Check its `complete`.
 *
 * Return: 0; -ENODATA if no route gives any array.
 */
int kfdprof_cu_map(struct kfdprof_gpu *gpu, const struct kfdprof_cu_map **out,
		   struct kfdprof_error *error);

/** kfdprof_cu_map_read() - the same, read afresh, and only from @source unless that is 0 */
int kfdprof_cu_map_read(const struct kfdprof_gpu *gpu, enum kfdprof_cu_source source,
			struct kfdprof_cu_map *map, struct kfdprof_error *error);

/**
 * kfdprof_cu_to_bit() - the queue-mask bit that controls a CU
 *
 * Return: the bit; -ENOENT if the CU is harvested or outside the GPU; -ERANGE if the kernel never
 * reaches its bit, as happens when XCCs differ in size; -ENODATA if its XCC is not known.
 */
int kfdprof_cu_to_bit(const struct kfdprof_cu_map *map, struct kfdprof_cu cu);

/** kfdprof_bit_to_cu() - the reverse. Return: 0; -ENOENT if @bit controls no CU; -ENODATA. */
int kfdprof_bit_to_cu(const struct kfdprof_cu_map *map, uint32_t bit, struct kfdprof_cu *out);

/** kfdprof_queue_mask_to_cus() - @allowed becomes @map less the CUs that @mask switches off */
void kfdprof_queue_mask_to_cus(const struct kfdprof_cu_map *map,
			       const struct kfdprof_queue_mask *mask,
			       struct kfdprof_cu_map *allowed);

/**
 * kfdprof_queue_mask_from_cus() - the mask that enables @cus and, where CUs pair, their partners
 *
 * Return: 0, or the error of kfdprof_cu_to_bit().
 */
int kfdprof_queue_mask_from_cus(const struct kfdprof_cu_map *map, const struct kfdprof_cu *cus,
				size_t count, struct kfdprof_queue_mask *mask,
				struct kfdprof_error *error);

/**
 * kfdprof_queue_mask_check() - refuse a mask that the kernel would refuse, or that hangs a queue
 *
 * Return: 0; -EINVAL if it splits a WGP or enables none of the GPU's CUs.
 */
int kfdprof_queue_mask_check(const struct kfdprof_gpu *gpu, const struct kfdprof_queue_mask *mask,
			     struct kfdprof_error *error);

/**
 * kfdprof_queue_mask_set() - check a mask and apply it to one of this process's queues
 * @queue_id: KFD's id for the queue, not HSA's
 *
 * Return: 0; -EINVAL; -ENOENT if there is no such queue; -EBUSY if a debugger owns its mask.
 */
int kfdprof_queue_mask_set(struct kfdprof_gpu *gpu, uint32_t queue_id,
			   const struct kfdprof_queue_mask *mask, struct kfdprof_error *error);

/**
 * kfdprof_hsa_cu_mask_parse() - the mask that a value of HSA_CU_MASK gives one GPU
 * @gpu_index: the GPU's position among ROCr's GPUs, after ROCR_VISIBLE_DEVICES
 * @gpu_count: how many GPUs ROCr has
 * @max_cu_count: the CU count of the largest of them
 * @mask: what ROCr makes of @text, all ones for a GPU that is not listed. Set even on failure.
 *
 * Return: 0; -EINVAL, naming the fault, if ROCr would silently drop a set and all after it.
 */
int kfdprof_hsa_cu_mask_parse(const char *text, uint32_t gpu_index, uint32_t gpu_count,
			      uint32_t max_cu_count, struct kfdprof_queue_mask *mask,
			      struct kfdprof_error *error);

#ifdef __cplusplus
}
#endif
#endif
