// SPDX-License-Identifier: MIT
/* A tracer's memory, and the streams that it has built there. */
#include "libkfdprof/att/capture/tracer.h"

/* 64 SEs take under 32 KiB to start and stop. */
#define COMMAND_BUFFER_SIZE 65536

struct kp_program_entry {
	struct kp_program_entry *next;
	struct kfdprof_trace_program program;
};

struct kp_marker_entry {
	struct kfdprof_code_marker marker;
	struct kfdprof_stream stream;
};

static int allocate(struct kfdprof_tracer *tracer, enum kfdprof_memory_use use, size_t size,
		    struct kfdprof_buffer *buffer, struct kfdprof_error *error)
{
	return tracer->queue->ops->allocate(tracer->queue, use, size, buffer, error);
}

/* Points @pm4, which has only measured some streams so far, at room for them. */
static int make_room(struct kfdprof_tracer *tracer, struct kp_pm4 *pm4, struct kfdprof_error *error)
{
	struct kfdprof_buffer room = { .size = kp_pm4_size(pm4) };
	const struct kfdprof_buffer *last;

	if (!tracer->command_count || tracer->commands_used + room.size > COMMAND_BUFFER_SIZE) {
		int err;

		if (array_reserve(tracer->commands, tracer->command_capacity,
				  tracer->command_count + 1))
			return no_memory(error);
		err = allocate(tracer, KFDPROF_MEMORY_COMMANDS, COMMAND_BUFFER_SIZE,
			       &tracer->commands[tracer->command_count], error);
		if (err)
			return err;
		tracer->command_count++;
		tracer->commands_used = 0;
	}
	last = &tracer->commands[tracer->command_count - 1];
	room.host = (char *)last->host + tracer->commands_used;
	room.gpu_address = last->gpu_address + tracer->commands_used;
	tracer->commands_used += room.size;
	*pm4 = kp_pm4_begin(tracer->dialect, &room);
	return 0;
}

static void emit_program(const struct kfdprof_tracer *tracer, struct kp_pm4 *pm4,
			 struct kfdprof_trace_program *program)
{
	const struct kp_trace_setup setup = {
		.hw = tracer->hw,
		.gpu = kfdprof_gpu_info(tracer->gpu),
		.params = &program->params,
		.control = tracer->control.gpu_address,
		.data = tracer->data.gpu_address,
	};

	kp_trace_emit_start(pm4, &setup);
	program->start = kp_pm4_end_stream(pm4);
	kp_trace_emit_stop(pm4, &setup);
	program->stop = kp_pm4_end_stream(pm4);
}

static int add_program(struct kfdprof_tracer *tracer, const struct kfdprof_trace_params *params,
		       struct kfdprof_error *error)
{
	struct kp_program_entry *entry = malloc(sizeof(*entry));
	struct kp_pm4 pm4 = kp_pm4_begin(tracer->dialect, NULL);
	int err;

	if (!entry)
		return no_memory(error);
	*entry = (struct kp_program_entry){ .next = tracer->programs, .program.params = *params };
	emit_program(tracer, &pm4, &entry->program);
	err = make_room(tracer, &pm4, error);
	if (err) {
		free(entry);
		return err;
	}
	emit_program(tracer, &pm4, &entry->program);
	tracer->programs = entry;
	return 0;
}

/* The rest of the parameters follow from the options, which do not change. */
static bool same_choice(const struct kfdprof_trace_params *a, const struct kfdprof_trace_params *b)
{
	return a->se_mask == b->se_mask && a->target_cu == b->target_cu &&
	       a->usable_targets == b->usable_targets;
}

int kfdprof_tracer_program(struct kfdprof_tracer *tracer,
			   const struct kfdprof_queue_mask *queue_mask,
			   const struct kfdprof_trace_program **out, struct kfdprof_error *error)
{
	struct kfdprof_trace_opts opts = tracer->opts;
	const struct kp_program_entry *entry = tracer->programs;
	struct kfdprof_trace_params params;
	int err;

	opts.queue_mask = queue_mask ?: opts.queue_mask;
	err = kfdprof_trace_params_resolve(tracer->gpu, &opts, &params, error);
	if (err)
		return err;
	while (entry && !same_choice(&entry->program.params, &params))
		entry = entry->next;
	err = entry ? 0 : add_program(tracer, &params, error);
	if (!err)
		*out = &(entry ?: tracer->programs)->program;
	return err;
}

