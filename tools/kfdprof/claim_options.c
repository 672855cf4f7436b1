// SPDX-License-Identifier: MIT
#include "tools/kfdprof/claim_options.h"

#include "tools/kfdprof/launch.h"
#include "tools/shared/options.h"

enum {
	OPTION_WAIT = 0x2000,
	OPTION_LEAVE_POWER,
};

static const struct argp_option options[] = {
	{ "wait", OPTION_WAIT, "MS", 0, "Wait this long for another collector (default: 10000)",
	  0 },
	{ "leave-power", OPTION_LEAVE_POWER, NULL, 0,
	  "Do not take stable clocks, though gfx11 and later then give little or nothing", 0 },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct claim_options *claim = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		claim->flags |= KFDPROF_CLAIM_STABLE_POWER;
		return 0;
	case OPTION_WAIT:
		claim->wait_ms = option_number(state, "--wait", arg, 0, MAX_WAIT_MS);
		claim->flags &= ~KFDPROF_CLAIM_NO_WAIT;
		claim->flags |= claim->wait_ms ? 0 : KFDPROF_CLAIM_NO_WAIT;
		return 0;
	case OPTION_LEAVE_POWER:
		claim->flags &= ~KFDPROF_CLAIM_STABLE_POWER;
		return 0;
	case ARGP_KEY_SUCCESS:
		launch_set_number("CLAIM_FLAGS", claim->flags);
		launch_set_number("WAIT_MS", claim->wait_ms);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp claim_argp = { .options = options, .parser = parse_option };
