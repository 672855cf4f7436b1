// SPDX-License-Identifier: MIT
/*
 * A depth-first search, repeated with one pass fewer each time that it succeeds. Only demands with
 * several needs are searched: while no block has more duplicates than spare counters, the others
 * are sure to fit afterwards.
 */
#include "libkfdprof/counters/collect/packing.h"

#include "common/util.h"

#define UNPLACED UINT32_MAX
#define NO_FIT UINT32_MAX

/* In tests of a demand against a pass. It doubles at each fresh start. */
#define FIRST_ALLOWANCE 100000
#define LAST_ALLOWANCE 2000000

struct pass {
	uint8_t used[KP_MAX_BLOCKS];
	uint16_t *users; /* of each need */
};

struct search {
	const struct kp_packing *packing;
	struct pass *passes;
	uint32_t limit;			  /* passes allowed */
	uint32_t open;			  /* passes in use */
	uint32_t *pass_of;		  /* each demand */
	uint32_t *dead_ends;		  /* of each demand: how often it had nowhere to go */
	uint32_t *copies;		  /* of each need: how many passes have it */
	uint32_t distinct[KP_MAX_BLOCKS]; /* needs */
	uint32_t spare[KP_MAX_BLOCKS];	  /* counters that duplicates may still take */
	long allowance;
};

/* The duplicates that placing @demand in @pass would make, weighed above all new counters. */
static uint32_t cost(struct search *search, const struct kp_demand *demand, const struct pass *pass)
{
	const struct kp_packing *packing = search->packing;
	uint8_t added[KP_MAX_BLOCKS] = {}, duplicated[KP_MAX_BLOCKS] = {};
	uint32_t total = 0;

	search->allowance--;
	for (uint32_t i = 0; i < demand->need_count; i++) {
		uint32_t need = demand->needs[i], block = packing->block_of_need[need];

		if (pass->users[need])
			continue;
		duplicated[block] += search->copies[need] > 0;
		if (pass->used[block] + ++added[block] > packing->capacity[block] ||
		    duplicated[block] > search->spare[block])
			return NO_FIT;
		total += search->copies[need] ? 257 : 1;
	}
	return total;
}

static void place(struct search *search, uint32_t index, uint32_t number)
{
	const struct kp_demand *demand = &search->packing->demands[index];
	struct pass *pass = &search->passes[number];

	for (uint32_t i = 0; i < demand->need_count; i++) {
		uint32_t need = demand->needs[i], block = search->packing->block_of_need[need];

		if (pass->users[need]++)
			continue;
		pass->used[block]++;
		search->spare[block] -= search->copies[need]++ > 0;
	}
	search->pass_of[index] = number;
	search->open = MAX(search->open, number + 1);
}

static void unplace(struct search *search, uint32_t index)
{
	const struct kp_demand *demand = &search->packing->demands[index];
	struct pass *pass = &search->passes[search->pass_of[index]];

	for (uint32_t i = 0; i < demand->need_count; i++) {
		uint32_t need = demand->needs[i], block = search->packing->block_of_need[need];

		if (--pass->users[need])
			continue;
		pass->used[block]--;
		search->spare[block] += --search->copies[need] > 0;
	}
	search->pass_of[index] = UNPLACED;
}

/* Empty passes are all alike, so only the first is worth trying. */
static uint32_t passes_to_try(const struct search *search)
{
	return MIN(search->open + 1, search->limit);
}

/* A pass for a demand: ordering these tries the cheapest first. */
#define OPTION(price, pass) ((uint64_t)(price) << 32 | (pass))
#define NO_OPTION OPTION(NO_FIT, 0)

static uint64_t cheapest_from(struct search *search, uint32_t index, uint64_t least)
{
	uint64_t best = NO_OPTION;

	for (uint32_t pass = 0; pass < passes_to_try(search); pass++) {
		uint64_t option = OPTION(
			cost(search, &search->packing->demands[index], &search->passes[pass]),
			pass);

		if (option >= least && option < best)
			best = option;
	}
	return best;
}

/* How many passes are worth trying for a demand: just one, if it can go somewhere for free. */
static uint32_t count_options(struct search *search, const struct kp_demand *demand)
{
	uint32_t options = 0;

	for (uint32_t pass = 0; pass < passes_to_try(search); pass++) {
		uint32_t price = cost(search, demand, &search->passes[pass]);

		if (!price)
			return 1;
		options += price != NO_FIT;
	}
	return options;
}

