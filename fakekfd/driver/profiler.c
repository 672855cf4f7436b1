// SPDX-License-Identifier: MIT
/* The PROFILER request in all three wire formats, with the kernel's order of checks. */
#include <uapi/kfd_profiler.h>

#include "fakekfd/driver/driver.h"

#define DEADLOCK                                                                                 \
	"%s would deadlock a real %s kernel: node %u has %u queue%s, and set_perfcount() takes " \
	"the queue manager's mutex twice"

static const char *const operations[] = { "profiler.pmc", "profiler.pc_sample", "profiler.version",
					  "profiler.ptl", "profiler.dlog",	NULL };

static const struct fk_driver *driver(void)
{
	return &fk_run->machine.driver;
}

/* Where the driver looks for the payload, whichever layout the caller had in mind. */
static void *payload(const struct fk_call *call)
{
	return (char *)call->args +
	       (driver()->interface == FK_DKMS
			? offsetof(struct kfd_profiler_dkms_args, version)
			: offsetof(struct kfd_profiler_mainline_args, version));
}

static void hold_clock(struct fk_process *process, const struct fk_gpu *gpu, bool hold)
{
	bool *flag = &process->gpus[gpu->index].holds_clock;

	fk_card_state(gpu)->clock_holds += hold - *flag;
	*flag = hold;
}

static void set_perfcount(const struct fk_process *process, const struct fk_gpu *gpu, bool enable)
{
	struct fk_gpu_state *state = fk_gpu_state(gpu);
	uint32_t queues = state->queues;

	if (driver()->deadlock && queues && process->pid != FAKEKFD_FOREIGN_PID) {
		const char *plural = queues > 1 ? "s" : "";

		if (!process->found_dead_ns)
			fk_fatal(DEADLOCK, "this use of the device lock", driver()->name, gpu->node,
				 queues, plural);
		fk_fail_run(DEADLOCK, "the exit of the lock's owner", driver()->name, gpu->node,
			    queues, plural);
	}
	state->perfcount = (state->perfcount / 2 + 1) * 2 + enable;
}

/* Without the PTL operation there are no flags and no count, and failures are ignored. */
static int follow_lock_with_ptl(struct fk_process *process, const struct fk_gpu *gpu, bool lock)
{
	if (!fk_has_ptl(&fk_run->machine, fk_card_of(gpu)))
		return 0;
	if (driver()->ptl_op)
		return fk_hold_ptl(process, gpu, lock);
	fk_card_state(gpu)->ptl_holds = lock;
	fk_switch_ptl(gpu->card);
	return 0;
}

static int change_owner(struct fk_process *process, const struct fk_gpu *gpu, uint32_t lock)
{
	atomic_uint *owner = &fk_card_state(gpu)->lock_owner;

	if (lock == 1 && fk_has_clock_holds() && process->pid != FAKEKFD_FOREIGN_PID &&
	    !process->gpus[gpu->index].has_vm)
		return -ENODEV;
	if (lock == 1 && *owner)
		return *owner == process->id ? -EALREADY : -EBUSY;
	if (lock > 1 || (!lock && *owner != process->id))
		return -EINVAL;
	*owner = lock ? process->id : 0;
	return follow_lock_with_ptl(process, gpu, lock);
}

/* From profiler version 2, some calls with lock=0 take or drop a hold on the counter clock. */
static bool is_about_clock(const struct fk_process *process, const struct fk_gpu *gpu,
			   const struct kfd_pmc_args *args)
{
	if (!fk_has_clock_holds() || args->lock)
		return false;
	return args->perfcount_enable || (gpu && process->gpus[gpu->index].holds_clock &&
					  fk_card_state(gpu)->lock_owner != process->id);
}

static bool may_lock(void)
{
	return fk_run->machine.host.privileged && !fk_run->machine.host.user_namespace;
}

int fk_pmc(struct fk_process *process, const struct fk_gpu *gpu, const struct kfd_pmc_args *args)
{
	int err;

	if (is_about_clock(process, gpu, args)) {
		if (!gpu)
			return -EINVAL;
		if (!process->gpus[gpu->index].has_vm)
			return -ENODEV;
		if (!fk_can_hold_clock(gpu))
			return -EOPNOTSUPP;
		hold_clock(process, gpu, args->perfcount_enable);
		return 0;
	}
	if (process->pid != FAKEKFD_FOREIGN_PID && !may_lock())
		return -EPERM;
	err = gpu ? change_owner(process, gpu, args->lock) : -EINVAL;
	if (!err)
		set_perfcount(process, gpu, args->perfcount_enable == 1);
	return err;
}

