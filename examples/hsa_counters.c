// SPDX-License-Identifier: MIT
/*
 * A tool that prints two counters for every kernel of an unmodified HSA or HIP program.
 *
 *	cc -shared -fPIC -o counters.so hsa_counters.c $(pkg-config --cflags --libs kfdprof-hsa)
 *	HSA_TOOLS_LIB=./counters.so APP
 */
#include <stdio.h>

#include <kfdprof/hsa_counters.h>
#include <kfdprof/hsa_tool.h>

bool OnLoad(void *api_table, uint64_t version, uint64_t failed_count, const char *const *failed);
void OnUnload(void);

static struct kfdprof_hsa *hsa;
static struct kfdprof_defs *defs;
static struct kfdprof_hsa_context *context;

static void print_values(void *stream, const struct kfdprof_hsa_dispatch *dispatch,
			 const struct kfdprof_reading *reading)
{
	const struct kfdprof_plan_output *output;

	for (size_t i = 0; (output = kfdprof_plan_output(reading->pass->plan, i)); i++)
		fprintf(stream, "%s: %s %g%s\n", dispatch->kernel->name, output->def->name,
			kfdprof_plan_total(output, reading->values),
			reading->caveats ? " (suspect)" : "");
}

static void print_failure(void *stream, const struct kfdprof_hsa_agent *agent,
			  const struct kfdprof_error *error)
{
	fprintf(stream, "not counting on %s: %s\n", agent->name, error->message);
}

static int start_counting(struct kfdprof_error *error)
{
	const struct kfdprof_hsa_counters_opts opts = {
		.size = sizeof(opts),
		.defs = defs,
		.names = (const char *[]){ "SQ_WAVES", "L2CacheHit" },
		.name_count = 2,
		.claim_flags = KFDPROF_CLAIM_STABLE_POWER,
		.user = stderr,
		.counted = print_values,
		.failed = print_failure,
	};
	int err = kfdprof_hsa_counters_create(hsa, NULL, &opts, &context, error);

	return err ? err : kfdprof_hsa_context_start(context, error);
}

bool OnLoad(void *api_table, uint64_t version, uint64_t failed_count, const char *const *failed)
{
	struct kfdprof_error error;

	(void)version, (void)failed_count, (void)failed;
	if (!kfdprof_hsa_attach(api_table, NULL, &hsa, &error) &&
	    !kfdprof_defs_create(&defs, &error) && !start_counting(&error))
		return true;
	fprintf(stderr, "counters: %s\n", error.message);
	OnUnload();
	return false;
}

void OnUnload(void)
{
	kfdprof_hsa_context_destroy(context);
	kfdprof_defs_destroy(defs);
	kfdprof_hsa_detach(hsa);
	context = NULL;
	defs = NULL;
	hsa = NULL;
}
