// SPDX-License-Identifier: MIT
#include "libkfdprof/att/decode/waits.h"

#include "common/util.h"

/* Hardware counters stop at 63, so what is dropped beyond this finished long ago. */
#define MAX_OUTSTANDING 4096

/* The order of rocprofv3's lists, which decides where a flat instruction is listed. */
static const uint8_t gfx9_order[] = { KFDPROF_WAIT_DS, KFDPROF_WAIT_LOAD, KFDPROF_WAIT_EXPORT };
static const uint8_t later_order[] = {
	KFDPROF_WAIT_BVH,   KFDPROF_WAIT_EXPORT, KFDPROF_WAIT_SAMPLE, KFDPROF_WAIT_KM,
	KFDPROF_WAIT_STORE, KFDPROF_WAIT_LOAD,	 KFDPROF_WAIT_DS,     KFDPROF_WAIT_TENSOR,
	KFDPROF_WAIT_ASYNC, KFDPROF_WAIT_XNACK,
};

void kp_waits_reset(struct kp_waits *waits)
{
	for (size_t i = 0; i < ARRAY_SIZE(waits->outstanding); i++)
		waits->outstanding[i].count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(waits->flat); i++)
		waits->flat[i].count = 0;
	waits->unordered = 0;
}

void kp_waits_free(struct kp_waits *waits)
{
	for (size_t i = 0; i < ARRAY_SIZE(waits->outstanding); i++)
		free(waits->outstanding[i].steps);
	for (size_t i = 0; i < ARRAY_SIZE(waits->flat); i++)
		free(waits->flat[i].steps);
	free(waits->released.steps);
}

static void drop_oldest(struct kp_steps *list, size_t count)
{
	list->count -= count;
	if (count)
		memmove(list->steps, list->steps + count, list->count * sizeof(*list->steps));
}

static int add(struct kp_steps *list, struct kfdprof_att_step step)
{
	if (list->count == MAX_OUTSTANDING)
		drop_oldest(list, MAX_OUTSTANDING / 2);
	if (array_reserve(list->steps, list->capacity, list->count + 1))
		return -ENOMEM;
	list->steps[list->count++] = step;
	return 0;
}

static int raise_counters(struct kp_waits *waits, struct kfdprof_att_step step)
{
	const struct kfdprof_insn *insn = &step.site->insn;
	uint16_t counters = insn->raises;
	int err = 0;

	if (insn->flags & KFDPROF_INSN_UNORDERED)
		waits->unordered |= counters;
	if (insn->kind == KFDPROF_INSN_FLAT && counters & BIT(KFDPROF_WAIT_DS)) {
		err = add(&waits->flat[!!(counters & BIT(KFDPROF_WAIT_STORE))], step);
		counters &= BIT(KFDPROF_WAIT_XNACK);
	}
	for_each_set_bit(counter, counters) {
		err = err ?: add(&waits->outstanding[counter], step);
		if (insn->flags & KFDPROF_INSN_COUNTS_TWICE)
			err = err ?: add(&waits->outstanding[counter], step);
	}
	return err;
}

/* Moves all but the newest @keep of @list to the released ones. */
static int release(struct kp_waits *waits, struct kp_steps *list, size_t keep)
{
	struct kp_steps *released = &waits->released;
	size_t count = list->count - keep;

	if (list->count <= keep)
		return 0;
	if (array_reserve(released->steps, released->capacity, released->count + count))
		return -ENOMEM;
	memcpy(released->steps + released->count, list->steps, count * sizeof(*list->steps));
	released->count += count;
	drop_oldest(list, count);
	return 0;
}

/* An instruction that has finished has had its address translated, and so have earlier ones. */
static void retire_translations(struct kp_waits *waits)
{
	struct kp_steps *pending = &waits->outstanding[KFDPROF_WAIT_XNACK];
	size_t done = 0;

	for (size_t i = 0; i < waits->released.count && done < pending->count; i++) {
		const struct kfdprof_att_step *step = &waits->released.steps[i];

		while (done < pending->count && pending->steps[done].index <= step->index &&
		       step->site->insn.raises & BIT(KFDPROF_WAIT_XNACK))
			done++;
	}
	drop_oldest(pending, done);
	if (!pending->count)
		waits->unordered &= ~BIT(KFDPROF_WAIT_XNACK);
}

static int wait_on(struct kp_waits *waits, enum kfdprof_wait_counter counter, unsigned int limit)
{
	int err = 0;

	waits->released.count = 0;
	if (!limit)
		waits->unordered &= ~BIT(counter);
	if (waits->unordered & BIT(counter))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(waits->flat); i++)
		if (counter == i || counter == KFDPROF_WAIT_DS)
			err = err ?: release(waits, &waits->flat[i], 0);
	err = err ?: release(waits, &waits->outstanding[counter], limit);
	retire_translations(waits);
	return err;
}

static int report_wait(struct kp_waits *waits, const struct kfdprof_decoder_opts *opts,
		       struct kfdprof_att_wave *wave, const struct kfdprof_att_inst *inst,
		       uint64_t index)
{
	const struct kfdprof_insn *insn = &inst->site->insn;
	bool gfx9 = kfdprof_code_info(inst->site->pc.code)->target < 100000;
	const uint8_t *order = gfx9 ? gfx9_order : later_order;
	size_t counters = gfx9 ? ARRAY_SIZE(gfx9_order) : ARRAY_SIZE(later_order);
	int err = 0;

	for (size_t i = 0; i < counters && !err; i++) {
		struct kfdprof_att_wait wait = { .inst = inst,
						 .index = index,
						 .counter = order[i] };

		if (!(insn->waits & BIT(wait.counter)))
			continue;
		err = wait_on(waits, wait.counter, insn->wait[wait.counter]);
		wait.released = waits->released.steps;
		wait.released_count = waits->released.count;
		if (!err && wait.released_count)
			err = opts->wait(opts->user, wave, &wait);
	}
	return err;
}

int kp_waits_follow(struct kp_waits *waits, const struct kfdprof_decoder_opts *opts,
		    struct kfdprof_att_wave *wave, const struct kfdprof_att_inst *insts,
		    size_t count)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		struct kfdprof_att_step step = { insts[i].site, wave->insts + i };

		if (!step.site)
			continue;
		if (step.site->insn.raises)
			err = raise_counters(waits, step);
		else if (step.site->insn.waits)
			err = report_wait(waits, opts, wave, &insts[i], step.index);
	}
	return err;
}
