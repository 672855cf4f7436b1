// SPDX-License-Identifier: MIT
/* What the counter registers do when a packet writes or reads them. */
#include "fakekfd/hw/counters.h"
#include "fakekfd/hw/settings.h"

#define FIRST_XCC_REGISTER 0xd000
#define FIRST_SELECT_REGISTER 0xd800 /* those below hold counts */
#define CP_PERFMON_CNTL 0xd808
#define PERFMON_SAMPLE_ENABLE BIT(10)
#define SQ_PERFCOUNTER_CTRL 0xd9e0 /* the others of enum fk_sq_control follow it */

/* An XCC reaches its AID by setting this bit in the address. */
#define REMOTE_DIE 0x40000000
#define FIRST_AID_REGISTER 0x6000
#define GRBMA_GFX_INDEX 0x6011
#define AID_PERFMON_CNTL 0x64c2

/* The same for every GPU, as an area outlasts a change of machine. Ten times what gfx1250 needs. */
#define AREA_SIZE (4 << 20)

#define ARBITERS 2

enum role {
	UNKNOWN,
	SELECT,
	LOW,
	HIGH,
	SQ_CONTROL,
	PERFMON,
	AID_INDEX,
};

static void lay_out_units(const struct fk_hw *hw, struct fk_units *units)
{
	const struct fk_chip *chip = &hw->gpu->chip;
	const struct fk_block *block = units->block;
	unsigned int xccs = hw->gpu->xcc_count;

	units->dies = (struct fk_range){ 0, xccs };
	if (block->scope == FK_PER_AID)
		units->dies = (struct fk_range){ xccs, xccs + DIV_ROUND_UP(xccs, FK_XCCS_PER_AID) };
	units->ses = block->scope >= FK_PER_SE ? chip->se_per_xcc : 1;
	units->sas = block->scope >= FK_PER_SA ? chip->sa_per_se : 1;
	units->instances = block->instances;
	if (block->scope == FK_PER_WGP)
		units->instances *= DIV_ROUND_UP(chip->cu_per_sa, fk_cus_per_wgp(hw->gpu));
	else if (block->scope == FK_PER_ARBITER)
		units->instances *= ARBITERS;
	else if (block->instances == FK_EACH_CU)
		units->instances = chip->cu_per_sa * chip->sa_per_se / units->sas;
	units->count = units->ses * units->sas * units->instances;
}

static void assign(struct fk_counters *counters, uint32_t reg, enum role role, unsigned int bank)
{
	uint32_t index = reg >= FIRST_XCC_REGISTER ? reg - FIRST_XCC_REGISTER
						   : reg - FIRST_AID_REGISTER + FK_XCC_REGISTERS;

	counters->registers[index] = (struct fk_register){ role, bank };
}

static void add_block(struct fk_counters *counters, enum fk_block_id id,
		      const struct fk_block *block)
{
	struct fk_units *units = &counters->units[id];

	units->id = id;
	units->block = block;
	lay_out_units(counters->hw, units);
	counters->die_count = MAX(counters->die_count, units->dies.end);
	for (unsigned int slot = 0; slot < FK_MAX_SLOTS && block->select[slot]; slot++) {
		unsigned int bank = id * FK_MAX_SLOTS + slot;

		counters->banks[bank] = (struct fk_bank){ units, slot, counters->cells_per_die };
		counters->cells_per_die += units->count;
		assign(counters, block->select[slot], SELECT, bank);
		assign(counters, block->low[slot], LOW, bank);
		if (block->high != FK_HIGH_NONE)
			assign(counters, block->low[slot] + block->high, HIGH, bank);
	}
	units->events = fk_hw_allocate(FK_MAX_EVENTS, sizeof(*units->events));
	fk_describe_events(counters->hw->generation, id, units->events);
}

struct fk_counters *fk_counters_create(const struct fk_hw *hw)
{
	struct fk_counters *counters = fk_hw_allocate(1, sizeof(*counters));
	size_t cells;

	counters->hw = hw;
	for (enum fk_block_id id = 0; id < FK_BLOCK_IDS; id++)
		if (fk_block(hw->generation, id))
			add_block(counters, id, fk_block(hw->generation, id));
	assign(counters, CP_PERFMON_CNTL, PERFMON, 0);
	assign(counters, AID_PERFMON_CNTL, PERFMON, 0);
	assign(counters, GRBMA_GFX_INDEX, AID_INDEX, 0);
	for (unsigned int control = 0; control < FK_SQ_CONTROLS; control++)
		assign(counters, SQ_PERFCOUNTER_CTRL + control, SQ_CONTROL, control);

