// SPDX-License-Identifier: MIT
/* Control of PC sampling, after kfd_pc_sampling.c of AMD's driver. Samples never pass here. */
#include <inttypes.h>

#include "fakekfd/driver/driver.h"

#define PCS_VERSION(major, minor) ((major) << 16 | (minor))

static const char *const operations[] = { "pc_sample.query",   "pc_sample.create",
					  "pc_sample.destroy", "pc_sample.start",
					  "pc_sample.stop",    NULL };

static uint32_t list_formats(const struct fk_gpu *gpu, struct kfd_pcs_info formats[FK_METHODS])
{
	const struct fk_chip *chip = &gpu->chip;
	uint32_t version = fk_run->machine.driver.pcs_version, count = 0;
	bool gfx12 = chip->gc >= FK_GC(12, 0, 0);

	if (chip->gc == FK_GC(9, 4, 4) || (gfx12 && version < PCS_VERSION(1, 5)))
		return 0;
	if (chip->host_trap_min)
		formats[count++] = (struct kfd_pcs_info){
			.interval_min = version < PCS_VERSION(1, 6) ? 1 : chip->host_trap_min,
			.interval_max = UINT64_MAX,
			.method = KFD_PCS_HOST_TRAP,
			.unit = KFD_PCS_MICROSECONDS,
		};
	if (chip->stochastic_min && version >= (gfx12 ? PCS_VERSION(1, 7) : PCS_VERSION(1, 3)))
		formats[count++] = (struct kfd_pcs_info){
			.interval_min = chip->stochastic_min,
			.interval_max = BIT(31),
			.flags = KFD_PCS_POWER_OF_TWO,
			.method = KFD_PCS_STOCHASTIC,
			.unit = KFD_PCS_CYCLES,
		};
	return count;
}

/* Stochastic first, never ENOSPC, and the caller's pointer moves on past a stochastic entry. */
static int query_in_use(const struct fk_gpu *gpu, struct kfd_pcs_args *args)
{
	uint32_t capacity = args->info_count;

	args->info_count = 0;
	for (uint32_t method = KFD_PCS_STOCHASTIC; method >= KFD_PCS_HOST_TRAP; method--) {
		const struct fk_sampler *sampler = &fk_gpu_state(gpu)->samplers[method - 1];

		if (!sampler->handles || ++args->info_count > capacity || !args->info_address)
			continue;
		if (fk_copy_to_user(args->info_address, &sampler->info, sizeof(sampler->info)))
			return -EFAULT;
		if (method == KFD_PCS_STOCHASTIC)
			args->info_address += sizeof(sampler->info);
	}
	return 0;
}

static int query(const struct fk_gpu *gpu, struct kfd_pcs_args *args)
{
	const struct fk_sampler *samplers = fk_gpu_state(gpu)->samplers;
	struct kfd_pcs_info formats[FK_METHODS];
	uint32_t count = list_formats(gpu, formats), capacity = args->info_count;

	args->version = fk_run->machine.driver.pcs_version;
	if (!count)
		return -EOPNOTSUPP;
	if (args->flags != KFD_PCS_QUERY_FULL && (samplers[0].handles || samplers[1].handles))
		return query_in_use(gpu, args);
	args->info_count = count;
	if (!args->info_address || !capacity)
		return 0;
	if (capacity < count)
		return -ENOSPC;
	return fk_copy_to_user(args->info_address, formats, count * sizeof(*formats));
}

static int check_format(const struct fk_gpu *gpu, const struct kfd_pcs_info *info)
{
	struct kfd_pcs_info formats[FK_METHODS];
	uint32_t count = list_formats(gpu, formats);

	for (const struct kfd_pcs_info *format = formats; format < formats + count; format++) {
		if (format->method != info->method || format->unit != info->unit ||
		    info->interval < format->interval_min || info->interval > format->interval_max)
			continue;
		return format->flags & KFD_PCS_POWER_OF_TWO && !powerof2(info->interval) ? -EINVAL
											 : 0;
	}
	return -EOPNOTSUPP;
}

static struct fk_sampler_handle *new_handle(void)
{
	struct fk_state *state = &fk_run->state;

	for (uint32_t i = 0; i < state->handle_slots; i++)
		if (!state->handles[i].process)
			return &state->handles[i];
	return state->handle_slots < FK_MAX_SAMPLER_HANDLES ? &state->handles[state->handle_slots++]
							    : NULL;
}

