// SPDX-License-Identifier: MIT
/* kfdprof trace: record thread traces of a program's kernels. */
#include <err.h>

#include <kfdprof/tracer.h>

#include "tools/kfdprof/claim_options.h"
#include "tools/kfdprof/commands.h"
#include "tools/kfdprof/dry_run.h"
#include "tools/kfdprof/launch.h"
#include "tools/kfdprof/trace/summary.h"
#include "tools/shared/options.h"
#include "tools/shared/ranges.h"

struct request {
	struct launch launch;
	struct kfdprof_trace_opts trace;
	const char *iterations; /* NULL for all */
	struct claim_options claim;
	bool serialize_all, dry_run;
};

enum {
	OPTION_TARGET_CU = 0x100,
	OPTION_SE_MASK,
	OPTION_SIMD_SELECT,
	OPTION_BUFFER_SIZE,
	OPTION_ITERATIONS,
	OPTION_SERIALIZE_ALL,
	OPTION_DRY_RUN,
};

static const struct argp_option options[] = {
	{ "target-cu", OPTION_TARGET_CU, "N|auto", 0,
	  "The CU, or WGP on a Radeon, whose instructions are traced (default: an active one)", 0 },
	{ "se-mask", OPTION_SE_MASK, "M|auto", 0,
	  "The shader engines, counted across XCCs (default: SE 0 with --target-cu, else the first with a usable CU)",
	  0 },
	{ "simd-select", OPTION_SIMD_SELECT, "N", 0,
	  "A mask of SIMDs on gfx9 (default: all); one SIMD on later GPUs (default: 0, or 3 with --target-cu)",
	  0 },
	{ "buffer-size", OPTION_BUFFER_SIZE, "BYTES", 0,
	  "For all traced SEs together (default: 128M)", 0 },
	{ "iterations", OPTION_ITERATIONS, "LIST|all", 0,
	  "Which dispatches of each kernel on each GPU, as in 1,3,8-12 (default: 1)", 0 },
	{ "serialize-all", OPTION_SERIALIZE_ALL, NULL, 0,
	  "Keep untraced kernels from running beside traced ones", 0 },
	{ "dry-run", OPTION_DRY_RUN, NULL, 0, "Print the PM4 for the first GPU, and run nothing",
	  0 },
	{},
};

