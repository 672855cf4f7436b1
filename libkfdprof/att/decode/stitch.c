// SPDX-License-Identifier: MIT
/*
 * Tokens have a category but no address. Stitching walks the code from a known PC, one instruction
 * for each record. Where the two disagree it does as AMD's decoder does, so that results compare.
 */
#include "libkfdprof/att/decode/decoder.h"

#define MAX_MISMATCHES 1000
#define SILENT_BARRIER 15 /* a class of its own, which no token fits */

/* One call's progress through a wave's buffer. */
struct pass {
	struct kfdprof_decoder *decoder;
	struct kp_wave *wave;
	struct kp_stitch *stitch;
	size_t next; /* the record to be stitched */
	size_t delivered;
	size_t unstitched; /* among those between the two */
	bool forced;
};

enum answer {
	NO,
	YES,
	TOO_EARLY,
};

static struct kfdprof_att_inst *current(const struct pass *pass)
{
	return &pass->wave->insts[pass->next];
}

static int64_t previous_end(const struct pass *pass)
{
	return pass->next ? kp_end_of(current(pass) - 1) : pass->stitch->previous_end;
}

static struct kp_site *successor(struct kp_site *site, bool jumped)
{
	if (unlikely(!site->successor[jumped]))
		site->successor[jumped] = kp_site_traced(kp_site_after(site, jumped));
	return site->successor[jumped];
}

/* Adds @inst to @cost, and returns when the wave is busy until after it. */
static inline int64_t charge(struct kfdprof_att_cost *cost, const struct kfdprof_att_inst *inst,
			     int64_t busy_until)
{
	int64_t idle = MAX(inst->time - busy_until, 0), end = kp_end_of(inst);
	int64_t duration = inst->duration, stall = inst->stall;

	cost->hits++;
	cost->latency += duration;
	cost->stall += stall;
	cost->idle += idle;
	return MAX(busy_until, end);
}

/* Makes @inst an execution of the expected instruction. */
static void assign(struct kp_stitch *stitch, struct kfdprof_att_inst *inst)
{
	inst->site = &stitch->site->site;
	stitch->stitched_end = charge(&stitch->site->site.cost, inst, stitch->stitched_end);
}

static void accept(struct pass *pass)
{
	struct kfdprof_att_inst *inst = current(pass);

	assign(pass->stitch, inst);
	pass->stitch->site = successor(pass->stitch->site, inst->category == KFDPROF_ATT_JUMP);
	pass->stitch->mismatches = 0;
	pass->next++;
}

/* Nearly every record is stitched here. */
static void accept_plain_run(struct pass *pass, size_t stop)
{
	struct kfdprof_att_inst *first = current(pass), *end = &pass->wave->insts[stop], *inst;
	int64_t busy_until = pass->stitch->stitched_end;
	struct kp_site *site = pass->stitch->site;

	for (inst = first; inst < end && site; inst++) {
		unsigned int category = inst->category;

		if (unlikely(!(site->plain_matches >> category & 1) || inst->flags))
			break;
		inst->site = &site->site;
		busy_until = charge(&site->site.cost, inst, busy_until);
		site = successor(site, category == KFDPROF_ATT_JUMP);
	}
	if (inst > first)
		pass->stitch->mismatches = 0;
	pass->stitch->site = site;
	pass->stitch->stitched_end = busy_until;
	pass->next += inst - first;
}

static void leave_unstitched(struct pass *pass, size_t stop)
{
	struct kfdprof_att_cost *costs = pass->decoder->summary.unstitched;
	int64_t busy_until = MAX(pass->stitch->stitched_end, pass->stitch->unstitched_end);
	const struct kfdprof_att_inst *inst = current(pass);

	for (; inst < &pass->wave->insts[stop]; inst++)
		busy_until = charge(&costs[inst->category], inst, busy_until);
	pass->stitch->unstitched_end = busy_until;
	pass->unstitched += stop - pass->next;
	pass->next = stop;
}

