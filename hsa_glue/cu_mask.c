// SPDX-License-Identifier: MIT
/*
 * Each queue's CU mask, worked out as ROCr does it. ROCm 7's hsa_amd_queue_cu_get_mask() is no use:
 * it never learns of a mask that has been applied, and under HSA_CU_MASK it can abort.
 */
#include "hsa_glue/rewriter.h"

static uint32_t most_cus(const struct kfdprof_hsa *hsa)
{
	uint32_t most = 0;

	for (size_t i = 0; i < kfdprof_hsa_agent_count(hsa); i++) {
		hsa_agent_t agent = { kfdprof_hsa_agent_at(hsa, i)->handle };
		uint32_t count = 0;

		rocr.hsa_agent_get_info(agent, (int)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &count);
		most = MAX(most, count);
	}
	return most;
}

struct kfdprof_queue_mask kh_allowed_cus(const struct kfdprof_hsa_agent *agent)
{
	const struct kfdprof_hsa *hsa = kh_agent(agent)->hsa;
	const char *text = getenv("HSA_CU_MASK");
	struct kfdprof_queue_mask mask;

	memset(&mask, 0xff, sizeof(mask));
	if (text)
		kfdprof_hsa_cu_mask_parse(text, agent->index, kfdprof_hsa_agent_count(hsa),
					  most_cus(hsa), &mask, NULL);
	return mask;
}

void kh_cu_mask_init(struct kfdprof_hsa_rewriter *rewriter)
{
	const char *skip = getenv("HSA_CU_MASK_SKIP_INIT");

	memset(&rewriter->cu_mask, 0xff, sizeof(rewriter->cu_mask));
	rewriter->allowed_cus = kh_allowed_cus(&rewriter->agent->public);
	if (!skip || strcmp(skip, "1") != 0)
		rewriter->cu_mask = rewriter->allowed_cus;
}

void kfdprof_hsa_rewriter_masked(struct kfdprof_hsa_rewriter *rewriter, uint32_t bit_count,
				 const uint32_t *words)
{
	if (!rewriter || rewriter->retired || rewriter->agent->hsa->inherited)
		return;

	hold_lock(&rewriter->agent->hsa->lock);
	rewriter->cu_mask = rewriter->allowed_cus;
	for (size_t i = 0; bit_count && i < ARRAY_SIZE(rewriter->cu_mask.words); i++)
		rewriter->cu_mask.words[i] &= i < bit_count / 32 ? words[i] : 0;
}

int kh_job_queue_mask(const struct kh_job *job, struct kfdprof_queue_mask *mask,
		      struct kfdprof_error *error)
{
	struct kfdprof_hsa_rewriter *rewriter = ((const struct kh_flight *)job->dispatch)->rewriter;

	hold_lock(&rewriter->agent->hsa->lock);
	if (!rewriter->queue)
		return failure(error, -ENOENT, "the queue has been destroyed");
	*mask = rewriter->cu_mask;
	return 0;
}