/* The unplaced demand that is largest and has failed most for its options, or UNPLACED. */
static uint32_t most_constrained(struct search *search)
{
	const struct kp_packing *packing = search->packing;
	uint32_t best = UNPLACED;
	double best_urgency = 0;

	for (uint32_t i = 0; i < packing->demand_count; i++) {
		uint32_t size = packing->demands[i].need_count, options;
		double urgency;

		if (size < 2 || search->pass_of[i] != UNPLACED)
			continue;
		options = count_options(search, &packing->demands[i]);
		search->dead_ends[i] += !options;
		if (!options || search->allowance < 0)
			return i;
		urgency = (double)(size + search->dead_ends[i]) / options;
		if (urgency > best_urgency) {
			best = i;
			best_urgency = urgency;
		}
	}
	return best;
}

/* Once the allowance is spent, it takes demands as they come and never turns back. */
static bool place_large_demands(struct search *search) // NOLINT(misc-no-recursion)
{
	uint32_t index = most_constrained(search), open = search->open;

	if (index == UNPLACED)
		return true;
	for (uint64_t option = cheapest_from(search, index, 0); option != NO_OPTION;
	     option = cheapest_from(search, index, option + 1)) {
		place(search, index, (uint32_t)option);
		if (place_large_demands(search))
			return true;
		unplace(search, index);
		search->open = open;
		if (option < OPTION(1, 0) || search->allowance < 0)
			break;
	}
	return false;
}

/* A fresh start puts first the demands that the last one stuck at. */
static bool search_with_restarts(struct search *search)
{
	for (long allowance = FIRST_ALLOWANCE; allowance <= LAST_ALLOWANCE; allowance *= 2) {
		search->allowance = allowance;
		if (place_large_demands(search))
			return true;
		if (search->allowance >= 0)
			break; /* it has tried everything */
	}
	return false;
}

static void place_small_demands(struct search *search)
{
	for (uint32_t i = 0; i < search->packing->demand_count; i++)
		if (search->pass_of[i] == UNPLACED)
			place(search, i, (uint32_t)cheapest_from(search, i, 0));
}

/* Takes a solution in @limit passes or fewer out of the search, and leaves that empty. */
static bool solve(struct search *search, uint32_t limit)
{
	const struct kp_packing *packing = search->packing;

	for (size_t block = 0; block < KP_MAX_BLOCKS; block++) {
		if (search->distinct[block] > limit * packing->capacity[block])
			return false;
		search->spare[block] = limit * packing->capacity[block] - search->distinct[block];
	}
	search->limit = limit;
	search->open = 0;
	if (!search_with_restarts(search))
		return false;
	place_small_demands(search);
	for (uint32_t i = 0; i < packing->demand_count; i++) {
		packing->demands[i].pass = search->pass_of[i];
		unplace(search, i);
	}
	return true;
}

static uint32_t renumber(struct kp_packing *packing, uint32_t *number_of)
{
	uint32_t count = 0;

	memset(number_of, 0xff, packing->demand_count * sizeof(*number_of));
	for (uint32_t i = 0; i < packing->demand_count; i++) {
		uint32_t *pass = &packing->demands[i].pass;

		if (number_of[*pass] == UNPLACED)
			number_of[*pass] = count++;
		*pass = number_of[*pass];
	}
	return count;
}

int kp_pack(struct kp_packing *packing)
{
	uint32_t most = packing->demand_count, needs = packing->need_count + 1;
	auto_free struct pass *passes = calloc(most, sizeof(*passes));
	auto_free uint16_t *users = calloc((size_t)most * needs, sizeof(*users));
	auto_free uint32_t *pass_of = calloc(most, sizeof(*pass_of));
	auto_free uint32_t *dead_ends = calloc(most, sizeof(*dead_ends));
	auto_free uint32_t *copies = calloc(needs, sizeof(*copies));
	struct search search = {
		.packing = packing,
		.passes = passes,
		.pass_of = pass_of,
		.dead_ends = dead_ends,
		.copies = copies,
	};

	if (!passes || !users || !pass_of || !dead_ends || !copies)
		return -ENOMEM;
	for (uint32_t i = 0; i < most; i++) {
		passes[i].users = users + (size_t)i * needs;
		pass_of[i] = UNPLACED;
	}
	for (uint32_t need = 0; need < packing->need_count; need++)
		search.distinct[packing->block_of_need[need]]++;
	/* A pass for each demand always succeeds. */
	for (uint32_t limit = most; limit && solve(&search, limit);)
		limit = search.open - 1;
	return (int)renumber(packing, pass_of);
}
