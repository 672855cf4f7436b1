// SPDX-License-Identifier: MIT
#include <sys/queue.h>

#include "fakekfd/gpu/events.h"
#include "fakekfd/gpu/memory.h"

#define QUIET_MAILBOX UINT64_MAX
#define FIRST_OTHER_ID (1U << 30) /* of events that have no mailbox */
#define OTHER_EVENT_LIMIT 4096
#define FIRST_MINOR_WITH_AGES 14

/* One event of one WAIT_EVENTS call. */
struct watch {
	LIST_ENTRY(watch) link;
	struct event *event; /* NULL once destroyed */
	pthread_cond_t *wake;
	bool fired;
	bool sleeps; /* it had not fired when the call began */
};

struct event {
	bool exists, auto_reset, signaled;
	enum kfd_event_type type;
	union kfd_event_detail detail;
	LIST_HEAD(, watch) watches;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
	struct event *all; /* signal events by id, then the others */
	uint64_t *mailboxes;
	uint32_t signal_id_end; /* above any that was handed out */
} events;

void fk_events_lock(void)
{
	pthread_mutex_lock(&lock);
}

void fk_events_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

static bool is_signal(enum kfd_event_type type)
{
	return type == KFD_EVENT_SIGNAL || type == KFD_EVENT_DEBUG;
}

static struct event *slot_of(uint32_t id)
{
	if (events.all && id < KFD_SIGNAL_EVENT_LIMIT)
		return &events.all[id];
	if (events.all && id - FIRST_OTHER_ID < OTHER_EVENT_LIMIT)
		return &events.all[KFD_SIGNAL_EVENT_LIMIT + id - FIRST_OTHER_ID];
	return NULL;
}

static struct event *event_by_id(uint32_t id)
{
	struct event *event = slot_of(id);

	return event && event->exists ? event : NULL;
}

static void fire(struct event *event)
{
	struct watch *watch;

	event->signaled = true;
	if (is_signal(event->type))
		event->detail.age++;
	LIST_FOREACH(watch, &event->watches, link)
	{
		event->signaled &= !(event->auto_reset && watch->sleeps);
		watch->fired = true;
		pthread_cond_signal(watch->wake);
	}
}

static bool fire_if_mailed(uint32_t id)
{
	struct event *event = id < events.signal_id_end ? event_by_id(id) : NULL;

	if (!event || events.mailboxes[id] == QUIET_MAILBOX)
		return false;
	events.mailboxes[id] = QUIET_MAILBOX;
	fire(event);
	return true;
}

void fk_event_interrupt(uint32_t event_id)
{
	fk_events_lock();
	if (!fire_if_mailed(event_id))
		for (uint32_t id = 1; id < events.signal_id_end; id++)
			fire_if_mailed(id);
	fk_events_unlock();
}

void fk_events_raise(enum kfd_event_type type, union kfd_event_detail detail)
{
	fk_events_lock();
	for (uint32_t i = 0; i < OTHER_EVENT_LIMIT; i++) {
		struct event *event = event_by_id(FIRST_OTHER_ID + i);

		if (event && event->type == type) {
			event->detail = detail;
			fire(event);
		}
	}
	fk_events_unlock();
}

static int adopt_page(struct fk_buffer *page)
{
	size_t size = KFD_SIGNAL_EVENT_LIMIT * sizeof(*events.mailboxes);

	if (!page || events.mailboxes || page->size < size)
		return -EINVAL;
	page->holds_events = true;
	events.mailboxes = memset(fk_buffer_host(page), 0xff, size);
	return 0;
}

static int create(struct kfd_create_event_args *args)
{
	bool signal = is_signal(args->type);
	uint32_t id = signal ? 1 : FIRST_OTHER_ID;
	struct event *event;

	if (args->page_offset && adopt_page(fk_buffer_by_handle(args->page_offset)))
		return -EINVAL;
	if (signal && !events.mailboxes && adopt_page(fk_own_event_page()))
		return -ENOMEM;
	if (!events.all)
		events.all = calloc(KFD_SIGNAL_EVENT_LIMIT + OTHER_EVENT_LIMIT, sizeof(*event));
	if (!events.all)
		return -ENOMEM;
	while (event_by_id(id))
		id++;
	event = slot_of(id);
	if (!event)
		return -ENOSPC;
	*event = (struct event){ .exists = true,
				 .auto_reset = args->auto_reset,
				 .type = args->type };
	args->event_id = args->trigger_data = id;
	args->page_offset = 0;
	if (signal) {
		event->detail.age = 1;
		events.mailboxes[id] = QUIET_MAILBOX;
		events.signal_id_end = MAX(events.signal_id_end, id + 1);
		args->page_offset = fk_mmap_offset(KFD_MMAP_EVENTS, 0);
		args->slot = id;
	}
	return 0;
}

int fk_create_event(struct fk_call *call)
{
	int err;

	fk_events_lock();
	err = create(call->args);
	fk_events_unlock();
	return err;
}

static int destroy(struct event *event)
{
	struct watch *watch;

	LIST_FOREACH(watch, &event->watches, link)
	{
		watch->event = NULL;
		pthread_cond_signal(watch->wake);
	}
	event->exists = false;
	return 0;
}

static int set(struct event *event)
{
	if (event->type != KFD_EVENT_SIGNAL)
		return -EINVAL;
	fire(event);
	return 0;
}

static int reset(struct event *event)
{
	if (event->type != KFD_EVENT_SIGNAL)
		return -EINVAL;
	event->signaled = false;
	return 0;
}

