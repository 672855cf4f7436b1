// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/collect/packing.h"
#include "tests/support/test.h"

#define MAX_NEEDS 64
#define MAX_DEMANDS 400

struct problem {
	struct kp_packing packing;
	uint8_t block_of_need[MAX_NEEDS];
	uint64_t sets[MAX_DEMANDS]; /* each demand's needs */
	struct kp_demand demands[MAX_DEMANDS];
	uint32_t needs[MAX_DEMANDS][MAX_NEEDS];
};

static bool fits(const struct problem *problem, uint64_t set)
{
	uint32_t used[KP_MAX_BLOCKS] = {};

	for_each_set_bit(need, set) {
		uint8_t block = problem->block_of_need[need];

		if (++used[block] > problem->packing.capacity[block])
			return false;
	}
	return true;
}

static void add_demand(struct problem *problem, uint64_t set)
{
	uint32_t index = problem->packing.demand_count++;
	struct kp_demand *demand = &problem->demands[index];

	problem->sets[index] = set;
	demand->needs = problem->needs[index];
	for_each_set_bit(need, set)
		problem->needs[index][demand->need_count++] = need;
}

static struct problem *new_problem(uint32_t needs)
{
	static struct problem problem;

	problem = (struct problem){ .packing = { .block_of_need = problem.block_of_need,
						 .need_count = needs,
						 .demands = problem.demands } };
	return &problem;
}

static struct problem *random_problem(uint64_t *seed, uint32_t needs, uint32_t demands)
{
	struct problem *problem = new_problem(needs);
	uint32_t blocks = 1 + random_below(seed, 3);
	uint64_t unused = low_bits(needs);

	for (uint32_t i = 0; i < blocks; i++)
		problem->packing.capacity[i] = 2 + random_below(seed, 4);
	for (uint32_t i = 0; i < needs; i++)
		problem->block_of_need[i] = random_below(seed, blocks);
	while (problem->packing.demand_count < demands) {
		uint64_t set = 0;

		for (uint64_t size = random_below(seed, 6); size; size--)
			set |= BIT(random_below(seed, needs));
		if (fits(problem, set)) {
			add_demand(problem, set);
			unused &= ~set;
		}
	}
	for_each_set_bit(need, unused)
		add_demand(problem, BIT(need));
	return problem;
}

static int pack_and_check(struct problem *problem)
{
	uint64_t in_pass[MAX_DEMANDS] = {};
	int count = kp_pack(&problem->packing), seen = 0;

	for (uint32_t i = 0; i < problem->packing.demand_count; i++) {
		int pass = (int)problem->demands[i].pass;

		assert_in_range(pass, 0, seen);
		seen = MAX(seen, pass + 1);
		in_pass[pass] |= problem->sets[i];
		assert_true(fits(problem, in_pass[pass]));
	}
	assert_int_equal(count, seen);
	return count;
}

/* Tries every way to put the demands from @next on into @limit passes. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool can_pack(const struct problem *problem, uint64_t *passes, int limit, uint32_t next)
{
	if (next == problem->packing.demand_count)
		return true;
	for (int i = 0; i < limit; i++) {
		uint64_t before = passes[i];

		passes[i] |= problem->sets[next];
		if (fits(problem, passes[i]) && can_pack(problem, passes, limit, next + 1))
			return true;
		passes[i] = before;
		if (!before)
			break;
	}
	return false;
}

TEST(no_fewer_passes_would_do)
{
	uint64_t seed = 1;

	for (int round = 0; round < 1500; round++) {
		struct problem *problem = random_problem(&seed, 4 + random_below(&seed, 8),
							 1 + random_below(&seed, 9));
		uint64_t passes[MAX_DEMANDS] = {};

		assert_false(can_pack(problem, passes, pack_and_check(problem) - 1, 0));
	}
}

/* Taken largest first, sizes of 4, 4, 3, 3, 2 and 2 need three passes of 9. */
TEST(beats_first_fit)
{
	static const uint64_t sets[] = { 0xf, 0xf0, 0x700, 0x3800, 0xc000, 0x30000 };
	struct problem *problem = new_problem(18);

	problem->packing.capacity[0] = 9;
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		add_demand(problem, sets[i]);
	assert_int_equal(pack_and_check(problem), 2);
}

TEST(a_tangle_too_large_to_search_still_gets_an_answer)
{
	uint64_t seed = 2;

	assert_in_range(pack_and_check(random_problem(&seed, MAX_NEEDS, 300)), 2, 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_fewer_passes_would_do),
		cmocka_unit_test(beats_first_fit),
		cmocka_unit_test(a_tangle_too_large_to_search_still_gets_an_answer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
