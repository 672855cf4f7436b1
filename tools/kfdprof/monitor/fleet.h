/* SPDX-License-Identifier: MIT */
/* The worker processes: starting them, hearing from them, and replacing those that end. */
#pragma once

#include <poll.h>

#include "tools/kfdprof/monitor/ledger.h"

enum card_state {
	CARD_DOWN, /* has no process */
	CARD_STARTING,
	CARD_IDLE,
	CARD_SAMPLING,
	CARD_LATE, /* still at a sample that the others have finished */
	CARD_ENDING,
	CARD_KILLED,
};

struct card {
	size_t *gpus;
	size_t gpu_count;
	enum card_state state;
	uint64_t due; /* when its state has lasted too long */
	uint64_t backoff_ns;
	pid_t pid;
	int socket;
};

struct fleet {
	const struct monitor_options *options;
	struct ledger *ledger;
	struct kfdprof *handle;
	struct card *cards;
	size_t card_count;
	size_t *gpus; /* of all cards, end to end */
	struct pollfd *polled;
	struct news *news;
	bool closing;
};

/* Lists the selected GPUs, in the ledger too, and starts nothing yet. */
int fleet_open(struct fleet *fleet, const struct monitor_options *options, struct ledger *ledger,
	       struct kfdprof_error *error);

/* Returns when the workers have exited. */
void fleet_close(struct fleet *fleet);

/* Deals with whatever happens first, up to @deadline. Returns whether @fd became readable. */
bool fleet_wait(struct fleet *fleet, uint64_t deadline, int fd);

/* Has the idle workers take a sample that ends at @deadline. */
void fleet_order_sample(struct fleet *fleet, uint64_t deadline);

bool fleet_has(const struct fleet *fleet, enum card_state state);

/* Whether a worker runs or ever will again. */
bool fleet_has_hope(const struct fleet *fleet);
