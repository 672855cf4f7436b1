// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/collect/units.h"

#include <kfdprof/cu_mask.h>

#include "common/api.h"
#include "libkfdprof/gfx/traits.h"
#include "libkfdprof/pm4/packets.h"

#define AID_COUNT 2
#define MAX_SES 16 /* what GRBM_GFX_INDEX and a CU map can name */
#define MAX_SAS 4
#define MAX_CUS 32

int kp_counter_hw_find(const struct kfdprof_gpu *gpu, const struct kp_counter_hw **hw,
		       struct kfdprof_error *error)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	const struct kp_counter_hw *found = kp_counter_hw_of(kp_generation_of(info->target));

	if (!found)
		return failure(error, -EOPNOTSUPP, "kfdprof does not know the counters of %s",
			       info->target ? info->target_name : "this GPU");
	if (!info->xcc_count || !info->se_per_xcc || !info->sa_per_se || !info->cu_per_sa)
		return failure(error, -ENODATA, "the topology does not give this GPU's geometry");
	if (info->xcc_count > KP_MAX_XCCS || info->se_per_xcc > MAX_SES ||
	    info->sa_per_se > MAX_SAS || info->cu_per_sa > MAX_CUS)
		return failure(error, -EOPNOTSUPP,
			       "%u XCCs of %u engines of %u arrays of %u CUs cannot be addressed",
			       info->xcc_count, info->se_per_xcc, info->sa_per_se, info->cu_per_sa);
	*hw = found;
	return 0;
}

static int no_such_block(const struct kfdprof_gpu *gpu, const struct kp_counter_hw *hw,
			 const struct kfdprof_event *event, struct kfdprof_error *error)
{
	char names[KP_MAX_BLOCKS * (sizeof(event->block) + 1)], *end = names;

	*end = '\0';
	for (size_t i = 0; i < hw->block_count; i++)
		end = stpcpy(stpcpy(end, " "), hw->blocks[i].name);
	return failure(error, -EOPNOTSUPP, "block %.*s cannot be counted on %s; these can:%s",
		       (int)sizeof(event->block), event->block, kfdprof_gpu_info(gpu)->target_name,
		       names);
}

int kp_block_find(const struct kfdprof_gpu *gpu, const struct kp_counter_hw *hw,
		  const struct kfdprof_event *event, const struct kp_block **block,
		  struct kfdprof_error *error)
{
	const struct kp_block *found = hw->blocks, *end = found + hw->block_count;

	while (found < end && strncmp(found->name, event->block, sizeof(event->block)) != 0)
		found++;
	if (found == end)
		return no_such_block(gpu, hw, event, error);
	if (event->event > low_bits(found->event_bits))
		return failure(error, -EINVAL, "%s has no event %u: its events end at %u",
			       found->name, event->event, (1u << found->event_bits) - 1);
	if (event->accumulate > KFDPROF_ACCUMULATE_HIGH_RES)
		return failure(error, -EINVAL, "%u is not a way to accumulate", event->accumulate);
	if (event->accumulate && !(found->flags & KP_BLOCK_SQ))
		return failure(error, -EINVAL, "only SQ can accumulate, not %s", found->name);
	*block = found;
	return 0;
}

/* One walk over the places where a block can be. */
struct walk {
	const struct kfdprof_gpu_info *gpu;
	const struct kp_counter_hw *hw;
	struct kp_units *units;
	int ses, sas, wgps; /* places along each axis */
	uint32_t cus_per_wgp, xccs_per_die;
	uint32_t cus[KP_MAX_XCCS][MAX_SES][MAX_SAS]; /* the active ones */
};

static bool depends_on_harvesting(const struct walk *walk)
{
	enum kp_block_level level = walk->units->block->level;

	/* Whole engines and arrays are harvested only where there are WGPs. */
	return level == KP_PER_CU || (level >= KP_PER_SE && walk->hw->has_wgps);
}

