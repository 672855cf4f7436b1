// SPDX-License-Identifier: MIT
/*
 * Queue masks. The kernel deals the mask's bits out to the XCCs in turn. Within an XCC it goes
 * round the SEs of array 0, then of array 1, giving each its next active CU (or pair of CUs) and
 * passing over arrays that have run out. It stops at the node's CU count.
 */
#include "libkfdprof/kfd/cu_routes.h"
#include "libkfdprof/kfd/process.h"

#define MAX_CUS_PER_ARRAY 16 /* the width of an array in the queue's registers */

static bool has_bit(const struct kfdprof_queue_mask *mask, uint32_t bit)
{
	return mask->words[bit / 32] >> bit % 32 & 1;
}

static uint32_t usable_bits(uint32_t cu_count)
{
	return MIN(cu_count, KFDPROF_QUEUE_MASK_BITS);
}

static bool xcc_is_known(const struct kfdprof_cu_map *map, uint32_t xcc)
{
	return !memchr(&map->known[kfdprof_cu_array(map, xcc, 0, 0)], false,
		       map->se_per_xcc * map->sa_per_se);
}

/* How many turns the XCC's arrays take before the array of @cu has its turn number @round. */
static uint32_t turns_before(const struct kfdprof_cu_map *map, struct kfdprof_cu cu, uint32_t round,
			     uint32_t unit)
{
	uint32_t turns = 0;

	for (uint32_t sa = 0; sa < map->sa_per_se; sa++) {
		for (uint32_t se = 0; se < map->se_per_xcc; se++) {
			uint32_t active = map->active[kfdprof_cu_array(map, cu.xcc, se, sa)];
			bool goes_first = sa < cu.sa || (sa == cu.sa && se < cu.se);

			turns += MIN(DIV_ROUND_UP(__builtin_popcount(active), unit),
				     round + goes_first);
		}
	}
	return turns;
}

int kfdprof_cu_to_bit(const struct kfdprof_cu_map *map, struct kfdprof_cu cu)
{
	uint32_t unit = kp_traits_of(map->target)->cus_per_unit, active, rank, bit;

	if (cu.xcc >= map->xcc_count || cu.se >= map->se_per_xcc || cu.sa >= map->sa_per_se ||
	    cu.cu >= map->cu_per_sa)
		return -ENOENT;
	if (!xcc_is_known(map, cu.xcc))
		return -ENODATA;
	active = map->active[kfdprof_cu_array(map, cu.xcc, cu.se, cu.sa)];
	if (!(active & BIT(cu.cu)))
		return -ENOENT;
	rank = __builtin_popcount(active & low_bits(cu.cu));
	bit = cu.xcc + turns_before(map, cu, rank / unit, unit) * unit * map->xcc_count +
	      rank % unit;
	return rank < MAX_CUS_PER_ARRAY && bit < usable_bits(map->cu_count) ? (int)bit : -ERANGE;
}

static struct kfdprof_cu cu_of(const struct kfdprof_cu_map *map, uint32_t array, uint32_t cu)
{
	return (struct kfdprof_cu){
		.xcc = array / map->sa_per_se / map->se_per_xcc,
		.se = array / map->sa_per_se % map->se_per_xcc,
		.sa = array % map->sa_per_se,
		.cu = cu,
	};
}

int kfdprof_bit_to_cu(const struct kfdprof_cu_map *map, uint32_t bit, struct kfdprof_cu *out)
{
	uint32_t xcc = bit % map->xcc_count;

	if (bit >= usable_bits(map->cu_count))
		return -ENOENT;
	if (!xcc_is_known(map, xcc))
		return -ENODATA;
	for (uint32_t array = kfdprof_cu_array(map, xcc, 0, 0);
	     array < kfdprof_cu_array(map, xcc + 1, 0, 0); array++) {
		for_each_set_bit(cu, map->active[array]) {
			if (kfdprof_cu_to_bit(map, cu_of(map, array, cu)) == (int)bit) {
				*out = cu_of(map, array, cu);
				return 0;
			}
		}
	}
	return -ENOENT;
}

