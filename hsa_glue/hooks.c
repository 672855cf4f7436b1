// SPDX-License-Identifier: MIT
/*
 * Our entries in ROCr's table. Each calls the one that it replaced, which may be another tool's,
 * and none lets a failure of ours reach the application.
 */
#include "hsa_glue/api_table.h"
#include "hsa_glue/code.h"
#include "hsa_glue/rewriter.h"

typedef void (*queue_error_handler)(hsa_status_t status, hsa_queue_t *queue, void *data);
typedef hsa_status_t intercept_register_call(hsa_queue_t *queue,
					     __typeof__(kfdprof_hsa_rewrite) *handler, void *data);

static struct kfdprof_hsa *_Atomic hooked;
static const struct kh_api_table *hooked_table;
static void *replaced[KH_ENTRIES];
static bool tool_below; /* another tool had hsa_queue_create before us */
static pthread_mutex_t cooperative_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool creating_private_queue;

#define next(entry, like) ((__typeof__(like) *)replaced[entry])

static struct kfdprof_hsa *binding(void)
{
	struct kfdprof_hsa *hsa = hooked;

	return hsa && !hsa->inherited ? hsa : NULL;
}

static const struct kfdprof_hsa_agent *agent_to_watch(hsa_agent_t agent)
{
	struct kfdprof_hsa *hsa = binding();

	if (!hsa || creating_private_queue)
		return NULL;
	return kfdprof_hsa_agent_by_handle(hsa, agent.handle);
}

/* Returns false if @queue is not an intercept queue. */
static bool watch(const struct kfdprof_hsa_agent *agent, hsa_queue_t *queue)
{
	struct kfdprof_hsa_rewriter *rewriter;

	if (kh_rewriter_find(kh_agent(agent)->hsa, queue) ||
	    kh_rewriter_create(kh_agent(agent), queue, true, &rewriter, NULL))
		return true;
	if (!next(KH_INTERCEPT_REGISTER, intercept_register_call)(queue, kfdprof_hsa_rewrite,
								  rewriter))
		return true;
	kfdprof_hsa_rewriter_destroy(rewriter);
	return false;
}

/* A tool that is loaded after us comes in here. We register first, so our packets go out as is. */
static hsa_status_t intercept_create(hsa_agent_t handle, uint32_t size, hsa_queue_type32_t type,
				     queue_error_handler on_error, void *data,
				     uint32_t private_size, uint32_t group_size,
				     hsa_queue_t **queue)
{
	const struct kfdprof_hsa_agent *agent = agent_to_watch(handle);
	hsa_status_t status = next(KH_INTERCEPT_CREATE, hsa_queue_create)(
		handle, size, type, on_error, data, private_size, group_size, queue);

	if (!status && agent)
		watch(agent, *queue);
	return status;
}

/*
 * All who ask for a cooperative queue share one, but ROCr would delete it with the first intercept
 * queue around it. So they share one intercept queue too, which is never destroyed.
 */
static hsa_status_t share_cooperative_queue(struct kh_agent *agent, uint32_t size,
					    hsa_queue_t **queue)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	hold_lock(&cooperative_lock);
	if (agent->cooperative_queue)
		*queue = agent->cooperative_queue;
	else
		status = intercept_create((hsa_agent_t){ agent->public.handle }, size,
					  HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL, 0, 0, queue);
	if (status)
		return status;
	agent->cooperative_queue = *queue;
	agent->cooperative_users++;
	return HSA_STATUS_SUCCESS;
}

/*
 * The queue underneath must go with its last user, or ROCr 7 crashes in hsa_shut_down(). Asking for
 * it again gives a handle through which to drop both references, unless another tool wraps that.
 */
static void leave_cooperative_queue(struct kfdprof_hsa_rewriter *rewriter)
{
	struct kh_agent *agent = rewriter->agent;
	hsa_queue_t *inner;

	hold_lock(&cooperative_lock);
	if (--agent->cooperative_users || tool_below ||
	    next(KH_QUEUE_CREATE, hsa_queue_create)(
		    (hsa_agent_t){ agent->public.handle }, agent->cooperative_queue->size,
		    HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL, 0, 0, &inner))
		return;
	kh_rewriter_forget_queue(rewriter);
	next(KH_QUEUE_DESTROY, hsa_queue_destroy)(inner);
	next(KH_QUEUE_DESTROY, hsa_queue_destroy)(inner);
	kfdprof_hsa_rewriter_destroy(rewriter);
	agent->cooperative_queue = NULL;
}

static hsa_status_t queue_create(hsa_agent_t handle, uint32_t size, hsa_queue_type32_t type,
				 queue_error_handler on_error, void *data, uint32_t private_size,
				 uint32_t group_size, hsa_queue_t **queue)
{
	const struct kfdprof_hsa_agent *agent = agent_to_watch(handle);

	if (agent && queue && type == HSA_QUEUE_TYPE_COOPERATIVE)
		return share_cooperative_queue(kh_agent(agent), size, queue);
	if (!agent || tool_below) {
		hsa_status_t status = next(KH_QUEUE_CREATE, hsa_queue_create)(
			handle, size, type, on_error, data, private_size, group_size, queue);

		if (status || !agent || watch(agent, *queue))
			return status;
		/* That tool only looks on, and its queue cannot be intercepted afterwards. */
		next(KH_QUEUE_DESTROY, hsa_queue_destroy)(*queue);
	}
	return intercept_create(handle, size, type, on_error, data, private_size, group_size,
				queue);
}