	cells = (size_t)counters->cells_per_die * counters->die_count;
	if (sizeof(*counters->device) + cells * sizeof(struct fk_cell) > AREA_SIZE)
		fk_fatal("node %u has too many CUs for its counters to be modelled", hw->gpu->node);
	counters->device = fk_gpu_area(hw->gpu, FK_AREA_HW, AREA_SIZE);
	return counters;
}

void fk_counters_destroy(struct fk_counters *counters)
{
	if (!counters)
		return;
	for (enum fk_block_id id = 0; id < FK_BLOCK_IDS; id++) {
		free(counters->units[id].events);
		free(counters->units[id].loads);
	}
	free(counters->script);
	free(counters);
}

/* An axis that a block does not have is ignored. */
static inline struct fk_range range_along(const struct fk_units *units, uint32_t gfx_index,
					  enum fk_axis axis)
{
	const struct fk_block *block = units->block;
	unsigned int field = fk_index_field(gfx_index, axis);
	/* The instance field may hold the number of a WGP or an arbiter above the instance. */
	unsigned int shift = block->scope == FK_PER_WGP	      ? 2
			     : block->scope == FK_PER_ARBITER ? 4
							      : 0;
	unsigned int first;

	if (axis == FK_AXIS_SE && block->scope >= FK_PER_SE)
		return fk_index_range(gfx_index, axis, units->ses);
	if (axis == FK_AXIS_SA && block->scope >= FK_PER_SA)
		return fk_index_range(gfx_index, axis, units->sas);
	if (axis != FK_AXIS_INSTANCE || units->instances == 1)
		return (struct fk_range){ 0, 1 };
	if (!shift || fk_index_broadcasts(gfx_index, axis))
		return fk_index_range(gfx_index, axis, units->instances);
	first = (field >> shift) * block->instances + (field & low_bits(shift)) % block->instances;
	return (struct fk_range){ first, MIN(first + 1, units->instances) };
}

static void write_select(struct fk_counters *counters, const struct fk_register_access *access,
			 unsigned int index, uint32_t select)
{
	struct fk_die *die = &counters->device->dies[access->xcc];
	const struct fk_bank *bank = &counters->banks[index];
	const struct fk_units *units = bank->units;
	struct fk_cell *cells = fk_bank_cells(counters, access->xcc, bank);
	struct fk_range ses = range_along(units, access->gfx_index, FK_AXIS_SE);
	struct fk_range sas = range_along(units, access->gfx_index, FK_AXIS_SA);
	struct fk_range instances = range_along(units, access->gfx_index, FK_AXIS_INSTANCE);

	if (die->state == FK_PERFMON_STARTED)
		fk_counters_settle(counters, access->xcc);
	if (!die->in_use[index]) {
		die->in_use[index] = true;
		die->used[die->used_count++] = index;
	}
	if (units->events[select & units->block->event_mask].basis >= FK_ALL_CYCLES)
		die->follows_clock[index] = true;
	for (unsigned int se = ses.first; se < ses.end; se++)
		for (unsigned int sa = sas.first; sa < sas.end; sa++)
			for (unsigned int i = instances.first; i < instances.end; i++)
				cells[(se * units->sas + sa) * units->instances + i].select =
					select;
}

static void write_perfmon(struct fk_counters *counters, const struct fk_register_access *access,
			  uint32_t value)
{
	struct fk_die *die = &counters->device->dies[access->xcc];
	enum fk_perfmon_state state = bit_field(value, 3, 0);
	uint64_t start = -fk_settings.wrap_distance;

	if (state > FK_PERFMON_STOPPED) {
		fk_queue_unsupported(access->queue, "CP_PERFMON_CNTL state %u", state);
		return;
	}
	if (die->state == FK_PERFMON_STARTED || state == FK_PERFMON_STARTED)
		fk_counters_settle(counters, access->xcc);
	die->state = state;
	if (state != FK_PERFMON_RESET && !(value & PERFMON_SAMPLE_ENABLE))
		return;
	for (unsigned int i = 0; i < die->used_count; i++) {
		const struct fk_bank *bank = &counters->banks[die->used[i]];
		struct fk_cell *cell = fk_bank_cells(counters, access->xcc, bank);

		for (struct fk_cell *end = cell + bank->units->count; cell < end; cell++) {
			if (state == FK_PERFMON_RESET)
				cell->count = start;
			cell->latched = cell->count;
		}
	}
}

static void write_sq_control(struct fk_counters *counters, const struct fk_register_access *access,
			     enum fk_sq_control control, uint32_t value)
{
	struct fk_die *die = &counters->device->dies[access->xcc];
	struct fk_range ses = fk_index_range(access->gfx_index, FK_AXIS_SE, FK_MAX_SES);

