/* SPDX-License-Identifier: MIT */
/*
 * The child process that has the disassembler. It first sends the library's name. It then answers
 * each array of requests with as many strings, which are empty where it has no text.
 */
#pragma once

#include <kfdprof/disasm.h>

#define KP_TEXT_BATCH 128

struct kp_text_request {
	uint8_t size;
	uint8_t code[KFDPROF_INSN_MAX_SIZE];
};

/* For a child forked with signals blocked. Ends if there is no library, or the other side closes.
 */
_Noreturn void kp_serve_text(int socket, uint32_t target);
