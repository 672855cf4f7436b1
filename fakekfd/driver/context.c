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

/* Asking for the state that the card is in does nothing, and so does not make an owner. */
static int set_pstate(struct fk_card_state *card, uint32_t id, uint32_t pstate)
{
	if (card->pstate_owner && card->pstate_owner != id)
		return -EBUSY;
	if (pstate != pstate_of(card->perf_level)) {
		card->perf_level = pstate ? FK_LEVEL_STANDARD + pstate - 1 : FK_LEVEL_AUTO;
		card->pstate_owner = pstate ? id : 0;
	}
	return 0;
}

static void free_context(uint32_t id)
{
	struct fk_context *context = &fk_run->state.contexts[id - 1];
	struct fk_card_state *card = &fk_run->state.cards[context->card];

	if (card->pstate_owner == id) {
		set_pstate(card, id, pstate_of(context->level_before));
		card->pstate_owner = 0;
	}
	context->open_id = 0;
}

static void reap_context(uint32_t id)
{
	uint32_t open_id = fk_run->state.contexts[id - 1].open_id;

	if (open_id && !fk_still_held(open_id))
		free_context(id);
}

void fk_reap_contexts(void)
{
	for (uint32_t i = 0; i < fk_run->machine.card_count; i++)
		if (fk_run->state.cards[i].pstate_owner)
			reap_context(fk_run->state.cards[i].pstate_owner);
}

static int allocate(const struct fk_gpu *gpu, uint32_t open_id, uint32_t *id)
{
	struct fk_state *state = &fk_run->state;
	uint32_t owner = fk_card_state(gpu)->pstate_owner, slot;

	for (slot = 0; slot < state->context_slots; slot++) {
		reap_context(slot + 1);
		if (!state->contexts[slot].open_id)
			break;
	}
	if (slot == FK_MAX_CONTEXTS || keep_open_alive(open_id))
		return -ENOMEM;
	state->context_slots = MAX(state->context_slots, slot + 1);
	state->contexts[slot] = (struct fk_context){
		.open_id = open_id,
		.card = gpu->card,
		.level_before = owner ? state->contexts[owner - 1].level_before
				      : fk_card_state(gpu)->perf_level,
	};
	*id = slot + 1;
	return 0;
}

static int operate(const struct fk_gpu *gpu, uint32_t open_id, union drm_amdgpu_ctx *args)
{
	struct drm_amdgpu_ctx_in in = args->in;

	if (in.flags >
	    (in.op == AMDGPU_CTX_OP_SET_STABLE_PSTATE ? AMDGPU_CTX_STABLE_PSTATE_PEAK : 0))
		return -EINVAL;
	if (in.op == AMDGPU_CTX_OP_ALLOC_CTX)
		return allocate(gpu, open_id, &args->out.alloc.ctx_id);
	if (in.ctx_id - 1 >= fk_run->state.context_slots ||
	    fk_run->state.contexts[in.ctx_id - 1].open_id != open_id)
		return -EINVAL;
	switch (in.op) {
	case AMDGPU_CTX_OP_FREE_CTX:
		free_context(in.ctx_id);
		return 0;
	case AMDGPU_CTX_OP_QUERY_STATE:
	case AMDGPU_CTX_OP_QUERY_STATE2:
		memset(&args->out, 0, sizeof(args->out));
		return 0;
	case AMDGPU_CTX_OP_GET_STABLE_PSTATE:
		args->out.pstate.flags = pstate_of(fk_card_state(gpu)->perf_level);
		return 0;
	case AMDGPU_CTX_OP_SET_STABLE_PSTATE:
		return set_pstate(fk_card_state(gpu), in.ctx_id, in.flags);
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
