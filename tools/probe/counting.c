// SPDX-License-Identifier: MIT
/* The self-test's step that runs commands on the GPU: its clock counter must advance. */
#include <err.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <kfdprof/meter.h>

#include "common/api.h"
#include "tools/probe/probe.h"
#include "tools/queues/source.h"

#define COUNTER "GRBM_COUNT"
#define PAUSE_US 5000
#define TIMEOUT_S 60

static int pause_and_read(struct kfdprof_meter *meter, double *total, struct kfdprof_error *error)
{
	const struct kfdprof_reading *reading;
	int err;

	usleep(PAUSE_US);
	err = kfdprof_meter_read(meter, &reading, error);
	if (!err)
		*total = kfdprof_plan_total(kfdprof_plan_output(reading->pass->plan, 0),
					    reading->values);
	return err;
}

static int watch_clock(struct kfdprof_meter *meter, struct kfdprof_error *error)
{
	double first = 0, second = 0;
	int err = kfdprof_meter_start(meter, error);

	err = err ?: pause_and_read(meter, &first, error);
	err = err ?: pause_and_read(meter, &second, error);
	err = err ?: kfdprof_meter_stop(meter, error);
	if (!err && second <= first)
		return failure(error, -EPROTO, COUNTER " does not advance: it read %.0f, then %.0f",
			       first, second);
	return err;
}

static int count(struct kfdprof_gpu *gpu, struct kfdprof_queue *queue, struct kfdprof_error *error)
{
	static const char *const names[] = { COUNTER };
	/* The clock is counted whoever's waves run, so the device lock would add only its risks. */
	const struct kfdprof_meter_opts opts = {
		.size = sizeof(opts),
		.claim_flags = KFDPROF_CLAIM_STABLE_POWER,
		.no_device_lock = true,
	};
	struct kfdprof_passes *passes = NULL;
	struct kfdprof_meter *meter = NULL;
	struct kfdprof_defs *defs = NULL;
	int err = kfdprof_defs_create(&defs, error);

	err = err ?: kfdprof_passes_create(gpu, defs, names, ARRAY_SIZE(names), &passes, error);
	err = err ?: kfdprof_meter_create(passes, queue, &opts, &meter, error);
	err = err ?: watch_clock(meter, error);
	kfdprof_meter_destroy(meter);
	kfdprof_passes_destroy(passes);
	kfdprof_defs_destroy(defs);
	return err;
}

/* In memory that is shared with the child. */
struct progress {
	size_t next; /* the GPU that is being tested */
	struct kfdprof_error errors[];
};

static void count_on_one(struct queue_source *source, struct kfdprof_gpu *gpu,
			 struct kfdprof_error *error)
{
	struct kfdprof_queue *queue;
	int err = queue_source_open(source, gpu, &queue, error);

	if (!err) {
		count(gpu, queue, error);
		queue_source_close(source, queue);
	} else if (err == -ELIBBAD || err == -EOPNOTSUPP) {
		error->code = STEP_LACKS_RUNTIME;
	}
}

_Noreturn static void count_on_the_rest(const struct survey *survey, struct progress *progress)
{
	struct queue_source source = {};

	dup2(STDERR_FILENO, STDOUT_FILENO);
	for (; progress->next < survey->gpu_count; progress->next++) {
		struct kfdprof_gpu *gpu = survey->gpus[progress->next];

		alarm(TIMEOUT_S);
		if (kfdprof_report_feature(survey->report, gpu, KFDPROF_FEATURE_COUNTERS)->status ==
		    KFDPROF_STATUS_YES)
			count_on_one(&source, gpu, &progress->errors[progress->next]);
	}
	queue_source_finish(&source);
	_exit(EXIT_SUCCESS);
}

/* In a child, because a runtime that aborts or hangs on one GPU must not cost us the report. */
void test_counting(const struct survey *survey, struct kfdprof_error *errors)
{
	size_t size = survey->gpu_count * sizeof(*errors);
	struct progress *progress = mmap(NULL, sizeof(*progress) + size, PROT_READ | PROT_WRITE,
					 MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (progress == MAP_FAILED)
		err(EXIT_FAILURE, NULL);
	signal(SIGCHLD, SIG_DFL);
	while (progress->next < survey->gpu_count) {
		pid_t child = fork();
		int status;

		if (!child)
			count_on_the_rest(survey, progress);
		if (child < 0 || waitpid(child, &status, 0) < 0)
			err(EXIT_FAILURE, "cannot run a process to count in");
		if (progress->next < survey->gpu_count)
			describe_failure(&progress->errors[progress->next++], -EIO,
					 "the process that counts ended early: %s",
					 WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
							     : "the runtime exited");
	}
	memcpy(errors, progress->errors, size);
	munmap(progress, sizeof(*progress) + size);
}
