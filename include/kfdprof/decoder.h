/* SPDX-License-Identifier: MIT */
/*
 * Decoding thread traces (ATT) of gfx9 to gfx1250. A trace is what one shader engine wrote: the
 * bytes of an .att file. Feed it in pieces of any size; records come back through callbacks, on the
 * feeding thread, and memory does not grow with the trace. Times are shader clocks since its start.
 *
 * A decoder is for one thread at a time. Decoders share nothing but their code objects.
 */
#ifndef KFDPROF_DECODER_H
#define KFDPROF_DECODER_H

#include <kfdprof/code.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What a token says of an instruction. The numbers are those of rocprofv3's files. */
enum kfdprof_att_category {
	KFDPROF_ATT_NONE = 0,
	KFDPROF_ATT_SMEM = 1,
	KFDPROF_ATT_SALU = 2,
	KFDPROF_ATT_VMEM = 3,
	KFDPROF_ATT_FLAT = 4, /* on gfx9, global_* and scratch_* too */
	KFDPROF_ATT_LDS = 5,
	KFDPROF_ATT_VALU = 6,
	KFDPROF_ATT_JUMP = 7,	   /* a branch that was taken */
	KFDPROF_ATT_NEXT = 8,	   /* a branch that was not */
	KFDPROF_ATT_IMMEDIATE = 9, /* waits, barriers, s_nop */
	KFDPROF_ATT_CONTEXT = 10,  /* time spent in the trap handler or switched out */
	KFDPROF_ATT_MESSAGE = 11,  /* s_endpgm too */
	KFDPROF_ATT_BVH = 12,
	KFDPROF_ATT_UNFINISHED = 14, /* issued, but the token with its category never came */
	KFDPROF_ATT_CATEGORIES,
};

/** A place in the code. Without `code` and `code_id`, `address` is a GPU address, or 0. */
struct kfdprof_att_pc {
	const struct kfdprof_code *code; /* NULL if the decoder was not given it */
	uint64_t code_id;		 /* from the trace's markers; 0 if there are none */
	uint64_t address;		 /* an ELF virtual address */
};

/** Sums over executions. */
struct kfdprof_att_cost {
	uint64_t hits;
	uint64_t latency; /* durations */
	uint64_t stall;
	uint64_t idle; /* from the end of all that the wave did before, to the start */
};

/** An instruction of a code object. It lives as long as the decoder. */
struct kfdprof_att_site {
	struct kfdprof_att_pc pc;
	struct kfdprof_insn insn;
	struct kfdprof_att_cost cost; /* over all that this decoder has delivered */
};

enum kfdprof_att_inst_flag {
	KFDPROF_ATT_INFERRED = 1 << 0,	   /* it has no token, and fills the gap where it ran */
	KFDPROF_ATT_WITH_MESSAGE = 1 << 1, /* a gfx9 barrier: a message, and the wait after it */
};

/** One execution of an instruction. */
struct kfdprof_att_inst {
	int64_t time;			     /* the first attempt to issue it */
	const struct kfdprof_att_site *site; /* NULL if it was not matched to code */
	int32_t duration;		     /* the stall included */
	int32_t stall;
	uint8_t category; /* enum kfdprof_att_category */
	uint8_t flags;	  /* enum kfdprof_att_inst_flag */
};

enum kfdprof_att_state {
	KFDPROF_ATT_IDLE = 1,
	KFDPROF_ATT_EXECUTING = 2,
	KFDPROF_ATT_WAITING = 3,
	KFDPROF_ATT_STALLED = 4,
};

struct kfdprof_att_span {
	int32_t state; /* enum kfdprof_att_state; 0 after the wave's end */
	int32_t duration;
};

/** What can be wrong with a trace. None is an error: what could be decoded is delivered. */
enum kfdprof_att_problem {
	KFDPROF_ATT_TRUNCATED,	/* the trace ends inside a token */
	KFDPROF_ATT_GARBLED,	/* a token that no GPU writes */
	KFDPROF_ATT_LOST,	/* the GPU dropped tokens; waves then running are suspect */
	KFDPROF_ATT_CUT_SHORT,	/* a wave does not end */
	KFDPROF_ATT_NO_CODE,	/* a wave runs code that the decoder was not given */
	KFDPROF_ATT_WRONG_CODE, /* a wave's tokens stop fitting the code */
	KFDPROF_ATT_PROBLEMS,
};

/** A wave of the traced CU. Owned by the decoder; grows at the end. */
struct kfdprof_att_wave {
	void *user;	/* NULL at first; for the callbacks to set */
	uint64_t index; /* counts from 0 in the order that the waves began */
	int64_t begin;
	int64_t end;	   /* known in the `wave` callback */
	uint64_t insts;	   /* delivered before this call */
	uint64_t stitched; /* how many of those have a site */
	struct kfdprof_att_pc entry;
	const struct kfdprof_att_span *timeline; /* in the `wave` callback, if asked for */
	size_t timeline_count;
	uint32_t problems; /* a mask of 1 << enum kfdprof_att_problem */
	uint8_t cu;	   /* on gfx10 and later: shader array << 7 | WGP */
	uint8_t simd;
	uint8_t slot;
};

/** A wave starts or ends, on any CU of the shader engine. */
struct kfdprof_att_occupancy {
	int64_t time;
	struct kfdprof_att_pc entry;
	uint8_t cu;
	uint8_t simd;
	uint8_t slot;
	bool start;
	bool assumed; /* a start before the trace began: at time 0, just before its end */
};

