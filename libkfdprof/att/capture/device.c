// SPDX-License-Identifier: MIT
/* Tracing the whole device, from the tracer's own queue. */
#include "libkfdprof/att/capture/tracer.h"

#define STREAM_TIMEOUT_MS 5000

static int run(struct kfdprof_tracer *tracer, const struct kfdprof_stream *stream,
	       struct kfdprof_error *error)
{
	struct kfdprof_queue *queue = tracer->queue;

	return queue->ops->submit(queue, stream, error)
		       ?: queue->ops->wait(queue, STREAM_TIMEOUT_MS, error);
}

static int check_state(const struct kfdprof_tracer *tracer, bool running,
		       struct kfdprof_error *error)
{
	if (tracer->owner != getpid())
		return failure(error, -ECHILD, "the tracer belongs to the parent process");
	if (running && !tracer->claim)
		return failure(error, -EINVAL, "the tracer is not running");
	if (!running && tracer->claim)
		return failure(error, -EALREADY, "the tracer is running already");
	return 0;
}

static int finish(struct kfdprof_tracer *tracer, struct kfdprof_error *error)
{
	int err = run(tracer, &tracer->running->stop, error);

	kfdprof_claim_release(tracer->claim);
	tracer->claim = NULL;
	return err;
}

int kfdprof_tracer_start(struct kfdprof_tracer *tracer, const struct kfdprof_claim_opts *opts,
			 struct kfdprof_error *error)
{
	int err = check_state(tracer, false, error);

	err = err ?: kfdprof_tracer_program(tracer, NULL, &tracer->running, error);
	err = err ?: kfdprof_claim_acquire(tracer->gpu, opts, &tracer->claim, error);
	if (err)
		return err;
	err = run(tracer, &tracer->running->start, error);
	/* A start that timed out may yet run, and must not go on writing to our buffer. */
	if (err)
		finish(tracer, NULL);
	return err;
}

int kfdprof_tracer_mark(struct kfdprof_tracer *tracer, const struct kfdprof_code_marker *marker,
			struct kfdprof_error *error)
{
	struct kfdprof_stream stream;
	int err = check_state(tracer, true, error)
			  ?: kfdprof_tracer_marker(tracer, marker, &stream, error);

	return err ?: run(tracer, &stream, error);
}

int kfdprof_tracer_stop(struct kfdprof_tracer *tracer, const struct kfdprof_trace **out,
			struct kfdprof_error *error)
{
	int err = check_state(tracer, true, error);
	uint32_t caveats;

	if (err)
		return err;
	caveats = kfdprof_claim_info(tracer->claim)->caveats;
	err = finish(tracer, error);
	if (err)
		return err;
	*out = kfdprof_tracer_read(tracer, tracer->running);
	tracer->trace.caveats |= caveats;
	return 0;
}
