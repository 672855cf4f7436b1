// SPDX-License-Identifier: MIT
/* The PM4 interpreter. Each XCC of a queue runs every packet that PRED_EXEC does not keep from it.
 */
#include "fakekfd/gpu/events.h"
#include "fakekfd/gpu/registers.h"

#define UCONFIG_BASE 0xc000
#define ONE_DWORD_NOP 0xffff1000
#define LONGEST_PACKET (0x3fff + 2)
#define BUFFERS_PER_TURN 1024

enum opcode {
	NOP = 0x10,
	ATOMIC_MEM = 0x1e,
	PRED_EXEC = 0x23,
	WRITE_DATA = 0x37,
	WAIT_REG_MEM = 0x3c,
	INDIRECT_BUFFER = 0x3f,
	COPY_DATA = 0x40,
	EVENT_WRITE = 0x46,
	RELEASE_MEM = 0x49,
	DMA_DATA = 0x50,
	ACQUIRE_MEM = 0x58,
	PRIME_UTCL2 = 0x5d,
	SET_SH_REG = 0x76,
	SET_UCONFIG_REG = 0x79,
};

/* Sources and destinations of COPY_DATA and WRITE_DATA. */
enum place {
	REGISTER = 0,
	MEMORY_IN_ORDER = 1, /* not as the destination of COPY_DATA */
	L2 = 2,
	PERF_COUNTER = 4,
	IMMEDIATE = 5,
	MEMORY_AS_DESTINATION = 5,
	ATOMIC_RESULT = 6,
	GPU_CLOCK = 9,
};

struct packet {
	struct fk_registers registers;
	const uint32_t *words;
	uint32_t dwords;
	uint32_t xccs;
};

#define queue_of(packet) ((packet)->registers.queue)
#define reject(packet, ...) fk_queue_error(queue_of(packet), KFD_EXCEPTION_PACKET, __VA_ARGS__)

static enum fk_step nothing(struct packet *packet unused_arg)
{
	return FK_DONE;
}

static enum fk_step set_registers(struct packet *packet, uint32_t base)
{
	uint32_t reg = base + bit_field(packet->words[1], 15, 0);

	for (uint32_t i = 2; i < packet->dwords; i++)
		fk_register_write(&packet->registers, packet->xccs, reg++, packet->words[i]);
	return FK_DONE;
}

static enum fk_step set_uconfig_reg(struct packet *packet)
{
	return set_registers(packet, UCONFIG_BASE);
}

static enum fk_step set_sh_reg(struct packet *packet)
{
	if (bit_field(packet->words[1], 15, 0) + packet->dwords - 2 > FK_SH_COUNT)
		return reject(packet, "SET_SH_REG offset %#x is out of range", packet->words[1]);
	return set_registers(packet, FK_SH_BASE);
}

static bool get(struct packet *packet, unsigned int xcc, enum place source, uint64_t operand,
		bool wide, uint64_t *value)
{
	switch (source) {
	case REGISTER:
	case PERF_COUNTER:
		*value = fk_register_read(&packet->registers, xcc, operand);
		if (wide)
			*value |= (uint64_t)fk_register_read(&packet->registers, xcc, operand + 1)
				  << 32;
		return true;
	case MEMORY_IN_ORDER:
	case L2:
		return fk_queue_load(queue_of(packet), operand, wide ? 8 : 4, value);
	case IMMEDIATE:
		*value = operand;
		return true;
	case ATOMIC_RESULT:
		*value = queue_of(packet)->atomic_result[xcc];
		return true;
	case GPU_CLOCK:
		*value = fk_gpu_ticks(monotonic_ns());
		return true;
	default:
		reject(packet, "unknown PM4 data source %u", source);
		return false;
	}
}

static bool is_register(enum place place)
{
	return place == REGISTER || place == PERF_COUNTER;
}

