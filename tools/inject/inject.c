// SPDX-License-Identifier: MIT
/* ROCr's entry points, and the life of the context between them. */
#include "tools/inject/inject.h"

#include <fcntl.h>
#include <stdatomic.h>

#include <kfdprof/hsa_tool.h>

#include "tools/shared/output.h"

bool OnLoad(void *table, uint64_t runtime_version, uint64_t failed_count,
	    const char *const *failed_names);
void OnUnload(void);

static struct {
	pid_t pid;
	const struct inject_mode *mode;
	struct kfdprof_hsa *hsa;
	struct kfdprof_hsa_context *context;
	atomic_bool created;
	/* Opened for each report: APP may close or reuse descriptors that it does not know. */
	char *report_path;
	atomic_uint caveats;
} tool;

const char *inject_setting(const char *key)
{
	char name[64];

	snprintf(name, sizeof(name), RUN_SETTING_PREFIX "%s", key);
	return getenv(name);
}

uint64_t inject_number(const char *key)
{
	return strtoull(inject_setting(key) ?: "0", NULL, 10);
}

void inject_report(const char *format, ...)
{
	auto_close int fd = open(tool.report_path ?: "", O_WRONLY | O_APPEND | O_CLOEXEC);
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		return;
	if (fd >= 0 && write(fd, text, length + 1) < 0)
		inject_warn("cannot write to %s: %m", tool.report_path);
	free(text);
}

void inject_caveats(uint32_t caveats)
{
	if (caveats && caveats & ~atomic_fetch_or(&tool.caveats, caveats))
		inject_report(RUN_REPORT_CAVEATS "\t%u", caveats);
}

void inject_warn(const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	dprintf(STDERR_FILENO, "kfdprof: process %d: %s\n", getpid(), text);
}

void inject_claimed(void *user unused_arg, const struct kfdprof_hsa_agent *agent,
		    const struct kfdprof_claim_info *claim)
{
	if (claim->stable_power)
		inject_warn("holding node %u at stable clocks (profile_standard) while collecting",
			    kfdprof_gpu_info(agent->gpu)->node);
}

int inject_create_file(const char *name, struct kfdprof_error *error)
{
	auto_free char *path = NULL;
	int fd = output_create_file(inject_setting("DIRECTORY") ?: ".", name, &path, error);

	if (fd >= 0)
		inject_report(RUN_REPORT_FILE "\t%s", path);
	return fd;
}

static void stop(void)
{
	struct kfdprof_error error;
	int err;

	kfdprof_hsa_context_stop(tool.context);
	err = kfdprof_hsa_context_flush(tool.context, 0, &error);
	if (err == -ETIMEDOUT)
		inject_warn("warning: kernels that are still running at exit are left out");
	else if (err)
		inject_fail("%s", error.message);
	if (tool.mode->stopped)
		tool.mode->stopped(tool.context);
}

static void finish(void)
{
	if (getpid() != tool.pid || !atomic_exchange(&tool.created, false))
		return;
	if (tool.context)
		stop();
	kfdprof_hsa_context_destroy(tool.context);
	tool.context = NULL;
	tool.mode->finish();
}

/* The file tells the launcher that the tool was loaded. A process can outlive the launcher. */
static void begin_process(void)
{
	const char *folder = inject_setting("REPORTS");
	int fd;

	if (!tool.pid)
		atexit(finish);
	tool.pid = getpid();
	free(tool.report_path);
	tool.report_path = NULL;
	fd = folder ? output_create_file(folder, "reports", &tool.report_path, NULL) : -1;
	if (fd >= 0)
		close(fd);
}

static const struct inject_mode *chosen_mode(void)
{
	const struct inject_mode *const modes[] = { &inject_counters, &inject_sample,
						    &inject_trace };

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		if (!strcmp(modes[i]->name, inject_setting("MODE") ?: ""))
			return modes[i];
	return NULL;
}

static int start(struct kfdprof_error *error)
{
	const char *selector = inject_setting("GPUS");
	auto_free const struct kfdprof_hsa_agent **agents =
		calloc(kfdprof_hsa_agent_count(tool.hsa) + 1, sizeof(struct kfdprof_hsa_agent *));
	struct kfdprof_hsa_context_opts opts = {
		.size = sizeof(opts),
		.agents = agents,
		.kernel_regex = inject_setting("KERNEL"),
	};
	const struct kfdprof_hsa_agent *agent;

	if (!agents)
		return no_memory(error);
	for (size_t i = 0; (agent = kfdprof_hsa_agent_at(tool.hsa, i)); i++)
		if (agent->gpu &&
		    (!selector || kfdprof_gpu_matches(agent->gpu, selector, NULL) > 0))
			agents[opts.agent_count++] = agent;
	/* Normal for most ranks of a job that gives each its own GPU. */
	if (!opts.agent_count) {
		inject_warn("none of the selected GPUs is visible to this process");
		return 0;
	}
	tool.created = true;
	return tool.mode->create(tool.hsa, &opts, &tool.context, error)
		       ?: kfdprof_hsa_context_start(tool.context, error);
}

bool OnLoad(void *table, uint64_t runtime_version unused_arg, uint64_t failed_count unused_arg,
	    const char *const *failed_names unused_arg)
{
	struct kfdprof_hsa_opts opts = { .size = sizeof(opts) };
	struct kfdprof_error error;

	tool.mode = chosen_mode();
	if (!tool.mode) {
		inject_warn("this library is for kfdprof to load, with its settings");
		return false;
	}
	if (tool.pid != getpid())
		begin_process();
	opts.flags = tool.mode->hsa_flags;
	tool.hsa = NULL;
	if (kfdprof_hsa_attach(table, &opts, &tool.hsa, &error) || start(&error)) {
		inject_fail("%s", error.message);
		finish();
	}
	return tool.hsa;
}

void OnUnload(void)
{
	finish();
	kfdprof_hsa_detach(tool.hsa);
	tool.hsa = NULL;
}
