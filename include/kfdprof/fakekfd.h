/* SPDX-License-Identifier: MIT */
/*
 * Control of the fake driver, for unit tests. Link with -lfakekfd and run under fakekfd(1).
 *
 * Every call acts on the machine that all processes of the run share, and may be made from any
 * thread. A GPU is named by its index among the GPU nodes, in node order, hidden ones included.
 */
#ifndef KFDPROF_FAKEKFD_H
#define KFDPROF_FAKEKFD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <kfdprof/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/** fakekfd_active() - whether this process's opens and ioctls reach the fake, not a real driver */
bool fakekfd_active(void);

/** The launcher's options of the same names. Zero picks the default. */
struct fakekfd_opts {
	size_t size;	     /* sizeof(*opts) */
	const char *machine; /* a built-in name, a machine file or a captured topology folder */
	const char *driver;  /* a built-in name or a driver file */
	unsigned int gpus;   /* cards */
	bool ptl;
	bool unprivileged;
	const char *settings; /* as for fakekfd_set() */
};

/**
 * fakekfd_reset() - boot a machine afresh
 * @opts: NULL for the machine that the run started with
 *
 * Locks, holds, samplers, queues, memory, faults and the record of calls are all forgotten. Open
 * descriptors stay usable and own nothing. No other thread may be using the GPUs.
 *
 * Return: 0; a negative errno, with the old machine untouched.
 */
int fakekfd_reset(const struct fakekfd_opts *opts, struct kfdprof_error *error);

/**
 * fakekfd_set() - change the running machine, keeping what processes hold
 * @settings: "[CARD:]KEY=VALUE" items separated by spaces, with the keys of machine and driver
 *	files, as in "privileged=no render_nodes=denied 1:mec_firmware=100". Without CARD, a card's
 *	key applies to every card.
 *
 * Return: 0; -EINVAL; -EBUSY if the set of nodes would change while a process has opened /dev/kfd,
 * as for a real partition switch.
 */
int fakekfd_set(const char *settings, struct kfdprof_error *error);

/**
 * fakekfd_fault() - arm a fault, which must fire before the next reset or the run fails
 * @spec: one of
 *	CALL=ERRNO[@N[+|-M]]  fail the Nth call from now (the first by default), all from the Nth
 *			      on, or the Nth to Mth: "profiler.pmc=EINTR@1-3". CALL is a name from
 *			      the log, or the part before its dot.
 *	hide=NODE	      the device cgroup denies this KFD node
 *	query-0x25=ANSWER     cwsr, gl2, cu-bitmap or none
 *
 * Return: 0; -EINVAL; -E2BIG with 64 faults armed.
 */
int fakekfd_fault(const char *spec, struct kfdprof_error *error);

/** fakekfd_clear_faults() - withdraw every fault. Return: how many had not fired. */
unsigned int fakekfd_clear_faults(void);

#define FAKEKFD_FOREIGN_PID (-1)

/**
 * fakekfd_foreign_lock() - lock or unlock a GPU's card on behalf of some other process
 *
 * Return: what that process's ioctl would give, as 0 or a negative errno. It never deadlocks.
 */
int fakekfd_foreign_lock(unsigned int gpu, bool lock);

/** fakekfd_reset_gpu() - reset a GPU's card, as after a hang. Return: 0, or -ENOENT. */
int fakekfd_reset_gpu(unsigned int gpu);

struct fakekfd_sampler_state {
	uint32_t handles; /* of all processes */
	uint32_t started;
	uint64_t interval;
};

struct fakekfd_gpu_state {
	size_t size; /* set by the caller: sizeof(*state) */
	uint32_t node;
	uint32_t gpu_id;
	uint32_t render_minor;
	uint32_t card;
	uint32_t queues; /* of all processes */
	bool perfcount;	 /* what the last lock or unlock applied to this node */
	struct fakekfd_sampler_state host_trap, stochastic;
	/* The rest belongs to the card, and so is the same for all its partitions. */
	int lock_owner; /* a pid, FAKEKFD_FOREIGN_PID, or 0 when free */
	bool ptl_running;
	uint32_t ptl_holds;
	uint32_t ptl_transitions; /* real switches, on or off */
	uint32_t kfd_processes;	  /* those that would block a partition switch */
	char perf_level[24];	  /* as in power_dpm_force_performance_level */
};

unsigned int fakekfd_gpu_count(void);

/** fakekfd_gpu_state() - look at the driver's state. Return: 0, or -ENOENT past the last GPU. */
int fakekfd_gpu_state(unsigned int gpu, struct fakekfd_gpu_state *state);

/** fakekfd_active_cus() - the physical CUs of a shader array, or 0 if there is no such array */
uint32_t fakekfd_active_cus(unsigned int gpu, unsigned int xcc, unsigned int se, unsigned int sa);

/**
 * fakekfd_calls() - the calls of all processes since the last reset or fakekfd_clear_calls()
 *
 * One a line, as in the launcher's log:
 *	4242 profiler.pmc request=0xc0284b86 gpu_id=41207 lock=1 perfcount_enable=1 -> EBUSY
 *
 * Return: text to free(); NULL with errno set, to EOVERFLOW after more than 16384 calls.
 */
char *fakekfd_calls(void);

/** fakekfd_count_calls() - how many of those lines contain @text, or a negative errno */
int fakekfd_count_calls(const char *text);

void fakekfd_clear_calls(void);

#ifdef __cplusplus
}
#endif
#endif
