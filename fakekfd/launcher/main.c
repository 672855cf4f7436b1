// SPDX-License-Identifier: MIT
/* fakekfd: boots a machine, runs a command on it, and judges the run. */
#include <argp.h>
#include <err.h>
#include <sys/wait.h>

#include "fakekfd/gpu/script.h"
#include "fakekfd/launcher/launcher.h"

#define LIBRARY "libfakekfd.so.0"

fk_export const char *argp_program_version = "fakekfd " KFDPROF_BUILD_VERSION;

enum {
	OPT_PTL = 256,
	OPT_UNPRIVILEGED,
	OPT_LOG,
	OPT_LIST,
	OPT_DURATION,
	OPT_HW,
};

static const struct argp_option options[] = {
	{ "machine", 'm', "NAME|FILE|DIR", 0,
	  "A built-in machine (default mi300x), a machine file or a captured topology folder", 0 },
	{ "gpus", 'n', "N", 0, "The number of cards", 0 },
	{ "driver", 'd', "NAME|FILE", 0, "A built-in driver (default dkms-1.22) or a driver file",
	  0 },
	{ "ptl", OPT_PTL, NULL, 0, "Give the GPUs PTL hardware, switched on", 0 },
	{ "unprivileged", OPT_UNPRIVILEGED, NULL, 0, "Run without CAP_PERFMON", 0 },
	{ "set", 's', "[CARD:]KEY=VALUE", 0, "Change a key of the machine or the driver", 0 },
	{ "fault", 'f', "SPEC", 0,
	  "CALL=ERRNO[@N[+|-M]], hide=NODE or query-0x25=cwsr|gl2|cu-bitmap|none. A fault that "
	  "never fires fails the run",
	  0 },
	{ "duration", OPT_DURATION, "PATTERN=TIME", 0, "How long kernels of that name take", 0 },
	{ "hw", OPT_HW, "STATEMENTS", 0, "Script the counters, samples and traces", 0 },
	{ "log", OPT_LOG, "FILE", 0, "Write each call, decoded, to FILE (- for standard error)",
	  0 },
	{ "list", OPT_LIST, NULL, 0, "List the machines, drivers, chips and calls", 0 },
	{ 0 },
};

static struct fk_run_opts opts;
static char **command;

static char *join(const char *list, const char *separator, const char *item)
{
	bool first = !list || !*list;
	char *joined;

	if (asprintf(&joined, "%s%s%s", first ? "" : list, first ? "" : separator, item) < 0)
		err(EXIT_FAILURE, NULL);
	return joined;
}

static void append_option(const char **list, const char *item)
{
	auto_free const char *old = *list;

	*list = join(old, " ", item);
}

static void append_variable(const char *name, const char *separator, const char *item)
{
	auto_free char *value = join(getenv(name), separator, item);

	setenv(name, value, true);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct kfdprof_error error;

	switch (key) {
	case 'm':
		opts.machine.machine = arg;
		return 0;
	case 'n':
		if (fk_parse_cards("--gpus", arg, &opts.machine.gpus, &error))
			argp_error(state, "%s", error.message);
		return 0;
	case 'd':
		opts.machine.driver = arg;
		return 0;
	case OPT_PTL:
		opts.machine.ptl = true;
		return 0;
	case OPT_UNPRIVILEGED:
		opts.machine.unprivileged = true;
		return 0;
	case 's':
		append_option(&opts.machine.settings, arg);
		return 0;
	case 'f':
		append_option(&opts.faults, arg);
		return 0;
	case OPT_DURATION:
		append_variable("FAKEKFD_DURATIONS", ";", arg);
		return 0;
	case OPT_HW:
		append_variable("FAKEKFD_HW", ";", arg);
		return 0;
	case OPT_LOG:
		opts.log = arg;
		return 0;
	case OPT_LIST:
		list_builtins();
		exit(fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS);
	case ARGP_KEY_ARGS:
		command = state->argv + state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "no command given");
	}
	return ARGP_ERR_UNKNOWN;
}

static void find_library(char library[PATH_MAX])
{
	static const char *const folders[] = { "../lib", LIBDIR_FROM_BINDIR };
	auto_free char *self = realpath("/proc/self/exe", NULL);
	char path[PATH_MAX];

	for (size_t i = 0; self && i < ARRAY_SIZE(folders); i++) {
		snprintf(path, sizeof(path), "%.*s%s/" LIBRARY, (int)(basename(self) - self), self,
			 folders[i]);
		if (realpath(path, library))
			return;
	}
	errx(EXIT_FAILURE, "cannot find " LIBRARY " beside this program, in ../lib");
}

/* Last in the list, where it replaces the library of any outer launcher. */
static void preload(const char *library)
{
	auto_free char *inherited = join(NULL, "", getenv("LD_PRELOAD") ?: "");
	auto_free char *alias = join(fk_run_folder, "/", LIBRARY);
	char *rest = inherited, *entry;

	unsetenv("LD_PRELOAD");
	while ((entry = strsep(&rest, " :")))
		if (*entry && strncmp(basename(entry), LIBRARY, strlen("libfakekfd.so")) != 0)
			append_variable("LD_PRELOAD", ":", entry);
	/* The list has no way to quote. */
	if (strpbrk(library, " :$") && !symlink(library, alias))
		library = alias;
	append_variable("LD_PRELOAD", ":", library);
	/* The library says so too, but a program's own default options would silence it. */
	if (!strstr(getenv("ASAN_OPTIONS") ?: "", "verify_asan_link_order"))
		append_variable("ASAN_OPTIONS", ":", "verify_asan_link_order=0");
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "-- COMMAND...",
		.doc = "Run a command on a fake AMD GPU driver.\v"
		       "All processes of the command share one machine. The exit status is the "
		       "command's, or 1 if it succeeded although the run failed. See fakekfd(1).",
	};
	struct kfdprof_error error;
	char library[PATH_MAX];
	int status;

	argp_err_exit_status = EXIT_USAGE;
	if (argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, NULL) || !command)
		return EXIT_USAGE;
	if (fk_read_durations(&error))
		errx(EXIT_USAGE, "%s", error.message);
	find_library(library);
	if (check_reachable(command[0], &error))
		errx(EXIT_FAILURE, "%s", error.message);
	fk_self.pid = getpid();
	status = fk_start_run(&opts, &error);
	if (status)
		errx(status == -EINVAL || status == -E2BIG ? EXIT_USAGE : EXIT_FAILURE, "%s",
		     error.message);
	fk_run->launched = true;
	fk_clear_environment();
	setenv(FK_RUN_VARIABLE, fk_run_folder, true);
	preload(library);

	status = supervise(command);
	if (fk_finish_run() && !status)
		status = W_EXITCODE(EXIT_FAILURE, 0);
	exit_like(status);
}
