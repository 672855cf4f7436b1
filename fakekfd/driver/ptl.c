// SPDX-License-Identifier: MIT
/* The Peak Tops Limiter: one flag per process and node, counted per card, and a sysfs bit. */
#include "fakekfd/driver/driver.h"

static bool should_run(uint32_t index)
{
	const struct fk_card *card = &fk_run->machine.cards[index];
	const struct fk_card_state *state = &fk_run->state.cards[index];

	return fk_has_ptl(&fk_run->machine, card) && card->ptl != FK_PTL_NEVER &&
	       !state->ptl_holds && (!state->ptl_off_by_sysfs || card->virtual_function);
}

void fk_boot_ptl(uint32_t card)
{
	struct fk_card_state *state = &fk_run->state.cards[card];

	state->ptl_off_by_sysfs = fk_run->machine.cards[card].ptl != FK_PTL_ON;
	state->ptl_running = !state->ptl_off_by_sysfs && should_run(card);
	strcpy(state->ptl_format, "VECTOR,F8");
}

int fk_switch_ptl(uint32_t card)
{
	struct fk_card_state *state = &fk_run->state.cards[card];
	bool run = should_run(card);
	struct fk_call call;
	int err;

	if (run == state->ptl_running)
		return 0;
	fk_begin_call(&call, FK_PTL_FIRMWARE_CALL, -1);
	fk_describe(&call, "card=%u enable=%d", card, run);
	err = fk_injected_error(call.name);
	if (!err) {
		state->ptl_running = run;
		state->ptl_transitions++;
	}
	fk_log_call(&call, 0, err);
	return err;
}

int fk_hold_ptl(struct fk_process *process, const struct fk_gpu *gpu, bool hold)
{
	struct fk_card_state *state = fk_card_state(gpu);
	bool *flag = &process->gpus[gpu->index].holds_ptl;
	uint32_t before = state->ptl_holds;
	int err;

	if (*flag == hold)
		return 0;
	state->ptl_holds = hold ? before + 1 : before - (before > 0);
	err = fk_switch_ptl(gpu->card);
	if (err)
		state->ptl_holds = before;
	else
		*flag = hold;
	return err;
}
