// SPDX-License-Identifier: MIT
/* The kernels by which ROCr and HIP copy and fill, done from their arguments. */
#include "fakekfd/gpu/kernel.h"

#define HIP_PREFIX "__amd_rocclr_"
#define PROPERTY_TAKES_ARGUMENTS BIT(3)
#define ROCR_ENTRY_OFFSET 256

/* ROCr's pass a start and an end for each of several phases, which adjoin. */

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

static const struct fk_built_in *rocr_kernel(const struct fk_kernel *kernel)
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

/* HIP's, as of ROCm 6.3 to 7.2. */

struct hip_copy {
	uint64_t from, to, size;
};

static enum fk_step hip_copy(struct fk_queue *queue, const void *arguments)
{
	const struct hip_copy *copy = arguments;

	return fk_done_if(fk_queue_copy(queue, copy->to, copy->from, copy->size));
}

struct hip_aligned_copy {
	uint64_t from, to, from_origin, to_origin, count;
	uint32_t alignment;
};

static enum fk_step hip_aligned_copy(struct fk_queue *queue, const void *arguments)
{
	const struct hip_aligned_copy *copy = arguments;
	uint64_t unit = copy->alignment == 16 ? 16 : 4;

	return fk_done_if(fk_queue_copy(queue, copy->to + copy->to_origin * unit,
					copy->from + copy->from_origin * unit, copy->count * unit));
}

struct hip_box_copy {
	uint64_t from, to;
	uint64_t padding[2];
	struct hip_box {
		uint64_t row_pitch, slice_pitch, origin, unused;
	} from_box, to_box;
	uint64_t extent[3], alignment;
};

static struct fk_box in_bytes(uint64_t address, const struct hip_box *box, uint64_t unit)
{
	return (struct fk_box){ address + box->origin * unit, box->row_pitch * unit,
				box->slice_pitch * unit };
}

static enum fk_step copy_box(struct fk_queue *queue, const struct hip_box_copy *copy, uint64_t unit)
{
	uint64_t extent[] = { copy->extent[0] * unit, copy->extent[1], copy->extent[2] };

	return fk_done_if(fk_queue_copy_box(queue, in_bytes(copy->to, &copy->to_box, unit),
					    in_bytes(copy->from, &copy->from_box, unit), extent));
}

static enum fk_step hip_box_copy(struct fk_queue *queue, const void *arguments)
{
	return copy_box(queue, arguments, 1);
}

static enum fk_step hip_aligned_box_copy(struct fk_queue *queue, const void *arguments)
{
	const struct hip_box_copy *copy = arguments;

	return copy_box(queue, copy, copy->alignment == 16 ? 16 : 4);
}

static bool fill_from(struct fk_queue *queue, uint64_t to, uint64_t size, uint64_t pattern_address,
		      uint64_t pattern_size)
{
	const void *pattern = fk_queue_readable(queue, pattern_address, pattern_size);

	return pattern && (!pattern_size || fk_queue_fill(queue, to, size, pattern, pattern_size));
}

struct hip_fill {
	uint64_t to, pattern;
	uint32_t pattern_units, unit;
	uint64_t end;
};

static enum fk_step hip_fill(struct fk_queue *queue, const void *arguments)
{
	const struct hip_fill *fill = arguments;

	return fk_done_if(fill_from(queue, fill->to, fill->end - MIN(fill->to, fill->end),
				    fill->pattern, (uint64_t)fill->pattern_units * fill->unit));
}

struct hip_fill_2d {
	uint64_t to[4]; /* one is set: for units of 1, 2, 4 or 8 bytes */
	uint64_t pattern;
	uint32_t pattern_units;
	uint64_t origin, width, height, pitch;
};

static enum fk_step hip_fill_2d(struct fk_queue *queue, const void *arguments)
{
	const struct hip_fill_2d *fill = arguments;
	unsigned int shift = 3;

	while (shift && !fill->to[shift])
		shift--;
	for (uint64_t y = 0; y < fill->height && fill->width; y++)
		if (!fill_from(queue, fill->to[shift] + ((fill->origin + y * fill->pitch) << shift),
			       fill->width << shift, fill->pattern,
			       (uint64_t)fill->pattern_units << shift))
			return FK_BLOCKED;
	return FK_DONE;
}

struct hip_stream_operation {
	uint64_t narrow_address, wide_address; /* one is set */
	uint64_t value;
	uint64_t condition, mask; /* of a wait */
};

static enum fk_step hip_stream_write(struct fk_queue *queue, const void *arguments)
{
	const struct hip_stream_operation *write = arguments;

	return fk_done_if(fk_queue_store(queue, write->narrow_address ?: write->wide_address,
					 write->narrow_address ? 4 : 8, write->value));
}

static enum fk_step hip_stream_wait(struct fk_queue *queue, const void *arguments)
{
	enum {
		AT_LEAST,
		EQUAL,
		AND,
		NOR
	};
	const struct hip_stream_operation *wait = arguments;
	unsigned int size = wait->narrow_address ? 4 : 8;
	uint64_t value, mask = wait->mask & low_bits(8 * size);
	uint64_t reference = wait->value & low_bits(8 * size);

	if (!fk_queue_load(queue, wait->narrow_address ?: wait->wide_address, size, &value))
		return FK_BLOCKED;
	value &= mask;
	switch (wait->condition) {
	case AT_LEAST:
		return fk_done_if(value >= reference);
	case EQUAL:
		return fk_done_if(value == reference);
	case AND:
		return fk_done_if(value & reference);
	case NOR:
		return fk_done_if(~(value | reference) & mask);
	default:
		return fk_queue_error(queue, KFD_EXCEPTION_CODE, "unknown stream wait condition");
	}
}

/* These prepare what only shaders use. */
static enum fk_step hip_nothing(struct fk_queue *queue unused_arg, const void *arguments unused_arg)
{
	return FK_DONE;
}

static const struct fk_built_in hip_kernels[] = {
	{ "copyBuffer", sizeof(struct hip_copy), hip_copy },
	{ "copyBufferAligned", 44, hip_aligned_copy },
	{ "copyBufferRect", sizeof(struct hip_box_copy), hip_box_copy },
	{ "copyBufferRectAligned", sizeof(struct hip_box_copy), hip_aligned_box_copy },
	{ "fillBufferAligned", sizeof(struct hip_fill), hip_fill },
	{ "fillBufferAligned2D", sizeof(struct hip_fill_2d), hip_fill_2d },
	{ "streamOpsWrite", 24, hip_stream_write },
	{ "streamOpsWait", sizeof(struct hip_stream_operation), hip_stream_wait },
	{ "initHeap", 0, hip_nothing },
	{ "gwsInit", 0, hip_nothing },
};

const struct fk_built_in *fk_built_in_for(const struct fk_kernel *kernel)
{
	static const struct fk_built_in other_hip_kernel = { "a kernel of HIP's", 0, NULL };

	if (!kernel->name[0])
		return rocr_kernel(kernel);
	if (strncmp(kernel->name, HIP_PREFIX, strlen(HIP_PREFIX)) != 0)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(hip_kernels); i++)
		if (!strcmp(kernel->name + strlen(HIP_PREFIX), hip_kernels[i].name))
			return &hip_kernels[i];
	return &other_hip_kernel;
}
