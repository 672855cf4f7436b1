/* SPDX-License-Identifier: MIT */
/* The one thread that runs all of a process's queues, and the lock that keeps it still. */
#pragma once

#include <pthread.h>

#include "fakekfd/gpu/hooks.h"

#define FK_PAGE_SIZE UINT64_C(4096)

/* Guards everything in this folder but events. */
void fk_engine_lock(void);
void fk_engine_unlock(void);

/* Starts the thread unless it runs. Call with the lock. */
int fk_engine_start(void);

/* Ends the thread if no queue is left. Call without the lock. */
void fk_engine_retire(void);

/* In the child of a fork, where the thread is gone. */
void fk_engine_forget(void);

/* Cuts the thread's sleep short, because work has probably arrived. Needs no lock. */
void fk_engine_wake(void);

/* A queue that is waiting for the clock asks to be run again at @ns. */
void fk_engine_due(uint64_t ns);

/* Starts a thread that stands for hardware, and so takes no signals. */
int fk_hardware_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* Brackets the work of such a thread. */
void fk_hardware_accesses(bool begin);
