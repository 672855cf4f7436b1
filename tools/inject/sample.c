// SPDX-License-Identifier: MIT
/* `kfdprof sample` inside APP: spools the samples, with the code and the names that they need. */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/uio.h>

#include <kfdprof/claim.h>
#include <kfdprof/hsa_sample.h>

#include "tools/inject/inject.h"
#include "tools/shared/sample_spool.h"

/* Far more than can be queued, or be submitted while a sample is on its way. */
#define RECENT_DISPATCHES (1 << 20)

static atomic_uint kernel_of[RECENT_DISPATCHES];

static struct {
	struct kfdprof_hsa *hsa;
	enum kfdprof_sample_method method;

	pthread_mutex_t lock; /* for the rest; not held while samples are written */
	struct by_id unspooled_code, spooled_kernels;
	pid_t opened_by; /* a forked child that starts ROCr needs files of its own */
	int spool;
	atomic_bool broken;
} run = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* One write for each record, so that those of different threads do not mix. */
static void spool(enum spool_kind kind, uint32_t id, const struct iovec *parts, int count)
{
	struct spool_header header = { kind, id, 0 };
	struct iovec all[4] = { { &header, sizeof(header) } };
	ssize_t written;

	for (int i = 0; i < count; i++) {
		all[i + 1] = parts[i];
		header.size += parts[i].iov_len;
	}
	if (run.broken)
		return;
	written = TEMP_FAILURE_RETRY(writev(run.spool, all, count + 1));
	if (written != (ssize_t)(sizeof(header) + header.size) &&
	    !atomic_exchange(&run.broken, true))
		inject_fail("cannot store more samples in %s: %s",
			    inject_setting("DIRECTORY") ?: ".",
			    strerror(written < 0 ? errno : ENOSPC));
}

static void spool_bytes(enum spool_kind kind, uint32_t id, const void *bytes, size_t size)
{
	spool(kind, id, &(struct iovec){ (void *)bytes, size }, 1);
}

/* An empty file keeps the name for kfdprof to fill. */
static int reserve_file(const char *suffix, struct kfdprof_error *error)
{
	char name[64];
	int fd;

	snprintf(name, sizeof(name), "pc_sampling_%s.%s", sample_method_word(run.method), suffix);
	fd = inject_create_file(name, error);
	return fd < 0 ? fd : close(fd);
}

/* Only a process that uses a GPU leaves files. The caller has the lock. */
static void open_files(void)
{
	struct kfdprof_error error = { 0 };

	if (run.opened_by)
		return;
	run.opened_by = getpid();
	run.spool = -1;
	if (!reserve_file("csv", &error) &&
	    (!inject_number("JSON") || !reserve_file("jsonl", &error)))
		run.spool = inject_create_file(SPOOL_NAME, &error);
	run.broken = run.spool < 0;
	if (run.broken)
		inject_fail("%s", error.message);
	spool(SPOOL_START, SPOOL_VERSION, NULL, 0);
}

static bool on_submitted(void *user unused_arg, const struct kfdprof_hsa_dispatch *dispatch)
{
	const struct kfdprof_hsa_kernel *kernel = dispatch->kernel;
	void **spooled;

	pthread_mutex_lock(&run.lock);
	open_files();
	spooled = kernel->id ? by_id_slot(&run.spooled_kernels, kernel->id) : NULL;
	if (spooled && !*spooled) {
		spool_bytes(SPOOL_KERNEL, kernel->id, kernel->symbol, strlen(kernel->symbol) + 1);
		*spooled = (void *)kernel;
	}
	pthread_mutex_unlock(&run.lock);
	atomic_store_explicit(&kernel_of[dispatch->id % RECENT_DISPATCHES], kernel->id,
			      memory_order_relaxed);
	return true;
}

/* Sets what is still to be spooled of code object @id, and returns what was. */
static const struct kfdprof_hsa_code_object *
swap_unspooled(uint64_t id, const struct kfdprof_hsa_code_object *code)
{
	const struct kfdprof_hsa_code_object *before = NULL;
	void **item;

	pthread_mutex_lock(&run.lock);
	item = by_id_slot(&run.unspooled_code, id);
	if (item) {
		before = *item;
		*item = (void *)code;
	}
	pthread_mutex_unlock(&run.lock);
	return before;
}

/* Frameworks load far more code than they run, so only code that gets samples is spooled. */
static void on_code_loaded(void *user unused_arg, const struct kfdprof_hsa_code_object *code)
{
	swap_unspooled(code->id, code);
}

