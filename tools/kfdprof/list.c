// SPDX-License-Identifier: MIT
/* kfdprof list: the counters of a GPU. */
#include <err.h>
#include <fnmatch.h>
#include <json.h>

#include "common/util.h"
#include "tools/kfdprof/commands.h"
#include "tools/kfdprof/verify_defs.h"
#include "tools/shared/table.h"

struct request {
	const char *gpus, *pattern;
	struct name_list definitions;
	bool json;
};

enum {
	OPTION_GPU = 0x100,
	OPTION_JSON,
	OPTION_DEFS,
};

static const struct argp_option options[] = {
	{ "gpu", OPTION_GPU, "NODE|PCI,...", 0, "Only these GPUs (default: all)", 0 },
	{ "json", OPTION_JSON, NULL, 0, "Print JSON, with expressions and dimensions", 0 },
	{ "defs", OPTION_DEFS, "FILE", 0, "More definitions, in AMD's format; may be repeated", 0 },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	struct kfdprof_error error;

	switch (key) {
	case OPTION_GPU:
		request->gpus = arg;
		return 0;
	case OPTION_JSON:
		request->json = true;
		return 0;
	case OPTION_DEFS:
		if (name_list_add(&request->definitions, arg, "", &error))
			argp_error(state, "--defs: %s", error.message);
		return 0;
	case ARGP_KEY_ARG:
		if (request->pattern)
			argp_error(state, "give one pattern, in quotes if it has a *");
		request->pattern = arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static bool matches(const char *pattern, const char *name)
{
	if (pattern && strpbrk(pattern, "*?["))
		return !fnmatch(pattern, name, FNM_CASEFOLD);
	return !pattern || strcasestr(name, pattern);
}

static void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static void add_number(struct json_object *object, const char *key, int64_t number)
{
	json_object_object_add(object, key, json_object_new_int64(number));
}

static const char *text_at(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

static struct json_object *describe_dimensions(const struct kfdprof_shape *shape)
{
	struct json_object *dimensions = json_object_new_object();

	for_each_set_bit(dim, shape->dims) {
		int extent = 0;

		for (uint32_t i = 0; i < shape->count; i++)
			extent = MAX(extent, shape->coords[i].index[dim] + 1);
		add_number(dimensions, kfdprof_dim_name(dim), extent);
	}
	return dimensions;
}

static struct json_object *describe_counter(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs,
					    const struct kfdprof_counter_def *def)
{
	struct json_object *counter = json_object_new_object();
	const struct kfdprof_shape *shape = NULL;
	struct kfdprof_passes *passes = NULL;
	struct kfdprof_error error;

	if (!kfdprof_passes_create(gpu, defs, &def->name, 1, &passes, &error))
		shape = &kfdprof_plan_output(kfdprof_passes_at(passes, 0)->plan, 0)->shape;
	add_text(counter, "name", def->name);
	add_number(counter, "id", def->id);
	add_text(counter, "description", def->description);
	add_text(counter, "block", def->expression ? NULL : def->event.block);
	json_object_object_add(counter, "event",
			       def->expression ? NULL : json_object_new_int64(def->event.event));
	add_text(counter, "expression", def->expression);
	add_text(counter, "source", def->source);
	json_object_object_add(counter, "instances",
			       shape ? json_object_new_int64(shape->count) : NULL);
	json_object_object_add(counter, "dimensions", shape ? describe_dimensions(shape) : NULL);
	add_text(counter, "unavailable", shape ? NULL : error.message);
	kfdprof_passes_destroy(passes);
	return counter;
}

/* Why there is nothing to list, with suggestions if @pattern looks like a misspelt name. */
static void explain_absence(struct json_object *report, struct kfdprof_defs *defs, uint32_t target,
			    const char *pattern)
{
	struct kfdprof_error error = { .message = "no counter's name matches" };
	const struct kfdprof_counter_def *def;

	kfdprof_defs_find(defs, target, pattern ?: "", &def, &error);
	add_text(report, "detail", error.message);
}

static struct json_object *describe_gpu(struct kfdprof_gpu *gpu, struct kfdprof_defs *defs,
					const char *pattern)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	struct json_object *report = json_object_new_object(), *counters = json_object_new_array();
	const struct kfdprof_counter_def *def = NULL;

	while ((def = kfdprof_defs_next(defs, info->target, def)))
		if (matches(pattern, def->name))
			json_object_array_add(counters, describe_counter(gpu, defs, def));
	add_number(report, "node", info->node);
	add_text(report, "pci", *info->pci ? info->pci : NULL);
	add_text(report, "target", info->target_name);
	add_text(report, "detail", NULL);
	if (!json_object_array_length(counters))
		explain_absence(report, defs, info->target, pattern);
	json_object_object_add(report, "counters", counters);
	return report;
}

/* A reason that holds for all counters is given once, and not on every row. */
static const char *common_obstacle(struct json_object *counters)
{
	const char *first = text_at(json_object_array_get_idx(counters, 0), "unavailable");

	for (size_t i = 0; first && i < json_object_array_length(counters); i++)
		if (!text_at(json_object_array_get_idx(counters, i), "unavailable"))
			return NULL;
	return first;
}

static void print_counters(struct json_object *counters)
{
	const char *obstacle = common_obstacle(counters);
	struct table table = { .layout = "llrl" };

	if (obstacle)
		printf("None of these can be counted: %s\n", obstacle);
	table_headings(&table, "Name,Event,Values,Description");
	for (size_t i = 0; i < json_object_array_length(counters); i++) {
		struct json_object *counter = json_object_array_get_idx(counters, i);
		const char *unavailable = obstacle ? NULL : text_at(counter, "unavailable");

		table_cell(&table, "%s", text_at(counter, "name"));
		if (text_at(counter, "block"))
			table_cell(&table, "%s:%s", text_at(counter, "block"),
				   text_at(counter, "event"));
		else
			table_cell(&table, "derived");
		table_cell(&table, "%s", text_at(counter, "instances") ?: "-");
		table_cell(&table, "%s%s", unavailable ? "cannot be counted: " : "",
			   unavailable ?: text_at(counter, "description"));
	}
	table_print(&table, stdout);
}

static void print_gpu(struct json_object *report, const struct gpu_selection *gpus)
{
	const char *target = text_at(report, "target");
	size_t alike = 0;

	for (size_t i = 0; i < gpus->count; i++)
		alike += !strcmp(kfdprof_gpu_info(gpus->gpus[i])->target_name, target);
	printf("%s at node %s", target, text_at(report, "node"));
	if (alike > 1)
		printf(" (the first of %zu)", alike);
	putchar('\n');
	if (text_at(report, "detail"))
		puts(text_at(report, "detail"));
	else
		print_counters(json_object_object_get(report, "counters"));
}

/* Returns whether anything was listed. */
static bool list(const struct request *request, struct kfdprof_defs *defs,
		 const struct gpu_selection *gpus)
{
	struct json_object *root = json_object_new_object(), *reports = json_object_new_array();
	bool any = false;

	json_object_object_add(root, "gpus", reports);
	for (size_t i = 0; i < gpus->count; i++) {
		struct json_object *report;

		if (!request->json && !gpus_first_of_kind(gpus, i))
			continue;
		report = describe_gpu(gpus->gpus[i], defs, request->pattern);
		json_object_array_add(reports, report);
		any |= !text_at(report, "detail");
		if (!request->json) {
			fputs(i ? "\n" : "", stdout);
			print_gpu(report, gpus);
		}
	}
	if (request->json)
		puts(json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY |
								  JSON_C_TO_STRING_SPACED |
								  JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(root);
	return any;
}

int command_list(int argc, char **argv)
{
	static const struct argp parser = {
		.options = options,
		.parser = parse_option,
		.args_doc = "[PATTERN]",
		.doc = "List the hardware counters of each kind of GPU.\v"
		       "PATTERN is part of a name, or a shell pattern for the whole of one, in either letter case. "
		       "The exit status is 1 if it matches nothing.",
	};
	struct request request = {};
	struct gpu_selection gpus;
	struct kfdprof_defs *defs;
	bool any;

	argp_parse(&parser, argc, argv, 0, NULL, &request);
	defs = counter_defs_load(&request.definitions);
	gpus = gpus_select(request.gpus);
	counter_defs_verify(defs, &request.definitions, &gpus);
	any = list(&request, defs, &gpus);
	gpus_release(&gpus);
	kfdprof_defs_destroy(defs);
	name_list_free(&request.definitions);
	return any || !request.pattern ? EXIT_SUCCESS : EXIT_FAILURE;
}
