// SPDX-License-Identifier: MIT
/* Booting a machine, changing a running one, and resetting a card. */
#include "fakekfd/driver/driver.h"

static void install(const struct fk_machine *machine, const struct fk_trees *trees)
{
	uint32_t spare = !fk_run->current_trees;

	fk_copy_machine(&fk_run->machine, machine);
	snprintf(fk_run->state.version_detail, sizeof(fk_run->state.version_detail),
		 " version=1.%u", machine->driver.kfd_minor);
	fk_run->trees[spare] = *trees;
	fk_run->current_trees = spare;
}

static void forget_processes(void)
{
	struct fk_state *state = &fk_run->state;

	memset(state->gpus, 0, fk_run->machine.gpu_count * sizeof(*state->gpus));
	memset(state->handles, 0, state->handle_slots * sizeof(*state->handles));
	state->handle_slots = 0;
	for (uint32_t i = 0; i < state->process_slots; i++) {
		state->processes[i].opened = false;
		memset(state->processes[i].gpus, 0, sizeof(state->processes[i].gpus));
	}
}

static void boot_state(void)
{
	struct fk_state *state = &fk_run->state;

	memset(state->contexts, 0, state->context_slots * sizeof(*state->contexts));
	state->context_slots = 0;
	memset(state->cards, 0, sizeof(state->cards));
	for (uint32_t i = 0; i < fk_run->machine.card_count; i++) {
		state->cards[i].perf_level = fk_run->machine.cards[i].perf_level;
		fk_boot_ptl(i);
	}
	state->processes[0].id = ++fk_run->last_id;
	state->processes[0].pid = FAKEKFD_FOREIGN_PID;
	state->process_slots = MAX(state->process_slots, 1);
}

int fk_boot(const struct fk_machine *machine, struct kfdprof_error *error)
{
	struct fk_trees trees;
	int err = fk_find_trees(machine, fk_run->cache, &trees, error);

	if (err)
		return err;
	if (fk_run->boots) {
		fk_tell_parts(reset);
		for (uint32_t i = 0; i < FK_MAX_GPUS; i++)
			fk_clear_areas(i);
	}
	fk_lock();
	fk_withdraw_faults(true);
	forget_processes();
	install(machine, &trees);
	boot_state();
	fk_self.boots = ++fk_run->boots;
	fk_run->log.first = fk_run->log.head;
	fk_unlock();
	return 0;
}

void fk_follow_boot(void)
{
	uint32_t boots = fk_run->boots;

	if (atomic_exchange(&fk_self.boots, boots) != boots)
		fk_tell_parts(reset);
}

static bool same_nodes(const struct fk_machine *old, const struct fk_machine *new)
{
	for (uint32_t i = 0; i < old->card_count; i++)
		if (old->cards[i].gpu_count != new->cards[i].gpu_count)
			return false;
	return old->cpu_count == new->cpu_count;
}

/* Stricter than the kernel, which looks only at the card: here every node may be renumbered. */
static int check_unused(struct kfdprof_error *error)
{
	for (uint32_t i = 0; i < fk_run->machine.card_count; i++)
		if (fk_processes_on(i))
			return failure(
				error, -EBUSY,
				"the nodes cannot change while a process has opened /dev/kfd");
	return 0;
}

int fk_change_machine(const char *settings, struct kfdprof_error *error)
{
	auto_free struct fk_machine *next = malloc(sizeof(*next));
	const struct fk_machine *now = &fk_run->machine;
	bool ptl_changes[FK_MAX_CARDS] = { false };
	struct fk_trees trees;
	int err;

	if (!next)
		return no_memory(error);
	fk_copy_machine(next, now);
	/* So that setting a level always takes effect, and not setting one never does. */
	for (uint32_t i = 0; i < now->card_count; i++)
		next->cards[i].perf_level = fk_run->state.cards[i].perf_level;
	err = fk_apply_settings(next, settings, error);
	if (!err && !same_nodes(now, next))
		err = check_unused(error);
	if (!err)
		err = fk_find_trees(next, fk_run->cache, &trees, error);
	if (err)
		return err;
	if (!same_nodes(now, next))
		forget_processes();
	for (uint32_t i = 0; i < now->card_count; i++)
		ptl_changes[i] = next->cards[i].ptl != now->cards[i].ptl ||
				 next->driver.ptl_support != now->driver.ptl_support;
	install(next, &trees);
	for (uint32_t i = 0; i < now->card_count; i++) {
		struct fk_card_state *state = &fk_run->state.cards[i];

		if (atomic_exchange(&state->perf_level, now->cards[i].perf_level) !=
		    now->cards[i].perf_level)
			state->pstate_owner = 0;
		if (ptl_changes[i])
			fk_boot_ptl(i);
	}
	return 0;
}

/* The kernel zeroes the count of PTL holds, but not the processes' flags, which go stale. */
void fk_reset_card(const struct fk_gpu *gpu)
{
	fk_lock();
	fk_log("card %u is reset", gpu->card);
	fk_card_state(gpu)->resets++;
	fk_card_state(gpu)->ptl_holds = 0;
	fk_switch_ptl(gpu->card);
	fk_unlock();
	for_each_partition(partition, fk_card_of(gpu)) {
		fk_tell_parts(gpu_reset, partition);
		fk_clear_areas(partition->index);
	}
}
