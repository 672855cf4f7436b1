// SPDX-License-Identifier: MIT
/* The fields of a sample, placed as ROCr's trap handlers and the snapshot hardware place them. */
#include "fakekfd/hw/samples.h"
#include "fakekfd/hw/settings.h"

#define FIRST_COMPUTE_VMID 8
#define SNAPSHOT_VALID 1
#define SNAPSHOT_ISSUED 2
#define GFX9_SNAPSHOT_ERROR BIT(26)
#define GFX950_MID_MACRO BIT(31)
#define GFX1250_LOCK_ERROR BIT(14)

enum family {
	GFX9,
	GFX12
};

/* An instruction's type, and its unit's bit in the arbiter's masks. */
static const struct {
	uint8_t type[2], unit[2];
} issue_of[FK_OPS] = {
	[FK_OP_SILENT] = { { 12, 11 }, { 0, 0 } },
	[FK_OP_SALU] = { { 2, 1 }, { 5, 5 } },
	[FK_OP_SMEM] = { { 2, 1 }, { 5, 5 } },
	[FK_OP_VALU] = { { 0, 0 }, { 7, 6 } },
	[FK_OP_MATRIX] = { { 1, 15 }, { 6, 6 } },
	[FK_OP_SCALED_MATRIX] = { { 1, 15 }, { 6, 6 } },
	[FK_OP_LOAD] = { { 3, 2 }, { 4, 4 } },
	[FK_OP_STORE] = { { 3, 2 }, { 4, 4 } },
	[FK_OP_FLAT_LOAD] = { { 5, 14 }, { 2, 4 } },
	[FK_OP_FLAT_STORE] = { { 5, 14 }, { 2, 4 } },
	[FK_OP_LDS] = { { 4, 3 }, { 3, 3 } },
	[FK_OP_BVH] = { { 3, 2 }, { 4, 4 } },
	[FK_OP_BRANCH_NOT_TAKEN] = { { 9, 8 }, { 0, 0 } },
	[FK_OP_BRANCH_TAKEN] = { { 10, 9 }, { 0, 0 } },
	[FK_OP_JUMP] = { { 11, 10 }, { 5, 5 } },
	[FK_OP_IMMEDIATE] = { { 12, 11 }, { 0, 0 } },
	[FK_OP_WAIT] = { { 12, 11 }, { 0, 0 } },
	[FK_OP_BARRIER] = { { 8, 7 }, { 0, 0 } },
	[FK_OP_MESSAGE] = { { 7, 6 }, { 0, 0 } },
	[FK_OP_END] = { { 7, 6 }, { 0, 0 } },
};

static const uint8_t no_instruction_type[2] = { 13, 12 };

static const uint8_t reason_of[FAKEKFD_STALL_COUNT][2] = {
	[FAKEKFD_STALL_NONE] = { 7, 6 }, /* which then means nothing */
	[FAKEKFD_STALL_NO_INSTRUCTION] = { 0, 0 }, [FAKEKFD_STALL_ALU_DEPENDENCY] = { 1, 1 },
	[FAKEKFD_STALL_WAITCNT] = { 2, 2 },	   [FAKEKFD_STALL_INTERNAL] = { 3, 7 },
	[FAKEKFD_STALL_BARRIER] = { 4, 5 },	   [FAKEKFD_STALL_ARBITER] = { 5, 3 },
	[FAKEKFD_STALL_EXECUTION] = { 6, 6 },	   [FAKEKFD_STALL_OTHER] = { 7, 6 },
	[FAKEKFD_STALL_SLEEP] = { 7, 4 },
};

struct wave {
	struct fk_cu cu;
	uint32_t simd, slot;
	uint32_t neighbours; /* the waves on its CU, itself included */
};

/* What the snapshot hardware saw. */
struct snapshot {
	enum fk_op op;
	enum fakekfd_stall stall;
	bool spoilt;
	uint32_t random;
};

