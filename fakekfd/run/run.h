/* SPDX-License-Identifier: MIT */
/* A run: one machine, shared by a family of processes through a folder and a mapped file in it. */
#pragma once

#include <pthread.h>

#include "fakekfd/driver/state.h"
#include "fakekfd/run/faults.h"
#include "fakekfd/run/log.h"
#include "fakekfd/tree/tree.h"

#define FK_RUN_VARIABLE "FAKEKFD_RUN"

struct fk_run {
	uint64_t format;
	pid_t creator;
	bool launched;	      /* by the launcher, and not by a bare LD_PRELOAD */
	uint64_t environment; /* a hash of the variables that described it */
	char cache[FK_ROOT_SIZE];
	atomic_uint failures;
	atomic_uint boots;
	atomic_uint last_id;
	/* Paths are resolved without a lock, so a change fills the spare and then switches. */
	struct fk_trees trees[2];
	atomic_uint current_trees;
	pthread_mutex_t mutex; /* guards the machine and the state */
	pthread_mutex_t gpu_mutexes[FK_MAX_GPUS];
	struct fk_faults faults;
	struct fk_machine machine, first_machine;
	struct fk_state state;
	struct fk_log log;
};

/* This process's run, or NULL. */
extern struct fk_run *fk_run;
extern char fk_run_folder[FK_ROOT_SIZE];

struct fk_run_opts {
	struct fakekfd_opts machine;
	const char *faults; /* separated by spaces */
	const char *log;
};

/* The FAKEKFD_* variables that describe a run. */
int fk_read_environment(struct fk_run_opts *opts, struct kfdprof_error *error);
void fk_clear_environment(void);
uint64_t fk_hash_environment(void);

/* Boots a machine in a new run, which becomes this process's. */
int fk_start_run(const struct fk_run_opts *opts, struct kfdprof_error *error);

/* Removes the run. Returns whether it has failed, having said why. */
bool fk_finish_run(void);

/* The storage alone. */
int fk_create_run(struct kfdprof_error *error);
int fk_join_run(const char *folder, struct kfdprof_error *error);
void fk_leave_run(void);

/* Opens a file in the run's folder, creating it if need be. Returns a descriptor or -errno. */
printf_like(2, 3) int fk_open_run_file(int flags, const char *format, ...);

/* Takes a mutex of the run, even from a dead holder. */
void fk_lock_shared(pthread_mutex_t *mutex);

static inline const struct fk_trees *fk_trees(void)
{
	return &fk_run->trees[atomic_load(&fk_run->current_trees)];
}
