// SPDX-License-Identifier: MIT
#include <err.h>
#include <inttypes.h>

#include "tools/kfdprof/commands.h"
#include "tools/kfdprof/launch.h"
#include "tools/kfdprof/sample/convert.h"
#include "tools/kfdprof/sample/report.h"
#include "tools/shared/options.h"
#include "tools/shared/sample_spool.h"

#define SHORT_INTERVAL_DIVISOR 16 /* of the default */

struct run {
	struct launch launch;
	struct kfdprof_sampler_opts sampler;
	uint64_t buffer_size;
	size_t rows;
	bool json;

	enum kfdprof_sample_unit unit;
	uint64_t shortest, longest; /* of the intervals in use */
	struct profile profile;
	char *csv_path, *json_path; /* of the process that is reporting */
	size_t processes;
	bool failed;
};

enum {
	OPTION_METHOD = 0x100,
	OPTION_INTERVAL,
	OPTION_JSON,
	OPTION_TOP,
	OPTION_BUFFER_SIZE,
	OPTION_FORCE,
};

static const struct argp_option options[] = {
	{ "method", OPTION_METHOD, "METHOD", 0,
	  "host-trap (default), or stochastic, which adds stall reasons", 0 },
	{ "interval", OPTION_INTERVAL, "N", 0,
	  "Microseconds for host-trap (default 1000); cycles, a power of two, for stochastic (default 1048576)",
	  0 },
	{ "json", OPTION_JSON, NULL, 0, "Also write JSON Lines, with every field of every sample",
	  0 },
	{ "top", OPTION_TOP, "N", 0, "Rows in each table (default 10; 0 for all)", 0 },
	{ "buffer-size", OPTION_BUFFER_SIZE, "BYTES", 0,
	  "For each GPU (default: 4M or 64M, by GPU)", 0 },
	{ "force", OPTION_FORCE, NULL, 0, "Sample even if the firmware is too old", 0 },
	{},
};