static void give_up(struct pass *pass)
{
	if (current(pass)->category != KFDPROF_ATT_UNFINISHED)
		kp_wave_note(pass->decoder, pass->wave, KFDPROF_ATT_WRONG_CODE,
			     current(pass)->time);
	pass->stitch->phase = KP_STITCH_GIVEN_UP;
}

static void retry_at(struct pass *pass, struct kp_site *site)
{
	pass->stitch->site = site;
	if (++pass->stitch->mismatches == MAX_MISMATCHES)
		give_up(pass);
}

static void deliver_stitched(struct pass *pass)
{
	kp_wave_deliver(pass->decoder, pass->wave, &pass->wave->insts[pass->delivered],
			pass->next - pass->delivered, pass->unstitched);
	pass->delivered = pass->next;
	pass->unstitched = 0;
}

/* Gives the expected instruction a record of its own, ahead of the current one. */
static void insert(struct pass *pass, struct kfdprof_att_inst inst)
{
	assign(pass->stitch, &inst);
	deliver_stitched(pass);
	kp_wave_deliver(pass->decoder, pass->wave, &inst, 1, 0);
}

static bool is_judged(const struct pass *pass, const struct kp_site *site)
{
	return site->judged_in == pass->decoder->trace_number;
}

static unsigned int class_of(const struct pass *pass, const struct kp_site *site)
{
	return is_judged(pass, site) && site->barrier_is_silent ? SILENT_BARRIER
								: site->site.insn.kind;
}

/* From gfx10 on, these give an immediate token when no lane is active. */
static bool may_be_skipped(unsigned int class)
{
	return BIT(class) &
	       (BIT(KFDPROF_INSN_VALU) | BIT(KFDPROF_INSN_VMEM) | BIT(KFDPROF_INSN_FLAT) |
		BIT(KFDPROF_INSN_LDS) | BIT(KFDPROF_INSN_IMMEDIATE));
}

static bool could_fit(unsigned int category, unsigned int class)
{
	return (class != SILENT_BARRIER && kp_categories_of(class) & BIT(category)) ||
	       (category == KFDPROF_ATT_IMMEDIATE && may_be_skipped(class));
}

/*
 * Whether the records still fit the code if the expected s_barrier_wait takes none of them. The
 * comparison ends at the second telling class. Like AMD's, it looks at every other record.
 */
static enum answer fits_without_barrier(const struct pass *pass)
{
	const struct kp_site *site = kp_site_after(pass->stitch->site, false);
	const struct kp_wave *wave = pass->wave;
	unsigned int telling = 0;

	for (size_t i = pass->next; site; i++) {
		unsigned int class = class_of(pass, site), category;

		if (i >= wave->count)
			return pass->forced ? YES : TOO_EARLY;
		category = wave->insts[i].category;
		site = kp_site_after(site, category == KFDPROF_ATT_JUMP);
		if (!site || !kp_class_has_token(class))
			continue;
		if (!could_fit(category, class))
			return NO;
		if (category != KFDPROF_ATT_IMMEDIATE && class != KFDPROF_INSN_VALU) {
			if (telling && telling != class)
				break;
			telling = class;
		}
		i++;
	}
	return YES;
}

static void infer_barrier(struct pass *pass)
{
	struct kfdprof_att_inst *after = current(pass);
	struct kfdprof_att_inst barrier = {
		.time = previous_end(pass),
		.category = KFDPROF_ATT_IMMEDIATE,
		.flags = KFDPROF_ATT_INFERRED,
	};
	struct kp_wave *wave = pass->wave;

	if (wave->is.base + pass->next <= pass->stitch->last_inferred)
		return;
	pass->stitch->last_inferred = wave->is.base + pass->next;
	if (after->time == barrier.time && after->duration > 1) {
		after->time++;
		after->duration--;
	}
	barrier.duration = kp_cycles(after->time - barrier.time);
	kp_wave_update_timeline(wave);
	kp_timeline_mark_wait(&wave->timeline, wave->is.timeline_end - barrier.time,
			      barrier.duration);
	insert(pass, barrier);
}

/* Where the trace was told to leave them out, some s_barrier_wait have a token all the same. */
static enum answer pass_silent_barrier(struct pass *pass)
{
	struct kp_site *site = pass->stitch->site;
	enum answer silent = YES;

