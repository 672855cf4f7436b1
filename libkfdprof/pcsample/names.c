// SPDX-License-Identifier: MIT
#include <kfdprof/sample.h>

const char *kfdprof_issue_type_name(enum kfdprof_issue_type type)
{
	static const char *const names[KFDPROF_ISSUE_TYPES] = {
		"none",		"valu", "matrix", "scalar",  "tex",	  "lds",
		"lds_direct",	"flat", "export", "message", "barrier",	  "branch_not_taken",
		"branch_taken", "jump", "other",  "no_inst", "dual_valu",
	};

	return type < KFDPROF_ISSUE_TYPES ? names[type] : NULL;
}

const char *kfdprof_stall_reason_name(enum kfdprof_stall_reason reason)
{
	static const char *const names[KFDPROF_STALL_REASONS] = {
		"none",
		"no_instruction_available",
		"alu_dependency",
		"waitcnt",
		"internal_instruction",
		"barrier_wait",
		"arbiter_not_win",
		"arbiter_win_ex_stall",
		"other_wait",
		"sleep_wait",
	};

	return reason < KFDPROF_STALL_REASONS ? names[reason] : NULL;
}

const char *kfdprof_pipe_name(enum kfdprof_pipe pipe)
{
	static const char *const names[KFDPROF_PIPES] = {
		"valu",	    "matrix", "lds",	"lds_direct", "scalar",
		"vmem_tex", "flat",   "export", "misc",	      "branch_message",
	};

	return pipe < KFDPROF_PIPES ? names[pipe] : NULL;
}
