// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/collect/readout.h"

#include "common/api.h"

static int prepare(struct kfdprof_readout *readout, const struct kfdprof_pass *pass,
		   struct kfdprof_error *error)
{
	const struct kfdprof_program_info *program = kfdprof_program_info(pass->program);
	struct kfdprof_queue *queue = readout->queue;
	int err;

	readout->raw = calloc(program->raw_count + 1, sizeof(*readout->raw));
	readout->values = calloc(kfdprof_plan_info(pass->plan)->value_count, sizeof(double));
	if (!readout->raw || !readout->values)
		return no_memory(error);
	readout->reading = (struct kfdprof_reading){ .pass = pass,
						     .raw = readout->raw,
						     .values = readout->values };
	err = queue->ops->allocate(queue, KFDPROF_MEMORY_COMMANDS, program->command_size,
				   &readout->commands, error);
	if (err)
		return err;
	err = queue->ops->allocate(queue, KFDPROF_MEMORY_RESULTS, program->result_size,
				   &readout->results, error);
	if (err)
		return err;
	return kfdprof_program_build(pass->program, &readout->commands, &readout->results,
				     &readout->streams, error);
}

int kfdprof_readout_create(const struct kfdprof_pass *pass, struct kfdprof_queue *queue,
			   struct kfdprof_readout **out, struct kfdprof_error *error)
{
	struct kfdprof_readout *readout = calloc(1, sizeof(*readout));
	int err;

	if (!readout)
		return no_memory(error);
	readout->queue = queue;
	readout->owner = getpid();
	err = prepare(readout, pass, error);
	if (err) {
		kfdprof_readout_destroy(readout);
		return err;
	}
	*out = readout;
	return 0;
}

static void release_buffer(struct kfdprof_readout *readout, struct kfdprof_buffer *buffer)
{
	if (buffer->host && readout->owner == getpid())
		readout->queue->ops->release(readout->queue, buffer);
}

void kfdprof_readout_destroy(struct kfdprof_readout *readout)
{
	if (!readout)
		return;
	release_buffer(readout, &readout->results);
	release_buffer(readout, &readout->commands);
	free(readout->values);
	free(readout->raw);
	free(readout);
}

const struct kfdprof_counter_streams *kfdprof_readout_streams(const struct kfdprof_readout *readout)
{
	return &readout->streams;
}

const struct kfdprof_reading *kfdprof_readout_evaluate(struct kfdprof_readout *readout)
{
	const struct kfdprof_pass *pass = readout->reading.pass;

	readout->reading.caveats =
		kfdprof_plan_info(pass->plan)->caveats |
		kfdprof_program_gather(pass->program, readout->results.host, readout->raw);
	kfdprof_plan_evaluate(pass->plan, readout->raw, readout->values);
	return &readout->reading;
}
