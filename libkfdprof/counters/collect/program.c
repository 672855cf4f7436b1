// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/collect/program.h"

#include <kfdprof/claim.h>

#include "common/api.h"

#define MAX_EVENTS (KP_MAX_BLOCKS * KP_MAX_BLOCK_COUNTERS)

static int find_bank(struct kfdprof_program *program, struct kfdprof_gpu *gpu,
		     const struct kfdprof_event *event, struct kp_bank **out,
		     struct kfdprof_error *error)
{
	struct kp_bank *bank = program->banks, *end = bank + program->bank_count;
	const struct kp_block *block;
	int err;

	err = kp_block_find(gpu, program->hw, event, &block, error);
	if (err)
		return err;
	while (bank < end && bank->units.block != block)
		bank++;
	if (bank == end) {
		err = kp_units_find(gpu, program->hw, block, &bank->units, error);
		if (err)
			return err;
		program->bank_count++;
		program->block_flags |= block->flags;
		program->uses_aids |= block->level == KP_PER_AID;
		if (bank->units.guessed && block->level == KP_PER_CU)
			program->caveats |= KFDPROF_CAVEAT_HARVESTING_UNKNOWN;
	}
	*out = bank;
	return 0;
}

static int take_counter(struct kfdprof_program *program, struct kp_bank *bank, uint32_t select,
			uint32_t event, struct kfdprof_error *error)
{
	const struct kp_block *block = bank->units.block;

	if (bank->used == block->counters)
		return failure(error, -E2BIG, "%s can count only %u events at once", block->name,
			       block->counters);
	if (block->flags & KP_BLOCK_SQ)
		select |= program->hw->sq_select;
	bank->counters[bank->used++] = (struct kp_counter){ .select = select, .event = event };
	if (event != KP_NO_EVENT)
		program->events[event].bank = bank;
	return 0;
}

/* A later event that is events[@index] accumulated if that is plain, or the reverse. */
static uint32_t find_partner(const struct kfdprof_program *program,
			     const struct kfdprof_event *events, uint32_t index)
{
	const struct kfdprof_event *event = &events[index];

	for (uint32_t i = index + 1; i < program->event_count; i++)
		if (events[i].event == event->event && !program->events[i].bank &&
		    !events[i].accumulate != !event->accumulate &&
		    strncmp(events[i].block, event->block, sizeof(event->block)) == 0)
			return i;
	return KP_NO_EVENT;
}

/* An accumulator sums the counter before it, which can serve a request for the plain event too. */
static int place_event(struct kfdprof_program *program, struct kp_bank *bank,
		       const struct kfdprof_event *events, uint32_t index,
		       struct kfdprof_error *error)
{
	const struct kp_counter_hw *hw = program->hw;
	uint32_t partner = find_partner(program, events, index);
	uint32_t plain = events[index].accumulate ? partner : index;
	uint32_t sum = events[index].accumulate ? index : partner;
	int err;

	err = take_counter(program, bank, events[index].event, plain, error);
	if (err || sum == KP_NO_EVENT)
		return err;
	return take_counter(program, bank,
			    events[sum].accumulate == KFDPROF_ACCUMULATE_HIGH_RES
				    ? hw->accumulate_high_res
				    : hw->accumulate_low_res,
			    sum, error);
}

static int place_events(struct kfdprof_program *program, struct kfdprof_gpu *gpu,
			const struct kfdprof_event *events, struct kfdprof_error *error)
{
	for (uint32_t i = 0; i < program->event_count; i++) {
		struct kp_bank *bank;
		int err = find_bank(program, gpu, &events[i], &bank, error);

		if (!err && !program->events[i].bank)
			err = place_event(program, bank, events, i, error);
		if (err)
			return err;
	}
	return 0;
}

/* Slots go by XCC, then event, then unit, as AMD's do. */
static void number_slots(struct kfdprof_program *program)
{
	struct kfdprof_program_info *info = &program->info;

	for (uint32_t xcc = 0; xcc < program->xcc_count; xcc++) {
		for (size_t i = 0; i < program->event_count; i++) {
			program->events[i].first_slot[xcc] = info->slot_count;
			info->slot_count += kp_units_in_xcc(&program->events[i].bank->units, xcc);
		}
	}
	for (size_t i = 0; i < program->event_count; i++)
		info->raw_count += program->events[i].bank->units.existing;
}

