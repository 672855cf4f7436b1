// SPDX-License-Identifier: MIT
/* How gfx9's issue and instruction tokens time a wave. */
#include "libkfdprof/att/decode/decoder.h"

#define QUAD KP_GFX9_QUAD

enum issue {
	ISSUE_STALL = 1,
	ISSUE_INST,
	ISSUE_WAIT,
};

enum {
	INST_SET_PC = 7,
	INST_TRAP = 29,
};

#define PLAIN(name, ...) { KFDPROF_ATT_##name, true, __VA_ARGS__ }

// clang-format off
static const struct inst_kind {
	uint8_t category; /* NONE if there is no record */
	bool is_plain;	  /* there is a record, and no more to it */
	uint8_t lag;	  /* clocks by which this unit's token trails the issue */
	uint8_t memory;	  /* shared by a kind of access and its replay; otherwise 0 */
} inst_kinds[32] = {
	[0]  = PLAIN(SMEM, 5, 1), [19] = { .memory = 1 }, /* read */
	[16] = PLAIN(SMEM, 5, 2), [20] = { .memory = 2 }, /* write */
	[2]  = PLAIN(VMEM, 0, 3), [21] = { .memory = 3 },
	[3]  = PLAIN(VMEM, 0, 4), [22] = { .memory = 4 },
	[14] = PLAIN(FLAT, 0, 5), [24] = { .memory = 5 },
	[4]  = PLAIN(FLAT, 0, 6), [23] = { .memory = 6 },
	[1]  = PLAIN(SALU, 5, 0), [17] = PLAIN(SALU, 5, 0), /* 32 and 64 bits */
	[5]  = PLAIN(VALU, 2, 0), [18] = PLAIN(VALU, 2, 0),
	[28] = PLAIN(VALU, 2, 0), /* matrix */
	[6]  = PLAIN(LDS, 1, 0),
	[12] = PLAIN(JUMP, 1, 0),
	[13] = PLAIN(NEXT, 1, 0),
	[15] = PLAIN(MESSAGE, 5, 0),
	[INST_SET_PC] = { .category = KFDPROF_ATT_SALU },
	[INST_TRAP] = { .category = KFDPROF_ATT_CONTEXT },
};
// clang-format on

/* Whether the log has an issue that came before byte @offset. */
static inline bool has_issue(const struct kp_issue_log *log, uint64_t offset)
{
	return log->head->offset < offset;
}

/* Outside the spans that this marks, a wave is executing. It is idle until its first issue. */
static inline void show(struct kp_wave *wave, int activity, int64_t begin, int64_t end)
{
	if (!wave->is.has_timeline)
		return;
	wave->is.activity_since = MAX(wave->is.activity_since, begin);
	kp_wave_update_timeline(wave);
	if (end > begin)
		kp_timeline_push(&wave->timeline, activity, end - begin);
	wave->is.timeline_end = wave->is.activity_since = end;
	wave->is.activity = KFDPROF_ATT_EXECUTING;
}

/* An instruction is over when the next one issues. */
static inline void end_by(struct kfdprof_att_inst *inst, int64_t time)
{
	if (time < kp_end_of(inst)) {
		inst->duration = MAX(time - inst->time, QUAD);
		inst->stall = MIN(inst->stall, inst->duration);
	}
}

/* Only an instruction can stall, so the stall before any other issue goes to the next one. */
static void pass_stall_on(struct kp_issue_log *log, const struct kp_issue *issue)
{
	struct kp_issue *next = log->head;

	while (next != log->tail && next->is_wait)
		next++;
	next->stalled_at = next->stalled_at ?: issue->stalled_at;
}

/*
 * A wait is reported when it is over. It began when the instruction before it ended, if that was
 * known by then. A barrier is a message that announces the wave and then a wait, in one record.
 */
static void take_wait(struct kfdprof_decoder *decoder, struct kp_wave *wave,
		      struct kp_issue_log *log, bool last_end_known)
{
	const struct kp_issue *issue = log->head++;
	struct kfdprof_att_inst *last = kp_wave_last(wave);
	int64_t begin = issue->time, end = issue->time + QUAD;
	bool is_barrier = last && last->category == KFDPROF_ATT_MESSAGE;

