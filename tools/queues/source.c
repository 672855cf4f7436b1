// SPDX-License-Identifier: MIT
#include "tools/queues/source.h"

#include <kfdprof/kmt.h>

#include "common/api.h"

static int load_rocr(struct queue_source *source, struct kfdprof_error *error)
{
	const struct kfdprof_hsa_opts opts = { .size = sizeof(opts),
					       .flags = KFDPROF_HSA_LOAD_RUNTIME };
	struct kfdprof_error why;

	/* The monitor's own choice of GPUs is what counts, and it runs no kernel for tools to see.
	 */
	unsetenv("ROCR_VISIBLE_DEVICES");
	unsetenv("HSA_TOOLS_LIB");
	if (kfdprof_hsa_open(&opts, &source->hsa, &why))
		return failure(error, why.code, "%s; %s", source->kmt_error.message, why.message);
	return 0;
}

int queue_source_open(struct queue_source *source, struct kfdprof_gpu *gpu,
		      struct kfdprof_queue **queue, struct kfdprof_error *error)
{
	const struct kfdprof_hsa_agent *agent;

	if (!source->hsa) {
		int err = kfdprof_kmt_queue_open(gpu, queue, &source->kmt_error);

		source->kmt_in_use |= err != -ELIBACC && err != -ELIBBAD;
		if (source->kmt_in_use)
			return err ? failure(error, err, "%s", source->kmt_error.message) : 0;
		err = load_rocr(source, error);
		if (err)
			return err;
	}
	agent = kfdprof_hsa_agent_by_gpu(source->hsa, gpu);
	if (!agent)
		return failure(error, -EOPNOTSUPP, "%s; ROCr does not show the GPU either",
			       source->kmt_error.message);
	return kfdprof_hsa_queue_open(agent, queue, error);
}

void queue_source_close(struct queue_source *source, struct kfdprof_queue *queue)
{
	if (source->hsa)
		kfdprof_hsa_queue_close(queue);
	else
		kfdprof_kmt_queue_close(queue);
}

void queue_source_finish(struct queue_source *source)
{
	kfdprof_hsa_close(source->hsa);
}
