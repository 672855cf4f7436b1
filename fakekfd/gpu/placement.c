// SPDX-License-Identifier: MIT
/* CU masks, and which CU gets which workgroup. */
#include "fakekfd/gpu/dispatch.h"

/* The driver's walk over a mask stops at this many CUs in an array. */
#define MASKABLE_CUS_PER_ARRAY 16

static bool mask_bit(const uint32_t *mask, unsigned int bit)
{
	return mask[bit / 32] >> bit % 32 & 1;
}

/* The two CUs of a WGP take one slot of the mask between them. */
static unsigned int cus_per_slot(const struct fk_gpu *gpu)
{
	return gpu->chip.gc >= FK_GC(10, 0, 0) && gpu->chip.gc < FK_GC(12, 1, 0) ? 2 : 1;
}

static bool breaks_pairing(const struct fk_gpu *gpu, const uint32_t *mask, uint32_t bits)
{
	if (cus_per_slot(gpu) == 1 &&
	    !(gpu->chip.gc >= FK_GC(12, 1, 0) && fk_machine()->driver.gfx1250_pairs_cus))
		return false;
	for (unsigned int bit = 0; bit < bits; bit += 2)
		if (mask_bit(mask, bit) != mask_bit(mask, bit + 1))
			return true;
	return false;
}

int fk_set_cu_mask(struct fk_call *call)
{
	const struct kfd_cu_mask_args *args = call->args;
	struct fk_queue *queue = fk_queue_by_id(args->queue_id);
	uint32_t mask[FK_CU_MASK_BITS / 32], bits = MIN(args->bit_count, FK_CU_MASK_BITS);
	const struct fk_gpu *gpu;

	fk_describe(call, "queue_id=%u bits=%u", args->queue_id, args->bit_count);
	if (!bits || args->bit_count % 32)
		return -EINVAL;
	if (fk_copy_from_user(mask, args->mask_address, bits / 8) || !queue)
		return -EFAULT;
	gpu = queue->device->gpu;
	if (fk_machine()->host.debugger && gpu->chip.gc >= FK_GC(11, 0, 0) &&
	    gpu->chip.gc <= FK_GC(11, 0, 3))
		return -EBUSY;
	if (breaks_pairing(gpu, mask, bits))
		return -EINVAL;
	if (queue->resets != fk_gpu_resets(gpu))
		return -EACCES;
	memcpy(queue->placement.mask, mask, bits / 8);
	queue->placement.mask_bits = bits;
	queue->placement.masked = queue->placement.stale = true;
	fk_engine_wake();
	return 0;
}

/* Marks an XCC's enabled CUs by their rank among the active ones of their array. */
static void apply_mask(const struct fk_gpu *gpu, const struct fk_placement *placement,
		       unsigned int xcc, fk_xcc_cus enabled)
{
	unsigned int unit = cus_per_slot(gpu), end = MIN(placement->mask_bits, gpu->cu_count);
	unsigned int bit = xcc;

	memset(enabled, placement->masked ? 0 : 0xff, sizeof(fk_xcc_cus));
	for (unsigned int rank = 0; placement->masked && rank < MASKABLE_CUS_PER_ARRAY;
	     rank += unit)
		for (unsigned int sa = 0; sa < gpu->chip.sa_per_se; sa++)
			for (unsigned int se = 0; se < gpu->chip.se_per_xcc; se++) {
				if (__builtin_popcount(gpu->active_cus[xcc][se][sa]) <= (int)rank)
					continue;
				if (bit < end && mask_bit(placement->mask, bit))
					enabled[se][sa] |= low_bits(unit) << rank;
				bit += unit * gpu->xcc_count;
			}
}

/* Turns ranks into physical CUs. */
static uint32_t keep_ranks(uint32_t active, uint32_t ranks)
{
	uint32_t kept = 0;

	for_each_set_bit(cu, active) {
		kept |= (ranks & 1) << cu;
		ranks >>= 1;
	}
	return kept;
}

/* Takes the lowest CU that is left in each array, and returns how many that made. */
static unsigned int deal_round(const struct fk_gpu *gpu, fk_xcc_cus left[], struct fk_cu *cus)
{
	unsigned int count = 0;

	for (unsigned int sa = 0; sa < gpu->chip.sa_per_se; sa++)
		for (unsigned int se = 0; se < gpu->chip.se_per_xcc; se++)
			for (unsigned int xcc = 0; xcc < gpu->xcc_count; xcc++) {
				uint32_t *array = &left[xcc][se][sa];

				if (*array)
					cus[count++] = (struct fk_cu){ xcc, se, sa,
								       __builtin_ctz(*array) };
				*array &= *array - 1;
			}
	return count;
}

