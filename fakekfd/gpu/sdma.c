// SPDX-License-Identifier: MIT
/* The copy engines: the packets that ROCr sends them. */
#include "fakekfd/gpu/events.h"
#include "fakekfd/gpu/queue.h"

#define LONGEST_PACKET 13
#define POLL_MEMORY BIT(31)

static enum fk_step nothing(struct fk_queue *queue unused_arg, const uint32_t *packet unused_arg)
{
	return FK_DONE;
}

static enum fk_step copy_linear(struct fk_queue *queue, const uint32_t *packet)
{
	return fk_done_if(fk_queue_copy(queue, fk_qword(&packet[5]), fk_qword(&packet[3]),
					bit_field(packet[1], 29, 0) + 1));
}

/* Where a rectangle packet keeps its fields, which gfx12 widened. */
struct rectangle_format {
	unsigned int xy_bits, z_bits, pitch_shift, slice_bits;
};

static struct fk_box read_box(const uint32_t *words, const struct rectangle_format *format,
			      unsigned int element_shift)
{
	uint64_t x = words[2] & low_bits(format->xy_bits);
	uint64_t y = words[2] >> 16 & low_bits(format->xy_bits);
	uint64_t z = words[3] & low_bits(format->z_bits);
	struct fk_box box = {
		.row_pitch = ((words[3] >> format->pitch_shift) + UINT64_C(1)) << element_shift,
		.slice_pitch = ((words[4] & low_bits(format->slice_bits)) + 1) << element_shift,
	};

	box.address =
		fk_qword(words) + (x << element_shift) + y * box.row_pitch + z * box.slice_pitch;
	return box;
}

static enum fk_step copy_rectangle(struct fk_queue *queue, const uint32_t *packet)
{
	static const struct rectangle_format narrow = { 14, 11, 13, 28 }, wide = { 16, 14, 16, 32 };
	const struct rectangle_format *format =
		queue->device->gpu->chip.target >= 120000 ? &wide : &narrow;
	unsigned int element_shift = bit_field(packet[0], 31, 29);
	uint64_t extent[] = {
		((packet[11] & low_bits(format->xy_bits)) + 1) << element_shift,
		(packet[11] >> 16 & low_bits(format->xy_bits)) + 1,
		(packet[12] & low_bits(format->z_bits)) + 1,
	};

	return fk_done_if(fk_queue_copy_box(queue, read_box(&packet[6], format, element_shift),
					    read_box(&packet[1], format, element_shift), extent));
}

static enum fk_step fence(struct fk_queue *queue, const uint32_t *packet)
{
	return fk_done_if(fk_queue_store(queue, fk_qword(&packet[1]), 4, packet[3]));
}

static enum fk_step trap(struct fk_queue *queue unused_arg, const uint32_t *packet)
{
	fk_event_interrupt(bit_field(packet[1], 27, 0));
	return FK_DONE;
}

/* The only register that ROCr polls stands for a flush of the host data path. */
static enum fk_step poll(struct fk_queue *queue, const uint32_t *packet)
{
	unsigned int function = bit_field(packet[0], 30, 28);
	uint64_t value;

	if (!(packet[0] & POLL_MEMORY))
		return function ? fk_queue_error(queue, KFD_EXCEPTION_PACKET,
						 "SDMA registers are not modelled")
				: FK_DONE;
	return fk_done_if(fk_queue_load(queue, fk_qword(&packet[1]), 4, &value) &&
			  fk_poll_passes(function, value & packet[4], packet[3]));
}

static enum fk_step atomic(struct fk_queue *queue, const uint32_t *packet)
{
	uint64_t old;

	return fk_done_if(fk_queue_atomic(queue, bit_field(packet[0], 31, 25), fk_qword(&packet[1]),
					  fk_qword(&packet[3]), fk_qword(&packet[5]), &old));
}

static enum fk_step fill(struct fk_queue *queue, const uint32_t *packet)
{
	size_t unit = bit_field(packet[0], 31, 30) == 2 ? 4 : 1;
	uint64_t size = ROUND_UP(bit_field(packet[4], 29, 0) + 1, unit);

	return fk_done_if(fk_queue_fill(queue, fk_qword(&packet[1]), size, &packet[3], unit));
}

static enum fk_step timestamp(struct fk_queue *queue, const uint32_t *packet)
{
	return fk_done_if(
		fk_queue_store(queue, fk_qword(&packet[1]), 8, fk_gpu_ticks(monotonic_ns())));
}

static const struct sdma_packet {
	uint8_t opcode, sub_opcode, dwords;
	enum fk_step (*run)(struct fk_queue *queue, const uint32_t *packet);
} packets[] = {
	{ 0, 0, 1, nothing }, /* NOP, with a count of further dwords */
	{ 1, 0, 7, copy_linear }, { 1, 4, 13, copy_rectangle },
	{ 5, 0, 4, fence },	  { 6, 0, 2, trap },
	{ 8, 0, 6, poll },	  { 10, 0, 8, atomic },
	{ 11, 0, 5, fill },	  { 13, 2, 3, timestamp },
	{ 17, 1, 5, nothing }, /* cache control */
};

enum fk_step fk_sdma_step(struct fk_queue *queue)
{
	uint32_t packet[LONGEST_PACKET];

	fk_ring_read(queue, queue->position, packet, sizeof(packet[0]));
	for (const struct sdma_packet *kind = packets; kind < packets + ARRAY_SIZE(packets);
	     kind++) {
		uint64_t size =
			4 * (kind->dwords + (kind->opcode ? 0 : bit_field(packet[0], 29, 16)));

		if ((uint16_t)packet[0] != (kind->sub_opcode << 8 | kind->opcode))
			continue;
		if (size > queue->limit - queue->position)
			return fk_queue_error(queue, KFD_EXCEPTION_PACKET,
					      "SDMA packet %#x runs past the doorbell", packet[0]);
		fk_ring_read(queue, queue->position, packet, kind->dwords * sizeof(packet[0]));
		if (kind->run(queue, packet) != FK_DONE)
			return FK_BLOCKED;
		fk_queue_advance(queue, size);
		return FK_DONE;
	}
	return fk_queue_error(queue, KFD_EXCEPTION_PACKET, "unknown SDMA packet %#x", packet[0]);
}
