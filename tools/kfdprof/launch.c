// SPDX-License-Identifier: MIT
#include "tools/kfdprof/launch.h"

#include <dirent.h>
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <regex.h>
#include <signal.h>
#include <sys/wait.h>

#include <kfdprof/claim.h>

#include "tools/shared/output.h"

#define INJECT_LIBRARY "libkfdprof-inject.so.0"
#define MAX_FIELDS 32

enum {
	OPTION_GPU = 0x1000,
	OPTION_KERNEL,
};

static const struct argp_option options[] = {
	{ "output", 'o', "DIR", 0, "Write files here (default: the current folder)", 0 },
	{ "gpu", OPTION_GPU, "NODE|PCI,...", 0, "Only these GPUs (default: all)", 0 },
	{ "kernel", OPTION_KERNEL, "REGEX", 0, "Only kernels whose name contains a match", 0 },
	{},
};

static void check_regex(struct argp_state *state, const char *text)
{
	char reason[128];
	regex_t regex;
	int code = regcomp(&regex, text, REG_EXTENDED | REG_NOSUB);

	if (code) {
		regerror(code, &regex, reason, sizeof(reason));
		argp_error(state, "--kernel '%s': %s", text, reason);
	}
	regfree(&regex);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct launch *launch = state->input;

	switch (key) {
	case 'o':
		if (!*arg)
			argp_error(state, "-o needs a folder");
		launch->directory = arg;
		return 0;
	case OPTION_GPU:
		launch->gpus = arg;
		return 0;
	case OPTION_KERNEL:
		check_regex(state, arg);
		launch->kernel = arg;
		return 0;
	case ARGP_KEY_ARGS:
		launch->command = state->argv + state->next;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp launch_argp = { .options = options, .parser = parse_option };

static void set_variable(const char *name, const char *value)
{
	if (value ? setenv(name, value, 1) : unsetenv(name))
		err(EXIT_FAILURE, "cannot set %s", name);
}

void launch_set(const char *key, const char *value)
{
	char name[64];

	snprintf(name, sizeof(name), RUN_SETTING_PREFIX "%s", key);
	set_variable(name, value);
}

void launch_set_number(const char *key, uint64_t value)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRIu64, value);
	launch_set(key, text);
}

/* The tool lies beside the libkfdprof that this program uses. */
static void find_tool(char path[PATH_MAX])
{
	char library[PATH_MAX];
	Dl_info info;

	if (!dladdr(kfdprof_version(), &info) || !realpath(info.dli_fname, library))
		errx(EXIT_FAILURE, "cannot find the folder of libkfdprof");
	snprintf(path, PATH_MAX, "%s/" INJECT_LIBRARY, dirname(library));
	if (access(path, R_OK))
		err(EXIT_FAILURE, "cannot read %s", path);
}

/* Ours goes after the user's tools. */
static void request_tool(void)
{
	const char *theirs = getenv("HSA_TOOLS_LIB") ?: "", *quote;
	char path[PATH_MAX], *list;

	/* From ROCm 6.2, HSA_TOOLS_LIB is otherwise ignored once rocprofiler-sdk has a client. */
	set_variable("HSA_TOOLS_ROCPROFILER_V1_TOOLS", "1");
	if (strstr(theirs, INJECT_LIBRARY))
		return;
	find_tool(path);
	quote = strchr(path, ' ') ? "\"" : "";
	if (asprintf(&list, "%s%s%s%s%s", theirs, *theirs ? " " : "", quote, path, quote) < 0)
		errx(EXIT_FAILURE, "out of memory");
	set_variable("HSA_TOOLS_LIB", list);
	free(list);
}