static enum kfdprof_sample_method parse_method(struct argp_state *state, const char *text)
{
	if (!strcasecmp(text, "stochastic"))
		return KFDPROF_SAMPLE_STOCHASTIC;
	if (strcasecmp(text, "host-trap") != 0 && strcasecmp(text, "host_trap") != 0)
		argp_error(state, "--method is host-trap or stochastic, not '%s'", text);
	return KFDPROF_SAMPLE_HOST_TRAP;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct run *run = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &run->launch;
		return 0;
	case OPTION_METHOD:
		run->sampler.method = parse_method(state, arg);
		return 0;
	case OPTION_INTERVAL:
		run->sampler.interval = option_number(state, "--interval", arg, 1, UINT32_MAX);
		return 0;
	case OPTION_JSON:
		run->json = true;
		return 0;
	case OPTION_TOP:
		run->rows = option_number(state, "--top", arg, 0, UINT32_MAX) ?: SIZE_MAX;
		return 0;
	case OPTION_BUFFER_SIZE:
		run->buffer_size = option_size(state, "--buffer-size", arg, 4 << 10, 512 << 20);
		return 0;
	case OPTION_FORCE:
		run->sampler.force_firmware = true;
		return 0;
	case ARGP_KEY_END:
		if (!run->launch.command)
			argp_error(state, "no program to run");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* Reserves the sampler for a moment, which checks all that the driver will. */
static int try_gpu(struct run *run, struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	struct kfdprof_sample_format format;
	struct kfdprof_sampler *sampler;
	int err = kfdprof_sampler_query(gpu, run->sampler.method, &format, error)
			  ?: kfdprof_sampler_create(gpu, &run->sampler, &sampler, error);

	if (err)
		return err;
	run->unit = format.unit;
	if (kfdprof_sampler_interval(sampler) < format.interval_default / SHORT_INTERVAL_DIVISOR)
		warnx("warning: sampling every %" PRIu64
		      " %s slows the program, and has been seen to kill queues; the default is %" PRIu64,
		      kfdprof_sampler_interval(sampler), kfdprof_sample_unit_name(format.unit),
		      format.interval_default);
	kfdprof_sampler_destroy(sampler);
	return 0;
}

/* APP is not run in vain. One GPU is enough, since it may not use the others. */
static int check_gpus(struct run *run)
{
	struct gpu_selection selection = gpus_select(run->launch.gpus);
	struct kfdprof_error error, best = { 0 };
	int err = 0;

	for (size_t i = 0; i < selection.count; i++) {
		err = try_gpu(run, selection.gpus[i], &error);
		if (!err)
			break;
		if (!best.code || best.code == -EOPNOTSUPP)
			best = error;
	}
	gpus_release(&selection);
	if (!err)
		return EXIT_SUCCESS;
	warnx("%s%s", best.message, best.code == -ENOPKG ? " (--force samples anyway)" : "");
	return best.code == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* A process reports its spool after the files that are to be made from it. */
static void take_file(struct run *run, const char *path)
{
	char **kept = ends_with(path, ".csv") ? &run->csv_path : &run->json_path;

	if (!ends_with(path, SPOOL_NAME)) {
		free(*kept);
		*kept = or_exit(strdup(path));
		return;
	}
	run->failed |= !convert_spool(&run->profile, path, run->csv_path, run->json_path);
	run->processes++;
	unlink(path);
}

static void take_report(void *context, char **fields, size_t count)
{
	struct run *run = context;

	if (count == 2 && !strcmp(fields[0], RUN_REPORT_FILE))
		take_file(run, fields[1]);
	if (count == 2 && !strcmp(fields[0], SAMPLE_REPORT_INTERVAL)) {
		uint64_t interval = strtoull(fields[1], NULL, 10);

		run->shortest = MIN(run->shortest ?: interval, interval);
		run->longest = MAX(run->longest, interval);
	}
}

static void print_count(uint64_t count, const char *what)
{
	if (count)
		printf(", %" PRIu64 " %s", count, what);
}

static void print_summary(const struct run *run)
{
	const struct profile *profile = &run->profile;

	printf("%" PRIu64 " %s samples", profile->tally.samples,
	       profile->stochastic ? "stochastic" : "host-trap");
	if (run->shortest)
		printf(", every %" PRIu64, run->shortest);
	if (run->longest != run->shortest)
		printf(" to %" PRIu64, run->longest);
	if (run->shortest)
		printf(" %s", kfdprof_sample_unit_name(run->unit));
	printf("; %" PRIu64 " lost", profile->totals.lost);
	print_count(profile->totals.invalid, "invalid");
	print_count(profile->totals.no_dispatch, "of no known dispatch");
	print_count(profile->totals.no_code, "in no known code");
	print_count(profile->filtered_out, "left out by --kernel");
	putchar('\n');
}

static void print_files(const struct run *run)
{
	printf("\nSamples are in %s", run->csv_path);
	if (run->json_path)
		printf(" and %s", run->json_path);
	if (run->processes > 1)
		printf(", and in the files of %zu more process%s", run->processes - 1,
		       run->processes > 2 ? "es" : "");
	putchar('\n');
}

static void explain(const struct run *run)
{
	const struct profile *profile = &run->profile;
	char name[KFDPROF_TARGET_NAME_SIZE];

	fflush(stdout);
	if (profile->textless_target)
		warnx("instructions are shown as raw words: no installed LLVM or comgr knows %s",
		      kfdprof_target_name(profile->textless_target, name));
	if (profile->tally.samples || run->launch.failed || !run->launch.processes)
		return;
	if (!run->processes)
		warnx("no samples: the program ran no kernel on the selected GPUs");
	else if (profile->filtered_out)
		warnx("no samples: no sampled kernel matches '%s'", run->launch.kernel);
	else if (profile->totals.invalid)
		warnx("no samples: the GPU marked every one as invalid");
	else
		warnx("no samples: the kernels ran too briefly; try a shorter --interval, or a longer run");
}

static int sample(struct run *run)
{
	int status;

	launch_set_number("METHOD", run->sampler.method);
	launch_set_number("INTERVAL", run->sampler.interval);
	launch_set_number("FORCE", run->sampler.force_firmware);
	launch_set_number("BUFFER_SIZE", run->buffer_size);
	launch_set_number("JSON", run->json);
	status = launch_run(&run->launch);
	if (run->processes)
		print_summary(run);
	if (run->profile.tally.samples) {
		print_report(&run->profile, run->rows);
		print_files(run);
	}
	explain(run);
	return status ?: run->failed;
}

int command_sample(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &launch_argp }, {} };
	static const struct argp parser = {
		.options = options,
		.parser = parse_option,
		.args_doc = "-- APP [ARG...]",
		.doc = "Find a program's hottest kernels, instructions and source lines by PC sampling.",
		.children = children,
	};
	struct run run = {
		.launch = { .mode = "sample", .report = take_report, .context = &run },
		.sampler = { .size = sizeof(run.sampler), .method = KFDPROF_SAMPLE_HOST_TRAP },
		.rows = 10,
	};
	regex_t filter;
	int status;

	argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &run);
	status = check_gpus(&run);
	if (status)
		return status;
	run.profile.stochastic = run.sampler.method == KFDPROF_SAMPLE_STOCHASTIC;
	if (run.launch.kernel && !regcomp(&filter, run.launch.kernel, REG_EXTENDED | REG_NOSUB))
		run.profile.filter = &filter;
	status = sample(&run);
	if (run.profile.filter)
		regfree(&filter);
	profile_release(&run.profile);
	free(run.csv_path);
	free(run.json_path);
	return status;
}
