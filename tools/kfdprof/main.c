// SPDX-License-Identifier: MIT
#include <argp.h>
#include <err.h>

#include "common/util.h"
#include "tools/kfdprof/commands.h"

const char *argp_program_version = "kfdprof " KFDPROF_BUILD_VERSION;

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "list", command_list },	{ "counters", command_counters },
	{ "monitor", command_monitor }, { "sample", command_sample },
	{ "trace", command_trace },	{ "decode", command_decode },
};

static const char help[] = "Profile programs on AMD GPUs.\v"
			   "Commands:\n"
			   "  list       the hardware counters of a GPU\n"
			   "  counters   count events for each kernel of a program\n"
			   "  monitor    count events on whole GPUs\n"
			   "  sample     find a program's hottest instructions by PC sampling\n"
			   "  trace      record thread traces of a program's kernels\n"
			   "  decode     turn thread traces into tables\n\n"
			   "'kfdprof COMMAND --help' describes each.";

struct choice {
	const struct command *command;
	int position;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct choice *choice = state->input;

	if (key == ARGP_KEY_NO_ARGS)
		argp_state_help(state, stderr,
				(ARGP_HELP_STD_HELP & ~ARGP_HELP_EXIT_OK) | ARGP_HELP_EXIT_ERR);
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(arg, commands[i].name))
			choice->command = &commands[i];
	if (!choice->command)
		argp_error(state, "unknown command '%s'", arg);
	choice->position = state->next - 1;
	state->next = state->argc;
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp parser = {
		.parser = parse_option,
		.args_doc = "COMMAND [ARG...]",
		.doc = help,
	};
	struct choice choice = {};
	static char name[32];
	int status;

	argp_err_exit_status = EXIT_USAGE;
	argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &choice);
	snprintf(name, sizeof(name), "kfdprof %s", choice.command->name);
	argv[choice.position] = name;
	status = choice.command->run(argc - choice.position, argv + choice.position);
	if (fflush(stdout) || ferror(stdout))
		errx(EXIT_FAILURE, "cannot write to standard output");
	return status;
}
