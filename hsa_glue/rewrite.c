// SPDX-License-Identifier: MIT
/* The submitting thread's side of a rewriter: packets in, packets out. */
#include "hsa_glue/code.h"
#include "hsa_glue/context.h"
#include "hsa_glue/rewriter.h"

/* Four barriers, a marker, the kernel, and every service's streams. */
#define MOST_PACKETS (6 + 2 * KH_KINDS * KH_MAX_STREAMS)

#define BARRIER (HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER)

static _Atomic uint64_t last_dispatch_id;

static uint64_t next_dispatch_id(void)
{
	return atomic_fetch_add_explicit(&last_dispatch_id, 1, memory_order_relaxed) + 1;
}

static uint32_t thread_id(void)
{
	static _Thread_local uint32_t id;

	return id ?: (id = gettid());
}

static struct kh_cached_kernel *cache_entry(struct kfdprof_hsa_rewriter *rewriter, uint64_t object)
{
	return &rewriter->kernels[object * 0x9e3779b97f4a7c15 >> (64 - KH_KERNEL_CACHE_BITS)];
}

static const struct kh_cached_kernel *look_up(struct kfdprof_hsa_rewriter *rewriter,
					      uint64_t object, uint64_t epoch,
					      struct kfdprof_hsa_context *const contexts[KH_KINDS])
{
	struct kh_cached_kernel *entry = cache_entry(rewriter, object);

	/* If the epoch has moved on, @contexts may not be the ones that the entry is about. */
	if (entry->object == object && entry->epoch == epoch && epoch == kh_epoch)
		return entry;
	*entry = (struct kh_cached_kernel){ object, epoch, kh_kernel_find(rewriter->agent, object),
					    .ignored = true };
	for (enum kh_kind kind = 0; kind < KH_KINDS; kind++) {
		if (!contexts[kind])
			continue;
		if (kh_context_matches(contexts[kind], entry->kernel))
			entry->matches |= BIT(kind);
		if (entry->matches ||
		    contexts[kind]->opts.serialization == KFDPROF_HSA_SERIALIZE_ALL)
			entry->ignored = false;
	}
	return entry;
}

static union kh_packet *emit(struct kfdprof_hsa_rewriter *rewriter, union kh_packet packet)
{
	union kh_packet *place = &rewriter->output[rewriter->output_count++];

	*place = packet;
	return place;
}

static void emit_streams(struct kfdprof_hsa_rewriter *rewriter,
			 const struct kfdprof_stream *streams, unsigned int count)
{
	for (unsigned int i = 0; i < MIN(count, KH_MAX_STREAMS); i++)
		kfdprof_stream_to_aql(&streams[i], 0,
				      rewriter->output[rewriter->output_count++].words);
}

static void emit_barrier(struct kfdprof_hsa_rewriter *rewriter, hsa_signal_t dependency,
			 hsa_signal_t completion)
{
	emit(rewriter, (union kh_packet){ .barrier = { .header = BARRIER,
						       .dep_signal = { dependency },
						       .completion_signal = completion } });
}

static hsa_signal_value_t emit_check_in(struct kfdprof_hsa_rewriter *rewriter,
					hsa_signal_t dependency)
{
	emit_barrier(rewriter, dependency, rewriter->progress);
	return --rewriter->last_check_in;
}

static void emit_gate(struct kfdprof_hsa_rewriter *rewriter)
{
	emit_barrier(rewriter, rewriter->gate, rewriter->gate);
}

/* The kernel is the last packet before @next, unless a tool after us has added some. */
static uint64_t hardware_index(const hsa_queue_t *queue, uint64_t next,
			       const struct kfdprof_hsa_dispatch *dispatch)
{
	const hsa_kernel_dispatch_packet_t *ring = queue->base_address;

	for (uint64_t back = 1; back <= MIN(next, MOST_PACKETS); back++) {
		const hsa_kernel_dispatch_packet_t *packet = &ring[(next - back) % queue->size];

		if (packet->kernel_object == dispatch->kernel_object &&
		    (uintptr_t)packet->kernarg_address == dispatch->kernarg_address)
			return next - back;
	}
	return next - 1;
}