static const char *parse_iterations(const char *text, struct argp_state *state)
{
	struct ranges ranges = {};
	bool good;

	if (!strcasecmp(text, "all"))
		return NULL;
	good = !ranges_add(&ranges, text) && ranges.count;
	free(ranges.items);
	if (!good)
		argp_error(state, "--iterations takes 'all' or a list like 1,3,8-12, not '%s'",
			   text);
	return text;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	struct kfdprof_trace_opts *trace = &request->trace;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->launch;
		state->child_inputs[1] = &request->claim;
		return 0;
	case OPTION_TARGET_CU:
		trace->has_target_cu = strcasecmp(arg, "auto") != 0;
		trace->target_cu =
			trace->has_target_cu ? option_number(state, "--target-cu", arg, 0, 15) : 0;
		return 0;
	case OPTION_SE_MASK:
		trace->se_mask = strcasecmp(arg, "auto")
					 ? option_number(state, "--se-mask", arg, 1, UINT64_MAX)
					 : 0;
		return 0;
	case OPTION_SIMD_SELECT:
		trace->has_simd_select = true;
		trace->simd_select = option_number(state, "--simd-select", arg, 0, 15);
		return 0;
	case OPTION_BUFFER_SIZE:
		trace->buffer_size = option_size(state, "--buffer-size", arg, BIT(20), BIT(40));
		return 0;
	case OPTION_ITERATIONS:
		request->iterations = parse_iterations(arg, state);
		return 0;
	case OPTION_SERIALIZE_ALL:
		request->serialize_all = true;
		return 0;
	case OPTION_DRY_RUN:
		request->dry_run = true;
		return 0;
	case ARGP_KEY_END:
		if (!request->launch.command && !request->dry_run)
			argp_error(state, "give a program to run after --");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* The trace buffer is never touched, so one page stands for it. */
static int dry_allocate(struct kfdprof_queue *queue unused_arg, enum kfdprof_memory_use use,
			size_t size, struct kfdprof_buffer *buffer,
			struct kfdprof_error *error unused_arg)
{
	if (use == KFDPROF_MEMORY_TRACE)
		*buffer = dry_run_buffer(DRY_RUN_TRACE, 4096);
	else
		*buffer = dry_run_buffer(
			use == KFDPROF_MEMORY_COMMANDS ? DRY_RUN_COMMANDS : DRY_RUN_CONTROL, size);
	return 0;
}

static void dry_release(struct kfdprof_queue *queue unused_arg, struct kfdprof_buffer *buffer)
{
	free(buffer->host);
}

static int print_streams(struct kfdprof_gpu *gpu, const struct kfdprof_trace_opts *opts)
{
	static const struct kfdprof_queue_ops ops = {
		.size = sizeof(ops),
		.allocate = dry_allocate,
		.release = dry_release,
	};
	struct kfdprof_queue queue = { &ops };
	const struct kfdprof_trace_program *program;
	struct kfdprof_tracer *tracer = NULL;
	struct kfdprof_error error;
	int err = kfdprof_tracer_create(gpu, &queue, opts, &tracer, &error)
			  ?: kfdprof_tracer_program(tracer, NULL, &program, &error);

	if (err) {
		warnx("%s", error.message);
	} else {
		dry_run_print("start", &program->start);
		dry_run_print("stop", &program->stop);
	}
	kfdprof_tracer_destroy(tracer);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* APP may never use a GPU that would refuse, so only all of them refusing stops the run. */
static bool any_can_trace(const struct gpu_selection *gpus, const struct kfdprof_trace_opts *opts)
{
	struct kfdprof_error refusal = {};
	bool any = false;

	for (size_t i = 0; i < gpus->count; i++) {
		uint32_t node = kfdprof_gpu_info(gpus->gpus[i])->node;
		struct kfdprof_trace_params params;
		struct kfdprof_error error;
		int err = kfdprof_trace_params_resolve(gpus->gpus[i], opts, &params, &error);

		if (err == -EOPNOTSUPP)
			warnx("node %u is left out: %s", node, error.message);
		else if (err && !refusal.code)
			refusal = error;
		else if (!err && !params.verified)
			warnx("warning: the active CUs of node %u are not known, so its target may not exist",
			      node);
		any |= !err;
	}
	if (!any && refusal.code)
		warnx("%s", refusal.message);
	return any;
}

static void set_if(bool given, const char *key, uint64_t value)
{
	if (given)
		launch_set_number(key, value);
	else
		launch_set(key, NULL);
}

static int run(struct request *request, struct kfdprof *handle)
{
	struct launch *launch = &request->launch;
	struct trace_summary summary = {};
	int status;

	launch->mode = "trace";
	launch->report = trace_summary_hear;
	launch->context = &summary;
	set_if(request->trace.has_target_cu, "TARGET_CU", request->trace.target_cu);
	set_if(request->trace.has_simd_select, "SIMD_SELECT", request->trace.simd_select);
	launch_set_number("SE_MASK", request->trace.se_mask);
	launch_set_number("BUFFER_SIZE", request->trace.buffer_size);
	launch_set_number("SERIALIZE_ALL", request->serialize_all);
	launch_set("ITERATIONS", request->iterations);
	status = launch_run(launch);
	if (summary.count)
		warnx("the traces are in %s; 'kfdprof decode' shows them in full",
		      launch->directory ?: "the current folder");
	else if (launch->processes && !launch->failed)
		warnx("no kernel was traced: the program ran none that was asked for");
	trace_summary_finish(&summary, handle);
	return status;
}

int command_trace(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &launch_argp },
						      { .argp = &claim_argp },
						      {} };
	static const struct argp parser = {
		.options = options,
		.parser = parse_option,
		.args_doc = "-- APP [ARG...]",
		.doc = "Record thread traces of the kernels that APP runs.\v"
		       "Each process writes .att files and their code objects, as rocprofv3 does. "
		       "'kfdprof decode' reads them.",
		.children = children,
	};
	struct request request = {
		.trace.size = sizeof(request.trace),
		.iterations = "1",
	};
	struct gpu_selection gpus;
	int status;

	argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &request);
	gpus = gpus_select(request.launch.gpus);
	if (request.dry_run)
		status = print_streams(gpus.gpus[0], &request.trace);
	else
		status = any_can_trace(&gpus, &request.trace) ? run(&request, gpus.handle)
							      : EXIT_FAILURE;
	gpus_release(&gpus);
	return status;
}
