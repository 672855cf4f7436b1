// SPDX-License-Identifier: MIT
#include <argp.h>
#include <err.h>

#include "tools/probe/probe.h"

const char *argp_program_version = "kfdprof-probe " KFDPROF_BUILD_VERSION;

struct options {
	const char *selector;
	const char *topology;
	const char *capture;
	uint64_t required; /* a bit for each feature */
	bool json;
	bool self_test;
};

enum {
	OPTION_CAPTURE = 256,
	OPTION_SELF_TEST,
};

static const struct argp_option option_table[] = {
	{ "json", 'j', NULL, 0, "Print the report as JSON", 0 },
	{ "gpu", 'g', "NODE|PCI,...", 0, "Report on these GPUs only", 0 },
	{ "require", 'r', "FEATURE,...", 0, "Exit with 1 unless every selected GPU has these", 0 },
	{ "topology", 't', "DIR", 0, "Read a captured topology folder and touch no device", 0 },
	{ "capture", OPTION_CAPTURE, "FILE", 0, "Save the topology and the report as a .tar.gz",
	  0 },
	{ "self-test", OPTION_SELF_TEST, NULL, 0,
	  "Briefly use the lock, PTL, the power state, the samplers and a counter", 0 },
	{},
};

static const char help[] =
	"Say which profiling features work on each AMD GPU, why the others do not, and what to do.\v"
	"Features: lock, ptl, cu_mask, counters, pc_host_trap, pc_stochastic, att, spm, dispatch_log. "
	"Without --self-test nothing is changed.";

static void parse_features(char *list, struct argp_state *state, uint64_t *features)
{
	char *rest, *name = strtok_r(list, ", \t", &rest);

	do {
		enum kfdprof_feature feature = 0;

		while (kfdprof_feature_name(feature) &&
		       strcasecmp(name ?: "", kfdprof_feature_name(feature)) != 0)
			feature++;
		if (!kfdprof_feature_name(feature))
			argp_error(state, "unknown feature '%s'", name ?: "");
		*features |= BIT(feature);
	} while ((name = strtok_r(NULL, ", \t", &rest)));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case 'j':
		options->json = true;
		break;
	case 'g':
		if (options->selector)
			argp_error(state, "give --gpu once, with commas between the GPUs");
		options->selector = arg;
		break;
	case 'r':
		parse_features(arg, state, &options->required);
		break;
	case 't':
		options->topology = arg;
		break;
	case OPTION_CAPTURE:
		options->capture = arg;
		break;
	case OPTION_SELF_TEST:
		options->self_test = true;
		break;
	case ARGP_KEY_END:
		if (options->self_test && options->topology)
			argp_error(state, "--self-test needs devices, and --topology touches none");
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static void select_gpus(struct survey *survey, const char *selector)
{
	struct kfdprof_gpu *gpu;
	size_t capacity = 0;

	for (size_t i = 0; (gpu = kfdprof_gpu_at(survey->handle, i)); i++) {
		if (array_reserve(survey->gpus, capacity, survey->gpu_count + 1))
			errx(EXIT_FAILURE, "out of memory");
		if (!selector || kfdprof_gpu_matches(gpu, selector, NULL) > 0)
			survey->gpus[survey->gpu_count++] = gpu;
	}
}

static void take_survey(struct survey *survey, const struct options *options)
{
	const struct kfdprof_open_opts opts = {
		.size = sizeof(opts),
		.topology_dir = options->topology,
	};
	struct kfdprof_error error;
	int err = kfdprof_open(&opts, &survey->handle, &survey->open_error);

	survey->captured = options->topology;
	/* Having no driver is an answer, not a failure. */
	if (err && (err != -ENODEV || options->selector))
		errx(EXIT_FAILURE, "%s", survey->open_error.message);
	if (err)
		return;
	if (options->selector)
		err = kfdprof_selector_check(survey->handle, options->selector, &error);
	if (err)
		errx(err == -EINVAL ? EXIT_USAGE : EXIT_FAILURE, "%s", error.message);
	select_gpus(survey, options->selector);
	if (kfdprof_probe(survey->handle, &survey->report, &error))
		errx(EXIT_FAILURE, "%s", error.message);
}

static bool meets(const struct survey *survey, uint64_t required)
{
	bool met = survey->gpu_count || !required;

	if (!met)
		warnx("there is no GPU to meet the requirement");
	for (size_t i = 0; i < survey->gpu_count; i++) {
		for_each_set_bit(feature, required) {
			const struct kfdprof_verdict *verdict =
				kfdprof_report_feature(survey->report, survey->gpus[i], feature);

			if (verdict->status == KFDPROF_STATUS_YES)
				continue;
			warnx("node %u lacks %s (%s): %s", kfdprof_gpu_info(survey->gpus[i])->node,
			      kfdprof_feature_name(feature), verdict->reason, verdict->detail);
			met = false;
		}
	}
	return met;
}

int main(int argc, char **argv)
{
	static const struct argp parser = {
		.options = option_table,
		.parser = parse_option,
		.doc = help,
	};
	struct options options = {};
	static struct survey survey;
	struct json_object *root;
	bool ok = true;

	argp_err_exit_status = EXIT_USAGE;
	argp_parse(&parser, argc, argv, 0, NULL, &options);
	take_survey(&survey, &options);
	root = survey_to_json(&survey);
	if (options.self_test && !run_self_test(&survey, root)) {
		warnx("the self-test did not pass");
		ok = false;
	}
	if (options.json)
		puts(json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY |
								  JSON_C_TO_STRING_SPACED |
								  JSON_C_TO_STRING_NOSLASHESCAPE));
	else
		print_report(root);
	if (fflush(stdout) || ferror(stdout))
		errx(EXIT_FAILURE, "cannot write to standard output");
	if (options.capture)
		ok &= write_capture(&survey, root, options.capture);
	ok &= meets(&survey, options.required);

	json_object_put(root);
	kfdprof_report_destroy(survey.report);
	kfdprof_close(survey.handle);
	free(survey.gpus);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