static void on_marker(const union kh_packet *marker, hsa_queue_t *hardware_queue, uint64_t next)
{
	struct kh_flight *flight = marker->marker.data[0];
	struct kfdprof_hsa_rewriter *rewriter = flight->rewriter;

	hold_lock(&rewriter->submitting);
	if (rewriter->retired)
		return;
	for (enum kh_kind kind = 0; kind < KH_KINDS; kind++) {
		struct kh_job *job = &flight->jobs[kind];

		if (!flight->contexts[kind])
			continue;
		job->doorbell_id = rewriter->doorbell_id;
		job->queue_size = hardware_queue->size;
		job->hardware_index = hardware_index(hardware_queue, next, job->dispatch);
		kh_context_placed(flight->contexts[kind], job);
	}
	flight->placed = true;
}

static void emit_marker(struct kh_flight *flight)
{
	union kh_packet marker = { .marker = { .callback = on_marker, .data = { flight } } };

	marker.format = KH_FORMAT_MARKER;
	emit(flight->rewriter, marker);
}

static void emit_flight(struct kh_flight *flight, const union kh_packet *packet)
{
	static const hsa_signal_t none;
	struct kfdprof_hsa_rewriter *rewriter = flight->rewriter;
	bool serialized = flight->dispatch.flags & KFDPROF_HSA_DISPATCH_SERIALIZED;
	bool wants_marker = false;
	size_t after_kernel;

	flight->arrived = flight->finished = 0;
	flight->their_signal = packet->completion_signal;
	if (serialized) {
		/* Asking for the turn before its dependency is met could shut out the producer. */
		flight->arrived = emit_check_in(rewriter, kh_is_extended_dispatch(packet)
								  ? packet->extended.dependency
								  : none);
		emit_gate(rewriter);
	}
	for (int kind = 0; kind < KH_KINDS; kind++) {
		if (!flight->contexts[kind])
			continue;
		emit_streams(rewriter, flight->jobs[kind].before, flight->jobs[kind].before_count);
		wants_marker |= flight->contexts[kind]->service->placed != NULL;
	}
	emit(rewriter, *packet)->completion_signal = flight->kernel_done;
	/* ROCr would consume a leading marker even if a full queue kept the kernel back. */
	if (wants_marker && rocr.hsa_amd_queue_get_info)
		emit_marker(flight);

	after_kernel = rewriter->output_count;
	for (int kind = KH_KINDS - 1; kind >= 0; kind--)
		if (flight->contexts[kind])
			emit_streams(rewriter, flight->jobs[kind].after,
				     flight->jobs[kind].after_count);
	if (serialized || flight->their_signal.handle || rewriter->output_count > after_kernel)
		flight->finished = emit_check_in(rewriter, none);
	if (flight->their_signal.handle)
		emit_gate(rewriter);
}

static void serialize(struct kh_flight *flight, const struct kfdprof_hsa_context *context)
{
	flight->dispatch.flags |= KFDPROF_HSA_DISPATCH_SERIALIZED;
	flight->turn.timeout_ms =
		MAX(flight->turn.timeout_ms, context->opts.serialization_timeout_ms);
}

/* Moves the contexts that take the dispatch into @flight. Returns whether it needs rewriting. */
static bool offer(struct kh_flight *flight, struct kfdprof_hsa_context *contexts[KH_KINDS],
		  unsigned int matches)
{
	bool taken = false;

	flight->turn.timeout_ms = 0;
	for (enum kh_kind kind = 0; kind < KH_KINDS; kind++) {
		struct kfdprof_hsa_context *context = contexts[kind];

		flight->contexts[kind] = NULL;
		if (context && context->opts.serialization == KFDPROF_HSA_SERIALIZE_ALL)
			serialize(flight, context);
		if (!context || !(matches & BIT(kind)))
			continue;
		flight->jobs[kind] = (struct kh_job){ .dispatch = &flight->dispatch };
		if (!kh_context_begin(context, &flight->jobs[kind]))
			continue;
		if (context->opts.serialization)
			serialize(flight, context);
		flight->contexts[kind] = context;
		contexts[kind] = NULL;
		taken = true;
	}
	return taken || flight->dispatch.flags & KFDPROF_HSA_DISPATCH_SERIALIZED;
}

/* Returns false if the packet is to go out as it is. */
static bool take_dispatch(struct kfdprof_hsa_rewriter *rewriter, const union kh_packet *packet,
			  uint64_t index, const struct kh_cached_kernel *cached,
			  struct kfdprof_hsa_context *contexts[KH_KINDS], size_t packets_left)
{
	uint64_t id = next_dispatch_id();
	struct kh_flight *flight = NULL;

