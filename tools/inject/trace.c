// SPDX-License-Identifier: MIT
/* kfdprof trace, inside APP: writes the .att files and code objects under rocprofv3's names. */
#include <inttypes.h>
#include <pthread.h>

#include <kfdprof/hsa_trace.h>

#include "tools/inject/filter.h"
#include "tools/shared/csv.h"
#include "tools/shared/output.h"
#include "tools/shared/trace_report.h"

#define INDEX_NAME "att_dispatches.csv"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct state {
	struct kernel_filter filter;
	struct csv index;
	char *prefix; /* the index's path less its name: no other process has it */
	bool broken;  /* writing has failed, and that has been said */
	bool *saved;  /* by code object id */
	size_t saved_count, saved_capacity;
} state;

static int open_index(void)
{
	struct kfdprof_error error;
	int fd = output_create_file(inject_setting("DIRECTORY") ?: ".", INDEX_NAME, &state.prefix,
				    &error);

	if (fd < 0) {
		inject_fail("%s", error.message);
		return fd;
	}
	state.prefix[strlen(state.prefix) - strlen(INDEX_NAME)] = '\0';
	state.index.fd = fd;
	csv_header(
		&state.index,
		"Dispatch_Id,Node,Kernel_Name,Code_Object_Id,Shader_Engine,Target_CU,Bytes,Buffer_Full,File");
	return 0;
}

static bool write_file(const char *path, const void *head, size_t head_size, const void *data,
		       size_t size)
{
	FILE *file = fopen(path, "wxe");
	bool written = file && fwrite(head, 1, head_size, file) == head_size &&
		       fwrite(data, 1, size, file) == size;

	if ((file && fclose(file)) || !written) {
		inject_fail("cannot write %s: %m; nothing more is traced", path);
		state.broken = true;
	}
	return !state.broken;
}

/* Before the kernel runs, since the application may unload the code as soon as it has. */
static void save_code(const struct kfdprof_hsa_code_object *code)
{
	char path[PATH_MAX];

	if (!code || array_reserve(state.saved, state.saved_capacity, code->id + 1))
		return;
	while (state.saved_count <= code->id)
		state.saved[state.saved_count++] = false;
	if (state.saved[code->id] || !code->image)
		return;
	snprintf(path, sizeof(path), "%s%s_code_object_id_%" PRIu64 ".out", state.prefix,
		 code->agent->name, code->id);
	state.saved[code->id] = write_file(path, "", 0, code->image, code->image_size);
}

static bool on_submitted(void *user unused_arg, const struct kfdprof_hsa_dispatch *dispatch)
{
	bool wanted;

	pthread_mutex_lock(&lock);
	wanted = !state.broken && kernel_filter_takes(&state.filter, dispatch->kernel);
	if (wanted && !state.prefix)
		state.broken = open_index();
	if (wanted && !state.broken)
		save_code(dispatch->kernel->code_object);
	wanted &= !state.broken;
	pthread_mutex_unlock(&lock);
	return wanted;
}

static void add_to_index(const struct kfdprof_hsa_dispatch *dispatch, uint32_t target_cu,
			 const struct kfdprof_se_trace *se, const char *path)
{
	const struct kfdprof_hsa_code_object *code = dispatch->kernel->code_object;

	csv_number(&state.index, dispatch->id);
	csv_number(&state.index, kfdprof_gpu_info(dispatch->agent->gpu)->node);
	csv_text(&state.index, dispatch->kernel->name);
	csv_number(&state.index, code ? code->id : 0);
	csv_number(&state.index, se->se);
	csv_number(&state.index, target_cu);
	csv_number(&state.index, se->header_size + se->size);
	csv_number(&state.index, se->full);
	csv_text(&state.index, basename(path));
	csv_end_row(&state.index);
}

