// SPDX-License-Identifier: MIT
/*
 * The PM4 that starts, reads and stops counters. It has the register effects of AMD's, but points
 * GRBM_GFX_INDEX at a unit once for all of its counters.
 */
#include "common/api.h"
#include "libkfdprof/counters/collect/program.h"

#define COMPUTE_PERFCOUNT_ENABLE 0x2e0b
#define CP_PERFMON_CNTL 0xd808
#define SQG_PERFCOUNTER_CTRL 0xd9d8
#define SQ_PERFCOUNTER_CTRL 0xd9e0
#define SQ_PERFCOUNTER_MASK 0xd9e1
#define SQ_PERFCOUNTER_CTRL2 0xd9e2
#define RLC_PERFMON_CLK_CNTL 0xdcbf
#define GRBMA_GFX_INDEX 0x6011
#define AID_PERFMON_CNTL 0x64c2

#define PERFMON_RESET 0x0
#define PERFMON_START 0x1
#define PERFMON_SAMPLE 0x401
#define SQ_ALL_CUS 0xffffffff
#define SQ_FORCE_ALL_VMIDS 0x1ffff

#define COPY_FROM_PERF_COUNTER 4
#define COPY_TO_PERF_COUNTER (4 << 8)
#define REMOTE_DIE (1u << 30)

#define SET_DWORDS 3
#define COPY_DWORDS 6
#define COPY_ADDRESS 4 /* the first of two dwords */
#define VALUE_DWORD 2  /* of both packets that write a register */
#define SECTION_DWORDS (KP_PM4_MAX_PREDICATED - SET_DWORDS - COPY_DWORDS) /* less its ending */

/* How packets reach a die's registers: 0 for the XCC's own, else the address bits of an AID. */
typedef uint64_t route_t;
#define LOCAL ((route_t)0)

static route_t route_to_aid(const struct kfdprof_program *program, uint32_t xcc)
{
	return REMOTE_DIE | (uint64_t)(1 + xcc / program->hw->xccs_per_aid) << 32;
}

static bool on_aid(const struct kp_bank *bank)
{
	return bank->units.block->level == KP_PER_AID;
}

static route_t route_to_bank(const struct kfdprof_program *program, const struct kp_bank *bank,
			     uint32_t xcc)
{
	return on_aid(bank) ? route_to_aid(program, xcc) : LOCAL;
}

static inline void write_register(struct kp_pm4 *pm4, route_t route, uint32_t reg, uint32_t value)
{
	if (route)
		kp_pm4_copy(pm4, pm4->dialect->immediate_to_register | COPY_TO_PERF_COUNTER, value,
			    route | reg);
	else
		kp_pm4_set_uconfig(pm4, reg, value);
}

static inline void read_register(struct kp_pm4 *pm4, route_t route, uint32_t reg, uint64_t address)
{
	kp_pm4_copy(pm4, pm4->dialect->register_to_memory | (route ? COPY_FROM_PERF_COUNTER : 0),
		    route | reg, address);
}

static inline void select_unit(struct kp_pm4 *pm4, route_t route, uint32_t index)
{
	write_register(pm4, route, route ? GRBMA_GFX_INDEX : KP_GRBM_GFX_INDEX, index);
}

/* Whether @xcc is the one that speaks for its AID, in a program that needs that. */
static bool leads_aid(const struct kfdprof_program *program, uint32_t xcc)
{
	return program->uses_aids && xcc % program->hw->xccs_per_aid == 0;
}

static void write_aids(const struct kfdprof_program *program, struct kp_pm4 *pm4, uint32_t reg,
		       uint32_t value)
{
	for (uint32_t xcc = 0; xcc < program->xcc_count; xcc++) {
		if (leads_aid(program, xcc)) {
			size_t section = kp_pm4_begin_xcc(pm4, xcc, program->xcc_count);

			write_register(pm4, route_to_aid(program, xcc), reg, value);
			kp_pm4_end_xcc(pm4, section);
		}
	}
}

