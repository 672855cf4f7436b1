// SPDX-License-Identifier: MIT
/* The kernels by which HIP 6.3 to 7.2 copies, fills and waits, done from their arguments. */
#include "fakekfd/gpu/kernel.h"

#define HIP_PREFIX "__amd_rocclr_"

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

struct hip_batch {
	uint64_t items;
	uint32_t count;
};

struct hip_batch_item {
	enum {
		WAIT_32 = 1,
		WRITE_32 = 2,
		WAIT_64 = 4,
		WRITE_64 = 5
	} kind;
	uint64_t address, value;
	uint32_t condition;
	uint64_t unused[2];
};

static enum fk_step run_batch_item(struct fk_queue *queue, const struct hip_batch_item *item)
{
	struct hip_stream_operation operation = {
		.narrow_address = item->kind < WAIT_64 ? item->address : 0,
		.wide_address = item->address,
		.value = item->value,
		.condition = item->condition,
		.mask = UINT64_MAX,
	};

	if (item->kind == WAIT_32 || item->kind == WAIT_64)
		return hip_stream_wait(queue, &operation);
	if (item->kind == WRITE_32 || item->kind == WRITE_64)
		return hip_stream_write(queue, &operation);
	return FK_DONE;
}

/* Each item has a workgroup of its own, so none waits for another, and each is done only once. */
static enum fk_step hip_batch(struct fk_queue *queue, const void *arguments)
{
	const struct hip_batch *batch = arguments;
	const struct hip_batch_item *items =
		fk_queue_readable(queue, batch->items, batch->count * sizeof(*items));
	bool *done = queue->batch_done;

	if (batch->count > FK_LONGEST_BATCH)
		return fk_queue_error(queue, KFD_EXCEPTION_CODE,
				      "a batch of %u operations is too long", batch->count);
	for (uint32_t i = 0; i < batch->count && !queue->halted; i++)
		done[i] = done[i] || run_batch_item(queue, &items[i]) == FK_DONE;
	if (memchr(done, false, batch->count))
		return FK_BLOCKED;
	memset(done, false, batch->count);
	return FK_DONE;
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
	{ "batchMemOp", 12, hip_batch },
	{ "initHeap", 0, hip_nothing },
	{ "gwsInit", 0, hip_nothing },
};

const struct fk_built_in *fk_hip_kernel(const struct fk_kernel *kernel)
{
	static const struct fk_built_in other = { "a kernel of HIP's", 0, NULL };

	if (strncmp(kernel->name, HIP_PREFIX, strlen(HIP_PREFIX)) != 0)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(hip_kernels); i++)
		if (!strcmp(kernel->name + strlen(HIP_PREFIX), hip_kernels[i].name))
			return &hip_kernels[i];
	return &other;
}
