/* SPDX-License-Identifier: MIT */
/* The code that a decoder knows. An instruction is decoded when a wave first reaches it. */
#pragma once

#include "libkfdprof/att/decode/markers.h"

struct kp_object;

struct kp_site {
	struct kfdprof_att_site site;
	/* The next instruction that has a token, by whether this one jumped. NULL until needed. */
	struct kp_site *successor[2];
	uint16_t plain_matches; /* a mask of the categories that need no further thought */
	bool barrier_is_silent; /* for s_barrier_wait, as judged in trace number `judged_in` */
	uint32_t judged_in;
	struct kp_object *object;
};

/* Code as the user gave it. */
struct kp_source {
	const struct kfdprof_code *code;
	uint64_t id;
	uint64_t load_address;
	uint64_t guessed_address; /* for the current trace */
};

struct kp_program {
	const struct kfdprof_decoder_opts *opts;
	const struct kp_markers *markers;
	struct kp_source *sources;
	size_t source_count, source_capacity;
	struct kp_object *objects;
	struct kp_object *last_hit;
	bool out_of_memory; /* a look-up found nothing for that reason */
};

int kp_program_add(struct kp_program *program, struct kp_source source);
void kp_program_forget_guesses(struct kp_program *program);
void kp_program_free(struct kp_program *program);

/* Completes a @pc from the trace with all that is known by now. NULL if its code is not. */
struct kp_object *kp_program_locate(struct kp_program *program, struct kfdprof_att_pc *pc);

/* NULL if there is no instruction at @address. */
struct kp_site *kp_site_at(struct kp_object *object, uint64_t address);

/* The instruction that runs after @site, whether or not it has a token. */
struct kp_site *kp_site_after(const struct kp_site *site, bool jumped);

/* The first instruction with a token from @site on, which may be NULL. */
struct kp_site *kp_site_traced(struct kp_site *site);

/* The mask of the token categories that fit an instruction of @kind. */
uint16_t kp_categories_of(enum kfdprof_insn_class kind);

const struct kp_site *kp_program_next_site(const struct kp_program *program,
					   const struct kp_site *site);

static inline bool kp_class_has_token(enum kfdprof_insn_class kind)
{
	return kind != KFDPROF_INSN_SILENT && kind != KFDPROF_INSN_EXPORT &&
	       kind != KFDPROF_INSN_UNKNOWN;
}