	if (is_judged(pass, site) && !site->barrier_is_silent)
		return NO;
	if (current(pass)->category == KFDPROF_ATT_IMMEDIATE)
		silent = fits_without_barrier(pass);
	if (silent == TOO_EARLY)
		return TOO_EARLY;
	if (!is_judged(pass, site)) {
		site->judged_in = pass->decoder->trace_number;
		site->barrier_is_silent = silent == YES;
	}
	if (!site->barrier_is_silent)
		return NO;
	if (silent == YES)
		infer_barrier(pass);
	pass->stitch->site = successor(site, false);
	return YES;
}

/* What looked like a barrier was a message and then a wait. */
static void split_message(struct pass *pass)
{
	struct kfdprof_att_inst *wait = current(pass);

	insert(pass, (struct kfdprof_att_inst){
			     .time = wait->time, .duration = 4, .category = KFDPROF_ATT_MESSAGE });
	pass->stitch->site = successor(pass->stitch->site, false);
	wait->flags = 0;
	wait->time += 4;
	wait->stall = wait->duration = MAX(wait->duration - 4, 4);
}

/* The token is that of the multiplication. Loading the scales takes the cycles around it. */
static void widen_scaled_mfma(struct pass *pass)
{
	struct kfdprof_att_inst *inst = current(pass);
	bool is_last = pass->next + 1 == pass->wave->count;
	int64_t next_time = is_last ? pass->wave->is.public.end : inst[1].time;
	int64_t end = kp_end_of(inst);

	if (inst->time > previous_end(pass)) {
		inst->time -= 4;
		end += end < next_time ? 4 : 0;
	} else if (end + 4 <= next_time) {
		end += 4;
	}
	inst->duration = kp_cycles(end - inst->time);
}

/* gfx9 can report two neighbours in the wrong order. */
static bool try_swap(struct pass *pass)
{
	struct kfdprof_att_inst *inst = current(pass), first = *inst;
	const struct kp_site *site = pass->stitch->site, *after = kp_site_after(site, false);

	if (pass->next + 1 == pass->wave->count || !after || !site->plain_matches ||
	    !after->plain_matches || inst[1].category != site->site.insn.kind ||
	    first.category != after->site.insn.kind || first.category == KFDPROF_ATT_JUMP ||
	    inst[1].category == KFDPROF_ATT_JUMP)
		return false;
	inst[0] = inst[1];
	inst[1] = first;
	return true;
}

/* A wait or a load always has its token, so skipping one would only hide the mismatch. */
static bool is_anchor(const struct kfdprof_insn *insn, uint32_t family)
{
	if (insn->role == KFDPROF_ROLE_WAITCNT)
		return true;
	if (insn->kind == KFDPROF_INSN_LDS && family < 110000)
		return false;
	return insn->flags & KFDPROF_INSN_LOAD && !(insn->flags & KFDPROF_INSN_SCRATCH);
}

static void recover(struct pass *pass)
{
	struct kp_stitch *stitch = pass->stitch;
	const struct kfdprof_insn *insn = &stitch->site->site.insn;
	uint32_t family = pass->decoder->summary.family;
	bool gfx9 = family == KP_GFX9_FAMILY;

	if (gfx9 && try_swap(pass)) {
		retry_at(pass, stitch->site);
	} else if (!gfx9 && current(pass)->category == KFDPROF_ATT_IMMEDIATE &&
		   may_be_skipped(insn->kind)) {
		stitch->early_waits++;
		accept(pass);
	} else if (insn->role == KFDPROF_ROLE_WAITCNT && stitch->early_waits) {
		stitch->early_waits--;
		accept(pass);
	} else if (insn->kind == KFDPROF_INSN_BRANCH || is_anchor(insn, family)) {
		give_up(pass);
	} else {
		retry_at(pass, successor(stitch->site, false));
	}
}

