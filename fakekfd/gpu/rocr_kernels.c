// SPDX-License-Identifier: MIT
/* The kernels by which ROCr copies and fills, done from their arguments. */
#include "fakekfd/gpu/kernel.h"

#define PROPERTY_TAKES_ARGUMENTS BIT(3)
#define ROCR_ENTRY_OFFSET 256

/* They pass a start and an end for each of several phases, which adjoin. */

static enum fk_step rocr_copy_aligned(struct fk_queue *queue, const void *arguments)
{
	const uint64_t *bounds = arguments;

	return fk_done_if(fk_queue_copy(queue, bounds[1], bounds[0], bounds[8] - bounds[0]));
}

static enum fk_step rocr_copy_misaligned(struct fk_queue *queue, const void *arguments)
{
	const uint64_t *bounds = arguments;

	return fk_done_if(fk_queue_copy(queue, bounds[1], bounds[0], bounds[4] - bounds[0]));
}

/*
 * ROCr 6.3 clears the two halves of a new PC sample buffer with a count of bytes where dwords are
 * due. The header just before them gives the slip away, and the neighbours are spared.
 */
static bool overruns_sample_buffer(const struct fk_queue *queue, uint64_t start, uint64_t size)
{
	enum {
		HEADER_BYTES = 64,
		RECORD_BYTES = 64,
		RECORDS = 2,
		WATERMARK = 5
	};
	const uint32_t *header =
		fk_gpu_memory(queue->device->gpu, start - HEADER_BYTES, HEADER_BYTES);

	return header && size == UINT64_C(4) * 2 * RECORD_BYTES * header[RECORDS] &&
	       header[WATERMARK] == UINT64_C(4) * header[RECORDS] / 5;
}

static enum fk_step rocr_fill(struct fk_queue *queue, const void *arguments)
{
	const uint64_t *bounds = arguments;
	uint64_t size = bounds[2] - bounds[0];
	uint32_t value = bounds[3];

	if (!value && overruns_sample_buffer(queue, bounds[0] & ~UINT64_C(3), size))
		size /= 4;
	return fk_done_if(fk_queue_fill(queue, bounds[0], size, &value, sizeof(value)));
}

/* They have no names. What tells them apart is how many scalar loads they begin with. */
static const struct fk_built_in rocr_kernels[] = {
	[0] = { "a kernel of ROCr's", 0, NULL },
	[2] = { "fill", 32, rocr_fill },
	[4] = { "misaligned copy", 52, rocr_copy_misaligned },
	[6] = { "aligned copy", 84, rocr_copy_aligned },
};

const struct fk_built_in *fk_rocr_kernel(const struct fk_kernel *kernel)
{
	enum {
		SCALAR_LOAD_GFX9 = 0x30,
		SCALAR_LOAD_GFX10 = 0x3d
	};
	const uint32_t *descriptor = kernel->descriptor, *code = kernel->code;
	size_t loads = 0;

	/* No compiler's kernel takes arguments while declaring none. */
	if (kernel->descriptor_address % FK_PAGE_SIZE || descriptor[FK_DESCRIPTOR_ARGUMENT_BYTES] ||
	    descriptor[FK_DESCRIPTOR_ENTRY_OFFSET] != ROCR_ENTRY_OFFSET ||
	    !(descriptor[FK_DESCRIPTOR_PROPERTIES] & PROPERTY_TAKES_ARGUMENTS))
		return NULL;
	while (loads < kernel->code_size / 8 && (code[2 * loads] >> 26 == SCALAR_LOAD_GFX9 ||
						 code[2 * loads] >> 26 == SCALAR_LOAD_GFX10))
		loads++;
	return &rocr_kernels[loads < ARRAY_SIZE(rocr_kernels) && rocr_kernels[loads].run ? loads
											 : 0];
}
