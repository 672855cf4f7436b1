/* SPDX-License-Identifier: MIT */
/* Writes thread traces token by token, for what the real samples lack, and shows their decode. */
#pragma once

#include <kfdprof/decoder.h>

#include "tests/support/test.h"

#define SCRIPT_BASE UINT64_C(0x7f1234500000) /* where script_launch() loads its code */

/* The traced waves are on CU or WGP 1, SIMD 0. */
struct script {
	unsigned int gfx; /* 9, 10, 11, 12 or 1250 */
	uint8_t *bytes;
	size_t nibbles, capacity;
	int64_t time;
};

/* A code object and where its first function starts. It lives until exit. */
struct script_code {
	const char *path;
	const struct kfdprof_code *code;
	uint64_t entry;
};

struct script_code script_open(const char *path);
struct script_code script_assemble(const char *processor, const char *source);

/* @header has further bits for the header. */
struct script script_begin(unsigned int gfx, uint64_t header);

/* script_begin(), a marker for code object 1, and a wave of @code in slot 0 at time 100. */
struct script script_launch(unsigned int gfx, uint64_t header, const struct script_code *code);

static inline size_t script_size(const struct script *script)
{
	return DIV_ROUND_UP(script->nibbles, 2);
}

void script_raw(struct script *script, uint64_t token, unsigned int bits);

/* Moves the clock on to @time, and returns @script. The other tokens take no time. */
struct script *script_at(struct script *script, int64_t time);

enum {
	MARK_UNLOAD = 1,
	MARK_FROM_START = 2,
};

void script_marker(struct script *script, uint64_t id, uint64_t base, uint64_t size,
		   uint32_t flags);
void script_program(struct script *script, uint64_t address);
void script_start(struct script *script, unsigned int cu, unsigned int slot, unsigned int count);
void script_end(struct script *script, unsigned int cu, unsigned int slot);
void script_pc(struct script *script, unsigned int slot, uint64_t address);
void script_lose(struct script *script);
void script_request_save(struct script *script);

/* On gfx9 these two are issue tokens; an instruction token alone, with @code as its type. */
void script_ready(struct script *script, unsigned int slot);
void script_immediate(struct script *script, unsigned int slot);
void script_inst(struct script *script, unsigned int slot, unsigned int code);
void script_issue(struct script *script, unsigned int slot); /* gfx9 */

/* The usual tokens of one instruction, and then four clocks. */
void script_run(struct script *script, unsigned int slot, enum kfdprof_att_category category);

/* Runs @code straight through to its s_endpgm, and ends the wave. */
void script_walk(struct script *script, unsigned int slot, const struct script_code *code);

/* Texts live until exit. Waves are in the order of their ends; addresses count from `entry`. */
struct transcript {
	char *insts;	 /* "100 valu 0/4 @8; ..." for time, category, stall, duration, address */
	char *sites;	 /* the addresses alone: "0 4 - 2:10", with the id unless it is 1 */
	char *waits;	 /* "5 vmcnt 1,2; ..." by places in the wave */
	char *waves;	 /* "slot begin-end; ..." */
	char *timelines; /* "idle 4 exec 8 ..." */
	char *occupancy; /* "+100 1.0 @0; ..." for time, CU, slot, entry */
	struct kfdprof_att_summary summary;
	uint32_t problems; /* a mask of those in the summary */
};

/* @codes are code objects 1 and so on. Frees the script. */
struct transcript script_decode(struct script *script, const struct script_code *codes,
				size_t count);
