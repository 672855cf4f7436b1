// SPDX-License-Identifier: MIT
#include "tests/support/derived.h"

struct named_number {
	const char *name;
	uint32_t number;
};

static uint32_t look_up(const struct named_number *table, const char *name)
{
	while (table->name && strcmp(table->name, name) != 0)
		table++;
	return table->number;
}

static int shape_of(void *context unused_arg, const struct kfdprof_event *event,
		    struct kfdprof_shape *shape, struct kfdprof_error *error unused_arg)
{
	static const struct named_number counts[] = {
		{ "SQ", 32 },	{ "SPI", 32 },	{ "TA", 320 }, { "TD", 320 },
		{ "TCP", 320 }, { "TCC", 128 }, { "TCA", 16 }, { NULL, 8 },
	};

	*shape = (struct kfdprof_shape){ .count = look_up(counts, event->block) };
	return 0;
}

static int property_of(void *context unused_arg, const char *name, uint64_t *value)
{
	static const struct named_number properties[] = {
		{ "simd_count", 1216 },		 { "simd_per_cu", 4 },	    { "array_count", 32 },
		{ "simd_arrays_per_engine", 1 }, { "wave_front_size", 64 }, {},
	};

	*value = look_up(properties, name);
	return *value ? 0 : -ENOENT;
}

static void make_up_readings(const struct kfdprof_plan_input *input, uint64_t *raw)
{
	uint32_t hash = 0;

	for (const char *c = input->name; *c; c++)
		hash = 31 * hash + (unsigned char)*c;
	for (uint32_t k = 0; k < input->shape.count; k++)
		raw[input->offset + k] = 1 + ((hash + k) * 2654435761U >> 12);
}

struct kfdprof_defs *reference_defs(void)
{
	struct kfdprof_error error;
	struct kfdprof_defs *defs;

	assert_ok(kfdprof_defs_create(&defs, &error), error);
	assert_ok(kfdprof_defs_load(defs, reference_path("counters/counter_defs.yaml"), &error),
		  error);
	return defs;
}

struct derived_case derived_case_create(struct kfdprof_defs *defs, uint32_t target, bool built_in)
{
	const char *names[1024];
	struct kfdprof_plan_opts opts = { sizeof(opts), target, names, .shape = shape_of,
					  .property = property_of };
	const struct kfdprof_counter_def *def = NULL;
	const struct kfdprof_plan_input *input;
	struct derived_case derived = {};
	struct kfdprof_error error;

	while ((def = kfdprof_defs_next(defs, target, def))) {
		assert_true(opts.name_count < ARRAY_SIZE(names));
		if (def->expression && built_in == !strcmp(def->source, "built-in"))
			names[opts.name_count++] = def->name;
	}
	assert_ok(kfdprof_plan_create(defs, &opts, &derived.plan, &error), error);
	derived.raw = calloc(kfdprof_plan_info(derived.plan)->raw_count, sizeof(*derived.raw));
	derived.values = calloc(kfdprof_plan_info(derived.plan)->value_count, sizeof(double));
	for (size_t i = 0; (input = kfdprof_plan_input(derived.plan, i)); i++)
		make_up_readings(input, derived.raw);
	kfdprof_plan_evaluate(derived.plan, derived.raw, derived.values);
	return derived;
}

void derived_case_free(struct derived_case *derived)
{
	kfdprof_plan_destroy(derived->plan);
	free(derived->raw);
	free(derived->values);
}

static bool check_row(const struct derived_case *derived, char *row)
{
	const char *name = strsep(&row, ",");
	unsigned long index = strtoul(strsep(&row, ","), NULL, 10);
	const struct kfdprof_plan_output *output;

	for (size_t i = 0; (output = kfdprof_plan_output(derived->plan, i)); i++) {
		if (strcmp(output->def->name, name) != 0)
			continue;
		assert_true(index < output->shape.count);
		if (derived->values[output->offset + index] != strtod(row, NULL))
			fail_msg("%s[%lu] is %.17g, and AMD's is %s", name, index,
				 derived->values[output->offset + index], row);
		return true;
	}
	return false;
}

size_t derived_case_check(const struct derived_case *derived)
{
	char *rest = read_whole_file(reference_path("counters/gfx942-derived-expected.csv"), NULL);
	size_t matched = 0;

	strsep(&rest, "\n");
	while (rest && *rest)
		matched += check_row(derived, strsep(&rest, "\n"));
	return matched;
}
