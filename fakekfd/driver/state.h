/* SPDX-License-Identifier: MIT */
/* What the kernel would keep. The run's mutex guards it; the atomic parts are read without. */
#pragma once

#include <stdatomic.h>

#include <uapi/kfd_sampling.h>

#include "fakekfd/machine.h"

#define FK_MAX_PROCESSES 1024
#define FK_MAX_SAMPLER_HANDLES 4096
#define FK_MAX_CONTEXTS 4096
#define FK_METHODS 2 /* of PC sampling; the index is the method minus one */

struct fk_process_gpu {
	atomic_ushort sampling[FK_METHODS]; /* handles started */
	uint16_t queues;
	bool hidden, has_vm, holds_ptl, holds_clock, has_spm;
};

struct fk_process {
	uint32_t id; /* never reused; 0 in a free slot */
	pid_t pid;
	atomic_bool opened; /* since the machine booted */
	uint64_t found_dead_ns;
	struct fk_process_gpu gpus[FK_MAX_GPUS];
};

struct fk_sampler {
	struct kfd_pcs_info info; /* exactly as its creator wrote it */
	atomic_ulong interval;
	uint32_t handles, started;
};

struct fk_sampler_handle {
	uint32_t process; /* its id; 0 in a free slot */
	uint32_t gpu, trace_id, method;
	bool started;
};

struct fk_gpu_state {
	atomic_uint queues;
	atomic_uint perfcount; /* twice the number of changes, plus the last value */
	uint32_t last_trace_id, spm_users;
	struct fk_sampler samplers[FK_METHODS];
};

struct fk_card_state {
	atomic_uint lock_owner; /* a process's id */
	atomic_uint resets;
	atomic_uint clock_holds;
	atomic_uint perf_level;
	uint32_t pstate_owner;	/* a context's slot plus one */
	uint32_t pstate_before; /* what that context found */
	uint32_t ptl_holds, ptl_transitions;
	atomic_bool ptl_running;
	bool ptl_off_by_sysfs;
	char ptl_format[16];
	uint32_t attributes_opened; /* for writing; a bit for each */
};

/* A DRM context. */
struct fk_context {
	uint32_t open_id; /* of the render node; 0 in a free slot */
	uint32_t id;	  /* counts from 1 within that open */
	uint32_t card;
	uint32_t resets_at_start, resets_at_query;
};

struct fk_state {
	/* How much of each table has ever been used. */
	uint32_t process_slots, handle_slots, context_slots;
	char version_detail[24]; /* for the log, ready-made because the call must be fast */
	atomic_bool area_exists[FK_MAX_GPUS][2];
	struct fk_card_state cards[FK_MAX_CARDS];
	struct fk_gpu_state gpus[FK_MAX_GPUS];
	struct fk_sampler_handle handles[FK_MAX_SAMPLER_HANDLES];
	struct fk_context contexts[FK_MAX_CONTEXTS];
	struct fk_process processes[FK_MAX_PROCESSES]; /* the first plays a foreign one */
};