/*
 * Collectors write their selects to all XCCs and engines at once, so one copy of each instance
 * shows whether another has been at work.
 */
static void add_checks(struct kfdprof_program *program, const struct kp_bank *bank)
{
	const struct kp_unit *unit = bank->units.list, *end = unit + bank->units.first[1];
	int last_instance = -1;

	for (; unit < end; unit++) {
		if (!unit->exists || unit->instance == last_instance)
			continue;
		last_instance = unit->instance;
		for (uint32_t i = 0; i < bank->used; i++)
			program->checks[program->check_count++] =
				(struct kp_check){ .bank = bank, .unit = unit, .counter = i };
	}
}

static int choose_checks(struct kfdprof_program *program, struct kfdprof_error *error)
{
	size_t most = 1;

	for (size_t i = 0; i < program->bank_count; i++)
		most += (size_t)program->banks[i].used * program->banks[i].units.instances;
	program->checks = reallocarray(NULL, most, sizeof(*program->checks));
	if (!program->checks)
		return no_memory(error);
	for (size_t i = 0; i < program->bank_count; i++)
		add_checks(program, &program->banks[i]);
	return 0;
}

static int lay_out(struct kfdprof_program *program, struct kfdprof_gpu *gpu,
		   const struct kfdprof_event *events, struct kfdprof_error *error)
{
	struct kp_pm4 measure = kp_pm4_begin(program->dialect, NULL);
	struct kfdprof_counter_streams streams;
	int err;

	program->banks =
		calloc(MIN(program->event_count, KP_MAX_BLOCKS) + 1, sizeof(struct kp_bank));
	if (!program->banks)
		return no_memory(error);
	err = place_events(program, gpu, events, error) ?: choose_checks(program, error);
	if (err)
		return err;
	number_slots(program);
	kp_program_emit(program, &measure, 0, &streams);
	if (streams.finish.dwords > KP_PM4_MAX_STREAM)
		return failure(error, -E2BIG, "reading these counters takes too long a stream");
	program->info.command_size = kp_pm4_size(&measure);
	program->info.result_size = MAX(1, program->info.slot_count) * sizeof(uint64_t) +
				    program->check_count * sizeof(uint32_t);
	return 0;
}

int kfdprof_program_create(struct kfdprof_gpu *gpu, const struct kfdprof_event *events,
			   size_t count, struct kfdprof_program **out, struct kfdprof_error *error)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	struct kfdprof_program *program;
	const struct kp_counter_hw *hw;
	int err;

	err = kp_counter_hw_find(gpu, &hw, error);
	if (err)
		return err;
	if (count > MAX_EVENTS)
		return failure(error, -E2BIG, "no GPU can count %zu events at once", count);
	program = calloc(1, sizeof(*program) + count * sizeof(program->events[0]));
	if (!program)
		return no_memory(error);
	program->hw = hw;
	program->dialect = kp_pm4_dialect_of(kp_generation_of(info->target));
	program->xcc_count = info->xcc_count;
	program->event_count = count;
	err = lay_out(program, gpu, events, error);
	if (err) {
		kfdprof_program_destroy(program);
		return err;
	}
	*out = program;
	return 0;
}

void kfdprof_program_destroy(struct kfdprof_program *program)
{
	if (!program)
		return;
	for (size_t i = 0; i < program->bank_count; i++)
		free(program->banks[i].units.list);
	free(program->banks);
	free(program->checks);
	free(program);
}

const struct kfdprof_program_info *kfdprof_program_info(const struct kfdprof_program *program)
{
	return &program->info;
}