static bool put(struct packet *packet, unsigned int xcc, enum place destination, uint64_t address,
		bool wide, uint64_t value)
{
	if (destination == L2 || destination == MEMORY_AS_DESTINATION)
		return fk_queue_store(queue_of(packet), address, wide ? 8 : 4, value);
	if (!is_register(destination)) {
		reject(packet, "unknown PM4 data destination %u", destination);
		return false;
	}
	fk_register_write(&packet->registers, BIT(xcc), address, value);
	if (wide)
		fk_register_write(&packet->registers, BIT(xcc), address + 1, value >> 32);
	return true;
}

static enum fk_step copy_data(struct packet *packet)
{
	const uint32_t *words = packet->words;
	bool wide = words[1] & BIT(16);
	uint64_t value;

	for_each_set_bit(xcc, packet->xccs)
		if (!get(packet, xcc, bit_field(words[1], 3, 0), fk_qword(&words[2]), wide,
			 &value) ||
		    !put(packet, xcc, bit_field(words[1], 11, 8), fk_qword(&words[4]), wide, value))
			return FK_BLOCKED;
	return FK_DONE;
}

static enum fk_step write_data(struct packet *packet)
{
	const uint32_t *words = packet->words;
	enum place destination = bit_field(words[1], 11, 8);
	uint64_t stride = words[1] & BIT(16) ? 0 : is_register(destination) ? 1 : 4;

	if (destination == PERF_COUNTER)
		return reject(packet, "unknown PM4 data destination %u", destination);
	if (destination == MEMORY_IN_ORDER)
		destination = L2;
	for_each_set_bit(xcc, packet->xccs)
		for (uint32_t i = 4; i < packet->dwords; i++)
			if (!put(packet, xcc, destination, fk_qword(&words[2]) + (i - 4) * stride,
				 false, words[i]))
				return FK_BLOCKED;
	return FK_DONE;
}

static enum fk_step wait_reg_mem(struct packet *packet)
{
	enum {
		PLAIN,
		PREEMPTABLE = 3
	};
	const uint32_t *words = packet->words;
	unsigned int function = bit_field(words[1], 2, 0), operation = bit_field(words[1], 7, 6);
	uint64_t value;

	if (function == 7 || words[1] & BIT(5) || (operation != PLAIN && operation != PREEMPTABLE))
		return reject(packet, "unknown kind of WAIT_REG_MEM, %#x", words[1]);
	for_each_set_bit(xcc, packet->xccs)
		if (!get(packet, xcc, words[1] & BIT(4) ? L2 : REGISTER, fk_qword(&words[2]), false,
			 &value) ||
		    !fk_poll_passes(function, value & words[5], words[4]))
			return FK_BLOCKED;
	return FK_DONE;
}

static enum fk_step atomic_mem(struct packet *packet)
{
	struct fk_queue *queue = queue_of(packet);
	const uint32_t *words = packet->words;
	bool until_equal = bit_field(words[1], 11, 8) == 1;
	uint64_t expected = words[1] & FK_ATOMIC_WIDE ? fk_qword(&words[6]) : words[6];

	if (bit_field(words[1], 11, 9))
		return reject(packet, "unknown kind of ATOMIC_MEM, %#x", words[1]);
	for_each_set_bit(xcc, packet->xccs)
		if (!fk_queue_atomic(queue, bit_field(words[1], 6, 0), fk_qword(&words[2]),
				     fk_qword(&words[4]), expected, &queue->atomic_result[xcc]) ||
		    (until_equal && queue->atomic_result[xcc] != expected))
			return FK_BLOCKED;
	return FK_DONE;
}

static enum fk_step dma_data(struct packet *packet)
{
	enum {
		ADDRESS,
		GDS,
		DATA,
		ADDRESS_THROUGH_L2
	};
	const uint32_t *words = packet->words;
	unsigned int source = bit_field(words[1], 30, 29),
		     destination = bit_field(words[1], 21, 20);
	uint64_t to = fk_qword(&words[4]), size = bit_field(words[6], 25, 0);