hsa_status_t kh_create_private_queue(hsa_agent_t agent, uint32_t size, queue_error_handler on_error,
				     void *data, hsa_queue_t **queue)
{
	hsa_status_t status;

	creating_private_queue = true;
	status = rocr.hsa_queue_create(agent, size, HSA_QUEUE_TYPE_MULTI, on_error, data, 0, 0,
				       queue);
	creating_private_queue = false;
	return status;
}

static hsa_status_t queue_destroy(hsa_queue_t *queue)
{
	struct kfdprof_hsa *hsa = binding();
	struct kfdprof_hsa_rewriter *rewriter = hsa ? kh_rewriter_find(hsa, queue) : NULL;
	hsa_status_t status;

	if (rewriter && queue == rewriter->agent->cooperative_queue) {
		leave_cooperative_queue(rewriter);
		return HSA_STATUS_SUCCESS;
	}
	if (rewriter)
		kh_rewriter_forget_queue(rewriter);
	status = next(KH_QUEUE_DESTROY, hsa_queue_destroy)(queue);
	kfdprof_hsa_rewriter_destroy(rewriter);
	return status;
}

static hsa_status_t signal_destroy(hsa_signal_t signal)
{
	struct kfdprof_hsa *hsa = binding();

	if (hsa)
		kfdprof_hsa_signal_destroying(hsa);
	return next(KH_SIGNAL_DESTROY, signal_destroy)(signal);
}

/* The application may not switch off the timestamps of a queue that we watch. */
static hsa_status_t set_profiler_enabled(hsa_queue_t *queue, int enable)
{
	struct kfdprof_hsa *hsa = binding();

	return next(KH_SET_PROFILER_ENABLED, hsa_amd_profiling_set_profiler_enabled)(
		queue, enable || (hsa && kh_rewriter_find(hsa, queue)));
}

static hsa_status_t set_cu_mask(const hsa_queue_t *queue, uint32_t bit_count, const uint32_t *words)
{
	struct kfdprof_hsa *hsa = binding();
	hsa_status_t status = next(KH_SET_CU_MASK, set_cu_mask)(queue, bit_count, words);

	if (hsa && (!status || (int)status == HSA_STATUS_CU_MASK_REDUCED))
		kfdprof_hsa_rewriter_masked(kh_rewriter_find(hsa, queue), bit_count, words);
	return status;
}

static hsa_status_t after_load(hsa_executable_t executable, hsa_status_t status)
{
	struct kfdprof_hsa *hsa = binding();

	if (!status && hsa)
		kh_code_track(hsa, executable, NULL);
	return status;
}

static hsa_status_t executable_load(hsa_executable_t executable, hsa_agent_t agent,
				    hsa_code_object_reader_t reader, const char *options,
				    hsa_loaded_code_object_t *loaded)
{
	return after_load(executable, next(KH_EXECUTABLE_LOAD, executable_load)(
					      executable, agent, reader, options, loaded));
}

static hsa_status_t executable_load_legacy(hsa_executable_t executable, hsa_agent_t agent,
					   hsa_code_object_t code, const char *options)
{
	return after_load(executable, next(KH_EXECUTABLE_LOAD_LEGACY, executable_load_legacy)(
					      executable, agent, code, options));
}

static hsa_status_t executable_freeze(hsa_executable_t executable, const char *options)
{
	hsa_status_t status = next(KH_EXECUTABLE_FREEZE, executable_freeze)(executable, options);
	struct kfdprof_hsa *hsa = binding();

	if (!status && hsa)
		kfdprof_hsa_executable_frozen(hsa, executable.handle, NULL);
	return status;
}

static hsa_status_t executable_destroy(hsa_executable_t executable)
{
	struct kfdprof_hsa *hsa = binding();

	if (hsa)
		kfdprof_hsa_executable_destroying(hsa, executable.handle);
	return next(KH_EXECUTABLE_DESTROY, executable_destroy)(executable);
}

static void *const hooks[KH_ENTRIES] = {
	[KH_QUEUE_CREATE] = queue_create,
	[KH_QUEUE_DESTROY] = queue_destroy,
	[KH_SIGNAL_DESTROY] = signal_destroy,
	[KH_EXECUTABLE_DESTROY] = executable_destroy,
	[KH_EXECUTABLE_LOAD_LEGACY] = executable_load_legacy,
	[KH_EXECUTABLE_FREEZE] = executable_freeze,
	[KH_EXECUTABLE_LOAD] = executable_load,
	[KH_SET_PROFILER_ENABLED] = set_profiler_enabled,
	[KH_SET_CU_MASK] = set_cu_mask,
	[KH_INTERCEPT_CREATE] = intercept_create,
};

int kh_hooks_install(struct kfdprof_hsa *hsa, void *api_table, struct kfdprof_error *error)
{
	for (enum kh_entry entry = 0; entry < KH_ENTRIES; entry++) {
		replaced[entry] = *kh_api_table_entry(api_table, entry);
		if (!replaced[entry])
			return failure(error, -ELIBBAD, "ROCr's API table has an empty entry");
	}
	tool_below = !kh_rocr_owns(replaced[KH_QUEUE_CREATE]);
	hooked_table = api_table;
	hooked = hsa;
	for (enum kh_entry entry = 0; entry < KH_ENTRIES; entry++)
		if (hooks[entry])
			*kh_api_table_entry(api_table, entry) = hooks[entry];
	return 0;
}

/* A hook that another tool has wrapped stays in the chain, and from now on only passes calls on. */
void kh_hooks_remove(void)
{
	hooked = NULL;
	for (enum kh_entry entry = 0; entry < KH_ENTRIES; entry++) {
		void **place = kh_api_table_entry(hooked_table, entry);

		if (*place == hooks[entry])
			*place = replaced[entry];
	}
}
