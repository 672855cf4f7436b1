// SPDX-License-Identifier: MIT
/* Makes started counters count: some with the clock, the others as dispatches run. */
#include "fakekfd/hw/counters.h"
#include "fakekfd/hw/settings.h"

#define SQ_CTRL_CS_EN BIT(6)

/* A process that is killed leaves the GPU looking busy for no longer than this. */
#define ACTIVE_LEASE_NS NS_PER_S

/* A long kernel is counted in steps of at least this, and a short one all at once. */
#define LEAST_STEP_NS 250000

/* The GPU's clock follows the host's, but never falls short of a kernel that has ended. */
static void run_clock(const struct fk_counters *counters, uint64_t at_least)
{
	struct fk_device_counters *device = counters->device;
	uint64_t active_to = MIN(at_least, device->active_until);

	if (active_to > device->cycles)
		device->active += active_to - device->cycles;
	device->cycles = MAX(device->cycles, at_least);
}

static void run_clock_to_now(const struct fk_counters *counters)
{
	run_clock(counters, fk_cycles(counters->hw->gpu, monotonic_ns()));
}

void fk_counters_settle(struct fk_counters *counters, unsigned int index)
{
	struct fk_die *die = &counters->device->dies[index];
	uint64_t passed[FK_IDLE_CYCLES + 1] = { 0 };
	bool gated = fk_clock_gated(counters->hw);

	run_clock_to_now(counters);
	passed[FK_ALL_CYCLES] = counters->device->cycles - die->settled_cycles;
	passed[FK_ACTIVE_CYCLES] = counters->device->active - die->settled_active;
	passed[FK_IDLE_CYCLES] = passed[FK_ALL_CYCLES] - passed[FK_ACTIVE_CYCLES];
	die->settled_cycles = counters->device->cycles;
	die->settled_active = counters->device->active;
	if (die->state != FK_PERFMON_STARTED)
		return;

	for (unsigned int i = 0; i < die->used_count; i++) {
		const struct fk_bank *bank = &counters->banks[die->used[i]];
		const struct fk_units *units = bank->units;
		struct fk_cell *cell = fk_bank_cells(counters, index, bank);

		if (!die->follows_clock[die->used[i]])
			continue;
		for (struct fk_cell *end = cell + units->count; cell < end; cell++) {
			struct fk_event event =
				units->events[cell->select & units->block->event_mask];

			if (!gated || event.ungated)
				cell->count += passed[event.basis];
		}
	}
}

/* The part of a dispatch that is being counted, in its own cycles. */
struct stretch {
	const struct fk_dispatch *dispatch;
	uint64_t from, to, length;
	bool gated;
};

/* What one select makes a cell count. */
struct meaning {
	uint32_t select, previous_select;
	struct fk_event event;
	double scale;
	const struct fk_scripted_event *scripted;
};

/* The piece of @whole between @from and @to of @length. Such pieces add up exactly. */
static uint64_t piece_of(uint64_t whole, uint64_t from, uint64_t to, uint64_t length)
{
	if (to - from == length)
		return whole;
	return (unsigned __int128)whole * to / length - (unsigned __int128)whole * from / length;
}

static const struct fk_scripted_event *find_scripted(const struct fk_counters *counters,
						     enum fk_block_id block, unsigned int event)
{
	for (size_t i = counters->script_count; i--;)
		if (counters->script[i].key == fk_event_key(block, event))
			return &counters->script[i];
	return NULL;
}

static struct meaning meaning_of(const struct fk_counters *counters, const struct stretch *stretch,
				 const struct fk_units *units, uint32_t select,
				 uint32_t previous_select)
{
	unsigned int number = select & units->block->event_mask;
	struct meaning meaning = { select, previous_select, units->events[number], 1,
				   find_scripted(counters, units->id, number) };

	if (stretch->gated && !meaning.event.ungated)
		meaning.scale = 0;
	if (units->id == FK_SQ && fk_is_gfx9(counters->hw->generation))
		meaning.scale *= __builtin_popcountll(bit_field(select, 27, 24)) / 4.0; /* SIMDs */
	if (meaning.event.accumulates && !meaning.scripted) {
		number = previous_select & units->block->event_mask;
		meaning.scale *= meaning.event.rate;
		meaning.event = units->events[number];
		meaning.scripted = find_scripted(counters, units->id, number);
	}
	if (meaning.scripted)
		return meaning;
	if (meaning.event.basis >= FK_ALL_CYCLES || meaning.event.accumulates)
		meaning.scale = 0;
	meaning.scale *= meaning.event.rate;
	if (meaning.event.basis != FK_WAVES)
		meaning.scale *= stretch->length;
	return meaning;
}

/* What a whole dispatch adds to a cell. */
static uint64_t count_of(const struct meaning *meaning, const struct fk_units *units,
			 const struct fk_load *load)
{
	uint64_t count;

	if (meaning->scale == 0)
		return 0;
	if (!meaning->scripted)
		return (int64_t)(meaning->scale * load->amount[meaning->event.basis]);
	count = piece_of(meaning->scripted->total, load->weight_before,
			 load->weight_before + load->weight, units->total_weight);
	return meaning->scale == 1 ? count : (uint64_t)(meaning->scale * count);
}