/* Arrays that are not known are taken to be whole. Returns whether all were known. */
static bool find_active_cus(struct walk *walk, struct kfdprof_gpu *gpu)
{
	const struct kfdprof_gpu_info *info = walk->gpu;
	uint32_t slots = info->xcc_count * info->se_per_xcc * info->sa_per_se * info->cu_per_sa;
	bool wanted = depends_on_harvesting(walk) && info->cu_count != slots;
	const struct kfdprof_cu_map *map = NULL;
	uint32_t array = 0;

	if (wanted && kfdprof_cu_map(gpu, &map, NULL))
		map = NULL;
	for (uint32_t xcc = 0; xcc < info->xcc_count; xcc++)
		for (uint32_t se = 0; se < info->se_per_xcc; se++)
			for (uint32_t sa = 0; sa < info->sa_per_se; sa++, array++)
				walk->cus[xcc][se][sa] = map && map->known[array]
								 ? map->active[array]
								 : low_bits(info->cu_per_sa);
	return !wanted || (map && map->complete);
}

static uint32_t cus_of_engine(const struct walk *walk, uint32_t xcc, uint32_t se)
{
	uint32_t cus = 0;

	for (uint32_t sa = 0; sa < walk->gpu->sa_per_se; sa++)
		cus |= walk->cus[xcc][se][sa];
	return cus;
}

/* One more than the average array has, as AMD reads; more still if an active CU lies beyond. */
static uint32_t cu_instances(const struct walk *walk)
{
	const struct kfdprof_gpu_info *info = walk->gpu;
	uint32_t arrays = info->xcc_count * info->se_per_xcc * info->sa_per_se;
	uint32_t count = DIV_ROUND_UP(info->cu_count, arrays) + 1;
	uint64_t any = 0;

	for (uint32_t xcc = 0; xcc < info->xcc_count; xcc++)
		for (uint32_t se = 0; se < info->se_per_xcc; se++)
			any |= cus_of_engine(walk, xcc, se);
	while (count < MAX_CUS && any >> count)
		count++;
	return MIN(count, walk->units->block->instances);
}

/* An instance's part of GRBM_GFX_INDEX. */
static uint32_t instance_bits(const struct kp_units *units, uint32_t instance)
{
	uint32_t half = units->instances / 2;

	if (units->instances == 1)
		return KP_GRBM_ALL_INSTANCES;
	if (units->block->flags & KP_BLOCK_TWO_HALVES && instance >= half)
		return instance - half + 16;
	return instance;
}

uint32_t kp_instance_index(const struct kp_units *units, uint32_t instance)
{
	return KP_GRBM_ALL_SES | KP_GRBM_ALL_SAS | instance_bits(units, instance);
}

/* Where a set of instances sits. */
struct place {
	struct kp_unit unit; /* with no instance in its coordinates or index */
	uint32_t cus;	     /* the active ones there */
};

static struct place place_at(const struct walk *walk, uint32_t xcc, int se, int sa, int wgp)
{
	enum kp_block_level level = walk->units->block->level;
	struct place place = {
		.unit = { .die = xcc / walk->xccs_per_die, .se = se, .sa = sa, .wgp = wgp }
	};

	place.unit.grbm_index = kp_grbm_index(level >= KP_PER_SE ? se : KP_ALL,
					      level >= KP_PER_SA ? sa : KP_ALL, wgp << 2);
	if (level == KP_PER_WGP)
		place.cus = walk->cus[xcc][se][sa] >> wgp * walk->cus_per_wgp &
			    low_bits(walk->cus_per_wgp);
	else if (level == KP_PER_SA)
		place.cus = walk->cus[xcc][se][sa];
	else
		place.cus = level >= KP_PER_SE ? cus_of_engine(walk, xcc, se) : 1;
	return place;
}

/* A harvested WGP answers with a live one's counts, or hangs. Other gaps just read as 0. */
static size_t list_places(const struct walk *walk, uint32_t xcc, struct place *places)
{
	size_t count = 0;

	for (int se = 0; se < walk->ses; se++)
		for (int sa = 0; sa < walk->sas; sa++)
			for (int wgp = 0; wgp < walk->wgps; wgp++) {
				places[count] = place_at(walk, xcc, se, sa, wgp);
				count += places[count].cus ||
					 walk->units->block->level != KP_PER_WGP;
			}
	return count;
}

/* Appends the units that @xcc reads at @next, and returns their end. */
static struct kp_unit *list_units(const struct walk *walk, uint32_t xcc, struct kp_unit *next)
{
	const struct kp_units units = *walk->units;
	enum kp_block_level level = units.block->level;
	struct place places[walk->ses * walk->sas * walk->wgps];
	size_t count = list_places(walk, xcc, places);
	uint32_t existing = 0;

