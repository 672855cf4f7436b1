/* SPDX-License-Identifier: MIT */
/* From a running dispatch to the 64-byte records that ROCr's trap handler would write. */
#pragma once

#include <kfdprof/fakekfd_hw.h>

#include "fakekfd/hw/code.h"

struct fk_record {
	uint64_t pc;
	uint64_t exec;
	uint32_t workgroup[3];
	uint32_t wave_and_chiplet;
	uint32_t hw_id;
	uint32_t snapshot[3];
	uint64_t timestamp;
	uint64_t correlation;
};
_Static_assert(sizeof(struct fk_record) == 64, "the trap handler's record");

/* An instruction that a sample may fall on, and what its wave is then doing. */
struct fk_hot_spot {
	uint64_t bound; /* the weights so far, this one included */
	uint32_t offset;
	uint8_t op; /* enum fk_op */
};

/* One allocation. */
struct fk_hot_spots {
	uint64_t stall_bounds[FAKEKFD_STALL_COUNT]; /* all zero unless stalls are weighted */
	size_t count;
	struct fk_hot_spot spots[];
};

/* Never empty. The caller frees it. */
struct fk_hot_spots *fk_hot_spots_create(const struct fk_dispatch *dispatch);
const struct fk_hot_spot *fk_pick_spot(const struct fk_hot_spots *spots, uint32_t random);
enum fakekfd_stall fk_pick_stall(const struct fk_hot_spots *spots, enum fk_op op, uint32_t random);

/* One moment at which every CU with a wave is sampled. */
struct fk_tick {
	const struct fk_dispatch *dispatch;
	const struct fk_hot_spots *spots;
	enum fk_generation generation;
	bool stochastic;
	uint64_t cycle, cycles; /* how far into the dispatch, and its length */
};

/* Writes the records of @count CUs of the dispatch from @first. Returns how many are invalid. */
unsigned int fk_write_records(struct fk_record *records, const struct fk_tick *tick,
			      unsigned int first, unsigned int count, uint64_t *seed);

/* Scales a random word to below @limit. */
static inline uint64_t fk_below(uint32_t random, uint64_t limit)
{
	return (unsigned __int128)random * limit >> 32;
}
