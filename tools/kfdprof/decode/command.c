// SPDX-License-Identifier: MIT
/* kfdprof decode: thread traces to tables, and to the viewer's folder. */
#include <inttypes.h>

#include "tools/kfdprof/commands.h"
#include "tools/kfdprof/decode/tables.h"
#include "tools/kfdprof/decode/viewer.h"
#include "tools/shared/options.h"
#include "tools/shared/output.h"

struct request {
	struct inputs inputs;
	const struct tsv_table *table;
	const char *viewer;
	const char *first_path;
	int64_t se, dispatch;
	unsigned int threads;
	bool unreadable;
};

/* What the traces of the current capture have given so far. */
struct capture {
	struct listing listing;
	struct viewer *viewer;
	size_t decoded;
	uint64_t insts, occupancy;
	uint32_t target_cu;
};

struct run {
	const struct request *request;
	struct capture capture;
	struct tsv tsv;
	bool has_begun, failed;
};

enum {
	OPTION_CODE = 0x100,
	OPTION_SE,
	OPTION_DISPATCH,
	OPTION_TABLE,
	OPTION_VIEWER,
};

static const struct argp_option options[] = {
	{ "code", OPTION_CODE, "FILE[@LOAD_ADDRESS]", 0,
	  "A code object that ran; may be repeated (default: those beside the traces)", 0 },
	{ "se", OPTION_SE, "N", 0,
	  "Only this shader engine; for a single file, the one that it is from", 0 },
	{ "dispatch", OPTION_DISPATCH, "N", 0, "Only this dispatch", 0 },
	{ "table", OPTION_TABLE, "NAME", 0, "stats (default), waves, insts, occupancy or waits",
	  0 },
	{ "viewer", OPTION_VIEWER, "DIR", 0,
	  "Also write the folder for ROCprof Compute Viewer, and the statistics CSV", 0 },
	{ "jobs", 'j', "N", 0, "Decode on N threads (default: one for each CPU)", 0 },
	{},
};

static void add_code(struct argp_state *state, struct request *request, const char *text)
{
	auto_free char *path = or_exit(strdup(text));
	char *at = access(path, F_OK) ? strrchr(path, '@') : NULL;
	uint64_t load_address = 0;

	if (at && !strchr(at, '/')) {
		*at = '\0';
		load_address = option_number(state, "--code's load address", at + 1, 0, UINT64_MAX);
	}
	request->unreadable |= !inputs_add_code(&request->inputs, path, load_address);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case OPTION_CODE:
		add_code(state, request, arg);
		return 0;
	case OPTION_SE:
		request->se = option_number(state, "--se", arg, 0, UINT16_MAX);
		return 0;
	case OPTION_DISPATCH:
		request->dispatch = option_number(state, "--dispatch", arg, 0, INT64_MAX);
		return 0;
	case OPTION_TABLE:
		request->table = tsv_table_named(arg);
		if (!request->table)
			argp_error(state,
				   "no table '%s': choose stats, waves, insts, occupancy or waits",
				   arg);
		return 0;
	case OPTION_VIEWER:
		request->viewer = arg;
		if (!*arg)
			argp_error(state, "--viewer needs a folder");
		return 0;
	case 'j':
		request->threads = option_number(state, "--jobs", arg, 1, 1024);
		return 0;
	case ARGP_KEY_ARG:
		request->first_path = request->first_path ?: arg;
		request->unreadable |= !inputs_add_traces(&request->inputs, arg);
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "give a trace, or a folder of them");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static bool select_traces(struct request *request)
{
	struct inputs *inputs = &request->inputs;
	size_t found = inputs->traces.count;

	if (found == 1 && !inputs->traces.items->folder->is_input && request->se != UNNUMBERED)
		inputs->traces.items->se = request->se;
	inputs_arrange(inputs, request->se, request->dispatch);
	if (!found)
		warnx("%s has no .att file", request->first_path);
	else if (!inputs->traces.count)
		warnx("none of the %zu traces in %s is of that %s", found, request->first_path,
		      request->dispatch == UNNUMBERED ? "shader engine"
		      : request->se == UNNUMBERED     ? "dispatch"
						      : "shader engine and dispatch");
	return inputs->traces.count;
}

static bool make_viewer_folder(const struct request *request)
{
	struct kfdprof_error error;

	if (!request->viewer || !output_make_folders(request->viewer, &error))
		return true;
	warnx("%s", error.message);
	return false;
}

static char *viewer_folder(const struct request *request, const struct trace_file *file)
{
	if (request->inputs.capture_count == 1)
		return or_exit(strdup(request->viewer));
	return format_or_exit("%s/ui_output_%s", request->viewer, file->capture);
}

