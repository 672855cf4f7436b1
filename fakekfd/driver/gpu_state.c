// SPDX-License-Identifier: MIT
/* What the parts that play the GPU tell the driver, and what they ask of it. */
#include "fakekfd/driver/driver.h"

void fk_vm_acquired(const struct fk_gpu *gpu)
{
	fk_lock();
	fk_self.process->gpus[gpu->index].has_vm = true;
	fk_unlock();
}

struct fk_queue_birth fk_queue_added(const struct fk_gpu *gpu)
{
	struct fk_queue_birth birth;

	fk_lock();
	fk_self.process->gpus[gpu->index].queues++;
	fk_gpu_state(gpu)->queues++;
	birth.perfcount_changes = fk_gpu_state(gpu)->perfcount / 2;
	birth.locked = fk_card_state(gpu)->lock_owner;
	fk_unlock();
	return birth;
}

void fk_queue_removed(const struct fk_gpu *gpu)
{
	struct fk_process *process = fk_self.process;

	fk_lock();
	/* A boot in another process may have forgotten the queue already. */
	if (process && process->gpus[gpu->index].queues) {
		process->gpus[gpu->index].queues--;
		fk_gpu_state(gpu)->queues--;
	}
	fk_unlock();
}

uint32_t fk_gpu_resets(const struct fk_gpu *gpu)
{
	return fk_card_state(gpu)->resets;
}

/* gfx12.0 honours the lock only when a queue is created, and gfx12.1 never. */
bool fk_queue_perfcount(const struct fk_gpu *gpu, struct fk_queue_birth birth)
{
	uint32_t perfcount = fk_gpu_state(gpu)->perfcount;

	if (gpu->chip.gc >= FK_GC(12, 1, 0))
		return false;
	if (gpu->chip.gc >= FK_GC(12, 0, 0) || perfcount / 2 == birth.perfcount_changes)
		return birth.locked;
	return perfcount & 1;
}

bool fk_counter_clock_forced(const struct fk_gpu *gpu)
{
	const struct fk_card_state *card = fk_card_state(gpu);

	return card->perf_level >= FK_LEVEL_STANDARD || card->clock_holds ||
	       (card->lock_owner && fk_can_hold_clock(gpu));
}

uint64_t fk_sampling_interval(const struct fk_gpu *gpu, uint32_t method)
{
	const struct fk_process *process = fk_self.process;
	uint64_t interval;

	if (!process || !process->gpus[gpu->index].sampling[method - 1])
		return 0;
	interval = fk_gpu_state(gpu)->samplers[method - 1].interval;
	/* The host trap's timer keeps only 32 bits. */
	return method == KFD_PCS_HOST_TRAP ? (uint32_t)interval ?: 1 : interval;
}
