// SPDX-License-Identifier: MIT
#include "hsa_glue/binding.h"

#include "hsa_glue/api_table.h"
#include "hsa_glue/code.h"
#include "hsa_glue/rewriter.h"

#define KNOWN_FLAGS                                                                        \
	(KFDPROF_HSA_LOAD_RUNTIME | KFDPROF_HSA_NO_CODE_IMAGES | KFDPROF_HSA_COUNT_WAVES | \
	 KFDPROF_HSA_OWN_INTERCEPTION)

_Atomic uint64_t kh_epoch = 1;

/* Never held across hsa_init() or hsa_shut_down(), which call back into this file. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct kfdprof_hsa *binding;

static void forget_parent(void)
{
	pthread_mutex_init(&lock, NULL);
	if (binding)
		binding->inherited = true;
	kh_epoch++;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_parent);
}

static void destroy(struct kfdprof_hsa *hsa)
{
	kh_rewriters_retire(hsa);
	kh_code_forget_all(hsa);
	kh_agents_free(hsa);
	free(hsa);
}

static int create(struct kfdprof_error *error)
{
	struct kfdprof_hsa *hsa = calloc(1, sizeof(*hsa));
	int err;

	if (!hsa)
		return no_memory(error);
	pthread_mutex_init(&hsa->lock, NULL);
	pthread_mutex_init(&hsa->completing, NULL);
	pthread_mutex_init(&hsa->code_events, NULL);
	TAILQ_INIT(&hsa->rewriters);
	TAILQ_INIT(&hsa->code);
	err = kh_rocr_query(error) ?: kh_agents_list(hsa, error);
	if (err) {
		destroy(hsa);
		return err;
	}
	binding = hsa;
	return 0;
}

static int add_user(uint32_t flags, struct kfdprof_error *error)
{
	int err = binding ? kh_check_owner(binding, error) : create(error);

	if (err)
		return err;
	binding->users++;
	if (!(flags & KFDPROF_HSA_NO_CODE_IMAGES))
		binding->keep_images = true;
	binding->flags |= flags;
	return 0;
}

static void drop_user(void)
{
	if (--binding->users)
		return;
	destroy(binding);
	binding = NULL;
}

static int prepare(const struct kfdprof_hsa_opts *theirs, const void *api_table, uint32_t *flags,
		   struct kfdprof_error *error)
{
	struct kfdprof_hsa_opts opts;
	int err = read_opts(&opts, theirs, error);

	if (err)
		return err;
	if (opts.flags & ~KNOWN_FLAGS)
		return failure(error, -EINVAL, "unknown flags %#x", opts.flags & ~KNOWN_FLAGS);
	*flags = opts.flags;

	hold_lock(&lock);
	return kh_rocr_find(api_table, opts.flags & KFDPROF_HSA_LOAD_RUNTIME, error);
}

int kfdprof_hsa_open(const struct kfdprof_hsa_opts *opts, struct kfdprof_hsa **out,
		     struct kfdprof_error *error)
{
	uint32_t flags;
	int err = prepare(opts, NULL, &flags, error);

	if (err)
		return err;
	/* ROCr says "out of resources" whatever went wrong. */
	if (rocr.hsa_init())
		return failure(error, -EIO,
			       "ROCr's hsa_init failed: it may not know this GPU, or /dev/kfd is "
			       "missing or closed to this user");
	pthread_mutex_lock(&lock);
	err = add_user(flags, error);
	if (!err)
		*out = binding;
	pthread_mutex_unlock(&lock);
	if (err)
		rocr.hsa_shut_down();
	return err;
}

void kfdprof_hsa_close(struct kfdprof_hsa *hsa)
{
	if (!hsa || hsa->inherited)
		return;
	pthread_mutex_lock(&lock);
	drop_user();
	pthread_mutex_unlock(&lock);
	rocr.hsa_shut_down();
}

static int attach(void *api_table, const struct kfdprof_hsa_opts *opts, struct kfdprof_hsa **out,
		  struct kfdprof_error *error)
{
	uint32_t flags;
	int err = kh_api_table_check(api_table, error) ?: prepare(opts, api_table, &flags, error);

	if (err)
		return err;

	hold_lock(&lock);
	/* A forked child has shut its parent's ROCr down and is starting its own. */
	if (binding && binding->inherited)
		binding = NULL;
	err = add_user(flags, error);
	if (err)
		return err;
	err = binding->attachments ? 0 : kh_hooks_install(binding, api_table, error);
	if (err) {
		drop_user();
		return err;
	}
	binding->attachments++;
	*out = binding;
	return 0;
}

int kfdprof_hsa_attach(void *api_table, const struct kfdprof_hsa_opts *opts,
		       struct kfdprof_hsa **out, struct kfdprof_error *error)
{
	struct kfdprof_error why;
	int err = attach(api_table, opts, out, &why);

	if (!err)
		return 0;
	kh_note_refusal(&why);
	return failure(error, err, "%s", why.message);
}

void kfdprof_hsa_detach(struct kfdprof_hsa *hsa)
{
	if (!hsa || hsa->inherited)
		return;

	hold_lock(&lock);
	if (!--hsa->attachments)
		kh_hooks_remove();
	drop_user();
}

bool kh_started_without_us(void)
{
	hold_lock(&lock);
	if (binding && binding->attachments)
		return false;
	return !kh_rocr_find(NULL, false, NULL) && kh_rocr_running();
}