void kfdprof_queue_mask_to_cus(const struct kfdprof_cu_map *map,
			       const struct kfdprof_queue_mask *mask,
			       struct kfdprof_cu_map *allowed)
{
	struct kfdprof_cu_map result = *map;

	for (uint32_t array = 0; array < kp_array_count(map); array++) {
		result.known[array] = xcc_is_known(map, cu_of(map, array, 0).xcc);
		for_each_set_bit(cu, map->active[array]) {
			int bit = kfdprof_cu_to_bit(map, cu_of(map, array, cu));

			if (bit < 0 || !has_bit(mask, bit))
				result.active[array] &= ~BIT(cu);
		}
	}
	*allowed = result;
}

int kfdprof_queue_mask_from_cus(const struct kfdprof_cu_map *map, const struct kfdprof_cu *cus,
				size_t count, struct kfdprof_queue_mask *mask,
				struct kfdprof_error *error)
{
	uint32_t unit = kp_traits_of(map->target)->cus_per_unit;
	struct kfdprof_queue_mask result = {};

	for (const struct kfdprof_cu *cu = cus; cu < cus + count; cu++) {
		int bit = kfdprof_cu_to_bit(map, *cu);

		if (bit < 0)
			return failure(error, bit, "CU %u of XCC %u, SE %u, array %u %s", cu->cu,
				       cu->xcc, cu->se, cu->sa,
				       bit == -ENOENT ? "is not active"
				       : bit == -ERANGE
					       ? "is beyond the reach of any queue mask"
					       : "has no known bit: the CU map is incomplete");
		result.words[bit / 32] |= low_bits(unit) << (bit - bit % unit) % 32;
	}
	*mask = result;
	return 0;
}

int kfdprof_queue_mask_check(const struct kfdprof_gpu *gpu, const struct kfdprof_queue_mask *mask,
			     struct kfdprof_error *error)
{
	bool paired = gpu->traits->cus_per_unit == 2, any = false;

	for (uint32_t bit = 0; bit < usable_bits(gpu->info.cu_count); bit++) {
		any |= has_bit(mask, bit);
		if (paired && has_bit(mask, bit) != has_bit(mask, bit ^ 1))
			return failure(error, -EINVAL,
				       "mask bits %u and %u are one WGP on %s and must be equal",
				       bit, bit ^ 1, gpu->info.target_name);
	}
	if (!any)
		return failure(
			error, -EINVAL,
			"the mask enables none of the GPU's %u CUs, which would hang the queue",
			gpu->info.cu_count);
	return 0;
}

int kfdprof_queue_mask_set(struct kfdprof_gpu *gpu, uint32_t queue_id,
			   const struct kfdprof_queue_mask *mask, struct kfdprof_error *error)
{
	uint32_t bits = usable_bits(gpu->info.cu_count);
	struct kfdprof_queue_mask trimmed = *mask;
	struct kfd_cu_mask_args args = {
		.queue_id = queue_id,
		.bit_count = ROUND_UP(bits, 32),
		.mask_address = (uintptr_t)&trimmed,
	};
	const struct kp_driver *driver;
	int err = kfdprof_queue_mask_check(gpu, mask, error)
			  ?: kp_process_driver(gpu, &driver, error);

	if (err)
		return err;
	/* The kernel wants pairs even in bits that control no CU. */
	if (bits % 32)
		trimmed.words[bits / 32] &= low_bits(bits % 32);
	err = kp_driver_call(driver, KFD_IOC_SET_CU_MASK, &args);
	switch (-err) {
	case 0:
		return 0;
	case EFAULT:
		return failure(error, -ENOENT, "this process has no queue %u", queue_id);
	case EBUSY:
		return failure(error, err, "a debugger controls the CU mask of queue %u", queue_id);
	case EINVAL:
		return failure(
			error, err,
			"the driver refused the mask; up to Linux 7.3 it wants bits in equal pairs on everything after gfx9");
	default:
		return failure(error, err, "cannot set the CU mask of queue %u: %s", queue_id,
			       strerror(-err));
	}
}
