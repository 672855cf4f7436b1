/* SPDX-License-Identifier: MIT */
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "tests/clients/app.h"

struct kernel {
	uint64_t object;
	uint32_t lds_bytes, scratch_bytes;
};

struct gpu {
	hsa_agent_t agent, cpu;
	hsa_amd_memory_pool_t vram, system;
	char *code;
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;
	struct kernel kernels[APP_MAX_KERNELS];
};

#define check(call) check_status(call, #call)
void check_status(hsa_status_t status, const char *call);

/* Finds the GPUs that the options ask for, and loads the kernels on each. */
struct gpu *open_gpus(void);
void close_gpus(struct gpu *gpus);

/* Memory that @gpu can reach. */
void *allocate(const struct gpu *gpu, hsa_amd_memory_pool_t pool, size_t size);

hsa_signal_t new_signal(hsa_signal_value_t value);
void wait_for_zero(hsa_signal_t signal);

/* Sends a packet, of which the first word is made here. */
void submit(hsa_queue_t *queue, const void *packet, hsa_packet_type_t type, uint32_t setup);

void check_copies(const struct gpu *gpu);