static void on_code_unloading(void *user unused_arg, const struct kfdprof_hsa_code_object *code)
{
	swap_unspooled(code->id, NULL);
}

static void spool_samples(const struct spool_batch *batch, const struct kfdprof_sample *samples)
{
	uint32_t kernels[SPOOL_BATCH], last_code = 0;
	const struct iovec parts[] = { { (void *)batch, sizeof(*batch) },
				       { (void *)samples, batch->count * sizeof(*samples) },
				       { kernels, batch->count * sizeof(*kernels) } };

	for (size_t i = 0; i < batch->count; i++) {
		const struct kfdprof_hsa_code_object *code = NULL;
		uint64_t dispatch = samples[i].dispatch_id;

		if (samples[i].code_id != last_code)
			code = swap_unspooled(last_code = samples[i].code_id, NULL);
		if (code && code->image)
			spool_bytes(SPOOL_CODE, code->id, code->image, code->image_size);
		kernels[i] = dispatch ? kernel_of[dispatch % RECENT_DISPATCHES] : 0;
	}
	spool(SPOOL_SAMPLES, 0, parts, ARRAY_SIZE(parts));
}

static void on_samples(void *user unused_arg, const struct kfdprof_hsa_sample_batch *batch)
{
	struct spool_batch part = { kfdprof_gpu_info(batch->agent->gpu)->node, 0, batch->invalid,
				    batch->lost };
	size_t done = 0;

	pthread_mutex_lock(&run.lock);
	open_files();
	pthread_mutex_unlock(&run.lock);
	if (batch->lost)
		inject_caveats(KFDPROF_CAVEAT_SAMPLES_LOST);
	do {
		part.count = MIN(batch->count - done, SPOOL_BATCH);
		spool_samples(&part, batch->samples + done);
		part.invalid = part.lost = 0;
		done += part.count;
	} while (done < batch->count);
}

/* A GPU that lacks the method must not fail the run for those that have it. */
static void on_failed(void *user unused_arg, const struct kfdprof_hsa_agent *agent,
		      const struct kfdprof_error *error)
{
	inject_warn("cannot sample node %u: %s", kfdprof_gpu_info(agent->gpu)->node,
		    error->message);
	if (error->code != -EOPNOTSUPP)
		inject_report(RUN_REPORT_FAILED);
}

static int create(struct kfdprof_hsa *hsa, struct kfdprof_hsa_context_opts *context_opts,
		  struct kfdprof_hsa_context **out, struct kfdprof_error *error)
{
	const struct kfdprof_hsa_sample_opts opts = {
		.size = sizeof(opts),
		.interval = inject_number("INTERVAL"),
		.buffer_size = inject_number("BUFFER_SIZE"),
		.method = inject_number("METHOD"),
		.force_firmware = inject_number("FORCE"),
		.on_first_dispatch = true,
		.samples = on_samples,
		.failed = on_failed,
	};

	if (run.opened_by != getpid())
		run.opened_by = 0;
	run.hsa = hsa;
	run.method = opts.method;
	context_opts->kernel_regex = NULL; /* kfdprof applies it to the samples */
	context_opts->submitted = on_submitted;
	context_opts->code_loaded = on_code_loaded;
	context_opts->code_unloading = on_code_unloading;
	return kfdprof_hsa_sample_create(hsa, context_opts, &opts, out, error);
}

static void stopped(struct kfdprof_hsa_context *context)
{
	const struct kfdprof_hsa_agent *agent;
	struct kfdprof_hsa_sample_status status;

	for (size_t i = 0; (agent = kfdprof_hsa_agent_at(run.hsa, i)); i++)
		if (!kfdprof_hsa_sample_status(context, agent, &status, NULL) && status.interval)
			inject_report(SAMPLE_REPORT_INTERVAL "\t%" PRIu64, status.interval);
}

/* The spool stays open, since ROCr may be started again and ids are never reused. */
static void finish(void)
{
	pthread_mutex_lock(&run.lock);
	free(run.unspooled_code.items);
	free(run.spooled_kernels.items);
	run.unspooled_code = run.spooled_kernels = (struct by_id){ 0 };
	pthread_mutex_unlock(&run.lock);
}

const struct inject_mode inject_sample = {
	.name = "sample",
	.create = create,
	.stopped = stopped,
	.finish = finish,
};
