// SPDX-License-Identifier: MIT
#include "libkfdprof/code/text_server.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "libkfdprof/code/printer.h"

#define SOCKET 3

/* Used in the child only. */
static sigjmp_buf *recovery;

static void leave(void)
{
	_exit(0);
}

static void recover(int signal_number unused_arg)
{
	if (recovery)
		siglongjmp(*recovery, 1);
	leave();
}

/* Nothing of the parent's may run or be written to from here: handlers, streams, descriptors. */
static void detach_from_parent(int socket)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGABRT };
	const struct sigaction action = { .sa_handler = recover, .sa_flags = SA_NODEFER };
	sigset_t caught;
	int nowhere;

	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		sigaddset(&caught, faults[i]);
		sigaction(faults[i], &action, NULL);
	}
	sigprocmask(SIG_UNBLOCK, &caught, NULL);
	prctl(PR_SET_NAME, "kfdprof-text");
	if (atexit(leave) || dup2(socket, SOCKET) < 0)
		leave();
	closefrom(SOCKET + 1);
	nowhere = open("/dev/null", O_RDWR);
	for (int fd = 0; nowhere >= 0 && fd < SOCKET; fd++)
		dup2(nowhere, fd);
}

static const char *print_guarded(struct kp_printer *printer, const struct kp_text_request *request)
{
	const char *volatile text = "";
	sigjmp_buf here;

	recovery = &here;
	if (!sigsetjmp(here, 0))
		text = kp_printer_print(printer, request->code, request->size);
	recovery = NULL;
	return text;
}

void kp_serve_text(int socket, uint32_t target)
{
	struct kp_text_request requests[KP_TEXT_BATCH];
	char texts[KP_TEXT_BATCH * KFDPROF_INSN_TEXT_SIZE];
	struct kp_printer printer = { .target = target };
	ssize_t size;

	detach_from_parent(socket);
	if (kp_printer_load(&printer))
		send(SOCKET, printer.library, strlen(printer.library) + 1, 0);
	else
		leave();
	while ((size = recv(SOCKET, requests, sizeof(requests), 0)) > 0) {
		char *end = texts;

		for (size_t i = 0; i < size / sizeof(*requests); i++)
			end = stpcpy(end, print_guarded(&printer, &requests[i])) + 1;
		send(SOCKET, texts, end - texts, 0);
	}
	_exit(0);
}
