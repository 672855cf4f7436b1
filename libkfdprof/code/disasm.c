// SPDX-License-Identifier: MIT
#include <kfdprof/disasm.h>

#include <inttypes.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/api.h"
#include "libkfdprof/code/printer.h"
#include "libkfdprof/code/text_server.h"

#define ANSWER_TIMEOUT_S 60 /* the first may have to fetch LLVM from a network file system */

struct kfdprof_disasm {
	uint32_t target;
	int socket; /* -1 without a server */
	pid_t server;
	char library[PATH_MAX];
	/* A listing is read ahead, since asking costs far more than disassembling. */
	const uint8_t *expected;
	struct kp_text_request requests[KP_TEXT_BATCH];
	size_t count, next;
	const char *next_text;
	char texts[KP_TEXT_BATCH * (KFDPROF_INSN_TEXT_SIZE + 1)];
};

static void stop_server(struct kfdprof_disasm *disasm)
{
	if (disasm->socket < 0)
		return;
	/* The pid is not ours to kill if the program has reaped it, or has forked since. */
	if (waitpid(disasm->server, NULL, WNOHANG) == 0) {
		kill(disasm->server, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(disasm->server, NULL, 0));
	}
	close(disasm->socket);
	disasm->socket = -1;
}

static bool receive(struct kfdprof_disasm *disasm, char *buffer, size_t size)
{
	ssize_t received = TEMP_FAILURE_RETRY(recv(disasm->socket, buffer, size, 0));

	if (received <= 0)
		stop_server(disasm);
	return received > 0;
}

/* The program's signal handlers must not run in the child. Returns its pid or a negative errno. */
static pid_t fork_server(int socket, uint32_t target)
{
	sigset_t all, before;
	pid_t server;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	server = fork();
	if (!server)
		kp_serve_text(socket, target);
	if (server < 0)
		server = -errno;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return server;
}

static int start_server(struct kfdprof_disasm *disasm, struct kfdprof_error *error)
{
	const struct timeval timeout = { .tv_sec = ANSWER_TIMEOUT_S };
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return failure(error, -errno, "cannot start the disassembler: %m");
	disasm->server = fork_server(ends[1], disasm->target);
	close(ends[1]);
	if (disasm->server < 0) {
		close(ends[0]);
		return failure(error, disasm->server, "cannot start the disassembler: %s",
			       strerror(-disasm->server));
	}
	disasm->socket = ends[0];
	setsockopt(disasm->socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	receive(disasm, disasm->library, sizeof(disasm->library));
	return 0;
}

int kfdprof_disasm_create(uint32_t target, struct kfdprof_disasm **out, struct kfdprof_error *error)
{
	bool wanted = target && strcmp(secure_getenv(KP_PRINTER_VARIABLE) ?: "", "none") != 0;
	struct kfdprof_disasm *disasm = calloc(1, sizeof(*disasm));
	int err;

	if (!disasm)
		return no_memory(error);
	disasm->target = target;
	disasm->socket = -1;
	err = wanted ? start_server(disasm, error) : 0;
	if (err) {
		free(disasm);
		return err;
	}
	*out = disasm;
	return 0;
}

void kfdprof_disasm_destroy(struct kfdprof_disasm *disasm)
{
	if (disasm)
		stop_server(disasm);
	free(disasm);
}

const char *kfdprof_disasm_library(const struct kfdprof_disasm *disasm)
{
	return disasm->socket >= 0 ? disasm->library : NULL;
}

static struct kfdprof_insn walk(uint32_t target, const uint8_t *bytes, size_t size)
{
	struct kfdprof_insn insn = { .size = MIN(size, 4), .kind = KFDPROF_INSN_UNKNOWN };

	kfdprof_insn_decode(target, bytes, size, &insn);
	return insn;
}

static bool ask(struct kfdprof_disasm *disasm, const uint8_t *bytes, size_t size)
{
	size_t wanted = bytes == disasm->expected ? MIN(2 * disasm->count, KP_TEXT_BATCH) : 1;

	disasm->count = disasm->next = 0;
	disasm->next_text = disasm->texts;
	do {
		struct kp_text_request *request = &disasm->requests[disasm->count++];

		request->size = walk(disasm->target, bytes, size).size;
		memcpy(request->code, bytes, request->size);
		bytes += request->size;
		size -= request->size;
	} while (size && disasm->count < wanted);
	if (TEMP_FAILURE_RETRY(send(disasm->socket, disasm->requests,
				    disasm->count * sizeof(*disasm->requests), MSG_NOSIGNAL)) < 0)
		stop_server(disasm);
	return disasm->socket >= 0 && receive(disasm, disasm->texts, sizeof(disasm->texts));
}

static const char *library_text(struct kfdprof_disasm *disasm, const uint8_t *bytes, size_t size,
				size_t length)
{
	const struct kp_text_request *ahead = &disasm->requests[disasm->next];
	bool known = disasm->next < disasm->count && ahead->size == length &&
		     memcmp(ahead->code, bytes, length) == 0;
	const char *text;

	if (disasm->socket < 0 || (!known && !ask(disasm, bytes, size)))
		return "";
	text = disasm->next_text;
	disasm->next_text += strlen(text) + 1;
	disasm->next++;
	disasm->expected = bytes + length;
	return text;
}

static void print_words(const struct kfdprof_insn *insn, const uint8_t *bytes, char *text)
{
	text = stpcpy(text, kfdprof_insn_class_name(insn->kind));
	for (size_t at = 0; at < insn->size; at += sizeof(uint32_t)) {
		uint32_t word = 0;

		memcpy(&word, bytes + at, MIN(sizeof(word), insn->size - at));
		text += sprintf(text, " 0x%08" PRIx32, word);
	}
}

size_t kfdprof_disasm_text(struct kfdprof_disasm *disasm, const void *bytes, size_t size,
			   char text[KFDPROF_INSN_TEXT_SIZE])
{
	struct kfdprof_insn insn = walk(disasm->target, bytes, size);

	snprintf(text, KFDPROF_INSN_TEXT_SIZE, "%s",
		 size ? library_text(disasm, bytes, size, insn.size) : "");
	if (!*text)
		print_words(&insn, bytes, text);
	return insn.size;
}
