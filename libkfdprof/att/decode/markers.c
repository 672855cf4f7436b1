// SPDX-License-Identifier: MIT
#include "libkfdprof/att/decode/markers.h"

#include "common/util.h"

#define MARKERS_ON 0x434f5200
#define OPCODE_CODE_OBJECT 4
#define MAX_MAPPINGS 16384

enum marker_type {
	COMMIT,
	SIZE_LOW,
	BASE_LOW,
	BASE_HIGH,
	SIZE_HIGH,
	ID_LOW,
	ID_HIGH,
};

static uint64_t join(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

void kp_markers_reset(struct kp_markers *markers)
{
	*markers =
		(struct kp_markers){ .mappings = markers->mappings, .capacity = markers->capacity };
}

void kp_markers_compute_write(struct kp_markers *markers, unsigned int pipe, uint32_t reg,
			      uint32_t value)
{
	if (reg != COMPUTE_PGM_LO && reg != COMPUTE_PGM_HI)
		return;
	markers->pipes[pipe].program[reg - COMPUTE_PGM_LO] = value;
	markers->entry_pipes = 0;
}

static bool holds(const struct kp_mapping *mapping, uint64_t address)
{
	return !mapping->overlaps && address - mapping->base < mapping->size;
}

static int commit(struct kp_markers *markers, const uint32_t *fields, uint32_t word)
{
	struct kp_mapping new = {
		.id = word >> 2 ?: join(fields[ID_HIGH], fields[ID_LOW]),
		.base = join(fields[BASE_HIGH], fields[BASE_LOW]),
		.size = join(fields[SIZE_HIGH], fields[SIZE_LOW]),
		.loaded = !(word & 1),
		.from_start = word & 2,
	};
	size_t place = markers->count;

	markers->entry_pipes = 0;
	for (size_t i = 0; i < markers->count; i++) {
		struct kp_mapping *known = &markers->mappings[i];

		if (known->loaded && known->id == new.id) {
			known->loaded = new.loaded;
			return 0;
		}
		if (known->loaded && !known->overlaps)
			new.overlaps |= holds(known, new.base) || holds(&new, known->base);
		if (!known->loaded && place == MAX_MAPPINGS)
			place = i;
	}
	if (!new.loaded || !new.id || place == MAX_MAPPINGS)
		return 0;
	if (array_reserve(markers->mappings, markers->capacity, place + 1))
		return -ENOMEM;
	markers->count = MAX(markers->count, place + 1);
	markers->mappings[place] = new;
	markers->doubled_sizes |= fields[SIZE_HIGH] && fields[SIZE_HIGH] == fields[SIZE_LOW];
	return 0;
}

int kp_markers_write(struct kp_markers *markers, unsigned int pipe, uint32_t reg, uint32_t value)
{
	uint32_t *fields = markers->pipes[pipe].fields;

	if (reg != SQ_THREAD_TRACE_USERDATA_2)
		return 0;
	if (!markers->enabled) {
		markers->enabled = value == MARKERS_ON;
		return 0;
	}
	if (!markers->payload_due) {
		markers->payload_type = bit_field(value, 11, 8);
		markers->payload_due =
			(value & ~0xf00u) == OPCODE_CODE_OBJECT && markers->payload_type <= ID_HIGH;
		return 0;
	}
	markers->payload_due = false;
	if (markers->payload_type == COMMIT)
		return commit(markers, fields, value);
	fields[markers->payload_type] = value;
	return 0;
}

static struct kfdprof_att_pc within(const struct kp_mapping *mapping, uint64_t address)
{
	return (struct kfdprof_att_pc){ .code_id = mapping->id,
					.address = address - mapping->base };
}

struct kfdprof_att_pc kp_markers_pc(struct kp_markers *markers, uint64_t address)
{
	/* Waves in a row run the same code, so the search starts where the last one ended. */
	for (size_t tried = 0, i = markers->last_hit; tried < markers->count; tried++) {
		const struct kp_mapping *mapping = &markers->mappings[i];

		if (mapping->loaded && holds(mapping, address)) {
			markers->last_hit = i;
			return within(mapping, address);
		}
		if (++i == markers->count)
			i = 0;
	}
	return (struct kfdprof_att_pc){ .address = address };
}

void kp_markers_find_entry(struct kp_markers *markers, unsigned int pipe)
{
	const uint32_t *program = markers->pipes[pipe].program;

	markers->entry = kp_markers_pc(markers, (join(program[1], program[0]) << 8) & low_bits(48));
	markers->entry_pipes = BIT(pipe);
}

void kp_markers_revisit(const struct kp_markers *markers, struct kfdprof_att_pc *pc)
{
	for (size_t i = 0; i < markers->count && !pc->code_id && pc->address; i++)
		if (markers->mappings[i].from_start && holds(&markers->mappings[i], pc->address))
			*pc = within(&markers->mappings[i], pc->address);
}

struct kfdprof_att_pc kp_markers_reread(const struct kp_markers *markers, struct kfdprof_att_pc pc)
{
	uint64_t address = pc.address;

	for (size_t i = 0; i < markers->count; i++)
		if (markers->mappings[i].id == pc.code_id)
			address = markers->mappings[i].base + pc.address;
	for (size_t i = 0; i < markers->count; i++)
		if (address - markers->mappings[i].base < (uint32_t)markers->mappings[i].size)
			return within(&markers->mappings[i], address);
	return pc;
}
