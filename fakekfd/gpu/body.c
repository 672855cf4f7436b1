// SPDX-License-Identifier: MIT
/* C functions that stand in for kernels. Each runs on its own thread, so that it may block. */
#include <stdatomic.h>

#include "fakekfd/gpu/kernel.h"

/* Shared by the body's thread and its queue, either of which may end first. */
struct fk_body_run {
	atomic_uint holders;
	struct fk_script script;
	struct fakekfd_dispatch dispatch;
	_Alignas(16) char copies[]; /* of the arguments, the CUs and the name */
};

void fk_body_release(struct fk_body_run *run, bool forked)
{
	if (forked || !--run->holders)
		free(run);
}

bool fk_body_has_returned(const struct fk_body_run *run)
{
	return run->holders == 1;
}

static void *run_body(void *argument)
{
	struct fk_body_run *run = argument;

	fk_hardware_accesses(true);
	run->script.body(&run->dispatch, run->script.context);
	fk_body_release(run, false);
	fk_engine_wake();
	fk_hardware_accesses(false);
	return NULL;
}

static struct fk_body_run *describe(const struct fk_dispatch *dispatch, struct fk_span arguments)
{
	size_t cu_count = MIN(dispatch->group_count, dispatch->cu_count);
	size_t name_size = strlen(dispatch->kernel->name) + 1;
	size_t cus_offset = ROUND_UP(arguments.size, 16);
	struct fakekfd_cu_load *cus;
	struct fk_body_run *run =
		malloc(sizeof(*run) + cus_offset + cu_count * sizeof(*cus) + name_size);

	if (!run)
		return NULL;
	cus = (void *)(run->copies + cus_offset);
	for (size_t i = 0; i < cu_count; i++) {
		const struct fk_cu *cu = &dispatch->cus[i];

		cus[i] = (struct fakekfd_cu_load){ cu->xcc, cu->se, cu->sa, cu->cu,
						   dispatch->cu_waves[i] };
	}
	run->dispatch = (struct fakekfd_dispatch){
		.kernel = memcpy(cus + cu_count, dispatch->kernel->name, name_size),
		.gpu_id = dispatch->gpu->gpu_id,
		.queue_id = dispatch->queue_id,
		.packet_id = dispatch->packet_id,
		.waves = dispatch->wave_count,
		.cus = cus,
		.cu_count = cu_count,
		.arguments =
			arguments.size ? memcpy(run->copies, arguments.host, arguments.size) : NULL,
		.arguments_size = arguments.size,
	};
	memcpy(run->dispatch.grid, dispatch->grid, sizeof(dispatch->grid));
	memcpy(run->dispatch.workgroup, dispatch->group_size, sizeof(dispatch->group_size));
	return run;
}

struct fk_body_run *fk_body_start(const struct fk_script *script,
				  const struct fk_dispatch *dispatch, struct fk_span arguments)
{
	struct fk_body_run *run = describe(dispatch, arguments);
	pthread_t thread;

	if (!run)
		return NULL;
	run->holders = 2;
	run->script = *script;
	if (fk_hardware_thread(&thread, run_body, run)) {
		free(run);
		return NULL;
	}
	pthread_detach(thread);
	return run;
}
