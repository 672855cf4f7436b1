// SPDX-License-Identifier: MIT
/* KFD processes: made by the first open of /dev/kfd, and released once nothing refers to them. */
#include <sys/mman.h>

#include "fakekfd/driver/driver.h"

#define for_each_process(process)                                     \
	for (struct fk_process * (process) = fk_run->state.processes; \
	     (process) < fk_run->state.processes + fk_run->state.process_slots; (process)++)

static void drop_queues(struct fk_process *process)
{
	for (uint32_t i = 0; i < fk_run->machine.gpu_count; i++) {
		fk_run->state.gpus[i].queues -= process->gpus[i].queues;
		process->gpus[i].queues = 0;
	}
}

static void release(struct fk_process *process)
{
	fk_release_samplers(process);
	fk_release_profiler(process);
	for (uint32_t i = 0; i < fk_run->machine.gpu_count; i++)
		fk_run->state.gpus[i].spm_users -= process->gpus[i].has_spm;
	process->id = 0;
}

/* Queues go with the process at once, and before anything else is released. */
static void reap_processes(void)
{
	uint64_t delay = fk_run->machine.driver.late_release_ms * NS_PER_MS;

	for_each_process(process) {
		if (process->id && process->pid != FAKEKFD_FOREIGN_PID && !process->found_dead_ns &&
		    process != fk_self.process && !fk_still_held(process->id)) {
			process->found_dead_ns = monotonic_ns();
			drop_queues(process);
		}
	}
	for_each_process(process)
		if (process->id && process->found_dead_ns &&
		    monotonic_ns() - process->found_dead_ns >= delay)
			release(process);
}

static __thread int cancel_state;

void fk_lock_and_reap(void)
{
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	fk_lock_shared(&fk_run->mutex);
	reap_processes();
	fk_reap_contexts();
}

void fk_lock(void)
{
	int saved = errno;

	fk_lock_and_reap();
	fk_deliver_attributes();
	errno = saved;
}

void fk_unlock(void)
{
	pthread_mutex_unlock(&fk_run->mutex);
	pthread_setcancelstate(cancel_state, NULL);
}

void fk_reap(void)
{
	fk_lock();
	fk_unlock();
}

void fk_set_up_process(struct fk_process *process)
{
	const struct fk_machine *machine = &fk_run->machine;

	if (process->opened)
		return;
	memset(process->gpus, 0, sizeof(process->gpus));
	for (uint32_t i = 0; i < machine->gpu_count; i++)
		process->gpus[i].hidden = process->pid != FAKEKFD_FOREIGN_PID &&
					  fk_node_hidden(machine->gpus[i].node);
	process->opened = true;
}

static int create_process(void)
{
	struct fk_state *state = &fk_run->state;
	uint32_t slot = 0, id = ++fk_run->last_id;
	struct fk_process *process;
	void *mapping;

	while (slot < state->process_slots && state->processes[slot].id)
		slot++;
	if (slot == FK_MAX_PROCESSES)
		return -ENOMEM;
	/* The address space holds a reference of its own, which a child does not inherit. */
	mapping = fk_hold_by_mapping(id);
	if (!mapping || madvise(mapping, 1, MADV_DONTFORK))
		return -errno;
	state->process_slots = MAX(state->process_slots, slot + 1);
	process = &state->processes[slot];
	process->pid = fk_self.pid;
	process->opened = false;
	process->found_dead_ns = 0;
	process->id = fk_self.id = id;
	fk_self.process = process;
	return 0;
}

int fk_open_process(void)
{
	int err = 0;

	fk_lock();
	if (!fk_self.process)
		err = create_process();
	if (!err)
		fk_set_up_process(fk_self.process);
	fk_unlock();
	return err;
}

const struct fk_process *fk_process_by_id(uint32_t id)
{
	for_each_process(process)
		if (id && process->id == id)
			return process;
	return NULL;
}

uint32_t fk_processes_on(uint32_t card)
{
	uint32_t count = 0;

	for_each_process(process) {
		bool sees_it = false;

		for_each_partition(gpu, &fk_run->machine.cards[card])
			sees_it |= !process->gpus[gpu->index].hidden;
		if (process->pid == FAKEKFD_FOREIGN_PID)
			sees_it = fk_run->state.cards[card].lock_owner == process->id;
		count += process->id && process->opened && sees_it;
	}
	return count;
}

const struct fk_gpu *fk_gpu_by_id(uint32_t gpu_id)
{
	const struct fk_machine *machine = fk_machine();
	const struct fk_process *process = fk_self.process;

	for (uint32_t i = 0; i < machine->gpu_count; i++)
		if (machine->gpus[i].gpu_id == gpu_id)
			return process && process->gpus[i].hidden ? NULL : &machine->gpus[i];
	return NULL;
}
