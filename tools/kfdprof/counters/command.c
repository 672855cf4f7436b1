// SPDX-License-Identifier: MIT
/* kfdprof counters: count events for each kernel of a program. */
#include <err.h>
#include <sys/stat.h>

#include "tools/kfdprof/claim_options.h"
#include "tools/kfdprof/commands.h"
#include "tools/kfdprof/counters/preflight.h"
#include "tools/kfdprof/counters/summary.h"
#include "tools/kfdprof/dry_run.h"
#include "tools/kfdprof/launch.h"
#include "tools/kfdprof/verify_defs.h"

struct request {
	struct launch launch;
	struct name_list names, definitions;
	const char *input;
	bool multi_pass, dry_run;
	struct claim_options claim;
	uint64_t kernel_timeout_ms;
};

enum {
	OPTION_DEFS = 0x100,
	OPTION_MULTI_PASS,
	OPTION_DRY_RUN,
	OPTION_KERNEL_TIMEOUT,
	OPTION_FORCE,
};

static const struct argp_option options[] = {
	{ "counters", 'e', "NAME,...", 0, "Counters, by name or as BLOCK:EVENT; may be repeated",
	  0 },
	{ "input", 'i', "FILE", 0, "Jobs in rocprofv3's text, YAML or JSON form; APP runs for each",
	  0 },
	{ "defs", OPTION_DEFS, "FILE", 0, "More definitions, in AMD's format; may be repeated", 0 },
	{ "multi-pass", OPTION_MULTI_PASS, NULL, 0, "Run APP as often as the counters need", 0 },
	{ "dry-run", OPTION_DRY_RUN, NULL, 0, "Print the PM4 for the first GPU, and run nothing",
	  0 },
	{ "kernel-timeout", OPTION_KERNEL_TIMEOUT, "MS", 0,
	  "Let a kernel hold up another this long before both run (default: 10000)", 0 },
	{ "force-firmware", OPTION_FORCE, NULL, 0, "Count even with firmware that it can reset",
	  0 },
	{},
};

