// SPDX-License-Identifier: MIT
/* Streaming counters, after kfd_spm.c of AMD's driver: the handshake, and no data. */
#include "fakekfd/driver/driver.h"

#define HEADER_SIZE 32

static const char *const operations[] = { "spm.acquire", "spm.release", "spm.set_buffer", NULL };

static int set_buffer(const struct fk_gpu *gpu, struct kfd_spm_args *args)
{
	uint32_t share = args->buffer_size / gpu->xcc_count / HEADER_SIZE * HEADER_SIZE;

	if (args->buffer_address && share <= HEADER_SIZE)
		return -EINVAL;
	args->bytes_copied = 0;
	args->data_lost = 0;
	return 0;
}

static int operate(const struct fk_gpu *gpu, struct kfd_spm_args *args)
{
	bool *acquired = &fk_self.process->gpus[gpu->index].has_spm;
	uint32_t *users = &fk_gpu_state(gpu)->spm_users;

	if (args->op == KFD_SPM_ACQUIRE) {
		if (*acquired || (*users && fk_run->machine.driver.spm_exclusive))
			return -EBUSY;
		++*users;
		*acquired = true;
		return 0;
	}
	if (!*acquired || args->op > KFD_SPM_SET_BUFFER)
		return -EINVAL;
	if (args->op == KFD_SPM_SET_BUFFER)
		return set_buffer(gpu, args);
	--*users;
	*acquired = false;
	return 0;
}

static void decode(struct fk_call *call)
{
	const struct kfd_spm_args *args = call->args;

	fk_name_operation(call, operations, args->op);
	fk_describe(call, "gpu_id=%u", args->gpu_id);
	if (args->op == KFD_SPM_SET_BUFFER)
		fk_describe(call, "size=%u timeout_ms=%u", args->buffer_size, args->timeout_ms);
}

static int handle(struct fk_call *call)
{
	struct kfd_spm_args *args = call->args;
	const struct fk_gpu *gpu = fk_gpu_by_id(args->gpu_id);
	int err;

	if (!gpu)
		return -EINVAL;
	fk_lock();
	err = operate(gpu, args);
	fk_unlock();
	return err;
}

const struct fk_ioctl fk_spm_ioctl = {
	.name = "spm",
	.request = KFD_IOC_SPM,
	.handle = handle,
	.operations = operations,
	.decode = decode,
};