static bool sq_counts(const struct fk_counters *counters, const uint32_t control[FK_SQ_CONTROLS])
{
	if (!(control[FK_SQ_CTRL] & SQ_CTRL_CS_EN))
		return false;
	/* Either way, a mask of VMIDs. */
	if (fk_is_gfx9(counters->hw->generation))
		return bit_field(control[FK_SQ_CTRL], 31, 16) && (uint16_t)control[FK_SQ_MASK];
	return bit_field(control[FK_SQ_CTRL2], 16, 1);
}

static void count_units(const struct fk_counters *counters, const struct stretch *stretch,
			unsigned int die, const struct fk_bank *bank, struct fk_range range)
{
	const struct fk_units *units = bank->units;
	const struct fk_load *loads = units->loads + die * units->count;
	struct fk_cell *cells = fk_bank_cells(counters, die, bank);
	const struct fk_cell *previous = bank->slot ? cells - units->count : cells;
	struct meaning meaning;

	for (unsigned int unit = range.first; unit < range.end; unit++) {
		if (unit == range.first || cells[unit].select != meaning.select ||
		    previous[unit].select != meaning.previous_select)
			meaning = meaning_of(counters, stretch, units, cells[unit].select,
					     previous[unit].select);
		cells[unit].count += piece_of(count_of(&meaning, units, &loads[unit]),
					      stretch->from, stretch->to, stretch->length);
	}
}

static void count_bank(const struct fk_counters *counters, const struct stretch *stretch,
		       unsigned int die, const struct fk_bank *bank)
{
	struct fk_units *units = bank->units;
	unsigned int per_se = units->count / units->ses;

	fk_units_load(units, stretch->dispatch);
	if (units->id != FK_SQ) {
		count_units(counters, stretch, die, bank, (struct fk_range){ 0, units->count });
		return;
	}
	/* Only SQ tells one queue's waves from another's. */
	if (!(stretch->dispatch->counted_xccs & BIT(die)))
		return;
	for (unsigned int se = 0; se < units->ses; se++)
		if (sq_counts(counters, counters->device->dies[die].sq_control[se]))
			count_units(counters, stretch, die, bank,
				    (struct fk_range){ se * per_se, (se + 1) * per_se });
}

static void note_scripted(const struct fk_rule *rule, void *context)
{
	struct fk_counters *counters = context;

	if (array_reserve(counters->script, counters->script_capacity, counters->script_count + 1))
		fk_fatal("out of memory");
	counters->script[counters->script_count++] =
		(struct fk_scripted_event){ rule->key, rule->value };
}

static void count_stretch(struct fk_counters *counters, struct stretch *stretch)
{
	const struct fk_kernel *kernel = stretch->dispatch->kernel;
	bool prepared = false;

	for (unsigned int index = 0; index < counters->die_count; index++) {
		const struct fk_die *die = &counters->device->dies[index];

		if (die->state != FK_PERFMON_STARTED)
			continue;
		if (!prepared) {
			stretch->gated = fk_clock_gated(counters->hw);
			counters->script_count = 0;
			fk_rules_apply(FK_RULE_EVENT, kernel, note_scripted, counters);
			prepared = true;
		}
		for (unsigned int i = 0; i < die->used_count; i++)
			count_bank(counters, stretch, index, &counters->banks[die->used[i]]);
	}
}

static void stay_active(struct fk_counters *counters, const struct fk_progress *progress)
{
	struct fk_device_counters *device = counters->device;
	uint64_t lease = device->cycles + fk_cycles(counters->hw->gpu, ACTIVE_LEASE_NS);

	device->active_until = MAX(device->active_until, MIN(progress->device_end, lease));
}

void fk_counters_begin(struct fk_counters *counters, struct fk_dispatch *dispatch)
{
	struct fk_progress *progress = fk_progress_of(dispatch);

	fk_gpu_lock(dispatch->gpu);
	run_clock(counters, fk_cycles(dispatch->gpu, dispatch->start_ns));
	progress->device_end = counters->device->cycles + progress->cycles;
	stay_active(counters, progress);
	fk_gpu_unlock(dispatch->gpu);
}

void fk_counters_advance(struct fk_counters *counters, struct fk_dispatch *dispatch, uint64_t cycle)
{
	struct fk_progress *progress = fk_progress_of(dispatch);
	struct stretch stretch = { dispatch, progress->counted, cycle, progress->cycles, false };
	uint64_t least_step = fk_cycles(dispatch->gpu, LEAST_STEP_NS);
	uint64_t reached = progress->device_end - progress->cycles + cycle;

	if (cycle <= progress->counted ||
	    (cycle < progress->cycles && cycle - progress->counted < least_step))
		return;
	progress->counted = cycle;
	fk_gpu_lock(dispatch->gpu);
	counters->device->active_until = MAX(counters->device->active_until, reached);
	run_clock(counters, reached);
	stay_active(counters, progress);
	count_stretch(counters, &stretch);
	fk_gpu_unlock(dispatch->gpu);
}

void fk_counters_cancel(struct fk_counters *counters, struct fk_dispatch *dispatch)
{
	/* Kernels that are still running say so again when they next advance. */
	fk_gpu_lock(dispatch->gpu);
	run_clock_to_now(counters);
	counters->device->active_until = counters->device->cycles;
	fk_gpu_unlock(dispatch->gpu);
}
