// SPDX-License-Identifier: MIT
#include "tests/support/counting.h"

static struct kfdprof_defs *defs;

__attribute__((destructor)) static void destroy_defs(void)
{
	kfdprof_defs_destroy(defs);
}

struct kfdprof_defs *built_in_defs(void)
{
	struct kfdprof_error error;

	if (!defs)
		assert_ok(kfdprof_defs_create(&defs, &error), error);
	return defs;
}

struct kfdprof_passes *passes_of(struct kfdprof_gpu *gpu, const char *names)
{
	char *rest = text_of("%s", names);
	struct kfdprof_passes *passes;
	struct kfdprof_error error;
	const char *list[64];
	size_t count = 0;

	while (rest && count < ARRAY_SIZE(list))
		list[count++] = strsep(&rest, ",");
	assert_ok(kfdprof_passes_create(gpu, built_in_defs(), list, count, &passes, &error), error);
	return passes;
}

double total_of(const struct kfdprof_reading *reading, size_t index)
{
	return kfdprof_plan_total(kfdprof_plan_output(reading->pass->plan, index), reading->values);
}

void run_workgroups(struct raw_queue *queue, uint32_t workgroups)
{
	raw_dispatch(queue, .kernel = raw_kernel(queue, "saxpy"), .grid = { workgroups * 256 });
	raw_finish(queue);
}

void run_stream(struct raw_queue *queue, const struct kfdprof_stream *stream)
{
	struct kfdprof_error error;

	assert_ok(queue->queue.ops->submit(&queue->queue, stream, &error), error);
	raw_finish(queue);
}

static struct kfdprof_buffer buffer_of(struct raw_queue *queue, size_t size, uint64_t address)
{
	void *host = queue ? raw_alloc(queue, size) : text_of("%*s", (int)size, "");

	return (struct kfdprof_buffer){ host, queue ? (uintptr_t)host : address, size };
}

struct built_program build_program(struct kfdprof_gpu *gpu, const struct kfdprof_event *events,
				   size_t count, struct raw_queue *queue, uint64_t results_address)
{
	struct built_program built;
	struct kfdprof_error error;

	assert_ok(kfdprof_program_create(gpu, events, count, &built.program, &error), error);
	built.info = kfdprof_program_info(built.program);
	built.commands = buffer_of(queue, built.info->command_size, 0);
	built.results = buffer_of(queue, built.info->result_size, results_address);
	assert_ok(kfdprof_program_build(built.program, &built.commands, &built.results,
					&built.streams, &error),
		  error);
	return built;
}

void free_program(struct built_program *built)
{
	kfdprof_program_destroy(built->program);
}

const uint64_t *count_workgroups(const struct built_program *built, struct raw_queue *queue,
				 uint32_t workgroups)
{
	run_stream(queue, &built->streams.start);
	run_workgroups(queue, workgroups);
	run_stream(queue, &built->streams.finish);
	return built->results.host;
}

struct kfdprof_slot slot_of(const struct built_program *built, size_t index)
{
	struct kfdprof_slot slot = {};

	kfdprof_program_slot(built->program, index, &slot);
	return slot;
}
