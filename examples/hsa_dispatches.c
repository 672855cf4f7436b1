// SPDX-License-Identifier: MIT
/*
 * A tool that prints every kernel of an unmodified HSA or HIP program.
 *
 *	cc -shared -fPIC -o dispatches.so hsa_dispatches.c $(pkg-config --cflags --libs kfdprof-hsa)
 *	HSA_TOOLS_LIB=./dispatches.so APP
 */
#include <inttypes.h>
#include <stdio.h>

#include <kfdprof/hsa_context.h>
#include <kfdprof/hsa_tool.h>

bool OnLoad(void *api_table, uint64_t version, uint64_t failed_count, const char *const *failed);
void OnUnload(void);

static struct kfdprof_hsa *hsa;
static struct kfdprof_hsa_context *context;

static void print_dispatch(void *stream, const struct kfdprof_hsa_dispatch *dispatch)
{
	fprintf(stream, "%s on %s: %" PRIu64 " work-items, %u VGPRs, %" PRIu64 " ns\n",
		dispatch->kernel->name, dispatch->agent->name,
		dispatch->grid[0] * dispatch->grid[1] * dispatch->grid[2],
		dispatch->kernel->vgpr_count, dispatch->end_ns - dispatch->start_ns);
}

/* Many programs exit without shutting HSA down. */
__attribute__((destructor)) static void finish(void)
{
	kfdprof_hsa_context_destroy(context);
	context = NULL;
}

void OnUnload(void)
{
	finish();
	kfdprof_hsa_detach(hsa);
	hsa = NULL;
}

bool OnLoad(void *api_table, uint64_t version, uint64_t failed_count, const char *const *failed)
{
	const struct kfdprof_hsa_context_opts opts = {
		.size = sizeof(opts),
		.user = stderr,
		.completed = print_dispatch,
	};
	struct kfdprof_error error;

	(void)version, (void)failed_count, (void)failed;
	if (kfdprof_hsa_attach(api_table, NULL, &hsa, &error) ||
	    kfdprof_hsa_context_create(hsa, &opts, &context, &error) ||
	    kfdprof_hsa_context_start(context, &error)) {
		fprintf(stderr, "dispatches: %s\n", error.message);
		OnUnload();
		return false;
	}
	return true;
}