static void check_request(const struct request *request, struct argp_state *state)
{
	if (request->input && request->names.count)
		argp_error(state, "give -e or -i, not both");
	if (!request->input && !request->names.count)
		argp_error(state, "name counters with -e or -i; 'kfdprof list' shows them");
	if (!request->launch.command && !request->dry_run)
		argp_error(state, "give a program to run after --");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	struct kfdprof_error error;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->launch;
		state->child_inputs[1] = &request->claim;
		return 0;
	case 'e':
		if (name_list_add(&request->names, arg, NAME_SEPARATORS, &error))
			argp_error(state, "-e: %s", error.message);
		return 0;
	case 'i':
		if (request->input)
			argp_error(state, "give one input file");
		request->input = arg;
		return 0;
	case OPTION_DEFS:
		if (name_list_add(&request->definitions, arg, "", &error))
			argp_error(state, "--defs: %s", error.message);
		return 0;
	case OPTION_MULTI_PASS:
		request->multi_pass = true;
		return 0;
	case OPTION_DRY_RUN:
		request->dry_run = true;
		return 0;
	case OPTION_KERNEL_TIMEOUT:
		request->kernel_timeout_ms =
			option_number(state, "--kernel-timeout", arg, 1, MAX_WAIT_MS);
		return 0;
	case OPTION_FORCE:
		request->claim.flags |= KFDPROF_CLAIM_FORCE_FIRMWARE;
		return 0;
	case ARGP_KEY_END:
		check_request(request, state);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void print_streams(const struct job *job, struct kfdprof_defs *defs, struct kfdprof_gpu *gpu)
{
	for (size_t group = 0; group < job->group_count; group++) {
		const struct name_list *names = &job->groups[group];
		const struct kfdprof_pass *pass;
		struct kfdprof_passes *passes;
		struct kfdprof_error error;

		if (kfdprof_passes_create(gpu, defs, names->names, names->count, &passes, &error))
			errx(EXIT_FAILURE, "%s", error.message);
		for (size_t i = 0; (pass = kfdprof_passes_at(passes, i)); i++)
			dry_run_print_pass(pass);
		kfdprof_passes_destroy(passes);
	}
}

/* Sets @key to the lists, which are separated by ';', of names separated by @separator. */
static void set_lists(const char *key, const struct name_list *lists, size_t count, char separator)
{
	auto_free char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		errx(EXIT_FAILURE, "out of memory");
	for (size_t list = 0; list < count; list++) {
		fputs(list ? ";" : "", stream);
		for (size_t i = 0; i < lists[list].count; i++)
			fprintf(stream, "%s%c", lists[list].names[i], separator);
	}
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	launch_set(key, text);
}

/* Each of APP's processes reads the files again, from whatever folder it is in. */
static void set_definitions(struct name_list *files)
{
	for (size_t i = 0; i < files->count; i++) {
		char *absolute = realpath(files->names[i], NULL);
		struct stat status;

		if (!absolute || stat(absolute, &status) || !S_ISREG(status.st_mode))
			errx(EXIT_FAILURE,
			     "--defs %s: the program must be able to read it again, so it cannot be a pipe",
			     files->names[i]);
		free((char *)files->names[i]);
		files->names[i] = absolute;
	}
	set_lists("DEFS", files, 1, '\n');
}

static int run_pass(const struct request *request, const struct job *job, size_t pass,
		    struct launch *launch)
{
	const char *base = request->launch.directory ?: job->directory ?: ".";
	auto_free char *directory = NULL;
	char folder[32] = "";

	if (request->multi_pass)
		snprintf(folder, sizeof(folder), "/pass_%zu", pass + 1);
	if (asprintf(&directory, "%s%s%s%s", base, *job->folder ? "/" : "", job->folder, folder) <
	    0)
		errx(EXIT_FAILURE, "out of memory");
	set_lists("COUNTERS", job->groups, job->group_count, ',');
	launch_set_number("PASS", pass);
	launch_set("INTERVAL", job->interval);
	launch_set("INCLUDE", job->include);
	launch_set("EXCLUDE", job->exclude);
	launch_set("ITERATIONS", job->iterations);
	launch_set("FILE_PREFIX", job->file_prefix);
	launch->directory = directory;
	return launch_run(launch);
}

static void on_report(void *summary, char **fields, size_t count)
{
	if (count == 2 && !strcmp(fields[0], RUN_REPORT_FILE))
		summary_add_file(summary, fields[1]);
}

/* Returns the last status that was not 0, as rocprofv3 does. */
static int run_jobs(struct request *request, const struct jobs *jobs)
{
	struct launch launch = request->launch;
	struct summary summary = {};
	int status = 0;

	launch.mode = "counters";
	launch.report = on_report;
	launch.context = &summary;
	set_definitions(&request->definitions);
	launch_set_number("KERNEL_TIMEOUT_MS", request->kernel_timeout_ms);
	for (const struct job *job = jobs->items; job < jobs->items + jobs->count; job++)
		for (size_t pass = 0; pass < job->passes && !launch.interrupted && !launch.failed;
		     pass++)
			status = run_pass(request, job, pass, &launch) ?: status;
	if (!summary.rows && launch.processes && !launch.failed)
		warnx("no kernel was counted: the program ran none that was asked for, on a GPU that has these counters");
	summary_finish(&summary);
	return status;
}

static int plan_and_run(struct request *request, struct jobs *jobs)
{
	struct kfdprof_defs *defs = counter_defs_load(&request->definitions);
	struct gpu_selection gpus = gpus_select(request->launch.gpus);
	bool good = true;

	if (request->dry_run)
		gpus.count = 1;
	counter_defs_verify(defs, &request->definitions, &gpus);
	for (size_t i = 0; good && i < jobs->count; i++)
		good = preflight_job(&jobs->items[i], defs, &gpus, request->multi_pass);
	for (size_t i = 0; good && request->dry_run && i < jobs->count; i++)
		print_streams(&jobs->items[i], defs, gpus.gpus[0]);
	if (good && !request->dry_run && !(request->claim.flags & KFDPROF_CLAIM_FORCE_FIRMWARE))
		good = preflight_firmware(&gpus);
	gpus_release(&gpus);
	kfdprof_defs_destroy(defs);
	if (!good)
		return EXIT_FAILURE;
	return request->dry_run ? EXIT_SUCCESS : run_jobs(request, jobs);
}

int command_counters(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &launch_argp },
						      { .argp = &claim_argp },
						      {} };
	static const struct argp parser = {
		.options = options,
		.parser = parse_option,
		.args_doc = "-e NAME,... -- APP [ARG...]\n-i FILE -- APP [ARG...]",
		.doc = "Count hardware events for each kernel that APP runs.\v"
		       "Each process writes PID_counter_collection.csv, as rocprofv3 does. "
		       "Kernels run one at a time on each GPU.",
		.children = children,
	};
	struct request request = {};
	struct kfdprof_error error;
	struct jobs jobs = {};
	int status = EXIT_FAILURE;

	argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &request);
	if (!request.input)
		*job_add_group(jobs_add(&jobs)) = request.names;
	if (request.input && jobs_read(&jobs, request.input, &error))
		warnx("%s", error.message);
	else
		status = plan_and_run(&request, &jobs);
	jobs_free(&jobs);
	name_list_free(&request.definitions);
	return status;
}