static void broadcast(const struct kfdprof_program *program, struct kp_pm4 *pm4)
{
	kp_pm4_select(pm4, KP_GRBM_BROADCAST);
	write_aids(program, pm4, GRBMA_GFX_INDEX, KP_GRBM_BROADCAST);
}

static void set_state(const struct kfdprof_program *program, struct kp_pm4 *pm4, uint32_t state)
{
	kp_pm4_set_uconfig(pm4, CP_PERFMON_CNTL, state);
	write_aids(program, pm4, AID_PERFMON_CNTL, state);
}

static void write_selects(struct kp_pm4 *pm4, route_t route, const struct kp_bank *bank)
{
	for (uint32_t i = 0; i < bank->used; i++)
		write_register(pm4, route, bank->units.block->select[i], bank->counters[i].select);
}

/* Expects GRBM_GFX_INDEX on broadcast, and leaves it so. */
static void select_events(struct kp_pm4 *pm4, route_t route, const struct kp_bank *bank)
{
	const struct kp_units *units = &bank->units;

	if (units->instances == 1 || units->block->level == KP_PER_WGP) {
		write_selects(pm4, route, bank);
		return;
	}
	for (uint32_t instance = 0; instance < units->instances; instance++) {
		select_unit(pm4, route, kp_instance_index(units, instance));
		write_selects(pm4, route, bank);
	}
	select_unit(pm4, route, KP_GRBM_BROADCAST);
}

static void program_bank(const struct kfdprof_program *program, struct kp_pm4 *pm4,
			 const struct kp_bank *bank)
{
	if (!on_aid(bank)) {
		select_events(pm4, LOCAL, bank);
		return;
	}
	for (uint32_t xcc = 0; xcc < program->xcc_count; xcc += program->hw->xccs_per_aid) {
		size_t section = kp_pm4_begin_xcc(pm4, xcc, program->xcc_count);

		select_events(pm4, route_to_aid(program, xcc), bank);
		kp_pm4_end_xcc(pm4, section);
	}
}

static void emit_start(const struct kfdprof_program *program, struct kp_pm4 *pm4)
{
	const struct kp_counter_hw *hw = program->hw;
	uint32_t flags = program->block_flags;

	kp_pm4_wait_idle(pm4);
	broadcast(program, pm4);
	if (hw->gfx9_controls)
		kp_pm4_set_uconfig(pm4, RLC_PERFMON_CLK_CNTL, 1);
	set_state(program, pm4, PERFMON_RESET);
	if (flags & KP_BLOCK_TEXTURE)
		kp_pm4_set_uconfig(pm4, SQ_PERFCOUNTER_CTRL, hw->all_stages);
	if (!hw->gfx9_controls && flags & (KP_BLOCK_TEXTURE | KP_BLOCK_SQ | KP_BLOCK_SQG))
		kp_pm4_set_uconfig(pm4, SQ_PERFCOUNTER_CTRL2, SQ_FORCE_ALL_VMIDS);

	for (size_t i = 0; i < program->bank_count; i++)
		program_bank(program, pm4, &program->banks[i]);

	if (flags & KP_BLOCK_SQ && hw->gfx9_controls)
		kp_pm4_set_uconfig(pm4, SQ_PERFCOUNTER_MASK, SQ_ALL_CUS);
	if (flags & KP_BLOCK_SQ)
		kp_pm4_set_uconfig(pm4, SQ_PERFCOUNTER_CTRL, hw->sq_stages);
	if (flags & KP_BLOCK_SQG)
		kp_pm4_set_uconfig(pm4, SQG_PERFCOUNTER_CTRL, hw->sq_stages);
	kp_pm4_set_sh(pm4, COMPUTE_PERFCOUNT_ENABLE, 1);
	set_state(program, pm4, PERFMON_RESET);
	set_state(program, pm4, PERFMON_START);
	kp_pm4_wait_idle(pm4);
}