static void save_se(const struct kfdprof_hsa_dispatch *dispatch,
		    const struct kfdprof_trace_params *params, const struct kfdprof_se_trace *se)
{
	const struct kfdprof_gpu_info *gpu = kfdprof_gpu_info(dispatch->agent->gpu);
	char path[PATH_MAX];

	if (se->faulted)
		inject_fail("node %u could not write the trace of dispatch %" PRIu64 " in SE %u",
			    gpu->node, dispatch->id, se->se);
	snprintf(path, sizeof(path), "%s%u_shader_engine_%u_%" PRIu64 ".att", state.prefix,
		 gpu->gpu_id, se->se, dispatch->id);
	if (!write_file(path, se->header, se->header_size, se->data, se->size))
		return;
	add_to_index(dispatch, params->target_cu, se, path);
	inject_report(TRACE_REPORT "\t%d\t%" PRIu64 "\t%u\t%u\t%u\t%u\t%.200s\t%s", getpid(),
		      dispatch->id, gpu->gpu_id, dispatch->agent->index, se->se, params->target_cu,
		      dispatch->kernel->name, path);
}

static void on_traced(void *user unused_arg, const struct kfdprof_hsa_agent *agent unused_arg,
		      const struct kfdprof_hsa_dispatch *dispatch,
		      const struct kfdprof_trace *trace)
{
	if (dispatch->flags & KFDPROF_HSA_DISPATCH_OVERLAPPED)
		inject_warn("warning: dispatch %" PRIu64
			    " (%.200s) could not be run alone, so its trace is mixed with another",
			    dispatch->id, dispatch->kernel->name);
	inject_caveats(trace->caveats);
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < trace->se_count && !state.broken; i++)
		save_se(dispatch, trace->params, &trace->ses[i]);
	csv_flush(&state.index);
	pthread_mutex_unlock(&lock);
}

static void on_failed(void *user unused_arg, const struct kfdprof_hsa_agent *agent,
		      const struct kfdprof_error *error)
{
	/* The launcher has named the GPUs that cannot trace at all, which is no failure. */
	if (error->code != -EOPNOTSUPP)
		inject_fail("not tracing on node %u (%s): %s", kfdprof_gpu_info(agent->gpu)->node,
			    kfdprof_reason(error->code), error->message);
}

static int create(struct kfdprof_hsa *hsa, struct kfdprof_hsa_context_opts *context_opts,
		  struct kfdprof_hsa_context **out, struct kfdprof_error *error)
{
	const struct kfdprof_trace_opts trace = {
		.size = sizeof(trace),
		.se_mask = inject_number("SE_MASK"),
		.buffer_size = inject_number("BUFFER_SIZE"),
		.target_cu = inject_number("TARGET_CU"),
		.simd_select = inject_number("SIMD_SELECT"),
		.has_target_cu = inject_setting("TARGET_CU"),
		.has_simd_select = inject_setting("SIMD_SELECT"),
	};
	const struct kfdprof_hsa_trace_opts opts = {
		.size = sizeof(opts),
		.trace = &trace,
		.claim_flags = inject_number("CLAIM_FLAGS"),
		.wait_ms = inject_number("WAIT_MS"),
		.traced = on_traced,
		.claimed = inject_claimed,
		.failed = on_failed,
	};

	state = (struct state){};
	context_opts->submitted = on_submitted;
	if (inject_number("SERIALIZE_ALL"))
		context_opts->serialization = KFDPROF_HSA_SERIALIZE_ALL;
	return kernel_filter_init(&state.filter, error)
		       ?: kfdprof_hsa_trace_create(hsa, context_opts, &opts, out, error);
}

static void finish(void)
{
	int err = state.prefix ? csv_close(&state.index) : 0;

	if (err)
		inject_fail("cannot write %s" INDEX_NAME ": %s", state.prefix, strerror(-err));
	kernel_filter_free(&state.filter);
	free(state.prefix);
	free(state.saved);
}

const struct inject_mode inject_trace = { .name = "trace", .create = create, .finish = finish };