	if (is_barrier) {
		begin = MIN(last->time + last->stall, begin);
		wave->count--;
	} else if (last && last_end_known) {
		end_by(last, begin);
		begin = MIN(kp_end_of(last), begin);
	}
	last = kp_wave_append(decoder, wave, KFDPROF_ATT_IMMEDIATE, begin, end - begin,
			      end - begin);
	last->flags = is_barrier ? KFDPROF_ATT_WITH_MESSAGE : 0;
	show(wave, KFDPROF_ATT_WAITING, begin, end);
	if (unlikely(issue->stalled_at))
		pass_stall_on(log, issue);
}

/* Takes the oldest issue without its instruction token. */
static void take_alone(struct kfdprof_decoder *decoder, unsigned int index)
{
	struct kp_issue_log *log = &decoder->gfx9.logs[index];
	const struct kp_issue *issue = log->head;
	struct kp_wave *wave = &decoder->waves[index];

	if (wave->is.mode != KP_WAVE_RUNNING) {
		log->head++;
	} else if (issue->is_wait) {
		take_wait(decoder, wave, log,
			  wave->count && kp_wave_last(wave)->category != KFDPROF_ATT_UNFINISHED);
	} else {
		kp_wave_append(decoder, wave, KFDPROF_ATT_UNFINISHED, issue->time, 0, 0);
		kp_wave_set_activity(wave, KFDPROF_ATT_EXECUTING, issue->time);
		log->head++;
	}
}

void kp_gfx9_drain(struct kfdprof_decoder *decoder, unsigned int index)
{
	while (has_issue(&decoder->gfx9.logs[index], kp_decoder_offset(decoder)))
		take_alone(decoder, index);
}

void kp_gfx9_clear_logs(struct kp_gfx9 *gfx9)
{
	for (struct kp_issue_log *log = gfx9->logs; log < gfx9->logs + KP_GFX9_WAVES; log++) {
		log->head = log->tail = log->entries;
		*log->tail = (struct kp_issue){ .offset = UINT64_MAX };
	}
}

/* Moves a full log's entries to its start. If none is done, the oldest has waited long enough. */
__attribute__((noinline)) static void make_room(struct kfdprof_decoder *decoder, unsigned int index)
{
	struct kp_issue_log *log = &decoder->gfx9.logs[index];
	size_t count;

	if (log->head == log->entries)
		take_alone(decoder, index);
	count = log->tail - log->head;
	log->head = memmove(log->entries, log->head, (count + 1) * sizeof(*log->head));
	log->tail = log->head + count;
}

/* A stall makes no entry of its own: the next one carries its time. */
static inline void log_issue(struct kfdprof_decoder *decoder, unsigned int index, enum issue issue,
			     int64_t time, uint64_t offset)
{
	struct kp_issue_log *log = &decoder->gfx9.logs[index];
	struct kp_issue *entry = log->tail, *next = entry + (issue != ISSUE_STALL);

	entry->time = time;
	entry->offset = offset;
	entry->is_wait = issue == ISSUE_WAIT;
	next->offset = UINT64_MAX;
	next->is_wait = false;
	next->stalled_at = time & -(int64_t)(issue == ISSUE_STALL);
	log->tail = next;
	if (unlikely(next == &log->entries[KP_GFX9_LOG]))
		make_room(decoder, index);
}

void kp_gfx9_log_issues(struct kfdprof_decoder *decoder, const struct kp_gfx9_token *tokens,
			size_t count)
{
	for (const struct kp_gfx9_token *token = tokens; token < tokens + count; token++) {
		unsigned int first = bit_field(token->bits, 6, 5) * KP_GFX9_SLOTS;
		uint32_t issues = token->bits >> 8; /* two bits for each slot */
		uint64_t offset = decoder->window_offset + token->byte;
		int64_t time = token->time;

		for_each_set_bit(bit, (issues | issues >> 1) & 0x55555)
			log_issue(decoder, first + bit / 2, issues >> bit & 3, time, offset);
	}
}

/* An access that faulted and issues again, at @time, has stalled until then. */
static void replay(struct kp_wave *wave, uint64_t *latest, int64_t time)
{
	if (*latest > wave->is.base && *latest < wave->is.base + wave->count) {
		struct kfdprof_att_inst *inst = &wave->insts[*latest - 1 - wave->is.base];
		int32_t duration = kp_cycles(MAX(inst->duration, time + QUAD - inst->time));

		inst->stall = kp_cycles((int64_t)inst->stall + duration - inst->duration);
		inst->duration = duration;
	}
	*latest = 0;
}

