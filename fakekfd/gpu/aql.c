// SPDX-License-Identifier: MIT
/* The AQL packet processor. It finishes each packet before the next, as if all were barriers. */
#include "fakekfd/gpu/dispatch.h"
#include "fakekfd/gpu/events.h"

#define BARRIER_SIGNALS 5
#define INDIRECT_BUFFER_HEADER 0xc0023f00
#define INDIRECT_BUFFER_DWORDS 4
#define FIRST_EXTENDED_TARGET 120500

const struct amd_queue_tail *fk_amd_queue(const struct fk_queue *queue)
{
	const struct amd_queue_tail *tail = (const void *)queue->read_pointer;

	if (queue->read_pointer_address % FK_PAGE_SIZE + sizeof(*tail) > FK_PAGE_SIZE)
		return NULL;
	return tail->read_index_offset == AMD_QUEUE_READ_INDEX_OFFSET ? tail : NULL;
}

static void ring_mailbox(const struct fk_gpu *gpu, uint64_t address, uint32_t event_id)
{
	uint64_t *mailbox = address ? fk_gpu_memory(gpu, address, sizeof(*mailbox)) : NULL;

	if (mailbox) {
		*mailbox = event_id;
		fk_event_interrupt(event_id);
	}
}

/* A signal may be destroyed the moment that its value changes, so its event is read before. */
static void change_signal(const struct fk_gpu *gpu, struct amd_signal *signal, bool add,
			  int64_t value)
{
	uint64_t mailbox_address = signal->mailbox_address;
	uint32_t event_id = signal->event_id;

	if (add)
		__atomic_fetch_add(&signal->value, value, __ATOMIC_SEQ_CST);
	else
		__atomic_store_n(&signal->value, value, __ATOMIC_SEQ_CST);
	ring_mailbox(gpu, mailbox_address, event_id);
}

bool fk_gpu_signal_store(const struct fk_gpu *gpu, uint64_t address, int64_t value)
{
	struct amd_signal *signal =
		address % 8 ? NULL : fk_gpu_memory(gpu, address, sizeof(*signal));

	if (signal)
		change_signal(gpu, signal, false, value);
	return signal;
}

static bool read_signal(struct fk_queue *queue, uint64_t signal, int64_t *value)
{
	return fk_queue_load(queue, signal + offsetof(struct amd_signal, value), sizeof(*value),
			     (uint64_t *)value);
}

static bool signal_is_zero(struct fk_queue *queue, uint64_t signal)
{
	int64_t value;

	return read_signal(queue, signal, &value) && !value;
}

/* A dependency that has once been seen met stays met. */
static enum fk_step barrier(struct fk_queue *queue, const union aql_packet *packet)
{
	bool all = packet->type == AQL_BARRIER_AND;

	for (unsigned int i = 0; i < BARRIER_SIGNALS && !queue->halted; i++) {
		uint64_t signal = packet->body[i];

		if (!(queue->dependencies_met & BIT(i)) &&
		    (signal ? signal_is_zero(queue, signal) : all))
			queue->dependencies_met |= BIT(i);
	}
	return fk_done_if(all ? queue->dependencies_met == low_bits(BARRIER_SIGNALS)
			      : queue->dependencies_met);
}

static enum fk_step barrier_on_value(struct fk_queue *queue, const union aql_packet *packet)
{
	int64_t value, reference = packet->barrier_value.reference;
	uint32_t condition = packet->barrier_value.condition;

	if (condition > 3)
		return fk_queue_error(queue, KFD_EXCEPTION_VENDOR_PACKET,
				      "unknown barrier condition %u", condition);
	if (!packet->barrier_value.signal)
		return FK_DONE;
	if (!read_signal(queue, packet->barrier_value.signal, &value))
		return FK_BLOCKED;
	value &= packet->barrier_value.mask;
	return fk_done_if((bool[]){ value == reference, value != reference, value < reference,
				    value >= reference }[condition]);
}

static enum fk_step run_stream(struct fk_queue *queue, const union aql_packet *packet)
{
	if (packet->dwords[1] != INDIRECT_BUFFER_HEADER)
		return fk_queue_error(queue, KFD_EXCEPTION_VENDOR_PACKET,
				      "a PM4 packet holds %#x in place of INDIRECT_BUFFER",
				      packet->dwords[1]);
	queue->device->activity.streams += !queue->ib_depth;
	return fk_pm4_run(queue, &packet->dwords[1], INDIRECT_BUFFER_DWORDS);
}

