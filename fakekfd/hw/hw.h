/* SPDX-License-Identifier: MIT */
/* The three units of the profiling hardware, as the hooks drive them. */
#pragma once

#include "fakekfd/gpu/hooks.h"

enum fk_generation {
	FK_GFX90A, /* and the gfx9 chips before it */
	FK_GFX942,
	FK_GFX950,
	FK_GFX11,
	FK_GFX12,
	FK_GFX1250,
	FK_GENERATIONS,
};

/* What this process keeps about one GPU. */
struct fk_hw {
	const struct fk_gpu *gpu;
	enum fk_generation generation;
	uint32_t resets;
	struct fk_counters *counters;
	struct fk_sampler *sampler;
	struct fk_tracer *tracer;
};

/* How far one method of sampling has got through a dispatch. */
struct fk_sampled {
	uint64_t cycle;
	uint64_t tick;	  /* the cycle of the latest tick */
	uint64_t tick_ns; /* when the fake came to it */
	uint64_t owed;	  /* how many of its samples are still to come */
};

/* Kept in fk_dispatch.hw. Cycles count from the start of the dispatch. */
struct __attribute__((may_alias)) fk_progress {
	uint64_t cycles; /* its length */
	uint64_t counted;
	uint64_t device_end; /* its end on the GPU's own clock */
	struct fk_sampled sampled[2];
	struct fk_hot_spots *hot_spots;
};

static inline struct fk_progress *fk_progress_of(struct fk_dispatch *dispatch)
{
	_Static_assert(sizeof(struct fk_progress) <= sizeof(dispatch->hw), "it must fit");
	return (struct fk_progress *)dispatch->hw;
}

static inline bool fk_is_gfx9(enum fk_generation generation)
{
	return generation <= FK_GFX950;
}

static inline uint64_t fk_cycles(const struct fk_gpu *gpu, uint64_t ns)
{
	return ns / 1000 * gpu->chip.clock_mhz + ns % 1000 * gpu->chip.clock_mhz / 1000;
}

/* RDNA pairs CUs of two SIMDs. Elsewhere a CU has four, and stands for the WGP. */
static inline unsigned int fk_cus_per_wgp(const struct fk_gpu *gpu)
{
	return gpu->chip.simd_per_cu == 2 ? 2 : 1;
}

/* How many waves of a kernel a SIMD holds at once. */
static inline unsigned int fk_wave_slots(const struct fk_gpu *gpu)
{
	return gpu->chip.simd_per_cu == 2 ? 16 : 8;
}

/* From gfx11, GPUs stop the clock of their profiling hardware unless the power state holds it. */
static inline bool fk_clock_gated(const struct fk_hw *hw)
{
	return hw->generation >= FK_GFX11 && !fk_counter_clock_forced(hw->gpu);
}

/* The copies of a register, along one axis, that GRBM_GFX_INDEX selects: first to end - 1. */
struct fk_range {
	unsigned int first, end;
};

enum fk_axis {
	FK_AXIS_INSTANCE,
	FK_AXIS_SA,
	FK_AXIS_SE,
};

/* A read takes no notice of the broadcast bits. */
static inline unsigned int fk_index_field(uint32_t gfx_index, enum fk_axis axis)
{
	return gfx_index >> 8 * axis & 0xff;
}

static inline bool fk_index_broadcasts(uint32_t gfx_index, enum fk_axis axis)
{
	return gfx_index & BIT(axis == FK_AXIS_SE ? 31 : 30 - axis);
}

static inline struct fk_range fk_index_range(uint32_t gfx_index, enum fk_axis axis,
					     unsigned int count)
{
	unsigned int index = fk_index_field(gfx_index, axis);

	if (fk_index_broadcasts(gfx_index, axis))
		return (struct fk_range){ 0, count };
	return (struct fk_range){ index, MIN(index + 1, count) };
}

/* Zeroed memory. The hardware has nobody to report failure to, so that stops the run. */
__attribute__((returns_nonnull)) void *fk_hw_allocate(size_t count, size_t size);

struct fk_counters *fk_counters_create(const struct fk_hw *hw);
void fk_counters_destroy(struct fk_counters *counters);
bool fk_counters_write(struct fk_counters *counters, const struct fk_register_access *access,
		       uint32_t address, uint32_t value);
bool fk_counters_read(struct fk_counters *counters, const struct fk_register_access *access,
		      uint32_t address, uint32_t *value);
void fk_counters_begin(struct fk_counters *counters, struct fk_dispatch *dispatch);
void fk_counters_advance(struct fk_counters *counters, struct fk_dispatch *dispatch,
			 uint64_t cycle);
void fk_counters_cancel(struct fk_counters *counters, struct fk_dispatch *dispatch);

struct fk_sampler *fk_sampler_create(const struct fk_hw *hw);
void fk_sampler_restart(const struct fk_gpu *gpu);
/* False while samples up to @cycle are still to come. */
bool fk_sampler_advance(struct fk_sampler *sampler, struct fk_dispatch *dispatch, uint64_t cycle,
			uint64_t now_ns);

struct fk_tracer *fk_tracer_create(const struct fk_hw *hw);
bool fk_tracer_write(struct fk_tracer *tracer, const struct fk_register_access *access,
		     uint32_t address, uint32_t value);
bool fk_tracer_read(struct fk_tracer *tracer, const struct fk_register_access *access,
		    uint32_t address, uint32_t *value);
void fk_tracer_dispatch(struct fk_tracer *tracer, const struct fk_dispatch *dispatch);
