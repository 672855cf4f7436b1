// SPDX-License-Identifier: MIT
#include <kfdprof/trace_params.h>

#include <inttypes.h>

#include "libkfdprof/gfx/trace_hw.h"
#include "libkfdprof/kfd/gpu.h"

#define MAX_TARGETS 16
#define ALL_SIMDS 0xf
#define MIN_BUFFER BIT(20)
#define MIN_SHARE BIT(17)
#define DEFAULT_BUFFER BIT(27)

/* The targets that each SE offers: all that its shape allows, where its CUs are not known. */
struct targets {
	uint32_t se_count;
	uint64_t known_ses;
	uint16_t active[KFDPROF_TRACE_MAX_SES];
	uint16_t usable[KFDPROF_TRACE_MAX_SES]; /* active, and in the queue's mask */
};

uint32_t kfdprof_cus_per_target(const struct kfdprof_gpu *gpu)
{
	return gpu->traits->cus_per_unit;
}

static uint16_t targets_in(uint32_t cus, uint32_t unit)
{
	uint16_t targets = 0;

	for (uint32_t target = 0; target < MAX_TARGETS; target++)
		if ((cus >> target * unit & low_bits(unit)) == low_bits(unit))
			targets |= BIT(target);
	return targets;
}

static void find_targets(struct kfdprof_gpu *gpu, const struct kfdprof_queue_mask *queue_mask,
			 struct targets *targets)
{
	static const struct kfdprof_cu_map nothing_known;
	const struct kfdprof_cu_map *map = &nothing_known;
	uint32_t unit = gpu->traits->cus_per_unit;
	struct kfdprof_cu_map allowed;

	kfdprof_cu_map(gpu, &map, NULL);
	allowed = *map;
	if (queue_mask)
		kfdprof_queue_mask_to_cus(map, queue_mask, &allowed);
	*targets = (struct targets){
		.se_count = MIN(gpu->info.xcc_count * gpu->info.se_per_xcc, KFDPROF_TRACE_MAX_SES),
	};
	for (uint32_t se = 0; se < targets->se_count; se++) {
		uint32_t array = se * map->sa_per_se;
		uint32_t cus =
			map->known[array] ? map->active[array] : low_bits(gpu->info.cu_per_sa);

		targets->active[se] = targets->usable[se] = targets_in(cus, unit);
		if (allowed.known[array]) {
			targets->usable[se] = targets_in(allowed.active[array], unit);
			targets->known_ses |= BIT(se);
		}
	}
}

struct target_list {
	char text[MAX_TARGETS * 4];
};

static struct target_list list_targets(uint16_t targets)
{
	struct target_list list = { "none" };
	size_t length = 0;

	for_each_set_bit(target, targets)
		length += snprintf(list.text + length, sizeof(list.text) - length, "%s%u",
				   length ? ", " : "", (unsigned int)target);
	return list;
}

/*
 * A named target is in SE 0, as in rocprofv3. Otherwise this is the first SE that has any target,
 * preferring those that are known, or else SE 0, to be refused.
 */
static uint64_t choose_se(const struct targets *targets, const struct kfdprof_trace_opts *opts)
{
	uint64_t fitting = 0;

	for (uint32_t se = 0; se < targets->se_count && !opts->has_target_cu; se++)
		if (targets->usable[se])
			fitting |= BIT(se);
	return fitting ? BIT(__builtin_ctzll(fitting & targets->known_ses ?: fitting)) : 1;
}

static int refuse_target(const struct kfdprof_gpu *gpu, const struct targets *targets,
			 const struct kfdprof_trace_params *params, struct kfdprof_error *error)
{
	uint32_t target = params->target_cu, culprit = 0;

	for_each_set_bit(se, params->se_mask) {
		culprit = se;
		if (!(targets->usable[se] & BIT(target)))
			break;
	}
	return failure(
		error, -EINVAL,
		"%s %u is %s in SE %u of XCC %u on node %u; valid targets for SE mask %#" PRIx64
		": %s",
		gpu->traits->cus_per_unit > 1 ? "WGP" : "CU", target,
		targets->active[culprit] & BIT(target) ? "outside the queue's CU mask"
						       : "not active",
		culprit % gpu->info.se_per_xcc, culprit / gpu->info.se_per_xcc, gpu->info.node,
		params->se_mask, list_targets(params->usable_targets).text);
}

static int choose_target(struct kfdprof_gpu *gpu, const struct kfdprof_trace_opts *opts,
			 struct kfdprof_trace_params *params, struct kfdprof_error *error)
{
	uint16_t wanted = UINT16_MAX;
	struct targets targets;