int kfdprof_program_slot(const struct kfdprof_program *program, size_t index,
			 struct kfdprof_slot *slot)
{
	for (uint32_t xcc = 0; xcc < program->xcc_count; xcc++) {
		for (size_t i = 0; i < program->event_count; i++) {
			const struct kp_program_event *event = &program->events[i];
			const struct kp_units *units = &event->bank->units;
			size_t offset = index - event->first_slot[xcc];
			const struct kp_unit *unit;

			if (offset >= kp_units_in_xcc(units, xcc))
				continue;
			unit = &units->list[units->first[xcc] + offset];
			*slot = (struct kfdprof_slot){
				.event = i,
				.dims = units->dims,
				.coords = kp_unit_coords(units, unit),
				.bits = kp_bank_bits(event->bank),
				.exists = unit->exists,
			};
			return 0;
		}
	}
	return -ENOENT;
}

static uint32_t expected_select(const struct kp_check *check)
{
	return check->bank->counters[check->counter].select;
}

static int check_buffer(const struct kfdprof_buffer *buffer, const char *use, size_t size,
			struct kfdprof_error *error)
{
	if (buffer->size < size)
		return failure(error, -EINVAL, "the %s need %zu bytes, but the buffer has %zu", use,
			       size, buffer->size);
	if (!buffer->host || ((uintptr_t)buffer->host | buffer->gpu_address) % sizeof(uint64_t))
		return failure(error, -EINVAL, "the buffer for the %s is null or not aligned", use);
	return 0;
}

int kfdprof_program_build(const struct kfdprof_program *program,
			  const struct kfdprof_buffer *commands,
			  const struct kfdprof_buffer *results,
			  struct kfdprof_counter_streams *streams, struct kfdprof_error *error)
{
	struct kp_pm4 pm4 = kp_pm4_begin(program->dialect, commands);
	size_t slot_bytes = program->info.slot_count * sizeof(uint64_t);
	uint32_t *selects;
	int err;

	err = check_buffer(commands, "commands", program->info.command_size, error)
		      ?: check_buffer(results, "results", program->info.result_size, error);
	if (err)
		return err;
	kp_program_emit(program, &pm4, results->gpu_address, streams);

	/* No packet writes the top of a 32-bit counter's slot, and a plain read checks nothing. */
	memset(results->host, 0, slot_bytes);
	selects = results->host + slot_bytes;
	for (size_t i = 0; i < program->check_count; i++)
		selects[i] = expected_select(&program->checks[i]);
	return 0;
}

/* A board may lack some of a block's instances, so only an event in one of those is evidence. */
static bool select_changed(const struct kp_check *check, uint32_t found)
{
	const struct kp_units *units = &check->bank->units;
	uint32_t mask = low_bits(units->block->event_bits);

	if (!((found ^ expected_select(check)) & mask))
		return false;
	return units->instances == 1 || (found && found <= mask);
}

static bool selects_changed(const struct kfdprof_program *program, const uint32_t *selects)
{
	for (size_t i = 0; i < program->check_count; i++)
		if (select_changed(&program->checks[i], selects[i]))
			return true;
	return false;
}

static uint64_t *gather_event(const struct kfdprof_program *program,
			      const struct kp_program_event *event, const uint64_t *slots,
			      uint64_t *raw)
{
	const struct kp_units *units = &event->bank->units;
	bool all_exist = units->existing == units->first[KP_MAX_XCCS];

	for (uint32_t xcc = 0; xcc < program->xcc_count; xcc++) {
		const struct kp_unit *unit = units->list + units->first[xcc];
		const uint64_t *slot = slots + event->first_slot[xcc];
		uint32_t count = kp_units_in_xcc(units, xcc);

		if (all_exist) {
			raw = mempcpy(raw, slot, count * sizeof(*raw));
			continue;
		}
		for (uint32_t i = 0; i < count; i++)
			if (unit[i].exists)
				*raw++ = slot[i];
	}
	return raw;
}

uint32_t kfdprof_program_gather(const struct kfdprof_program *program, const void *results,
				uint64_t *raw)
{
	const void *selects = results + program->info.slot_count * sizeof(uint64_t);

	for (size_t i = 0; i < program->event_count; i++)
		raw = gather_event(program, &program->events[i], results, raw);
	return program->caveats |
	       (selects_changed(program, selects) ? KFDPROF_CAVEAT_SELECTS_CHANGED : 0);
}