static int create(struct fk_call *call, const struct fk_gpu *gpu, struct kfd_pcs_args *args)
{
	struct fk_sampler_handle *handle;
	struct fk_sampler *sampler;
	struct kfd_pcs_info info;
	int err;

	if (args->info_count != 1)
		return -EINVAL;
	if (fk_copy_from_user(&info, args->info_address, sizeof(info)))
		return -EFAULT;
	fk_describe(call, "method=%u unit=%u interval=%" PRIu64, info.method, info.unit,
		    info.interval);
	err = check_format(gpu, &info);
	if (err)
		return err;
	sampler = &fk_gpu_state(gpu)->samplers[info.method - 1];
	if (sampler->handles && memcmp(&sampler->info, &info, sizeof(info)) != 0)
		return fk_copy_to_user(args->info_address, &sampler->info, sizeof(info)) ?: -EEXIST;
	handle = new_handle();
	if (!handle)
		return -ENOMEM;
	sampler->info = info;
	sampler->interval = info.interval;
	sampler->handles++;
	args->trace_id = ++fk_gpu_state(gpu)->last_trace_id;
	*handle = (struct fk_sampler_handle){ fk_self.id, gpu->index, args->trace_id, info.method,
					      false };
	fk_describe(call, "trace_id=%u", args->trace_id);
	return 0;
}

static struct fk_sampler *sampler_of(const struct fk_sampler_handle *handle)
{
	return &fk_run->state.gpus[handle->gpu].samplers[handle->method - 1];
}

static int set_started(struct fk_process *process, struct fk_sampler_handle *handle, bool start)
{
	if (handle->started == start)
		return -EALREADY;
	handle->started = start;
	sampler_of(handle)->started += start ? 1 : -1;
	process->gpus[handle->gpu].sampling[handle->method - 1] += start ? 1 : -1;
	return 0;
}

static int destroy(struct fk_sampler_handle *handle)
{
	if (handle->started)
		return -EBUSY;
	if (!--sampler_of(handle)->handles)
		sampler_of(handle)->interval = 0;
	handle->process = 0;
	return 0;
}

void fk_release_samplers(struct fk_process *process)
{
	for (uint32_t i = 0; i < fk_run->state.handle_slots; i++) {
		struct fk_sampler_handle *handle = &fk_run->state.handles[i];

		if (handle->process == process->id) {
			set_started(process, handle, false);
			destroy(handle);
		}
	}
}

static struct fk_sampler_handle *find_handle(const struct fk_gpu *gpu, uint32_t trace_id)
{
	for (uint32_t i = 0; i < fk_run->state.handle_slots; i++) {
		struct fk_sampler_handle *handle = &fk_run->state.handles[i];

		if (handle->process == fk_self.id && handle->gpu == gpu->index &&
		    handle->trace_id == trace_id)
			return handle;
	}
	return NULL;
}

static int operate(struct fk_call *call, const struct fk_gpu *gpu, struct kfd_pcs_args *args)
{
	struct fk_process *process = fk_self.process;
	struct fk_sampler_handle *handle;

	if (args->op == KFD_PCS_START && !process->gpus[gpu->index].has_vm)
		return -ESRCH;
	if (args->op == KFD_PCS_QUERY || args->op == KFD_PCS_CREATE) {
		if (fk_run->machine.host.debugger)
			return -EBUSY;
		return args->op == KFD_PCS_QUERY ? query(gpu, args) : create(call, gpu, args);
	}
	handle = find_handle(gpu, args->trace_id);
	if (!handle || args->op > KFD_PCS_STOP)
		return -EINVAL;
	if (args->op == KFD_PCS_DESTROY)
		return destroy(handle);
	return set_started(process, handle, args->op == KFD_PCS_START);
}

int fk_pc_sample(struct fk_call *call, struct kfd_pcs_args *args)
{
	const struct fk_gpu *gpu = fk_gpu_by_id(args->gpu_id);
	int err;

	if (!fk_run->machine.driver.hardware_scheduler || !gpu)
		return -EINVAL;
	fk_lock();
	err = operate(call, gpu, args);
	fk_unlock();
	if (!err && args->op >= KFD_PCS_START)
		fk_tell_parts(sampling_changed, gpu);
	return err;
}

void fk_describe_sampling(struct fk_call *call, const struct kfd_pcs_args *args)
{
	fk_name_operation(call, operations, args->op);
	fk_describe(call, "gpu_id=%u", args->gpu_id);
	if (args->op == KFD_PCS_QUERY)
		fk_describe(call, "flags=%u capacity=%u", args->flags, args->info_count);
	else if (args->op != KFD_PCS_CREATE)
		fk_describe(call, "trace_id=%u", args->trace_id);
}

static void decode(struct fk_call *call)
{
	fk_describe_sampling(call, call->args);
}

static int handle(struct fk_call *call)
{
	return fk_pc_sample(call, call->args);
}

const struct fk_ioctl fk_pc_sample_ioctl = {
	.name = "pc_sample",
	.request = KFD_IOC_PC_SAMPLE,
	.handle = handle,
	.operations = operations,
	.decode = decode,
};