	if (opts->has_target_cu && opts->target_cu >= MAX_TARGETS)
		return failure(error, -EINVAL, "the target CU is %u, but at most %d can be traced",
			       opts->target_cu, MAX_TARGETS - 1);
	if (opts->has_target_cu)
		wanted = BIT(opts->target_cu);
	find_targets(gpu, opts->queue_mask, &targets);
	params->se_mask = opts->se_mask ?: choose_se(&targets, opts);
	if (params->se_mask & ~low_bits(targets.se_count))
		return failure(error, -EINVAL,
			       "SE mask %#" PRIx64 " is outside %#" PRIx64
			       ", the %u SEs of node %u",
			       params->se_mask, low_bits(targets.se_count), targets.se_count,
			       gpu->info.node);
	params->verified = !(params->se_mask & ~targets.known_ses);
	params->usable_targets = UINT16_MAX;
	for_each_set_bit(se, params->se_mask)
		params->usable_targets &= targets.usable[se];
	if (params->usable_targets & wanted) {
		params->target_cu = __builtin_ctz(params->usable_targets & wanted);
		return 0;
	}
	params->target_cu = opts->target_cu;
	if (opts->has_target_cu)
		return refuse_target(gpu, &targets, params, error);
	return failure(error, -EINVAL,
		       "no CU is active%s in every SE of mask %#" PRIx64
		       " on node %u; trace fewer SEs",
		       opts->queue_mask ? " and in the queue's mask" : "", params->se_mask,
		       gpu->info.node);
}

static int choose_simds(const struct kp_trace_hw *hw, const struct kfdprof_trace_opts *opts,
			struct kfdprof_trace_params *params, struct kfdprof_error *error)
{
	bool is_mask = hw->design == KP_TRACE_GCN;
	uint32_t select = opts->simd_select;

	/* A named target means what it means to rocprofv3; a small kernel fills SIMD 0 first. */
	if (!opts->has_simd_select)
		select = is_mask || opts->has_target_cu ? ALL_SIMDS : 0;
	if (select > ALL_SIMDS || (is_mask && !select))
		return failure(error, -EINVAL, "the SIMD selection is %#x, but must be %s", select,
			       is_mask ? "a mask from 0x1 to 0xf" : "0 to 3");
	params->simd_select = is_mask ? select : select & 3;
	return 0;
}

/* Every SE that is not traced keeps one page, as the hardware of some generations needs. */
static int share_buffer(const struct kfdprof_gpu *gpu, const struct kp_trace_hw *hw,
			struct kfdprof_trace_params *params, struct kfdprof_error *error)
{
	uint64_t traced = __builtin_popcountll(params->se_mask),
		 spare = (KFDPROF_TRACE_MAX_SES - traced) * KP_TRACE_PAGE;
	uint64_t least = MAX(MIN_BUFFER, spare + traced * MIN_SHARE);

	if (params->buffer_size < least)
		return failure(error, -EINVAL,
			       "a trace buffer of %" PRIu64
			       " bytes is too small for SE mask %#" PRIx64 ", which needs %" PRIu64,
			       params->buffer_size, params->se_mask, least);
	params->se_buffer_size =
		(params->buffer_size - spare) / traced / KP_TRACE_PAGE * KP_TRACE_PAGE;
	if (params->se_buffer_size >= hw->share_limit)
		return failure(error, -EINVAL,
			       "the trace buffer is too large: %s takes under %" PRIu64
			       " MiB for each SE",
			       gpu->info.target_name, hw->share_limit >> 20);
	return 0;
}

int kfdprof_trace_params_resolve(struct kfdprof_gpu *gpu,
				 const struct kfdprof_trace_opts *user_opts,
				 struct kfdprof_trace_params *out, struct kfdprof_error *error)
{
	const struct kp_trace_hw *hw = kp_trace_hw_of(kp_generation_of(gpu->info.target));
	struct kfdprof_trace_params params = {};
	struct kfdprof_trace_opts opts;
	int err = read_opts(&opts, user_opts, error);

	if (err)
		return err;
	if (!hw || !gpu->info.se_per_xcc)
		return failure(error, -EOPNOTSUPP, "kfdprof does not know how to trace %s",
			       gpu->info.target ? gpu->info.target_name : "this GPU");
	params.buffer_size = opts.buffer_size ?: DEFAULT_BUFFER;
	err = choose_simds(hw, &opts, &params, error);
	err = err ?: choose_target(gpu, &opts, &params, error);
	err = err ?: share_buffer(gpu, hw, &params, error);
	if (!err)
		*out = params;
	return err;
}
