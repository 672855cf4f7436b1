/* SPDX-License-Identifier: MIT */
/* Kernel dispatches. Nothing is executed: waves are placed on CUs, and time passes. */
#pragma once

#include "fakekfd/gpu/aql.h"

/* Starts the dispatch, or sees how it is getting on. */
enum fk_step fk_dispatch_step(struct fk_queue *queue, const struct aql_dispatch *packet,
			      bool extended);

/* Ends the dispatch that is running, if there is one, without completing it. */
void fk_dispatch_abandon(struct fk_queue *queue, bool forked);

/*
 * Gives the queue's dispatch a grid, and deals its waves to the CUs that the queue may use. There
 * may be none of those, in which case it returns false.
 */
bool fk_place_waves(struct fk_queue *queue, const uint32_t grid[3], const uint32_t group_size[3],
		    unsigned int wave_size);
