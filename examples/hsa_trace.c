// SPDX-License-Identifier: MIT
/*
 * A tool that traces every GPU for as long as a program uses HSA, and decodes the traces in memory.
 *
 *	cc -shared -fPIC -o trace.so hsa_trace.c $(pkg-config --cflags --libs kfdprof-hsa)
 *	HSA_TOOLS_LIB=./trace.so APP
 */
#include <inttypes.h>
#include <stdio.h>

#include <kfdprof/decoder.h>
#include <kfdprof/hsa_tool.h>
#include <kfdprof/hsa_trace.h>

bool OnLoad(void *api_table, uint64_t version, uint64_t failed_count, const char *const *failed);
void OnUnload(void);

static struct kfdprof_hsa *hsa;
static struct kfdprof_hsa_context *context;

static void print_trace(void *stream, const struct kfdprof_hsa_agent *agent,
			const struct kfdprof_hsa_dispatch *dispatch,
			const struct kfdprof_trace *trace)
{
	const struct kfdprof_se_trace *se = &trace->ses[0];
	struct kfdprof_decoder *decoder = NULL;
	struct kfdprof_error error;

	(void)dispatch;
	if (kfdprof_decoder_create(NULL, &decoder, &error) ||
	    kfdprof_decoder_feed(decoder, se->header, se->header_size, &error) ||
	    kfdprof_decoder_feed(decoder, se->data, se->size, &error) ||
	    kfdprof_decoder_finish(decoder, &error))
		fprintf(stderr, "trace: %s\n", error.message);
	else
		fprintf(stream,
			"%s, SE %" PRIu32 ", CU %" PRIu32 ": %" PRIu64 " waves, %" PRIu64
			" instructions\n",
			agent->name, se->se, trace->params->target_cu,
			kfdprof_decoder_summary(decoder)->waves,
			kfdprof_decoder_summary(decoder)->insts);
	kfdprof_decoder_destroy(decoder);
}

void OnUnload(void)
{
	kfdprof_hsa_context_destroy(context);
	kfdprof_hsa_detach(hsa);
}

bool OnLoad(void *api_table, uint64_t version, uint64_t failed_count, const char *const *failed)
{
	const struct kfdprof_hsa_trace_opts opts = {
		.size = sizeof(opts),
		.claim_flags = KFDPROF_CLAIM_STABLE_POWER,
		.whole_device = true,
		.user = stderr,
		.traced = print_trace,
	};
	struct kfdprof_error error;

	(void)version, (void)failed_count, (void)failed;
	hsa = NULL;
	context = NULL;
	if (kfdprof_hsa_attach(api_table, NULL, &hsa, &error) ||
	    kfdprof_hsa_trace_create(hsa, NULL, &opts, &context, &error) ||
	    kfdprof_hsa_context_start(context, &error)) {
		fprintf(stderr, "trace: %s\n", error.message);
		OnUnload();
		return false;
	}
	return true;
}