	if (cached->ignored)
		return false;
	if (!array_reserve(rewriter->output, rewriter->output_capacity,
			   rewriter->output_count + MOST_PACKETS + packets_left))
		flight = kh_flight_get(rewriter);
	if (!flight) {
		for_each_set_bit(kind, cached->matches)
			if (contexts[kind])
				contexts[kind]->missed++;
		return false;
	}

	kh_read_dispatch(packet, &flight->dispatch);
	flight->dispatch.id = id;
	flight->dispatch.agent = &rewriter->agent->public;
	flight->dispatch.kernel = cached->kernel;
	flight->dispatch.queue_id = rewriter->id;
	flight->dispatch.packet_index = index;
	flight->dispatch.thread_id = thread_id();
	if (!offer(flight, contexts, cached->matches))
		return false;
	emit_flight(flight, packet);
	kh_flight_launch(flight);
	return true;
}

static bool rewrite_dispatch(struct kfdprof_hsa_rewriter *rewriter, const union kh_packet *packet,
			     uint64_t index, size_t packets_left)
{
	struct kfdprof_hsa_context *contexts[KH_KINDS];
	uint64_t epoch = kh_epoch;
	bool taken;

	if (!kh_contexts_hold(rewriter->agent, contexts)) {
		rewriter->idle_epoch = epoch;
		return false;
	}
	taken = take_dispatch(rewriter, packet, index,
			      look_up(rewriter, packet->dispatch.kernel_object, epoch, contexts),
			      contexts, packets_left);
	for (enum kh_kind kind = 0; kind < KH_KINDS; kind++)
		if (contexts[kind])
			kh_context_drop(contexts[kind]);
	return taken;
}

/* Fills `output`, or returns false. */
static bool rewrite_all(struct kfdprof_hsa_rewriter *rewriter, const union kh_packet *packets,
			uint64_t count, uint64_t first_index)
{
	hold_lock(&rewriter->submitting);
	if (rewriter->retired || rewriter->agent->hsa->inherited ||
	    array_reserve(rewriter->output, rewriter->output_capacity, count + 1))
		return false;

	rewriter->output_count = 0;
	emit_streams(rewriter, &rewriter->agent->count_waves, rewriter->must_enable_counting);
	rewriter->must_enable_counting = false;
	for (uint64_t i = 0; i < count; i++)
		if (!kh_is_dispatch(&packets[i]) ||
		    !rewrite_dispatch(rewriter, &packets[i], first_index + i, count - i))
			emit(rewriter, packets[i]);
	return true;
}

/* Out of line, so that the common case needs no stack frame. */
__attribute__((noinline)) static void rewrite_slowly(const void *packets, uint64_t count,
						     uint64_t first_index,
						     struct kfdprof_hsa_rewriter *rewriter,
						     kfdprof_hsa_packet_writer writer)
{
	bool was_inside = kh_inside_rewriter, rewritten;

	kh_inside_rewriter = true;
	rewritten = rewrite_all(rewriter, packets, count, first_index);
	kh_inside_rewriter = was_inside;
	/* One call: if the hardware queue is full, ROCr can hold back only one batch. */
	if (rewritten)
		kh_throttle_write(&rewriter->throttle, rewriter->output, rewriter->output_count,
				  first_index, writer);
	else
		writer(packets, count);
}

/* Takes no lock, and touches nothing that another thread writes but the epoch and the id. */
static bool passes_through(struct kfdprof_hsa_rewriter *rewriter, const union kh_packet *packet,
			   uint64_t count)
{
	uint64_t epoch = atomic_load_explicit(&kh_epoch, memory_order_acquire);
	const struct kh_cached_kernel *entry;

	if (likely(rewriter->idle_epoch == epoch))
		return true;
	if (count != 1)
		return false;
	if (!kh_is_dispatch(packet))
		return true;
	entry = cache_entry(rewriter, packet->dispatch.kernel_object);
	if (entry->object != packet->dispatch.kernel_object || entry->epoch != epoch ||
	    !entry->ignored)
		return false;
	next_dispatch_id();
	return true;
}

void kfdprof_hsa_rewrite(const void *packets, uint64_t count, uint64_t first_index, void *rewriter,
			 kfdprof_hsa_packet_writer writer)
{
	struct kfdprof_hsa_rewriter *own = rewriter;

	if (passes_through(own, packets, count))
		kh_throttle_write(&own->throttle, packets, count, first_index, writer);
	else
		rewrite_slowly(packets, count, first_index, own, writer);
}
