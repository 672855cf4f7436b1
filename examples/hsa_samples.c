// SPDX-License-Identifier: MIT
/*
 * A tool that says how an unmodified program's PC samples spread over the GPU's chiplets.
 *
 *	cc -shared -fPIC -o samples.so hsa_samples.c $(pkg-config --cflags --libs kfdprof-hsa)
 *	HSA_TOOLS_LIB=./samples.so APP
 */
#include <stdio.h>

#include <kfdprof/hsa_sample.h>
#include <kfdprof/hsa_tool.h>

bool OnLoad(void *api_table, uint64_t version, uint64_t failed_count, const char *const *failed);
void OnUnload(void);

static struct kfdprof_hsa *hsa;
static struct kfdprof_hsa_context *sampling;
static unsigned long by_chiplet[UINT8_MAX + 1];

static void count_samples(void *user, const struct kfdprof_hsa_sample_batch *batch)
{
	(void)user;
	for (size_t i = 0; i < batch->count; i++)
		by_chiplet[batch->samples[i].chiplet]++;
}

/* Destroying the context delivers the last samples. Many programs never shut HSA down. */
__attribute__((destructor)) static void report(void)
{
	kfdprof_hsa_context_destroy(sampling);
	for (int i = 0; sampling && i <= UINT8_MAX; i++)
		if (by_chiplet[i])
			fprintf(stderr, "chiplet %d: %lu samples\n", i, by_chiplet[i]);
	sampling = NULL;
}

void OnUnload(void)
{
	report();
	kfdprof_hsa_detach(hsa);
	hsa = NULL;
}

bool OnLoad(void *api_table, uint64_t version, uint64_t failed_count, const char *const *failed)
{
	const struct kfdprof_hsa_sample_opts opts = { .size = sizeof(opts),
						      .samples = count_samples };
	struct kfdprof_error error;

	(void)version, (void)failed_count, (void)failed;
	if (!kfdprof_hsa_attach(api_table, NULL, &hsa, &error) &&
	    !kfdprof_hsa_sample_create(hsa, NULL, &opts, &sampling, &error) &&
	    !kfdprof_hsa_context_start(sampling, &error))
		return true;
	fprintf(stderr, "samples: %s\n", error.message);
	OnUnload();
	return false;
}
