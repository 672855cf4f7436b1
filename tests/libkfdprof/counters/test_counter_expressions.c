// SPDX-License-Identifier: MIT
#include <kfdprof/claim.h>
#include <kfdprof/counter_plan.h>

#include "libkfdprof/counters/expr/compile.h"
#include "tests/libkfdprof/counters/definitions.h"

#define XCC BIT(KFDPROF_DIM_XCC)
#define SE BIT(KFDPROF_DIM_SE)
#define AT(xcc, se)                                                        \
	{                                                                  \
		{                                                          \
			[KFDPROF_DIM_XCC] = (xcc), [KFDPROF_DIM_SE] = (se) \
		}                                                          \
	}

/* Two XCCs of three SEs, one of which is harvested. SPI lists them in another order. */
static const struct kfdprof_coords xccs[] = { AT(0, 0), AT(1, 0) };
static const struct kfdprof_coords engines[] = { AT(0, 0), AT(0, 1), AT(0, 2), AT(1, 0), AT(1, 2) };
static const struct kfdprof_coords shuffled[] = { AT(1, 2), AT(0, 0), AT(1, 0), AT(0, 2),
						  AT(0, 1) };
static const struct kfdprof_coords doubled[] = { AT(0, 1), AT(1, 0), AT(0, 1) };

static const struct block {
	const char *name;
	struct kfdprof_shape shape;
	uint64_t readings[5];
} blocks[] = {
	{ "GRBM", { XCC, 2, xccs, 0 }, { 10, 40 } },
	{ "SQ", { XCC | SE, 5, engines, 0 }, { 1, 2, 3, 4, 6 } },
	{ "SPI", { XCC | SE, 5, shuffled, 0 }, { 600, 100, 400, 300, 200 } },
	{ "TCC", { .count = 5 }, { UINT64_MAX, BIT(63), 0, BIT(63), 0 } },
	{ "TA", { .count = 2000 }, { 1, 2, 3, 4, 5 } },
	{ "TD", { XCC | SE, 3, doubled, 0 }, {} },
	{ "TCP", { XCC, 5, engines, 0 }, {} },
	{ "TCA", { .count = 20000 }, {} },
	{ "CPC", {}, {} },
	{ "CPF", { .count = 5, .padding = 2 }, { 3, 0, 6, 9, 0 } },
	{ "GL2C", { .count = 5, .padding = KFDPROF_PADDING_UNKNOWN }, { 5, 0, 6, 9, 0 } },
};

static struct kfdprof_defs *defs;
static struct kfdprof_plan *plan;
static struct kfdprof_error error;
static double values[1 << 16];

static const struct block *block_of(const struct kfdprof_event *event)
{
	const struct block *block = blocks;

	while (strcmp(block->name, event->block) != 0)
		block++;
	return block;
}

static int shape_of(void *context unused_arg, const struct kfdprof_event *event,
		    struct kfdprof_shape *shape, struct kfdprof_error *why unused_arg)
{
	*shape = block_of(event)->shape;
	return 0;
}

static int property_of(void *context unused_arg, const char *name, uint64_t *value)
{
	*value = 1216;
	return strcmp(name, "simd_count") ? -ENOENT : 0;
}

static int compile_names(const char *const *names, size_t count)
{
	struct kfdprof_plan_opts opts = { sizeof(opts), GFX942,	     names, count,
					  shape_of,	property_of, NULL };

	kfdprof_plan_destroy(plan);
	plan = NULL;
	return kfdprof_plan_create(defs, &opts, &plan, &error);
}

static int compile(const char *expression)
{
	return load_text(defs, text_of(YAML_TOP "%s", yaml_counter("X", expression)), &error)
		       ?: compile_names((const char *[]){ "X" }, 1);
}