/* Returns the new folder for reports. Paths are absolute, because APP may change its own. */
static char *prepare_folders(const char *directory)
{
	auto_free char *absolute = NULL;
	struct kfdprof_error error;
	char *reports;

	if (output_make_folders(directory, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	absolute = realpath(directory, NULL);
	if (!absolute || asprintf(&reports, "%s/.kfdprof-XXXXXX", absolute) < 0 ||
	    !mkdtemp(reports))
		err(EXIT_FAILURE, "cannot write to %s", directory);
	launch_set("DIRECTORY", absolute);
	launch_set("REPORTS", reports);
	return reports;
}

static void note_signal(struct launch *launch, int number)
{
	launch->interrupted |= number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2;
}

static int wait_passing_signals(struct launch *launch, pid_t child, const sigset_t *signals)
{
	siginfo_t info;
	int status = 0;

	while (!waitpid(child, &status, WNOHANG)) {
		if (sigwaitinfo(signals, &info) < 0)
			continue;
		note_signal(launch, info.si_signo);
		/* What the terminal sent has reached the child already. */
		if (info.si_signo != SIGCHLD && info.si_code != SI_KERNEL && info.si_pid != child)
			kill(child, info.si_signo);
	}
	/* One that ended APP, and came here too, must not cost the closing table. */
	while (sigtimedwait(signals, &info, &(struct timespec){}) > 0)
		note_signal(launch, info.si_signo);
	return status;
}

/* Returns the status as a shell would. */
static int run_command(struct launch *launch)
{
	static const int caught[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	char **command = launch->command;
	sigset_t signals, before;
	pid_t child;
	int status;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&signals, caught[i]);
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	child = fork();
	if (!child) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		execvp(command[0], command);
		status = errno == ENOENT ? 127 : 126;
		warn("cannot run %s", command[0]);
		_exit(status);
	}
	if (child < 0)
		warn("cannot run %s", command[0]);
	status = child < 0 ? W_EXITCODE(126, 0) : wait_passing_signals(launch, child, &signals);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (WIFSIGNALED(status))
		warnx("%s: %s", command[0], strsignal(WTERMSIG(status)));
	status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	launch->interrupted |= status >= 126;
	return status;
}

static void read_reports(struct launch *launch, const char *path, uint32_t *caveats)
{
	auto_fclose FILE *stream = fopen(path, "re");
	auto_free char *line = NULL;
	size_t capacity = 0;

	/* A NUL ends each report, since a path may hold anything else. */
	while (stream && getdelim(&line, &capacity, '\0', stream) > 0) {
		char *fields[MAX_FIELDS], *rest = line;
		size_t count = 0;

		fields[count++] = strsep(&rest, "\t");
		if (!strcmp(line, RUN_REPORT_FILE) && rest)
			fields[count++] = strsep(&rest, "");
		while (rest && count < MAX_FIELDS)
			fields[count++] = strsep(&rest, "\t");
		if (!strcmp(line, RUN_REPORT_FAILED))
			launch->failed = true;
		else if (!strcmp(line, RUN_REPORT_CAVEATS) && count == 2)
			*caveats |= strtoul(fields[1], NULL, 10);
		else if (launch->report)
			launch->report(launch->context, fields, count);
	}
}

static int is_report(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static void gather(struct launch *launch, const char *folder)
{
	auto_free struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_report, versionsort);
	uint32_t caveats = 0;

	for (int i = 0; i < count; i++) {
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%s/%s", folder, entries[i]->d_name);
		read_reports(launch, path, &caveats);
		unlink(path);
		free(entries[i]);
		launch->processes++;
	}
	rmdir(folder);
	for_each_set_bit(bit, caveats)
		warnx("warning: %s", kfdprof_caveat_text(BIT(bit)) ?: "the results are suspect");
}

int launch_run(struct launch *launch)
{
	auto_free char *reports = NULL;
	int status;

	request_tool();
	reports = prepare_folders(launch->directory ?: ".");
	launch_set("MODE", launch->mode);
	launch_set("GPUS", launch->gpus);
	launch_set("KERNEL", launch->kernel);
	launch->processes = 0;
	launch->failed = false;
	status = run_command(launch);
	gather(launch, reports);
	if (!launch->interrupted && !launch->processes)
		warnx("nothing was collected: no process of %s loaded the tool. It did not start ROCr, or it was run without HSA_TOOLS_LIB and " RUN_SETTING_PREFIX
		      "* from its environment",
		      launch->command[0]);
	return status ?: launch->failed;
}
