// SPDX-License-Identifier: MIT
/* Telling a context's service, and then its user. */
#include "hsa_glue/context.h"

static void leave(struct kfdprof_hsa_context *const *context)
{
	pthread_rwlock_unlock(&(*context)->callbacks);
}

/* Keeps kh_context_silence() waiting to the end of the scope. */
#define enter(context)                                                                        \
	struct kfdprof_hsa_context *const entered_ __attribute__((cleanup(leave))) = context; \
	pthread_rwlock_rdlock(&entered_->callbacks)

void kh_context_silence(struct kfdprof_hsa_context *context)
{
	pthread_rwlock_wrlock(&context->callbacks);
	context->silenced = true;
	pthread_rwlock_unlock(&context->callbacks);
}

bool kh_context_begin(struct kfdprof_hsa_context *context, struct kh_job *job)
{
	const struct kfdprof_hsa_context_opts *opts = &context->opts;

	enter(context);
	if (context->silenced || (opts->submitted && !opts->submitted(opts->user, job->dispatch)))
		return false;
	return !context->service->begin || context->service->begin(context->data, job);
}

void kh_context_placed(struct kfdprof_hsa_context *context, struct kh_job *job)
{
	enter(context);
	if (!context->silenced && context->service->placed)
		context->service->placed(context->data, job);
}

void kh_context_admitted(struct kfdprof_hsa_context *context, struct kh_job *job)
{
	enter(context);
	if (!context->silenced && context->service->admitted)
		context->service->admitted(context->data, job);
}

void kh_context_complete(struct kfdprof_hsa_context *context, struct kh_job *job)
{
	enter(context);
	if (context->silenced)
		return;
	if (context->service->complete)
		context->service->complete(context->data, job);
	if (context->opts.completed)
		context->opts.completed(context->opts.user, job->dispatch);
}

void kh_context_code_loaded(struct kfdprof_hsa_context *context,
			    const struct kfdprof_hsa_code_object *code)
{
	if (!kh_context_has_agent(context, code->agent))
		return;
	if (context->service->code_loaded)
		context->service->code_loaded(context->data, code);
	if (context->opts.code_loaded)
		context->opts.code_loaded(context->opts.user, code);
}

void kh_context_code_unloading(struct kfdprof_hsa_context *context,
			       const struct kfdprof_hsa_code_object *code)
{
	if (!kh_context_has_agent(context, code->agent))
		return;
	if (context->service->code_unloading)
		context->service->code_unloading(context->data, code);
	if (context->opts.code_unloading)
		context->opts.code_unloading(context->opts.user, code);
}