static int ptl_control(const struct kfd_ptl_args *args)
{
	const struct fk_gpu *gpu = fk_gpu_by_id(args->gpu_id);

	if (!gpu || !driver()->ptl_op)
		return -EINVAL;
	if (!fk_has_ptl(&fk_run->machine, fk_card_of(gpu)))
		return args->enable && !driver()->ptl_op_checks_hardware ? 0 : -EOPNOTSUPP;
	return fk_hold_ptl(fk_self.process, gpu, !args->enable);
}

static int dispatch_log(const struct kfd_dlog_args *args)
{
	const struct fk_gpu *gpu = fk_gpu_by_id(args->gpu_id);

	if (!gpu || driver()->interface != FK_DKMS || driver()->profiler_version < 6)
		return -EINVAL;
	if (gpu->chip.gc != FK_GC(9, 5, 0) && gpu->chip.gc >> 16 != 12)
		return -EOPNOTSUPP;
	fk_fatal("the dispatch log (PROFILER operation 4) is not modelled");
}

/* Counting is switched off on the process's first node of the card, not on the one it locked. */
void fk_release_profiler(struct fk_process *process)
{
	for (uint32_t i = 0; i < fk_run->machine.gpu_count; i++) {
		const struct fk_gpu *gpu = &fk_run->machine.gpus[i];

		if (process->gpus[i].hidden)
			continue;
		if (fk_card_state(gpu)->lock_owner == process->id) {
			fk_log("process %d has gone; its lock on card %u is freed", process->pid,
			       gpu->card);
			fk_card_state(gpu)->lock_owner = 0;
			follow_lock_with_ptl(process, gpu, false);
			set_perfcount(process, gpu, false);
		}
		fk_hold_ptl(process, gpu, false);
		hold_clock(process, gpu, false);
	}
}

static void decode(struct fk_call *call)
{
	uint32_t op = *(const uint32_t *)call->args;
	const struct kfd_pmc_args *pmc = payload(call);
	const struct kfd_ptl_args *ptl = payload(call);

	fk_name_operation(call, operations, op);
	if (op == KFD_PROFILER_PMC)
		fk_describe(call, "gpu_id=%u lock=%u perfcount_enable=%u", pmc->gpu_id, pmc->lock,
			    pmc->perfcount_enable);
	else if (op == KFD_PROFILER_PTL)
		fk_describe(call, "gpu_id=%u enable=%u", ptl->gpu_id, ptl->enable);
	else if (op == KFD_PROFILER_PC_SAMPLE && driver()->interface == FK_DKMS)
		fk_describe_sampling(call, payload(call));
}

static int handle(struct fk_call *call)
{
	const struct kfd_profiler_dkms_args *args = call->args;
	const struct kfd_pmc_args *pmc = payload(call);
	int err;

	if (driver()->zero_padding && driver()->interface == FK_DKMS && args->padding)
		return -EINVAL;
	switch (args->op) {
	case KFD_PROFILER_VERSION:
		*(uint32_t *)payload(call) = driver()->profiler_version;
		fk_describe(call, "version=%u", driver()->profiler_version);
		return 0;
	case KFD_PROFILER_PC_SAMPLE:
		return driver()->interface == FK_DKMS ? fk_pc_sample(call, payload(call)) : -EINVAL;
	case KFD_PROFILER_DLOG:
		return dispatch_log(payload(call));
	case KFD_PROFILER_PMC:
	case KFD_PROFILER_PTL:
		fk_lock();
		err = args->op == KFD_PROFILER_PTL
			      ? ptl_control(payload(call))
			      : fk_pmc(fk_self.process, fk_gpu_by_id(pmc->gpu_id), pmc);
		fk_unlock();
		return err;
	}
	return -EINVAL;
}

const struct fk_ioctl fk_profiler_ioctl = {
	.name = "profiler",
	.request = KFD_IOC_PROFILER_DKMS,
	.handle = handle,
	.operations = operations,
	.decode = decode,
};