static const struct kfdprof_plan_output *evaluate(const char *expression)
{
	static uint64_t raw[4096];
	const struct kfdprof_plan_input *input;

	assert_ok(compile(expression), error);
	assert_true(kfdprof_plan_info(plan)->value_count <= ARRAY_SIZE(values));
	for (size_t i = 0; (input = kfdprof_plan_input(plan, i)); i++)
		for (size_t k = 0; k < input->shape.count; k++)
			raw[input->offset + k] = block_of(&input->event)->readings[k % 5];
	kfdprof_plan_evaluate(plan, raw, values);
	return kfdprof_plan_output(plan, 0);
}

static void check(const char *expression, const double *expected, size_t count)
{
	const struct kfdprof_plan_output *output = evaluate(expression);

	assert_int_equal(output->shape.count, count);
	for (size_t i = 0; i < count; i++)
		if (values[output->offset + i] != expected[i])
			fail_msg("%.200s: value %zu is %.17g, not %.17g", expression, i,
				 values[output->offset + i], expected[i]);
}

#define assert_values(expression, ...) \
	check(expression, (double[]){ __VA_ARGS__ }, ARRAY_SIZE(((double[]){ __VA_ARGS__ })))

static int set_up(void **state unused_arg)
{
	defs = built_in_defs();
	return load_text(defs,
			 text_of(YAML_TOP "%s%s%s%s", yaml_counter("G", "GRBM_COUNT"),
				 yaml_counter("S", "SQ_WAVES"), yaml_counter("P", "SPI_CSN_WAVE"),
				 yaml_counter("PerXcc", "reduce(S,sum,[DIMENSION_SHADER_ENGINE])")),
			 NULL);
}

static int tear_down(void **state unused_arg)
{
	kfdprof_plan_destroy(plan);
	kfdprof_defs_destroy(defs);
	return 0;
}

static bool is_marked(const char *expression)
{
	assert_ok(compile(expression), error);
	return kfdprof_plan_info(plan)->caveats & KFDPROF_CAVEAT_HARVESTING_UNKNOWN;
}

TEST(padding_is_left_out_of_a_mean_or_marks_it)
{
	assert_ok(load_text(defs,
			    YAML_TOP "  - {name: L2, definitions: [{architectures: [gfx942], "
				     "block: GL2C, event: 1}]}\n",
			    &error),
		  error);
	assert_values("reduce(CPF_CPF_STAT_BUSY, avr)", 6);
	assert_false(is_marked("reduce(CPF_CPF_STAT_BUSY, avr) + reduce(S, min)"));
	assert_false(is_marked("reduce(L2, sum) + reduce(L2, max)"));
	assert_true(is_marked("reduce(L2, avr)"));
	assert_true(is_marked("reduce(CPF_CPF_STAT_BUSY, min)"));
	assert_true(is_marked("reduce(1 + CPF_CPF_STAT_BUSY, avr)"));
}

TEST(arithmetic_is_the_usual)
{
	assert_values("1+2*3-8/4/2", 6);
	assert_values("10-3-2", 5);
	assert_values("\\t(1 + 2) // a comment\\n * simd_count", 3648);
	assert_values("S*S-S", 0, 2, 6, 12, 30);
	assert_values("1/0", 0);
	assert_values("6/(S-3)", -3, -6, 0, 6, 2);
}

TEST(reductions_are_whole_or_by_dimension)
{
	assert_values("reduce(S,sum)", 16);
	assert_values("reduce(S,min) + 10*reduce(S,max)", 61);
	assert_values("reduce(S,avr)", 3.2);
	assert_values("reduce(0-S,max) * reduce(0-S,min) + reduce(S*5,avr)", 22);
	assert_values("reduce(S,avr,[DIMENSION_SHADER_ENGINE])", 2, 5);
	assert_values("reduce(S,sum,[DIMENSION_XCC])", 5, 2, 9);
	assert_values("reduce(P,max,[DIMENSION_XCC,DIMENSION_WGP])", 400, 200, 600);
	assert_values("reduce(S,sum,[DIMENSION_XCC,DIMENSION_SHADER_ENGINE])", 16);
	assert_values("reduce(G,sum,[DIMENSION_AGENT])", 10, 40);
	assert_values("reduce(TCC_HIT,sum)", 0x1p65);
	assert_values("reduce(TCC_HIT,max)", 0x1p64);
}