/* SplitMix64 */
static uint64_t next_random(uint64_t *seed)
{
	uint64_t z = *seed += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

/* Sets the workgroup's coordinates and returns its work-items: those at an edge may be short. */
static uint32_t locate_group(struct fk_record *record, const struct fk_dispatch *dispatch,
			     uint64_t group)
{
	uint32_t items = 1;

	for (unsigned int axis = 0; axis < 3; axis++) {
		uint32_t size = dispatch->group_size[axis];
		uint32_t id = group;

		if (group >= dispatch->groups[axis]) {
			id = group % dispatch->groups[axis];
			group /= dispatch->groups[axis];
		} else {
			group = 0;
		}
		record->workgroup[axis] = id;
		items *= MIN(size, dispatch->grid[axis] - id * size);
	}
	return items;
}

/* Picks a wave of the workgroup that the CU has reached, @round of them having gone before. */
static struct wave pick_wave(struct fk_record *record, const struct fk_dispatch *dispatch,
			     unsigned int cu, uint64_t round, uint32_t random)
{
	const struct fk_gpu *gpu = dispatch->gpu;
	unsigned int lanes = dispatch->kernel->wave_size, simds = gpu->chip.simd_per_cu;
	uint64_t group = round * dispatch->cu_count + cu;
	uint32_t items, index, place;

	if (group >= dispatch->group_count)
		group -= dispatch->cu_count;
	items = locate_group(record, dispatch, group);
	index = fk_below(random, (items + lanes - 1) >> __builtin_ctz(lanes));
	place = round * dispatch->waves_per_group + index;
	record->exec = low_bits(MIN(lanes, items - index * lanes));
	record->wave_and_chiplet = index | dispatch->cus[cu].xcc << 8;
	return (struct wave){
		.cu = dispatch->cus[cu],
		.simd = place & (simds - 1),
		.slot = place >> __builtin_ctz(simds) & (fk_wave_slots(gpu) - 1),
		.neighbours = MIN(dispatch->cu_waves[cu], simds * fk_wave_slots(gpu)),
	};
}

static uint32_t hw_id_of(const struct fk_tick *tick, const struct wave *wave)
{
	uint32_t pipe = tick->dispatch->queue_id % 4, queue = tick->dispatch->queue_id / 4 % 8;
	uint32_t wgp = wave->cu.cu, simd = wave->simd;

	if (fk_is_gfx9(tick->generation))
		return wave->slot | simd << 4 | pipe << 6 | wave->cu.cu << 8 | wave->cu.sa << 12 |
		       wave->cu.se << 13 | FIRST_COMPUTE_VMID << 20 | queue << 24 | BIT(30);
	if (fk_cus_per_wgp(tick->dispatch->gpu) == 2) {
		simd |= wgp % 2 << 1;
		wgp /= 2;
	}
	return wave->slot | queue << 5 | wgp << 10 | simd << 14 | wave->cu.sa << 16 | BIT(17) |
	       wave->cu.se % 4 << 18 | pipe << 20 | (uint32_t)FIRST_COMPUTE_VMID << 28;
}

static uint32_t type_of(const struct snapshot *seen, enum family family)
{
	return seen->stall ? no_instruction_type[family] : issue_of[seen->op].type[family];
}

/* The units that issued in the low byte, and those that stalled in the next. */
static uint32_t arbiter_of(const struct snapshot *seen, enum family family)
{
	uint32_t unit = 1 << issue_of[seen->op].unit[family];

	return unit * ((seen->stall == FAKEKFD_STALL_NONE) |
		       (seen->stall == FAKEKFD_STALL_ARBITER) |
		       (seen->stall == FAKEKFD_STALL_EXECUTION) * 0x101);
}

static void snapshot_gfx9(struct fk_record *record, const struct wave *wave,
			  const struct snapshot *seen)
{
	record->snapshot[0] = SNAPSHOT_VALID | SNAPSHOT_ISSUED * !seen->stall |
			      type_of(seen, GFX9) << 3 | reason_of[seen->stall][GFX9] << 7 |
			      arbiter_of(seen, GFX9) << 10;
	record->snapshot[1] = wave->neighbours;
	if (seen->spoilt)
		record->snapshot[0] ^= seen->random & 1 ? SNAPSHOT_VALID : GFX9_SNAPSHOT_ERROR;
	/* Caught between the two halves, it reports the second. */
	if (seen->op == FK_OP_SCALED_MATRIX && seen->random & 2) {
		record->pc += 8;
		record->snapshot[1] |= GFX950_MID_MACRO;
	}
}

static void snapshot_gfx12(struct fk_record *record, const struct wave *wave,
			   const struct snapshot *seen, enum fk_generation generation)
{
	uint32_t waiting = seen->stall == FAKEKFD_STALL_WAITCNT;
	uint32_t loads = waiting + bit_field(seen->random, 3, 2);
	uint32_t stores = bit_field(seen->random, 4, 4), lds = bit_field(seen->random, 6, 5);
	uint32_t scalar = bit_field(seen->random, 7, 7);
	bool wrong_slot = seen->spoilt && generation == FK_GFX1250 && seen->random & 1;

	record->snapshot[0] = SNAPSHOT_VALID * (!seen->spoilt || wrong_slot) |
			      SNAPSHOT_ISSUED * !seen->stall | type_of(seen, GFX12) << 2 |
			      reason_of[seen->stall][GFX12] << 6;
	record->snapshot[1] = wave->neighbours;
	record->snapshot[2] = loads | stores << 6 | lds << 21 | scalar << 27;
	if (generation != FK_GFX1250) {
		record->snapshot[1] |= arbiter_of(seen, GFX12) << 6;
		return;
	}
	record->snapshot[0] |= (wave->slot ^ wrong_slot) << 9 |
			       GFX1250_LOCK_ERROR * !bit_field(seen->random, 13, 8) |
			       bit_field(seen->random, 15, 14) << 20 |		      /* async */
			       bit_field(seen->random, 16, 16) << 26;		      /* tensor */
	record->snapshot[1] |= arbiter_of(seen, GFX12) << 9 | (loads + stores) << 26; /* xnack */
}

/* Returns whether it is invalid. */
static bool take_snapshot(struct fk_record *record, const struct fk_tick *tick,
			  const struct wave *wave, enum fk_op op, uint64_t random)
{
	struct snapshot seen = {
		.op = op,
		.stall = fk_pick_stall(tick->spots, op, random),
		.spoilt = fk_below(random >> 32, 100) < fk_settings.invalid_percent,
		.random = random >> 32,
	};

	if (fk_is_gfx9(tick->generation))
		snapshot_gfx9(record, wave, &seen);
	else
		snapshot_gfx12(record, wave, &seen, tick->generation);
	return seen.spoilt;
}

unsigned int fk_write_records(struct fk_record *records, const struct fk_tick *tick,
			      unsigned int first, unsigned int count, uint64_t *seed)
{
	const struct fk_dispatch *dispatch = tick->dispatch;
	uint64_t rounds = DIV_ROUND_UP(dispatch->group_count, dispatch->cu_count);
	uint64_t round = (unsigned __int128)rounds * tick->cycle / tick->cycles;
	uint64_t ns = dispatch->start_ns + tick->cycle * 1000 / dispatch->gpu->chip.clock_mhz;
	unsigned int invalid = 0;

	for (unsigned int i = 0; i < count; i++) {
		uint64_t random = next_random(seed);
		const struct fk_hot_spot *spot = fk_pick_spot(tick->spots, random);
		struct fk_record *record = &records[i];
		struct wave wave = pick_wave(record, dispatch, first + i, round, random >> 32);

		record->pc = dispatch->kernel->entry_address + spot->offset;
		record->hw_id = hw_id_of(tick, &wave);
		record->timestamp = fk_gpu_ticks(ns);
		record->correlation = bit_field(dispatch->packet_slot, 24, 0) |
				      bit_field(dispatch->doorbell_id, 9, 0) << 32;
		memset(record->snapshot, 0, sizeof(record->snapshot));
		if (tick->stochastic)
			invalid += take_snapshot(record, tick, &wave, spot->op, next_random(seed));
	}
	return invalid;
}
