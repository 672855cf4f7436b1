// SPDX-License-Identifier: MIT
/* ROCr's GPU agents, and the KFD nodes that they are. */
#include "hsa_glue/binding.h"

static bool ask(hsa_agent_t agent, int attribute, void *value)
{
	return !rocr.hsa_agent_get_info(agent, attribute, value);
}

static bool is_gpu(hsa_agent_t agent)
{
	hsa_device_type_t type;

	return ask(agent, HSA_AGENT_INFO_DEVICE, &type) && type == HSA_DEVICE_TYPE_GPU;
}

/* A wrong GPU would be worse than none, so an address that several nodes share matches nothing. */
static struct kfdprof_gpu *gpu_at_address(struct kfdprof *kfd, uint32_t domain, uint32_t location)
{
	struct kfdprof_gpu *gpu, *found = NULL;

	for (size_t i = 0; (gpu = kfdprof_gpu_at(kfd, i)); i++) {
		const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);

		if (info->pci_domain != domain || info->location_id != location)
			continue;
		if (found)
			return NULL;
		found = gpu;
	}
	return found;
}

/* Node numbers will not do: ROCr renumbers them when a container hides some. */
static struct kfdprof_gpu *match_gpu(struct kfdprof *kfd, hsa_agent_t agent)
{
	uint32_t gpu_id = 0, domain = 0, location = 0;

	if (ask(agent, KH_AGENT_INFO_GPU_ID, &gpu_id) && gpu_id)
		return kfdprof_gpu_by_id(kfd, gpu_id);
	if (ask(agent, HSA_AMD_AGENT_INFO_DOMAIN, &domain) &&
	    ask(agent, HSA_AMD_AGENT_INFO_BDFID, &location))
		return gpu_at_address(kfd, domain, location);
	return NULL;
}

static hsa_status_t count_agent(hsa_agent_t agent, void *count)
{
	*(size_t *)count += is_gpu(agent);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_agent(hsa_agent_t handle, void *data)
{
	struct kfdprof_hsa *hsa = data;
	struct kh_agent *agent = &hsa->agents[hsa->agent_count];
	struct kfdprof_hsa_agent *public = &agent->public;

	if (!is_gpu(handle))
		return HSA_STATUS_SUCCESS;
	public->handle = handle.handle;
	public->index = hsa->agent_count++;
	public->gpu = hsa->kfd ? match_gpu(hsa->kfd, handle) : NULL;
	ask(handle, HSA_AMD_AGENT_INFO_DRIVER_NODE_ID, &public->hsa_node);
	ask(handle, HSA_AGENT_INFO_NAME, public->name);
	agent->hsa = hsa;
	agent->target = kfdprof_target_parse(public->name);
	kh_turns_init(&agent->turns);
	pthread_mutex_init(&agent->lock, NULL);
	return HSA_STATUS_SUCCESS;
}

int kh_agents_list(struct kfdprof_hsa *hsa, struct kfdprof_error *error)
{
	size_t count = 0;
	int err = rocr_call(error, hsa_iterate_agents, count_agent, &count);

	if (err || !count)
		return err;
	hsa->agents = calloc(count, sizeof(*hsa->agents));
	/* Without a topology the agents are merely unmatched. */
	if (!hsa->agents || kfdprof_open(NULL, &hsa->kfd, NULL) == -ENOMEM)
		return no_memory(error);
	return rocr_call(error, hsa_iterate_agents, add_agent, hsa);
}

void kh_agents_free(struct kfdprof_hsa *hsa)
{
	for (size_t i = 0; i < hsa->agent_count; i++) {
		struct kh_agent *agent = &hsa->agents[i];

		if (agent->count_waves_buffer.host)
			agent->memory->ops->release(agent->memory, &agent->count_waves_buffer);
		kfdprof_hsa_queue_close(agent->memory);
	}
	free(hsa->agents);
	kfdprof_close(hsa->kfd);
}

size_t kfdprof_hsa_agent_count(const struct kfdprof_hsa *hsa)
{
	return hsa->agent_count;
}

const struct kfdprof_hsa_agent *kfdprof_hsa_agent_at(const struct kfdprof_hsa *hsa, size_t index)
{
	return index < hsa->agent_count ? &hsa->agents[index].public : NULL;
}

const struct kfdprof_hsa_agent *kfdprof_hsa_agent_by_handle(const struct kfdprof_hsa *hsa,
							    uint64_t handle)
{
	for (size_t i = 0; i < hsa->agent_count; i++)
		if (hsa->agents[i].public.handle == handle)
			return &hsa->agents[i].public;
	return NULL;
}

const struct kfdprof_hsa_agent *kfdprof_hsa_agent_by_gpu(const struct kfdprof_hsa *hsa,
							 const struct kfdprof_gpu *gpu)
{
	uint32_t gpu_id = kfdprof_gpu_info(gpu)->gpu_id;

	for (size_t i = 0; i < hsa->agent_count; i++) {
		const struct kfdprof_hsa_agent *agent = &hsa->agents[i].public;

		if (agent->gpu && kfdprof_gpu_info(agent->gpu)->gpu_id == gpu_id)
			return agent;
	}
	return NULL;
}
