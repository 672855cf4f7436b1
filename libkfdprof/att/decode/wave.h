/* SPDX-License-Identifier: MIT */
/*
 * A live wave. A token model appends its instructions and corrects recent ones. When enough have
 * gathered, the older ones are stitched to the code and delivered.
 */
#pragma once

#include "libkfdprof/att/decode/program.h"
#include "libkfdprof/att/decode/timeline.h"
#include "libkfdprof/att/decode/waits.h"

enum kp_wave_mode {
	KP_WAVE_FREE,
	KP_WAVE_RUNNING,
	/* In the rest, its tokens come from the trap handler and are passed over. */
	KP_WAVE_SAVING,
	KP_WAVE_SAVED,
	KP_WAVE_RETURNING,
};

/* Record number `index` of the wave is at `pc`. A jump's PC comes in a later token. */
struct kp_jump {
	uint64_t index;
	struct kfdprof_att_pc pc;
};

struct kp_stitch {
	enum {
		KP_STITCH_LOST, /* until the next jump */
		KP_STITCH_LANDING,
		KP_STITCH_FOLLOWING,
		KP_STITCH_GIVEN_UP,
	} phase;
	struct kp_site *site; /* where the next record should be */
	uint32_t mismatches;  /* in a row */
	uint32_t early_waits; /* immediate tokens that were taken for other instructions */
	uint64_t last_inferred;
	int64_t previous_end;	/* of the last record that has left the buffer */
	int64_t stitched_end;	/* the latest end of a record with a site */
	int64_t unstitched_end; /* and of one without */
};

/* Cleared for each wave. */
struct kp_wave_state {
	/* Bytes side by side, so that one comparison tells that nothing special is going on. */
	uint8_t mode;	  /* enum kp_wave_mode */
	uint8_t activity; /* enum kfdprof_att_state */
	bool ended : 1;
	bool scaled : 1; /* gfx1250: the next instruction began a cycle earlier, with its scales */
	bool replaying : 1; /* gfx1250: an access faulted and has not yet issued again */
	bool has_timeline;
	int64_t activity_since; /* the timeline may lag behind it */
	int64_t timeline_end;
	int64_t replayed_at;
	uint64_t base; /* the number of the first record in the buffer */
	struct kp_stitch stitch;
	struct kfdprof_att_wave public;
};

struct kp_wave {
	struct kfdprof_att_inst *insts;
	size_t count, capacity;
	struct kp_wave_state is;
	struct kp_jump *jumps; /* those that stitching has not reached */
	size_t first_jump, jump_count, jump_capacity;
	struct kp_timeline timeline;
	struct kp_waits waits;
};

/* A wave slot of the shader engine. */
struct kp_place {
	unsigned int cu, simd, slot;
};

/* Starts a wave in @wave, after closing any that is there. False if memory ran out. */
bool kp_wave_open(struct kfdprof_decoder *decoder, struct kp_wave *wave, struct kp_place place,
		  int64_t time, struct kfdprof_att_pc entry);

/* Delivers all that is left of the wave. */
void kp_wave_close(struct kfdprof_decoder *decoder, struct kp_wave *wave);
void kp_wave_free(struct kp_wave *wave);

/* Leaves room for at least one more record. */
void kp_wave_make_room(struct kfdprof_decoder *decoder, struct kp_wave *wave);

/* The record that is @offset into the buffer is the first after an indirect jump. */
void kp_wave_expect_pc(struct kfdprof_decoder *decoder, struct kp_wave *wave, size_t offset);
void kp_wave_set_pc(struct kfdprof_decoder *decoder, struct kp_wave *wave, uint64_t address);

void kp_wave_note(struct kfdprof_decoder *decoder, struct kp_wave *wave,
		  enum kfdprof_att_problem problem, int64_t time);

/* Hands finished records to the user, of which @unstitched have no site. */
void kp_wave_deliver(struct kfdprof_decoder *decoder, struct kp_wave *wave,
		     const struct kfdprof_att_inst *insts, size_t count, size_t unstitched);

/*
 * Stitches and delivers up to @limit records, and returns how many. It stops short where a later
 * token could change the outcome, unless @forced.
 */
size_t kp_stitch(struct kfdprof_decoder *decoder, struct kp_wave *wave, size_t limit, bool forced);

/* Takes the timeline back to @time. */
void kp_wave_rewind_timeline(struct kp_wave *wave, int64_t time);

/* Brings the timeline up to `activity_since`. */
static inline void kp_wave_update_timeline(struct kp_wave *wave)
{
	int64_t cycles = wave->is.activity_since - wave->is.timeline_end;

	if (wave->is.has_timeline && cycles > 0)
		kp_timeline_extend(&wave->timeline, wave->is.activity, cycles);
	wave->is.timeline_end = wave->is.activity_since;
}

static inline void kp_wave_set_activity(struct kp_wave *wave, int activity, int64_t time)
{
	wave->is.activity_since = MAX(wave->is.activity_since, time);
	if (unlikely(wave->is.activity != activity)) {
		kp_wave_update_timeline(wave);
		wave->is.activity = activity;
	}
}

static inline int64_t kp_end_of(const struct kfdprof_att_inst *inst)
{
	return inst->time + inst->duration;
}

static inline struct kfdprof_att_inst *kp_wave_last(const struct kp_wave *wave)
{
	return wave->count ? &wave->insts[wave->count - 1] : NULL;
}

static inline struct kfdprof_att_inst *kp_wave_append(struct kfdprof_decoder *decoder,
						      struct kp_wave *wave,
						      enum kfdprof_att_category category,
						      int64_t time, int64_t duration, int64_t stall)
{
	struct kfdprof_att_inst *inst;

	if (unlikely(wave->count == wave->capacity))
		kp_wave_make_room(decoder, wave);
	inst = &wave->insts[wave->count++];
	__builtin_prefetch(inst + 4, 1);
	inst->time = time;
	inst->site = NULL;
	inst->duration = kp_cycles(duration);
	inst->stall = kp_cycles(stall);
	inst->category = category;
	inst->flags = 0;
	return inst;
}
