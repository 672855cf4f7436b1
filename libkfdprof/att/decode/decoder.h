/* SPDX-License-Identifier: MIT */
/*
 * The inside of a decoder. Bytes pass through a window to the token model of their format
 * (gfx9_scan.c, rdna_scan.c), which fills waves (wave.c), whose records are stitched (stitch.c) to
 * code (program.c).
 */
#pragma once

#include <endian.h>

#include "libkfdprof/att/decode/gfx9.h"
#include "libkfdprof/att/decode/occupancy.h"
#include "libkfdprof/att/decode/rdna.h"

#define KP_GFX9_FAMILY 90000
#define KP_WAVES 40	  /* gfx9 traces 4 SIMDs of 10 slots, the others one of 32 */
#define KP_LOOKAHEAD 4096 /* bytes that a model may read beyond the token it is at */
#define KP_WINDOW (32768 + KP_LOOKAHEAD)
#define KP_MAX_TIME (INT64_C(1) << 56) /* a year of clocks; sums of times cannot overflow */

struct kp_model {
	/* Decodes the tokens that start before @stop, or until it has set `halted`. */
	void (*decode)(struct kfdprof_decoder *decoder, size_t stop);
	/* Gives the waves what it has held back. */
	void (*finish)(struct kfdprof_decoder *decoder);
};

/* Positions count nibbles from the start of the window. */
struct kfdprof_decoder {
	struct kfdprof_decoder_opts opts;
	const struct kp_model *model; /* NULL until the header has been read */
	size_t position;
	size_t filled;		/* bytes in the window; at the end of a trace, zeros follow */
	uint64_t window_offset; /* in the trace */
	int64_t time;
	bool halted;
	bool finished;
	bool silent_barriers;
	int err;
	struct kfdprof_error refusal; /* why the header was not accepted */
	uint32_t trace_number;	      /* from 1 */
	struct kp_rdna rdna;
	struct kp_markers markers;
	struct kp_program program;
	struct kp_occupancy occupancy;
	struct kfdprof_att_summary summary;
	struct kp_wave *waves; /* KP_WAVES of them */
	/* From here on nothing is cleared, so that memory which is not needed is not touched. */
	struct kp_gfx9 gfx9;
	uint8_t window[KP_WINDOW + 32];
	struct kfdprof_att_pc running[KP_PLACES], saved[KP_PLACES];
};

/* Each returns whether @header is of its kind, and if so becomes the model. */
bool kp_gfx9_begin(struct kfdprof_decoder *decoder, uint64_t header);
bool kp_rdna_begin(struct kfdprof_decoder *decoder, uint64_t header);

void kp_decoder_note(struct kfdprof_decoder *decoder, enum kfdprof_att_problem problem,
		     int64_t time);

/* Notes @problem, and that nothing from `position` on can be decoded. */
void kp_decoder_halt(struct kfdprof_decoder *decoder, enum kfdprof_att_problem problem);

void kp_decoder_lose_tokens(struct kfdprof_decoder *decoder, int64_t time);

/* The offset in the trace of the token at `position`. */
static inline uint64_t kp_decoder_offset(const struct kfdprof_decoder *decoder)
{
	return decoder->window_offset + decoder->position / 2;
}

/* Keeps the first error. */
static inline void kp_decoder_fail(struct kfdprof_decoder *decoder, int err)
{
	if (unlikely(err) && !decoder->err)
		decoder->err = err < 0 ? err : -ECANCELED;
}

static inline void kp_occupancy_add(struct kfdprof_decoder *decoder, enum kp_event event,
				    struct kp_place place, int64_t time,
				    struct kfdprof_att_pc entry)
{
	struct kp_occupancy *occupancy = &decoder->occupancy;

	decoder->summary.occupancy++;
	if (!decoder->opts.occupancy ||
	    (unlikely(occupancy->count == occupancy->capacity) && !kp_occupancy_make_room(decoder)))
		return;
	occupancy->events[occupancy->count++] = (struct kfdprof_att_occupancy){
		.time = time,
		.entry = entry,
		.cu = place.cu,
		.simd = place.simd,
		.slot = place.slot,
		.start = event != KP_EVENT_END,
		.assumed = event == KP_EVENT_ASSUMED_START,
	};
}

static inline bool kp_pc_is_known(const struct kfdprof_att_pc *pc)
{
	return pc->code_id || pc->address;
}

static inline uint64_t kp_load64(const uint8_t *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return le64toh(word);
}
