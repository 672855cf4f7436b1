// SPDX-License-Identifier: MIT
/* Shares the waves of a dispatch among the units of a block. */
#include "fakekfd/hw/counters.h"

/* The imaginary kernel's registers hold occupancy to three quarters. */
#define MOST_RESIDENT_WAVES 24

/* The units that serve a CU. */
static struct fk_range units_of(const struct fk_units *units, const struct fk_gpu *gpu,
				struct fk_cu cu)
{
	const struct fk_block *block = units->block;
	unsigned int se = cu.se % units->ses, sa = cu.sa % units->sas;
	unsigned int die =
		block->scope == FK_PER_AID ? units->dies.first + cu.xcc / FK_XCCS_PER_AID : cu.xcc;
	unsigned int first = die * units->count + (se * units->sas + sa) * units->instances;
	unsigned int count = block->scope <= FK_PER_XCC ? units->instances : block->instances;

	if (block->scope == FK_PER_WGP && count == fk_cus_per_wgp(gpu)) {
		first += cu.cu;
		count = 1;
	} else if (block->scope == FK_PER_WGP) {
		first += cu.cu / fk_cus_per_wgp(gpu) * count;
	} else if (count == FK_EACH_CU) {
		first += (cu.sa - sa) * gpu->chip.cu_per_sa + cu.cu;
		count = 1;
	}
	return (struct fk_range){ first, first + count };
}

static void add_cu(struct fk_load *load, uint64_t waves, double share)
{
	load->amount[FK_WAVES] += waves * share;
	load->amount[FK_WAVE_CYCLES] += MIN(waves, MOST_RESIDENT_WAVES) * share;
	load->amount[FK_CU_CYCLES] += share;
	load->amount[FK_BUSY_CYCLES] = 1;
	load->weight += waves;
}

void fk_units_load(struct fk_units *units, const struct fk_dispatch *dispatch)
{
	size_t count = (size_t)units->count * units->dies.end;

	if (units->loads && units->placement_serial == dispatch->placement_serial)
		return;
	if (!units->loads)
		units->loads = fk_hw_allocate(count, sizeof(*units->loads));
	units->placement_serial = dispatch->placement_serial;
	memset(units->loads, 0, count * sizeof(*units->loads));

	for (unsigned int i = 0; i < dispatch->cu_count && dispatch->cu_waves[i]; i++) {
		struct fk_range range = units_of(units, dispatch->gpu, dispatch->cus[i]);
		double share = 1.0 / (range.end - range.first);

		for (unsigned int unit = range.first; unit < range.end; unit++)
			add_cu(&units->loads[unit], dispatch->cu_waves[i], share);
	}

	units->total_weight = 0;
	for (size_t i = (size_t)units->count * units->dies.first; i < count; i++) {
		struct fk_load *load = &units->loads[i];

		if (units->block->scope <= FK_PER_XCC)
			load->weight = 1;
		load->weight_before = units->total_weight;
		units->total_weight += load->weight;
	}
}
