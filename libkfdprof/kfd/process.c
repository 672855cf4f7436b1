// SPDX-License-Identifier: MIT
#include "libkfdprof/kfd/process.h"

#include <pthread.h>

#define RETRY_NS (5 * NS_PER_MS)

static struct {
	pthread_mutex_t mutex;
	size_t handles;
	uint64_t epoch; /* counts forks; references of an earlier epoch are the parent's */
	struct kp_driver driver;
	struct kp_hold *holds;
} process = { .mutex = PTHREAD_MUTEX_INITIALIZER, .driver.fd = -1 };

static void lock_process(void)
{
	pthread_mutex_lock(&process.mutex);
}

static void unlock_process(void)
{
	pthread_mutex_unlock(&process.mutex);
}

static void forget(struct kp_hold *hold)
{
	struct kp_hold **link = &process.holds;

	while (*link != hold)
		link = &(*link)->next;
	*link = hold->next;
	close_descriptor(&hold->fd);
	free(hold);
}

static void close_driver(void)
{
	close_descriptor(&process.driver.fd);
	process.driver.fd = -1;
}

/* A child that kept our descriptors would keep its parent's holds alive after the parent died. */
static void start_child(void)
{
	while (process.holds)
		forget(process.holds);
	close_driver();
	process.epoch++;
	unlock_process();
}

static void watch_forks(void)
{
	pthread_atfork(lock_process, unlock_process, start_child);
}

void kp_process_attach(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_forks);
	lock_process();
	process.handles++;
	unlock_process();
}

int kp_process_driver(const struct kfdprof_gpu *gpu, const struct kp_driver **driver,
		      struct kfdprof_error *error)
{
	int err = kp_gpu_require_live(gpu, error);

	if (err)
		return err;
	lock_process();
	if (process.driver.fd < 0)
		err = kp_driver_open(&process.driver, error);
	unlock_process();
	*driver = &process.driver;
	return err;
}

const struct kp_driver *kp_hold_driver(void)
{
	return &process.driver;
}

static uint64_t place_of(const struct kfdprof_gpu *gpu, const struct kp_hold_type *type)
{
	if (type->per_partition || !gpu->card_location)
		return BIT(63) | gpu->info.node;
	return (uint64_t)gpu->info.pci_domain << 16 | gpu->card_location;
}

struct kp_hold *kp_hold_find(const struct kfdprof_gpu *gpu, enum kp_hold_kind kind)
{
	struct kp_hold *hold = process.holds;

	while (hold && (hold->type->kind != kind || hold->place != place_of(gpu, hold->type)))
		hold = hold->next;
	return hold;
}

bool kp_hold_peek(const struct kfdprof_gpu *gpu, enum kp_hold_kind kind, struct kp_hold *copy)
{
	const struct kp_hold *hold;

	lock_process();
	hold = kp_hold_find(gpu, kind);
	if (hold)
		*copy = *hold;
	unlock_process();
	return hold;
}

static uint32_t *refs_of(struct kfdprof_gpu *gpu)
{
	if (gpu->refs_epoch != process.epoch) {
		memset(gpu->refs, 0, sizeof(gpu->refs));
		gpu->refs_epoch = process.epoch;
	}
	return gpu->refs;
}

static int get_locked(struct kfdprof_gpu *gpu, const struct kp_hold_type *type,
		      struct kfdprof_error *error)
{
	struct kp_hold *hold = kp_hold_find(gpu, type->kind);
	int err;

	if (!hold) {
		hold = malloc(sizeof(*hold));
		if (!hold)
			return no_memory(error);
		*hold = (struct kp_hold){
			.next = process.holds,
			.type = type,
			.place = place_of(gpu, type),
			.gpu_id = gpu->info.gpu_id,
			.fd = -1,
		};
		process.holds = hold;
	}
	err = type->take(gpu, hold, error);
	if (!err) {
		hold->refs++;
		refs_of(gpu)[type->kind]++;
	} else if (!hold->refs) {
		forget(hold);
	}
	return err;
}

int kp_hold_get(struct kfdprof_gpu *gpu, const struct kp_hold_type *type,
		struct kfdprof_error *error)
{
	int err;

	lock_process();
	err = get_locked(gpu, type, error);
	unlock_process();
	return err;
}

int kp_hold_wait(struct kfdprof_gpu *gpu, const struct kp_hold_type *type, uint32_t wait_ms,
		 struct kfdprof_error *error)
{
	uint64_t deadline = monotonic_ns() + wait_ms * NS_PER_MS;

	/* The kernel has no way to wait for its lock, and a blocking file lock has no time-out. */
	while (monotonic_ns() < deadline) {
		struct kfdprof_error attempt;
		int err = kp_hold_get(gpu, type, &attempt);

		if (err != -EBUSY)
			return err ? failure(error, err, "%s", attempt.message) : 0;
		nanosleep(&(struct timespec){ .tv_nsec = RETRY_NS }, NULL);
	}
	return kp_hold_get(gpu, type, error);
}

static int put_locked(struct kfdprof_gpu *gpu, enum kp_hold_kind kind, struct kfdprof_error *error)
{
	struct kp_hold *hold = kp_hold_find(gpu, kind);
	int err;

	refs_of(gpu)[kind]--;
	if (!hold || --hold->refs)
		return 0;
	err = hold->type->drop(gpu, hold, error);
	forget(hold);
	return err;
}

int kp_hold_put(struct kfdprof_gpu *gpu, const struct kp_hold_type *type,
		struct kfdprof_error *error)
{
	int err;

	lock_process();
	if (refs_of(gpu)[type->kind])
		err = put_locked(gpu, type->kind, error);
	else
		err = failure(error, -EINVAL, "the %s was not taken through node %u", type->name,
			      gpu->info.node);
	unlock_process();
	return err;
}

void kp_process_detach(struct kfdprof *handle)
{
	lock_process();
	for (enum kp_hold_kind kind = 0; kind < KP_HOLD_KINDS; kind++)
		for (size_t i = 0; i < handle->gpu_count; i++)
			while (refs_of(&handle->gpus[i])[kind])
				put_locked(&handle->gpus[i], kind, NULL);
	if (!--process.handles)
		close_driver();
	unlock_process();
}