	/* Bits 29:26 ask for register addresses, or for ones that stand still. */
	if (source == GDS || destination == GDS || destination == DATA ||
	    bit_field(words[6], 29, 26))
		return reject(packet, "DMA_DATA is modelled only for plain memory");
	if (source == DATA)
		return fk_done_if(fk_queue_fill(queue_of(packet), to, size, &words[2], 4));
	return fk_done_if(fk_queue_copy(queue_of(packet), to, fk_qword(&words[2]), size));
}

static enum fk_step release_mem(struct packet *packet)
{
	enum {
		NO_DATA,
		LOW_WORD,
		BOTH_WORDS,
		CLOCK
	};
	enum {
		NO_INTERRUPT,
		CONFIRM_ONLY = 3
	};
	const uint32_t *words = packet->words;
	unsigned int data = bit_field(words[2], 31, 29), interrupt = bit_field(words[2], 26, 24);
	uint64_t value = data == CLOCK ? fk_gpu_ticks(monotonic_ns()) : fk_qword(&words[5]);

	if (data > CLOCK)
		return reject(packet, "unknown RELEASE_MEM data %u", data);
	if (data != NO_DATA &&
	    !fk_queue_store(queue_of(packet), fk_qword(&words[3]), data == LOW_WORD ? 4 : 8, value))
		return FK_BLOCKED;
	if (interrupt != NO_INTERRUPT && interrupt != CONFIRM_ONLY)
		fk_event_interrupt(words[5]);
	return FK_DONE;
}

/* The only cache that the fake has is of kernels. */
static enum fk_step acquire_mem(struct packet *packet)
{
	queue_of(packet)->device->code_epoch++;
	return FK_DONE;
}

static enum fk_step pred_exec(struct packet *packet)
{
	struct fk_queue *queue = queue_of(packet);
	struct fk_ib *ib;

	if (!queue->ib_depth)
		return reject(packet, "PRED_EXEC works only in an indirect buffer");
	ib = &queue->ibs[queue->ib_depth - 1];
	ib->predicate = packet->xccs & bit_field(packet->words[1], 31, 24);
	ib->predicate_end = ib->position + packet->dwords + bit_field(packet->words[1], 13, 0);
	return FK_DONE;
}

static enum fk_step indirect_buffer(struct packet *packet)
{
	struct fk_queue *queue = queue_of(packet);
	const uint32_t *words = packet->words;

	if (!(words[3] & BIT(23)))
		return reject(packet, "an INDIRECT_BUFFER lacks its valid bit");
	/* A chained buffer takes the place of the one that names it. */
	if (words[3] & BIT(20) && queue->ib_depth)
		queue->ib_depth--;
	else if (queue->ib_depth)
		queue->ibs[queue->ib_depth - 1].position += packet->dwords;
	if (queue->ib_depth == FK_IB_DEPTH)
		return reject(packet, "indirect buffers nest more than %d deep", FK_IB_DEPTH);
	queue->ibs[queue->ib_depth++] = (struct fk_ib){
		.address = fk_qword(&words[1]) & ~UINT64_C(3),
		.dwords = bit_field(words[3], 19, 0),
		.xccs = packet->xccs,
	};
	return FK_DONE;
}

static const struct {
	enum fk_step (*run)(struct packet *packet);
	uint32_t least_dwords;
} handlers[256] = {
	[NOP] = { nothing, 1 },
	[ATOMIC_MEM] = { atomic_mem, 9 },
	[PRED_EXEC] = { pred_exec, 2 },
	[WRITE_DATA] = { write_data, 5 },
	[WAIT_REG_MEM] = { wait_reg_mem, 7 },
	[INDIRECT_BUFFER] = { indirect_buffer, 4 },
	[COPY_DATA] = { copy_data, 6 },
	[EVENT_WRITE] = { nothing, 2 }, /* all that came before has finished already */
	[RELEASE_MEM] = { release_mem, 7 },
	[DMA_DATA] = { dma_data, 7 },
	[ACQUIRE_MEM] = { acquire_mem, 7 },
	[PRIME_UTCL2] = { nothing, 5 },
	[SET_SH_REG] = { set_sh_reg, 3 },
	[SET_UCONFIG_REG] = { set_uconfig_reg, 3 },
};