	if (control == FK_SQ_MASK && (uint16_t)value && (uint16_t)value != UINT16_MAX)
		fk_queue_unsupported(access->queue, "SQ_PERFCOUNTER_MASK picks out some CUs");
	for (unsigned int se = ses.first; se < ses.end; se++)
		die->sq_control[se][control] = value;
}

/* Finds a register. For one of an AID, points *@access at @remote, which addresses that die. */
static struct fk_register locate(const struct fk_counters *counters, uint32_t address,
				 const struct fk_register_access **access,
				 struct fk_register_access *remote)
{
	uint32_t in_xcc = address - FIRST_XCC_REGISTER;
	uint32_t in_aid = address - (REMOTE_DIE | FIRST_AID_REGISTER);
	unsigned int xccs = counters->hw->gpu->xcc_count;

	if (likely(in_xcc < FK_XCC_REGISTERS))
		return counters->registers[in_xcc];
	if (in_aid >= FK_AID_REGISTERS || counters->die_count == xccs)
		return (struct fk_register){ .role = UNKNOWN };
	*remote = **access;
	remote->xcc = xccs + remote->xcc / FK_XCCS_PER_AID;
	remote->gfx_index = counters->device->dies[remote->xcc].gfx_index;
	*access = remote;
	return counters->registers[FK_XCC_REGISTERS + in_aid];
}

bool fk_counters_write(struct fk_counters *counters, const struct fk_register_access *access,
		       uint32_t address, uint32_t value)
{
	struct fk_register_access remote;
	struct fk_register reg = locate(counters, address, &access, &remote);

	switch (reg.role) {
	case SELECT:
		write_select(counters, access, reg.bank, value);
		return true;
	case SQ_CONTROL:
		write_sq_control(counters, access, reg.bank, value);
		return true;
	case PERFMON:
		write_perfmon(counters, access, value);
		return true;
	case AID_INDEX:
		counters->device->dies[access->xcc].gfx_index = value;
		return true;
	default:
		return false;
	}
}

/* A read from a harvested WGP is answered by a live one. */
static unsigned int answering_instance(const struct fk_gpu *gpu, const struct fk_block *block,
				       uint32_t active_cus, unsigned int instance)
{
	unsigned int cus = fk_cus_per_wgp(gpu);

	if (!active_cus || active_cus & BIT(instance / block->instances * cus))
		return instance;
	return __builtin_ctz(active_cus) / cus * block->instances + instance % block->instances;
}

/* NULL where there is no such unit. */
static const struct fk_cell *addressed_cell(const struct fk_counters *counters,
					    const struct fk_register_access *access,
					    const struct fk_bank *bank)
{
	const struct fk_units *units = bank->units;
	uint32_t gfx_index = bit_field(access->gfx_index, 23, 0);
	unsigned int se = range_along(units, gfx_index, FK_AXIS_SE).first;
	unsigned int sa = range_along(units, gfx_index, FK_AXIS_SA).first;
	unsigned int instance = range_along(units, gfx_index, FK_AXIS_INSTANCE).first;

	if (se >= units->ses || sa >= units->sas || instance >= units->instances)
		return NULL;
	if (units->block->scope == FK_PER_WGP)
		instance =
			answering_instance(access->gpu, units->block,
					   access->gpu->active_cus[access->xcc][se][sa], instance);
	return fk_bank_cells(counters, access->xcc, bank) +
	       (se * units->sas + sa) * units->instances + instance;
}

static uint32_t read_cell(const struct fk_cell *cell, enum role role)
{
	if (!cell)
		return 0;
	return role == SELECT ? cell->select : cell->latched >> 32 * (role == HIGH);
}

bool fk_counters_read(struct fk_counters *counters, const struct fk_register_access *access,
		      uint32_t address, uint32_t *value)
{
	struct fk_register_access remote;
	struct fk_register reg = locate(counters, address, &access, &remote);
	const struct fk_die *die = &counters->device->dies[access->xcc];
	unsigned int se = fk_index_field(access->gfx_index, FK_AXIS_SE);

	switch (reg.role) {
	case UNKNOWN:
		if (address & REMOTE_DIE ||
		    (address >= FIRST_XCC_REGISTER && address < FIRST_SELECT_REGISTER))
			fk_queue_unsupported(access->queue, "no counter is modelled at %#x",
					     address);
		return false;
	case SQ_CONTROL:
		*value = se < FK_MAX_SES ? die->sq_control[se][reg.bank] : 0;
		return true;
	case PERFMON:
		*value = die->state;
		return true;
	case AID_INDEX:
		*value = die->gfx_index;
		return true;
	default:
		*value = read_cell(addressed_cell(counters, access, &counters->banks[reg.bank]),
				   reg.role);
		return true;
	}
}