/** An instruction of a wave, by site and by its place among the wave's instructions. */
struct kfdprof_att_step {
	const struct kfdprof_att_site *site;
	uint64_t index;
};

/** What one wait waited for on one counter. A wait that releases nothing is not reported. */
struct kfdprof_att_wait {
	const struct kfdprof_att_inst *inst; /* the wait */
	uint64_t index;			     /* its place among the wave's instructions */
	const struct kfdprof_att_step *released;
	size_t released_count;
	enum kfdprof_wait_counter counter;
};

/**
 * Any callback may be NULL. Its arrays last until it returns. It returns 0, or a negative errno
 * that ends the trace and is passed on. It must not call the decoder.
 */
struct kfdprof_decoder_opts {
	size_t size;
	void *user;
	/* A wave's next instructions, in program order. Calls for different waves interleave. */
	int (*insts)(void *user, struct kfdprof_att_wave *wave,
		     const struct kfdprof_att_inst *insts, size_t count);
	/* A wave's next wait, after the `insts` call that delivered it. */
	int (*wait)(void *user, struct kfdprof_att_wave *wave, const struct kfdprof_att_wait *wait);
	/* The last call for a wave. */
	int (*wave)(void *user, struct kfdprof_att_wave *wave);
	int (*occupancy)(void *user, const struct kfdprof_att_occupancy *events, size_t count);
	/* Asked once for each id that runs and has no code yet. Returns NULL, or lends the code. */
	const struct kfdprof_code *(*find_code)(void *user, uint64_t code_id);
	bool timelines; /* keep each wave's states; their memory does grow with the wave */
};

struct kfdprof_att_incident {
	uint64_t count;	 /* 0 if it did not happen */
	uint64_t offset; /* how many bytes of the trace had been read when it first did */
	int64_t time;
};

/** About the current trace: complete once that is finished. Owned by the decoder; grows at the end.
 */
struct kfdprof_att_summary {
	uint32_t family;    /* the first target with this format: 90000, 100100, ... 120500 */
	uint32_t target_cu; /* as in struct kfdprof_att_wave */
	int32_t se;	    /* what a gfx9 header says; otherwise -1 */
	uint64_t size;	    /* bytes fed */
	uint64_t decoded;   /* bytes used: fewer if a truncated or garbled token stopped decoding */
	int64_t duration;
	uint64_t waves;
	uint64_t insts;
	uint64_t stitched;
	uint64_t occupancy;
	struct kfdprof_att_incident problems[KFDPROF_ATT_PROBLEMS];
	struct kfdprof_att_cost unstitched[KFDPROF_ATT_CATEGORIES]; /* of those without a site */
};

struct kfdprof_decoder;

/**
 * kfdprof_decoder_create() - make a decoder, for any number of traces one after another
 * @opts: NULL if the summary and the sites' costs are all that is wanted
 * @out:  release with kfdprof_decoder_destroy()
 */
int kfdprof_decoder_create(const struct kfdprof_decoder_opts *opts, struct kfdprof_decoder **out,
			   struct kfdprof_error *error);

/** kfdprof_decoder_destroy() - NULL is harmless */
void kfdprof_decoder_destroy(struct kfdprof_decoder *decoder);

/**
 * kfdprof_decoder_add_code() - give the decoder code to match instructions to
 * @code:         borrowed; must outlive the decoder
 * @code_id:      its id in the traces' markers, or 0 if that is not known
 * @load_address: where it was loaded, for traces without markers; or 0 if that is not known
 *
 * With neither, the code is recognised by its size and by where its kernels begin.
 *
 * Return: 0; -EEXIST if @code_id has code already; -ENOMEM.
 */
int kfdprof_decoder_add_code(struct kfdprof_decoder *decoder, const struct kfdprof_code *code,
			     uint64_t code_id, uint64_t load_address, struct kfdprof_error *error);

/**
 * kfdprof_decoder_feed() - decode the next bytes of a trace. Records may lag behind.
 *
 * Return: 0; -EINVAL if this is not a thread trace; -EOPNOTSUPP if its format is a newer one;
 * -ENOMEM; a callback's error. An error is repeated until kfdprof_decoder_finish() has returned it.
 */
int kfdprof_decoder_feed(struct kfdprof_decoder *decoder, const void *data, size_t size,
			 struct kfdprof_error *error);

/**
 * kfdprof_decoder_finish() - deliver what is left of the trace, and get ready for another
 *
 * A trace of no bytes has no records.
 *
 * Return: as kfdprof_decoder_feed().
 */
int kfdprof_decoder_finish(struct kfdprof_decoder *decoder, struct kfdprof_error *error);

/** kfdprof_decoder_read() - feed a file and finish; also returns the errors of open and read */
int kfdprof_decoder_read(struct kfdprof_decoder *decoder, const char *path,
			 struct kfdprof_error *error);

const struct kfdprof_att_summary *kfdprof_decoder_summary(const struct kfdprof_decoder *decoder);

/**
 * kfdprof_decoder_next_site() - step through the instructions that have run
 * @site: NULL for the first
 *
 * Return: the next one, by code object and then by address; NULL after the last.
 */
const struct kfdprof_att_site *kfdprof_decoder_next_site(const struct kfdprof_decoder *decoder,
							 const struct kfdprof_att_site *site);

/** kfdprof_att_category_name() - a word such as "valu" */
const char *kfdprof_att_category_name(enum kfdprof_att_category category);

/** kfdprof_att_problem_text() - a phrase such as "the GPU lost tokens" */
const char *kfdprof_att_problem_text(enum kfdprof_att_problem problem);

#ifdef __cplusplus
}
#endif
#endif