/* Type 2 is filler. */
static enum opcode opcode_of(uint32_t header)
{
	return header >> 30 == 2 ? NOP : bit_field(header, 15, 8);
}

static uint32_t length_of(uint32_t header)
{
	return header >> 30 != 3 || header == ONE_DWORD_NOP ? 1 : bit_field(header, 29, 16) + 2;
}

static enum fk_step execute(struct packet *packet)
{
	uint32_t header = packet->words[0];
	enum opcode opcode = opcode_of(header);

	if (unlikely(header >> 30 < 2 || !handlers[opcode].run))
		return reject(packet, "unknown PM4 packet %#010x", header);
	if (unlikely(packet->dwords < handlers[opcode].least_dwords))
		return reject(packet, "PM4 packet %#010x is too short", header);
	return fk_done_if(handlers[opcode].run(packet) == FK_DONE && !queue_of(packet)->halted);
}

/* Runs the innermost buffer until it ends or names another. */
static enum fk_step run_buffer(struct packet *packet)
{
	struct fk_queue *queue = queue_of(packet);
	struct fk_ib *ib = &queue->ibs[queue->ib_depth - 1];
	const uint32_t *words =
		ib->dwords ? fk_queue_readable(queue, ib->address, ib->dwords * sizeof(*words))
			   : NULL;

	for (; ib->position < ib->dwords; ib->position += packet->dwords) {
		bool leaves;

		if (!words)
			return FK_BLOCKED;
		packet->words = &words[ib->position];
		packet->dwords = length_of(packet->words[0]);
		packet->xccs = ib->position < ib->predicate_end ? ib->predicate : ib->xccs;
		if (unlikely(packet->dwords > ib->dwords - ib->position))
			return reject(packet, "PM4 packet %#010x runs past the end of its buffer",
				      packet->words[0]);
		if (!packet->xccs)
			continue;
		leaves = opcode_of(packet->words[0]) == INDIRECT_BUFFER;
		if (execute(packet) != FK_DONE)
			return FK_BLOCKED;
		if (leaves)
			return FK_DONE;
	}
	queue->ib_depth--;
	return FK_DONE;
}

enum fk_step fk_pm4_run(struct fk_queue *queue, const uint32_t *words, uint32_t dwords)
{
	struct packet packet = { { queue, NULL }, words, dwords, queue->xccs };
	enum fk_step step = queue->ib_depth ? FK_DONE : execute(&packet);

	/* Buffers may chain in a circle, which must not hold up the other queues. */
	for (unsigned int turns = 0; step == FK_DONE && queue->ib_depth; turns++)
		step = turns < BUFFERS_PER_TURN ? run_buffer(&packet) : FK_BLOCKED;
	fk_registers_release(&packet.registers);
	return step;
}

enum fk_step fk_pm4_step(struct fk_queue *queue)
{
	static uint32_t words[LONGEST_PACKET];
	uint32_t dwords;

	if (!queue->xccs)
		return fk_queue_error(queue, KFD_EXCEPTION_PACKET,
				      "the queue's XCC does not exist");
	fk_ring_read(queue, queue->position * 4, words, 4);
	dwords = length_of(words[0]);
	if (dwords > MIN(queue->limit - queue->position, queue->ring_size / 4))
		return fk_queue_error(queue, KFD_EXCEPTION_PACKET,
				      "PM4 packet %#010x runs past the doorbell", words[0]);
	fk_ring_read(queue, queue->position * 4, words, dwords * sizeof(words[0]));
	if (fk_pm4_run(queue, words, dwords) != FK_DONE)
		return FK_BLOCKED;
	fk_queue_advance(queue, dwords);
	return FK_DONE;
}