static unsigned int list_cus(const struct fk_gpu *gpu, struct fk_placement *placement)
{
	fk_xcc_cus usable[FK_MAX_XCCS];
	unsigned int count = 0, dealt;

	for (unsigned int xcc = 0; xcc < gpu->xcc_count; xcc++) {
		apply_mask(gpu, placement, xcc, usable[xcc]);
		for (unsigned int se = 0; se < FK_MAX_SES; se++)
			for (unsigned int sa = 0; sa < FK_MAX_SAS; sa++)
				usable[xcc][se][sa] = keep_ranks(gpu->active_cus[xcc][se][sa],
								 usable[xcc][se][sa]);
	}
	while ((dealt = deal_round(gpu, usable, &placement->cus[count])))
		count += dealt;
	return count;
}

static unsigned int waves_of(const struct fk_dispatch *dispatch, uint64_t group,
			     unsigned int wave_size)
{
	unsigned int items = 1;

	for (unsigned int axis = 0; axis < 3; axis++) {
		uint32_t first = group % dispatch->groups[axis] * dispatch->group_size[axis];

		items *= MIN(dispatch->group_size[axis], dispatch->grid[axis] - first);
		group /= dispatch->groups[axis];
	}
	return DIV_ROUND_UP(items, wave_size);
}

unsigned int fk_dispatch_group_waves(const struct fk_dispatch *dispatch, uint64_t group)
{
	return waves_of(dispatch, group, dispatch->kernel->wave_size);
}

/* Deals @count consecutive workgroups that are as large as the @first. */
static void deal_groups(struct fk_queue *queue, uint64_t first, uint64_t count)
{
	struct fk_dispatch *dispatch = &queue->dispatch;
	uint64_t waves = waves_of(dispatch, first, queue->placement.wave_size);
	unsigned int cus = dispatch->cu_count, cu = first % cus, extra = count % cus;
	uint64_t rounds = count / cus;

	for (unsigned int i = 0; i < MIN(count, cus); i++, cu = cu + 1 < cus ? cu + 1 : 0)
		queue->placement.cu_waves[cu] += (rounds + (i < extra)) * waves;
	dispatch->wave_count += count * waves;
}

/* Deals the block of workgroups from @first that spans the axes up to @axis. */
static void deal_block(struct fk_queue *queue, uint64_t first, int axis)
{
	const struct fk_dispatch *dispatch = &queue->dispatch;
	uint64_t stride = 1, whole = dispatch->grid[axis] / dispatch->group_size[axis];
	bool even_inside = true;

	for (int inner = 0; inner < axis; inner++) {
		stride *= dispatch->groups[inner];
		even_inside &= !(dispatch->grid[inner] % dispatch->group_size[inner]);
	}
	if (even_inside) {
		deal_groups(queue, first, whole * stride);
		deal_groups(queue, first + whole * stride,
			    (dispatch->groups[axis] - whole) * stride);
		return;
	}
	for (uint64_t i = 0; i < dispatch->groups[axis]; i++)
		deal_block(queue, first + i * stride, axis - 1);
}

bool fk_place_waves(struct fk_queue *queue, const uint32_t grid[3], const uint32_t group_size[3],
		    unsigned int wave_size)
{
	static uint64_t serial;
	struct fk_placement *placement = &queue->placement;
	struct fk_dispatch *dispatch = &queue->dispatch;

	if (placement->stale) {
		dispatch->cu_count = list_cus(queue->device->gpu, placement);
		if (!dispatch->cu_count)
			fk_warn("queue %u has no CU in its mask, so it hangs", queue->id);
		placement->wave_size = 0;
		placement->stale = false;
	}
	if (!dispatch->cu_count)
		return false;
	if (wave_size == placement->wave_size &&
	    !memcmp(grid, dispatch->grid, sizeof(dispatch->grid)) &&
	    !memcmp(group_size, dispatch->group_size, sizeof(dispatch->group_size)))
		return true;

	placement->wave_size = wave_size;
	dispatch->group_count = 1;
	for (unsigned int axis = 0; axis < 3; axis++) {
		dispatch->grid[axis] = grid[axis];
		dispatch->group_size[axis] = group_size[axis];
		dispatch->groups[axis] = DIV_ROUND_UP((uint64_t)grid[axis], group_size[axis]);
		dispatch->group_count *= dispatch->groups[axis];
	}
	dispatch->waves_per_group =
		DIV_ROUND_UP(group_size[0] * group_size[1] * group_size[2], wave_size);
	dispatch->cus = placement->cus;
	dispatch->cu_waves = placement->cu_waves;
	dispatch->placement_serial = ++serial;
	dispatch->wave_count = placement->most_waves = 0;
	memset(placement->cu_waves, 0, dispatch->cu_count * sizeof(placement->cu_waves[0]));
	if (dispatch->group_count)
		deal_block(queue, 0, 2);
	for (unsigned int cu = 0; cu < dispatch->cu_count; cu++)
		placement->most_waves = MAX(placement->most_waves, placement->cu_waves[cu]);
	return true;
}
