// SPDX-License-Identifier: MIT
/* The launcher stays, to judge the run afterwards, but otherwise acts as if it were the command. */
#include <err.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "fakekfd/launcher/launcher.h"

#define EXIT_NOT_RUNNABLE 126
#define EXIT_NOT_FOUND 127

static __attribute__((noreturn)) void become(char *const *command, pid_t launcher)
{
	int cause;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != launcher)
		_exit(EXIT_FAILURE);
	execvp(command[0], command);
	cause = errno;
	warn("%s", command[0]);
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE);
}

/* The terminal's keys signal the whole process group, so the command has those already. */
static bool should_pass_on(const siginfo_t *info, pid_t child)
{
	if (info->si_code == SI_KERNEL)
		return info->si_signo == SIGHUP || info->si_signo == SIGALRM;
	return info->si_signo != SIGCHLD && info->si_pid != child;
}

int supervise(char *const *command)
{
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	pid_t launcher = getpid(), child;
	sigset_t caught, usual;
	siginfo_t info;
	int status;

	sigfillset(&caught);
	sigdelset(&caught, SIGTSTP);
	sigdelset(&caught, SIGTTIN);
	sigdelset(&caught, SIGTTOU);
	sigprocmask(SIG_BLOCK, &caught, &usual);
	child = fork();
	if (child < 0) {
		warn("fork");
		return W_EXITCODE(EXIT_FAILURE, 0);
	}
	if (!child) {
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &usual, NULL);
		become(command, launcher);
	}
	while (waitpid(child, &status, WNOHANG) != child)
		if (sigwaitinfo(&caught, &info) > 0 && should_pass_on(&info, child))
			kill(child, info.si_signo);
	return status;
}

void exit_like(int status)
{
	sigset_t fatal;

	if (WIFEXITED(status))
		exit(WEXITSTATUS(status));
	/* The command's core dump is the one that matters. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(status));
	exit(128 + WTERMSIG(status));
}
