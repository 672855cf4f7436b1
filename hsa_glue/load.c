// SPDX-License-Identifier: MIT
/* This library as a tool in its own right, and the reasons why it may not have become one. */
#include <dlfcn.h>

#include "hsa_glue/binding.h"

/* With rocprofiler-register, ROCr ignores HSA_TOOLS_LIB while a rocprofiler-sdk tool is present. */
#define ALLOW_TOOLS "HSA_TOOLS_ROCPROFILER_V1_TOOLS"

bool OnLoad(void *api_table, uint64_t version, uint64_t failed_count, const char *const *failed);
void OnUnload(void);

/* ROCr loads and unloads tools under a lock of its own. */
static struct kfdprof_hsa *attached;
static struct kfdprof_error refusal;
static atomic_bool asked_too_late;

static bool switched_on(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value && strcmp(value, "0") != 0;
}

bool OnLoad(void *api_table, uint64_t version unused_arg, uint64_t failed_count unused_arg,
	    const char *const *failed unused_arg)
{
	struct kfdprof_hsa_opts opts = { .size = sizeof(opts) };
	struct kfdprof_error error;

	/* ROCr finds this function through any library that links us and has none itself. */
	if (attached)
		return true;
	if (switched_on("KFDPROF_COUNT_WAVES"))
		opts.flags = KFDPROF_HSA_COUNT_WAVES | KFDPROF_HSA_NO_CODE_IMAGES;
	if (!kfdprof_hsa_attach(api_table, &opts, &attached, &error))
		return true;
	/* There is no caller to tell. */
	fprintf(stderr, "kfdprof: %s; running without it\n", error.message);
	return false;
}

void OnUnload(void)
{
	kfdprof_hsa_detach(attached);
	attached = NULL;
}

void kh_note_refusal(const struct kfdprof_error *why)
{
	refusal = *why;
}

/* The list is separated by spaces, and a backslash protects the next character. */
static int add_to_tools(const char *path, struct kfdprof_error *error)
{
	const char *old = getenv("HSA_TOOLS_LIB") ?: "";
	auto_free char *list = malloc(2 * strlen(path) + strlen(old) + 2);
	char *end = list;

	if (!list)
		return no_memory(error);
	for (; *path; *end++ = *path++)
		if (strchr(" \"\\", *path))
			*end++ = '\\';
	*end = '\0';
	if (strstr(old, list))
		return 0;
	/* First, so that no other tool moves our packets after us. */
	if (*old)
		stpcpy(stpcpy(end, " "), old);
	return setenv("HSA_TOOLS_LIB", list, true) ? no_memory(error) : 0;
}

static int too_late(struct kfdprof_error *error)
{
	return failure(error, -EALREADY,
		       "too late to intercept dispatches: ROCr had already started; ask before "
		       "the first HSA or HIP call, or set HSA_TOOLS_LIB=libkfdprof-hsa.so.0");
}

int kfdprof_hsa_request_load(struct kfdprof_error *error)
{
	auto_free char *path = NULL;
	Dl_info self;

	asked_too_late = kh_started_without_us();
	if (asked_too_late)
		return too_late(error);
	if (!dladdr(&attached, &self) || !(path = realpath(self.dli_fname, NULL)))
		return failure(error, -ENOENT, "cannot find libkfdprof-hsa's own file");
	if (setenv(ALLOW_TOOLS, "1", true))
		return no_memory(error);
	return add_to_tools(path, error);
}

int kfdprof_hsa_intercepting(const struct kfdprof_hsa *hsa, struct kfdprof_error *error)
{
	const char *tools = getenv("HSA_TOOLS_LIB");

	if (hsa->inherited || hsa->attachments || hsa->flags & KFDPROF_HSA_OWN_INTERCEPTION)
		return kh_check_owner(hsa, error);
	if (refusal.code)
		return failure(error, refusal.code, "%s", refusal.message);
	if (asked_too_late)
		return too_late(error);
	if (!tools || !*tools)
		return failure(error, -ENOLINK,
			       "ROCr never loaded kfdprof as a tool; set "
			       "HSA_TOOLS_LIB=libkfdprof-hsa.so.0, or call "
			       "kfdprof_hsa_request_load() before hsa_init()");
	return failure(error, -ENOLINK,
		       "ROCr never loaded kfdprof as a tool; check that HSA_TOOLS_LIB (%.200s) "
		       "names it and was set before hsa_init(), and set " ALLOW_TOOLS "=1",
		       tools);
}