static int with_event(uint32_t id, int (*apply)(struct event *event))
{
	struct event *event;
	int err;

	fk_events_lock();
	event = event_by_id(id);
	err = event ? apply(event) : -EINVAL;
	fk_events_unlock();
	return err;
}

static uint32_t named_event(const struct fk_call *call)
{
	return ((const struct kfd_event_args *)call->args)->event_id;
}

void fk_event_set(uint32_t event_id)
{
	with_event(event_id, set);
}

int fk_destroy_event(struct fk_call *call)
{
	return with_event(named_event(call), destroy);
}

int fk_set_event(struct fk_call *call)
{
	return with_event(named_event(call), set);
}

int fk_reset_event(struct fk_call *call)
{
	return with_event(named_event(call), reset);
}

/* One WAIT_EVENTS call. */
struct wait {
	struct kfd_wait_args *args;
	struct kfd_event_data *data;
	struct watch *watches;
	pthread_cond_t wake;
	bool ages;
};

static bool uses_age(const struct wait *wait, uint32_t i)
{
	return wait->ages && wait->watches[i].event->type == KFD_EVENT_SIGNAL &&
	       wait->data[i].detail.age;
}

static int start_watching(struct wait *wait)
{
	for (uint32_t i = 0; i < wait->args->event_count; i++) {
		struct event *event = event_by_id(wait->data[i].event_id);
		struct watch *watch = &wait->watches[i];

		if (!event)
			return -EINVAL;
		*watch = (struct watch){ .event = event, .wake = &wait->wake };
		watch->fired = event->signaled ||
			       (uses_age(wait, i) && wait->data[i].detail.age != event->detail.age);
		watch->sleeps = !watch->fired;
		event->signaled &= !event->auto_reset;
		LIST_INSERT_HEAD(&event->watches, watch, link);
	}
	return 0;
}

static enum kfd_wait_result outcome(const struct wait *wait)
{
	uint32_t fired = 0;

	for (uint32_t i = 0; i < wait->args->event_count; i++) {
		if (!wait->watches[i].event)
			return KFD_WAIT_FAIL;
		if (wait->watches[i].fired && !wait->args->wait_for_all)
			return KFD_WAIT_COMPLETE;
		fired += wait->watches[i].fired;
	}
	return fired == wait->args->event_count ? KFD_WAIT_COMPLETE : KFD_WAIT_TIMEOUT;
}

static enum kfd_wait_result sleep_until_outcome(struct wait *wait)
{
	uint32_t timeout_ms = wait->args->timeout_ms;
	uint64_t end = monotonic_ns() + timeout_ms * NS_PER_MS;
	struct timespec deadline = { (time_t)(end / NS_PER_S), (long)(end % NS_PER_S) };
	bool expired = !timeout_ms;

	while (!expired && outcome(wait) == KFD_WAIT_TIMEOUT) {
		if (timeout_ms == KFD_WAIT_FOREVER)
			pthread_cond_wait(&wait->wake, &lock);
		else
			expired = pthread_cond_clockwait(&wait->wake, &lock, CLOCK_MONOTONIC,
							 &deadline);
	}
	return outcome(wait);
}

/* Returns whether there is anything to copy back. */
static bool stop_watching(struct wait *wait)
{
	bool changed = false;

	for (uint32_t i = 0; i < wait->args->event_count; i++) {
		struct watch *watch = &wait->watches[i];

		if (!watch->event)
			continue;
		if (watch->fired && wait->args->result == KFD_WAIT_COMPLETE &&
		    (uses_age(wait, i) || watch->event->type == KFD_EVENT_MEMORY ||
		     watch->event->type == KFD_EVENT_HW_EXCEPTION)) {
			wait->data[i].detail = watch->event->detail;
			changed = true;
		}
		LIST_REMOVE(watch, link);
	}
	return changed;
}

int fk_wait_events(struct fk_call *call)
{
	struct kfd_wait_args *args = call->args;
	size_t size = args->event_count * sizeof(struct kfd_event_data);
	auto_free struct kfd_event_data *data = malloc(size + 1);
	auto_free struct watch *watches = calloc(args->event_count + 1UL, sizeof(*watches));
	struct wait wait = { args, data, watches, PTHREAD_COND_INITIALIZER,
			     fk_machine()->driver.kfd_minor >= FIRST_MINOR_WITH_AGES };
	int err = data && watches ? fk_copy_from_user(data, args->events_address, size) : -ENOMEM;
	int cancel_state;
	bool changed;

	args->result = KFD_WAIT_FAIL;
	if (err)
		return err;
	/* Whoever waits has just rung a doorbell, as likely as not. */
	fk_engine_wake();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	fk_events_lock();
	err = start_watching(&wait);
	if (!err)
		args->result = sleep_until_outcome(&wait);
	changed = stop_watching(&wait);
	fk_events_unlock();
	pthread_cond_destroy(&wait.wake);
	pthread_setcancelstate(cancel_state, NULL);
	if (args->result == KFD_WAIT_FAIL)
		return err ?: -EIO;
	return changed ? fk_copy_to_user(args->events_address, data, size) : 0;
}

void fk_events_forget(bool forked)
{
	fk_events_lock();
	if (events.all && !forked)
		for (size_t i = 0; i < KFD_SIGNAL_EVENT_LIMIT + OTHER_EVENT_LIMIT; i++)
			if (events.all[i].exists)
				destroy(&events.all[i]);
	free(events.all);
	memset(&events, 0, sizeof(events));
	fk_events_unlock();
}