TEST(selection_keeps_one_index)
{
	assert_values("select(S,[DIMENSION_XCC=[1]])", 4, 6);
	assert_values("select(S,[DIMENSION_SHADER_ENGINE=[2]]) + G", 13, 46);
	assert_values("select(P,[DIMENSION_SHADER_ENGINE=[2], DIMENSION_XCC=[0]])", 300);
	assert_values("select(G,[DIMENSION_XCC=[1]]) - select(G,[DIMENSION_XCC=[0]])", 30);
	assert_values("select(TA_TA_BUSY,[DIMENSION_INSTANCE=[1503]])", 4);
}

TEST(the_faults_of_amds_evaluator_are_absent)
{
	assert_values("100/G", 10, 2.5);
	assert_values("1000000-G", 999990, 999960);
	assert_values("0.5 + .25 + 1e3 + 2.", 1002.75);
	assert_values("4294967297", 4294967297.0);
	assert_values("PerXcc + G", 16, 50);
	assert_values("PerXcc", 6, 10);
	assert_values("P + S", 101, 202, 303, 404, 606);
}

TEST(errors_have_a_position)
{
	static const struct {
		const char *expression, *message;
		int column;
	} cases[] = {
		{ "", "expected a number, a name or '(' at the end", 1 },
		{ "-1", "expected a number", 1 },
		{ "(1+2", "expected ')'", 5 },
		{ "1 2", "expected an operator", 3 },
		{ "1+1e999", "too large", 3 },
		{ "2*sum(G)", "expected reduce, select or accumulate", 3 },
		{ "reduce(G,avg)", "expected sum, min, max or avr", 10 },
		{ "reduce(G,sum,[XCC])", "expected DIMENSION_", 15 },
		{ "select(S,[DIMENSION_XCC=[0,1]])", "one index", 27 },
		{ "select(S,[DIMENSION_XCC=[0:1]])", "one index", 27 },
		{ "select(S,[DIMENSION_XCC=[65536]])", "no index 65536", 26 },
		{ "select(S,[DIMENSION_XCC=[0],DIMENSION_XCC=[1]])", "twice", 44 },
		{ "1+select(S,[DIMENSION_XCC=[2]])", "no such instance", 3 },
		{ "select(G,[DIMENSION_WGP=[0]])", "no wgp dimension", 1 },
		{ "S / G", "(5 values over xcc se, and 2 values over xcc)", 3 },
		{ "S + TCC_HIT", "do not match", 3 },
		{ "accumulate(GRBM_COUNT,LOW_RES)", "only raw SQ", 1 },
		{ "accumulate(SQ_WAVES,HIGH)", "expected HIGH_RES", 21 },
		{ "1+SQ_WAVS", "did you mean SQ_WAVES", 3 },
		{ "TD_TD_BUSY", "same place twice", 1 },
		{ "TCP_TOTAL_READ", "a dimension that it lacks", 1 },
		{ "TCA_BUSY", "instance 16384 does not fit", 1 },
		{ "CPC_CPC_STAT_BUSY", "a shape has 0 values", 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(compile(cases[i].expression) < 0);
		assert_contains(error.message, cases[i].message);
		assert_contains(
			error.message,
			text_of("user.yaml:3: column %d of the expression of X", cases[i].column));
	}
}

TEST(brackets_nest_64_deep_and_sums_are_of_any_length)
{
	assert_values(text_of("%s1+1*1%s", repeated("1+1*(", 64), repeated(")", 64)), 66);
	assert_int_equal(compile(text_of("%s1%s", repeated("(", 65), repeated(")", 65))), -E2BIG);
	assert_int_equal(compile(repeated("reduce(", 100000)), -E2BIG);
	assert_values(text_of("%s1", repeated("1+", 20000)), 20001);
}

TEST(nothing_is_read_or_worked_out_twice)
{
	const char *yaml = text_of(YAML_TOP "%s", yaml_counter("D0", "reduce(S,sum)"));

	for (int i = 1; i <= 60; i++)
		yaml = text_of("%s%s", yaml,
			       yaml_counter(text_of("D%d", i), text_of("D%d+D%d", i - 1, i - 1)));
	assert_ok(load_text(defs, yaml, &error), error);
	assert_values("D60", 0x1p64);
	assert_ok(compile_names((const char *[]){ "SQ_WAVES_sum", "Wavefronts", "SQ:4", "S" }, 4),
		  error);
	assert_int_equal(kfdprof_plan_info(plan)->input_count, 1);
	assert_int_equal(plan->step_count, 2);
}

TEST(an_accumulation_is_an_input_of_its_own)
{
	evaluate("S + accumulate(SQ_WAVES,NONE) + accumulate(SQ_WAVES, HIGH_RES)");
	assert_int_equal(kfdprof_plan_info(plan)->input_count, 2);
	assert_int_equal(kfdprof_plan_input(plan, 1)->event.accumulate,
			 KFDPROF_ACCUMULATE_HIGH_RES);
}

TEST(each_value_has_an_id_that_finds_its_name_and_place)
{
	const struct kfdprof_plan_output *output = evaluate("2*TA_TA_BUSY");

	for (uint32_t i = 0; i < output->shape.count; i++) {
		struct kfdprof_coords coords;
		uint32_t counter = kfdprof_instance_decode(output->instances[i], &coords);

		assert_string_equal(kfdprof_defs_name(defs, counter), "X");
		assert_int_equal(coords.index[KFDPROF_DIM_INSTANCE], i);
		assert_memory_equal(&coords, &output->shape.coords[i], sizeof(coords));
	}
	assert_true(kfdprof_plan_total(output, values) == 12000);
}

/* Makes up an expression, and works out its value on each of the five SEs. */
static const char *invent(uint64_t *seed, int depth, double result[5])
{
	unsigned int kind = random_below(seed, depth ? 8 : 2), number = random_below(seed, 4);
	const char *left = kind >= 2 ? invent(seed, depth - 1, result) : NULL;
	double other[5], sum = 0;
	const char *right = kind >= 4 ? invent(seed, depth - 1, other) : NULL;

	for (int i = 0; i < 5; i++) {
		double a = left ? result[i] : 0, b = right ? other[i] : 0;
		const double by_kind[] = { number, (double)blocks[1].readings[i],
					   a,	   a,
					   a + b,  a - b,
					   a * b,  b != 0 ? a / b : 0 };

		sum += result[i] = by_kind[kind];
	}
	for (int i = 0; kind == 2 && i < 5; i++)
		result[i] = sum;
	if (kind < 2)
		return kind ? "S" : text_of("%u", number);
	if (kind < 4)
		return kind == 2 ? text_of("reduce(%s+0*S,sum)", left) : left;
	return text_of("(%s%c%s)", left, "+-*/"[kind - 4], right);
}

TEST(random_expressions_match_plain_arithmetic)
{
	uint64_t seed = 4;

	for (int round = 0; round < 200; round++) {
		double expected[5];

		check(text_of("%s+0*S", invent(&seed, 5, expected)), expected, 5);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(padding_is_left_out_of_a_mean_or_marks_it),
		cmocka_unit_test(arithmetic_is_the_usual),
		cmocka_unit_test(reductions_are_whole_or_by_dimension),
		cmocka_unit_test(selection_keeps_one_index),
		cmocka_unit_test(the_faults_of_amds_evaluator_are_absent),
		cmocka_unit_test(errors_have_a_position),
		cmocka_unit_test(brackets_nest_64_deep_and_sums_are_of_any_length),
		cmocka_unit_test(nothing_is_read_or_worked_out_twice),
		cmocka_unit_test(an_accumulation_is_an_input_of_its_own),
		cmocka_unit_test(each_value_has_an_id_that_finds_its_name_and_place),
		cmocka_unit_test(random_expressions_match_plain_arithmetic),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
