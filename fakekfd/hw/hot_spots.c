// SPDX-License-Identifier: MIT
/* Where a kernel's samples fall, and why its waves are stalled there. */
#include "fakekfd/hw/samples.h"
#include "fakekfd/hw/settings.h"

/* The usual weight, and the usual reason not to issue with how often in eight it applies. */
static const struct {
	uint8_t weight, stall, eighths;
} usual[FK_OPS] = {
	[FK_OP_SILENT] = { 1, FAKEKFD_STALL_ALU_DEPENDENCY, 8 },
	[FK_OP_SALU] = { 1, FAKEKFD_STALL_NO_INSTRUCTION, 1 },
	[FK_OP_SMEM] = { 2, FAKEKFD_STALL_NO_INSTRUCTION, 3 },
	[FK_OP_VALU] = { 2, FAKEKFD_STALL_ARBITER, 3 },
	[FK_OP_MATRIX] = { 8, FAKEKFD_STALL_ALU_DEPENDENCY, 6 },
	[FK_OP_SCALED_MATRIX] = { 8, FAKEKFD_STALL_ALU_DEPENDENCY, 6 },
	[FK_OP_LOAD] = { 6, FAKEKFD_STALL_ARBITER, 6 },
	[FK_OP_STORE] = { 6, FAKEKFD_STALL_ARBITER, 6 },
	[FK_OP_FLAT_LOAD] = { 6, FAKEKFD_STALL_ARBITER, 6 },
	[FK_OP_FLAT_STORE] = { 6, FAKEKFD_STALL_ARBITER, 6 },
	[FK_OP_LDS] = { 4, FAKEKFD_STALL_ARBITER, 5 },
	[FK_OP_BVH] = { 8, FAKEKFD_STALL_ARBITER, 6 },
	[FK_OP_BRANCH_NOT_TAKEN] = { 2, FAKEKFD_STALL_ALU_DEPENDENCY, 4 },
	[FK_OP_BRANCH_TAKEN] = { 2, FAKEKFD_STALL_NO_INSTRUCTION, 4 },
	[FK_OP_JUMP] = { 2, FAKEKFD_STALL_NO_INSTRUCTION, 4 },
	[FK_OP_IMMEDIATE] = { 1, FAKEKFD_STALL_INTERNAL, 8 },
	[FK_OP_WAIT] = { 24, FAKEKFD_STALL_WAITCNT, 8 },
	[FK_OP_BARRIER] = { 12, FAKEKFD_STALL_BARRIER, 7 },
	[FK_OP_MESSAGE] = { 1, FAKEKFD_STALL_OTHER, 4 },
	[FK_OP_END] = { 1, FAKEKFD_STALL_OTHER, 4 },
};

/* While weights are being collected, each bound holds just its own. */
struct weighing {
	struct fk_code list;
	struct fk_hot_spots *spots;
	int64_t stray_offset;
};

static void weigh_instruction(const struct fk_rule *rule, void *context)
{
	struct weighing *weighing = context;
	const struct fk_step *step = fk_code_find(&weighing->list, rule->key);

	if (step)
		weighing->spots->spots[step - weighing->list.steps].bound = rule->value;
	else
		weighing->stray_offset = rule->key;
}

static void weigh_stall(const struct fk_rule *rule, void *context)
{
	struct weighing *weighing = context;

	weighing->spots->stall_bounds[rule->key] = rule->value;
}

static void add_up(struct fk_hot_spots *spots, const struct fk_code *list)
{
	bool scripted = false;
	uint64_t total = 0;

	for (size_t i = 0; i < list->count; i++)
		scripted |= spots->spots[i].bound != 0;
	for (size_t i = 0; i < list->count; i++) {
		struct fk_step step = list->steps[i];
		uint64_t weight = scripted ? spots->spots[i].bound : usual[step.op].weight;

		total += weight;
		if (weight)
			spots->spots[spots->count++] =
				(struct fk_hot_spot){ total, step.offset, step.op };
	}
	/* Code that cannot be read is sampled at its entry. */
	if (!spots->count)
		spots->spots[spots->count++].bound = 1;
	for (unsigned int stall = 1; stall < FAKEKFD_STALL_COUNT; stall++)
		spots->stall_bounds[stall] += spots->stall_bounds[stall - 1];
}

struct fk_hot_spots *fk_hot_spots_create(const struct fk_dispatch *dispatch)
{
	const struct fk_kernel *kernel = dispatch->kernel;
	struct weighing weighing = { fk_code_list(dispatch), NULL, -1 };
	size_t room = (weighing.list.count + 1) * sizeof(struct fk_hot_spot);

	weighing.spots = fk_hw_allocate(1, sizeof(struct fk_hot_spots) + room);
	fk_rules_apply(FK_RULE_WEIGHT, kernel, weigh_instruction, &weighing);
	fk_rules_apply(FK_RULE_STALL, kernel, weigh_stall, &weighing);
	if (weighing.stray_offset >= 0)
		fk_fatal("%s has a weight at offset %#x, where none of its instructions starts",
			 kernel->name, (uint32_t)weighing.stray_offset);
	add_up(weighing.spots, &weighing.list);
	free(weighing.list.steps);
	return weighing.spots;
}

const struct fk_hot_spot *fk_pick_spot(const struct fk_hot_spots *spots, uint32_t random)
{
	uint64_t point = fk_below(random, spots->spots[spots->count - 1].bound);
	const struct fk_hot_spot *first = spots->spots;

	/* A search without branches, since they could not be predicted. */
	for (size_t left = spots->count; left > 1; left -= left / 2)
		first += left / 2 * (first[left / 2 - 1].bound <= point);
	return first;
}

enum fakekfd_stall fk_pick_stall(const struct fk_hot_spots *spots, enum fk_op op, uint32_t random)
{
	uint64_t total = spots->stall_bounds[FAKEKFD_STALL_COUNT - 1];
	uint64_t point = fk_below(random, total);
	unsigned int stall = 0;

	if (!total)
		return usual[op].stall * (fk_below(random, 8) < usual[op].eighths);
	for (unsigned int i = 0; i < FAKEKFD_STALL_COUNT; i++)
		stall += spots->stall_bounds[i] <= point;
	return stall;
}