/* The packets that one XCC runs. A predicate has a limit, so it may take several. */
struct xcc_section {
	uint32_t xcc;
	size_t start;
};

static void renew_section(const struct kfdprof_program *program, struct kp_pm4 *pm4,
			  struct xcc_section *section)
{
	kp_pm4_end_xcc(pm4, section->start);
	section->start = kp_pm4_begin_xcc(pm4, section->xcc, program->xcc_count);
}

/* The packets that read a bank's first unit. The others differ only in index and addresses. */
struct unit_packets {
	uint32_t words[(1 + 2 * KP_MAX_BLOCK_COUNTERS) * COPY_DWORDS];
	size_t first_copy, dwords;
};

static void build_unit(const struct kfdprof_program *program, const struct kp_bank *bank,
		       uint32_t xcc, uint64_t results, struct unit_packets *packets)
{
	const struct kfdprof_buffer buffer = { .host = packets->words,
					       .size = sizeof(packets->words) };
	struct kp_pm4 pm4 = kp_pm4_begin(program->dialect, &buffer);
	const struct kp_block *block = bank->units.block;
	route_t route = route_to_bank(program, bank, xcc);
	int high = block->flags & KP_BLOCK_HI_FIRST ? -1 : 1;

	select_unit(&pm4, route, 0);
	packets->first_copy = pm4.count;
	for (uint32_t i = 0; i < bank->used; i++) {
		uint32_t event = bank->counters[i].event;
		uint64_t slot;

		if (event == KP_NO_EVENT)
			continue;
		slot = results + program->events[event].first_slot[xcc] * sizeof(uint64_t);
		read_register(&pm4, route, block->lo[i], slot);
		if (kp_bank_bits(bank) == 64)
			read_register(&pm4, route, block->lo[i] + high, slot + sizeof(uint32_t));
	}
	packets->dwords = pm4.count;
}

/* Nearly all of the streams' bytes are written here, so it keeps one packet in registers. */
static void repeat_unit(uint32_t *restrict to, const struct unit_packets *packets,
			const struct kp_unit *units, size_t first, size_t count)
{
	const size_t dwords = packets->dwords;

	for (size_t i = 0; i < count; i++) {
		memcpy(to + i * dwords, packets->words, COPY_DWORDS * sizeof(*to));
		to[i * dwords + VALUE_DWORD] = units[first + i].grbm_index;
	}
	for (size_t at = packets->first_copy; at < dwords; at += COPY_DWORDS) {
		uint32_t *copy = to + at;
		uint64_t address;

		memcpy(&address, packets->words + at + COPY_ADDRESS, sizeof(address));
		address += first * sizeof(uint64_t);
		for (size_t i = 0; i < count; i++, copy += dwords, address += sizeof(uint64_t)) {
			memcpy(copy, packets->words + at, COPY_ADDRESS * sizeof(*to));
			memcpy(copy + COPY_ADDRESS, &address, sizeof(address));
		}
	}
}

static void read_bank(const struct kfdprof_program *program, struct kp_pm4 *pm4,
		      struct xcc_section *section, const struct kp_bank *bank, uint64_t results)
{
	const struct kp_unit *units = bank->units.list + bank->units.first[section->xcc];
	size_t count = kp_units_in_xcc(&bank->units, section->xcc), batch;
	struct unit_packets packets;

	build_unit(program, bank, section->xcc, results, &packets);
	for (size_t first = 0; first < count; first += batch) {
		uint32_t *words;

		batch = MIN(count - first, SECTION_DWORDS / packets.dwords);
		if (pm4->count - section->start + batch * packets.dwords > SECTION_DWORDS)
			renew_section(program, pm4, section);
		words = kp_pm4_reserve(pm4, batch * packets.dwords);
		if (words)
			repeat_unit(words, &packets, units, first, batch);
	}
}