static bool same_marker(const struct kfdprof_code_marker *a, const struct kfdprof_code_marker *b)
{
	return a->id == b->id && a->event == b->event && a->load_address == b->load_address &&
	       a->size == b->size;
}

int kfdprof_tracer_marker(struct kfdprof_tracer *tracer, const struct kfdprof_code_marker *marker,
			  struct kfdprof_stream *out, struct kfdprof_error *error)
{
	struct kp_pm4 pm4 = kp_pm4_begin(tracer->dialect, NULL);
	int err;

	if (!marker->id || marker->event > KFDPROF_CODE_UNLOADED)
		return failure(error, -EINVAL, "a marker needs an id above 0 and a known event");
	for (size_t i = tracer->marker_count; i--;) {
		if (same_marker(&tracer->markers[i].marker, marker)) {
			*out = tracer->markers[i].stream;
			return 0;
		}
	}
	if (array_reserve(tracer->markers, tracer->marker_capacity, tracer->marker_count + 1))
		return no_memory(error);
	kp_trace_emit_marker(&pm4, tracer->hw, marker);
	kp_pm4_end_stream(&pm4);
	err = make_room(tracer, &pm4, error);
	if (err)
		return err;
	kp_trace_emit_marker(&pm4, tracer->hw, marker);
	*out = kp_pm4_end_stream(&pm4);
	tracer->markers[tracer->marker_count++] = (struct kp_marker_entry){ *marker, *out };
	return 0;
}

int kfdprof_tracer_create(struct kfdprof_gpu *gpu, struct kfdprof_queue *queue,
			  const struct kfdprof_trace_opts *opts, struct kfdprof_tracer **out,
			  struct kfdprof_error *error)
{
	enum kp_generation generation = kp_generation_of(kfdprof_gpu_info(gpu)->target);
	struct kfdprof_trace_params params;
	struct kfdprof_tracer *tracer;
	int err = kfdprof_trace_params_resolve(gpu, opts, &params, error);

	if (err)
		return err;
	tracer = malloc(sizeof(*tracer));
	if (!tracer)
		return no_memory(error);
	*tracer = (struct kfdprof_tracer){
		.gpu = gpu,
		.queue = queue,
		.hw = kp_trace_hw_of(generation),
		.dialect = kp_pm4_dialect_of(generation),
		.owner = getpid(),
	};
	read_opts(&tracer->opts, opts, NULL);
	tracer->opts.size = sizeof(tracer->opts);
	if (tracer->opts.queue_mask) {
		tracer->queue_mask = *tracer->opts.queue_mask;
		tracer->opts.queue_mask = &tracer->queue_mask;
	}
	err = allocate(tracer, KFDPROF_MEMORY_RESULTS,
		       KFDPROF_TRACE_MAX_SES * sizeof(struct kp_trace_record), &tracer->control,
		       error);
	err = err
		      ?: allocate(tracer, KFDPROF_MEMORY_TRACE, params.buffer_size, &tracer->data,
				  error);
	if (err) {
		kfdprof_tracer_destroy(tracer);
		return err;
	}
	*out = tracer;
	return 0;
}

static void release(struct kfdprof_tracer *tracer, struct kfdprof_buffer *buffer)
{
	if (buffer->host && tracer->owner == getpid())
		tracer->queue->ops->release(tracer->queue, buffer);
}

void kfdprof_tracer_destroy(struct kfdprof_tracer *tracer)
{
	const struct kfdprof_trace *unwanted;

	if (!tracer)
		return;
	kfdprof_tracer_stop(tracer, &unwanted, NULL);
	kfdprof_claim_release(tracer->claim);
	release(tracer, &tracer->data);
	release(tracer, &tracer->control);
	for (size_t i = 0; i < tracer->command_count; i++)
		release(tracer, &tracer->commands[i]);
	while (tracer->programs) {
		struct kp_program_entry *entry = tracer->programs;

		tracer->programs = entry->next;
		free(entry);
	}
	free(tracer->commands);
	free(tracer->markers);
	free(tracer);
}