/* No released ROCr knows a GPU that has the packet, so tools need some other way to test it. */
static bool has_extended_dispatch(const struct fk_gpu *gpu)
{
	return gpu->chip.target >= FIRST_EXTENDED_TARGET || getenv("FAKEKFD_EXTENDED_DISPATCH");
}

static enum fk_step extended_dispatch(struct fk_queue *queue, const union aql_packet *packet)
{
	uint64_t dependency = packet->dispatch.dependency;

	if (!queue->dependencies_met && dependency && !signal_is_zero(queue, dependency))
		return FK_BLOCKED;
	queue->dependencies_met = 1;
	return fk_dispatch_step(queue, &packet->dispatch, true);
}

static enum fk_step run_packet(struct fk_queue *queue, const union aql_packet *packet)
{
	switch (packet->type) {
	case AQL_DISPATCH:
		return fk_dispatch_step(queue, &packet->dispatch, false);
	case AQL_BARRIER_AND:
	case AQL_BARRIER_OR:
		return barrier(queue, packet);
	case AQL_VENDOR:
		if (packet->format == AQL_PM4)
			return run_stream(queue, packet);
		if (packet->format == AQL_BARRIER_VALUE)
			return barrier_on_value(queue, packet);
		if (packet->format == AQL_EXTENDED_DISPATCH &&
		    has_extended_dispatch(queue->device->gpu))
			return extended_dispatch(queue, packet);
		return fk_queue_error(queue, KFD_EXCEPTION_VENDOR_PACKET,
				      "unknown AQL vendor packet format %u", packet->format);
	default:
		return fk_queue_error(queue, KFD_EXCEPTION_PACKET, "unknown AQL packet type %u",
				      packet->type);
	}
}

static bool records_times(const struct fk_queue *queue, const union aql_packet *packet)
{
	const struct amd_queue_tail *amd_queue = fk_amd_queue(queue);

	return packet->completion && amd_queue &&
	       __atomic_load_n(&amd_queue->properties, __ATOMIC_RELAXED) & AMD_QUEUE_PROFILING;
}

static void record_times(const struct fk_queue *queue, const union aql_packet *packet,
			 struct amd_signal *signal)
{
	bool dispatch = packet->type == AQL_DISPATCH ||
			(packet->type == AQL_VENDOR && packet->format == AQL_EXTENDED_DISPATCH);
	uint64_t end = dispatch ? queue->dispatch.end_ns : monotonic_ns();

	signal->start_ticks =
		fk_gpu_ticks(dispatch ? queue->dispatch.start_ns : queue->started_ns ?: end);
	signal->end_ticks = fk_gpu_ticks(end);
}

enum fk_step fk_aql_step(struct fk_queue *queue)
{
	union aql_packet *slot =
		(void *)(queue->ring + (queue->position * sizeof(*slot) & (queue->ring_size - 1)));
	struct amd_signal *signal = NULL;
	union aql_packet packet;

	if ((uint8_t)__atomic_load_n(&slot->dwords[0], __ATOMIC_ACQUIRE) == AQL_INVALID)
		return FK_BLOCKED;
	packet = *slot;
	if (!queue->started) {
		queue->started = true;
		queue->started_ns = records_times(queue, &packet) ? monotonic_ns() : 0;
		queue->dependencies_met = 0;
	}
	if (run_packet(queue, &packet) != FK_DONE || queue->halted)
		return FK_BLOCKED;
	if (packet.completion) {
		signal =
			fk_queue_writable(queue, packet.completion & ~UINT64_C(7), sizeof(*signal));
		if (!signal)
			return FK_BLOCKED;
		if (records_times(queue, &packet))
			record_times(queue, &packet, signal);
	}
	__atomic_store_n(&slot->dispatch.header, AQL_INVALID, __ATOMIC_RELAXED);
	fk_queue_advance(queue, 1);
	if (signal)
		change_signal(queue->device->gpu, signal, true, -1);
	return FK_DONE;
}
