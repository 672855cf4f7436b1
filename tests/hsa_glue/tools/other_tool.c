// SPDX-License-Identifier: MIT
/*
 * Someone else's tool. OTHER_TOOL says how it gets at queues: "replace" makes intercept queues in
 * place of the application's, as profilers do, and "wrap" only passes the call on, as tracers do.
 * "future" makes the table look newer than any known. Without it, the tool only shows ROCr's table
 * to the program.
 */
#include <stdatomic.h>

#include <hsa/hsa.h>

#include "common/util.h"

typedef void packet_writer(const void *packets, uint64_t count);
typedef void packet_handler(const void *packets, uint64_t count, uint64_t index, void *data,
			    packet_writer *writer);

bool OnLoad(void ***table, uint64_t version, uint64_t failed_count, const char *const *failed);
void OnUnload(void);
void ***other_tool_table(void);

static __typeof__(hsa_queue_create) *create;
static hsa_status_t (*register_handler)(hsa_queue_t *queue, packet_handler *handler, void *data);
static void ***api_table;
static atomic_uint queues, kernels;

/* Puts a barrier before each packet, so that the next tool gets several at once. */
static void rewrite(const void *packets, uint64_t count, uint64_t index unused_arg,
		    void *data unused_arg, packet_writer *writer)
{
	const hsa_barrier_and_packet_t *in = packets;
	hsa_barrier_and_packet_t out[2 * count];

	for (uint64_t i = 0; i < count; i++) {
		kernels += (in[i].header & 0xff) == HSA_PACKET_TYPE_KERNEL_DISPATCH;
		out[2 * i] = (hsa_barrier_and_packet_t){ .header = HSA_PACKET_TYPE_BARRIER_AND };
		out[2 * i + 1] = in[i];
	}
	writer(out, 2 * count);
}

static hsa_status_t queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
				 void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
				 uint32_t private_size, uint32_t group_size, hsa_queue_t **queue)
{
	hsa_status_t status =
		create(agent, size, type, on_error, data, private_size, group_size, queue);

	queues++;
	return status || !register_handler ? status : register_handler(*queue, rewrite, NULL);
}

bool OnLoad(void ***table, uint64_t version, uint64_t failed_count unused_arg,
	    const char *const *failed unused_arg)
{
	void **core = table[2], **intercept = table[3] + (version == 1 ? 37 : 39);
	const char *mode = getenv("OTHER_TOOL");

	api_table = table;
	if (mode && !strcmp(mode, "future"))
		*(uint32_t *)table = 99;
	if (!mode)
		return true;
	create = core[9];
	core[9] = queue_create;
	if (!strcmp(mode, "replace")) {
		create = intercept[0];
		register_handler = intercept[1];
	}
	return true;
}

void OnUnload(void)
{
	if (create)
		printf("other tool: %u queues, %u kernels\n", queues, kernels);
}

void ***other_tool_table(void)
{
	return api_table;
}