/* Deals with a record that is not a plain match. False if that must wait. */
static bool step(struct pass *pass)
{
	struct kfdprof_att_inst *inst = current(pass);
	const struct kfdprof_insn *insn;

	if (inst->category == KFDPROF_ATT_CONTEXT) {
		leave_unstitched(pass, pass->next + 1);
		return true;
	}
	if (!pass->stitch->site || inst->category == KFDPROF_ATT_UNFINISHED) {
		give_up(pass);
		return true;
	}
	insn = &pass->stitch->site->site.insn;
	if (insn->role == KFDPROF_ROLE_BARRIER_WAIT && pass->decoder->silent_barriers) {
		enum answer passed = pass_silent_barrier(pass);

		if (passed != NO)
			return passed == YES;
	}
	if (!(kp_categories_of(insn->kind) & BIT(inst->category))) {
		recover(pass);
	} else if (inst->flags & KFDPROF_ATT_WITH_MESSAGE && insn->role != KFDPROF_ROLE_BARRIER &&
		   insn->role != KFDPROF_ROLE_WAITCNT) {
		split_message(pass);
	} else {
		if (insn->role == KFDPROF_ROLE_MFMA_SCALE)
			widen_scaled_mfma(pass);
		if (insn->role == KFDPROF_ROLE_MOV_B64)
			inst->duration = MAX(inst->duration, kp_cycles(inst->stall + 2LL));
		accept(pass);
	}
	return true;
}

/* The PC is the hardware's word, so the first record after a jump is not checked against it. */
static void land(struct pass *pass)
{
	struct kfdprof_att_inst *inst = current(pass);

	pass->stitch->phase = KP_STITCH_FOLLOWING;
	if (inst->category == KFDPROF_ATT_CONTEXT) {
		assign(pass->stitch, inst);
		pass->next++;
	} else {
		accept(pass);
	}
}

static bool may_find_code_later(const struct pass *pass, const struct kfdprof_att_pc *pc)
{
	const struct kfdprof_decoder *decoder = pass->decoder;

	return !pass->forced && !pc->code_id &&
	       (!pc->address || decoder->program.source_count || decoder->opts.find_code);
}

/* False if the jump's PC, or the marker for its code, may be still to come. */
static bool take_jump(struct pass *pass, struct kfdprof_att_pc pc)
{
	struct kp_stitch *stitch = pass->stitch;
	struct kp_object *object;

	if (stitch->phase == KP_STITCH_GIVEN_UP)
		return true;
	object = kp_program_locate(&pass->decoder->program, &pc);
	if (!object && may_find_code_later(pass, &pc))
		return false;
	stitch->site = object ? kp_site_traced(kp_site_at(object, pc.address)) : NULL;
	stitch->phase = stitch->site ? KP_STITCH_LANDING : KP_STITCH_LOST;
	return true;
}

/* Stitches some of the records before @stop, among which there is no jump. */
static bool advance(struct pass *pass, size_t stop)
{
	switch (pass->stitch->phase) {
	case KP_STITCH_FOLLOWING:
		accept_plain_run(pass, stop);
		return pass->next == stop || step(pass);
	case KP_STITCH_LANDING:
		land(pass);
		break;
	case KP_STITCH_LOST:
		kp_wave_note(pass->decoder, pass->wave, KFDPROF_ATT_NO_CODE, current(pass)->time);
		leave_unstitched(pass, stop);
		break;
	case KP_STITCH_GIVEN_UP:
		leave_unstitched(pass, stop);
		break;
	}
	return true;
}

size_t kp_stitch(struct kfdprof_decoder *decoder, struct kp_wave *wave, size_t limit, bool forced)
{
	struct pass pass = { decoder, wave, &wave->is.stitch, .forced = forced };
	uint64_t base = wave->is.base;

	for (bool going = true; going && pass.next < limit;) {
		const struct kp_jump *jump =
			wave->first_jump < wave->jump_count ? &wave->jumps[wave->first_jump] : NULL;

		if (!jump || jump->index > base + pass.next)
			going = advance(&pass, jump ? MIN(limit, jump->index - base) : limit);
		else if ((going = take_jump(&pass, jump->pc)))
			wave->first_jump++;
	}
	deliver_stitched(&pass);
	return pass.next;
}