	for (uint32_t instance = 0; instance < units.instances; instance++) {
		uint32_t cus = level == KP_PER_CU ? BIT(instance) : UINT32_MAX;
		uint32_t index = level == KP_PER_WGP ? instance : instance_bits(&units, instance);

		for (size_t i = 0; i < count; i++, next++) {
			bool exists = places[i].cus & cus;

			*next = places[i].unit;
			next->grbm_index |= index;
			next->instance = instance;
			next->exists = exists;
			existing += exists;
		}
	}
	walk->units->existing += existing;
	return next;
}

static uint32_t dims_of(enum kp_block_level level)
{
	if (level == KP_PER_AID)
		return BIT(KFDPROF_DIM_AID) | BIT(KFDPROF_DIM_INSTANCE);
	return BIT(KFDPROF_DIM_XCC) | BIT(KFDPROF_DIM_INSTANCE) |
	       (level >= KP_PER_SE) << KFDPROF_DIM_SE | (level >= KP_PER_SA) << KFDPROF_DIM_SA |
	       (level >= KP_PER_WGP) << KFDPROF_DIM_WGP;
}

static int list_all_units(const struct walk *walk, struct kfdprof_error *error)
{
	struct kp_units *units = walk->units;
	uint32_t xccs = walk->gpu->xcc_count;
	struct kp_unit *next;

	next = reallocarray(NULL,
			    (size_t)xccs * units->instances * walk->ses * walk->sas * walk->wgps,
			    sizeof(*next));
	if (!next)
		return no_memory(error);
	units->list = next;
	for (uint32_t xcc = 0; xcc < KP_MAX_XCCS; xcc++) {
		if (xcc < xccs && xcc % walk->xccs_per_die == 0)
			next = list_units(walk, xcc, next);
		units->first[xcc + 1] = next - units->list;
	}
	return 0;
}

static uint32_t count_padding(const struct kp_units *units, uint32_t cu_count)
{
	const struct kp_block *block = units->block;

	if (block->flags & KP_BLOCK_EACH_CU || block->level == KP_PER_CU)
		return units->existing - MIN(units->existing, cu_count);
	return block->flags & KP_BLOCK_FAMILY_WIDE ? KFDPROF_PADDING_UNKNOWN : 0;
}

int kp_units_find(struct kfdprof_gpu *gpu, const struct kp_counter_hw *hw,
		  const struct kp_block *block, struct kp_units *units, struct kfdprof_error *error)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	struct walk walk;
	int err;

	*units = (struct kp_units){ .block = block, .dims = dims_of(block->level) };
	if (block->level == KP_PER_AID && info->xcc_count != AID_COUNT * hw->xccs_per_aid)
		return failure(error, -EOPNOTSUPP,
			       "%s is shared by the card, and cannot be counted from a partition",
			       block->name);
	walk.gpu = info;
	walk.hw = hw;
	walk.units = units;
	walk.xccs_per_die = block->level == KP_PER_AID ? hw->xccs_per_aid : 1;
	walk.cus_per_wgp = kp_traits_of(info->target)->cus_per_unit;
	walk.ses = block->level >= KP_PER_SE ? (int)info->se_per_xcc : 1;
	walk.sas = block->level >= KP_PER_SA ? (int)info->sa_per_se : 1;
	walk.wgps = block->level == KP_PER_WGP
			    ? (int)DIV_ROUND_UP(info->cu_per_sa, walk.cus_per_wgp)
			    : 1;
	units->guessed = !find_active_cus(&walk, gpu);
	if (units->guessed && block->level == KP_PER_WGP)
		return failure(error, -ENODATA,
			       "cannot tell which WGPs are harvested, so %s would count some twice",
			       block->name);
	units->instances = block->level == KP_PER_CU ? cu_instances(&walk)
						     : kp_block_instances(block, info->target);
	err = list_all_units(&walk, error);
	units->padding = count_padding(units, info->cu_count);
	return err;
}

struct kfdprof_coords kp_unit_coords(const struct kp_units *units, const struct kp_unit *unit)
{
	struct kfdprof_coords coords = {
		.index = { [KFDPROF_DIM_INSTANCE] = unit->instance,
			   [KFDPROF_DIM_SE] = unit->se,
			   [KFDPROF_DIM_SA] = unit->sa,
			   [KFDPROF_DIM_WGP] = unit->wgp },
	};

	coords.index[units->block->level == KP_PER_AID ? KFDPROF_DIM_AID : KFDPROF_DIM_XCC] =
		unit->die;
	return coords;
}
