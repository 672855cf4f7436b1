// SPDX-License-Identifier: MIT
/* The control API of <kfdprof/fakekfd.h>. */
#include <uapi/kfd_profiler.h>

#include "fakekfd/driver/driver.h"

fk_export int fakekfd_reset(const struct fakekfd_opts *opts, struct kfdprof_error *error)
{
	auto_free struct fk_machine *machine = NULL;
	struct fakekfd_opts known;

	fk_require_run();
	if (!opts)
		return fk_boot(&fk_run->first_machine, error);
	machine = malloc(sizeof(*machine));
	if (!machine)
		return no_memory(error);
	return read_opts(&known, opts, error)
		       ?: fk_load_machine(machine, &known, error) ?: fk_boot(machine, error);
}

fk_export int fakekfd_set(const char *settings, struct kfdprof_error *error)
{
	int err;

	fk_require_run();
	fk_lock();
	err = fk_change_machine(settings, error);
	fk_unlock();
	return err;
}

fk_export int fakekfd_fault(const char *spec, struct kfdprof_error *error)
{
	fk_require_run();
	return fk_arm_fault(spec ?: "", error);
}

fk_export unsigned int fakekfd_clear_faults(void)
{
	unsigned int unfired;

	fk_require_run();
	fk_lock();
	unfired = fk_withdraw_faults(false);
	fk_unlock();
	return unfired;
}

fk_export int fakekfd_foreign_lock(unsigned int gpu, bool lock)
{
	struct fk_process *foreigner = &fk_require_run()->state.processes[0];
	int err;

	if (!fk_run->machine.driver.profiler_ioctl)
		return -ENOTTY;
	fk_lock();
	fk_set_up_process(foreigner);
	err = fk_pmc(foreigner, gpu < fakekfd_gpu_count() ? &fk_run->machine.gpus[gpu] : NULL,
		     &(struct kfd_pmc_args){ .lock = lock, .perfcount_enable = lock });
	fk_unlock();
	return err;
}

fk_export int fakekfd_reset_gpu(unsigned int gpu)
{
	if (gpu >= fakekfd_gpu_count())
		return -ENOENT;
	fk_reset_card(&fk_run->machine.gpus[gpu]);
	return 0;
}

fk_export unsigned int fakekfd_gpu_count(void)
{
	const struct fk_machine *machine = &fk_require_run()->machine;

	return fk_has_kfd(machine) ? machine->gpu_count : 0;
}

static struct fakekfd_sampler_state sampler_state(const struct fk_gpu *gpu, uint32_t method)
{
	const struct fk_sampler *sampler = &fk_gpu_state(gpu)->samplers[method - 1];

	return (struct fakekfd_sampler_state){ sampler->handles, sampler->started,
					       sampler->interval };
}

static void inspect(const struct fk_gpu *gpu, struct fakekfd_gpu_state *state)
{
	const struct fk_card_state *card = fk_card_state(gpu);
	const struct fk_process *owner = fk_process_by_id(card->lock_owner);

	state->node = gpu->node;
	state->gpu_id = gpu->gpu_id;
	state->render_minor = gpu->render_minor;
	state->card = gpu->card;
	state->queues = fk_gpu_state(gpu)->queues;
	state->perfcount = fk_gpu_state(gpu)->perfcount & 1;
	state->host_trap = sampler_state(gpu, KFD_PCS_HOST_TRAP);
	state->stochastic = sampler_state(gpu, KFD_PCS_STOCHASTIC);
	state->lock_owner = owner ? owner->pid : 0;
	state->ptl_running = card->ptl_running;
	state->ptl_holds = card->ptl_holds;
	state->ptl_transitions = card->ptl_transitions;
	state->kfd_processes = fk_processes_on(gpu->card);
	strcpy(state->perf_level, fk_perf_levels[card->perf_level]);
}

fk_export int fakekfd_gpu_state(unsigned int gpu, struct fakekfd_gpu_state *state)
{
	struct fakekfd_gpu_state known = { .size = state->size };

	if (state->size < sizeof(size_t))
		return -EINVAL;
	if (gpu >= fakekfd_gpu_count())
		return -ENOENT;
	fk_lock();
	inspect(&fk_run->machine.gpus[gpu], &known);
	fk_unlock();
	memcpy(state, &known, MIN(sizeof(known), known.size));
	return 0;
}

fk_export uint32_t fakekfd_active_cus(unsigned int gpu, unsigned int xcc, unsigned int se,
				      unsigned int sa)
{
	if (gpu >= fakekfd_gpu_count() || xcc >= FK_MAX_XCCS || se >= FK_MAX_SES ||
	    sa >= FK_MAX_SAS)
		return 0;
	return fk_run->machine.gpus[gpu].active_cus[xcc][se][sa];
}
