// SPDX-License-Identifier: MIT
#include "hsa_glue/code.h"

#include <search.h>

#include "hsa_glue/context.h"
#include "hsa_glue/rewriter.h"

#define code_info(handle, attribute, value)                           \
	(!rocr.loader.hsa_ven_amd_loader_loaded_code_object_get_info( \
		handle, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##attribute, value))

static _Atomic uint64_t last_code_id;

/* Ranges that overlap are equal, so a one-byte range finds the code object around it. */
static int compare_ranges(const void *left, const void *right)
{
	const struct kfdprof_hsa_code_object *a = left, *b = right;

	return (a->load_base >= b->load_base + b->load_size) -
	       (b->load_base >= a->load_base + a->load_size);
}

static void drop_code(struct kh_code *code)
{
	if (--code->references)
		return;
	kh_kernels_free(code);
	free((void *)code->public.uri);
	free((void *)code->public.image);
	free(code);
}

/* ROCr only points into the application's reader, which may go before the executable is frozen. */
static void copy_image(struct kh_code *code)
{
	const void *image = NULL;
	uint64_t size = 0;
	void *copy;

	if (!code_info(code->handle, CODE_OBJECT_STORAGE_MEMORY_BASE, &image) ||
	    !code_info(code->handle, CODE_OBJECT_STORAGE_MEMORY_SIZE, &size) || !image || !size)
		return;
	copy = malloc(size);
	if (!copy)
		return;
	code->public.image = memcpy(copy, image, size);
	code->public.image_size = size;
}

static hsa_status_t track_one(hsa_executable_t executable, hsa_loaded_code_object_t handle,
			      void *data)
{
	struct kfdprof_hsa *hsa = data;
	const struct kfdprof_hsa_agent *agent;
	hsa_agent_t owner = { 0 };
	struct kh_code *code;

	TAILQ_FOREACH(code, &hsa->code, link)
	if (code->handle.handle == handle.handle)
		return HSA_STATUS_SUCCESS;
	if (!code_info(handle, AGENT, &owner) ||
	    !(agent = kfdprof_hsa_agent_by_handle(hsa, owner.handle)))
		return HSA_STATUS_SUCCESS;

	code = calloc(1, sizeof(*code));
	if (!code)
		return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	code->handle = handle;
	code->references = 1;
	code->public.agent = agent;
	code->public.executable = executable.handle;
	if (hsa->keep_images)
		copy_image(code);
	TAILQ_INSERT_TAIL(&hsa->code, code, link);
	return HSA_STATUS_SUCCESS;
}

int kh_code_track(struct kfdprof_hsa *hsa, hsa_executable_t executable, struct kfdprof_error *error)
{
	hold_lock(&hsa->code_events);
	return rocr_call(error, loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects,
			 executable, track_one, hsa);
}

static int describe(struct kh_code *code, struct kfdprof_error *error)
{
	struct kfdprof_hsa_code_object *public = &code->public;
	uint32_t length = 0;
	char *uri;

	if (!code_info(code->handle, LOAD_BASE, &public->load_base) ||
	    !code_info(code->handle, LOAD_SIZE, &public->load_size) ||
	    !code_info(code->handle, LOAD_DELTA, &public->load_delta) ||
	    !code_info(code->handle, URI_LENGTH, &length))
		return failure(error, -EIO, "ROCr does not say where a code object is loaded");
	public->uri = uri = calloc(length + 1UL, 1);
	if (!uri)
		return no_memory(error);
	if (!code_info(code->handle, URI, uri))
		*uri = '\0';
	return kh_kernels_read(code, error);
}

static int add_to_index(struct kh_code *code, struct kfdprof_error *error)
{
	struct kh_agent *agent = kh_agent(code->public.agent);

	hold_lock(&agent->lock);
	if (!tsearch(code, &agent->code_by_address, compare_ranges))
		return no_memory(error);
	code->public.id = ++last_code_id;
	kh_epoch++;
	return 0;
}

static void forget(struct kfdprof_hsa *hsa, struct kh_code *code)
{
	struct kh_agent *agent = kh_agent(code->public.agent);

	pthread_mutex_lock(&agent->lock);
	if (code->public.id)
		tdelete(code, &agent->code_by_address, compare_ranges);
	kh_epoch++;
	pthread_mutex_unlock(&agent->lock);
	TAILQ_REMOVE(&hsa->code, code, link);
	drop_code(code);
}

int kfdprof_hsa_executable_frozen(struct kfdprof_hsa *hsa, uint64_t executable,
				  struct kfdprof_error *error)
{
	struct kfdprof_hsa_context *context;
	struct kh_code *code;
	int err = kh_check_owner(hsa, error)
			  ?: kh_code_track(hsa, (hsa_executable_t){ executable }, error);

	if (err)
		return err;

	hold_lock(&hsa->code_events);
	TAILQ_FOREACH(code, &hsa->code, link)
	{
		if (code->public.executable != executable || code->public.id)
			continue;
		err = describe(code, error) ?: add_to_index(code, error);
		if (err) {
			forget(hsa, code);
			return err;
		}
		LIST_FOREACH(context, &hsa->code_listeners, listening)
		kh_context_code_loaded(context, &code->public);
	}
	return 0;
}

void kfdprof_hsa_executable_destroying(struct kfdprof_hsa *hsa, uint64_t executable)
{
	struct kfdprof_hsa_context *context;

	if (hsa->inherited)
		return;
	/* Its kernels have finished, so report them while their code is still there. */
	kh_rewriters_flush(hsa, NULL, 0);

	hold_lock(&hsa->code_events);
	for (struct kh_code *code = TAILQ_FIRST(&hsa->code), *next; code; code = next) {
		next = TAILQ_NEXT(code, link);
		if (code->public.executable != executable)
			continue;
		if (code->public.id)
			LIST_FOREACH(context, &hsa->code_listeners, listening)
		kh_context_code_unloading(context, &code->public);
		forget(hsa, code);
	}
}

void kh_code_forget_all(struct kfdprof_hsa *hsa)
{
	for (struct kh_code *code = TAILQ_FIRST(&hsa->code), *next; code; code = next) {
		next = TAILQ_NEXT(code, link);
		forget(hsa, code);
	}
}

void kh_code_listen(struct kfdprof_hsa_context *context)
{
	struct kfdprof_hsa *hsa = context->hsa;
	struct kh_code *code;

	hold_lock(&hsa->code_events);
	LIST_INSERT_HEAD(&hsa->code_listeners, context, listening);
	TAILQ_FOREACH(code, &hsa->code, link)
	if (code->public.id)
		kh_context_code_loaded(context, &code->public);
}

void kh_code_stop_listening(struct kfdprof_hsa_context *context)
{
	hold_lock(&context->hsa->code_events);
	LIST_REMOVE(context, listening);
}

const struct kfdprof_hsa_kernel *kh_kernel_find(struct kh_agent *agent, uint64_t kernel_object)
{
	static const struct kfdprof_hsa_kernel unknown = { .symbol = "unknown", .name = "unknown" };
	const struct kfdprof_hsa_code_object key = { .load_base = kernel_object, .load_size = 1 };
	struct kh_code **code;

	hold_lock(&agent->lock);
	code = tfind(&key, &agent->code_by_address, compare_ranges);
	return (code ? kh_kernels_search(*code, kernel_object) : NULL) ?: &unknown;
}

void kh_kernel_hold(const struct kfdprof_hsa_kernel *kernel)
{
	if (kernel->code_object)
		((struct kh_code *)kernel->code_object)->references++;
}

void kh_kernel_drop(const struct kfdprof_hsa_kernel *kernel)
{
	if (kernel->code_object)
		drop_code((struct kh_code *)kernel->code_object);
}
