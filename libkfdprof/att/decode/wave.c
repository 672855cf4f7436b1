// SPDX-License-Identifier: MIT
#include "libkfdprof/att/decode/decoder.h"

#define FIRST_CAPACITY 512
#define CORRECTABLE 96	   /* the newest records, which tokens to come may still change */
#define MAX_CAPACITY 16384 /* how long stitching may wait for a PC or a marker */
#define MAX_JUMPS_AT_ONCE 16

static void add_jump(struct kfdprof_decoder *decoder, struct kp_wave *wave, struct kp_jump jump)
{
	/* PCs without instructions between them must not pile up. Only the last one counts. */
	if (wave->jump_count >= MAX_JUMPS_AT_ONCE &&
	    wave->jumps[wave->jump_count - MAX_JUMPS_AT_ONCE].index >= jump.index)
		wave->jump_count--;
	if (array_reserve(wave->jumps, wave->jump_capacity, wave->jump_count + 1))
		kp_decoder_fail(decoder, -ENOMEM);
	else
		wave->jumps[wave->jump_count++] = jump;
}

void kp_wave_expect_pc(struct kfdprof_decoder *decoder, struct kp_wave *wave, size_t offset)
{
	add_jump(decoder, wave, (struct kp_jump){ .index = wave->is.base + offset });
}

void kp_wave_set_pc(struct kfdprof_decoder *decoder, struct kp_wave *wave, uint64_t address)
{
	struct kfdprof_att_pc pc = kp_markers_pc(&decoder->markers, address);
	size_t waiting = wave->jump_count;

	if (wave->is.mode != KP_WAVE_RUNNING)
		return;
	while (waiting && !kp_pc_is_known(&wave->jumps[waiting - 1].pc))
		waiting--;
	if (waiting < wave->jump_count)
		wave->jumps[waiting].pc = pc;
	else
		add_jump(decoder, wave, (struct kp_jump){ wave->is.base + wave->count, pc });
}

bool kp_wave_open(struct kfdprof_decoder *decoder, struct kp_wave *wave, struct kp_place place,
		  int64_t time, struct kfdprof_att_pc entry)
{
	if (wave->is.mode != KP_WAVE_FREE)
		kp_wave_close(decoder, wave);
	if (array_reserve(wave->insts, wave->capacity, FIRST_CAPACITY)) {
		kp_decoder_fail(decoder, -ENOMEM);
		return false;
	}
	wave->is = (struct kp_wave_state){
		.mode = KP_WAVE_RUNNING,
		.activity = KFDPROF_ATT_IDLE,
		.has_timeline = decoder->opts.timelines,
		.activity_since = time,
		.timeline_end = time,
		.stitch = { .previous_end = time, .stitched_end = time, .unstitched_end = time },
		.public = { .index = decoder->summary.waves++,
			    .begin = time,
			    .entry = entry,
			    .cu = place.cu,
			    .simd = place.simd,
			    .slot = place.slot },
	};
	wave->count = wave->first_jump = wave->jump_count = 0;
	wave->timeline = (struct kp_timeline){ .spans = wave->timeline.spans,
					       .capacity = wave->timeline.capacity };
	kp_waits_reset(&wave->waits);
	if (kp_pc_is_known(&entry))
		add_jump(decoder, wave, (struct kp_jump){ .pc = entry });
	return true;
}

void kp_wave_note(struct kfdprof_decoder *decoder, struct kp_wave *wave,
		  enum kfdprof_att_problem problem, int64_t time)
{
	if (!(wave->is.public.problems & BIT(problem)))
		kp_decoder_note(decoder, problem, time);
	wave->is.public.problems |= BIT(problem);
}

void kp_wave_rewind_timeline(struct kp_wave *wave, int64_t time)
{
	wave->is.activity_since = MAX(wave->is.activity_since, time);
	kp_wave_update_timeline(wave);
	kp_timeline_rewind(&wave->timeline, wave->is.timeline_end - time);
	wave->is.timeline_end = wave->is.activity_since = time;
}

void kp_wave_deliver(struct kfdprof_decoder *decoder, struct kp_wave *wave,
		     const struct kfdprof_att_inst *insts, size_t count, size_t unstitched)
{
	const struct kfdprof_decoder_opts *opts = &decoder->opts;
	struct kfdprof_att_wave *public = &wave->is.public;

	if (!count || decoder->err)
		return;
	if (!public->entry.code)
		kp_program_locate(&decoder->program, &public->entry);
	if (opts->insts)
		kp_decoder_fail(decoder, opts->insts(opts->user, public, insts, count));
	if (opts->wait && !decoder->err)
		kp_decoder_fail(decoder, kp_waits_follow(&wave->waits, opts, public, insts, count));
	public->insts += count;
	public->stitched += count - unstitched;
}

static void discard(struct kp_wave *wave, size_t count)
{
	if (!count)
		return;
	wave->is.stitch.previous_end = kp_end_of(&wave->insts[count - 1]);
	wave->is.base += count;
	wave->count -= count;
	memmove(wave->insts, wave->insts + count, wave->count * sizeof(*wave->insts));
	wave->jump_count -= wave->first_jump;
	if (wave->first_jump)
		memmove(wave->jumps, wave->jumps + wave->first_jump,
			wave->jump_count * sizeof(*wave->jumps));
	wave->first_jump = 0;
}

/* Delivers the records that no token to come should change. */
static void settle(struct kfdprof_decoder *decoder, struct kp_wave *wave, bool forced)
{
	if (wave->count > CORRECTABLE)
		discard(wave, kp_stitch(decoder, wave, wave->count - CORRECTABLE, forced));
}

void kp_wave_make_room(struct kfdprof_decoder *decoder, struct kp_wave *wave)
{
	settle(decoder, wave, false);
	if (wave->count <= wave->capacity / 2)
		return;
	if (wave->capacity >= MAX_CAPACITY ||
	    array_reserve(wave->insts, wave->capacity, wave->capacity + 1))
		settle(decoder, wave, true);
}

void kp_wave_close(struct kfdprof_decoder *decoder, struct kp_wave *wave)
{
	const struct kfdprof_decoder_opts *opts = &decoder->opts;
	struct kfdprof_att_wave *public = &wave->is.public;

	kp_stitch(decoder, wave, wave->count, true);
	if (!wave->is.ended) {
		const struct kp_stitch *stitch = &wave->is.stitch;

		if (wave->count)
			kp_wave_set_activity(wave, 0, kp_wave_last(wave)->time);
		if (public->insts)
			public->end = MAX(public->end,
					  MAX(stitch->stitched_end, stitch->unstitched_end) + 4);
		kp_wave_note(decoder, wave, KFDPROF_ATT_CUT_SHORT, MAX(public->end, public->begin));
	}
	if (!public->entry.code)
		kp_program_locate(&decoder->program, &public->entry);
	kp_wave_update_timeline(wave);
	public->timeline = wave->timeline.spans;
	public->timeline_count = wave->timeline.count;
	decoder->summary.insts += public->insts;
	decoder->summary.stitched += public->stitched;
	if (wave->timeline.out_of_memory)
		kp_decoder_fail(decoder, -ENOMEM);
	if (opts->wave && !decoder->err)
		kp_decoder_fail(decoder, opts->wave(opts->user, public));
	wave->is.mode = KP_WAVE_FREE;
}

void kp_wave_free(struct kp_wave *wave)
{
	free(wave->insts);
	free(wave->jumps);
	free(wave->timeline.spans);
	kp_waits_free(&wave->waits);
}