static void enter_trap(struct kfdprof_decoder *decoder, unsigned int index)
{
	struct kp_wave *wave = &decoder->waves[index];
	struct kp_jump *jump = wave->jump_count ? &wave->jumps[wave->jump_count - 1] : NULL;

	if (jump && jump->index == wave->is.base + wave->count - 1)
		jump->index++;
	kp_gfx9_drain(decoder, index);
	wave->is.mode = KP_WAVE_RETURNING;
}

/* The trap handler has jumped back. */
static void leave_trap(struct kfdprof_decoder *decoder, unsigned int index)
{
	struct kp_wave *wave = &decoder->waves[index];
	struct kfdprof_att_inst *last = kp_wave_last(wave);

	kp_gfx9_drain(decoder, index);
	kp_wave_expect_pc(decoder, wave, wave->count);
	wave->is.mode = KP_WAVE_RUNNING;
	if (last && last->category == KFDPROF_ATT_CONTEXT)
		last->duration = kp_cycles(decoder->time + QUAD - last->time);
}

static void move_to(struct kfdprof_decoder *decoder, const struct kp_gfx9_token *token)
{
	decoder->position = 2 * (size_t)token->byte;
	decoder->time = token->time;
}

/* What an instruction token does besides, or instead of, making a record. */
__attribute__((noinline)) static void apply_effect(struct kfdprof_decoder *decoder,
						   unsigned int index,
						   const struct kp_gfx9_token *token,
						   const struct kp_issue *issue)
{
	unsigned int type = bit_field(token->bits, 15, 11);
	struct kp_issue_log *log = &decoder->gfx9.logs[index];
	struct kp_wave *wave = &decoder->waves[index];

	move_to(decoder, token);
	if (type == INST_SET_PC) {
		kp_wave_expect_pc(decoder, wave, wave->count);
	} else if (type == INST_TRAP) {
		enter_trap(decoder, index);
	} else {
		pass_stall_on(log, issue);
		if (inst_kinds[type].memory)
			replay(wave, &log->latest[inst_kinds[type].memory], token->time);
	}
}

/* SIMDs issue in turn. Which one is first is not traced, but an overlap shows a bad guess. */
static inline void check_overlap(struct kp_gfx9 *gfx9, struct kp_wave *wave,
				 const struct kp_issue *issue, uint64_t offset)
{
	struct kfdprof_att_inst *last = kp_wave_last(wave);
	bool issued_since = issue[1].offset < offset;

	if (unlikely(!last)) {
		kp_wave_set_activity(wave, KFDPROF_ATT_EXECUTING, issue->stalled_at ?: issue->time);
	} else if (unlikely(issue->time < kp_end_of(last))) {
		gfx9->issue_phase += !issued_since;
		end_by(last, issue->time);
	}
	if (unlikely(issued_since & (issue[1 + issued_since].offset < offset)))
		gfx9->issue_phase++;
}

static void add_stalled(struct kfdprof_decoder *decoder, struct kp_wave *wave,
			const struct kp_issue *issue, enum kfdprof_att_category category,
			int64_t end)
{
	const struct kfdprof_att_inst *last = kp_wave_last(wave);
	int64_t begin = MAX(issue->stalled_at, last ? kp_end_of(last) : 0);

	kp_wave_append(decoder, wave, category, begin, MAX(end - begin, QUAD),
		       MAX(issue->time - begin, 0));
	show(wave, KFDPROF_ATT_STALLED, MAX(issue->stalled_at, wave->is.timeline_end), issue->time);
}