static void take_waves(void *context, const struct decoded *decoded, const struct kept_wave *waves,
		       size_t count)
{
	struct run *run = context;
	const struct request *request = run->request;
	struct capture *capture = &run->capture;

	if (misfit_target(&request->inputs, decoded))
		return;
	if (request->inputs.capture_count > 1)
		run->tsv.capture = decoded->file->capture;
	if (!run->has_begun)
		tsv_print_heading(&run->tsv, request->table);
	run->has_begun = true;
	if (request->viewer && !capture->viewer) {
		auto_free char *folder = viewer_folder(request, decoded->file);

		capture->viewer = viewer_begin(folder, &capture->listing);
	}
	for (size_t i = 0; i < count; i++) {
		if (request->table->print_wave)
			request->table->print_wave(&run->tsv, decoded->se, decoded->first_wave + i,
						   &waves[i]);
		if (capture->viewer)
			viewer_add_wave(capture->viewer, decoded->se, &waves[i]);
	}
}

static void add_to_capture(struct run *run, const struct decoded *decoded)
{
	const struct request *request = run->request;
	struct capture *capture = &run->capture;

	if (request->table->print_trace)
		request->table->print_trace(&run->tsv, decoded);
	if (capture->viewer)
		viewer_add_trace(capture->viewer, decoded);
	if (capture->viewer || request->table->print_capture)
		listing_add_costs(&capture->listing, decoded);
	if (!capture->decoded++)
		capture->target_cu = decoded->summary->target_cu;
	capture->insts += decoded->summary->insts;
	capture->occupancy += decoded->summary->occupancy;
}

static void explain_no_instructions(const struct run *run, const struct trace_file *file)
{
	const struct request *request = run->request;
	const char *name = request->inputs.capture_count > 1 ? file->capture : request->first_path;

	if (run->capture.occupancy)
		warnx("%s: no instructions were traced on CU or WGP %" PRIu32
		      "; --table occupancy shows where the waves ran",
		      name, run->capture.target_cu);
	else
		warnx("%s: no wave ran on the shader engines that were traced", name);
}

static void end_capture(struct run *run, const struct trace_file *file)
{
	const struct request *request = run->request;
	struct capture *capture = &run->capture;

	if (capture->viewer) {
		auto_free char *path =
			format_or_exit("%s/stats_ui_output_%s.csv", request->viewer, file->capture);

		viewer_end(capture->viewer);
		viewer_write_stats(path, &capture->listing);
	}
	if (capture->decoded && request->table->print_capture)
		request->table->print_capture(&run->tsv, &capture->listing);
	if (capture->decoded && !capture->insts && request->table->has_instructions)
		explain_no_instructions(run, file);
	listing_clear(&capture->listing);
	capture->viewer = NULL;
	capture->decoded = capture->insts = capture->occupancy = 0;
}

static void take(void *context, const struct decoded *decoded)
{
	struct run *run = context;
	const struct request *request = run->request;

	/* A shader engine that wrote nothing does not fail the others. */
	if (report_problems(&request->inputs, decoded,
			    request->table->has_instructions || request->viewer))
		add_to_capture(run, decoded);
	else
		run->failed |= decoded->error.code || decoded->summary->size;
	if (decoded->file->ends_capture)
		end_capture(run, decoded->file);
}

static int decode(const struct request *request)
{
	auto_free struct run *run = or_exit(calloc(1, sizeof(*run)));

	run->request = request;
	run->tsv.writer.stream = stdout;
	run->capture.listing.whole_functions = request->viewer;
	decode_all(&(struct decode_plan){
		.inputs = &request->inputs,
		.keep = request->table->keep | (request->viewer ? VIEWER_NEEDS : 0),
		.threads = request->threads,
		.take_waves = take_waves,
		.take = take,
		.context = run,
	});
	writer_flush(&run->tsv.writer);
	listing_free(&run->capture.listing);
	return run->failed || !run->has_begun ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_decode(int argc, char **argv)
{
	static const struct argp parser = {
		.options = options,
		.parser = parse_option,
		.args_doc = "TRACE.att|DIR...",
		.doc = "Decode thread traces from 'kfdprof trace' or rocprofv3, and print a table "
		       "of tab-separated values.",
	};
	struct request request = {
		.table = tsv_table_named("stats"),
		.se = UNNUMBERED,
		.dispatch = UNNUMBERED,
	};
	int status = EXIT_FAILURE;

	argp_parse(&parser, argc, argv, 0, NULL, &request);
	if (!request.unreadable && select_traces(&request) && make_viewer_folder(&request))
		status = decode(&request);
	inputs_free(&request.inputs);
	return status;
}