static void restore_broadcast(const struct kfdprof_program *program, struct kp_pm4 *pm4,
			      uint32_t xcc)
{
	kp_pm4_select(pm4, KP_GRBM_BROADCAST);
	if (leads_aid(program, xcc))
		select_unit(pm4, route_to_aid(program, xcc), KP_GRBM_BROADCAST);
}

static void emit_read(const struct kfdprof_program *program, struct kp_pm4 *pm4, uint64_t results)
{
	set_state(program, pm4, PERFMON_SAMPLE);
	for (uint32_t xcc = 0; xcc < program->xcc_count; xcc++) {
		struct xcc_section section = { .xcc = xcc };

		renew_section(program, pm4, &section);
		kp_pm4_select(pm4, KP_GRBM_BROADCAST);
		kp_pm4_wait_idle(pm4);
		for (size_t i = 0; i < program->bank_count; i++)
			read_bank(program, pm4, &section, &program->banks[i], results);
		restore_broadcast(program, pm4, xcc);
		kp_pm4_end_xcc(pm4, section.start);
	}
	kp_pm4_flush(pm4, results, program->info.slot_count * sizeof(uint64_t));
}

static void emit_checks(const struct kfdprof_program *program, struct kp_pm4 *pm4, uint64_t results)
{
	uint64_t selects = results + program->info.slot_count * sizeof(uint64_t);
	size_t section = kp_pm4_begin_xcc(pm4, 0, program->xcc_count);

	for (size_t i = 0; i < program->check_count; i++) {
		const struct kp_check *check = &program->checks[i];
		route_t route = route_to_bank(program, check->bank, 0);

		if (!check->counter)
			select_unit(pm4, route, check->unit->grbm_index);
		read_register(pm4, route, check->bank->units.block->select[check->counter],
			      selects + i * sizeof(uint32_t));
	}
	restore_broadcast(program, pm4, 0);
	kp_pm4_end_xcc(pm4, section);
	kp_pm4_flush(pm4, selects, program->check_count * sizeof(uint32_t));
}

static void emit_stop(const struct kfdprof_program *program, struct kp_pm4 *pm4)
{
	broadcast(program, pm4);
	set_state(program, pm4, program->hw->stop);
	if (program->hw->gfx9_controls)
		kp_pm4_set_uconfig(pm4, RLC_PERFMON_CLK_CNTL, 0);
	kp_pm4_wait_idle(pm4);
}

void kp_program_emit(const struct kfdprof_program *program, struct kp_pm4 *pm4, uint64_t results,
		     struct kfdprof_counter_streams *streams)
{
	size_t read_dwords, sample_dwords;

	/* Read and sample are the beginnings of finish. */
	emit_read(program, pm4, results);
	read_dwords = pm4->count - pm4->stream_start;
	emit_checks(program, pm4, results);
	sample_dwords = pm4->count - pm4->stream_start;
	emit_stop(program, pm4);
	streams->finish = streams->sample = streams->read = kp_pm4_end_stream(pm4);
	streams->read.dwords = read_dwords;
	streams->sample.dwords = sample_dwords;

	emit_start(program, pm4);
	streams->start = kp_pm4_end_stream(pm4);
	emit_stop(program, pm4);
	streams->stop = kp_pm4_end_stream(pm4);
}

int kfdprof_queue_counting_stream(const struct kfdprof_gpu *gpu, bool on,
				  const struct kfdprof_buffer *commands,
				  struct kfdprof_stream *stream, struct kfdprof_error *error)
{
	struct kp_pm4 pm4 = kp_pm4_begin(NULL, commands);
	const struct kp_counter_hw *hw;
	int err;

	err = kp_counter_hw_find(gpu, &hw, error);
	if (err)
		return err;
	kp_pm4_set_sh(&pm4, COMPUTE_PERFCOUNT_ENABLE, on);
	if (pm4.count > pm4.capacity)
		return failure(error, -EINVAL, "%zu bytes are too few for a stream",
			       commands->size);
	*stream = kp_pm4_end_stream(&pm4);
	return 0;
}