static inline void apply_inst(struct kfdprof_decoder *decoder, unsigned int index,
			      const struct kp_gfx9_token *token)
{
	const struct inst_kind *kind = &inst_kinds[bit_field(token->bits, 15, 11)];
	uint64_t offset = decoder->window_offset + token->byte;
	struct kp_issue_log *log = &decoder->gfx9.logs[index];
	struct kp_wave *wave = &decoder->waves[index];
	const struct kp_issue *issue;
	uint32_t lag;
	int64_t end;

	while (unlikely(log->head->is_wait) && has_issue(log, offset))
		take_wait(decoder, wave, log, true);
	if (unlikely(!has_issue(log, offset)))
		return;
	issue = log->head++;
	check_overlap(&decoder->gfx9, wave, issue, offset);
	lag = (decoder->gfx9.issue_phase + bit_field(token->bits, 10, 9)) % QUAD + kind->lag;
	end = QUAD + MAX(token->time - lag / QUAD * QUAD, issue->time);
	if (likely(kind->category)) {
		if (likely(!issue->stalled_at))
			kp_wave_append(decoder, wave, kind->category, issue->time,
				       end - issue->time, 0);
		else
			add_stalled(decoder, wave, issue, kind->category, end);
		log->latest[kind->memory] = wave->is.base + wave->count;
	}
	if (unlikely(!kind->is_plain))
		apply_effect(decoder, index, token, issue);
	if (unlikely(log->head->is_wait & has_issue(log, offset)))
		take_wait(decoder, wave, log, false);
}

void kp_gfx9_open(struct kfdprof_decoder *decoder, unsigned int index, struct kfdprof_att_pc entry)
{
	struct kp_place place = { decoder->summary.target_cu, index / KP_GFX9_SLOTS,
				  index % KP_GFX9_SLOTS };
	struct kp_issue_log *log = &decoder->gfx9.logs[index];

	kp_gfx9_drain(decoder, index);
	if (log->tail->stalled_at <= decoder->time)
		log->tail->stalled_at = 0;
	memset(log->latest, 0, sizeof(log->latest));
	kp_wave_open(decoder, &decoder->waves[index], place, decoder->time, entry);
}

/* An instruction token for a slot whose wave is not simply running. */
__attribute__((noinline)) static void apply_stray_inst(struct kfdprof_decoder *decoder,
						       unsigned int index,
						       const struct kp_gfx9_token *token)
{
	move_to(decoder, token);
	if (index == KP_GFX9_WAVES)
		kp_decoder_halt(decoder, KFDPROF_ATT_GARBLED);
	else if (decoder->waves[index].is.mode == KP_WAVE_FREE)
		kp_gfx9_open(decoder, index, (struct kfdprof_att_pc){});
	else if (decoder->waves[index].is.mode == KP_WAVE_RETURNING &&
		 bit_field(token->bits, 15, 11) == INST_SET_PC)
		leave_trap(decoder, index);
}

void kp_gfx9_apply_insts(struct kfdprof_decoder *decoder, const struct kp_gfx9_token *tokens,
			 size_t count)
{
	for (const struct kp_gfx9_token *token = tokens; token < tokens + count; token++) {
		unsigned int index = kp_gfx9_wave_of(token->bits);

		if (likely(index < KP_GFX9_WAVES &&
			   decoder->waves[index].is.mode == KP_WAVE_RUNNING)) {
			apply_inst(decoder, index, token);
			continue;
		}
		apply_stray_inst(decoder, index, token);
		if (decoder->halted)
			return;
	}
}

/* s_endpgm is a message that goes out once the wave's memory accesses are done: a wait for them. */
static void show_endpgm(struct kp_wave *wave, struct kfdprof_att_inst *inst)
{
	if (inst->stall) {
		/* rocprofv3 keeps the span that the stall had, emptied. */
		kp_wave_rewind_timeline(wave, inst->time);
		if (wave->is.has_timeline)
			kp_timeline_push(&wave->timeline, KFDPROF_ATT_STALLED, 0);
	} else {
		int64_t begin = MIN(kp_end_of(inst - 1), inst->time);

		inst->duration = kp_cycles(kp_end_of(inst) - begin);
		inst->time = begin;
	}
	show(wave, inst->stall ? KFDPROF_ATT_STALLED : KFDPROF_ATT_WAITING, inst->time,
	     kp_end_of(inst));
	wave->is.activity = KFDPROF_ATT_IDLE;
}

void kp_gfx9_end(struct kfdprof_decoder *decoder, unsigned int index)
{
	struct kp_wave *wave = &decoder->waves[index];
	struct kfdprof_att_inst *last;

	kp_gfx9_drain(decoder, index);
	last = kp_wave_last(wave);
	if (last && wave->count >= 2 && last->category == KFDPROF_ATT_MESSAGE)
		show_endpgm(wave, last);
	if (last)
		kp_wave_set_activity(wave, 0, decoder->time);
	wave->is.ended = true;
	wave->is.public.end = decoder->time;
	kp_wave_close(decoder, wave);
}
