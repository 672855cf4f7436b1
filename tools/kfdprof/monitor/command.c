// SPDX-License-Identifier: MIT
#include <err.h>

#include "tools/kfdprof/commands.h"
#include "tools/kfdprof/monitor/monitor.h"
#include "tools/kfdprof/verify_defs.h"
#include "tools/shared/options.h"

#define DAY_MS (UINT64_C(24) * 3600 * 1000)

enum {
	OPTION_INTERVAL = 256,
	OPTION_COUNT,
	OPTION_PROMETHEUS,
	OPTION_GPU,
	OPTION_DEFS,
	OPTION_LEAVE_PTL,
	OPTION_NO_LOCK,
	OPTION_STABLE_POWER,
	OPTION_FORCE_LOCK,
	OPTION_FORCE_FIRMWARE,
	OPTION_WAIT,
	OPTION_TIMEOUT,
};

static const struct argp_option option_table[] = {
	{ "events", 'e', "NAME,...", 0, "counters by name, or as BLOCK:EVENT", 1 },
	{ "gpu", OPTION_GPU, "NODE|PCI,...", 0, "these GPUs only", 1 },
	{ "defs", OPTION_DEFS, "FILE", 0, "more counter definitions, in AMD's format", 1 },
	{ "interval", OPTION_INTERVAL, "MS", 0, "the length of a sample (default 1000)", 2 },
	{ "count", OPTION_COUNT, "N", 0, "stop after N samples (default: on a signal)", 2 },
	{ "prometheus", OPTION_PROMETHEUS, "FILE", 0, "replace FILE after each sample", 2 },
	{ "quiet", 'q', NULL, 0, "print no rows", 2 },
	{ "leave-ptl", OPTION_LEAVE_PTL, NULL, 0, "never switch the Peak Tops Limiter off", 3 },
	{ "no-lock", OPTION_NO_LOCK, NULL, 0, "do without the driver's device lock", 3 },
	{ "stable-power", OPTION_STABLE_POWER, NULL, 0, "hold clocks steady where counters need it",
	  3 },
	{ "wait", OPTION_WAIT, "MS", 0, "how long to wait for another collector (default 10000)",
	  3 },
	{ "timeout", OPTION_TIMEOUT, "MS", 0, "when to take a silent GPU for hung (default 5000)",
	  3 },
	{ "force-lock", OPTION_FORCE_LOCK, NULL, 0, "lock even where that can hang the kernel", 4 },
	{ "force-firmware", OPTION_FORCE_FIRMWARE, NULL, 0,
	  "count even where that can reset the GPU", 4 },
	{},
};

static const char help[] =
	"Count hardware events on whole GPUs, and print them as CSV.\v"
	"SIGUSR1 pauses the monitor, which then holds nothing and blocks no partition switch. "
	"SIGUSR2 resumes it.";

struct arguments {
	struct monitor_options options;
	struct name_list defs_files;
};

static void add_names(struct argp_state *state, struct name_list *list, const char *text,
		      const char *separators)
{
	struct kfdprof_error error;

	if (name_list_add(list, text, separators, &error))
		argp_error(state, "%s", error.message);
}

static error_t parse_meter_option(int key, char *arg, struct argp_state *state,
				  struct kfdprof_meter_opts *meter)
{
	switch (key) {
	case OPTION_LEAVE_PTL:
		meter->claim_flags |= KFDPROF_CLAIM_LEAVE_PTL;
		return 0;
	case OPTION_STABLE_POWER:
		meter->claim_flags |= KFDPROF_CLAIM_STABLE_POWER;
		return 0;
	case OPTION_FORCE_LOCK:
		meter->claim_flags |= KFDPROF_CLAIM_FORCE_LOCK;
		return 0;
	case OPTION_FORCE_FIRMWARE:
		meter->claim_flags |= KFDPROF_CLAIM_FORCE_FIRMWARE;
		return 0;
	case OPTION_NO_LOCK:
		meter->no_device_lock = true;
		return 0;
	case OPTION_WAIT: /* to the library, 0 means its default */
		meter->wait_ms = option_number(state, "--wait", arg, 0, DAY_MS) ?: 1;
		return 0;
	case OPTION_TIMEOUT:
		meter->timeout_ms = option_number(state, "--timeout", arg, 1, DAY_MS);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct monitor_options *options = &arguments->options;

	switch (key) {
	case 'e':
		add_names(state, &options->names, arg, NAME_SEPARATORS);
		return 0;
	case OPTION_DEFS:
		add_names(state, &arguments->defs_files, arg, "");
		return 0;
	case OPTION_GPU:
		options->gpus = arg;
		return 0;
	case OPTION_INTERVAL:
		options->interval_ns =
			option_number(state, "--interval", arg, 1, DAY_MS) * NS_PER_MS;
		return 0;
	case OPTION_COUNT:
		options->count = option_number(state, "--count", arg, 1, INT64_MAX);
		return 0;
	case OPTION_PROMETHEUS:
		if (!*arg)
			argp_error(state, "--prometheus needs a file name");
		options->prometheus = arg;
		return 0;
	case 'q':
		options->quiet = true;
		return 0;
	case ARGP_KEY_END:
		if (!options->names.count)
			argp_error(state, "name the counters with -e; 'kfdprof list' shows them");
		return 0;
	default:
		return parse_meter_option(key, arg, state, &options->meter);
	}
}

/* A name that none of the GPUs can count is a mistake, to be found before anything is taken. */
static bool check_name(const struct monitor_options *options, const struct gpu_selection *selection,
		       const char *name)
{
	struct kfdprof_error error, best = {};

	for (size_t i = 0; i < selection->count; i++) {
		struct kfdprof_passes *passes;

		if (!kfdprof_passes_create(selection->gpus[i], options->defs, &name, 1, &passes,
					   &error)) {
			kfdprof_passes_destroy(passes);
			return true;
		}
		if (!best.code || best.code == -EOPNOTSUPP)
			best = error;
	}
	warnx("%s", best.message);
	return false;
}

static bool check_names(const struct monitor_options *options, const struct name_list *defs_files)
{
	struct gpu_selection selection = gpus_select(options->gpus);
	bool good = true;

	counter_defs_verify(options->defs, defs_files, &selection);
	for (size_t i = 0; good && i < options->names.count; i++)
		good = check_name(options, &selection, options->names.names[i]);
	gpus_release(&selection);
	return good;
}

int command_monitor(int argc, char **argv)
{
	static const struct argp parser = { .options = option_table,
					    .parser = parse_option,
					    .doc = help };
	struct arguments arguments = {
		.options = {
			.interval_ns = NS_PER_S,
			.meter = { .size = sizeof(struct kfdprof_meter_opts),
				   .wait_ms = 10000,
				   .timeout_ms = 5000 },
		},
	};
	struct monitor_options *options = &arguments.options;
	auto_close int signals = monitor_catch_signals();
	int status;

	argp_parse(&parser, argc, argv, 0, NULL, &arguments);
	options->defs = counter_defs_load(&arguments.defs_files);
	status = check_names(options, &arguments.defs_files) ? monitor_run(options, signals)
							     : EXIT_FAILURE;
	kfdprof_defs_destroy(options->defs);
	name_list_free(&options->names);
	name_list_free(&arguments.defs_files);
	return status;
}
