// SPDX-License-Identifier: MIT
/* Finding agents and memory, and loading kernels. */
#include "tests/clients/hsa_app.h"

struct agents {
	hsa_agent_t cpu, *gpus;
	size_t count, capacity;
};

void check_status(hsa_status_t status, const char *call)
{
	const char *text = "unknown status";

	if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK)
		return;
	hsa_status_string(status, &text);
	errx(1, "%s: %s", call, text);
}

static hsa_status_t note_agent(hsa_agent_t agent, void *context)
{
	struct agents *agents = context;
	hsa_device_type_t type;

	check(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	if (type == HSA_DEVICE_TYPE_CPU && !agents->cpu.handle)
		agents->cpu = agent;
	if (type != HSA_DEVICE_TYPE_GPU)
		return HSA_STATUS_SUCCESS;
	if (array_reserve(agents->gpus, agents->capacity, agents->count + 1))
		return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	agents->gpus[agents->count++] = agent;
	return HSA_STATUS_SUCCESS;
}

struct pool_search {
	uint32_t flag;
	hsa_amd_memory_pool_t pool;
};

static hsa_status_t match_pool(hsa_amd_memory_pool_t pool, void *context)
{
	struct pool_search *search = context;
	hsa_amd_segment_t segment;
	uint32_t flags;

	check(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
	if (segment != HSA_AMD_SEGMENT_GLOBAL)
		return HSA_STATUS_SUCCESS;
	check(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
	if (!(flags & search->flag))
		return HSA_STATUS_SUCCESS;
	search->pool = pool;
	return HSA_STATUS_INFO_BREAK;
}

static hsa_amd_memory_pool_t find_pool(hsa_agent_t agent, uint32_t flag)
{
	struct pool_search search = { .flag = flag };

	check(hsa_amd_agent_iterate_memory_pools(agent, match_pool, &search));
	if (!search.pool.handle)
		errx(1, "an agent has no memory pool of kind %u", flag);
	return search.pool;
}

static struct kernel find_kernel(const struct gpu *gpu, const char *name)
{
	hsa_executable_symbol_t symbol;
	struct kernel kernel;
	char descriptor[256];

	snprintf(descriptor, sizeof(descriptor), "%s.kd", name);
	if (hsa_executable_get_symbol_by_name(gpu->executable, descriptor, &gpu->agent, &symbol))
		errx(1, "there is no kernel %s", name);
	check(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
					     &kernel.object));
	check(hsa_executable_symbol_get_info(
		symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &kernel.lds_bytes));
	check(hsa_executable_symbol_get_info(symbol,
					     HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
					     &kernel.scratch_bytes));
	return kernel;
}

static void load_kernels(struct gpu *gpu)
{
	char target[64];
	size_t size;

	check(hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_NAME, target));
	gpu->code = app_read_code(target, &size);
	check(hsa_code_object_reader_create_from_memory(gpu->code, size, &gpu->reader));
	check(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
					NULL, &gpu->executable));
	check(hsa_executable_load_agent_code_object(gpu->executable, gpu->agent, gpu->reader, NULL,
						    NULL));
	check(hsa_executable_freeze(gpu->executable, NULL));
	for (unsigned int i = 0; i < app.kernel_count; i++)
		gpu->kernels[i] = find_kernel(gpu, app.kernels[i]);
}

struct gpu *open_gpus(void)
{
	struct agents agents = { 0 };
	struct gpu *gpus;

	check(hsa_init());
	check(hsa_iterate_agents(note_agent, &agents));
	app_choose_gpus(agents.count);
	gpus = app_alloc(app.gpus * sizeof(*gpus));
	for (size_t i = 0; i < MIN(app.gpus, agents.count); i++) {
		gpus[i].agent = agents.gpus[i];
		gpus[i].cpu = agents.cpu;
		gpus[i].vram =
			find_pool(agents.gpus[i], HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
		gpus[i].system =
			find_pool(agents.cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
		load_kernels(&gpus[i]);
	}
	free(agents.gpus);
	return gpus;
}

void close_gpus(struct gpu *gpus)
{
	for (size_t i = 0; i < app.gpus; i++) {
		check(hsa_executable_destroy(gpus[i].executable));
		check(hsa_code_object_reader_destroy(gpus[i].reader));
		free(gpus[i].code);
	}
	free(gpus);
	check(hsa_shut_down());
}

void *allocate(const struct gpu *gpu, hsa_amd_memory_pool_t pool, size_t size)
{
	void *memory;

	check(hsa_amd_memory_pool_allocate(pool, size, 0, &memory));
	check(hsa_amd_agents_allow_access(1, &gpu->agent, NULL, memory));
	return memory;
}

hsa_signal_t new_signal(hsa_signal_value_t value)
{
	hsa_signal_t signal;

	check(hsa_signal_create(value, 0, NULL, &signal));
	return signal;
}

void wait_for_zero(hsa_signal_t signal)
{
	while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED))
		;
}

void submit(hsa_queue_t *queue, const void *packet, hsa_packet_type_t type, uint32_t setup)
{
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
	uint32_t *slot = (uint32_t *)queue->base_address + index % queue->size * 16;
	uint32_t header = type | 1 << HSA_PACKET_HEADER_BARRIER |
			  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
			  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;

	while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
		usleep(100);
	memcpy(slot + 1, (const uint32_t *)packet + 1, 60);
	__atomic_store_n(slot, header | setup << 16, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}
