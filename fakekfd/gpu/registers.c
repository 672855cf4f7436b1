// SPDX-License-Identifier: MIT
/*
 * The register file: device-wide, so in memory that all processes share, and with a copy of each
 * register for every XCC, SE, array and instance. Most are only ever broadcast to, so a register
 * is a single word until a write tells its copies apart.
 */
#include "fakekfd/gpu/registers.h"

#define GRBM_GFX_INDEX 0xc200
#define BROADCAST_SA BIT(29)
#define BROADCAST_INSTANCE BIT(30)
#define BROADCAST_SE BIT(31)
#define BROADCAST (BROADCAST_SA | BROADCAST_INSTANCE | BROADCAST_SE)

#define INSTANCES 64
#define SLOT_BITS 12
#define SLOTS (1U << SLOT_BITS)
#define SPREADS (512 * FK_MAX_XCCS)

typedef uint32_t spread[FK_MAX_SES][FK_MAX_SAS][INSTANCES];

struct cell {
	uint32_t value;	 /* of every copy, unless they differ */
	uint16_t spread; /* 1 + the index of the room for its copies; 0 before they first differ */
	bool differs;
};

struct fk_register_file {
	uint32_t gfx_index[FK_MAX_XCCS]; /* XOR BROADCAST, which makes zero the state after reset */
	uint32_t spreads_used;
	uint32_t keys[SLOTS]; /* a hash table of 1 + the address */
	struct cell cells[SLOTS][FK_MAX_XCCS];
	spread spreads[SPREADS];
};

/* A half-open range of one coordinate. */
struct selection {
	unsigned int first, end;
};

static struct fk_register_access open_access(struct fk_registers *registers, unsigned int xcc)
{
	const struct fk_gpu *gpu = registers->queue->device->gpu;

	if (unlikely(!registers->file)) {
		registers->file = fk_gpu_area(gpu, FK_AREA_GPU, sizeof(*registers->file));
		fk_gpu_lock(gpu);
		fk_hw_enter(gpu);
	}
	return (struct fk_register_access){ registers->queue, gpu, xcc,
					    registers->file->gfx_index[xcc] ^ BROADCAST };
}

void fk_registers_release(struct fk_registers *registers)
{
	if (registers->file)
		fk_gpu_unlock(registers->queue->device->gpu);
	registers->file = NULL;
}

static struct selection select_copies(uint32_t gfx_index, uint32_t broadcast, unsigned int shift,
				      unsigned int count)
{
	unsigned int index = gfx_index >> shift & 0xff;

	if (gfx_index & broadcast)
		return (struct selection){ 0, count };
	return (struct selection){ index, index < count ? index + 1 : index };
}

#define selected_ses(index) select_copies(index, BROADCAST_SE, 16, FK_MAX_SES)
#define selected_arrays(index) select_copies(index, BROADCAST_SA, 8, FK_MAX_SAS)
#define selected_instances(index) select_copies(index, BROADCAST_INSTANCE, 0, INSTANCES)

/* NULL if the register has never been written and @create is false, or if the file is full. */
static struct cell *find_cell(struct fk_register_file *file, uint32_t reg, unsigned int xcc,
			      bool create)
{
	uint32_t slot = reg * 0x9e3779b1 >> (32 - SLOT_BITS);

	for (unsigned int tries = 0; tries < SLOTS; tries++, slot = (slot + 1) % SLOTS) {
		if (!file->keys[slot] && create)
			file->keys[slot] = reg + 1;
		if (file->keys[slot] == reg + 1)
			return &file->cells[slot][xcc];
		if (!file->keys[slot])
			break;
	}
	return NULL;
}

static void write_copies(spread copies, uint32_t gfx_index, uint32_t value)
{
	struct selection ses = selected_ses(gfx_index), arrays = selected_arrays(gfx_index);
	struct selection instances = selected_instances(gfx_index);

	for (unsigned int se = ses.first; se < ses.end; se++)
		for (unsigned int sa = arrays.first; sa < arrays.end; sa++)
			for (unsigned int i = instances.first; i < instances.end; i++)
				copies[se][sa][i] = value;
}

static bool write_file(struct fk_register_file *file, const struct fk_register_access *access,
		       uint32_t reg, uint32_t value)
{
	struct cell *cell = find_cell(file, reg, access->xcc, true);

	if (!cell)
		return false;
	if ((access->gfx_index & BROADCAST) == BROADCAST ||
	    (!cell->differs && cell->value == value)) {
		cell->value = value;
		cell->differs = false;
		return true;
	}
	if (!cell->spread) {
		if (file->spreads_used == SPREADS)
			return false;
		cell->spread = ++file->spreads_used;
	}
	if (!cell->differs)
		write_copies(file->spreads[cell->spread - 1], BROADCAST, cell->value);
	cell->differs = true;
	write_copies(file->spreads[cell->spread - 1], access->gfx_index, value);
	return true;
}

/* A read of several copies gets the first. */
static uint32_t read_file(struct fk_register_file *file, const struct fk_register_access *access,
			  uint32_t reg)
{
	const struct cell *cell = find_cell(file, reg, access->xcc, false);
	struct selection ses = selected_ses(access->gfx_index);
	struct selection arrays = selected_arrays(access->gfx_index);
	struct selection instances = selected_instances(access->gfx_index);

	if (!cell || ses.first == ses.end || arrays.first == arrays.end ||
	    instances.first == instances.end)
		return 0;
	if (!cell->differs)
		return cell->value;
	return file->spreads[cell->spread - 1][ses.first][arrays.first][instances.first];
}

static bool is_sh(uint32_t reg)
{
	return reg - FK_SH_BASE < FK_SH_COUNT;
}

uint32_t fk_queue_sh_register(const struct fk_queue *queue, unsigned int xcc, uint32_t reg)
{
	return is_sh(reg) ? queue->sh[xcc][reg - FK_SH_BASE] : 0;
}

void fk_register_write(struct fk_registers *registers, uint32_t xccs, uint32_t reg, uint32_t value)
{
	struct fk_queue *queue = registers->queue;

	for_each_set_bit(xcc, xccs) {
		struct fk_register_access access = open_access(registers, xcc);

		queue->device->activity.register_writes++;
		if (reg == GRBM_GFX_INDEX) {
			registers->file->gfx_index[xcc] = value ^ BROADCAST;
		} else if (is_sh(reg)) {
			queue->sh[xcc][reg - FK_SH_BASE] = value;
			fk_hw_write(&access, reg, value);
		} else if (!fk_hw_write(&access, reg, value) &&
			   !write_file(registers->file, &access, reg, value)) {
			fk_queue_unsupported(queue, "no room to model register %#x", reg);
		}
	}
}

uint32_t fk_register_read(struct fk_registers *registers, unsigned int xcc, uint32_t reg)
{
	struct fk_register_access access = open_access(registers, xcc);
	uint32_t value;

	if (reg == GRBM_GFX_INDEX)
		return access.gfx_index;
	if (fk_hw_read(&access, reg, &value))
		return value;
	return is_sh(reg) ? fk_queue_sh_register(registers->queue, xcc, reg)
			  : read_file(registers->file, &access, reg);
}
