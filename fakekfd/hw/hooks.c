// SPDX-License-Identifier: MIT
/* Hands what the command processor does to the counters, the sampler and the tracer. */
#include "fakekfd/hw/hw.h"
#include "fakekfd/hw/settings.h"

static struct fk_hw *gpus[FK_MAX_GPUS];

void *fk_hw_allocate(size_t count, size_t size)
{
	void *memory = calloc(MAX(count, 1), size);

	if (!memory)
		fk_fatal("out of memory");
	return memory;
}

/* FK_GENERATIONS for a GPU whose profiling hardware is not modelled. */
static enum fk_generation generation_of(uint32_t target)
{
	static const struct {
		uint32_t first, end;
	} targets[FK_GENERATIONS] = {
		[FK_GFX90A] = { 90000, 90400 },	 [FK_GFX942] = { 90400, 90500 },
		[FK_GFX950] = { 90500, 90600 },	 [FK_GFX11] = { 110000, 120000 },
		[FK_GFX12] = { 120000, 120100 }, [FK_GFX1250] = { 120500, 120600 },
	};
	enum fk_generation generation = 0;

	while (generation < FK_GENERATIONS &&
	       (target < targets[generation].first || target >= targets[generation].end))
		generation++;
	return generation;
}

static void destroy(struct fk_hw *hw)
{
	if (!hw)
		return;
	fk_counters_destroy(hw->counters);
	free(hw->sampler);
	free(hw->tracer);
	free(hw);
}

static struct fk_hw *create(const struct fk_gpu *gpu)
{
	struct fk_hw *hw = fk_hw_allocate(1, sizeof(*hw));

	fk_settings_load();
	hw->gpu = gpu;
	hw->generation = generation_of(gpu->chip.target);
	hw->resets = fk_gpu_resets(gpu);
	if (hw->generation != FK_GENERATIONS) {
		hw->counters = fk_counters_create(hw);
		hw->sampler = fk_sampler_create(hw);
		hw->tracer = fk_tracer_create(hw);
	}
	return hw;
}

/* NULL if the GPU has none. A GPU reset, by any process, makes it start afresh. */
static struct fk_hw *hardware_of(const struct fk_gpu *gpu)
{
	struct fk_hw **hw = &gpus[gpu->index];

	if (unlikely(!*hw || (*hw)->resets != fk_gpu_resets(gpu))) {
		destroy(*hw);
		*hw = create(gpu);
	}
	return (*hw)->counters ? *hw : NULL;
}

void fk_hw_enter(const struct fk_gpu *gpu)
{
	hardware_of(gpu);
}

bool fk_hw_write(const struct fk_register_access *access, uint32_t reg, uint32_t value)
{
	struct fk_hw *hw = gpus[access->gpu->index];

	if (!hw->counters || (!fk_counters_write(hw->counters, access, reg, value) &&
			      !fk_tracer_write(hw->tracer, access, reg, value)))
		return false;
	fk_tally_add(&fk_tally.register_writes, 1);
	return true;
}

bool fk_hw_read(const struct fk_register_access *access, uint32_t reg, uint32_t *value)
{
	struct fk_hw *hw = gpus[access->gpu->index];

	if (!hw->counters) {
		fk_queue_unsupported(access->queue, "this GPU's registers are not modelled");
		return false;
	}
	return fk_counters_read(hw->counters, access, reg, value) ||
	       fk_tracer_read(hw->tracer, access, reg, value);
}

void fk_hw_dispatch_begin(struct fk_dispatch *dispatch)
{
	struct fk_hw *hw = hardware_of(dispatch->gpu);
	uint64_t cycles = fk_cycles(dispatch->gpu, dispatch->end_ns - dispatch->start_ns);

	if (!hw || !dispatch->wave_count)
		return;
	fk_progress_of(dispatch)->cycles = MAX(cycles, 1);
	fk_counters_begin(hw->counters, dispatch);
	fk_tracer_dispatch(hw->tracer, dispatch);
}

bool fk_hw_dispatch_advance(struct fk_dispatch *dispatch, uint64_t now_ns)
{
	struct fk_progress *progress = fk_progress_of(dispatch);
	struct fk_hw *hw = hardware_of(dispatch->gpu);
	uint64_t cycle = progress->cycles;

	if (!hw || !progress->cycles || now_ns < dispatch->start_ns)
		return true;
	if (now_ns < dispatch->end_ns)
		cycle = MIN(fk_cycles(dispatch->gpu, now_ns - dispatch->start_ns), cycle - 1);
	fk_counters_advance(hw->counters, dispatch, cycle);
	if (!fk_sampler_advance(hw->sampler, dispatch, cycle, now_ns))
		return false;
	if (cycle == progress->cycles) {
		free(progress->hot_spots);
		progress->hot_spots = NULL;
	}
	return true;
}

void fk_hw_dispatch_cancel(struct fk_dispatch *dispatch)
{
	struct fk_progress *progress = fk_progress_of(dispatch);
	struct fk_hw *hw = gpus[dispatch->gpu->index]; /* NULL once the machine is being replaced */

	if (hw && progress->cycles)
		fk_counters_cancel(hw->counters, dispatch);
	free(progress->hot_spots);
}

static void drop_gpus(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(gpus); i++) {
		destroy(gpus[i]);
		gpus[i] = NULL;
	}
}

static void forked(void)
{
	drop_gpus();
	fk_settings_forked();
}

const struct fk_part fk_hw_part = {
	.forked = forked,
	.reset = drop_gpus,
	.sampling_changed = fk_sampler_restart,
};
