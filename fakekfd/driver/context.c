// SPDX-License-Identifier: MIT
/* DRM contexts, after amdgpu_ctx.c, for the stable power state that one of them can own. */
#include <amdgpu_drm.h>

#include "fakekfd/driver/driver.h"

#define MAX_OPENS 256

static const char *const operations[] = { "drm_ctx.alloc",
					  "drm_ctx.free",
					  "drm_ctx.query",
					  "drm_ctx.query2",
					  "drm_ctx.get_pstate",
					  "drm_ctx.set_pstate",
					  NULL };

/*
 * Contexts last until their render node is closed by everyone. Locks on the node itself are the
 * program's business, so each process that has it open keeps a mapping instead, which fork copies.
 */
static struct {
	atomic_uint open_id;
	void *mapping;
} opens[MAX_OPENS];

static int keep_open_alive(uint32_t open_id)
{
	int vacant = -1;

	for (int i = 0; i < MAX_OPENS; i++) {
		if (opens[i].open_id == open_id)
			return 0;
		if (!opens[i].open_id)
			vacant = i;
	}
	if (vacant < 0 || !(opens[vacant].mapping = fk_hold_by_mapping(open_id)))
		return -ENOMEM;
	opens[vacant].open_id = open_id;
	return 0;
}

void fk_render_closed(uint32_t open_id)
{
	for (int i = 0; i < MAX_OPENS; i++) {
		if (opens[i].open_id != open_id)
			continue;
		fk_drop_mapping(opens[i].mapping);
		opens[i].open_id = 0;
		fk_reap();
	}
}

static uint32_t pstate_of(uint32_t level)
{
	return level >= FK_LEVEL_STANDARD ? level - FK_LEVEL_STANDARD + 1
					  : AMDGPU_CTX_STABLE_PSTATE_NONE;
}

static struct fk_card_state *card_of(const struct fk_context *context)
{
	return &fk_run->state.cards[context->card];
}

static uint32_t as_owner(const struct fk_context *context)
{
	return context - fk_run->state.contexts + 1;
}

/* Asking for the state that the card is in does nothing, and so does not make an owner. */
static int set_pstate(const struct fk_context *context, uint32_t pstate)
{
	struct fk_card_state *card = card_of(context);

	if (card->pstate_owner && card->pstate_owner != as_owner(context))
		return -EBUSY;
	if (pstate == pstate_of(card->perf_level))
		return 0;
	if (!card->pstate_owner)
		card->pstate_before = pstate_of(card->perf_level);
	card->perf_level = pstate ? FK_LEVEL_STANDARD + pstate - 1 : FK_LEVEL_AUTO;
	card->pstate_owner = pstate ? as_owner(context) : 0;
	return 0;
}

static void free_context(struct fk_context *context)
{
	struct fk_card_state *card = card_of(context);

	if (card->pstate_owner == as_owner(context)) {
		set_pstate(context, card->pstate_before);
		card->pstate_owner = 0;
	}
	context->open_id = 0;
}

static void reap_context(struct fk_context *context)
{
	if (context->open_id && !fk_still_held(context->open_id))
		free_context(context);
}

void fk_reap_contexts(void)
{
	struct fk_state *state = &fk_run->state;

	for (uint32_t i = 0; i < fk_run->machine.card_count; i++)
		if (state->cards[i].pstate_owner)
			reap_context(&state->contexts[state->cards[i].pstate_owner - 1]);
}

static struct fk_context *find_context(uint32_t open_id, uint32_t id)
{
	struct fk_state *state = &fk_run->state;

	for (uint32_t slot = 0; slot < state->context_slots; slot++)
		if (state->contexts[slot].open_id == open_id && state->contexts[slot].id == id)
			return &state->contexts[slot];
	return NULL;
}

static int allocate(const struct fk_gpu *gpu, uint32_t open_id, uint32_t *id)
{
	struct fk_state *state = &fk_run->state;
	uint32_t resets = fk_card_state(gpu)->resets, slot;

	for (slot = 0; slot < state->context_slots; slot++) {
		reap_context(&state->contexts[slot]);
		if (!state->contexts[slot].open_id)
			break;
	}
	if (slot == FK_MAX_CONTEXTS || keep_open_alive(open_id))
		return -ENOMEM;
	for (*id = 1; find_context(open_id, *id); ++*id)
		continue;
	state->context_slots = MAX(state->context_slots, slot + 1);
	state->contexts[slot] = (struct fk_context){ open_id, *id, gpu->card, resets, resets };
	return 0;
}

static int operate(const struct fk_gpu *gpu, uint32_t open_id, union drm_amdgpu_ctx *args)
{
	struct drm_amdgpu_ctx_in in = args->in;
	struct fk_context *context = find_context(open_id, in.ctx_id);
	uint32_t resets = fk_card_state(gpu)->resets;

	if (in.flags >
	    (in.op == AMDGPU_CTX_OP_SET_STABLE_PSTATE ? AMDGPU_CTX_STABLE_PSTATE_PEAK : 0))
		return -EINVAL;
	if (in.op == AMDGPU_CTX_OP_ALLOC_CTX)
		return allocate(gpu, open_id, &args->out.alloc.ctx_id);
	if (!context)
		return -EINVAL;
	switch (in.op) {
	case AMDGPU_CTX_OP_FREE_CTX:
		free_context(context);
		return 0;
	case AMDGPU_CTX_OP_QUERY_STATE:
		memset(&args->out, 0, sizeof(args->out));
		if (context->resets_at_query != resets)
			args->out.state.reset_status = AMDGPU_CTX_UNKNOWN_RESET;
		context->resets_at_query = resets;
		return 0;
	case AMDGPU_CTX_OP_QUERY_STATE2:
		memset(&args->out, 0, sizeof(args->out));
		if (context->resets_at_start != resets)
			args->out.state.flags = AMDGPU_CTX_QUERY2_FLAGS_RESET;
		return 0;
	case AMDGPU_CTX_OP_GET_STABLE_PSTATE:
		args->out.pstate.flags = pstate_of(fk_card_state(gpu)->perf_level);
		return 0;
	case AMDGPU_CTX_OP_SET_STABLE_PSTATE:
		return set_pstate(context, in.flags);
	}
	return -EINVAL;
}

static void decode(struct fk_call *call)
{
	const struct drm_amdgpu_ctx_in *in = call->args;

	fk_name_operation(call, operations, in->op - 1);
	fk_describe(call, "minor=%u ctx_id=%u flags=%u",
		    fk_render_gpu(call->fd, NULL)->render_minor, in->ctx_id, in->flags);
}

static int handle(struct fk_call *call)
{
	uint32_t open_id;
	const struct fk_gpu *gpu = fk_render_gpu(call->fd, &open_id);
	int err;

	fk_lock();
	err = operate(gpu, open_id, call->args);
	fk_unlock();
	return err;
}

const struct fk_ioctl fk_drm_context_ioctl = {
	.name = "drm_ctx",
	.request = DRM_IOCTL_AMDGPU_CTX,
	.handle = handle,
	.operations = operations,
	.decode = decode,
};
