// SPDX-License-Identifier: MIT
/* Every way that ROCr has of moving bytes: its three kernels, and the SDMA engines. */
#include "tests/clients/hsa_app.h"

#define LARGEST ((4U << 20) + 12) /* more than one SDMA packet holds */
#define ROOM (LARGEST + 64)

struct buffers {
	unsigned char *sent, *received, *first, *second; /* two on the host, two on the GPU */
};

/* The second copy is queued first, and so has to wait for the other. */
static void through_sdma(const struct gpu *gpu, const struct buffers *at, size_t size)
{
	hsa_signal_t up = new_signal(1), down = new_signal(1);

	app_scribble(at->sent, size, 1);
	check(hsa_amd_memory_async_copy(at->received, gpu->cpu, at->first, gpu->agent, size, 1, &up,
					down));
	check(hsa_amd_memory_async_copy(at->first, gpu->agent, at->sent, gpu->cpu, size, 0, NULL,
					up));
	wait_for_zero(down);
	app_compare("an asynchronous copy", at->received, at->sent, size);
	check(hsa_signal_destroy(up));
	check(hsa_signal_destroy(down));
}

static void through_kernels(const struct buffers *at, size_t size, size_t misalignment)
{
	auto_free unsigned char *pageable = app_alloc(size);

	app_scribble(at->sent, size, 2 + misalignment);
	check(hsa_memory_copy(at->first, at->sent, size));
	check(hsa_memory_copy(at->second + misalignment, at->first, size));
	check(hsa_memory_copy(pageable, at->second + misalignment, size));
	app_compare("a synchronous copy", pageable, at->sent, size);
}

static void fill(const struct buffers *at, size_t words)
{
	uint32_t *expected = (uint32_t *)at->sent;

	for (size_t i = 0; i < words + 2; i++)
		expected[i] = i && i <= words ? 0x01020304 : 0;
	check(hsa_amd_memory_fill(at->first, 0, words + 2));
	check(hsa_amd_memory_fill(at->first + 4, 0x01020304, words));
	check(hsa_memory_copy(at->received, at->first, (words + 2) * 4));
	app_compare("a fill", at->received, expected, (words + 2) * 4);
}

static void rectangle(const struct gpu *gpu, const struct buffers *at)
{
	hsa_pitched_ptr_t from = { at->sent, 64, 64UL * 8 }, to = { at->received, 128, 128UL * 4 };
	hsa_dim3_t from_offset = { 4, 1, 1 }, to_offset = { 8, 0, 2 }, range = { 20, 3, 2 };
	hsa_signal_t done = new_signal(1);
	unsigned char expected[2048] = { 0 };

	app_scribble(at->sent, sizeof(expected), 5);
	memset(at->received, 0, sizeof(expected));
	for (size_t z = 0; z < range.z; z++)
		for (size_t y = 0; y < range.y; y++)
			memcpy(expected + (z + 2) * to.slice + y * to.pitch + 8,
			       at->sent + (z + 1) * from.slice + (y + 1) * from.pitch + 4, range.x);
	check(hsa_amd_memory_async_copy_rect(&to, &to_offset, &from, &from_offset, &range,
					     gpu->agent, hsaHostToDevice, 0, NULL, done));
	wait_for_zero(done);
	app_compare("a rectangle copy", at->received, expected, sizeof(expected));
	check(hsa_signal_destroy(done));
}

void check_copies(const struct gpu *gpu)
{
	static const size_t sizes[] = { 1, 4099, LARGEST };
	struct buffers at = {
		allocate(gpu, gpu->system, ROOM),
		allocate(gpu, gpu->system, ROOM),
		allocate(gpu, gpu->vram, ROOM),
		allocate(gpu, gpu->vram, ROOM),
	};

	/* With many GPUs the largest would only take time. */
	for (size_t i = 0; i < ARRAY_SIZE(sizes) - (app.gpus > 2); i++) {
		through_sdma(gpu, &at, sizes[i]);
		through_kernels(&at, sizes[i], 0);
		through_kernels(&at, sizes[i], 1);
		fill(&at, DIV_ROUND_UP(sizes[i], 4));
	}
	rectangle(gpu, &at);
	check(hsa_amd_memory_pool_free(at.sent));
	check(hsa_amd_memory_pool_free(at.received));
	check(hsa_amd_memory_pool_free(at.first));
	check(hsa_amd_memory_pool_free(at.second));
}
