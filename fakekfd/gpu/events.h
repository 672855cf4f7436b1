/* SPDX-License-Identifier: MIT */
/* KFD events. They have a lock of their own, which nests inside the engine's. */
#pragma once

#include <uapi/kfd_events.h>

#include "fakekfd/part.h"

/* An interrupt from the GPU, which names an event whose mailbox it has written, or none. */
void fk_event_interrupt(uint32_t event_id);

void fk_event_set(uint32_t event_id);

/* Fires all the events of an exception's type. */
void fk_events_raise(enum kfd_event_type type, union kfd_event_detail detail);

/* Around a fork. */
void fk_events_lock(void);
void fk_events_unlock(void);

/* Waits that are under way fail, unless this is a forked child, where they do not exist. */
void fk_events_forget(bool forked);

int fk_create_event(struct fk_call *call); /* needs the engine's lock */
int fk_destroy_event(struct fk_call *call);
int fk_set_event(struct fk_call *call);
int fk_reset_event(struct fk_call *call);
int fk_wait_events(struct fk_call *call);
